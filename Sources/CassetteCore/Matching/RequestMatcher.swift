/// Finds the recording that answers a request, and keeps the order of answers to equal requests.
package final class RequestMatcher: Sendable {
    package struct Policy {
        /// Whether the last answer may play again, as far as the `repeat` rule allows.
        var repeats: Bool
        package var needsAgreeingHeaders: Bool
        /// Whether the rank is compared with those from other cassettes.
        package var hasRivals: Bool = false
        /// Whether a recorded placeholder also matches a real value, and not only another placeholder.
        package var plainValues: Bool

        /// Recorded values that the request is known to stand for. A recording that has them is preferred.
        package var linkedValues: [Bytes] = []
        /// The time that clock values are measured from.
        package var now: Int = HTTPDate.now
        /// Judges the recording at an index by all that its match key leaves out. It is told which have been played.
        package var fit: ((_ index: Int, _ isPlayed: [Bool]) -> Fit)?

        package init(repeats: Bool = false, needsAgreeingHeaders: Bool = false, plainValues: Bool = true) {
            self.repeats = repeats
            self.needsAgreeingHeaders = needsAgreeingHeaders
            self.plainValues = plainValues
        }

        package static var replay: Policy { Policy(repeats: true) }
        package static var unplayed: Policy { Policy() }
    }

    /// How a request fits a recording that has its match key.
    package enum Fit {
        /// The counts are of the hidden values that are known to be the recorded ones, and known to be others.
        case fits(recognised: Int = 0, contradicted: Int = 0)
        case refused
        /// It is refused only for a stale token or the like. An earlier answer must not play again in its place.
        case stale
        /// It is not due yet, so the answer before it plays again.
        case early
        /// A write has ended its answer, so the next recording plays in its place.
        case outdated
    }

    /// A recording that may answer a request. The lowest rank fits best.
    package struct Match {
        fileprivate let queue: RecordingQueue
        package let index: Int
        package let isRepeat: Bool
        package var rank: Int
    }

    private struct State {
        /// The index of each route by its number. An index is built when its route is first requested.
        var routeIndices: [RouteIndex?]
        var isPlayed: [Bool]
        var revision: Int = 0
        /// Caches the matches of requests that have only a method and a URL, by the URL as it was spelled.
        var remembered: [Bytes: (method: String, hits: [RouteIndex.Hit])] = [:]

        init(routeCount: Int, interactionCount: Int) {
            routeIndices = [RouteIndex?](repeating: nil, count: routeCount)
            isPlayed = [Bool](repeating: false, count: interactionCount)
        }
    }

    package let interactions: [Interaction]
    package let rules: Rules
    /// The recordings by method and path. Each route is indexed only when it is first requested, so that opening a
    /// large cassette costs little. A path with a placeholder or an ignored segment can match other paths, so all of
    /// those are filed under nil.
    private let routes: [Route?: (number: Int, indices: [Int])]
    package let hasWildcardRoutes: Bool
    /// The recordings that are filed under nil, by their routes as they are spelled.
    private let wildcardRoutes: [Route: [Int]]
    private let repeatChoice: String?
    /// The ports of the services on this machine that the cassette has.
    private let localPorts: Set<Int>
    private let state: Locked<State>

    package init(
        _ interactions: [Interaction], rules: Rules, including isIncluded: (_ index: Int) -> Bool = { _ in true }
    ) {
        let pathRules = rules[.ignore].filter { $0.field?.part == .path || $0.field == FieldPath(.request, .all) }
        var routes: [Route?: (number: Int, indices: [Int])] = Dictionary(minimumCapacity: interactions.count)
        var localPorts: Set<Int> = []
        for index in interactions.indices where isIncluded(index) {
            let request = interactions[index].request
            if request.url.isLoopback { localPorts.insert(request.url.port) }
            let hasWildcard = Placeholder.occurs(in: request.url.path) || !FieldSet(pathRules, for: request).isEmpty
            let number = routes.count
            routes[hasWildcard ? nil : Route(of: request), default: (number, [])].indices.append(index)
        }
        self.interactions = interactions
        self.rules = rules
        self.routes = routes
        self.localPorts = localPorts
        repeatChoice = rules[.repeat].first?.choice
        hasWildcardRoutes = routes[nil] != nil
        wildcardRoutes = Dictionary(grouping: routes[nil]?.indices ?? []) { Route(of: interactions[$0].request) }
        state = Locked(State(routeCount: routes.count, interactionCount: interactions.count))
    }

    /// Returns the recording that answers the request, and counts it as played.
    package func take(_ request: HTTPRequest, policy: Policy) -> Match? {
        withMatches(for: request, policy: policy) { ranked, state in
            let chosen = choose(among: ranked, for: request, policy: policy)
            if policy.repeats || chosen != nil { (chosen ?? ranked.first)?.queue.requestCount += 1 }
            guard let chosen, !chosen.isRepeat else { return chosen }
            chosen.queue.playedCount = chosen.queue.indices.partitionPoint { $0 <= chosen.index }
            state.isPlayed[chosen.index] = true
            if !standsAlone(chosen, for: request, policy: policy) { state.revision += 1 }
            return chosen
        }
    }

    /// Whether playing a recording changes no later choice: it is the only one of its route, it may play again, and it is
    /// no write that a read waits for.
    private func standsAlone(_ match: Match, for request: HTTPRequest, policy: Policy) -> Bool {
        mayRepeat(request, policy: policy) && !hasWildcardRoutes && routes[Route(of: request)]?.indices.count == 1
            && interactions[match.index].isRead
    }

    private func mayRepeat(_ request: HTTPRequest, policy: Policy) -> Bool {
        policy.repeats && (repeatChoice == "always" || repeatChoice != "never" && request.hasSafeMethod)
    }

    /// Returns what `take` would, and changes nothing.
    package func peek(_ request: HTTPRequest, policy: Policy) -> Match? {
        withMatches(for: request, policy: policy) { ranked, _ in choose(among: ranked, for: request, policy: policy) }
    }

    /// The recordings that have the same method and path as the one at an index, including that one.
    func indices(onRouteOf index: Int) -> [Int] {
        let route = Route(of: interactions[index].request)
        guard let withWildcards = wildcardRoutes[route] else { return routes[route]?.indices ?? [] }
        return ((routes[route]?.indices ?? []) + withWildcards).sorted()
    }

    /// A request that may repeat uses only the recordings that fit it best. Any other request moves on to the next
    /// best once those are used up.
    private func choose(among ranked: [Match], for request: HTTPRequest, policy: Policy) -> Match? {
        let mayRepeat = mayRepeat(request, policy: policy)
        var unplayed: Match?
        var repeated: Match?
        for match in ranked where !mayRepeat || match.rank == ranked[0].rank {
            if match.isRepeat {
                if match.index > repeated?.index ?? -1 { repeated = match }
            } else if unplayed.map({ (match.rank, match.index) < ($0.rank, $0.index) }) ?? true {
                unplayed = match
            }
        }
        return unplayed ?? (mayRepeat ? repeated : nil)
    }

    /// Counts the recordings that match the request, how often they were requested, and how many were played.
    package func counts(for request: HTTPRequest) -> (recorded: Int, incoming: Int, played: Int) {
        withMatches(for: request, policy: .replay) { ranked, _ in
            func total(_ count: (RecordingQueue) -> Int) -> Int { ranked.reduce(0) { $0 + count($1.queue) } }
            return (recorded: total(\.indices.count), incoming: total(\.requestCount), played: total(\.playedCount))
        }
    }

    package func isPlayed(_ index: Int) -> Bool { state.withLock { $0.isPlayed[index] } }
    package var playedFlags: [Bool] { state.withLock { $0.isPlayed } }

    /// Counts recordings as played, and leaves the order of answers as it is.
    package func markPlayed(_ indices: [Int], as isPlayed: Bool = true) {
        state.withLock { state in
            for index in indices { state.isPlayed[index] = isPlayed }
            if !indices.isEmpty { state.revision += 1 }
        }
    }

    package func rewind() {
        state.withLock { state in
            let revision = state.revision
            state = State(routeCount: routes.count, interactionCount: interactions.count)
            state.revision = revision + 1
        }
    }

    /// It grows with each play or rewind that can change which recording a request gets.
    package var revision: Int { state.withLock { $0.revision } }

    /// Calls `body`, with the lock held, with the matching queues. The one that fits best comes first.
    private func withMatches<Result>(for request: HTTPRequest, policy: Policy, _ body: ([Match], inout State) -> Result)
        -> Result
    {
        // A body may be large, so it is read before the lock is taken.
        let key = MatchKey.isBare(request, rules: rules) ? nil : MatchKey(request, rules: rules)
        return state.withLock { state in
            let own = routeIndex(for: Route(of: request), state: &state)
            let found: [Match]
            if key == nil, !hasWildcardRoutes, let queue = own?.queue(forBareURL: request.url.text) {
                found = [Match(next: queue, rank: 0)]
            } else {
                found = hits(for: request, key: key, in: own, state: &state).flatMap { hit in
                    matches(in: hit, for: request, policy: policy)
                }
            }
            let fitting = fitting(found, for: request, policy: policy, isPlayed: state.isPlayed)
            return body(ranked(fitting, for: request, policy: policy), &state)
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
            let match = Match(next: queue, rank: filled.count)
            if queue.traits.times.isEmpty, filled.allSatisfy({ Placeholder.occurs(in: $0.0) }) {
                let fits = filled.allSatisfy { Placeholder.accepts($0, $1, plainValues: policy.plainValues) }
                return fits ? match : nil
            }
            // Clock values and wrapped payloads need the whole comparison.
            let key = MatchKey(interactions[match.index].request, rules: rules)
            return key.mismatches(with: hit.key, plainValues: policy.plainValues, now: policy.now).isEmpty ? match : nil
        }
    }

    /// The matches that the policy accepts. If some are known to have the request's secrets, only those are left.
    private func fitting(_ all: [Match], for request: HTTPRequest, policy: Policy, isPlayed: [Bool]) -> [Match] {
        var found: [Match] = []
        var mostRecognised = 0
        var hasStale = false
        for var match in all where !isOtherService(match.queue, than: request) {
            var fit = policy.fit?(match.index, isPlayed) ?? .fits()
            for later in match.queue.indices.dropFirst(match.queue.playedCount + 1) {
                guard case .outdated = fit else { break }
                match = Match(queue: match.queue, index: later, isRepeat: false, rank: match.rank)
                fit = policy.fit?(later, isPlayed) ?? .fits()
            }
            if case .early = fit, let earlier = match.queue.lastPlayed {
                match = Match(queue: match.queue, index: earlier, isRepeat: true, rank: match.rank)
                fit = policy.fit?(earlier, isPlayed) ?? .fits()
            }
            if case .stale = fit, !match.isRepeat { hasStale = true }
            guard case .fits(let recognised, let contradicted) = fit, recognised >= mostRecognised else { continue }
            if recognised > mostRecognised { found = [] }
            mostRecognised = recognised
            match.rank += contradicted
            found.append(match)
        }
        return hasStale && mostRecognised == 0 ? found.filter { !$0.isRepeat } : found
    }

    /// A local port is new in each run of most test servers, so it counts only if the cassette has it for another one.
    private func isOtherService(_ queue: RecordingQueue, than request: HTTPRequest) -> Bool {
        queue.traits.port != request.url.port && request.url.isLoopback && localPorts.contains(request.url.port)
            && !FieldSet(rules[.ignore], for: request).covers(FieldPath(.request, .origin))
    }

    private func ranked(_ found: [Match], for request: HTTPRequest, policy: Policy) -> [Match] {
        let hasNoRival = found.count == 1 && !policy.hasRivals && !policy.needsAgreeingHeaders
        if found.isEmpty || hasNoRival && !found[0].queue.traits.isNotModified { return found }
        let incoming = TieBreakHeaders(request, rules: rules)
        return found.filter { !$0.queue.traits.isNotModified || request.isConditional }.compactMap { match in
            let queue = match.queue
            let headers = queue.traits.headers ?? TieBreakHeaders(interactions[queue.indices[0]].request, rules: rules)
            let names = headers.disagreements(with: incoming)
            if policy.needsAgreeingHeaders, names.contains(where: { $0 != "user-agent" }) { return nil }
            let linkRank = policy.linkedValues.count { !queue.traits.freeValues.contains($0) }
            let portRank = queue.traits.port == request.url.port ? 0 : 1
            var ranked = match
            ranked.rank = match.rank << 40 + linkRank << 24 + portRank << 16 + names.count
            return ranked
        }.sorted { $0.rank < $1.rank }
    }
}

extension RequestMatcher.Match {
    /// The next recording of a queue, or its last once all have been played.
    fileprivate init(next queue: RecordingQueue, rank: Int) {
        let index = queue.next ?? queue.indices[queue.indices.count - 1]
        self.init(queue: queue, index: index, isRepeat: queue.next == nil, rank: rank)
    }
}
