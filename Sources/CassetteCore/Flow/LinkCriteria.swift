/// Decides which values in a response may be ones that later requests send back.
enum LinkCriteria {
    /// The values of these headers are never linked, even if a request and a response share them.
    private static let ownHeaders: Set<String> = [
        "accept", "accept-language", "accept-charset", "accept-encoding", "cache-control", "connection", "content-type",
        "content-language", "content-length", "date", "host", "origin", "pragma", "referer", "server", "user-agent",
        "vary", "access-control-allow-origin",
    ]
    private static let validators: [String] = ["ETag", "If-None-Match", "If-Match"]
    private static let identifierWords: [String] = [
        "cursor", "token", "next", "after", "slug", "key", "etag", "marker", "handle",
    ]

    static func isLinkable(_ leaf: FieldValue) -> Bool {
        !leaf.raw.isEmpty && !(leaf.isLiteral && !leaf.isNumber)
            && !(leaf.field.part == .header && ownHeaders.contains(leaf.field.name?.lowercased() ?? ""))
    }

    static func isIDName(_ name: String) -> Bool {
        guard name != "id" else { return true }
        guard name.utf8.suffix(3).contains(where: { $0.lowercased == UInt8(ascii: "d") }) else { return false }
        let name = Words.placeholderName(name)
        return name == "ID" || name == "IDS" || name.hasSuffix("_ID") || name.hasSuffix("_IDS")
    }

    /// Whether a value identifies something, and is not just a word that a path and a body share, like "products".
    static func isIdentifier(_ value: Bytes, name: String?) -> Bool {
        guard value.allSatisfy({ $0.isLetter || $0.isOne(of: "-_ ") }), value.count < 20, !Placeholder.occurs(in: value)
        else { return true }
        return name.map { isIDName($0) || identifierWords.contains(where: $0.lowercased().includes) } ?? false
    }

    /// Returns the kinds of thing that an id may belong to. It gives `order` for `order_id`, for `order.id`, for `id`
    /// at `/orders`, and for the segment after `/orders/`.
    /// - Parameter text: The text that the value's range refers to.
    static func idKinds(of leaf: FieldValue, in text: @autoclosure () -> Bytes, url: HTTPURL) -> Set<String> {
        if leaf.field.part == .path {
            return Set([lastWord(of: text().slice(from: 0, to: leaf.range.lowerBound))].compactMap { $0 })
        }
        guard let name = leaf.field.name else { return [] }
        if leaf.field.part == .header, validators.contains(where: name.equalsIgnoringCase) { return ["etag"] }
        if leaf.field.part == .query, name == "state" { return ["state"] }
        guard isIDName(name) else { return [] }
        let keys = leaf.field.keys
        let words = Words.split(name).dropLast().joined()
        guard words.isEmpty else { return [Words.singular(words)] }
        let parent = keys.dropLast().last.map { Words.singular(Words.folded($0)) }
        let isWrapper = parent.map(["data", "item", "result", "node", "value", "record"].contains) ?? true
        return Set([parent, isWrapper ? "id" : nil, isWrapper ? lastWord(of: url.path) : nil].compactMap { $0 })
    }

    private static func lastWord(of path: Bytes) -> String? {
        let word = path.ranges(separatedBy: .slash).map(path.slice).last {
            !$0.isEmpty && !$0.contains(where: \.isDigit)
        }
        return word.map { Words.singular(Words.folded($0.string.cut(at: .dot)?.before ?? $0.string)) }
    }
}
