/// Connects an `InterceptedTask` to the app's task. There is one driver for each implementation of Foundation.
///
/// Only `perform` may be called from any thread. Everything else, callbacks too, runs in the task's own context.
protocol TaskDriver: AnyObject, Sendable {
    var configuration: URLSessionConfiguration { get }
    /// It is false from the moment that the app suspends or cancels the task.
    var isRunning: Bool { get }
    /// Whether Foundation would look in the cache for this kind of task.
    var usesCache: Bool { get }

    /// Runs `work` in the task's own context.
    func perform(_ work: @escaping @Sendable () -> Void)
    func body(of request: URLRequest, _ use: @escaping @Sendable (RequestBody) -> Void)
    func didSend(byteCount: Int)
    /// `proceed` gets the request to send next, or nil to deliver the redirect itself.
    func redirect(
        to request: URLRequest, from response: HTTPURLResponse, _ proceed: @escaping Continuation<URLRequest?>)
    func challenge(_ challenge: URLAuthenticationChallenge, answering sender: ChallengeSender)
    func receive(_ response: HTTPURLResponse, mayBeCached: Bool)
    func receive(_ data: Data)
    /// Runs `work` once the delegate has handled all earlier callbacks. If there is no delegate, it returns false and
    /// never runs `work`.
    func afterDelegate(_ work: @escaping @Sendable () -> Void) -> Bool
    func finish()
    func fail(_ error: any Error)

    typealias Continuation<Value> = @Sendable (Value) -> Void
}
