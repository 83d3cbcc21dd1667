import CassetteCore

/// Rewrites the links in a text that comes in pieces. A link may be split between two of them, so an end that could be
/// the start of one is held back.
struct StreamedText {
    /// How much of what was passed on is kept, since what precedes a URL tells whether it is a link.
    private static let contextLength: Int = 64
    /// No more than this is held: room for a scheme, an authority and the target's path.
    private static let holdLimit: Int = 2 * TextLink.authorityLimit

    private var context: Bytes = Bytes()
    private var held: Bytes = Bytes()
    private(set) var hasChanged: Bool = false

    /// Returns the rewritten text that is ready.
    /// - Parameter isLast: Whether no more text follows, so that nothing is held.
    mutating func add(_ piece: Bytes, isLast: Bool, rewriting splices: (Bytes) -> [Splice]) -> Bytes {
        let text = Bytes(joining: [context, held, piece])
        let start = context.count
        let found = splices(text).filter { $0.range.lowerBound >= start }
        var end = isLast ? text.count : Self.startOfUnfinishedLink(in: text, from: start)
        if let split = found.first(where: { $0.range.contains(end) }) { end = split.range.lowerBound }

        let ready = found.filter { $0.range.upperBound <= end }
        hasChanged = hasChanged || !ready.isEmpty
        context = text.slice(max(0, end - Self.contextLength)..<end)
        held = text.slice(from: end)
        return text.slice(0..<end).applying(ready).slice(from: start)
    }

    /// Returns the end of the text if its last word cannot become a link.
    private static func startOfUnfinishedLink(in text: Bytes, from start: Int) -> Int {
        let earliest = max(start, text.count - holdLimit)
        var wordStart = text.count
        while wordStart > earliest, !text[wordStart - 1].isSpace, !text[wordStart - 1].isOne(of: "\"'<>") {
            wordStart -= 1
        }
        let linkStart = (wordStart..<text.count).first { offset in
            if TextLink.slashStarts.contains(text[offset]) { return true }
            return TextLink.schemes.contains { scheme in
                text.hasPrefixIgnoringCase(scheme.slice(0..<min(scheme.count, text.count - offset)), at: offset)
            }
        }
        return linkStart ?? text.count
    }
}
