import CassetteCore

/// The stream for one response of a URLSession task. It hands each part to the task as a step.
final class TaskResponseStream: PartStream, Sendable {
    /// It must not be a tuple. Swift wraps a closure in a generic tuple anew on each access, until the stack overflows.
    private struct State {
        /// It is nil once the stream has ended or was cancelled.
        var post: (@Sendable (InterceptedTask.Step) -> Void)?
        var silentMilliseconds: Int = 0
    }

    let requestMethod: String
    private let url: URL?
    private let timeoutMilliseconds: Int
    private let state: Locked<State>

    init(for request: URLRequest, timeoutMilliseconds: Int, post: @escaping @Sendable (InterceptedTask.Step) -> Void) {
        requestMethod = request.httpMethod ?? "GET"
        url = request.url
        self.timeoutMilliseconds = timeoutMilliseconds
        state = Locked(State(post: post))
    }

    var isCancelled: Bool { state.withLock { $0.post == nil } }

    func cancel() {
        state.signal { $0.post = nil }
    }

    /// Sends the answer, and blocks if the answer does. The upstream is given the app's timeout, so that a live request
    /// times out when it would for the app.
    func run(_ answer: Answer) {
        do {
            try URLSessionUpstream.$silenceMilliseconds.withValue(timeoutMilliseconds) { try answer.send(to: self) }
            // If the answer returned without an end, the end of the test has stopped it.
            if !isCancelled { finish(with: .fail(URLError(endOfTestAt: url))) }
        } catch RequestFailure.simulated(_, exactly: let given as GivenError) {
            finish(with: .fail(given.error))
        } catch {
            finish(with: .fail((error as? RequestFailure).map { URLError($0, url: url) } ?? URLError(.unknown)))
        }
    }

    func send(_ part: MessagePart) {
        let post = state.withLock { state in
            state.silentMilliseconds = 0
            return state.post
        }
        switch part {
        case .head(let head): post?(.head(head))
        case .data(let bytes): if !bytes.isEmpty { post?(.bytes(bytes)) }
        case .message(let message): if !message.bytes.isEmpty { post?(.bytes(message.bytes)) }
        case .end: finish(with: .end)
        }
    }

    func pause(milliseconds: Int) {
        let timeLeft = state.withLock { state in
            defer { state.silentMilliseconds += milliseconds }
            return timeoutMilliseconds - state.silentMilliseconds
        }
        state.wait(milliseconds: min(milliseconds, timeLeft)) { $0.post == nil }
        if milliseconds >= timeLeft { finish(with: .fail(URLError(.simulated(.timeout), url: url))) }
    }

    private func finish(with step: InterceptedTask.Step) {
        let post = state.withLock { $0.post }
        cancel()
        post?(step)
    }
}
