import CassetteCore

/// Hands a live response to a transfer as it arrives.
final class TaskResponseStream: ResponseSink, Sendable {
    private let url: URL?
    private let post: Locked<(@Sendable (InterceptedTask.Step) -> Void)?>

    init(url: URL?, post: @escaping @Sendable (InterceptedTask.Step) -> Void) {
        self.url = url
        self.post = Locked(post)
    }

    var isCancelled: Bool { post.withLock { $0 == nil } }

    func cancel() {
        post.withLock { $0 = nil }
    }

    /// Blocks. The upstream keeps the app's timeout, so that the engine sees the same timeout as the app.
    func run(_ liveRequest: LiveRequest, timeoutMilliseconds: Int) {
        URLSessionUpstream.$silenceMilliseconds.withValue(timeoutMilliseconds) {
            do throws(UpstreamFailure) {
                try liveRequest.run(to: self)
                send(.end)
            } catch {
                let code = error.miss == nil ? error.error?.code ?? .unknown : .resourceUnavailable
                send(.fail(URLError(code, error.message, url: url)))
            }
        }
    }

    func receive(head: HTTPResponse) {
        send(.head(head))
    }

    func receive(_ bytes: Bytes) {
        if !bytes.isEmpty { send(.bytes(bytes)) }
    }

    private func send(_ step: InterceptedTask.Step) {
        post.withLock { $0 }?(step)
    }
}
