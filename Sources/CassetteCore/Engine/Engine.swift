/// Decides what becomes of each request of a run. The URLProtocol and the server only carry that out.
package final class Engine: Sendable {
    struct State {
        var sequence: Int = 0
        /// Up to twice the log's limit, since dropping half at once is cheaper than one at a time.
        var requests: [HTTPRequest] = []
        var misses: [Miss] = []
        var missCount: Int = 0
        var problems: [String] = []
        var liveRequestCount: Int = 0
        var ending: ResponseCapture.Ending = .running
        /// Where the client went first of its own accord. Empty if the cassette chose for it.
        var clientOrigin: String?
        /// In check mode, the first request for each interaction, to be verified at the end.
        var incoming: [(cassette: OpenCassette, index: Int, request: HTTPRequest)] = []
        var requestedIndices: [ObjectIdentifier: Set<Int>] = [:]
        var report: RunReport?
    }

    package let stubs: Stubs = Stubs()
    let options: Options
    let cassettes: [OpenCassette]
    let recorder: Recorder?
    let state: Locked<State> = Locked(State())
    let knownOrigins: Locked<[String]?> = Locked(nil)
    /// Every cassette's rules and the run's own.
    let rules: Rules
    /// Whether recording has any pinned interaction to play.
    private let hasPinned: Bool

    /// - Parameter paths: None for a run on stubs alone. Recording takes one, which need not exist yet.
    package init(paths: [String], options: Options) throws {
        let records = options.mode == .record || options.mode == .recordMissing
        guard !records || paths.count <= 1 else { throw CassetteError(.badInput, "recording takes one cassette") }
        self.options = options
        cassettes = try paths.map { OpenCassette(try records ? .loadIfPresent($0) : .load($0), options: options) }
        recorder = records ? try cassettes.first.map { try Recorder($0.file, options: options) } : nil
        rules = cassettes.reduce(Rules()) { $0 + $1.file.rules } + options.rules
        hasPinned = records && cassettes.contains { $0.matcher.interactions.contains(where: \.isPinned) }
    }

    /// Never waits for the network or the disk, unless a stub builds on a recording that is just being made.
    package func decide(_ request: HTTPRequest) -> Decision {
        guard let sequence = admit(request) else {
            let title = redacted(request).title
            return .miss(Miss(title: title, description: "The run has ended, so nothing answers \(title)"))
        }
        let stubbed = stubs.answer(request) {
            recorder == nil ? replay(request) ?? miss(request) : unstubbed(request, sequence: sequence).awaited
        }
        return stubbed ?? unstubbed(request, sequence: sequence)
    }

    private func unstubbed(_ request: HTTPRequest, sequence: Int) -> Decision {
        if rules.block.match(request) { return .fail(.offline, afterMilliseconds: 0) }
        if rules.passThrough.match(request) { return passThrough(request) }
        guard !cassettes.isEmpty else { return miss(request) }

        switch options.mode {
        case .replay, .check:
            return replay(request) ?? miss(request)
        case .recordMissing:
            return replay(request) ?? record(request, sequence: sequence)
        case .record:
            guard hasPinned, let (cassette, index) = take(request), cassette.matcher.interactions[index].isPinned else {
                return record(request, sequence: sequence)
            }
            return cassette.decision(playing: index, isTimed: options.isTimed)
        case .refresh:
            return refresh(request)
        }
    }

    /// Logs a request, and gives its place in the run. Nil once the run is ending.
    private func admit(_ request: HTTPRequest) -> Int? {
        func log(_ state: inout State) -> Int? {
            guard state.ending == .running else { return nil }
            state.sequence += 1
            if state.clientOrigin == nil { state.clientOrigin = request.url.origin }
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

    private func replay(_ request: HTTPRequest) -> Decision? {
        guard let (cassette, index) = take(request) else { return nil }
        if options.mode == .check {
            state.withLock {
                if $0.requestedIndices[ObjectIdentifier(cassette), default: []].insert(index).inserted {
                    $0.incoming.append((cassette, index, request))
                }
            }
        }
        return cassette.decision(playing: index, isTimed: options.isTimed)
    }

    /// Among several cassettes, every unplayed answer comes before any plays again.
    func take(_ request: HTTPRequest, as translate: (OpenCassette) -> HTTPRequest? = { _ in nil }) -> (
        cassette: OpenCassette, index: Int
    )? {
        func first(_ policy: RequestMatcher.Policy) -> (OpenCassette, Int)? {
            for cassette in cassettes {
                if let index = cassette.matcher.take(translate(cassette) ?? request, policy: policy) {
                    return (cassette, index)
                }
            }
            return nil
        }
        return (cassettes.count > 1 ? first(.unplayed) : nil) ?? first(.replay)
    }

    func miss(_ request: HTTPRequest) -> Decision {
        let miss = MissExplanation(
            cassettes: cassettes, rules: rules, secrets: options.secrets, adviceStyle: options.adviceStyle
        ).miss(
            for: request)
        note(miss)
        return .miss(miss)
    }

    /// Counts a miss that a front end found, such as a client that rejects the certificate.
    package func note(_ miss: Miss) {
        state.withLock {
            $0.missCount += 1
            if $0.misses.count < RunReport.listLimit { $0.misses.append(miss) }
        }
        options.observer?(.miss(miss))
    }

    /// Notes something that could not be recorded or verified. The same text counts once.
    package func note(problem: String) {
        let isNew = state.withLock { state in
            guard state.problems.count < RunReport.listLimit, !state.problems.contains(problem) else { return false }
            state.problems.append(problem)
            return true
        }
        if isNew { options.observer?(.problem(problem)) }
    }
}
