/// One cassette while it is played.
final class OpenCassette: Sendable {
    struct State {
        var conversation: Conversation = Conversation()
        var wasPlayed: [Bool]
        /// Most replies are played only once, so a reply is kept ready only from its second play on.
        var ready: [Int: Reply] = [:]
        /// The connections that play or have played a conversation, by its index.
        var claims: [Int: ConversationChoice.Claim] = [:]
        var connectionCount: Int = 0
        var learnedFromMessages: RuleProposal = RuleProposal()
        /// The WebSockets and gRPC calls by their route. It is made when it is first needed.
        var callsByRoute: [Route: RecordedCalls]?

        init(count: Int) {
            wasPlayed = [Bool](repeating: false, count: count)
        }
    }

    let file: CassetteFile
    let matcher: RequestMatcher
    let flow: ValueFlow
    let standIns: StandIns
    let state: Locked<State>
    private let options: RunOptions
    /// If an event of some stream waits for a request, this has the name and the number of each unsafe request.
    private let awaitedRequests: [Int: AwaitedRequest]

    init(_ file: CassetteFile, options: RunOptions) {
        let interactions = file.cassette.interactions
        self.file = file
        self.options = options
        flow = ValueFlow(interactions)
        standIns = StandIns(interactions)
        matcher = RequestMatcher(interactions, rules: file.rules + options.rules)
        let isAwaited = interactions.contains { $0.response?.body.chunks?.contains { $0.awaited != nil } == true }
        var counts: [String: Int] = [:]
        var awaitedRequests: [Int: AwaitedRequest] = [:]
        for index in isAwaited ? interactions.indices : 0..<0 where !interactions[index].request.hasSafeMethod {
            let name = Route(withOperationOf: interactions[index].request).description
            counts[name, default: 0] += 1
            awaitedRequests[index] = AwaitedRequest(name: name, number: counts[name, default: 1])
        }
        self.awaitedRequests = awaitedRequests
        state = Locked(State(count: interactions.count))
    }

    var hasBindings: Bool { state.withLock { !$0.conversation.bindings.isEmpty } }

    func rewind() {
        matcher.rewind()
        state.withLock { $0 = State(count: matcher.interactions.count) }
    }

    /// Whether the rules keep the request away from this cassette's recordings.
    func excludes(_ request: HTTPRequest) -> Bool {
        matcher.rules.has(.block, for: request) || matcher.rules.has(.passThrough, for: request)
    }

    /// The index of the recording that answers a request, which then counts as played.
    func take(_ request: HTTPRequest, policy given: RequestMatcher.Policy) -> Int? {
        guard !state.withLock({ $0.conversation.hasNoDemands && $0.conversation.bindings.isEmpty }) else {
            return matcher.take(request, policy: given)
        }
        guard replacedValue(in: request) == nil else { return nil }
        var policy = given
        let restored = restoring(request, linkedValues: &policy.linkedValues)
        policy.accepts = { [self] in objection(to: restored ?? request, for: matcher.interactions[$0]) == nil }
        if let restored, let index = matcher.take(restored, policy: policy) { return index }
        // The request may hold a linked value by chance, in a place where its recording has that very value.
        policy.linkedValues = []
        return matcher.take(request, policy: policy)
    }

