/// Decides which values in a response may be ones that later requests send back.
package enum LinkCriteria {
    /// Plain words of this length are more likely a token of letters than a word that two messages share.
    private static let shortestTokenOfLetters: Int = 20

    package static func isLinkable(_ leaf: FieldValue) -> Bool {
        if leaf.raw.isEmpty { return false }
        if leaf.isLiteral { return leaf.isNumber }
        return leaf.field.part != .header || !FlowWords.ownHeaders.contains(leaf.field.name ?? "")
    }

    static func isIDName(_ name: String) -> Bool {
        guard name != "id" else { return true }
        guard name.utf8.suffix(3).contains(where: { $0.lowercased == UInt8(ascii: "d") }) else { return false }
        guard let lastWord = Words.split(name).last else { return false }
        return ObjectWords.ids.contains(Words.singular(lastWord))
    }

    /// Whether a value identifies something, and is not just a word that a path and a body share, like "products".
    package static func isIdentifier(_ value: Bytes, name: String?) -> Bool {
        let isPlain = value.count < shortestTokenOfLetters && Words.kind(of: value) == .words
        guard isPlain, !Placeholder.occurs(in: value) else { return true }
        guard let name else { return false }
        return isIDName(name) || FlowWords.identifiers.occurs(in: name)
    }

    /// Returns the kinds of thing that an id may belong to. It gives `order` for `order_id`, for `order.id`, for `id`
    /// at `/orders`, and for the segment after `/orders/`.
    /// - Parameter text: The text that the value's range refers to.
    static func idKinds(of leaf: FieldValue, in text: @autoclosure () -> Bytes, url: HTTPURL) -> Set<String> {
        if leaf.field.part == .path {
            return Set([lastWord(of: text().slice(from: 0, to: leaf.range.lowerBound))].compactMap { $0 })
        }
        guard let name = leaf.field.name else { return [] }
        if leaf.field.part == .header, FlowWords.validators.contains(name) { return ["etag"] }
        if leaf.field.part == .query, name == "state" { return ["state"] }
        let isNumbered = leaf.field.side == .response && isOwnNumber(leaf, name: name)
        guard isNumbered || isIDName(name) else { return [] }
        let keys = leaf.field.keys
        let words = Words.split(name).dropLast().joined()
        guard words.isEmpty else { return [Words.singular(words)] }
        let parent = keys.dropLast().last.map { Words.singular(Words.folded($0)) }
        let isWrapper = parent.map(ObjectWords.wrappers.contains) ?? true
        var kinds = Set([parent].compactMap { $0 })
        if isWrapper, let last = lastWord(of: url.path) { kinds.insert(last) }
        if isWrapper, !isNumbered { kinds.insert("id") }
        return kinds
    }

    /// Whether it is a thing's own number under another name than `id`, as the `number` of a ticket is.
    private static func isOwnNumber(_ leaf: FieldValue, name: String) -> Bool {
        leaf.field.part == .body && leaf.value.allSatisfy(\.isDigit) && ObjectWords.handles.contains(name)
    }

    private static func lastWord(of path: Bytes) -> String? {
        let word = path.ranges(separatedBy: .slash).map(path.slice).last {
            !$0.isEmpty && !$0.contains(where: \.isDigit)
        }
        return word.map { Words.singular(Words.folded($0.string.cut(at: .dot)?.before ?? $0.string)) }
    }
}
