import CassetteCore

/// Knows which test each URLSession's requests belong to.
package enum SessionRegistry {
    /// Who gets the requests of a protocol class.
    enum Owner {
        case session(ReplaySession)
        /// The current session. Between tests, requests are refused.
        case current
        /// The current session. Between tests, requests are left alone.
        case ambient
    }

    enum Destination {
        case session(ReplaySession)
        /// The request could belong to any of these sessions.
        case ambiguous([ReplaySession])
        /// The request is outside any cassette, for this reason.
        case outside(String)
        /// The request only shows that interception works.
        case probe(wasCaught: Locked<Bool>)
    }

    /// Where a request goes. The configuration is never changed, and is used only on platforms where a task does not
    /// reveal its own.
    struct Route: @unchecked Sendable {
        let destination: Destination
        var configuration: URLSessionConfiguration?
    }

    private struct Binding: @unchecked Sendable {
        let owner: Owner
        let configuration: URLSessionConfiguration?
    }

    private struct State {
        var live: [ReplaySession] = []
        var bound: [ObjectIdentifier: Binding] = [
            ObjectIdentifier(AmbientInterceptor.self): Binding(owner: .ambient, configuration: nil)
        ]
        /// The live session behind each base URL that `serve` has handed out.
        var servers: [String: ReplaySession] = [:]
        /// Classes are never used again, so a URLSession that outlives its test cannot reach another.
        var classCount: Int = 0
        var isInsideTest: (@Sendable () -> Bool)?
    }

    /// The session of the scope that the running task was started in.
    @TaskLocal package static var scoped: ReplaySession?
    @TaskLocal static var probe: Locked<Bool>?
    private static let state: Locked<State> = Locked(State())

    static let lateRequest: String = "its test has ended. Await the work that sends it before the test returns"
    static let noCassette: String =
        "no cassette is in use here. Call useCassette() first, or give the test the .cassette trait"

    static func ambiguity(among sessions: [ReplaySession]) -> String {
        "\(sessions.count) cassettes are in use, and the caller is outside the tasks of their tests. "
            + "Add .exclusive to its test's trait, as in .cassette.exclusive, or give the app replay.urlSession"
    }

    /// Sets the function that tells whether code runs inside a test. A test with no session of its own is then never
    /// given another test's.
    package static func recognizeTests(by isInsideTest: @escaping @Sendable () -> Bool) {
        state.withLock { $0.isInsideTest = isInsideTest }
    }

    static var isInsideTest: Bool { state.withLock { $0.isInsideTest }?() == true }

    // MARK: Sessions and their protocol classes

    static func add(_ session: ReplaySession) {
        state.withLock { $0.live.append(session) }
    }

    /// Gives `session` the requests to its base URL, whoever sends them.
    static func add(server origin: String, of session: ReplaySession) {
        state.withLock { state in
            if state.live.contains(where: { $0 === session }) { state.servers[origin] = session }
        }
    }

    static func remove(_ session: ReplaySession) {
        state.withLock { state in
            state.live.removeAll { $0 === session }
            state.servers = state.servers.filter { $0.value !== session }
            state.bound = state.bound.filter { _, binding in
                guard case .session(let owner) = binding.owner else { return true }
                return owner !== session
            }
        }
    }

    /// Returns a protocol class that no other configuration has.
    static func newClass(for configuration: URLSessionConfiguration, owner: Owner) -> Interceptor.Type {
        state.withLock { state in
            state.classCount += 1
            let type = Interceptor.boundClass(number: state.classCount)
            if case .session(let session) = owner, !state.live.contains(where: { $0 === session }) { return type }
            state.bound[ObjectIdentifier(type)] = Binding(owner: owner, configuration: configuration)
            return type
        }
    }

    static func isAmbient(_ type: Interceptor.Type) -> Bool {
        guard case .ambient? = state.withLock({ $0.bound[ObjectIdentifier(type)]?.owner }) else { return false }
        return true
    }

    // MARK: Routing

    /// Whether a request on a URLSession that no test has configured could be ours.
    static var isIntercepting: Bool {
        scoped != nil || probe != nil || NetworkPolicy.isDenied || state.withLock { !$0.live.isEmpty }
    }

    /// Returns nil for a request that is none of our business.
    static func route(of request: URLRequest, through type: Interceptor.Type) -> Route? {
        guard let binding = state.withLock({ $0.bound[ObjectIdentifier(type)] }) else {
            return Route(destination: .outside(lateRequest))
        }
        if case .session(let session) = binding.owner {
            return Route(destination: .session(session), configuration: binding.configuration)
        }
        let destination = server(of: request).map(Destination.session) ?? current
        guard case .outside = destination, case .ambient = binding.owner else {
            return Route(destination: destination, configuration: binding.configuration)
        }
        return NetworkPolicy.isDenied ? Route(destination: .outside(NetworkPolicy.denial)) : nil
    }

    /// The session of the running task's scope, or else the only one that it can be.
    static var current: Destination {
        if let probe { return .probe(wasCaught: probe) }
        if let scoped { return .session(scoped) }
        let candidates = candidates
        guard candidates.count <= 1 else { return .ambiguous(candidates) }
        return candidates.first.map(Destination.session) ?? .outside(noCassette)
    }

    private static func server(of request: URLRequest) -> ReplaySession? {
        let servers = state.withLock { $0.servers }
        guard !servers.isEmpty, let host = request.url?.host, let port = request.url?.port else { return nil }
        return servers["http://\(host):\(port)"]
    }

    /// The sessions that a request from outside a test's tasks may belong to.
    private static var candidates: [ReplaySession] {
        let all = state.withLock { $0.live }
        let live = all.filter { !$0.settings.isProcessWide }
        // A session from `start` gets only the requests that cannot be those of a test's own session.
        guard !isInsideTest, !live.isEmpty else { return all.filter(\.settings.isProcessWide).suffix(1) }
        guard let exclusive = live.last(where: \.turn.isExclusive) else {
            // If tests run one at a time, a session that began later belongs to the same test, and replaces the
            // earlier one.
            return live.filter { !$0.settings.runsAlone || $0 === live.last }
        }
        // Inside an exclusive test, a session replaces the one around it.
        let own = live.filter { $0 === exclusive || $0.turn.isInside(exclusive.turn) }
        return own.filter { outer in !own.contains { $0.turn.isInside(outer.turn) } }
    }
}
