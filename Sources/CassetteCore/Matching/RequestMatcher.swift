/// Finds the recording that answers a request, and keeps the order of answers to equal requests.
final class RequestMatcher: Sendable {
    struct Policy {
        /// Whether the last answer may play again, as far as the `repeat` rule allows.
        var repeats: Bool = false
        var needsAgreeingHeaders: Bool = false
        /// Whether a recorded placeholder also matches a real value, and not only another placeholder.
        var plainValues: Bool = true

        /// Recorded values that the request is known to stand for. A recording that has them is preferred.
        var linkedValues: [Bytes] = []
        /// A further condition on the recording at an index.
        var accepts: ((Int) -> Bool)?

        static var replay: Policy { Policy(repeats: true) }
        static var unplayed: Policy { Policy() }
    }

    /// A queue whose recordings match a request. The lowest rank fits best.
    private struct Match {
        let queue: RecordingQueue
        let rank: Int
    }

    private struct State {
        /// The index of each route by its number. An index is built when its route is first requested.
        var routeIndices: [RouteIndex?]
        var isPlayed: [Bool]
        /// Caches the matches of requests that have only a method and a URL, by the URL as it was spelled.
        var remembered: [Bytes: (method: String, hits: [RouteIndex.Hit])] = [:]

        init(routeCount: Int, interactionCount: Int) {
            routeIndices = [RouteIndex?](repeating: nil, count: routeCount)
            isPlayed = [Bool](repeating: false, count: interactionCount)
        }
    }

    let interactions: [Interaction]
    let rules: Rules
    /// The recordings by method and path. Each route is indexed only when it is first requested, so that opening a
    /// large cassette costs little. A path with a placeholder or an ignored segment can match other paths, so all of
    /// those are filed under nil.
    private let routes: [Route?: (number: Int, indices: [Int])]
    let hasWildcardRoutes: Bool
    private let repeatChoice: String?
    private let state: Locked<State>

    init(_ interactions: [Interaction], rules: Rules, including isIncluded: (_ index: Int) -> Bool = { _ in true }) {
        let pathRules = rules[.ignore].filter { $0.field?.part == .path || $0.field == FieldPath(.request, .all) }
        var routes: [Route?: (number: Int, indices: [Int])] = Dictionary(minimumCapacity: interactions.count)
        for index in interactions.indices where isIncluded(index) {
            let request = interactions[index].request
            let hasWildcard = Placeholder.occurs(in: request.url.path) || !FieldSet(pathRules, for: request).isEmpty
            let number = routes.count
            routes[hasWildcard ? nil : Route(of: request), default: (number, [])].indices.append(index)
        }
        self.interactions = interactions
        self.rules = rules
        self.routes = routes
        repeatChoice = rules[.repeat].first?.choice
        hasWildcardRoutes = routes[nil] != nil
        state = Locked(State(routeCount: routes.count, interactionCount: interactions.count))
    }

    /// Returns the index of the recording that answers the request, and counts it as played.
    func take(_ request: HTTPRequest, policy: Policy) -> Int? {
        let mayRepeat = policy.repeats && (repeatChoice == "always" || repeatChoice != "never" && request.hasSafeMethod)
        var isRepeat = false
        let index: Int? = withMatches(for: request, policy: policy) { ranked, state in
            var chosen: (match: Match, index: Int)?
            var last: Int?
            // A request that may repeat uses only the recordings that fit it best. Any other request moves on to the
            // next best once those are used up.
            for match in ranked where !mayRepeat || match.rank == ranked[0].rank {
                last = max(last ?? 0, match.queue.indices[match.queue.indices.count - 1])
                guard let next = match.queue.next else { continue }
                if let best = chosen, best.match.rank < match.rank || best.index < next { continue }
                chosen = (match, next)
            }
            guard let (match, index) = chosen else {
                if policy.repeats, !ranked.isEmpty { ranked[0].queue.requestCount += 1 }
                isRepeat = true
                return mayRepeat ? last : nil
            }
            match.queue.playedCount += 1
            match.queue.requestCount += 1
            state.isPlayed[index] = true
            return index
        }
        return index != nil && isRepeat && hasRefusedRecording(for: request, policy: policy) ? nil : index
    }

    /// Whether the policy refuses the request a recording that is still to be played. An earlier answer must not play
    /// again in its place, or a client with a stale token would pass.
    private func hasRefusedRecording(for request: HTTPRequest, policy: Policy) -> Bool {
        guard let accepts = policy.accepts else { return false }
        var lenient = policy
        lenient.accepts = nil
        return withMatches(for: request, policy: lenient) { ranked, _ in ranked.compactMap(\.queue.next) }.contains {
            !accepts($0)
        }
    }

