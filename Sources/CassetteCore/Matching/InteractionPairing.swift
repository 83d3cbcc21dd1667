/// Finds, for each new interaction, the old one that it is another recording of.
package struct InteractionPairing {
    /// For each new interaction, the index of the old one that it is paired with.
    package private(set) var oldIndices: [Int?]
    /// A condition on every pair of an old and a new index.
    var fits: (_ oldIndex: Int, _ index: Int) -> Bool = { _, _ in true }
    private let old: [Interaction]
    private let rules: Rules
    private let matcher: RequestMatcher
    private var isTaken: [Bool]

    /// Pairs two versions of a cassette. Requests that match are paired first, and the rest by method and path.
    package init(old: [Interaction], new: [Interaction], rules: Rules) {
        // Equal requests are paired by a look-up. `RequestMatcher` would be slow here, because it ranks each request
        // against all that differ only by a header.
        var waiting = Dictionary(grouping: old.indices) { RequestIdentity(old[$0].request, rules: rules) }
            .mapValues { $0[...] }
        var pairedIndices = new.map { waiting[RequestIdentity($0.request, rules: rules)]?.popFirst() }
        let oldLeft = waiting.values.joined().sorted()
        let newLeft = new.indices.filter { pairedIndices[$0] == nil }

        var rest = InteractionPairing(old: oldLeft.map { old[$0] }, newCount: newLeft.count, rules: rules) { _ in true }
        func request(_ index: Int) -> HTTPRequest { new[newLeft[index]].request }
        rest.match(RequestMatcher.Policy(needsAgreeingHeaders: true, plainValues: false), request: request)
        rest.match(RequestMatcher.Policy(plainValues: false), request: request)
        rest.match(RequestMatcher.Policy(plainValues: false), request: { request($0).withAnonymousPlaceholders })
        rest.matchRoutes(request: request)
        for (index, oldIndex) in zip(newLeft, rest.oldIndices) { pairedIndices[index] = oldIndex.map { oldLeft[$0] } }

        self.init(old: old, newCount: new.count, rules: rules) { _ in false }
        oldIndices = pairedIndices
        for index in rest.unpairedOldIndices { isTaken[oldLeft[index]] = false }
    }

    init(old: [Interaction], newCount: Int, rules: Rules, including isIncluded: (Interaction) -> Bool) {
        self.old = old
        self.rules = rules
        matcher = RequestMatcher(old, rules: rules, including: isIncluded)
        oldIndices = [Int?](repeating: nil, count: newCount)
        isTaken = old.map { !isIncluded($0) }
    }

    /// The indices of the old interactions that are not paired with a new one.
    package var unpairedOldIndices: [Int] { old.indices.filter { !isTaken[$0] } }

    /// Runs one round of matching over the new interactions that are not paired yet.
    mutating func match(
        _ policy: RequestMatcher.Policy, request: (Int) -> HTTPRequest, didPair: (Int, Int) -> Void = { _, _ in },
        where accepts: (Int, Int) -> Bool = { _, _ in true }
    ) {
        guard isTaken.contains(false) else { return }
        for index in oldIndices.indices where oldIndices[index] == nil {
            var policy = policy
            policy.accepts = { [fits] in fits($0, index) }
            guard let oldIndex = matcher.take(request(index), policy: policy), accepts(oldIndex, index) else {
                continue
            }
            oldIndices[index] = oldIndex
            isTaken[oldIndex] = true
            didPair(oldIndex, index)
        }
    }

    /// Runs the last round, for requests that have changed. Each is paired with the request of the same method and path
    /// that differs least.
    mutating func matchRoutes(request: (Int) -> HTTPRequest, didPair: (Int, Int) -> Void = { _, _ in }) {
        func route(_ request: HTTPRequest) -> Route { Route(withOperationOf: request).anonymous }
        var left = Dictionary(grouping: unpairedOldIndices) { route(old[$0].request) }.mapValues { $0[...] }
        for index in oldIndices.indices where oldIndices[index] == nil && !left.isEmpty {
            let incoming = request(index)
            let key = route(incoming)
            let incomingKey = MatchKey(incoming, rules: rules)
            // Only the next few are compared, so that the work stays linear when thousands have changed.
            let candidates = (left[key] ?? []).prefix(8).map {
                (index: $0, distance: MatchKey(old[$0].request, rules: rules).differences(to: incomingKey).count)
            }
            guard
                let oldIndex = candidates.filter({ fits($0.index, index) }).min(by: { $0.distance < $1.distance })?
                    .index
            else { continue }
            let others = candidates.map(\.index).filter { $0 != oldIndex }
            left[key]?.removeFirst()
            if let start = left[key]?.startIndex {
                left[key]?.replaceSubrange(start..<start + others.count, with: others)
            }
            oldIndices[index] = oldIndex
            isTaken[oldIndex] = true
            didPair(oldIndex, index)
        }
    }
}

/// A key that is equal for two requests if replay cannot tell them apart.
struct RequestIdentity: Hashable {
    let key: Bytes
    let headers: TieBreakHeaders
    let port: Int

    init(_ request: HTTPRequest, rules: Rules) {
        key = MatchKey(request, rules: rules).bytes()
        headers = TieBreakHeaders(request, rules: rules)
        port = request.url.port
    }
}
