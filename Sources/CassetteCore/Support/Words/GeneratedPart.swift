/// A part of a value that looks as if a program made it up: a UUID, a time, or a random token.
package struct GeneratedPart {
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
    package static func differing(_ old: Bytes, _ new: Bytes) -> [(old: GeneratedPart, new: GeneratedPart)]? {
        // A random token may have `-` and `_` anywhere, so it is tried as one run if its pieces do not line up.
        aligned(old, new, isTokenByte: \.isAlphanumeric) ?? aligned(old, new, isTokenByte: \.isWord)
            ?? aligned(old, new) { $0.isAlphanumeric || $0.isOne(of: "+/") }
    }

    /// The generated parts of a text. A token is given both whole and in the pieces between its `-` and `_`.
    package static func values(in text: Bytes) -> [Bytes] {
        guard text.count >= Words.shortestDistinctive else { return [] }
        let alphabets: [(UInt8) -> Bool] = [\.isAlphanumeric, \.isWord, { $0.isAlphanumeric || $0.isOne(of: "+/") }]
        return alphabets.flatMap { all(in: text, isTokenByte: $0) }.map { text.slice($0.range) }
    }

    /// The value with each generated part replaced by one mark.
    package static func masking(_ text: Bytes) -> Bytes {
        text.applying(all(in: text, isTokenByte: \.isWord).map { Splice($0.range, with: "*") })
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
        var parts = Words.uuids(in: text).map { GeneratedPart(kind: .uuid, range: $0) }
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
            if Words.isRandom(rest.slice(start..<end)) {
                parts.append(GeneratedPart(kind: .token(""), range: start..<end))
            }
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
}
