/// Decides which values in a response may be ones that later requests send back.
package enum LinkCriteria {
    /// The start of a link is looked for no further back than this, so that a long text takes linear time.
    static let longestLink: Int = 2000

    package static func isLinkable(_ leaf: FieldValue) -> Bool {
        if leaf.raw.isEmpty { return false }
        if leaf.isLiteral { return leaf.isNumber }
        return leaf.field.part != .header || !FlowWords.ownHeaders.contains(leaf.field.name ?? "")
    }

    static func isIDName(_ name: String) -> Bool {
        guard name != "id" else { return true }
        // Every value of a body is asked about, and this rules most names out.
        guard name.utf8.suffix(3).contains(where: { $0.lowercased == UInt8(ascii: "d") }) else { return false }
        return NameMeaning.role(ofName: NameMeaning.words(of: name)) == .id
    }

    /// Whether a value identifies something, and is not just a word that a path and a body share, like "products".
    package static func isIdentifier(_ value: Bytes, name: String?) -> Bool {
        guard Words.isPlain(value), !Placeholder.occurs(in: value) else { return true }
        guard let name else { return false }
        return isIDName(name) || FlowWords.identifiers.occurs(in: name)
    }

    /// Whether a value is too unusual to be equal to another by chance, wherever it stands.
    static func isDistinctive(_ value: Bytes) -> Bool {
        value.count >= Words.shortestDistinctive && isIdentifier(value, name: nil)
    }

    /// Returns the kinds of thing that an id may belong to. It gives `order` for `order_id`, for `order.id`, for `id`
    /// at `/orders`, and for the segment after `/orders/`.
    /// - Parameter text: The text that the value's range refers to.
    static func idKinds(of leaf: FieldValue, in text: @autoclosure () -> Bytes, url: HTTPURL) -> Set<String> {
        if leaf.field.part == .path {
            guard let kind = NameMeaning.lastKind(inPath: text().slice(0..<leaf.range.lowerBound)) else { return [] }
            return [kind]
        }
        guard let name = leaf.field.name else { return [] }
        if leaf.field.part == .header, FlowWords.validators.contains(name) { return ["etag"] }
        if leaf.field.part == .query, name == "state" { return ["state"] }
        let isHandle = leaf.field.side == .response && isOwnHandle(leaf, name: name)
        guard isHandle || isIDName(name) else { return [] }
        let qualifier = NameMeaning.words(of: name).dropLast().joined()
        guard qualifier.isEmpty else { return [qualifier] }
        var kinds: Set<String> = []
        if let parentKey = leaf.field.keys.dropLast().last {
            let parent = NameMeaning.kindOrVerb(namedBy: parentKey)
            guard ObjectWords.wrappers.contains(parent) else { return [parent] }
            kinds.insert(parent)
        }
        if let kind = NameMeaning.lastKind(inPath: url.path) { kinds.insert(kind) }
        if !isHandle { kinds.insert("id") }
        return kinds
    }

    /// Whether it is a thing's own number under another name than `id`, as a ticket's `number` or its `key` `OPS-7` is.
    private static func isOwnHandle(_ leaf: FieldValue, name: String) -> Bool {
        guard leaf.field.part == .body, ObjectWords.handles.contains(name) else { return false }
        let kind = Words.kind(of: leaf.value)
        return kind == .number || kind == .code && name != "name"
    }
}
