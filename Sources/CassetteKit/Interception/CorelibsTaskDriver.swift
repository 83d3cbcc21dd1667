#if canImport(FoundationNetworking)
    import CassetteCore

    /// Drives a task on Linux. It does what swift-corelibs-foundation does only for its own HTTP protocol.
    ///
    /// Its state is confined to the task's work queue. A client callback from any other queue races with Foundation.
    final class CorelibsTaskDriver: TaskDriver, @unchecked Sendable {
        private weak var loader: URLProtocol?
        private let task: URLSessionTask
        private let session: URLSession
        private let internals: FoundationInternals
        private let queue: DispatchQueue
        private let behaviour: FoundationInternals.Behaviour
        /// The body so far, which is collected for a completion handler or a downloaded file.
        private var content: Data = Data()
        private var isChallenge: Bool = false

        init?(_ loader: URLProtocol, configuration: URLSessionConfiguration?) {
            guard let internals = try? FoundationInternals.shared.get(), let task = loader.task,
                let session = internals.session(of: task)
            else { return nil }
            self.loader = loader
            self.task = task
            self.session = session
            self.internals = internals
            queue = internals.workQueue(of: task)
            behaviour = internals.behaviour(of: task, in: session)
            avoidDeadlockWithCancellation()
        }

        /// Foundation resumes an async call on the work queue, and that needs a lock of the Swift task. Cancelling the
        /// Swift task holds that lock while it waits for the work queue. Replay is so fast that the two often meet.
        ///
        /// Only a serial queue completes a task exactly once, and the main queue may be waiting for the call.
        private func avoidDeadlockWithCancellation() {
            let delegateQueue = session.delegateQueue
            if delegateQueue.maxConcurrentOperationCount == 1, delegateQueue !== OperationQueue.main {
                internals.completeOnDelegateQueue(task)
            }
        }

        var configuration: URLSessionConfiguration { session.configuration }
        /// A WebSocket task that we have caught stays suspended, because Foundation never sees its `resume()`.
        var isRunning: Bool { task.state == (task is URLSessionWebSocketTask ? .suspended : .running) }
        var usesCache: Bool { task is URLSessionDataTask }

        /// The delegate that Foundation tells of progress.
        private var observer: (any URLSessionTaskDelegate)? {
            behaviour.hasCompletionHandler ? behaviour.callDelegate : session.delegate as? any URLSessionTaskDelegate
        }

        func perform(_ work: @escaping @Sendable () -> Void) {
            queue.async(execute: work)
        }

        func body(of request: URLRequest, _ use: @escaping @Sendable (RequestBody) -> Void) {
            guard let upload = task as? URLSessionUploadTask else { return use(RequestBody(request)) }
            if let known = internals.body(of: upload) { return use(known) }
            guard let delegate = task.delegate else { return use(.bytes(Bytes())) }
            session.delegateQueue.addOperation { [self] in
                delegate.urlSession(
                    session, task: task,
                    needNewBodyStream: { stream in
                        let body = stream.map(RequestBody.stream) ?? .bytes(Bytes())
                        self.queue.async { use(body) }
                    })
            }
        }

        func didSend(byteCount: Int) {
            let count = Int64(byteCount)
            internals.setBytesSent(count, of: task)
            guard let observer else { return }
            session.delegateQueue.addOperation { [session, task] in
                observer.urlSession(
                    session, task: task, didSendBodyData: count, totalBytesSent: count, totalBytesExpectedToSend: count)
            }
        }

        func redirect(
            to request: URLRequest, from response: HTTPURLResponse, _ proceed: @escaping Continuation<URLRequest?>
        ) {
            let follow: Continuation<URLRequest?> = { [self] chosen in
                queue.async { [self] in
                    if chosen != nil { internals.setCurrentRequest(chosen, of: task) }
                    proceed(chosen)
                }
            }
            guard let delegate = task.delegate else { return follow(request) }
            session.delegateQueue.addOperation { [session, task] in
                delegate.urlSession(
                    session, task: task, willPerformHTTPRedirection: response, newRequest: request,
                    completionHandler: follow)
            }
        }

        func challenge(_ challenge: URLAuthenticationChallenge, answering sender: ChallengeSender) {
            guard let delegate = task.delegate else { return sender.performDefaultHandling(for: challenge) }
            session.delegateQueue.addOperation { [session, task] in
                delegate.urlSession(session, task: task, didReceive: challenge, completionHandler: sender.answer)
            }
        }

        /// Foundation on Linux never stores a response in the cache.
        func receive(_ response: HTTPURLResponse, mayBeCached _: Bool) {
            guard let loader else { return }
            let length = response.expectedContentLength
            internals.setBytesExpected(length > 0 ? length : NSURLSessionTransferSizeUnknown, of: task)
            isChallenge = response.statusCode == 401
            let shown = isChallenge ? AnsweredChallenge(response) ?? response : response
            loader.client?.urlProtocol(loader, didReceive: shown, cacheStoragePolicy: .notAllowed)
        }

        func receive(_ data: Data) {
            if behaviour.hasCompletionHandler || task is URLSessionDownloadTask {
                if content.isEmpty { content = data } else { content.append(data) }
            }
            let total = Int64(content.count)
            let expected = task.countOfBytesExpectedToReceive
            if task is URLSessionDownloadTask {
                internals.setBytesReceived(total, of: task)
                task.progress.totalUnitCount = expected
                task.progress.completedUnitCount = total
            }
            guard let observer else { return }
            if let task = task as? URLSessionDataTask, let delegate = observer as? any URLSessionDataDelegate {
                session.delegateQueue.addOperation { [session] in
                    delegate.urlSession(session, dataTask: task, didReceive: data)
                }
            } else if let task = task as? URLSessionDownloadTask,
                let delegate = observer as? any URLSessionDownloadDelegate
            {
                session.delegateQueue.addOperation { [session] in
                    delegate.urlSession(
                        session, downloadTask: task, didWriteData: Int64(data.count), totalBytesWritten: total,
                        totalBytesExpectedToWrite: expected)
                }
            }
        }

        func afterDelegate(_ work: @escaping @Sendable () -> Void) -> Bool {
            guard observer != nil else { return false }
            session.delegateQueue.addOperation { [queue] in queue.async(execute: work) }
            return true
        }

        func finish() {
            guard let loader else { return }
            if task is URLSessionDownloadTask {
                let file = FileManager.default.temporaryDirectory.appendingPathComponent("\(UUID()).tmp")
                do {
                    try content.write(to: file)
                } catch {
                    return fail(URLError(.cannotWriteToFile, error.localizedDescription))
                }
                internals.setDownloadedFile(file, of: loader)
            } else if behaviour.hasCompletionHandler {
                // A completion handler gets only the last piece that was loaded, so there must be just one.
                loader.client?.urlProtocol(loader, didLoad: content)
            }
            guard isChallenge else { return loader.client?.urlProtocolDidFinishLoading(loader) ?? () }
            AnsweredChallenge.$isFinishing.withValue(true) { loader.client?.urlProtocolDidFinishLoading(loader) }
        }

        func fail(_ error: any Error) {
            guard let loader else { return }
            internals.setError(error, of: task)
            loader.client?.urlProtocol(loader, didFailWithError: error)
            // A WebSocket task gives its error to the calls that already wait only when another call comes.
            (task as? URLSessionWebSocketTask)?.receive { _ in }
        }
    }

    /// A 401 whose challenge has been dealt with.
    ///
    /// When a task finishes with a 401, Foundation raises the challenge itself, and then hangs or retries on the real
    /// network. It does so only for a response that has a URL, so this one has none during that call.
    private final class AnsweredChallenge: HTTPURLResponse, @unchecked Sendable {
        @TaskLocal static var isFinishing: Bool = false

        convenience init?(_ response: HTTPURLResponse) {
            guard let url = response.url else { return nil }
            let fields = response.allHeaderFields as? [String: String]
            self.init(url: url, statusCode: response.statusCode, httpVersion: "HTTP/1.1", headerFields: fields)
        }

        override var url: URL? { Self.isFinishing ? nil : super.url }
    }

    typealias PlatformTaskDriver = CorelibsTaskDriver
#endif