    /// Finds a field that counts in matching, and still has a recorded value for which the client has sent a new one.
    func replacedValue(in request: HTTPRequest) -> (field: FieldPath, reason: String)? {
        let route = Route(of: request)
        let current = state.withLock { state in
            let bindings = state.conversation.bindings
            // Each request on one route makes up a new value. And one value may stand for another by chance.
            return bindings.translate(request, to: .live, url: request.url) { binding in
                binding.scope != .jsonRPCID && binding.isMadeUp(outside: route) && binding.live != binding.recorded
                    && bindings.bindings(of: binding.recorded, on: .live).isEmpty
            }
        }
        guard let current,
            let mismatch = MatchKey(request, rules: matcher.rules).mismatches(
                with: MatchKey(current, rules: matcher.rules)
            ).first
        else { return nil }
        return (mismatch.field, "it has the recorded value, for which an earlier request has sent a new one")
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
    func restoring(_ request: HTTPRequest, linkedValues: inout [Bytes]) -> HTTPRequest? {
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

    func objection(to request: HTTPRequest, for recording: Interaction) -> (field: FieldPath, reason: String)? {
        state.withLock {
            $0.conversation.hasNoDemands
                ? nil
                : $0.conversation.objection(to: request, for: recording.withoutClientMessages, rules: matcher.rules)
        }
    }

    /// Plays a recording to the request that was given it.
    /// - Parameter learned: Rules that hold for this request beyond the cassette's.
    func answer(playing index: Int, to request: HTTPRequest, learned: Rules? = nil) -> Answer {
        let recording = matcher.interactions[index]
        let isConversation = recording.isConversation
        var reply = isConversation ? nil : reply(of: index)
        let isLive =
            recording.isOpen
            || !awaitedRequests.isEmpty && recording.response?.body.chunks?.contains { $0.awaited != nil } == true
        let isSpelledAlike = request.isSpelled(like: recording.request)
        state.withLock { state in
            state.conversation.noteChallenge(in: request)
            guard !isSpelledAlike || !state.conversation.bindings.isEmpty else { return }
            let echoes = Echoes(
                of: recording, in: request, rules: learned.map { matcher.rules + $0 } ?? matcher.rules,
                run: state.conversation.bindings, isFromAPI: flow.holdsValueFromAPI)
            var local = LocalBindings.forExchange
            local.bind(echoes.bindings, run: &state.conversation.bindings)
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
                try MessagePlayback(index, of: self, to: client, options: options).run()
            }
        }
        guard var reply else { return unanswered(recording) }
        if options.isTimed { reply.divideBody(into: recording.pace) }
        return isLive ? StreamPlayback(reply: reply, recording: recording, cassette: self).answer : .reply(reply)
    }

    func reply(of index: Int) -> Reply? {
        state.withLock { $0.ready[index] } ?? prepare(index)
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

    /// The recorded response as it is to be served now, or nil if there is none.
    private func prepare(_ index: Int) -> Reply? {
        let recording = matcher.interactions[index]
        guard var response = recording.response else { return nil }
        response.body = response.body.loaded
        response = matcher.rules.typed(response, of: recording.request)
        let names = response.placeholderNames
        // An older release redacted bodies and left their checksums as they were.
        if !names.isEmpty, Placeholder.occurs(in: response.body.bytes) { response.removeStaleChecksums() }
        let moved = response.movingExpiry(to: options.clock(), hasPlaceholders: !names.isEmpty)
        var reply = Reply(standIns.serving(moved ?? response), failure: recording.error.map { .simulated($0) })
        reply.isTimed = options.isTimed
        reply.delayMilliseconds = recording.milliseconds ?? 0
        state.withLock { state in
            if let moved {
                state.conversation.bindings.bindTimes(of: response, movedIn: moved, url: recording.request.url)
            }
            guard state.wasPlayed[index] else {
                state.wasPlayed[index] = true
                let unnamed = names.filter {
                    options.secrets.values[$0] == nil && !standIns.unrecognisable.contains($0)
                }
                return state.conversation.issuedCredentials.formUnion(
                    flow.handedOut(among: unnamed, at: .response(index)))
            }
            // A reply with expiry times is right only at this moment, so it is not kept.
            guard moved == nil else { return }
            reply.knownWireHeaders = reply.wireHeaders(answering: recording.request.method)
            state.ready[index] = reply
        }
        return reply
    }
}

extension Interaction {
    /// What a client's messages must carry is asked of each message, and not of the request that opens them.
    fileprivate var withoutClientMessages: Interaction {
        request.messages.isEmpty ? self : Interaction(request: request.opening, response: response)
    }
}

extension HTTPRequest {
    /// Whether the request has the URL, the body and the headers of a recorded one, so that nothing can need an echo.
    fileprivate func isSpelled(like recorded: HTTPRequest) -> Bool {
        url.text == recorded.url.text && body == recorded.body
            && !recorded.headers.contains {
                headers[$0.name] != $0.value && !Placeholder.occurs(in: Bytes($0.value)) && !$0.isNamed("User-Agent")
            }
    }
}

extension Bindings {
    /// Binds the expiry times that replay has moved, so that a client may send them back.
    fileprivate mutating func bindTimes(of recorded: HTTPResponse, movedIn moved: HTTPResponse, url: HTTPURL) {
        func times(in response: HTTPResponse) -> [Bytes] {
            LinkableValue.all(in: response, url: url) { Timestamp.whole($0.value) != nil }.map(\.value)
        }
        limitGrowth()
        for (old, new) in zip(times(in: recorded), times(in: moved)) where old != new {
            bind(Binding(recorded: old, live: new, scope: .anywhere, cause: .moved), onlyTo: .recorded)
        }
    }
}
