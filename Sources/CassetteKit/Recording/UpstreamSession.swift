import CassetteCore

/// A URLSession for cassette's own requests, which all trust the same CAs.
final class UpstreamSession: Sendable {
    let urlSession: URLSession
    let inboxes: UpstreamDelegate
    let authority: PrivateCA?

    private init(trusting authority: PrivateCA?) {
        let configuration = URLSessionConfiguration.uncaught
        configuration.httpCookieStorage = nil
        configuration.httpShouldSetCookies = false
        configuration.urlCredentialStorage = nil
        configuration.urlCache = nil
        configuration.httpMaximumConnectionsPerHost = Limits.connections
        configuration.timeoutIntervalForRequest = Double(Limits.milliseconds / 1000)
        #if canImport(FoundationNetworking)
            configuration.protocolClasses = [ResumeHook.self] + configuration.otherProtocolClasses
        #endif
        self.authority = authority
        inboxes = UpstreamDelegate(trusting: authority)
        urlSession = URLSession(configuration: configuration, delegate: inboxes, delegateQueue: nil)
    }

    #if canImport(FoundationNetworking)
        /// They are never released, because Foundation can crash if a session goes while its tasks are ending.
        private static let shared: Locked<[PrivateCA?: UpstreamSession]> = Locked([:])

        /// Tests share a session, and so its connections, only if they trust the same CAs.
        static func trusting(_ authority: PrivateCA?) -> UpstreamSession {
            shared.withLock { sessions in
                let session = sessions[authority] ?? UpstreamSession(trusting: authority)
                sessions[authority] = session
                return session
            }
        }

        /// Foundation makes a task's libcurl handle inside `resume()`, and then queues the start of the transfer. Work
        /// that is queued in between finds the handle before it connects.
        func resume(_ task: URLSessionTask) throws(RequestFailure) {
            guard let authority, let internals = try? FoundationInternals.shared.get() else { return task.resume() }
            let outcome: Locked<Result<Void, RequestFailure>?> = Locked(nil)
            let queue = internals.workQueue(of: task)
            let queueWork: @Sendable () -> Void = {
                queue.async {
                    guard let easy = internals.curlHandle(of: task) else { return }
                    let result = Result { () throws(RequestFailure) in try LoadedCurl.trust(authority, on: easy) }
                    outcome.withLock { $0 = result }
                }
            }
            ResumeHook.$work.withValue(queueWork) { task.resume() }
            guard let result = queue.sync(execute: { outcome.withLock { $0 } }) else {
                throw .refused(
                    "this toolchain's URLSession cannot be given a CA. Record with 'cassette record --cacert'")
            }
            try result.get()
        }
    #else
        /// Each test gets a session of its own, because a connection that one app's delegate has accepted must not
        /// serve another test.
        static func trusting(_ authority: PrivateCA?) -> UpstreamSession { UpstreamSession(trusting: authority) }

        deinit {
            urlSession.finishTasksAndInvalidate()
        }

        func resume(_ task: URLSessionTask) throws(RequestFailure) { task.resume() }
    #endif
}

#if canImport(FoundationNetworking)
    /// Takes no request. It only shows the moment inside `resume()` at which Foundation chooses a protocol.
    private final class ResumeHook: URLProtocol {
        @TaskLocal static var work: (@Sendable () -> Void)?

        override class func canInit(with request: URLRequest) -> Bool {
            work?()
            return false
        }
    }
#endif
