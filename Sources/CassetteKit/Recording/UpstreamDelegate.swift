import CassetteCore

/// Sorts the callbacks of the upstream's URLSession into one inbox for each task. It follows no redirect, and answers
/// only the challenges of the TLS handshake.
final class UpstreamDelegate: NSObject, URLSessionDataDelegate, Sendable {
    enum Event {
        case head(HTTPURLResponse)
        case data(Data)
        case end((any Error)?)
    }

    typealias Inbox = Locked<[Event]>

    typealias Question = @Sendable (URLAuthenticationChallenge, ChallengeSender) -> Void

    private struct Entry {
        let inbox: Inbox
        let askApp: Question?
        var hasHead: Bool = false
    }

    private let authority: PrivateCA?
    private let tasks: Locked<[Int: Entry]> = Locked([:])

    init(trusting authority: PrivateCA?) {
        self.authority = authority
    }

    func open(for task: URLSessionTask, askingApp askApp: Question?) -> Inbox {
        let inbox = Inbox([])
        tasks.withLock { $0[task.taskIdentifier] = Entry(inbox: inbox, askApp: askApp) }
        return inbox
    }

    func close(for task: URLSessionTask) {
        tasks.withLock { $0[task.taskIdentifier] = nil }
    }

    func urlSession(
        _ session: URLSession, dataTask: URLSessionDataTask, didReceive response: URLResponse,
        completionHandler: @escaping @Sendable (URLSession.ResponseDisposition) -> Void
    ) {
        post(head: response, to: dataTask)
        completionHandler(.allow)
    }

    func urlSession(_ session: URLSession, dataTask: URLSessionDataTask, didReceive data: Data) {
        post(.data(data), to: dataTask)
    }

    func urlSession(_ session: URLSession, task: URLSessionTask, didCompleteWithError error: (any Error)?) {
        // On Linux, the delegate is never given the head of a redirect that has no Location.
        if error == nil { post(head: task.response, to: task) }
        post(.end(error), to: task)
    }

    func urlSession(
        _ session: URLSession, task: URLSessionTask, willPerformHTTPRedirection response: HTTPURLResponse,
        newRequest request: URLRequest, completionHandler: @escaping @Sendable (URLRequest?) -> Void
    ) {
        completionHandler(nil)
    }

    #if canImport(FoundationNetworking)
        /// On Linux a challenge comes after its whole response, and the task would hang if it were left unanswered.
        func urlSession(
            _ session: URLSession, task: URLSessionTask, didReceive challenge: URLAuthenticationChallenge,
            completionHandler: @escaping @Sendable (URLSession.AuthChallengeDisposition, URLCredential?) -> Void
        ) {
            post(.end(nil), to: task)
            completionHandler(.cancelAuthenticationChallenge, nil)
        }
    #else
        /// The app's delegate decides on the handshake, as it does live. If it leaves the server's certificate to the
        /// default handling, the private CA counts beside the system's.
        func urlSession(
            _ session: URLSession, task: URLSessionTask, didReceive challenge: URLAuthenticationChallenge,
            completionHandler: @escaping @Sendable (URLSession.AuthChallengeDisposition, URLCredential?) -> Void
        ) {
            let method = challenge.protectionSpace.authenticationMethod
            guard method == NSURLAuthenticationMethodServerTrust || method == NSURLAuthenticationMethodClientCertificate
            else { return completionHandler(.performDefaultHandling, nil) }
            let sender = ChallengeSender { [authority] disposition, credential in
                guard disposition == .performDefaultHandling, let authority,
                    let trust: SecTrust = challenge.protectionSpace.serverTrust, authority.verifies(trust)
                else { return completionHandler(disposition, credential) }
                completionHandler(.useCredential, URLCredential(trust: trust))
            }
            guard let askApp = tasks.withLock({ $0[task.taskIdentifier]?.askApp }) else {
                return sender.performDefaultHandling(for: challenge)
            }
            askApp(URLAuthenticationChallenge(authenticationChallenge: challenge, sender: sender), sender)
        }
    #endif

    private func post(head response: URLResponse?, to task: URLSessionTask) {
        guard let response = response as? HTTPURLResponse, response.statusCode >= 200 else { return }
        let isFirst = tasks.withLock { tasks in
            defer { tasks[task.taskIdentifier]?.hasHead = true }
            return tasks[task.taskIdentifier]?.hasHead == false
        }
        if isFirst { post(.head(response), to: task) }
    }

    private func post(_ event: Event, to task: URLSessionTask) {
        tasks.withLock { $0[task.taskIdentifier]?.inbox }?.signal { $0.append(event) }
    }
}
