/// Words that say something about a name. The lists are in `Support/Tables`, in one file for each question.
///
/// An entry may have several words, and matches however they are joined: `api key` matches `apiKey` and `APIKEY`.
package struct WordList {
    private enum Effect {
        /// It lets something through, so it matches only whole words. A missing entry costs a clear message.
        case excuses
        /// It holds something back, so it also matches the end of a word, as `password` does in `dbpassword`.
        case accuses
    }

    private let effect: Effect
    /// The entries by their last letter, which rules most of them out at once.
    private var entriesByLastLetter: [[[UInt8]]] = Array(repeating: [], count: 128)
    /// By the last letter too, one bit for the first letter and the length of each entry.
    private var outlines: [UInt64] = Array(repeating: 0, count: 128)

    static func excusing(_ entries: [String]) -> WordList { WordList(.excuses, entries) }

    static func accusing(_ entries: [String]) -> WordList { WordList(.accuses, entries) }

    private init(_ effect: Effect, _ entries: [String]) {
        self.effect = effect
        for entry in entries {
            let letters = FoldedName(entry).letters
            guard let first = letters.first, let last = letters.last else { continue }
            entriesByLastLetter[Int(last)].append(letters)
            outlines[Int(last)] |= Self.bit(first: first, count: letters.count)
        }
    }

    /// Whether an entry stands anywhere in the name.
    package func occurs(in name: String) -> Bool {
        let name = FoldedName(name)
        return name.wordEnds.contains { end in hasEntry(in: name, endingAt: end) }
    }

    /// Whether the name ends with an entry.
    package func ends(_ name: String) -> Bool {
        let name = FoldedName(name)
        return hasEntry(in: name, endingAt: name.letters.count)
    }

    /// Whether the first words of the name are an entry.
    func starts(_ name: String) -> Bool {
        let name = FoldedName(name)
        return name.wordEnds.contains { end in hasEntry(in: name, endingAt: end, fromStart: true) }
    }

    /// Whether the whole name is an entry.
    package func contains(_ name: String) -> Bool {
        guard Bytes.borrowing(name, hasEntry(withOutlineOf:)) else { return false }
        let name = FoldedName(name)
        return hasEntry(in: name, endingAt: name.letters.count, fromStart: true)
    }

    /// Every header of every request is looked up, and nearly all are ruled out by their ends and their length.
    private func hasEntry(withOutlineOf name: Bytes) -> Bool {
        name.withPointer { base, length in
            var first: UInt8 = 0
            var last: UInt8 = 0
            var count = 0
            var at = 0
            while at < length {
                let byte = base[at]
                at += 1
                guard byte.isAlphanumeric else { continue }
                if count == 0 { first = byte }
                last = byte
                count += 1
            }
            return outlines[Int(last.lowercased)] & Self.bit(first: first.lowercased, count: count) != 0
        }
    }

    private static func bit(first: UInt8, count: Int) -> UInt64 {
        1 &<< UInt64(truncatingIfNeeded: Int(first) &+ 7 &* count)
    }

    private func hasEntry(in name: FoldedName, endingAt end: Int, fromStart: Bool = false) -> Bool {
        guard end > 0 else { return false }
        for entry in entriesByLastLetter[Int(name.letters[end - 1])] where entry.count <= end {
            let start = end - entry.count
            if fromStart, start > 0 { continue }
            guard name.letters[start..<end].elementsEqual(entry) else { continue }
            if effect == .accuses || start == 0 || name.wordEnds.contains(start) { return true }
        }
        return false
    }
}
