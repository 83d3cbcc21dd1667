/// A part of a value that looks as if a program made it up: a UUID, a time, or a random token.
struct GeneratedPart {
    enum Kind: Equatable {
        case uuid, time
        /// Random characters, with a regular expression for their alphabet and number.
        case token(String)
    }

    let kind: Kind
    let range: Range<Int>

    /// The parts in which two values differ, if they differ in nothing else and each part keeps its shape.
    ///
    /// Words and small numbers never count, and neither does a date inside a name, such as a model's.
    static func differing(_ old: Bytes, _ new: Bytes) -> [(old: GeneratedPart, new: GeneratedPart)]? {
        // A random token may have `-` and `_` anywhere, so it is tried as one run if its pieces do not line up.
        aligned(old, new, isTokenByte: \.isAlphanumeric) ?? aligned(old, new, isTokenByte: \.isWord)
            ?? aligned(old, new) { $0.isAlphanumeric || $0.isOne(of: "+/") }
    }

    /// The generated parts of a text. A token is given both whole and in the pieces between its `-` and `_`.
    static func values(in text: Bytes) -> [Bytes] {
        guard text.count >= LinkCriteria.shortest else { return [] }
        let alphabets: [(UInt8) -> Bool] = [\.isAlphanumeric, \.isWord, { $0.isAlphanumeric || $0.isOne(of: "+/") }]
        return alphabets.flatMap { all(in: text, isTokenByte: $0) }.map { text.slice($0.range) }
    }

    /// The value with each generated part replaced by one mark.
    static func masking(_ text: Bytes) -> Bytes {
        text.applying(all(in: text, isTokenByte: \.isWord).map { Splice($0.range, with: "*") })
    }

    /// The narrowest pattern that names these parts of `text` and no other.
    static func pattern(for parts: [GeneratedPart], in text: Bytes) -> ValuePattern? {
        let expressions = parts.map { $0.expression(in: text) }
        // The words before a part tell it from a fixed value of the same kind.
        let anchored = zip(parts, expressions).map { "\(Self.context(before: $0.range, in: text))(\($1))" }
        let texts =
            ["uuid", "time"] + [Set(expressions), Set(anchored)].map { "/" + $0.sorted().joined(separator: "|") + "/" }
        return texts.lazy.compactMap { try? ValuePattern.parse($0) }.first { $0.ranges(in: text) == parts.map(\.range) }
    }

    private static func aligned(_ old: Bytes, _ new: Bytes, isTokenByte: (UInt8) -> Bool) -> [(
        old: GeneratedPart, new: GeneratedPart
    )]? {
        let before = all(in: old, isTokenByte: isTokenByte)
        let after = all(in: new, isTokenByte: isTokenByte)
        guard before.count == after.count,
            old.applying(before.map { Splice($0.range, with: "\0") })
                == new.applying(after.map { Splice($0.range, with: "\0") })
        else { return nil }
        var pairs: [(old: GeneratedPart, new: GeneratedPart)] = []
        for (left, right) in zip(before, after) where old.slice(left.range) != new.slice(right.range) {
            guard case .token = left.kind, case .token = right.kind else {
                guard left.kind == right.kind else { return nil }
                pairs.append((left, right))
                continue
            }
            // A counter or a version changes only a few of its characters.
            let changedCount = zip(old.slice(left.range), new.slice(right.range)).count { $0 != $1 }
            guard left.range.count == right.range.count, changedCount * 2 > left.range.count else { return nil }
            let kind = tokenKind(
                of: Bytes(joining: [old.slice(left.range), new.slice(right.range)]), count: left.range.count,
                isTokenByte: isTokenByte)
            pairs.append((GeneratedPart(kind: kind, range: left.range), GeneratedPart(kind: kind, range: right.range)))
        }
        return pairs
    }

    private static func all(in text: Bytes, isTokenByte: (UInt8) -> Bool) -> [GeneratedPart] {
        var parts = ValuePattern.uuid.ranges(in: text).map { GeneratedPart(kind: .uuid, range: $0) }
        func remainder() -> Bytes {
            text.applying(
                parts.map { Splice($0.range, with: Bytes([UInt8](repeating: .space, count: $0.range.count))) })
        }
        for time in Timestamp.all(in: remainder())
        where time.hasTimeOfDay || time.range.lowerBound == 0 || !text[time.range.lowerBound - 1].isWord {
            parts.append(GeneratedPart(kind: .time, range: time.range))
        }
        let rest = remainder()
        var end = 0
        while case let start = rest.skip(from: end, while: { !isTokenByte($0) }), start < rest.count {
            end = rest.skip(from: start, while: isTokenByte)
            if rest.slice(start..<end).looksRandom { parts.append(GeneratedPart(kind: .token(""), range: start..<end)) }
        }
        return parts.sorted { $0.range.lowerBound < $1.range.lowerBound }
    }

    private static func tokenKind(of sample: Bytes, count: Int, isTokenByte: (UInt8) -> Bool) -> Kind {
        let letters =
            sample.allSatisfy(\.isDigit) ? "" : sample.allSatisfy { $0.hexValue != nil } ? "a-fA-F" : "a-zA-Z"
        // A long token of mixed case may be base64url, even if these two happen to hold neither `-` nor `_`.
        let mayBeBase64 = count >= 16 && letters == "a-zA-Z" && sample.contains(where: \.isUppercase)
        let signs = isTokenByte(.slash) ? "+\\/" : isTokenByte(.hyphen) || mayBeBase64 ? "_-" : ""
        return .token("[0-9\(letters)\(signs)]{\(count)}")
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

extension Bytes {
    /// Whether a run of characters is too irregular for a word, a name or a small number.
    var looksRandom: Bool {
        guard count >= 8 else { return false }
        if allSatisfy({ $0.hexValue != nil }) {
            return count >= 12 || contains(where: \.isLetter) && contains(where: \.isDigit)
        }
        func category(_ byte: UInt8) -> Int { byte.isDigit ? 0 : byte.isUppercase ? 1 : 2 }
        let characters = filter(\.isAlphanumeric)
        let changes = zip(characters, characters.dropFirst()).count { category($0) != category($1) }
        let separatorCount = count - characters.count
        // Words in camel case change their category too, but they have no digits and longer runs.
        return separatorCount * 6 <= count && changes * (contains(where: \.isDigit) ? 5 : 2) > count && changes >= 3
    }
}
