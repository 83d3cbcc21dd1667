import CassetteCore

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

/// Where a request's body is.
enum RequestBody: @unchecked Sendable {
    case bytes(Bytes)
    case file(URL)
    /// The stream is passed between threads, but only one of them reads it.
    case stream(InputStream)
    /// Foundation keeps the body in a way that we cannot read.
    case unknown(kind: String)

    init(_ request: URLRequest) {
        self = request.httpBodyStream.map(Self.stream) ?? .bytes(request.httpBody.map(Bytes.init) ?? Bytes())
    }

    /// Reads the whole body, which may block.
    func read() throws(URLError) -> Bytes {
        switch self {
        case .bytes(let bytes): return bytes
        case .unknown(let kind):
            throw URLError(
                .unknown, Interception.unsupported("an upload's body is of the unknown kind \(kind)").message)
        case .file(let url):
            do {
                return try Disk.read(url.path, limit: Limits.body)
            } catch {
                throw URLError(Paths.exists(url.path) ? .cannotOpenFile : .fileDoesNotExist, "\(error)")
            }
        case .stream(let stream):
            if stream.streamStatus == .notOpen { stream.open() }
            defer { stream.close() }
            var content: [UInt8] = []
            var block: [UInt8] = [UInt8](repeating: 0, count: 1 << 16)
            while case let count = stream.read(&block, maxLength: block.count), count != 0 {
                guard count > 0 else { throw URLError(.cannotOpenFile, "cannot read the request's body stream") }
                content += block[..<count]
                guard content.count <= Limits.body else {
                    throw URLError(
                        .dataLengthExceedsMaximum, "the request's body is past the limit of \(byteCount(Limits.body))")
                }
            }
            return Bytes(content)
        }
    }
}
