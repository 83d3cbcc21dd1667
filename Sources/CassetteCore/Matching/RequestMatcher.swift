/// Finds the recording that answers a request, and keeps the order of answers to equal requests.
final class RequestMatcher: Sendable {
    struct Policy {
        /// Whether the last answer may play again, as far as the `repeat` rule allows.
        var repeats: Bool = false
        var needsAgreeingHeaders: Bool = false
        /// Whether a recorded placeholder also matches a real value, and not only another placeholder.
        var plainValues: Bool = true

        static let replay: Policy = Policy(repeats: true)
        static let unplayed: Policy = Policy()
    }

    private struct State {
        /// The index of each route by its number. An index is built when its route is first requested.
        var routeIndices: [RouteIndex?]
        var isPlayed: [Bool]
        /// Caches the matches of requests that have only a method and a URL, by the URL as it was spelled.
        var remembered: [Bytes: (method: String, matches: [RouteIndex.Match])] = [:]

        init(routeCount: Int, interactionCount: Int) {
            routeIndices = [RouteIndex?](repeating: nil, count: routeCount)
            isPlayed = [Bool](repeating: false, count: interactionCount)
        }
    }

    let interactions: [Interaction]
    let rules: Rules
    /// The recordings by method and path. Each route is indexed only when it is first requested, so that opening a
    /// large cassette costs little. A path with a placeholder or an ignored segment can match other paths, so all of
    /// those are filed under `anyRoute`.
    private let routes: [Bytes: (number: Int, indices: [Int])]
    private let hasWildcardRoutes: Bool
    private let repeatChoice: String?
    private let state: Locked<State>

    private static let anyRoute: Bytes = ""

    init(_ interactions: [Interaction], rules: Rules, including isIncluded: (Interaction) -> Bool = { _ in true }) {
        let pathRules = rules[.ignore].filter { $0.field?.part == .path }
        var routes: [Bytes: (number: Int, indices: [Int])] = Dictionary(minimumCapacity: interactions.count)
        for (index, interaction) in interactions.enumerated() where isIncluded(interaction) {
            let request = interaction.request
            let hasWildcard = Placeholder.occurs(in: request.url.path) || !FieldSet(pathRules, for: request).isEmpty
            let number = routes.count
            routes[hasWildcard ? Self.anyRoute : Self.route(of: request), default: (number, [])].indices.append(index)
        }
        self.interactions = interactions
        self.rules = rules
        self.routes = routes
        repeatChoice = rules[.repeat].first?.choice
        hasWildcardRoutes = routes[Self.anyRoute] != nil
        state = Locked(State(routeCount: routes.count, interactionCount: interactions.count))
    }

    /// Returns the index of the recording that answers the request, and counts it as played.
    func take(_ request: HTTPRequest, policy: Policy) -> Int? {
        let mayRepeat = policy.repeats && (repeatChoice == "always" || repeatChoice != "never" && request.hasSafeMethod)
        return withMatches(for: request, policy: policy) { ranked, state in
            var chosen: (match: RouteIndex.Match, index: Int)?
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
                return mayRepeat ? last : nil
            }
            match.queue.playedCount += 1
            match.queue.requestCount += 1
            state.isPlayed[index] = true
            return index
        }
    }

    /// Counts the recordings that match the request, how often they were requested, and how many were played.
    func counts(for request: HTTPRequest) -> (recorded: Int, incoming: Int, played: Int) {
        withMatches(for: request, policy: .replay) { ranked, _ in
            func total(_ count: (RouteIndex.RecordingQueue) -> Int) -> Int { ranked.reduce(0) { $0 + count($1.queue) } }
            return (recorded: total(\.indices.count), incoming: total(\.requestCount), played: total(\.playedCount))
        }
    }

    var isPlayed: [Bool] { state.withLock { $0.isPlayed } }

    /// Counts recordings as played, and leaves the order of answers as it is.
    func markPlayed(_ indices: [Int]) {
        state.withLock { state in for index in indices { state.isPlayed[index] = true } }
    }

    func rewind() {
        state.withLock { $0 = State(routeCount: routes.count, interactionCount: interactions.count) }
    }

    /// Returns the key of a request's route. It is the path, preceded by the method unless that is GET.
    static func route(of request: HTTPRequest) -> Bytes {
        let method = request.method == "GET" ? "" : Bytes(request.method)
        let path = request.url.path.percentDecoded()
        return method.isEmpty ? path : Bytes(joining: [method, path])
    }

    /// Calls `body`, with the lock held, with the matching queues. The one that fits best comes first.
    private func withMatches<Result>(
        for request: HTTPRequest, policy: Policy, _ body: ([RouteIndex.Match], inout State) -> Result
    ) -> Result {
        // A body may be large, so it is read before the lock is taken.
        let key = MatchKey.isBare(request, rules: rules) ? nil : MatchKey(request, rules: rules)
        return state.withLock { state in
            let found = matches(for: request, key: key, policy: policy, state: &state)
            let isSettled = found.count == 1 && !found[0].queue.traits.isNotModified && !policy.needsAgreeingHeaders
            return body(isSettled || found.isEmpty ? found : ranked(found, for: request, policy: policy), &state)
        }
    }

    /// - Parameter key: The request's key, or nil if only its method and URL count in matching.
    private func matches(for request: HTTPRequest, key: MatchKey?, policy: Policy, state: inout State)
        -> [RouteIndex.Match]
    {
        let bareURL = key == nil ? request.url.text : nil
        let mayRemember = key == nil && policy.plainValues
        if mayRemember, let known = state.remembered[request.url.text], known.method == request.method {
            return known.matches
        }
        func search(_ route: Bytes) -> [RouteIndex.Match] {
            guard let place = routes[route] else { return [] }
            let routeIndex =
                state.routeIndices[place.number] ?? RouteIndex(indices: place.indices, of: interactions, rules: rules)
            state.routeIndices[place.number] = routeIndex
            return routeIndex.matches(
                bareURL: bareURL, key: { key ?? MatchKey(request, rules: rules) },
                plainValues: policy.plainValues)
        }
        var found = search(Self.route(of: request))
        if hasWildcardRoutes { found += search(Self.anyRoute) }
        // Most requests come only once, so only a repeat is cached. The cache has a limit, because a client can spell
        // one request in endless ways.
        let isRepeat = found.isEmpty || found.count > 1 || found[0].queue.requestCount > 0
        if mayRemember, isRepeat, policy.repeats, state.remembered.count < 2 * interactions.count {
            state.remembered[request.url.text] = (request.method, found)
        }
        return found
    }

    private func ranked(_ found: [RouteIndex.Match], for request: HTTPRequest, policy: Policy) -> [RouteIndex.Match] {
        let incoming = TieBreakHeaders(request, rules: rules)
        return found.filter { !$0.queue.traits.isNotModified || request.isConditional }.compactMap { match in
            let queue = match.queue
            let headers = queue.traits.headers ?? TieBreakHeaders(interactions[queue.indices[0]].request, rules: rules)
            let names = headers.disagreements(with: incoming)
            if policy.needsAgreeingHeaders, names.contains(where: { $0 != "user-agent" }) { return nil }
            let portRank = queue.traits.port == request.url.port ? 0 : 1 << 16
            return RouteIndex.Match(queue: queue, rank: match.rank << 32 + portRank + names.count)
        }.sorted { $0.rank < $1.rank }
    }
}
