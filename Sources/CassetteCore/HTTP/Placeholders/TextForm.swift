/// The form of a hidden text: its public parts, and the alphabet and length of the others, as in `sk_live_{base62 24}`.
package struct TextForm: Hashable, Sendable, CustomStringConvertible {
    private enum Part: Hashable {
        case literal(String)
        case run(alphabet: Int, length: Int)
    }

    /// The narrowest alphabet comes first.
    private static let alphabets: [(name: String, characters: Bytes)] = {
        let (digits, lower, upper) = ("0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
        let all = [
            ("digits", digits), ("hex", digits + "abcdef"), ("HEX", digits + "ABCDEF"), ("lower", lower),
            ("UPPER", upper),
            ("BASE32", upper + "234567"), ("base36", digits + lower), ("BASE36", digits + upper),
            ("letters", lower + upper),
            ("base58", (digits + lower + upper).filter { !"0OIl".contains($0) }), ("base62", digits + lower + upper),
        ]
        return all.map { ($0.0, Bytes($0.1)) }
    }()

    /// A value with more parts is one run, which keeps the file readable.
    private static let mostRuns: Int = 8
    private static let longestRun: Int = 1 << 20
    /// A prefix has at most two words of at most this length, as `sk_live_` has.
    private static let longestPrefixWord: Int = 8
    /// It tells a reader what a stand-in is, where there is room for it.
    private static let mark: Bytes = "REDACTED"

    private let parts: [Part]

    /// The signs of a value that is not random may be a part of a password, so they are left out.
    init(of value: Bytes, isChosen: Bool) {
        let prefix = isChosen ? "" : Self.publicPrefix(of: value)
        let rest = value.slice(from: prefix.count)
        let isGroupedNumber = rest.allSatisfy { $0.isDigit || $0 == .hyphen } && rest.contains(where: \.isDigit)
        var found = !isChosen && (Words.isToken(rest) || isGroupedNumber) ? Self.parts(of: rest) : []
        if found.isEmpty || found.count > 2 * Self.mostRuns { found = [Self.run(like: rest)] }
        parts = (prefix.isEmpty ? [] : [.literal(prefix.string)]) + found
    }

    init?(_ text: String) {
        var found: [Part] = []
        var rest = text
        while let (literal, inside) = rest.cut(at: UInt8(ascii: "{")) {
            guard let (run, after) = inside.cut(at: UInt8(ascii: "}")), let (name, count) = run.cut(at: .space),
                let alphabet = Self.alphabets.firstIndex(where: { $0.name == name }), let length = Int(count),
                (1...Self.longestRun).contains(length)
            else { return nil }
            found += [.literal(literal), .run(alphabet: alphabet, length: length)]
            rest = after
        }
        found.append(.literal(rest))
        // A stand-in is written into any place with no escapes, so a file must not choose other characters.
        let isPlain = text.utf8.allSatisfy { $0.isInToken || $0.isOne(of: "{ }") }
        guard isPlain, found.count > 1, found.count <= 4 * Self.mostRuns else { return nil }
        parts = found.filter { $0 != .literal("") }
    }

    package var description: String {
        parts.map { part in
            switch part {
            case .literal(let text): text
            case .run(let alphabet, let length): "{\(Self.alphabets[alphabet].name) \(length)}"
            }
        }.joined()
    }

    /// What stands before its first random part.
    var prefix: String {
        guard case .literal(let text)? = parts.first else { return "" }
        return text
    }

    /// The number of characters that differ from one placeholder to the next.
    var randomCount: Int {
        parts.reduce(0) { count, part in
            guard case .run(_, let length) = part else { return count }
            return count + length
        }
    }

    /// A text of this form, which follows from the seed alone.
    func text(seed: Bytes) -> Bytes {
        var block = Digest.sha256.of(seed)
        var used = 0
        var text: [UInt8] = []
        for part in parts {
            switch part {
            case .literal(let literal):
                text.append(text: literal)
            case .run(let alphabet, let length):
                let characters = Self.alphabets[alphabet].characters
                let isMarked =
                    length >= Self.mark.count + Words.shortestKey && Self.mark.allSatisfy(characters.contains)
                if isMarked { text.append(Self.mark) }
                for _ in 0..<length - (isMarked ? Self.mark.count : 0) {
                    if used == block.count { (block, used) = (Digest.sha256.of(block), 0) }
                    text.append(characters[Int(block[used]) % characters.count])
                    used += 1
                }
            }
        }
        return Bytes(text)
    }

    /// A vendor's prefix, or up to two small words before a random text.
    static func publicPrefix(of value: Bytes) -> Bytes {
        if value.hasPrefix("0x"), value.count > 2, value.dropFirst(2).allSatisfy({ $0.hexValue != nil }) { return "0x" }
        var end = 0
        for _ in 0..<2 {
            let wordEnd = value.skip(from: end, while: \.isLowercase)
            guard wordEnd > end, wordEnd - end <= longestPrefixWord, wordEnd < value.count,
                value[wordEnd].isOne(of: "_-."),
                Words.isToken(value.slice(from: wordEnd + 1))
            else { break }
            end = wordEnd + 1
        }
        let vendor = VendorKeys.shapes.first {
            value.hasPrefix($0.prefix) && $0.length.contains(value.count - $0.prefix.count)
        }
        return value.slice(0..<max(end, vendor?.prefix.count ?? 0))
    }

    /// Only the signs that give a token its structure are kept. Any other, and any escape, is a part of the secret.
    private static func parts(of token: Bytes) -> [Part] {
        // In a text of both cases, `-` and `_` are digits of base64 and stand anywhere.
        let isBase64 = token.contains(where: \.isUppercase) && token.contains(where: \.isLowercase)
        let separators: Bytes = isBase64 ? "=.:~|" : "=.:~|-_"
        var found: [Part] = []
        var start = 0
        while start < token.count {
            let end = token.skip(from: start) { !separators.contains($0) }
            let piece = token.slice(start..<max(end, start + 1))
            found.append(end > start ? run(like: piece) : .literal(piece.string))
            start += piece.count
        }
        return found
    }

    private static func run(like text: Bytes) -> Part {
        let used = Set(text.filter(\.isAlphanumeric))
        let alphabet = alphabets.firstIndex { used.isSubset(of: $0.characters) } ?? 0
        return .run(alphabet: alphabet, length: max(1, min(text.count, longestRun)))
    }
}
