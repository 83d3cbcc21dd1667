import CassetteCore

/// Which old interaction each new one is a version of. Diff and merge both go by it.
struct VersionPairing {
    /// For each new interaction, the index of its old version.
    private(set) var oldIndices: [Int?]
    private let old: [Interaction]
    private let new: [Interaction]

    init(old: [Interaction], new: [Interaction], rules: Rules) {
        // Identical interactions at the start and the end are paired by position. That is quick, and it shows one more
        // response in a polling series as one addition.
        let (head, tail) = old.commonEnds(with: new) { $0.isSpelled(as: $1) }
        oldIndices =
            Array(0..<head) + [Int?](repeating: nil, count: new.count - head - tail)
            + Array(old.count - tail..<old.count)
        self.old = old
        self.new = new
        pairEndsOfSeries()

        let oldLeft = unpairedOldIndices
        let newLeft = unpairedNewIndices
        let rest = InteractionPairing(old: oldLeft.map { old[$0] }, new: newLeft.map { new[$0] }, rules: rules)
        for (index, oldIndex) in zip(newLeft, rest.oldIndices) { oldIndices[index] = oldIndex.map { oldLeft[$0] } }
    }

    var unpairedNewIndices: [Int] { new.indices.filter { oldIndices[$0] == nil } }

    var unpairedOldIndices: [Int] {
        let paired = Set(oldIndices)
        return old.indices.filter { !paired.contains($0) }
    }

    /// Pairs the identical ends of each series of responses to one request. If a series has grown or shrunk, pairing in
    /// order would shift all of its later responses.
    private mutating func pairEndsOfSeries() {
        func key(_ request: HTTPRequest) -> [Bytes] { [Bytes(request.method), request.url.text, request.body.bytes] }
        let series = Dictionary(grouping: unpairedOldIndices) { key(old[$0].request) }
        for (request, later) in Dictionary(grouping: unpairedNewIndices, by: { key(new[$0].request) }) {
            guard let earlier = series[request], earlier.count != later.count else { continue }
            let (head, tail) = earlier.commonEnds(with: later) { old[$0] == new[$1] }
            for (oldIndex, index) in zip(earlier.prefix(head), later) { oldIndices[index] = oldIndex }
            for (oldIndex, index) in zip(earlier.suffix(tail), later.suffix(tail)) { oldIndices[index] = oldIndex }
        }
    }

    /// Pairs what is left where the paths differ only in ids or versions, as `/v1/users/7` and `/v2/users/8` do.
    mutating func pairLikePaths() {
        func pattern(_ request: HTTPRequest) -> Route { Route(withOperationOf: request).general(.versions) }
        var waiting = Dictionary(grouping: unpairedOldIndices) { pattern(old[$0].request) }.mapValues { $0[...] }
        for index in new.indices where oldIndices[index] == nil && !waiting.isEmpty {
            oldIndices[index] = waiting[pattern(new[index].request)]?.popFirst()
        }
    }
}

extension Interaction {
    /// Whether both were read from the same text, with the same side files. It decodes no body.
    func isSpelled(as other: Interaction) -> Bool {
        guard let text = source?.raw, text == other.source?.raw else { return false }
        return (request.body.sideFile == nil || request.body == other.request.body)
            && (response?.body.sideFile == nil || response?.body == other.response?.body)
    }
}
