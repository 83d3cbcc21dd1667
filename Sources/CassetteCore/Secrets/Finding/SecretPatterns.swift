/// Recognises a secret by how it looks, in whatever field it is.
enum SecretPatterns {
    private static let bearer: Bytes = "Bearer "
    private static let secretMark: Bytes = "_secret_"
    /// PEM wraps its base64 at 64 characters.
    private static let shortestPEMLine: Int = 60
    /// No pattern fits a shorter text. The shortest is a Slack token, with ten characters after its prefix.
    static let shortestMatch: Int = 15
    /// How far the dashes that close a PEM label may be from `PRIVATE KEY`, which ` BLOCK` follows in OpenPGP.
    private static let longestPEMLabelEnd: Int = 24

    /// For each pair of bytes, whether a shape or a JWT starts with it.
    private static let starts: [Bool] = {
        var starts = [Bool](repeating: false, count: 1 << 16)
        for prefix in VendorKeys.shapes.map(\.prefix) + JOSE.starts + [bearer] {
            starts[Int(prefix[0]) << 8 | Int(prefix[1])] = true
        }
        return starts
    }()

    private static let shapesByFirstByte: [[VendorKeys.Shape]] = (0...UInt8.max).map { byte in
        VendorKeys.shapes.filter { $0.prefix[0] == byte }
    }

    static func forEach(in text: Bytes, _ found: (_ value: Bytes, _ name: String) -> Void) {
        guard text.count >= shortestMatch else { return }
        forEachPrivateKey(in: text, found)
        forEachWebhookSecret(in: text, found)
        let starts = starts
        text.withPointer { base, count in
            var at = 0
            while at <= count - shortestMatch {
                defer { at += 1 }
                guard starts[Int(base[at]) << 8 | Int(base[at + 1])], startsWord(at, in: text) else { continue }
                if let end = jwtEnd(in: text, from: at) {
                    found(text.slice(at..<end), "JWT")
                    at = end
                } else if let end = jweEnd(in: text, from: at) {
                    found(text.slice(at..<end), "JWE")
                    at = end
                } else if let (end, name) = keyEnd(in: text, from: at) {
                    found(text.slice(at..<end), name)
                    at = end
                } else if text.hasPrefix(bearer, at: at), case let start = at + bearer.count {
                    let token = text.slice(start..<text.skip(from: start) { $0.isWord || $0.isOne(of: ".~+/=") })
                    let isToken =
                        token.count >= Words.shortestKey && Words.looksGenerated(token)
                        && !Placeholder.occurs(in: token)
                    if isToken, !JOSE.startsObject(in: token, at: 0), keyEnd(in: text, from: start) == nil {
                        found(token, "BEARER_TOKEN")
                    }
                }
            }
        }
    }

    /// The signature of a JWT, which is the only part of it that is secret.
    static func signature(ofJWT value: Bytes) -> Bytes? {
        jwtEnd(in: value, from: 0) == value.count ? value.lastIndex(of: .dot).map { value.slice(from: $0 + 1) } : nil
    }

    /// Whether a word starts at this offset. A word may directly follow an escape such as `%20` or `\n`.
    private static func startsWord(_ at: Int, in text: Bytes) -> Bool {
        at == 0 || !text[at - 1].isWord || at >= 2 && text[at - 2] == .backslash || at >= 3 && text[at - 3] == .percent
    }

    private static func jwtEnd(in text: Bytes, from start: Int) -> Int? {
        guard JOSE.startsObject(in: text, at: start) else { return nil }
        let headerEnd = text.skip(from: start) { $0.isWord }
        guard text.hasPrefix(".ey", at: headerEnd) || text.hasPrefix(".ew", at: headerEnd) else { return nil }
        let claimsEnd = text.skip(from: headerEnd + 1) { $0.isWord }
        guard text.hasPrefix(".", at: claimsEnd) else { return nil }
        let end = text.skip(from: claimsEnd + 1) { $0.isWord }
        return end - claimsEnd > Words.shortestDistinctive ? end : nil
    }

    /// An encrypted token has five parts, of which the second may be empty. It is secret as a whole.
    private static func jweEnd(in text: Bytes, from start: Int) -> Int? {
        guard JOSE.startsObject(in: text, at: start) else { return nil }
        var end = text.skip(from: start, while: \.isWord)
        guard text.hasPrefix(".", at: end), text.slice(start..<end).base64Decoded?.find("\"enc\"") != nil else {
            return nil
        }
        for _ in 0..<4 {
            guard text.hasPrefix(".", at: end) else { return nil }
            end = text.skip(from: end + 1, while: \.isWord)
        }
        return end
    }

    private static func keyEnd(in text: Bytes, from start: Int) -> (end: Int, name: String)? {
        guard let shape = shapesByFirstByte[Int(text[start])].first(where: { text.hasPrefix($0.prefix, at: start) })
        else { return nil }
        let end = text.skip(from: start + shape.prefix.count) { $0.isWord || shape.signs.contains($0) }
        let tail = text.slice(start + shape.prefix.count..<end)
        guard shape.length.contains(tail.count), fits(tail, shape.tail) else { return nil }
        return (end, shape.name)
    }

    private static func fits(_ tail: Bytes, _ kind: VendorKeys.Tail) -> Bool {
        switch kind {
        case .any:
            return true
        case .hexadecimal:
            return tail.allSatisfy { $0.hexValue != nil }
        case .noSlug:
            let hasLongRun = tail.ranges(separatedBy: .hyphen).contains { $0.count >= Words.shortestKey }
            return hasLongRun || tail.contains(where: \.isUppercase)
        }
    }

    /// Code that writes or parses keys has the same labels, with no long line of base64 between them.
    private static func holdsKeyMaterial(_ text: Bytes) -> Bool {
        let isOnlyBase64 = text.allSatisfy { $0.isBase64 || $0.isSpace || $0.isOne(of: "=\\") }
        return isOnlyBase64 || text.split { !$0.isBase64 }.contains { $0.count >= shortestPEMLine }
    }

    /// The part of a value that is secret. A JWT keeps its claims, and `ID_secret_RANDOM` its id.
    static func secretPart(of value: Bytes) -> Bytes {
        if let signature = signature(ofJWT: value) { return signature }
        guard let mark = value.find(secretMark), Words.hasRandomPart(value.slice(0..<mark)) else { return value }
        let rest = value.slice(from: mark + secretMark.count)
        return rest.count >= Words.shortestDistinctive && value.allSatisfy(\.isWord) ? rest : value
    }

    private static func forEachPrivateKey(in text: Bytes, _ found: (Bytes, String) -> Void) {
        var done = 0
        while let label = text.find("PRIVATE KEY", from: done),
            let start = text.find("-----", from: label).map({ $0 + 5 }),
            let end = text.find("-----END ", from: start)
        {
            let key = text.slice(text.trimming(start..<end))
            if start - label < longestPEMLabelEnd, key.count >= Words.shortestKey, !Placeholder.occurs(in: key),
                holdsKeyMaterial(key)
            {
                found(key, "PRIVATE_KEY")
            }
            done = text.find("-----", from: end + 5) ?? text.count
        }
    }
}
