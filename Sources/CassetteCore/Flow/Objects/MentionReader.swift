/// Finds the mentions in a request or in its response, and replaces them.
package struct MentionReader {
    package typealias Change = (Mention) -> Bytes?

    package let subject: RequestSubject
    /// A quick test of the value alone. One that fails it is not shown.
    var mayMatter: (Bytes) -> Bool

    package init(subject: RequestSubject, mayMatter: @escaping (Bytes) -> Bool = { _ in true }) {
        self.subject = subject
        self.mayMatter = mayMatter
    }

    package func all(in message: some HTTPMessage) -> [Mention] {
        var found: [Mention] = []
        _ = rewriting(message) { mention in
            found.append(mention)
            return nil
        }
        return found
    }

    /// Returns the message with the values that `change` gives, or nil if it gives none.
    package func rewriting<Message: HTTPMessage>(_ message: Message, _ change: Change) -> Message? {
        // The id of a JSON-RPC message numbers the call.
        let isJSONRPC = message.body.bytes.find("\"jsonrpc\"") != nil
        return message.rewritingFieldValues { leaf in
            guard LinkCriteria.isLinkable(leaf), !(isJSONRPC && leaf.field.keys == ["id"]) else { return nil }
            if let new = mention(of: leaf, in: leaf).flatMap(change) {
                return leaf.splice(Words.spelling(new, like: leaf.value))
            }
            guard !leaf.isLiteral, !leaf.holdsDocument else { return nil }
            var splices = splicesInside(leaf, change)
            if leaf.spelling.holdsUnknownBytes { splices = splices.filter(\.keepsLength) }
            guard !splices.isEmpty else { return nil }
            let changed = leaf.value.applying(splices)
            // The signs in `users(7)` and `ids=3,7` may mean something else once they are percent-encoded.
            let isInURL = leaf.field.part == .path || leaf.field.part == .query
            if isInURL, leaf.raw == leaf.value, splices.allSatisfy({ $0.replacement.allSatisfy(\.isWord) }) {
                return Splice(leaf.range, with: changed)
            }
            return leaf.splice(changed)
        }
    }

    private func splicesInside(_ leaf: FieldValue, _ change: Change) -> [Splice] {
        let text = leaf.value
        var splices: [Splice] = []
        var shown: Set<Range<Int>> = [0..<text.count]
        func isFree(_ range: Range<Int>) -> Bool { !splices.contains { $0.range.overlaps(range) } }
        leaf.forEachInner(paths: true) { inner in
            guard !inner.raw.isEmpty, shown.insert(text.unquoting(inner.range)).inserted else { return }
            if let new = mention(of: inner, in: leaf).flatMap(change), isFree(inner.range) {
                splices.append(inner.splice(Words.spelling(new, like: inner.value)))
            }
        }
        guard Timestamp.whole(text) == nil, Placeholder.whole(text) == nil else { return splices }
        let words = Self.wordRanges(in: Self.withoutFile(text))
        let isProse = text.contains(where: \.isSpace)
        for (number, range) in words.enumerated()
        where !shown.contains(range) && mayMatter(Words.comparable(text.slice(range))) {
            if let new = mention(ofWord: number, among: words, in: leaf, text: text, isProse: isProse).flatMap(change),
                isFree(range)
            {
                splices.append(Splice(range, with: Words.spelling(new, like: text.slice(range))))
            }
        }
        return splices
    }

    /// - Parameter part: The leaf itself, or a value inside it.
    private func mention(of part: FieldValue, in leaf: FieldValue) -> Mention? {
        let value = Words.comparable(Placeholder.withoutClaims(part.value))
        guard !value.isEmpty, mayMatter(value) else { return nil }
        let isInner = part !== leaf
        let place = LinkableValue.Place(field: leaf.field.folded, inner: isInner ? part.field : nil)
        var mention = Mention(position: Mention.Position(place: place), value: value, host: subject.url.host)
        if part.field.part == .path {
            let text = isInner ? leaf.value : subject.url.text
            mention.describeAsSegment(after: Self.path(endingAt: part.range.lowerBound, in: text))
            mention.endsPath = Self.endsPath(at: part.range.upperBound, in: text)
        } else {
            mention.describe(keys: part.field.keys, in: subject)
        }
        return mention
    }

    private func mention(ofWord number: Int, among words: [Range<Int>], in leaf: FieldValue, text: Bytes, isProse: Bool)
        -> Mention?
    {
        let range = words[number]
        let position = Mention.Position(place: LinkableValue.Place(field: leaf.field.folded, inner: nil), word: number)
        var mention = Mention(position: position, value: Words.comparable(text.slice(range)), host: subject.url.host)
        guard !Self.isPartOfNumber(range, in: text) else { return nil }
        if range.lowerBound > 0, text[range.lowerBound - 1] == .slash {
            // This is a relative link, a link inside a page, or a name such as `users/7`.
            mention.describeAsSegment(after: Self.path(endingAt: range.lowerBound, in: text))
            mention.endsPath = range.upperBound == text.count || text[range.upperBound] != .slash
        } else if leaf.field.part == .path {
            // In `users(7)` the collection is in the same segment, and in `7.json` or `7,8` it is the one before.
            var before = Self.path(endingAt: leaf.range.lowerBound, in: subject.url.text)
            if number > 0, text[words[0].upperBound] == UInt8(ascii: "(") {
                before = Bytes(joining: [before, text.slice(words[0])])
            }
            guard number == 0 || !mention.value.allSatisfy(\.isLetter) || text.find(.dot) == nil else { return nil }
            mention.describeAsSegment(after: before)
        } else if let name = Self.idName(before: number, among: words, in: text) {
            mention.describe(keys: [name], in: subject)
        } else if mention.isDistinctive || !isProse || leaf.field.keys.isEmpty && leaf.field.side == .response {
            mention.describe(keys: leaf.field.keys, in: subject)
        } else {
            // The number in a title such as "Note 1" is no id.
            return nil
        }
        return mention
    }

    /// The name that an expression gives a value, as in `id: 7`, `id eq 7` and `user_id IN (6, 7)`.
    private static func idName(before number: Int, among words: [Range<Int>], in text: Bytes) -> String? {
        guard Words.hasDigit(text.slice(words[number])) else { return nil }
        let longestList = 100
        let earlier = words[..<number].suffix(longestList).reversed().lazy.map(text.slice)
        let names = earlier.drop(while: Words.hasDigit).prefix(2).map(\.string)
        return names.first { NameMeaning.role(ofName: NameMeaning.words(of: $0)) == .id }
    }

    /// A text without the base64 that it ends in, if that is too long for a link. Each `/` in it would start a segment.
    private static func withoutFile(_ text: Bytes) -> Bytes {
        guard text.count > LinkCriteria.longestLink else { return text }
        var start = text.count
        while start > 0, text[start - 1].isBase64 || text[start - 1] == .equals { start -= 1 }
        return text.count - start > LinkCriteria.longestLink ? text.slice(0..<start) : text
    }

    private static func wordRanges(in text: Bytes) -> [Range<Int>] {
        var ranges: [Range<Int>] = []
        var end = 0
        while case let start = text.skip(from: end, while: { !$0.isWord }), start < text.count {
            end = text.skip(from: start) { $0.isWord }
            ranges.append(start..<end)
        }
        return ranges
    }

    /// Whether a word is a piece of something like `1.5`, `10:30` or `127.0.0.1:80`.
    private static func isPartOfNumber(_ range: Range<Int>, in text: Bytes) -> Bool {
        let (start, end) = (range.lowerBound, range.upperBound)
        guard text.slice(range).allSatisfy(\.isDigit) else { return false }
        let followsDigits = start > 1 && text[start - 1].isOne(of: ".:") && text[start - 2].isDigit
        let precedesDigits = end + 1 < text.count && text[end].isOne(of: ".:") && text[end + 1].isDigit
        return followsDigits || precedesDigits
    }

    /// The path of the link that reaches up to `end`, without its origin.
    private static func path(endingAt end: Int, in text: Bytes) -> Bytes {
        var start = end
        let earliest = max(0, end - LinkCriteria.longestLink)
        while start > earliest, !text[start - 1].isSpace, !text[start - 1].isOne(of: "\"'<>") { start -= 1 }
        let link = text.slice(start..<end)
        guard let scheme = link.find("://") else { return link }
        return link.slice(from: link.find(.slash, from: scheme + 3) ?? link.count)
    }

    private static func endsPath(at end: Int, in text: Bytes) -> Bool {
        let next = text.skip(from: end) { $0 == .slash }
        return next == text.count || text[next].isOne(of: "?#>")
    }
}
