import CassetteCore

/// One cassette while it is played.
package final class OpenCassette: Sendable {
    package struct State {
        /// Other modules must not change it, since the observer would make each of their changes copy its tables.
        var conversation: Conversation = Conversation() { didSet { revision += 1 } }
        var wasPlayed: [Bool]
        /// Most replies are played only once, so a reply is kept ready only from its second play on.
        var ready: [Int: (reply: Reply, second: Int)] = [:]
        /// How often each answer has been played again, because the next one waits for a write.
        var holdCounts: [Int: Int] = [:] { didSet { revision += 1 } }
        /// It grows with each change that can give a later request another answer.
        var revision: Int = 0
        /// The connections that play or have played a conversation, by its index.
        var claims: [Int: ConversationChoice.Claim] = [:]
        var connectionCount: Int = 0
        var conversationGroups: [Int: ConversationGroup] = [:]
        package var learnedFromMessages: RuleProposal = RuleProposal()
        /// The WebSockets and gRPC calls by their route. It is made when it is first needed.
        var callsByRoute: [Route: RecordedCalls]?

        init(count: Int) {
            wasPlayed = [Bool](repeating: false, count: count)
        }

        /// A value that is held already is left alone, so that the revision stays.
        mutating func holdClient(to check: RequestCheck) {
            for value in check.ownValues where !conversation.bindings.holds(value) { conversation.bindings.hold(value) }
        }
    }

    package let file: CassetteFile
    package let matcher: RequestMatcher
    let flow: ValueFlow
    let standIns: StandIns
    let expected: ExpectedRequests
    /// The hashes of hidden values, by the names of their placeholders.
    let hashes: Lazy<[String: SecretHash]>
    /// The secrets that the file still holds, as one that was edited or imported by other means may. No message shows them.
    let unredactedSecrets: Lazy<SecretSet>
    package let state: Locked<State>
    /// It is held from the choice of a recording until that has bound its values, so that no request comes between.
    let choosing: Locked<RepeatedChoices> = Locked(RepeatedChoices())
    let options: RunOptions
    /// If an event of some stream waits for a request, this has the name and the number of each unsafe request.
    private let awaitedRequests: [Int: AwaitedRequest]
    private let hasClockValues: Bool

    init(_ file: CassetteFile, options: RunOptions) {
        let interactions = file.cassette.interactions
        self.file = file
        self.options = options
        flow = ValueFlow(interactions)
        standIns = StandIns(interactions)
        matcher = RequestMatcher(interactions, rules: file.rules + options.rules)
        expected = ExpectedRequests(matcher: matcher, flow: flow)
        hashes = Lazy { interactions.reduce(into: [:]) { all, each in all.merge(each.hashes) { first, _ in first } } }
        unredactedSecrets = Lazy {
            SecretSet(provenIn: interactions, rules: file.rules + options.rules)
        }
        let isAwaited = interactions.contains { $0.response?.body.chunks?.contains { $0.awaited != nil } == true }
        var counts: [String: Int] = [:]
        var awaitedRequests: [Int: AwaitedRequest] = [:]
        for index in isAwaited ? interactions.indices : 0..<0 where !interactions[index].request.hasSafeMethod {
            let name = interactions[index].route.description
            counts[name, default: 0] += 1
            awaitedRequests[index] = AwaitedRequest(name: name, number: counts[name, default: 1])
        }
        self.awaitedRequests = awaitedRequests
        hasClockValues = interactions.contains { !$0.request.clock.isEmpty }
        state = Locked(State(count: interactions.count))
    }

    /// While it stays the same, so does the answer to each request. It is nil if that also depends on the time.
    var revision: Int? { hasClockValues ? nil : state.withLock { $0.revision } + matcher.revision }

    var hasBindings: Bool { state.withLock { !$0.conversation.bindings.translatesNothing } }

    func rewind() {
        matcher.rewind()
        state.withLock { state in
            let revision = state.revision
            state = State(count: matcher.interactions.count)
            state.revision = revision + 1
        }
    }

    /// Whether the rules keep the request away from this cassette's recordings.
    package func excludes(_ request: HTTPRequest) -> Bool {
        matcher.rules.has(.block, for: request) || matcher.rules.has(.passThrough, for: request)
    }

    /// Whether an earlier request on another route has sent a value of its own for this recorded one.
    func isLinked(_ recorded: Bytes, before request: HTTPRequest) -> Bool {
        let route = Route(of: request)
        return state.withLock {
            $0.conversation.bindings.bindings(of: recorded, on: .recorded).contains {
                $0.binding.isMadeUp(outside: route)
            }
        }
    }

    /// The request with recorded values in place of those that earlier requests have linked, or nil if it has none.
    /// - Parameter linkedValues: Gets the recorded values that stand for something made on another route.
    package func restoring(_ request: HTTPRequest, linkedValues: inout [Bytes]) -> HTTPRequest? {
        let route = Route(of: request)
        return state.withLock { state in
            state.conversation.bindings.translate(request, to: .recorded, url: request.url) { binding in
                if binding.scope != .jsonRPCID, binding.isMadeUp(outside: route) {
                    linkedValues.append(binding.recorded)
                }
                return binding.cause != .clock
            }
        }
    }

    /// Plays a recording to the request that was given it.
    /// - Parameter learned: Rules that hold for this request beyond the cassette's.
    package func answer(playing index: Int, to request: HTTPRequest, learned: Rules? = nil) -> Answer {
        let recording = matcher.interactions[index]
        let isConversation = recording.isConversation
        var reply = isConversation ? nil : reply(of: index)
        let isLive =
            recording.isOpen
            || !awaitedRequests.isEmpty && recording.response?.body.chunks?.contains { $0.awaited != nil } == true
        let isSpelledAlike = request.isSpelled(like: recording.request)
        let challenge = Conversation.challenge(in: request)
        var isSlowed = false
        state.withLock { state in
            isSlowed = state.holdCounts[index, default: 0] > Self.promptHolds
            if let challenge { state.conversation.note(challenge: challenge) }
            guard !isSpelledAlike || !state.conversation.bindings.translatesNothing else { return }
            let echoes = Echoes(
                of: recording, in: request, rules: learned.map { matcher.rules + $0 } ?? matcher.rules,
                run: state.conversation.bindings, now: options.clock(), isFromAPI: flow.holdsValueFromAPI)
            var local = LocalBindings.forExchange
            if !echoes.bindings.isEmpty { local.bind(echoes.bindings, run: &state.conversation.bindings) }
            // The events of a live stream get the run's values one by one, as they are sent.
            let run = isLive ? Bindings() : state.conversation.bindings
            if let response = reply?.response,
                let echoed = local.translate(response, to: .live, url: recording.request.url, run: run)
            {
                reply?.response = echoed
            }
        }
        if let awaited = awaitedRequests[index] { state.signal { _ = $0.conversation.playedWrites.insert(awaited) } }
        if isConversation {
            return .stream { [self] client throws(RequestFailure) in
                try MessagePlayback(index, of: self, openedBy: request, to: client, options: options).run()
            }
        }
        guard var reply else { return unanswered(recording) }
        if options.isTimed { reply.divideBody(into: recording.pace) }
        let answer = isLive ? StreamPlayback(reply: reply, recording: recording, cassette: self).answer : .reply(reply)
        return isSlowed ? answer.delayed(milliseconds: Self.holdMilliseconds) : answer
    }

    /// The recorded WebSockets and gRPC calls that have the request's method and path.
    func calls(onRouteOf request: HTTPRequest) -> RecordedCalls {
        state.withLock { state in
            if state.callsByRoute == nil {
                state.callsByRoute = RecordedCalls.byRoute(matcher.interactions) {
                    options.mode != .record || $0.isPinned
                }
            }
            return state.callsByRoute?[Route(of: request)] ?? RecordedCalls()
        }
    }

    private func unanswered(_ recording: Interaction) -> Answer {
        guard !recording.isOpen else { return .stream { $0.pause(milliseconds: Limits.milliseconds) } }
        let failure = Answer.failure(.simulated(recording.error ?? .offline))
        return options.isTimed ? failure.delayed(milliseconds: recording.milliseconds ?? 0) : failure
    }
}

extension HTTPRequest {
    /// Whether the request has the URL, the body and the headers of a recorded one, so that nothing can need an echo.
    fileprivate func isSpelled(like recorded: HTTPRequest) -> Bool {
        guard url.text == recorded.url.text, body == recorded.body else { return false }
        var position = -1
        return !recorded.headers.contains { header in
            // A client mostly keeps the order of its headers, and then none need be looked up.
            position += 1
            if position < headers.all.count, headers.all[position].value == header.value,
                headers.all[position].name == header.name
            {
                return false
            }
            return !Bytes.borrowing(header.value, Placeholder.occurs) && headers[header.name] != header.value
                && !header.isNamed("User-Agent")
        }
    }
}
