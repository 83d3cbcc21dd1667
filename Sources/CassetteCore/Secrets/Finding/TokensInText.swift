/// Finds the random words in prose, pages, links and unknown bytes that the words before them accuse.
enum TokensInText {
    private static let shortestToken: Int = 20
    /// A word accuses a token from this many bytes before it, which is about six words.
    private static let reach: Int = 40
    /// A short binary body may list all its keys before its values, so in it a word accuses every token.
    private static let longestShortBinary: Int = 4096

    /// - Returns: Each token, with the word that accuses it.
    static func accused(in text: Bytes, isBinary: Bool) -> [(value: Bytes, name: String)] {
        var found: [(value: Bytes, name: String)] = []
        var end = 0
        while case let start = text.skip(from: end, while: { !$0.isBase64 }), start < text.count {
            end = text.skip(from: start) { $0.isBase64 || $0.isOne(of: ".~") }
            guard end - start >= shortestToken else { continue }
            var range = start..<text.skip(from: end) { $0 == .equals }
            while text[range.upperBound - 1] == .dot { range = range.dropLast() }
            if text[start] == .slash, !isBinary {
                found += accused(inPath: text.slice(range))
                continue
            }
            if isBinary { range = framed(range, in: text) }
            let value = text.slice(range)
            guard let word = accusingWord(before: range.lowerBound, in: text, isBinary: isBinary),
                Doubt.cause(for: value, named: .accusing, route: RouteHints()) != nil
            else { continue }
            found.append((value, word))
        }
        return found
    }

    /// Finds the secret of a link such as `/reset-password/TOKEN`.
    static func accused(inPath path: Bytes) -> [(value: Bytes, name: String)] {
        let segments = path.ranges(separatedBy: .slash).map(path.slice)
        return zip(segments, segments.dropFirst()).compactMap { before, segment in
            guard segment.count >= shortestToken, DoubtWords.secretLinks.ends(before.string),
                Doubt.cause(for: segment, named: .secretID, route: RouteHints()) != nil
            else { return nil }
            return (segment, before.string)
        }
    }

    private static func accusingWord(before start: Int, in text: Bytes, isBinary: Bool) -> String? {
        let isShortBinary = isBinary && text.count <= longestShortBinary
        let context = text.slice((isShortBinary ? 0 : max(0, start - reach))..<start)
        let names = context.split { !$0.isWord }.map { context.slice($0.startIndex..<$0.endIndex).string }
        // A marker byte may be stuck to the end of a name in binary data.
        if isBinary {
            return names.last {
                DoubtWords.credentials.occurs(in: $0) || DoubtWords.credentials.occurs(in: String($0.dropLast()))
            }
        }
        guard let last = names.last else { return nil }
        let hint = NameHint(last)
        let isAssigned = context.reversed().first { !$0.isOne(of: "\"' ") } == .equals
        if hint != .neutral || isAssigned { return hint.accuses ? last : nil }
        return names.last(where: DoubtWords.credentials.occurs)
    }

    /// Binary formats put a length before a text. It may itself be a letter, and so may the marker that follows.
    private static func framed(_ run: Range<Int>, in bytes: Bytes) -> Range<Int> {
        let lengthBefore = run.lowerBound > 0 ? Int(bytes[run.lowerBound - 1]) : 0
        if (shortestToken...run.count).contains(lengthBefore), run.count - lengthBefore < shortestToken {
            return run.prefix(lengthBefore)
        }
        for skipped in [1, 2] where run.count > skipped {
            let length = Int(bytes[run.lowerBound + skipped - 1])
            let rest = run.dropFirst(skipped)
            if length <= rest.count, rest.count - length < shortestToken { return rest.prefix(length) }
        }
        return run
    }
}
