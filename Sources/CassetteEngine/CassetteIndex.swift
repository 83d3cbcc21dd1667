import CassetteCore

/// Finds the few cassettes of a large folder that may answer a request, so that not each is asked in turn.
final class CassetteIndex: Sendable {
    /// One recording, by the position of its cassette and its own position there.
    private typealias Place = (cassette: Int, interaction: Int)

    /// A route, alone or with the exact spelling of a request's query and body.
    private struct Key: Hashable {
        let route: Route
        var spelling: Bytes?
    }

    private struct State {
        /// For each list of places, how many at its start have been played.
        var playedCounts: [Key: Int] = [:]
        /// The cassettes that have answered, the latest last. A request may reach one of them through a value in its
        /// path that the cassette has linked.
        var answered: [Int] = []
    }

    private let all: [OpenCassette]
    /// The recordings by their route, and also by the exact spelling of their request.
    private let places: [Key: [Place]]
    /// The cassettes with a path that can match other paths.
    private let withWildcards: [Int]
    private let state: Locked<State> = Locked(State())

    private static let recentLimit: Int = 32
    /// So many cassettes of one list are compared. Thousands may have the same login.
    private static let rivalLimit: Int = 16

    init(_ all: [OpenCassette]) {
        var places: [Key: [Place]] = [:]
        for (position, cassette) in all.enumerated() {
            for (index, interaction) in cassette.matcher.interactions.enumerated() {
                for key in Self.keys(of: interaction.request) { places[key, default: []].append((position, index)) }
            }
        }
        self.all = all
        self.places = places
        withWildcards = all.indices.filter { all[$0].matcher.hasWildcardRoutes }
    }

    /// The cassette whose recording fits a request best. Among equals, an unplayed recording comes first, then the
    /// cassette that gave the last answer, and then the order of the files.
    func best(for request: HTTPRequest, _ peek: (OpenCassette) -> RequestMatcher.Match?) -> OpenCassette? {
        guard let position = search(for: request, peek) else { return nil }
        // The search has let go of the list by now, so appending does not copy it.
        noteAnswer(from: position)
        return all[position]
    }

    private func search(for request: HTTPRequest, _ peek: (OpenCassette) -> RequestMatcher.Match?) -> Int? {
        var asked: Set<Int> = []
        var best: (position: Int, match: RequestMatcher.Match)?
        func ask(_ positions: some Sequence<Int>) {
            var matchCount = 0
            for position in positions {
                if let best, best.match.rank == 0, !best.match.isRepeat { return }
                guard asked.insert(position).inserted, let match = peek(all[position]) else { continue }
                if best.map({ match.isBetter(than: $0.match) }) ?? true { best = (position, match) }
                matchCount += 1
                if matchCount == Self.rivalLimit { return }
            }
        }
        let answered = state.withLock { $0.answered }
        let keys = Self.keys(of: request)
        ask(answered.suffix(1))
        for key in keys { ask(unplayedPlaces(under: key).lazy.map(\.cassette)) }
        for key in keys { ask((places[key] ?? []).lazy.map(\.cassette)) }
        if let best, !best.match.isRepeat { return best.position }
        // A path that some cassette has as it is, hardly ever holds a linked value. So only a few are asked then.
        let isKnownRoute = places[Key(route: Route(of: request))] != nil
        ask(answered.reversed().prefix(isKnownRoute ? Self.recentLimit : .max).lazy.filter { self.all[$0].hasBindings })
        ask(withWildcards)
        return best?.position
    }

    /// Repeats are dropped from time to time, so that the list does not grow with the number of requests.
    private func noteAnswer(from position: Int) {
        state.withLock { state in
            if state.answered.last != position { state.answered.append(position) }
            guard state.answered.count > 2 * all.count else { return }
            state.answered = state.answered.reversed().distinct { $0 }.reversed()
        }
    }

    func rewind() {
        state.withLock { $0 = State() }
    }

    private func unplayedPlaces(under key: Key) -> ArraySlice<Place> {
        guard let list = places[key] else { return [] }
        let start = state.withLock { $0.playedCounts[key] ?? 0 }
        let rest = list[start...].drop { all[$0.cassette].matcher.isPlayed($0.interaction) }
        state.withLock { $0.playedCounts[key] = rest.startIndex }
        return rest
    }

    private static func keys(of request: HTTPRequest) -> [Key] {
        let route = Route(of: request)
        let spelling = Bytes(joining: [request.url.query ?? "", "\n", Bytes(request.body.bytes.fingerprint)])
        return [Key(route: route, spelling: spelling), Key(route: route)]
    }
}

extension RequestMatcher.Match {
    fileprivate func isBetter(than other: RequestMatcher.Match) -> Bool {
        rank == other.rank ? other.isRepeat && !isRepeat : rank < other.rank
    }
}
