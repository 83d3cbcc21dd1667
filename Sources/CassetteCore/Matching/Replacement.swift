/// The words in which two texts differ, such as the name inside two URLs. One name may change in many fields.
struct Replacement: Hashable, Sendable {
    private let old: Bytes
    private let new: Bytes

    /// Returns nil for words so short or so common that two fields may share them by chance.
    init?(from oldText: String, to newText: String) {
        let before = Bytes(oldText)
        let after = Bytes(newText)
        var (head, tail) = before.commonEnds(with: after, by: ==)
        while head > 0, before[head - 1].isWord { head -= 1 }
        while tail > 0, before[before.count - tail].isWord { tail -= 1 }
        old = before.slice(head..<before.count - tail)
        new = after.slice(head..<after.count - tail)
        guard min(old.count, new.count) >= 4, old != "true", old != "false", old != "null", new != "null" else {
            return nil
        }
    }
}

extension [Difference] {
    /// The differences, with one for each value that has changed in three fields or more.
    var combiningEqualChanges: [Difference] {
        let groups = Dictionary(grouping: indices) { self[$0].replacement }
        return indices.compactMap { index in
            guard let replacement = self[index].replacement, let group = groups[replacement], group.count >= 3 else {
                return self[index]
            }
            guard index == group[0] else { return nil }
            var combined = self[index]
            combined.count = group.reduce(0) { $0 + self[$1].count }
            combined.otherFields = group.dropFirst().map { self[$0].field }
            return combined
        }
    }
}
