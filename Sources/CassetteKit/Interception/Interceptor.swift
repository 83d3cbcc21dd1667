import CassetteCore

/// The URLProtocol. It finds the session that a request belongs to, and leaves the rest to an `InterceptedTask`.
class Interceptor: URLProtocol {
    private let route: SessionRegistry.Routing
    private var interceptedTask: InterceptedTask?
    private var wasRefused: Bool = false

    override class func canInit(with request: URLRequest) -> Bool {
        let unrecordable = UnrecordableRequest(request)
        guard request.isHTTP || unrecordable != nil else { return false }
        guard let route = SessionRegistry.route(of: request, through: self) else { return letThrough(request) }
        if let unrecordable, case .session(let session, _) = route.destination, session.letsConnect(unrecordable) {
            return letThrough(request)
        }
        #if canImport(FoundationNetworking)
            CacheBypass.isOnForThisThread = true
        #endif
        return true
    }

    /// Notes a request that Foundation will send by itself, and returns false for `canInit`.
    private static func letThrough(_ request: URLRequest) -> Bool {
        guard NetworkPolicy.isTestProcess, let url = HTTPRequest(headOf: request)?.url else { return false }
        Permits.add(url, forParallelTest: SessionRegistry.scoped == nil && TestFrameworks.isInsideTestTask)
        return false
    }

    override class func canonicalRequest(for request: URLRequest) -> URLRequest {
        request
    }

    // On Linux this runs where the app resumed the task, so the test's task-local is visible here and nowhere later.
    // Apple's URLSession calls it on a thread of its own, where only a sole live session can be found.
    #if canImport(FoundationNetworking)
        required init(request: URLRequest, cachedResponse: CachedURLResponse?, client: (any URLProtocolClient)?) {
            CacheBypass.isOnForThisThread = false
            route = Self.route(ofClaimed: request)
            super.init(request: request, cachedResponse: cachedResponse, client: client)
        }
    #else
        override init(request: URLRequest, cachedResponse: CachedURLResponse?, client: (any URLProtocolClient)?) {
            route = Self.route(ofClaimed: request)
            super.init(request: request, cachedResponse: cachedResponse, client: client)
        }
    #endif

    private static func route(ofClaimed request: URLRequest) -> SessionRegistry.Routing {
        // There is no route if the session has ended since the request was claimed.
        let route =
            SessionRegistry.route(of: request, through: self)
            ?? SessionRegistry.Routing(destination: .outside(Refusal.lateRequest))
        if case .probe(let wasCaught) = route.destination { wasCaught.withLock { $0 = true } }
        return route
    }

    /// URLSession also calls this when a suspended task resumes.
    override func startLoading() {
        if let interceptedTask { return interceptedTask.resume() }
        guard let driver = PlatformTaskDriver(self, configuration: route.configuration) else {
            let error = URLError(.unknown, "cannot intercept this URLSession task", kind: .couldNotRun)
            client?.urlProtocol(self, didFailWithError: error)
            return
        }
        let unrecordable = UnrecordableRequest(request, task: task)
        if unrecordable == nil, case .session(let session, let isGuess) = route.destination {
            interceptedTask = InterceptedTask(
                request, session: session, isGuess: isGuess, sender: route.sender, driver: driver)
            interceptedTask?.start()
        } else if driver.isRunning, !wasRefused {
            wasRefused = true
            driver.fail(refusal(of: unrecordable))
        }
    }

    /// Fails the tests or the run that a refused request concerns, since the app may swallow its error.
    private func refusal(of unrecordable: UnrecordableRequest?) -> URLError {
        // The path and the query are left out, because there may be no engine here to redact them.
        let host = (request.url?.host?.printable ?? "a host") + (request.url?.port.map { ":\($0)" } ?? "")
        let title = "\((request.httpMethod ?? "GET").printable) to \(host)"
        func error(because reason: String, failing sessions: [ReplaySession]) -> URLError {
            let refusal = Refusal(title, because: reason, failing: sessions)
            refusal.report()
            return URLError(refusal, url: request.url)
        }
        switch route.destination {
        case .session(let session, _):
            guard let unrecordable, !session.hasEnded else { return error(because: Refusal.lateRequest, failing: []) }
            if session.blocks(unrecordable) { return URLError(.simulated(.offline), url: request.url) }
            return error(because: unrecordable.reason, failing: [session])
        // The test that sent the request is sure to fail only if every candidate does.
        case .ambiguous(let sessions): return error(because: Refusal.ambiguity(among: sessions), failing: sessions)
        case .outside(let reason): return error(because: reason, failing: [])
        case .probe: return URLError(.cancelled)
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

/// Intercepts the URLSessions that a test has not configured, such as `URLSession.shared`.
final class AmbientInterceptor: Interceptor {}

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

extension URLRequest {
    fileprivate var isHTTP: Bool {
        guard let scheme = url?.scheme else { return false }
        return scheme == "https" || scheme == "http" || ["https", "http"].contains(scheme.lowercased())
    }
}
