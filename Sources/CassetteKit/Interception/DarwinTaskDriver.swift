#if !canImport(FoundationNetworking)
    /// Drives a task through the public URLProtocol API, which on Apple platforms does all that a task needs.
    ///
    /// The client must be called on the thread that started the load.
    final class DarwinTaskDriver: TaskDriver, @unchecked Sendable {
        private weak var loader: URLProtocol?
        private let runLoop: CFRunLoop = CFRunLoopGetCurrent()
        let configuration: URLSessionConfiguration
        let isRunning: Bool = true

        init?(_ loader: URLProtocol, configuration: URLSessionConfiguration?) {
            self.loader = loader
            self.configuration = configuration ?? URLSession.shared.configuration
        }

        func perform(_ work: @escaping @Sendable () -> Void) {
            CFRunLoopPerformBlock(runLoop, CFRunLoopMode.defaultMode.rawValue, work)
            CFRunLoopWakeUp(runLoop)
        }

        func body(of request: URLRequest, _ use: @escaping @Sendable (RequestBody) -> Void) {
            use(RequestBody(request))
        }

        func didSend(byteCount: Int) {}

        /// If URLSession follows the redirect, it starts another URLProtocol. If not, it waits for the rest of this
        /// response, so the response is delivered in both cases.
        func redirect(
            to request: URLRequest, from response: HTTPURLResponse, _ proceed: @escaping Continuation<URLRequest?>
        ) {
            if let loader { loader.client?.urlProtocol(loader, wasRedirectedTo: request, redirectResponse: response) }
            perform { proceed(nil) }
        }

        func challenge(_ challenge: URLAuthenticationChallenge, answering sender: ChallengeSender) {
            if let loader { loader.client?.urlProtocol(loader, didReceive: challenge) }
        }

        func receive(_ response: HTTPURLResponse) {
            if let loader { loader.client?.urlProtocol(loader, didReceive: response, cacheStoragePolicy: .notAllowed) }
        }

        func receive(_ data: Data) {
            if let loader { loader.client?.urlProtocol(loader, didLoad: data) }
        }

        func afterDelegate(_ work: @escaping @Sendable () -> Void) -> Bool { false }

        func finish() {
            if let loader { loader.client?.urlProtocolDidFinishLoading(loader) }
        }

        func fail(_ error: URLError) {
            if let loader { loader.client?.urlProtocol(loader, didFailWithError: error) }
        }
    }

    typealias PlatformTaskDriver = DarwinTaskDriver
#endif
