import CassetteCore
import CassetteEngine

/// Knows which test each URLSession's requests belong to.
package enum SessionRegistry {
    /// Where a request goes. The configuration is never changed, and is used only on platforms where a task does not
    /// reveal its own.
    struct Routing: @unchecked Sendable {
        let destination: Destination
        var configuration: URLSessionConfiguration?
        /// The session of the task that sends the request. It may be inside the one that the request goes to.
        let sender: ReplaySession? = SessionRegistry.scoped
    }

    private struct Binding: @unchecked Sendable {
        /// The session that gets the requests of a protocol class. If it is nil, the current one does.
        let owner: ReplaySession?
        let configuration: URLSessionConfiguration?
    }

    private struct State {
        var live: [ReplaySession] = []
        var hasHadSession: Bool = false
        var bound: [ObjectIdentifier: Binding] = [
            ObjectIdentifier(AmbientInterceptor.self): Binding(owner: nil, configuration: nil)
        ]
        /// The live session behind each base URL that `serve` has handed out.
        var servers: [String: ReplaySession] = [:]
        /// Classes are never used again, so a URLSession that outlives its test cannot reach another.
        var classCount: Int = 0
    }

    /// The session of the scope that the running task was started in.
    @TaskLocal package static var scoped: ReplaySession?
    @TaskLocal static var probe: Locked<Bool>?
    private static let state: Locked<State> = Locked(State())

    // MARK: Sessions and their protocol classes

    static func add(_ session: ReplaySession) {
        state.withLock {
            $0.live.append(session)
            $0.hasHadSession = true
        }
    }

    static var hasHadSession: Bool { state.withLock { $0.hasHadSession } }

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
            state.bound = state.bound.filter { $0.value.owner !== session }
        }
    }

    /// The live sessions that have these turns.
    static func sessions(with turns: [Turn]) -> [ReplaySession] {
        state.withLock { $0.live }.filter { session in turns.contains { $0 === session.turn } }
    }

    /// The live sessions that have these turns, and no other inside them.
    ///
    /// A turn begins before its session and ends after it. Meanwhile the session around it still answers.
    private static func innermostSessions(with turns: [Turn]) -> [ReplaySession] {
        let live = sessions(with: turns)
        return live.filter { session in !live.contains { $0.turn.isInside(session.turn) } }
    }

    /// Whether a test that may use the network is running.
    static var hasLiveNetworkTest: Bool { state.withLock { $0.live.contains(where: \.settings.source.isLiveNetwork) } }

    /// Returns a protocol class that no other configuration has.
    static func newClass(for configuration: URLSessionConfiguration, owner: ReplaySession?) -> Interceptor.Type {
        state.withLock { state in
            state.classCount += 1
            let type = Interceptor.boundClass(number: state.classCount)
            if let owner, !state.live.contains(where: { $0 === owner }) { return type }
            state.bound[ObjectIdentifier(type)] = Binding(owner: owner, configuration: configuration)
            return type
        }
    }

    static func isAmbient(_ type: Interceptor.Type) -> Bool {
        guard let binding = state.withLock({ $0.bound[ObjectIdentifier(type)] }) else { return false }
        return binding.owner == nil
    }

    // MARK: Routing

    /// Whether a request on a URLSession that no test has configured could be ours.
    static var isIntercepting: Bool {
        NetworkPolicy.isTestProcess || NetworkPolicy.isDenied || scoped != nil || probe != nil
            || state.withLock { !$0.live.isEmpty }
    }

    /// Returns nil for a request that is left to the network.
    static func route(of request: URLRequest, through type: Interceptor.Type) -> Routing? {
        guard let binding = state.withLock({ $0.bound[ObjectIdentifier(type)] }) else {
            return Routing(destination: .outside(Refusal.lateRequest))
        }
        if let owner = binding.owner ?? server(of: request) {
            return Routing(destination: .session(owner, isGuess: false), configuration: binding.configuration)
        }
        let destination = routesOnLoaderThread && probe == nil ? currentOnOtherThread : current

        if leavesToNetwork(request, for: destination) { return nil }
        return Routing(destination: destination, configuration: binding.configuration)
    }

    /// Apple's URLSession asks on a thread of its own, which sees no task. CI has Linux do the same.
    private static let routesOnLoaderThread: Bool = getenv("CASSETTE_TEST_LOADER_THREAD") != nil

    private static var currentOnOtherThread: Destination {
        let found: Locked<Destination?> = Locked(nil)
        Thread.detachNewThread { found.signal { $0 = current } }
        found.wait { $0 != nil }
        return found.withLock { $0 } ?? current
    }

    /// The session of the running task's scope, or else that of the test whose turn it is.
    static var current: Destination {
        if let probe { return .probe(wasCaught: probe) }
        if let scoped {
            return scoped.hasEnded ? destination(after: scoped) : .session(scoped, isGuess: false)
        }
        // A test with no session of its own is never given another test's.
        if TestFrameworks.isInsideTestTask { return startedSession ?? .outside(Refusal.noCassetteInTask) }
        let candidates = possibleSenders
        guard let first = candidates.first else { return startedSession ?? .outside(Refusal.noCassette) }
        return candidates.count == 1 ? .session(first, isGuess: true) : .ambiguous(candidates)
    }

    /// The sessions that a request from outside any test's task may belong to.
    ///
    /// The test whose turn it is comes before a synchronous session that runs beside it, unless a wrong guess would
    /// send that session's request to the network.
    private static var possibleSenders: [ReplaySession] {
        let all = innermostSessions(with: Turn.all)
        guard let turns = Turn.ofCurrentTest else { return all }
        let ofCurrentTest = innermostSessions(with: turns)
        let couldLeak = ofCurrentTest.contains(where: \.sendsUnknownRequests) && !all.allSatisfy(\.sendsUnknownRequests)
        return couldLeak ? all : ofCurrentTest
    }

    /// A task that has outlived its test may be a singleton's worker, which now works for the test whose turn it is.
    /// It may also be sending a late write. So it is never given to a live test, and it is given to one that records
    /// only if its own test could have sent the request too.
    private static func destination(after ended: ReplaySession) -> Destination {
        let candidates = innermostSessions(with: Turn.ofCurrentTest ?? [])
        guard candidates.count == 1, let heir = candidates.first else { return .outside(Refusal.lateRequest) }
        let couldLeak = heir.usesLiveNetwork || (heir.sendsUnknownRequests && !ended.sendsUnknownRequests)
        return couldLeak ? .outside(Refusal.lateRequest) : .session(heir, isGuess: true)
    }

    /// The latest session from `start`. One that the calling test has started comes first.
    private static var startedSession: Destination? {
        let started = state.withLock { $0.live }.filter(\.settings.isProcessWide)
        guard let latest = started.last else { return nil }
        let test = TestFrameworks.testOfTask
        let own = started.last { test != nil && $0.turn.test == test }
        return .session(own ?? latest, isGuess: false)
    }

    private static func leavesToNetwork(_ request: URLRequest, for destination: Destination) -> Bool {
        switch destination {
        case .session(let session, _): return session.leavesRequestsAlone
        case .ambiguous(let sessions): return sessions.allSatisfy(\.leavesRequestsAlone)
        case .probe: return false
        case .outside:
            // The late request of a test that had a session is refused even where the network is open.
            if scoped == nil, !NetworkPolicy.isSealed { return true }
            guard let message = HTTPRequest(headOf: request) else { return false }
            if let ended = scoped, !ended.usesLiveNetwork, ended.engine.applies(.passThrough, to: message) {
                return true
            }
            return OpenDestinations.contains(message)
        }
    }

    private static func server(of request: URLRequest) -> ReplaySession? {
        let servers = state.withLock { $0.servers }
        guard !servers.isEmpty, let host = request.url?.host, let port = request.url?.port else { return nil }
        return servers["http://\(host):\(port)"]
    }
}
