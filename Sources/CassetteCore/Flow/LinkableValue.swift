/// A value in a message that might be linked. It is a field's whole value, or a part of a URL inside one.
struct LinkableValue {
    struct Place: Hashable {
        let field: FieldPath
        let inner: FieldPath?

        /// The same place in any element of an array.
        var general: Place { Place(field: field.anyElement, inner: inner) }
    }

    let place: Place
    /// A redacted JWT is reduced to its placeholder, because its claims differ between logins.
    let value: Bytes
    let idKinds: Set<String>

    /// Shows each linkable value of a message to `change`, and puts in the values that it returns.
    /// - Parameters:
    ///   - inText: Gives further splices on a value that was not replaced whole.
    ///   - mayMatter: A quick test of the value alone. One that fails it is not shown.
    @discardableResult
    static func rewriting<Message: HTTPMessage>(
        _ message: Message, url: HTTPURL, _ change: (LinkableValue) -> Bytes?,
        inText: (FieldValue) -> [Splice] = { _ in [] }, mayMatter: (Bytes) -> Bool = { _ in true }
    )
        -> Message?
    {
        message.rewritingFieldValues { leaf in
            guard LinkCriteria.isLinkable(leaf) else { return nil }
            func changed(_ part: FieldValue, isInner: Bool) -> Bytes? {
                let value = Placeholder.withoutClaims(part.value)
                guard mayMatter(value) else { return nil }
                let idKinds =
                    value.count < Words.shortestDistinctive
                    ? LinkCriteria.idKinds(of: part, in: isInner ? leaf.value : url.text, url: url) : []
                guard value.count >= Words.shortestDistinctive || !idKinds.isEmpty else { return nil }
                let place = Place(field: leaf.field.folded, inner: isInner ? part.field : nil)
                return change(LinkableValue(place: place, value: value, idKinds: idKinds))
            }
            if let whole = changed(leaf, isInner: false) {
                return leaf.splice(leaf.field.part == .cookie ? whole.cookieEncoded : whole)
            }
            guard !leaf.holdsDocument else { return nil }
            var splices = collectSplices({ changed($0, isInner: true).map($0.splice) }) {
                leaf.forEachInner(paths: true, $0)
            }
            for splice in inText(leaf) { splices.append(splice) }
            if leaf.spelling.holdsUnknownBytes { splices = splices.filter(\.keepsLength) }
            return splices.isEmpty ? nil : leaf.splice(leaf.value.applying(splices))
        }
    }

    static func all(
        in message: some HTTPMessage, url: HTTPURL, where isWanted: (LinkableValue) -> Bool = { _ in true },
        mayMatter: (Bytes) -> Bool = { _ in true }
    )
        -> [LinkableValue]
    {
        var all: [LinkableValue] = []
        func collect(_ value: LinkableValue) -> Bytes? {
            if isWanted(value) { all.append(value) }
            return nil
        }
        rewriting(message, url: url, collect, mayMatter: mayMatter)
        return all
    }

    /// Whether two equal values mean the same thing. Short ones do only if their names match.
    func hasSameMeaning(as other: LinkableValue) -> Bool {
        value.count >= Words.shortestDistinctive && other.value.count >= Words.shortestDistinctive
            || idKinds.isEmpty || other.idKinds.isEmpty || !idKinds.isDisjoint(with: other.idKinds)
    }
}
