import CassetteCore

/// Drives a task through the public URLProtocol API, which on Apple platforms does all that a task needs.
///
/// The client must be called on the thread that started the load. This is built on Linux too, so that the tests there
/// can run it against a client of their own.
final class DarwinTaskDriver: TaskDriver, @unchecked Sendable {
    /// How long URLSession has to stop this load and follow a redirect, before the redirect counts as declined.
    static let redirectDelay: DispatchTimeInterval = .seconds(1)

    private weak var loader: URLProtocol?
    private let runLoop: RunLoop = .current
    /// A client may run its thread in a mode of its own, where work for the default mode would never be done.
    private let modes: [RunLoop.Mode] = Array(Set([.default, RunLoop.current.currentMode ?? .default]))
    #if !canImport(FoundationNetworking)
        private let coreRunLoop: CFRunLoop = CFRunLoopGetCurrent()
    #endif
    let configuration: URLSessionConfiguration
    let isRunning: Bool = true
    var usesCache: Bool { !(loader?.task is URLSessionDownloadTask) }

    init?(_ loader: URLProtocol, configuration: URLSessionConfiguration?) {
        self.loader = loader
        self.configuration = configuration ?? URLSession.shared.configuration
    }

    func perform(_ work: @escaping @Sendable () -> Void) {
        runLoop.perform(inModes: modes, block: work)
        #if !canImport(FoundationNetworking)
            CFRunLoopWakeUp(coreRunLoop)
        #endif
    }

    func body(of request: URLRequest, _ use: @escaping @Sendable (RequestBody) -> Void) {
        use(RequestBody(request))
    }

    /// URLProtocol has no call for the progress of an upload.
    func didSend(byteCount: Int) {}

    /// If URLSession follows the redirect, it stops this load and starts another. If not, it says nothing and waits for
    /// the rest of this response. A response that comes before it has decided can reach the app in place of the
    /// redirect's target, so it is held back, and a load that was stopped meanwhile delivers nothing.
    func redirect(
        to request: URLRequest, from response: HTTPURLResponse, _ proceed: @escaping Continuation<URLRequest?>
    ) {
        if let loader { loader.client?.urlProtocol(loader, wasRedirectedTo: request, redirectResponse: response) }
        DispatchQueue.global().asyncAfter(deadline: .now() + Self.redirectDelay) { [self] in
            perform { proceed(nil) }
        }
    }

    func challenge(_ challenge: URLAuthenticationChallenge, answering sender: ChallengeSender) {
        if let loader { loader.client?.urlProtocol(loader, didReceive: challenge) }
    }

    /// A response is never stored on disk, where its secrets would stay and another test process would find it.
    func receive(_ response: HTTPURLResponse, mayBeCached: Bool) {
        let isForbidden = HTTPResponse(live: response).headers.list("Cache-Control").contains("no-store")
        let isStorable = mayBeCached && !isForbidden && (200..<300).contains(response.statusCode)
        let policy: URLCache.StoragePolicy = isStorable ? .allowedInMemoryOnly : .notAllowed
        if let loader { loader.client?.urlProtocol(loader, didReceive: response, cacheStoragePolicy: policy) }
    }

    func receive(_ data: Data) {
        if let loader { loader.client?.urlProtocol(loader, didLoad: data) }
    }

    func afterDelegate(_ work: @escaping @Sendable () -> Void) -> Bool { false }

    func finish() {
        if let loader { loader.client?.urlProtocolDidFinishLoading(loader) }
    }

    func fail(_ error: any Error) {
        if let loader { loader.client?.urlProtocol(loader, didFailWithError: error) }
    }
}

#if !canImport(FoundationNetworking)
    typealias PlatformTaskDriver = DarwinTaskDriver
#endif
