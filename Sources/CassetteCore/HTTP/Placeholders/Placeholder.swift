/// `REDACTED_<NAME>` in a text. Where it is a JWT's signature, the whole token counts as the placeholder.
package struct Placeholder {
    package static let prefix: Bytes = "REDACTED_"
    /// Stands for a secret that has no name yet, or whose name does not matter. No secret is given this name.
    package static let anyName: String = "_"

    /// The start of a setting is looked for no further back than this, so that a long text takes linear time.
    private static let longestSetting: Int = 200

    package let name: String
    /// For a JWT, the range includes the header and the claims.
    package let range: Range<Int>
    let claimsRange: Range<Int>?

    package static func text(_ name: String) -> Bytes { Bytes(joining: [prefix, Bytes(name)]) }
    /// A name that makes its placeholder `length` bytes long, by cutting or padding `base`, if there is room for one.
    static func name(_ base: String, suffix: String, length: Int?) -> String {
        guard let room = length.map({ $0 - prefix.count - suffix.utf8.count }), room > 0 else { return base + suffix }
        return base.prefix(room) + suffix + String(repeating: "_", count: max(0, room - base.utf8.count))
    }

    /// `text` cut or padded to a length.
    static func fitted(_ text: Bytes, to length: Int) -> Bytes {
        Bytes(text.prefix(length) + [UInt8](repeating: .underscore, count: max(0, length - text.count)))
    }

    package static func occurs(in text: Bytes) -> Bool { text.find(prefix) != nil }

    /// The three spellings of the prefix inside base64, by its offset.
    private static let base64Prefixes: [Bytes] = ["UkVEQUNURURf", "JFREFDVEVEX", "SRURBQ1RFRF"]

    static func occursPlainOrInBase64(in text: Bytes) -> Bool {
        occurs(in: text) || base64Prefixes.contains { text.find($0) != nil }
    }

    /// What a value decodes to, if it is base64 with a placeholder inside.
    static func unwrapping(_ value: Bytes) -> Bytes? {
        guard !occurs(in: value), occursPlainOrInBase64(in: value), let decoded = value.base64Decoded else {
            return nil
        }
        return occurs(in: decoded) ? decoded : nil
    }

    /// The runs of base64 in a text that have a placeholder inside, each with what it decodes to.
    static func wrapped(in text: Bytes) -> [(range: Range<Int>, decoded: Bytes)] {
        var found: [(range: Range<Int>, decoded: Bytes)] = []
        for prefix in base64Prefixes {
            var from = 0
            while var start = text.find(prefix, from: from) {
                while start > from, text[start - 1].isBase64 { start -= 1 }
                from = text.skip(from: text.skip(from: start, while: \.isBase64)) { $0 == .equals }
                guard let decoded = unwrapping(text.slice(start..<from)) else { continue }
                found.append((start..<from, decoded))
            }
        }
        return found
    }

    package static func all(in text: Bytes) -> [Placeholder] {
        var found: [Placeholder] = []
        var done = 0
        while let start = text.find(prefix, from: done) {
            let end = text.skip(from: start + prefix.count) { $0.isUppercase || $0.isDigit || $0 == .underscore }
            let token = tokenBefore(start, in: text, notBefore: done)
            let name = text.slice(start + prefix.count..<end).string
            if !name.isEmpty {
                found.append(Placeholder(name: name, range: (token?.start ?? start)..<end, claimsRange: token?.claims))
            }
            done = end
        }
        return found
    }

    /// The placeholder that `text` is, with nothing around it.
    package static func whole(_ text: Bytes) -> Placeholder? {
        all(in: text).first { $0.range == 0..<text.count }
    }

    /// `text` without the header and claims of redacted JWTs, which differ between logins and move on replay.
    package static func withoutClaims(_ text: Bytes) -> Bytes {
        text.applying(all(in: text).filter { $0.claimsRange != nil }.map { Splice($0.range, with: Self.text($0.name)) })
    }

    static func removingAll(from text: Bytes) -> Bytes {
        text.applying(all(in: text).map { Splice($0.range, with: "") })
    }

    /// `text` with every placeholder spelled the same.
    package static func anonymous(_ text: Bytes) -> Bytes {
        text.applying(all(in: text).map { Splice($0.range, with: Self.text(anyName)) })
    }

    /// Returns the text that `value` has where `template` has placeholders, or nil if the rest differs.
    static func fillings(of template: Bytes, in value: Bytes) -> [(name: String, value: Bytes)]? {
        let placeholders = all(in: template)
        let starts = [0] + placeholders.map(\.range.upperBound)
        let pieces = zip(starts, placeholders.map(\.range.lowerBound) + [template.count]).map {
            template.slice($0..<$1)
        }
        return value.gaps(between: pieces).map { Array(zip(placeholders.map(\.name), $0)) }
    }

    /// Whether `value` fits `template`, where a placeholder matches any value except another placeholder.
    /// - Parameter plainValues: If false, only a placeholder fits a placeholder.
    static func accepts(_ template: Bytes, _ value: Bytes, plainValues: Bool = true) -> Bool {
        guard template != value else { return true }
        guard let found = fillings(of: template, in: value) else { return false }
        return zip(all(in: template), found).allSatisfy { placeholder, filling in
            if let other = whole(filling.value) { return other.name == placeholder.name || other.name == anyName }
            return plainValues && placeholder.ownPart(of: filling.value, in: template) == filling.value
        }
    }

    /// The start of a filling, up to any further fields that it holds, such as `&delete=true` after a token.
    func ownPart(of filling: Bytes, in template: Bytes) -> Bytes {
        let before = template.slice(0..<range.lowerBound)
        guard let opener = before.last, opener == .quote || opener == .equals else { return filling }
        let isInSettings = before.suffix(Self.longestSetting).last { $0.isOne(of: "?&;\n") } == .semicolon
        let separator: UInt8 = opener == .quote ? .quote : isInSettings ? .semicolon : .ampersand
        let end = filling.skip(from: 0) { $0 != separator && $0 != .lineFeed }
        return filling.slice(from: end).contains { $0.isOne(of: "=:") } ? filling.slice(0..<end) : filling
    }

    private static func tokenBefore(_ signature: Int, in text: Bytes, notBefore floor: Int) -> (
        start: Int, claims: Range<Int>
    )? {
        func segment(endingAt dot: Int) -> Range<Int>? {
            guard dot > floor, text[dot] == .dot else { return nil }
            var start = dot
            while start > floor, text[start - 1].isWord { start -= 1 }
            return start..<dot
        }
        guard let claims = segment(endingAt: signature - 1), let header = segment(endingAt: claims.lowerBound - 1),
            let start = JOSE.starts.compactMap({ text.slice(header).find($0) }).min()
        else { return nil }
        return (header.lowerBound + start, claims)
    }
}
