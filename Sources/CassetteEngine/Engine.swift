import CassetteCore

/// Answers each request of a run. The URLProtocol and the server only send the answer to their client.
package final class Engine: Sendable {
    /// How far the end of a run has come. Responses that are still arriving get some time to end by themselves.
    package enum Phase { case running, closingStreams, closingAll }

    /// The last step of a run, which sees the cassette as the handler has left it.
    package typealias Review = @Sendable (_ succeeded: Bool, _ report: inout RunReport) -> Void

    package struct State {
        var sequence: Int = 0
        /// The log grows to twice its limit, because dropping half at once is cheaper than dropping one at a time.
        var requests: [HTTPRequest] = []
        /// The misses and problems so far.
        var report: RunReport = RunReport()
        var problemTexts: Set<String> = []
        var isFinished: Bool = false
        package var liveRequestCount: Int = 0
        var phase: Phase = .running
        /// The origin of the client's first request. Secrets may go there, because no recording chose it.
        var clientOrigin: String?
        /// It becomes false after the first request, or when a cassette chooses the origin for a base URL.
        var learnsClientOrigin: Bool = true
        /// Whether a stub has wrapped a conversation, and so may have ended it early.
        var mayCutConversations: Bool = false
    }

    package let stubs: Stubs = Stubs()
    package let options: RunOptions
    package let cassettes: CassetteSet
    package let state: Locked<State> = Locked(State())
    let joins: Locked<Joins> = Locked(Joins())
    let explained: Locked<Set<Explanation.Key>> = Locked([])
    let handler: any ModeHandler
    private let review: Review
    let suiteLogins: SuiteLogins?

    /// When the run ends, a response that is still arriving gets this long to finish, and then as long again to stop.
    private static let graceMilliseconds: Int = 2000

    package init(_ cassettes: CassetteSet, options: RunOptions, handler: any ModeHandler, review: @escaping Review) {
        self.cassettes = cassettes
        self.options = options
        self.handler = handler
        self.review = review
        suiteLogins = options.findSuitePaths.map { SuiteLogins(findPaths: $0, options: options) }
    }

    /// The handler chain: stubs, then block, then pass-through, then the mode.
    ///
    /// It waits for the network only if `stubsMayBlock`.
    /// - Parameter sender: The engine of the session whose code sent the request, if that is known.
    package func answer(_ request: HTTPRequest, sender: Engine? = nil) -> Answer {
        answering.answer(request, asking: guests(askedFor: sender))
    }

    private func answer(_ request: HTTPRequest, asking guests: [Engine]) -> Answer {
        guard let sequence = admit(request) else {
            return .failure(.miss(RunRenderer.missAfterEnd(of: redacted(request))))
        }
        let log = options.expectations.log
        if guests.isEmpty, stubs.isEmpty {
            let answer = answerWithoutStubs(request, sequence: sequence, isForStub: false)
            return log?.delivering(answer, to: request, isRecorded: true) ?? answer
        }
        for guest in guests { _ = guest.admit(request) }
        let isRecorded = Locked(false)
        let isStubbed = Locked(true)
        let answer = Stubs.answer(request, from: [stubs] + guests.map(\.stubs)) { [self] isForStub in
            isStubbed.withLock { $0 = false }
            for guest in guests {
                if let ruled = answerByRules(of: guest.cassettes, request) { return ruled }
            }
            isRecorded.withLock { $0 = true }
            return answerWithoutStubs(request, sequence: sequence, isForStub: isForStub)
        }
        if isStubbed.withLock({ $0 }) { noteStubbed(request) }
        return log?.delivering(answer, to: request, isRecorded: isRecorded.withLock { $0 }) ?? answer
    }

    private func noteStubbed(_ request: HTTPRequest) {
        guard !request.hasSafeMethod else { return }
        for cassette in cassettes.all { cassette.noteStubbed(request) }
    }

    /// Answers a request that the client's cache can answer too. A stub wins over the cache. Otherwise the request
    /// would never have been sent, so it is not logged.
    package func answer(_ request: HTTPRequest, cached: Answer, sender: Engine?) -> Answer {
        let host = answering
        let all = [host] + guests(askedFor: sender)
        let sequence = host.state.withLock { $0.sequence + 1 }
        let isFromCache = Locked(false)
        let answer = Stubs.answer(request, from: all.map(\.stubs)) { isForStub in
            if isForStub { return host.answerWithoutStubs(request, sequence: sequence, isForStub: true) }
            isFromCache.withLock { $0 = true }
            return cached
        }
        if !isFromCache.withLock({ $0 }) {
            for engine in all { _ = engine.admit(request) }
        }
        return answer
    }

    private func answerByRules(of cassettes: CassetteSet, _ request: HTTPRequest) -> Answer? {
        let isBlocked = cassettes.applies(.block, to: request)
        guard isBlocked || cassettes.applies(.passThrough, to: request) else { return nil }
        noteStubbed(request)
        return isBlocked ? .failure(.simulated(.offline)) : passThrough(request)
    }

    /// - Parameters:
    ///   - isForStub: Whether a stub will wrap the answer.
    ///   - last: The handler that takes the place of the mode's.
    func answerWithoutStubs(_ request: HTTPRequest, sequence: Int, isForStub: Bool, by last: (any ModeHandler)? = nil)
        -> Answer
    {
        if let ruled = answerByRules(of: cassettes, request) { return ruled }
        let answer = (last ?? handler).answer(cassettes.restoringStandIns(in: request), sequence: sequence, in: self)
        if isForStub, request.opensConversation { state.withLock { $0.mayCutConversations = true } }
        if case .stream = answer, request.opensConversation { return notingLateMiss(answer) }
        return isForStub && stubsMayBlock ? answer.collected(for: DiscardingStream()) : answer
    }

    /// While recording, a stub that builds on the live response first waits for all of it. Otherwise a fault would
    /// cut, slow or prevent what is stored.
    package var stubsMayBlock: Bool { answering.options.mode.fileAccess == .create }

    /// Whether `answer` runs none of the user's code, and neither records nor verifies.
    package var onlyReplays: Bool { handler is Replayer && hasNoStubs }

    /// Ends the run: waits for live requests, and then saves or verifies. A second call gives the same report.
    /// - Parameters:
    ///   - succeeded: Whether the command or test passed. A failed run never changes a cassette.
    ///   - willVerify: Called before work that takes long and is safe to interrupt.
    package func finish(succeeded: Bool, willVerify: () -> Void = {}) -> RunReport {
        let isFirst = state.signal { state in
            defer { if state.phase == .running { state.phase = .closingStreams } }
            return state.phase == .running
        }
        guard isFirst else {
            state.wait { $0.isFinished }
            return state.withLock { $0.report }
        }
        noteUnfinishedConversations()
        state.wait(milliseconds: Self.graceMilliseconds) { $0.liveRequestCount == 0 }
        state.withLock { $0.phase = .closingAll }
        state.wait(milliseconds: Self.graceMilliseconds) { $0.liveRequestCount == 0 }

        var report = state.withLock { $0.report }
        if options.reportsUnplayed { report.unplayed = cassettes.unplayed }
        handler.finish(succeeded: succeeded, in: self, willVerify: willVerify, report: &report)
        review(succeeded, &report)
        if !succeeded || report.missCount > 0, case let fields = cassettes.all.flatMap(\.servedGuesses), !fields.isEmpty
        {
            report.add(note: .servedGuesses(fields.distinct(by: \.self)))
        }
        let warnings = UsageLog.append(cassettes, lendersOfLogins: suiteLogins?.playedPaths ?? [], options: options)
        for warning in warnings { report.add(warning: warning) }
        report.renderer = renderer(for: report)
        state.signal {
            $0.report = report
            $0.isFinished = true
        }
        return report
    }

    package var phase: Phase { state.withLock { $0.phase } }
    package var clientOrigin: String? { state.withLock { $0.clientOrigin } }

    /// Wraps an answer that comes from the network, so that the end of the run waits for it.
    package func live(_ source: @escaping @Sendable (any PartStream) throws(RequestFailure) -> Void) -> Answer {
        .stream { [self] client throws(RequestFailure) in
            state.withLock { $0.liveRequestCount += 1 }
            defer { state.signal { $0.liveRequestCount -= 1 } }
            guard phase == .running else { throw .refused("the run has ended") }
            try source(client)
        }
    }

    package func miss(_ request: HTTPRequest) -> Answer {
        if let login = suiteLogins?.answer(request, missingFrom: cassettes) { return login }
        // Explaining a miss searches every recording, so a run in which all requests miss explains only the first.
        let isExplained = state.withLock { $0.report.missCount < RunReport.listLimit }
        let miss: Miss
        if isExplained {
            let account = MissExplanation(cassettes: cassettes, options: options).account(of: request)
            miss = RunRenderer(advice: options.advice).miss(for: account)
        } else {
            miss = RunRenderer.unexplainedMiss(of: redacted(request))
        }
        note(miss)
        return .failure(.miss(miss))
    }

    package func note(_ miss: Miss) {
        state.withLock {
            $0.report.missCount += 1
            if $0.report.misses.count < RunReport.listLimit { $0.report.misses.append(miss) }
        }
        tell(.miss(miss))
    }

    /// Takes note of traffic that a front end could not turn into a request, such as a failed TLS handshake.
    package func note(refusal: Miss) {
        handler.note(refusal: refusal, in: self)
    }

    private func passThrough(_ request: HTTPRequest) -> Answer {
        live { [self] client throws(RequestFailure) in
            do throws(RequestFailure) {
                try options.upstream.send(request, to: RunBoundStream(client: client, engine: self))
            } catch {
                tell(.warning(.notPassedThrough(reason: error.message)))
                throw error
            }
        }
    }

    /// Logs a request and returns its sequence number. It returns nil once the run is ending.
    func admit(_ request: HTTPRequest) -> Int? {
        func log(_ state: inout State) -> Int? {
            guard state.phase == .running else { return nil }
            state.sequence += 1
            if state.learnsClientOrigin { state.clientOrigin = request.url.origin }
            state.learnsClientOrigin = false
            if options.requestLogLimit > 0 {
                if state.requests.count / 2 == options.requestLogLimit {
                    state.requests.removeFirst(options.requestLogLimit)
                }
                state.requests.append(request)
            }
            return state.sequence
        }
        return options.requestLogLimit > 0 ? state.signal(log) : state.withLock(log)
    }
}

/// Passes a response on until the run ends.
private struct RunBoundStream: ForwardingStream {
    let client: any PartStream
    let engine: Engine

    var isCancelled: Bool { client.isCancelled || engine.phase != .running }
}
