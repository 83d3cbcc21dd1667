/// A value in a message that might be linked. It is a field's whole value, or a part of a URL inside one.
package struct LinkableValue {
    package struct Place: Hashable {
        package let field: FieldPath
        package let inner: FieldPath?

        /// The same place in any element of an array.
        package var general: Place { Place(field: field.anyElement, inner: inner) }
    }

    package let place: Place
    /// A redacted JWT is reduced to its placeholder, because its claims differ between logins.
    package let value: Bytes
    package let idKinds: Set<String>

    /// Shows each linkable value of a message to `change`, and puts in the values that it returns.
    package static func rewriting<Message: HTTPMessage>(
        _ message: Message, url: HTTPURL, _ change: (LinkableValue) -> Bytes?
    )
        -> Message?
    {
        message.rewritingFieldValues { leaf in splice(in: leaf, url: url, change) }
    }

    /// Shows `change` a field's whole value, and then the values inside it.
    /// - Parameters:
    ///   - inText: Gives further splices on a value that was not replaced whole.
    ///   - mayMatter: A quick test of the value alone. One that fails it is not shown.
    static func splice(
        in leaf: FieldValue, url: HTTPURL?, _ change: (LinkableValue) -> Bytes?,
        inText: (FieldValue) -> [Splice] = { _ in [] }, mayMatter: (Bytes) -> Bool = { _ in true }
    ) -> Splice? {
        guard LinkCriteria.isLinkable(leaf) else { return nil }
        func changed(_ part: FieldValue, isInner: Bool) -> Bytes? {
            let value = Placeholder.withoutClaims(part.value)
            guard mayMatter(value) else { return nil }
            var idKinds: Set<String> = []
            if value.count < Words.shortestDistinctive {
                guard let url else { return nil }
                idKinds = LinkCriteria.idKinds(of: part, in: isInner ? leaf.value : url.text, url: url)
                if idKinds.isEmpty { return nil }
            }
            let place = Place(field: leaf.field.folded, inner: isInner ? part.field : nil)
            return change(LinkableValue(place: place, value: value, idKinds: idKinds))
        }
        if let whole = changed(leaf, isInner: false) {
            return leaf.splice(leaf.field.part == .cookie ? whole.cookieEncoded : whole)
        }
        guard !leaf.holdsDocument else { return nil }
        var splices = collectSplices({ inner in changed(inner, isInner: true).map(inner.splice) }) { visit in
            leaf.forEachInner(paths: true, visit)
        }
        splices += inText(leaf)
        if leaf.spelling.holdsUnknownBytes { splices = splices.filter(\.keepsLength) }
        return splices.isEmpty ? nil : leaf.splice(leaf.value.applying(splices))
    }

    /// The linkable values of one field.
    static func all(in leaf: FieldValue, url: HTTPURL, mayMatter: (Bytes) -> Bool) -> [LinkableValue] {
        var all: [LinkableValue] = []
        func collect(_ value: LinkableValue) -> Bytes? {
            all.append(value)
            return nil
        }
        _ = splice(in: leaf, url: url, collect, mayMatter: mayMatter)
        return all
    }

    package static func all(
        in message: some HTTPMessage, url: HTTPURL, where isWanted: (LinkableValue) -> Bool = { _ in true }
    )
        -> [LinkableValue]
    {
        var found: [LinkableValue] = []
        message.forEachFieldValue { leaf in found += all(in: leaf, url: url) { _ in true }.filter(isWanted) }
        return found
    }

    /// Whether two equal values mean the same thing. Short ones do only if their names match.
    package func hasSameMeaning(as other: LinkableValue) -> Bool {
        if min(value.count, other.value.count) >= Words.shortestDistinctive { return true }
        return mayBeID(ofKinds: other.idKinds)
    }

    package func mayBeID(ofKinds kinds: Set<String>) -> Bool {
        idKinds.isEmpty || kinds.isEmpty || !idKinds.isDisjoint(with: kinds)
    }
}
