import CassetteCore

/// Which old interaction each new one is a version of. Diff and merge both go by it.
struct Twins {
    /// For each new interaction, the index of its old twin.
    private(set) var oldIndices: [Int?]
    private let old: [Interaction]
    private let new: [Interaction]

    init(old: [Interaction], new: [Interaction], rules: Rules) {
        // Equal ends pair by place. That is quick, and makes one more answer in a polling series one addition.
        let (head, tail) = old.commonEnds(with: new) { $0.isSpelled(as: $1) }
        let middle = Pairing(
            old: Array(old[head..<old.count - tail]), new: Array(new[head..<new.count - tail]), rules: rules)
        oldIndices =
            Array(0..<head) + middle.oldIndices.map { $0.map { $0 + head } } + Array(old.count - tail..<old.count)
        (self.old, self.new) = (old, new)
    }

    var unpairedOldIndices: [Int] {
        let paired = Set(oldIndices)
        return old.indices.filter { !paired.contains($0) }
    }

    /// Pairs what is left where the paths differ only in ids or versions, as `/v1/users/7` and `/v2/users/8` do.
    mutating func pairLikePaths() {
        func pattern(_ request: HTTPRequest) -> [Bytes] {
            let path = request.url.path
            let segments = path.ranges(separatedBy: .slash).map(path.slice)
            return [Bytes(request.method), Bytes(GraphQLOperation(request)?.name ?? "")]
                + segments.map { $0.contains(where: \.isDigit) ? "0" : $0 }
        }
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
