extension GeneratedPart {
    /// The narrowest pattern that names these parts of `text` and no other.
    package static func pattern(for parts: [GeneratedPart], in text: Bytes) -> ValuePattern? {
        let expressions = parts.map { $0.expression(in: text) }
        // The words before a part tell it from a fixed value of the same kind.
        let anchored = zip(parts, expressions).map { "\(Self.context(before: $0.range, in: text))(\($1))" }
        let texts =
            ["uuid", "time"] + [Set(expressions), Set(anchored)].map { "/" + $0.sorted().joined(separator: "|") + "/" }
        return texts.lazy.compactMap { try? ValuePattern.parse($0) }.first { $0.ranges(in: text) == parts.map(\.range) }
    }

    private func expression(in text: Bytes) -> String {
        switch kind {
        case .token(let expression): expression
        case .uuid: "[0-9a-fA-F-]{36}"
        case .time:
            Timestamp.whole(text.slice(range)).flatMap { _ in
                text[range.lowerBound].isDigit ? "[0-9][0-9T:.+Z-]*(?: [0-9:.+]+)*[0-9Z]" : nil
            } ?? ".{29}"
        }
    }

    /// Up to 16 characters of plain words before a range, as a regular expression.
    private static func context(before range: Range<Int>, in text: Bytes) -> String {
        let words = text.slice(from: 0, to: range.lowerBound).suffix(16).reversed().prefix {
            $0.isLetter || $0.isOne(of: " :=_-,")
        }
        return range.lowerBound == 0 ? "^" : Bytes(words.reversed()).string
    }
}
