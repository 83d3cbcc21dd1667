import CassetteCore
import CassetteEngine
import CassetteLive

/// One test's cassette, stubs and log of requests.
///
/// Get one from `useCassette`, from `ReplaySession.current` under the `.cassette` trait, or from `withCassette`.
/// It ends with its test. After that its requests are refused.
public final class ReplaySession: Sendable {
    private struct State {
        var hasEnded: Bool = false
        var urlSession: URLSession?
        var closureQueue: DispatchQueue?
        var waiting: [ObjectIdentifier: InterceptedTask] = [:]
        var cleanUps: [@Sendable () -> Void] = []
        var failures: [ReplayError] = []
        var stubs: [StubHandle] = []
        var servedOrigins: Set<String> = []

        /// The retry keys of the misses that came here only because this test had the turn.
        var guessedMisses: Set<String> = []
    }

    let engine: Engine
    let storageUndoLog: StorageUndoLog = StorageUndoLog()
    /// It is nil for a session from `start`, which may be a preview's and must leave the app's storages as they are.
    let storages: BorrowedStorages?
    let cacheReader: CacheReader = CacheReader()
    let settings: Settings
    let turn: Turn
    /// The session around this one that it adds up with.
    let partner: ReplaySession?
    let missingCassette: MissingCassette?
    private let state: Locked<State> = Locked(State())

    /// - Parameter turn: It ends with the session, or at once if the session cannot start.
    package init(_ given: Settings, turn: Turn = .immediate()) throws {
        do {
            try ReplayError.wrapping { try Interception.require() }
            let partner = Self.partner(for: given, turn: turn)
            let settings = try Self.adding(partner, to: given)
            var options = try ReplayError.wrapping { try settings.engineOptions() }
            let location = try ReplayError.wrapping {
                try CassetteLocator(settings: settings).location(for: options.mode.fileAccess)
            }
            let path = location.path
            options.rules = try ReplayError.wrapping {
                try options.rules.loadingDescriptors(from: path.map(Paths.folder) ?? ".")
            }
            engine = try ReplayError.wrapping(badInputAs: .unreadableCassette) {
                try Engine(paths: path.map { [$0] } ?? [], options: options)
            }
            self.partner = partner
            self.settings = settings
            missingCassette = location.missing
        } catch {
            turn.end()
            TestRunUsage.noteFailure()
            throw error
        }
        self.turn = turn
        storages = given.isProcessWide ? nil : BorrowedStorages(since: Self.storagesAtStartOfTest(with: turn))
        engine.nest(inside: Self.sessions(around: turn).map(\.engine), isForClosure: given.isForClosure)
        if let partner { join(partner) }
        // Such a session may never end, and it logs what it has played only then.
        if given.isProcessWide || TestRunUsage.isInExitTest { UsageLog.noteOpening(by: engine) }
        SessionRegistry.add(self)
    }

    private static func storagesAtStartOfTest(with turn: Turn) -> StorageSnapshot {
        let outer = turn.outer.flatMap { SessionRegistry.sessions(with: [$0]).first }
        return outer?.storages?.snapshot ?? TestFrameworks.running?.storagesAtStart ?? StorageSnapshot()
    }

    /// The session of the running test.
    ///
    /// - Throws: If there is none, or if several are live and the caller is outside the tasks of their tests.
    public static var current: ReplaySession {
        get throws {
            switch SessionRegistry.current {
            case .session(let session, _): session
            case .ambiguous(let sessions): throw ReplayError(.noSession, Refusal.ambiguity(among: sessions))
            case .outside(let reason): throw ReplayError(.noSession, reason)
            case .probe: throw ReplayError(.noSession, Refusal.noCassette)
            }
        }
    }

    /// A URLSession whose requests all come here. It has cookies and credentials of its own, and no cache.
    public var urlSession: URLSession {
        if let made = state.withLock({ $0.urlSession }) { return made }
        let configuration = URLSessionConfiguration.ephemeral
        configuration.urlCache = nil
        let fresh = URLSession(configuration: configure(configuration))
        return state.withLock { state in
            state.urlSession = state.urlSession ?? fresh
            return state.urlSession ?? fresh
        }
    }

    /// Sends here the requests of every URLSession that is later made from `configuration`.
    ///
    /// - Returns: The same configuration.
    @discardableResult
    public func configure(_ configuration: URLSessionConfiguration) -> URLSessionConfiguration {
        configuration.bind(to: self)
        return configuration
    }

    /// A test process is sealed from its start, so no configuration needs this.
    @available(*, unavailable, message: "Delete this call: the seal needs no setup. See 'In tests' in CHANGELOG.md.")
    @discardableResult
    public static func install(in configuration: URLSessionConfiguration) -> URLSessionConfiguration { configuration }

    /// Ends the session, and returns the failures for an adapter to report through its own framework.
    package func finish(succeeded: Bool) -> [String] {
        conclude(succeeded: succeeded)?.failures ?? []
    }

