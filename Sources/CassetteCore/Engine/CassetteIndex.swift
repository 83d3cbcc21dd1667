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

    /// Shows `take` each cassette that may answer, the likeliest first, until it returns a result.
    /// - Parameter isUnplayed: Whether only recordings that have not been played are wanted.
    func first<Result>(for request: HTTPRequest, isUnplayed: Bool, _ take: (OpenCassette) -> Result?) -> Result? {
        guard let (position, result) = search(for: request, isUnplayed: isUnplayed, take) else { return nil }
        // The search has let go of the list by now, so appending does not copy it.
        noteAnswer(from: position)
        return result
    }

    private func search<Result>(for request: HTTPRequest, isUnplayed: Bool, _ take: (OpenCassette) -> Result?) -> (
        position: Int, result: Result
    )? {
        var asked: Set<Int> = []
        func ask(_ positions: some Sequence<Int>) -> (position: Int, result: Result)? {
            for position in positions where asked.insert(position).inserted {
                if let result = take(all[position]) { return (position, result) }
            }
            return nil
        }
        for key in Self.keys(of: request) {
            let list = isUnplayed ? unplayedPlaces(under: key) : places[key]?[...] ?? []
            if let found = ask(list.lazy.map(\.cassette)) { return found }
        }
        // A path that some cassette has as it is, hardly ever holds a linked value. So only a few are asked then.
        let isKnownRoute = places[Key(route: Route(of: request))] != nil
        let answered = state.withLock { $0.answered }
        return ask(
            answered.reversed().prefix(isKnownRoute ? Self.recentLimit : .max).lazy.filter { self.all[$0].hasBindings })
            ?? ask(withWildcards)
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
