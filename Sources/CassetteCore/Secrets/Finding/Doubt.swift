/// A value that no name and no pattern shows to be a secret, and that may be one.
package struct Doubt {
    let value: Bytes
    let name: String
    let field: FieldPath
    /// With `field`, it is hidden only if another value in its field is.
    let cause: DoubtCause

    /// With nothing to accuse it, a shorter value is more often an id than a key.
    private static let shortestUnaccused: Int = 20
    /// With nothing to accuse it, a longer value is content, such as a picture or a vector.
    static let longestUnaccused: Int = 512
    /// A prefixed id has a prefix and a rest of at most these lengths. Keys are mostly longer.
    private static let longestID: (prefix: Int, rest: Int) = (12, 64)
    /// The ids of MongoDB, and ULIDs, have these lengths.
    private static let objectIDLength: Int = 24
    private static let ulidLength: Int = 26
    private static let uuidLength: Int = 36

    /// A shorter value is too often a word or a code to be hidden on doubt, whatever accuses it.
    static let shortestAccused: Int = 10

    /// Why a whole value is in doubt, or nil if it is not.
    static func cause(for value: Bytes, named hint: NameHint, route: RouteHints) -> DoubtCause? {
        guard hint != .identifier, hint != .isPublic, !Placeholder.occurs(in: value) else { return nil }
        guard value.count >= Words.shortestKey else { return hint == .accusing && mayBePassword(value) ? .name : nil }
        let isUUID = value.count == uuidLength && Words.kind(of: value) == .uuid
        guard isUUID || Words.isToken(value), !saysItIsPublic(value) else { return nil }
        if hint == .secretID, isPrefixedID(value) { return nil }
        if hint.accuses { return .name }
        if route.issues { return isPrefixedID(value) ? .field : .route }
        let isHexadecimal = value.allSatisfy { $0.hexValue != nil }
        if hint == .hash || hint == .scope && isHexadecimal || value.hasPrefix(DoubtWords.publishableKeyPrefix) {
            return nil
        }
        let isID = isUUID || !Words.uuids(in: value).isEmpty || isPrefixedID(value) || hasFormOfID(value)
        return !isID && (shortestUnaccused...longestUnaccused).contains(value.count) ? .random : .field
    }

    /// Whether a short value is as irregular as a generated password, with small letters and capitals or digits.
    static func mayBePassword(_ value: Bytes) -> Bool {
        guard (shortestAccused...longestUnaccused).contains(value.count), !Placeholder.occurs(in: value),
            value.allSatisfy({ $0 > .space && !$0.isOne(of: "/:") }), value.contains(where: \.isLowercase)
        else { return false }
        let characters = Bytes(value.filter(\.isAlphanumeric))
        return Words.kind(of: value) != .uuid && Words.isRandom(characters)
            && Words.isToken(characters, shortest: Words.shortestDistinctive)
    }

    /// Fails for a value that is empty, or hidden already.
    init?(_ value: Bytes, named name: String, in field: FieldPath, because cause: DoubtCause) {
        guard !value.isEmpty, !Placeholder.occurs(in: value) else { return nil }
        // The value is copied, so that a doubt does not keep its whole body alive.
        self.value = Bytes([UInt8](value))
        self.name = name
        self.field = field
        self.cause = cause
    }

    /// Whether it is a hash that names its algorithm, a link, a path, a host or a file.
    private static func saysItIsPublic(_ value: Bytes) -> Bool {
        let start = Bytes(value.prefix(Words.shortestDistinctive).map(\.lowercased))
        if DoubtWords.publicPrefixes.contains(where: { start.hasPrefix($0) }) || value.find("://") != nil {
            return true
        }
        let pieces = value.ranges(separatedBy: .slash).map(value.slice)
        let isBase64 = value.hasSuffix("=") || value.contains(.plus)
        if pieces.count > 1, !isBase64,
            pieces.count(where: { $0.count > 3 && Words.isOrdinaryWord($0) }) >= (pieces.count > 4 ? 2 : 1)
        {
            return true
        }
        guard let dot = value.lastIndex(of: .dot) else { return false }
        let ending = value.slice(from: dot + 1)
        return (2...5).contains(ending.count) && ending[0].isLowercase
            && ending.allSatisfy { $0.isLowercase || $0.isDigit }
    }

    /// Whether it is like `cus_NffrFeUfNV2Hib` or `chatcmpl-9x…`, with a prefix that does not call it a key.
    private static func isPrefixedID(_ value: Bytes) -> Bool {
        let prefix = TextForm.publicPrefix(of: value)
        let wordEnd = value.skip(from: 0, while: \.isLowercase)
        guard (2...longestID.prefix).contains(wordEnd), wordEnd < value.count, value[wordEnd].isOne(of: "_-") else {
            return false
        }
        let rest = value.slice(from: max(prefix.count, wordEnd + 1))
        let words = value.slice(0..<value.count - rest.count).string
        return rest.count <= longestID.rest && rest.allSatisfy(\.isAlphanumeric)
            && !DoubtWords.keyPrefixes.occurs(in: words)
    }

    private static func hasFormOfID(_ value: Bytes) -> Bool {
        // A blockchain's addresses and hashes start so.
        if value.hasPrefix("0x") { return true }
        if value.count == objectIDLength { return value.allSatisfy { $0.hexValue != nil } }
        return value.count == ulidLength && value.hasPrefix("0") && !value.contains(where: \.isLowercase)
    }
}

extension FieldValue {
    /// Whether it is what a store of secrets holds, given that its route is such a store.
    var isStoredContent: Bool {
        guard field.part == .body, !value.isEmpty, Timestamp.whole(value) == nil else { return false }
        let keys = field.keys
        guard let name = keys.last else { return false }
        if DoubtWords.payloads.contains(name) { return true }
        guard keys.count > 1, DoubtWords.payloads.contains(keys[keys.count - 2]) else { return false }
        return !DoubtWords.descriptions.ends(name)
    }

    /// Whether its field has a number or a word such as `params` for a name, or none.
    var isNameless: Bool {
        guard field.part == .body || field.part == .events else { return false }
        guard let name = field.name else { return !field.steps.isEmpty }
        return name.utf8.allSatisfy(\.isDigit) || DoubtWords.nameless.contains(name)
    }
}
