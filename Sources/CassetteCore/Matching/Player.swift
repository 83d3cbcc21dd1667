/// Finds the recording that answers a request, and keeps the order of answers to equal requests.
final class Player: Sendable {
    struct Policy {
        /// Whether the last answer may play again, as far as the `repeat` rule allows.
        var repeats: Bool = false
        var needsAgreeingHeaders: Bool = false
        /// Whether a placeholder matches a value that is not one.
        var plainValues: Bool = true

        static let replay: Policy = Policy(repeats: true)
        static let unplayed: Policy = Policy()
    }

    private struct State {
        var shelves: [Bytes: Shelf] = [:]
        var isPlayed: [Bool]
    }

    let interactions: [Interaction]
    let rules: Rules
    /// The recordings by method and path. Each route is indexed when it is first asked for, so that opening a
    /// large cassette costs little. Paths that can match other paths share the route `anyRoute`.
    private let routes: [Bytes: [Int]]
    private let state: Locked<State>

    private static let anyRoute: Bytes = ""

    init(_ interactions: [Interaction], rules: Rules, including isIncluded: (Interaction) -> Bool = { _ in true }) {
        let pathRules = rules.ignore.filter { $0.field.side == .request && $0.field.part == .path }
        var routes: [Bytes: [Int]] = [:]
        for (index, interaction) in interactions.enumerated() where isIncluded(interaction) {
            let request = interaction.request
            let isOpen = Placeholder.occurs(in: request.url.path) || !FieldSet(pathRules, for: request).isEmpty
            routes[isOpen ? Self.anyRoute : Self.route(of: request), default: []].append(index)
        }
        self.interactions = interactions
        self.rules = rules
        self.routes = routes
        state = Locked(State(isPlayed: [Bool](repeating: false, count: interactions.count)))
    }

    /// The index of the answer, which then counts as played.
    func take(_ request: HTTPRequest, policy: Policy) -> Int? {
        withQueues(for: request, policy: policy) { ranked, state in
            let mayRepeat =
                policy.repeats && (rules.repeats == .always || rules.repeats != .never && request.hasSafeMethod)
            let best = ranked.prefix { $0.rank == ranked[0].rank }
            // A request that may repeat stays with the recordings that fit it best. Others move on to the next best.
            let open = (mayRepeat ? best : ranked[...]).filter { $0.queue.next != nil }
            if let first = open.min(by: { ($0.rank, $0.queue.next ?? 0) < ($1.rank, $1.queue.next ?? 0) }),
                let index = first.queue.next
            {
                first.queue.playedCount += 1
                first.queue.askedCount += 1
                state.isPlayed[index] = true
                return index
            }
            if policy.repeats { best.first?.queue.askedCount += 1 }
            return mayRepeat ? best.compactMap(\.queue.indices.last).max() : nil
        }
    }

    /// How many recordings match the request, and how often they have been asked for.
    func counts(for request: HTTPRequest) -> (recorded: Int, asked: Int, played: Int) {
        withQueues(for: request, policy: .replay) { ranked, _ in
            ranked.reduce((0, 0, 0)) {
                ($0.0 + $1.queue.indices.count, $0.1 + $1.queue.askedCount, $0.2 + $1.queue.playedCount)
            }
        }
    }

    var isPlayed: [Bool] { state.withLock { $0.isPlayed } }

    /// Counts recordings as played, and leaves the order of answers as it is.
    func markPlayed(_ indices: [Int]) {
        state.withLock { state in for index in indices { state.isPlayed[index] = true } }
    }

    func rewind() {
        state.withLock { $0 = State(isPlayed: $0.isPlayed.map { _ in false }) }
    }

    static func route(of request: HTTPRequest) -> Bytes {
        var route = [UInt8](request.method.utf8)
        route.append(request.url.path.percentDecoded())
        return Bytes(route)
    }

    /// Calls `body`, with the lock held, with the matching queues. The lowest rank fits best, and comes first.
    private func withQueues<Result>(
        for request: HTTPRequest, policy: Policy, _ body: ([(queue: Shelf.Queue, rank: Int)], inout State) -> Result
    ) -> Result {
        let terms = RequestTerms(request, rules: rules)
        let route = Self.route(of: request)
        return state.withLock { state in
            var found: [(queue: Shelf.Queue, wildcards: Int)] = []
            for name in [route, Self.anyRoute] {
                guard
                    let shelf = state.shelves[name]
                        ?? routes[name].map({ Shelf(indices: $0, of: interactions, rules: rules) })
                else { continue }
                state.shelves[name] = shelf
                found += shelf.queues(matching: terms, plainValues: policy.plainValues)
            }
            found.removeAll { $0.queue.traits.isNotModified && !request.isConditional }
            guard found.count > 1 || policy.needsAgreeingHeaders else {
                return body(found.map { ($0.queue, 0) }, &state)
            }
            return body(rank(found, for: request, policy: policy), &state)
        }
    }

    private func rank(_ found: [(queue: Shelf.Queue, wildcards: Int)], for request: HTTPRequest, policy: Policy)
        -> [(queue: Shelf.Queue, rank: Int)]
    {
        let asked = HeaderProfile(request, rules: rules)
        return found.compactMap { queue, wildcards -> (queue: Shelf.Queue, rank: Int)? in
            let known = queue.traits.profile
            let profile =
                known == HeaderProfile() ? HeaderProfile(interactions[queue.indices[0]].request, rules: rules) : known
            let names = profile.disagreements(with: asked)
            if policy.needsAgreeingHeaders, names.contains(where: { $0 != "user-agent" }) { return nil }
            return (queue, wildcards << 32 + (queue.traits.port == request.url.port ? 0 : 1 << 16) + names.count)
        }.sorted { $0.rank < $1.rank }
    }
}
