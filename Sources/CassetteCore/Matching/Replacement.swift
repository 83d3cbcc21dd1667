/// The words in which two texts differ, such as the name inside two URLs. One name may change in many fields.
package struct Replacement: Hashable, Sendable {
    /// Two fields may share a shorter word by chance.
    private static let shortestWord: Int = 4

    private let old: Bytes
    private let new: Bytes

    /// Returns nil for words so short or so common that two fields may share them by chance.
    package init?(from oldText: String, to newText: String) {
        let before = Bytes(oldText)
        let after = Bytes(newText)
        var (head, tail) = before.commonEnds(with: after, by: ==)
        while head > 0, before[head - 1].isWord { head -= 1 }
        while tail > 0, before[before.count - tail].isWord { tail -= 1 }
        old = before.slice(head..<before.count - tail)
        new = after.slice(head..<after.count - tail)
        guard min(old.count, new.count) >= Self.shortestWord, old != "true", old != "false", old != "null",
            new != "null"
        else {
            return nil
        }
    }
}