    /// Ends the session: saves or verifies, and undoes what it left in shared storages. It blocks.
    ///
    /// - Parameter succeeded: Whether the test has passed so far. A failed test never replaces a cassette.
    /// - Returns: All that fails the test, or nil if nothing does.
    func conclude(succeeded: Bool) -> ReplayError? {
        let last = state.withLock { state in
            defer { state = State(hasEnded: true, urlSession: state.urlSession) }
            return state
        }
        guard !last.hasEnded else { return nil }
        SessionRegistry.remove(self)
        defer { turn.end() }
        let hasMisses = engine.withJoined.contains { !$0.misses.isEmpty }
        for cleanUp in last.cleanUps { cleanUp() }
        engine.countCachedLoginsAsPlayed()
        let mistakes = last.failures.map { ReplayError($0.kind, redacted($0.description)) }
        let failures = mistakes + (settings.isStrict && succeeded ? strictFailures : [])
        // The stubs around this session report their failures later, but the test is already sure to fail.
        let hasPartnerFailed = partner?.state.withLock { !$0.failures.isEmpty } ?? false
        let hasPassed = succeeded && failures.isEmpty && !hasPartnerFailed && !hasMisses && engine.misses.isEmpty
        let report = engine.finish(succeeded: hasPassed)
        engine.stubs.removeAll()
        for interceptedTask in last.waiting.values { interceptedTask.abandon() }
        storageUndoLog.undoAll()
        storages?.giveBack()
        let idleStubs = last.stubs.filter { $0.callCount == 0 }.map(\.text)
        // A mistake in the test comes before the misses that it causes.
        let misses = missFailures(report.misses, idleStubs: idleStubs, guessed: last.guessedMisses)
        let all = failures + misses + report.announce()
        OutdatedModels.add(report.outdatedModels, of: engine.cassettes.files.first?.path)
        let messages = all.flatMap(\.failures)
        RunSummary.add(report, of: self, failures: succeeded ? messages : messages + ["its test failed"])
        if !succeeded || !all.isEmpty { TestRunUsage.noteFailure() }
        return ReplayError(joining: settings.recordsFromCode ? all + [RecordingFromCode.reminder] : all)
    }

    var hasEnded: Bool { state.withLock { $0.hasEnded } }

    /// - Parameters:
    ///   - cached: What the app's cache would answer.
    ///   - isGuess: Whether the request came here only because this test has the turn.
    ///   - sender: The session of the task that sent the request, if that is known.
    func answer(_ request: HTTPRequest, cached: Answer?, isGuess: Bool, sender: ReplaySession?) -> Answer {
        let served = state.withLock { $0.servedOrigins }
        if !served.isEmpty, served.contains(request.url.origin) {
            return .stream { client throws(RequestFailure) in try URLSessionUpstream().send(request, to: client) }
        }
        guard !hasEnded else {
            let title = engine.redacted(request).title
            let refusal = Refusal(title, because: Refusal.lateRequest)
            refusal.report()
            let error = URLError(refusal, url: URL(string: request.url.description))
            return .failure(.simulated(.offline, exactly: GivenError(error: error)))
        }
        if let cached { return engine.answer(request, cached: cached, sender: sender?.engine) }
        let answer = engine.answer(request, sender: sender?.engine)
        if isGuess, case .failure(.miss(let miss)) = answer {
            for session in [self, partner] { session?.state.withLock { _ = $0.guessedMisses.insert(miss.retryKey) } }
        }
        return answer
    }

    /// Lets requests through to this session's own server, which answers them under their real URLs.
    func letThrough(origin: String) {
        state.withLock { _ = $0.servedOrigins.insert(origin) }
        SessionRegistry.add(server: origin, of: self)
    }

    func serves(origin: String) -> Bool {
        state.withLock { $0.servedOrigins.contains(origin) }
    }

    /// Fails the test when it ends.
    func fail(_ message: String, as kind: ReplayError.Kind = .invalidUse) {
        state.withLock { $0.failures.append(ReplayError(kind, message)) }
    }

    /// Redacts a message that quotes the test's own text.
    func redacted(_ message: String) -> String {
        engine.redacted(text: message, after: engine.requests)
    }

    /// Remembers a stub, so that a miss can name it if it never answers.
    func remember(_ stub: StubHandle) {
        state.withLock { $0.stubs.append(stub) }
    }

    /// Runs `cleanUp` when the session ends, or now if it has.
    func atEnd(_ cleanUp: @escaping @Sendable () -> Void) {
        let hasEnded = state.withLock { state in
            if !state.hasEnded { state.cleanUps.append(cleanUp) }
            return state.hasEnded
        }
        if hasEnded { cleanUp() }
    }

    /// The queue on which requests are answered once a predicate runs one of the test's closures.
    var closureQueue: DispatchQueue? { state.withLock { $0.closureQueue } }

    func expectClosures() {
        state.withLock { $0.closureQueue = $0.closureQueue ?? DispatchQueue(label: "cassette.stubs") }
    }

    /// Remembers a task that is waiting, so that it can be failed when the test ends.
    func track(_ interceptedTask: InterceptedTask) {
        let hasEnded = state.withLock { state in
            if !state.hasEnded { state.waiting[ObjectIdentifier(interceptedTask)] = interceptedTask }
            return state.hasEnded
        }
        if hasEnded { interceptedTask.abandon() }
    }

    func forget(_ interceptedTask: InterceptedTask) {
        state.withLock { $0.waiting[ObjectIdentifier(interceptedTask)] = nil }
    }
}
