/// Which values a response may hand out for later requests to send back.
enum LinkCriteria {
    /// A shorter value is carried only as an ETag, or as an id under a matching name.
    static let shortest: Int = 8

    /// Headers whose values are the client's or the server's own, however often they are equal.
    private static let ownHeaders: Set<String> = [
        "accept", "accept-language", "accept-charset", "accept-encoding", "cache-control", "connection", "content-type",
        "content-language", "content-length", "date", "host", "origin", "pragma", "referer", "server", "user-agent",
        "vary", "access-control-allow-origin",
    ]
    private static let validators: [String] = ["ETag", "If-None-Match", "If-Match"]
    private static let handleWords: [String] = [
        "cursor", "token", "next", "after", "slug", "key", "etag", "marker", "handle",
    ]

    static func isLinkable(_ leaf: FieldValue) -> Bool {
        !leaf.raw.isEmpty && !(leaf.isLiteral && !leaf.isNumber)
            && !(leaf.field.part == .header && ownHeaders.contains(leaf.field.name?.lowercased() ?? ""))
    }

    static func isIDName(_ name: String) -> Bool {
        guard name.utf8.suffix(3).contains(where: { $0.lowercased == UInt8(ascii: "d") }) else { return false }
        let name = NamedSecrets.placeholderName(name)
        return name == "ID" || name == "IDS" || name.hasSuffix("_ID") || name.hasSuffix("_IDS")
    }

    /// Whether a long value is a handle, and not a word that a path and a body merely share, like "products".
    static func isHandle(_ value: Bytes, name: String?) -> Bool {
        guard value.allSatisfy({ $0.isLetter || $0.isOne(of: "-_ ") }), value.count < 20, !Placeholder.occurs(in: value)
        else { return true }
        return name.map { isIDName($0) || handleWords.contains(where: $0.lowercased().includes) } ?? false
    }

    /// What an id is an id of: `order` for `order_id`, for `order.id`, for `id` at `/orders`, and after `/orders/`.
    /// - Parameter text: What the slot stands in.
    static func subjects(of leaf: FieldValue, in text: @autoclosure () -> Bytes, url: HTTPURL) -> Set<String> {
        if leaf.field.part == .path {
            return Set([lastWord(of: text().slice(from: 0, to: leaf.range.lowerBound))].compactMap { $0 })
        }
        guard let name = leaf.field.name else { return [] }
        if leaf.field.part == .header, validators.contains(where: name.equalsIgnoringCase) { return ["etag"] }
        guard isIDName(name) else { return [] }
        let keys = leaf.field.keys
        let words = NamedSecrets.placeholderName(name).lowercased().split(separator: "_").dropLast().joined()
        guard words.isEmpty else { return [singular(words)] }
        let parent = keys.dropLast().last.map { singular(SecretNames.folded($0)) }
        let isWrapper = parent.map(["data", "item", "result", "node", "value", "record"].contains) ?? true
        return Set([parent, isWrapper ? "id" : nil, isWrapper ? lastWord(of: url.path) : nil].compactMap { $0 })
    }

    private static func lastWord(of path: Bytes) -> String? {
        let word = path.ranges(separatedBy: .slash).map(path.slice).last {
            !$0.isEmpty && !$0.contains(where: \.isDigit)
        }
        return word.map { singular(SecretNames.folded($0.string.cut(at: .dot)?.before ?? $0.string)) }
    }

    private static func singular(_ word: String) -> String {
        word.hasSuffix("ies") ? word.dropLast(3) + "y" : word.hasSuffix("s") ? String(word.dropLast()) : word
    }
}
