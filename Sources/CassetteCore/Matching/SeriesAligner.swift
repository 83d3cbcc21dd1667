/// Finds, for each interaction of a new series, the old one that it is another recording of.
///
/// It works in rounds, from the surest evidence to the weakest, and each round pairs only what is left. Diff, merge
/// and recording again choose their rounds from these.
package struct SeriesAligner {
    /// For each new interaction, the index of the old one that it is paired with.
    package private(set) var oldIndices: [Int?]
    /// A condition on every pair of an old and a new index that matching or a route would make.
    package var fits: (_ oldIndex: Int, _ index: Int) -> Bool = { _, _ in true }
    /// It is told of each pair as it is made.
    package var didPair: (_ oldIndex: Int, _ index: Int) -> Void = { _, _ in }

    private let old: [Interaction]
    private let new: [Interaction]
    private let rules: Rules
    private var isTaken: [Bool]
    /// It holds the old interactions that were left when it was first needed.
    private var matcher: RequestMatcher?

    /// Only the next few requests of a route are compared, so that the work stays linear when thousands have changed.
    private static let candidateLimit: Int = 8

    /// Starts with no pairs.
    package init(old: [Interaction], new: [Interaction], rules: Rules, including isIncluded: (_ oldIndex: Int) -> Bool)
    {
        self.old = old
        self.new = new
        self.rules = rules
        oldIndices = [Int?](repeating: nil, count: new.count)
        isTaken = old.indices.map { !isIncluded($0) }
    }

    /// Aligns two versions of a cassette.
    package init(old: [Interaction], new: [Interaction], rules: Rules) {
        self.init(old: old, new: new, rules: rules) { _ in true }
        pairIdenticalEnds()
        pairEndsOfSeries()
        pairInOrder { RequestIdentity($0, rules: rules) }
        pairMatches(RequestMatcher.Policy(needsAgreeingHeaders: true, plainValues: false)) { new[$0].request }
        pairMatches(RequestMatcher.Policy(plainValues: false)) { new[$0].request }
        pairMatches(RequestMatcher.Policy(plainValues: false)) { new[$0].request.withAnonymousPlaceholders }
        pairNearestOnRoute { new[$0].request }
    }

    package var unpairedOldIndices: [Int] { old.indices.filter { !isTaken[$0] } }

    package var unpairedNewIndices: [Int] { new.indices.filter { oldIndices[$0] == nil } }

    /// Pairs the requests that replay would match.
    /// - Parameters:
    ///   - request: Gives a new request in the form that is to be matched.
    ///   - accepts: Has the last word on each pair. An old interaction that it refuses is not matched again.
    package mutating func pairMatches(
        _ given: RequestMatcher.Policy, request: (Int) -> HTTPRequest,
        where accepts: (_ oldIndex: Int, _ index: Int) -> Bool = { _, _ in true }
    ) {
        guard isTaken.contains(false) else { return }
        let matcher = self.matcher ?? RequestMatcher(old, rules: rules) { !isTaken[$0] }
        self.matcher = matcher
        for index in unpairedNewIndices {
            var policy = given
            policy.fit = { [fits] oldIndex, _ in fits(oldIndex, index) ? .fits() : .refused }
            if let oldIndex = matcher.take(request(index), policy: policy)?.index, accepts(oldIndex, index) {
                pair(oldIndex, index)
            }
        }
    }

    /// Pairs each request that has changed with the one on its route that differs least.
    package mutating func pairNearestOnRoute(request: (Int) -> HTTPRequest) {
        var waiting = oldIndicesByKey { Route(withOperationOf: $0).anonymous }
        for index in unpairedNewIndices where !waiting.isEmpty {
            let incoming = request(index)
            let route = Route(withOperationOf: incoming).anonymous
            let incomingKey = MatchKey(incoming, rules: rules)
            let candidates = Array(waiting[route, default: []].prefix(Self.candidateLimit))
            let ranked = candidates.filter { fits($0, index) }.map { oldIndex in
                (
                    oldIndex: oldIndex,
                    distance: MatchKey(old[oldIndex].request, rules: rules).mismatches(with: incomingKey).count
                )
            }
            guard let nearest = ranked.min(by: { $0.distance < $1.distance })?.oldIndex else { continue }
            // The other candidates move up, so that nothing is removed from the middle of a long list.
            let others = candidates.filter { $0 != nearest }
            waiting[route]?.removeFirst()
            if let start = waiting[route]?.startIndex {
                waiting[route]?.replaceSubrange(start..<start + others.count, with: others)
            }
            pair(nearest, index)
        }
    }

    /// Pairs the requests whose paths differ only in ids or versions, as `/v1/users/7` and `/v2/users/8` do.
    package mutating func pairGeneralRoutes() {
        pairInOrder { Route(withOperationOf: $0).general(.versions) }
    }

    /// That is quick, and it shows one more response in a polling series as one addition.
    private mutating func pairIdenticalEnds() {
        pairEnds(of: Array(old.indices), and: Array(new.indices)) { $0.isSpelled(as: $1) }
    }

    /// If a series of responses to one request has grown or shrunk, pairing in order would shift all the later ones.
    private mutating func pairEndsOfSeries() {
        func spelling(of request: HTTPRequest) -> [Bytes] {
            [Bytes(request.method), request.url.text, request.body.bytes]
        }
        let oldSeries = oldIndicesByKey(spelling)
        for (key, later) in Dictionary(grouping: unpairedNewIndices, by: { spelling(of: new[$0].request) }) {
            guard let earlier = oldSeries[key], earlier.count != later.count else { continue }
            pairEnds(of: Array(earlier), and: later, where: ==)
        }
    }

    private mutating func pairEnds(of earlier: [Int], and later: [Int], where agree: (Interaction, Interaction) -> Bool)
    {
        let (head, tail) = earlier.commonEnds(with: later) { agree(old[$0], new[$1]) }
        for (oldIndex, index) in zip(earlier.prefix(head), later) { pair(oldIndex, index) }
        for (oldIndex, index) in zip(earlier.suffix(tail), later.suffix(tail)) { pair(oldIndex, index) }
    }

    private mutating func pairInOrder(by key: (HTTPRequest) -> some Hashable) {
        var waiting = oldIndicesByKey(key)
        for index in unpairedNewIndices where !waiting.isEmpty {
            if let oldIndex = waiting[key(new[index].request)]?.popFirst() { pair(oldIndex, index) }
        }
    }

    private func oldIndicesByKey<Key: Hashable>(_ key: (HTTPRequest) -> Key) -> [Key: ArraySlice<Int>] {
        Dictionary(grouping: unpairedOldIndices) { key(old[$0].request) }.mapValues { $0[...] }
    }

    package mutating func pair(_ oldIndex: Int, _ index: Int) {
        oldIndices[index] = oldIndex
        isTaken[oldIndex] = true
        didPair(oldIndex, index)
    }
}

extension Interaction {
    /// Whether both were read from the same text, with the same side files. It decodes no body.
    package func isSpelled(as other: Interaction) -> Bool {
        guard let text = source?.raw, text == other.source?.raw else { return false }
        return models == other.models && (request.body.sideFile == nil || request.body == other.request.body)
            && (response?.body.sideFile == nil || response?.body == other.response?.body)
    }
}
