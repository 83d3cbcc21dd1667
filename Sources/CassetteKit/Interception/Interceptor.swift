import CassetteCore

/// The URLProtocol. It finds the session that a request belongs to, and leaves the rest to a `InterceptedTask`.
class Interceptor: URLProtocol {
    private let route: SessionRegistry.Route
    private var interceptedTask: InterceptedTask?

    override class func canInit(with request: URLRequest) -> Bool {
        guard let scheme = request.url?.scheme else { return false }
        return scheme == "https" || scheme == "http" || ["https", "http"].contains(scheme.lowercased())
    }

    override class func canonicalRequest(for request: URLRequest) -> URLRequest {
        request
    }

    // On Linux this runs where the app resumed the task, so the test's task-local is visible here and nowhere later.
    // Apple's URLSession calls it on a thread of its own, where only a sole live session can be found.
    #if canImport(FoundationNetworking)
        required init(request: URLRequest, cachedResponse: CachedURLResponse?, client: (any URLProtocolClient)?) {
            route = SessionRegistry.route(for: Self.self)
            super.init(request: request, cachedResponse: cachedResponse, client: client)
        }
    #else
        override init(request: URLRequest, cachedResponse: CachedURLResponse?, client: (any URLProtocolClient)?) {
            route = SessionRegistry.route(for: Self.self)
            super.init(request: request, cachedResponse: cachedResponse, client: client)
        }
    #endif

    /// Also called when a suspended task resumes.
    override func startLoading() {
        if let interceptedTask { return interceptedTask.resume() }
        guard let driver = PlatformTaskDriver(self, configuration: route.configuration) else {
            client?.urlProtocol(self, didFailWithError: URLError(.unknown, "cannot intercept this URLSession task"))
            return
        }
        switch route.destination {
        case .session(let session):
            interceptedTask = InterceptedTask(request, session: session, driver: driver)
            interceptedTask?.start()
        case .refused(let reason):
            guard driver.isRunning else { return }
            // The query is left out, as no engine is at hand to redact it.
            let message = "refused a request to \(request.url?.host?.printable ?? "a host"): \(reason)"
            Console.note(message)
            driver.fail(URLError(.resourceUnavailable, message, url: request.url))
        }
    }

    /// Also called when a task is suspended, which keeps its place in the response.
    override func stopLoading() {
        #if canImport(FoundationNetworking)
            guard task?.state == .canceling || task?.state == .completed else { return }
        #endif
        interceptedTask?.stop()
    }
}

/// For the sessions that the app reaches without being given one. With no test to ask, it leaves them alone.
final class AmbientInterceptor: Interceptor {
    override class func canInit(with request: URLRequest) -> Bool {
        super.canInit(with: request) && SessionRegistry.claimsAmbientRequests
    }
}

/// For one configuration. A protocol's class is the only mark of a URLSession that reaches the
/// protocol on every platform, so each configuration gets a class of its own.
final class BoundInterceptor<Number>: Interceptor {}

extension Interceptor {
    private enum Zero<Rest> {}
    private enum One<Rest> {}

    /// A distinct class for each number, whose generic argument spells the number in binary.
    static func boundClass(number: Int) -> Interceptor.Type {
        func spell<Digits>(_ rest: Int, after: Digits.Type) -> Interceptor.Type {
            guard rest > 0 else { return BoundInterceptor<Digits>.self }
            return rest & 1 == 0
                ? spell(rest >> 1, after: Zero<Digits>.self) : spell(rest >> 1, after: One<Digits>.self)
        }
        return spell(number, after: Void.self)
    }
}
