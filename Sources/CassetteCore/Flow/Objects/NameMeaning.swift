/// What the words of a field, a path or an operation say about a value.
package enum NameMeaning {
    /// The words of a name, in lower case and in the singular.
    static func words(of name: String) -> [String] {
        Words.split(name).map(Words.singular)
    }

    package static func role(ofName words: [String]) -> Mention.Role {
        guard let last = words.last else { return .unknown }
        if words.contains(where: ObjectWords.formProofs.contains) { return .credential }
        if ObjectWords.ids.contains(last) { return .id }
        if ObjectWords.handles.contains(last) { return .handle }
        if ObjectWords.measures.contains(last) { return .measure }
        let lists = [ObjectWords.credentials, ObjectWords.proofs, ObjectWords.validators]
        if lists.contains(where: { $0.contains(last) }) { return .credential }
        return .unknown
    }

    /// The kind of thing that a name speaks of, such as `user` for `users` and for `createUser`. It is nil for a verb
    /// alone, and for an id. A verb in the plural is a noun, as in `filters`.
    static func kind(namedBy name: String) -> String? {
        var stem = name
        if let (before, after) = name.cut(at: .dot), after == "json" || after == "xml" { stem = before }
        guard !stem.utf8.contains(where: \.isDigit) else { return nil }
        let nouns = Words.split(stem).filter { !isVerb($0) }
        guard let first = nouns.first else { return nil }
        let rest = nouns.dropFirst().prefix { !ObjectWords.afterKind.contains($0) }
        return ([first] + rest).map(Words.singular).joined()
    }

    /// The same, but a verb alone stands for itself, so that `/upload` and `/upload/7` are about one thing.
    static func kindOrVerb(namedBy name: String) -> String {
        kind(namedBy: name) ?? words(of: name).joined()
    }

    /// What the last segment of a path that is no id speaks of.
    static func lastKind(inPath path: Bytes) -> String? {
        guard let segment = Route.segments(of: path).last(where: { !Words.hasDigit($0) }) else { return nil }
        return kindOrVerb(namedBy: segment.string.cut(at: .dot)?.before ?? segment.string)
    }

    /// Whether a name ends in a plural. `status`, `address` and `analysis` do not.
    static func isPlural(_ name: String) -> Bool {
        name.hasSuffix("s") && !["us", "ss", "sis"].contains(where: name.hasSuffix)
    }

    private static func isVerb(_ word: String) -> Bool {
        ObjectWords.creating.contains(word) || ObjectWords.changing.contains(word)
            || ObjectWords.lookingUp.contains(word)
    }
}