    /// Counts the recordings that match the request, how often they were requested, and how many were played.
    func counts(for request: HTTPRequest) -> (recorded: Int, incoming: Int, played: Int) {
        withMatches(for: request, policy: .replay) { ranked, _ in
            func total(_ count: (RecordingQueue) -> Int) -> Int { ranked.reduce(0) { $0 + count($1.queue) } }
            return (recorded: total(\.indices.count), incoming: total(\.requestCount), played: total(\.playedCount))
        }
    }

    func isPlayed(_ index: Int) -> Bool { state.withLock { $0.isPlayed[index] } }
    var playedFlags: [Bool] { state.withLock { $0.isPlayed } }

    /// Counts recordings as played, and leaves the order of answers as it is.
    func markPlayed(_ indices: [Int], as isPlayed: Bool = true) {
        state.withLock { state in for index in indices { state.isPlayed[index] = isPlayed } }
    }

    func rewind() {
        state.withLock { $0 = State(routeCount: routes.count, interactionCount: interactions.count) }
    }

    /// Calls `body`, with the lock held, with the matching queues. The one that fits best comes first.
    private func withMatches<Result>(for request: HTTPRequest, policy: Policy, _ body: ([Match], inout State) -> Result)
        -> Result
    {
        // A body may be large, so it is read before the lock is taken.
        let key = MatchKey.isBare(request, rules: rules) ? nil : MatchKey(request, rules: rules)
        return state.withLock { state in
            let own = routeIndex(for: Route(of: request), state: &state)
            if key == nil, !hasWildcardRoutes, let queue = own?.queue(forBareURL: request.url.text) {
                return body(ranked([Match(queue: queue, rank: 0)], for: request, policy: policy), &state)
            }
            let found = hits(for: request, key: key, in: own, state: &state).flatMap {
                matches(in: $0, for: request, policy: policy)
            }
            return body(ranked(found, for: request, policy: policy), &state)
        }
    }

    private func routeIndex(for route: Route?, state: inout State) -> RouteIndex? {
        guard let place = routes[route] else { return nil }
        if let known = state.routeIndices[place.number] { return known }
        let made = RouteIndex(indices: place.indices, of: interactions, rules: rules)
        state.routeIndices[place.number] = made
        return made
    }

    /// - Parameter key: It is nil for a request of which only the method and the URL count.
    private func hits(for request: HTTPRequest, key: MatchKey?, in own: RouteIndex?, state: inout State) -> [RouteIndex
        .Hit]
    {
        if key == nil, let known = state.remembered[request.url.text], known.method == request.method {
            return known.hits
        }
        let routeIndices = [own, hasWildcardRoutes ? routeIndex(for: nil, state: &state) : nil].compactMap {
            $0
        }
        guard !routeIndices.isEmpty else { return [] }
        let fullKey = key ?? MatchKey(request, rules: rules)
        let found = routeIndices.flatMap { $0.hits(for: fullKey) }
        // The cache is bounded, since a client can spell one request in endless ways.
        if key == nil, state.remembered.count < 2 * interactions.count {
            state.remembered[request.url.text] = (request.method, found)
        }
        return found
    }

    private func matches(in hit: RouteIndex.Hit, for request: HTTPRequest, policy: Policy) -> [Match] {
        let queues = hit.group.candidates {
            policy.linkedValues + hit.values + TieBreakHeaders(request, rules: rules).searchValues
        }
        return queues.compactMap { queue in
            let filled = zip(queue.traits.templates, hit.values).filter { $0 != $1 }
            let fits = filled.allSatisfy { Placeholder.accepts($0, $1, plainValues: policy.plainValues) }
            return fits ? Match(queue: queue, rank: filled.count) : nil
        }
    }

    private func ranked(_ all: [Match], for request: HTTPRequest, policy: Policy) -> [Match] {
        let found = policy.accepts.map { accepts in all.filter { accepts($0.queue.indices[0]) } } ?? all
        if found.isEmpty || found.count == 1 && !found[0].queue.traits.isNotModified && !policy.needsAgreeingHeaders {
            return found
        }
        let incoming = TieBreakHeaders(request, rules: rules)
        return found.filter { !$0.queue.traits.isNotModified || request.isConditional }.compactMap { match in
            let queue = match.queue
            let headers = queue.traits.headers ?? TieBreakHeaders(interactions[queue.indices[0]].request, rules: rules)
            let names = headers.disagreements(with: incoming)
            if policy.needsAgreeingHeaders, names.contains(where: { $0 != "user-agent" }) { return nil }
            let linkRank = policy.linkedValues.count { !queue.traits.freeValues.contains($0) }
            let portRank = queue.traits.port == request.url.port ? 0 : 1
            return Match(queue: queue, rank: match.rank << 40 + linkRank << 24 + portRank << 16 + names.count)
        }.sorted { $0.rank < $1.rank }
    }
}
