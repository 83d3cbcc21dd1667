import CassetteCore
import CassetteTesting

/// An app's delegate. It logs the callbacks that it gets, and responds as its options say.
final class Observer: NSObject, URLSessionDataDelegate, URLSessionDownloadDelegate, Sendable {
    struct ObserverOptions: Sendable {
        var followsRedirects = true
        /// The passwords are tried in turn. After the last one, the challenge is cancelled.
        var passwords: [String] = []
        var bodyStream: String?
        var onResponse: @Sendable (URLSessionTask) -> Void = { _ in }
        var onPiece: @Sendable (URLSessionTask) -> Void = { _ in }
    }

    private struct State {
        var events: [String] = []
        var pieces: [String] = []
        var progress: [Int64] = []
        var continuation: CheckedContinuation<Void, Never>?
    }

    private let options: ObserverOptions
    private let state = Locked(State())

    init(_ options: ObserverOptions = ObserverOptions()) {
        self.options = options
    }

    /// Consecutive pieces of data count as one event, because TCP may split or join them anywhere.
    var events: [String] { state.withLock { $0.events } }
    var pieces: [String] { state.withLock { $0.pieces } }
    /// How many bytes of a download had been written at each callback.
    var progress: [Int64] { state.withLock { $0.progress } }

    /// Runs one task to its end in a session of its own.
    @discardableResult
    func watch(_ configuration: URLSessionConfiguration, _ make: (URLSession) -> URLSessionTask) async -> [String] {
        let session = URLSession(configuration: configuration, delegate: self, delegateQueue: nil)
        await withCheckedContinuation { continuation in
            state.withLock { $0.continuation = continuation }
            make(session).resume()
        }
        return events
    }

    private func note(_ kind: String, _ detail: String, joins: Bool = false, replaces: Bool = false) {
        state.withLock { state in
            guard joins || replaces, let last = state.events.last, last.hasPrefix(kind + " ") else {
                return state.events.append("\(kind) \(detail)")
            }
            state.events[state.events.count - 1] = joins ? last + detail : "\(kind) \(detail)"
        }
    }

    func urlSession(
        _ session: URLSession, dataTask: URLSessionDataTask, didReceive response: URLResponse,
        completionHandler: @escaping @Sendable (URLSession.ResponseDisposition) -> Void
    ) {
        // On Linux, Foundation announces a 100 Continue too, if the server chooses to send one.
        guard (response as? HTTPURLResponse)?.statusCode != 100 else { return completionHandler(.allow) }
        note("head", "\(outcome(nil, response, nil)) \(response.url?.path ?? "")")
        options.onResponse(dataTask)
        completionHandler(.allow)
    }

    func urlSession(_ session: URLSession, dataTask: URLSessionDataTask, didReceive data: Data) {
        let text = String(decoding: data, as: UTF8.self)
        state.withLock { $0.pieces.append(text) }
        note("data", text, joins: true)
        options.onPiece(dataTask)
    }

    func urlSession(_ session: URLSession, task: URLSessionTask, didCompleteWithError error: (any Error)?) {
        note("end", outcome(nil, task.response, error))
        state.withLock { $0.continuation.take() }?.resume()
    }

    func urlSession(
        _ session: URLSession, task: URLSessionTask, willPerformHTTPRedirection response: HTTPURLResponse,
        newRequest request: URLRequest, completionHandler: @escaping @Sendable (URLRequest?) -> Void
    ) {
        note("redirect", "\(response.statusCode) to \(request.httpMethod ?? "") \(request.url?.path ?? "")")
        completionHandler(options.followsRedirects ? request : nil)
    }

    func urlSession(
        _ session: URLSession, task: URLSessionTask, didReceive challenge: URLAuthenticationChallenge,
        completionHandler: @escaping @Sendable (URLSession.AuthChallengeDisposition, URLCredential?) -> Void
    ) {
        note("challenge", "\(challenge.protectionSpace.realm ?? "") after \(challenge.previousFailureCount)")
        guard let password = options.passwords.dropFirst(challenge.previousFailureCount).first else {
            return completionHandler(.cancelAuthenticationChallenge, nil)
        }
        completionHandler(.useCredential, URLCredential(user: "ann", password: password, persistence: .none))
    }

    func urlSession(
        _ session: URLSession, task: URLSessionTask,
        needNewBodyStream completionHandler: @escaping @Sendable (InputStream?) -> Void
    ) {
        completionHandler(options.bodyStream.map { InputStream(data: Data($0.utf8)) })
    }

    func urlSession(
        _ session: URLSession, task: URLSessionTask, didSendBodyData bytesSent: Int64, totalBytesSent: Int64,
        totalBytesExpectedToSend: Int64
    ) {
        note("sent", "\(totalBytesSent)", replaces: true)
    }

    func urlSession(
        _ session: URLSession, downloadTask: URLSessionDownloadTask, didWriteData bytesWritten: Int64,
        totalBytesWritten: Int64, totalBytesExpectedToWrite: Int64
    ) {
        state.withLock { $0.progress.append(totalBytesWritten) }
        note("wrote", "\(totalBytesWritten) of \(totalBytesExpectedToWrite)", replaces: true)
    }

    func urlSession(_ session: URLSession, downloadTask: URLSessionDownloadTask, didFinishDownloadingTo file: URL) {
        note("file", String(decoding: consume(file) ?? Data(), as: UTF8.self))
    }
}

/// Reads a downloaded file and removes it.
func consume(_ file: URL?) -> Data? {
    guard let file else { return nil }
    defer { try? FileManager.default.removeItem(at: file) }
    return try? Data(contentsOf: file)
}
