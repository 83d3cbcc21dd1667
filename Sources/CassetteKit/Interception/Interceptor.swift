import CassetteCore

/// The URLProtocol. It finds the session that a request belongs to, and leaves the rest to an `InterceptedTask`.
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

    /// URLSession also calls this when a suspended task resumes.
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
            // The query is left out, because there is no engine here to redact it.
            let message = "refused a request to \(request.url?.host?.printable ?? "a host"): \(reason)"
            Console.note(message)
            driver.fail(URLError(.resourceUnavailable, message, url: request.url))
        }
    }

    /// URLSession also calls this when a task is suspended. Such a task must keep its place in the response.
    override func stopLoading() {
        #if canImport(FoundationNetworking)
            guard task?.state == .canceling || task?.state == .completed else { return }
        #endif
        interceptedTask?.stop()
    }
}

/// Intercepts the URLSessions that a test has not configured, such as `URLSession.shared`. Outside a test it leaves
/// their requests alone.
final class AmbientInterceptor: Interceptor {
    override class func canInit(with request: URLRequest) -> Bool {
        super.canInit(with: request) && SessionRegistry.claimsAmbientRequests
    }
}

/// Intercepts the URLSessions of one configuration. Each configuration gets a class of its own, because the class is
/// the only thing that tells a URLProtocol on every platform which URLSession it serves.
final class BoundInterceptor<Number>: Interceptor {}

extension Interceptor {
    private enum Zero<Rest> {}
    private enum One<Rest> {}

    /// Returns a distinct class for each number. The generic argument of the class spells the number in binary.
    static func boundClass(number: Int) -> Interceptor.Type {
        func spell<Digits>(_ rest: Int, after: Digits.Type) -> Interceptor.Type {
            guard rest > 0 else { return BoundInterceptor<Digits>.self }
            return rest & 1 == 0
                ? spell(rest >> 1, after: Zero<Digits>.self) : spell(rest >> 1, after: One<Digits>.self)
        }
        return spell(number, after: Void.self)
    }
}
