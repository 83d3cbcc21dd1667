/// What counts in matching a request, in one order and one spelling.
struct MatchKey {
    struct Term {
        var field: FieldPath
        let value: Bytes
        /// How a number, a boolean, null or an empty container was spelled. It is nil for text.
        let literal: Bytes?
        /// Whether it describes a form, such as the order of children. It is shown only if no value differs.
        var isSecondary: Bool = false

        var shown: String {
            literal?.string ?? (value.isUTF8 ? JSONString.quote(value).string : value.sizeAndFingerprint)
        }
        /// The value as the client wrote it.
        var text: Bytes { literal ?? value }
    }

    /// A value, or a part of one, that does not count. The API may have echoed it.
    struct FreeValue {
        var field: FieldPath
        let value: Bytes
    }

    /// A field in which two keys differ. A side that lacks the field has no term.
    typealias Mismatch = (field: FieldPath, old: Term?, new: Term?)

    var terms: [Term] = []
    var freeValues: [FreeValue] = []

    init(_ request: HTTPRequest, rules: Rules) {
        self = MatchKeyBuilder(request, rules: rules).key
    }

    init() {}

    /// Whether only the method and the URL of the request count in matching.
    static func isBare(_ request: HTTPRequest, rules: Rules) -> Bool {
        rules[.watch].isEmpty && request.body.isEmpty && !request.headers.contains(where: KnownFields.namesOperation)
    }

    /// The fields whose values hold a placeholder.
    var placeholderFields: Set<FieldPath> { Set(terms.lazy.filter { Placeholder.occurs(in: $0.value) }.map(\.field)) }

    /// The key of a request without the headers that name its operation, which a cassette written by hand may lack.
    var withoutOperationHeaders: MatchKey {
        var key = self
        key.terms.removeAll { term in
            guard term.field.part == .header, let name = term.field.name else { return false }
            return name != "range" && KnownFields.namesOperation(Header(name, ""))
        }
        return key
    }

    /// Returns bytes that are equal for two requests exactly when they match, apart from the values of the masked
    /// fields.
    ///
    /// Negative numbers mark a key's length and the end of a field, so that they cannot be confused with an index.
    func bytes(masking masked: Set<FieldPath> = []) -> Bytes {
        var key: [UInt8] = []
        key.reserveCapacity(256)
        func append(_ number: Int) { withUnsafeBytes(of: number) { key.append(contentsOf: $0) } }
        for term in terms {
            key.append(text: term.field.part.rawValue)
            for step in term.field.steps {
                if case .key(let name) = step {
                    append(-2 - name.utf8.count)
                    key.append(text: name)
                } else if case .index(let index) = step {
                    append(index)
                }
            }
            append(-1)
            guard masked.isEmpty || !masked.contains(term.field) || term.isSecondary else { continue }
            append(term.value.count * 2 + (term.literal == nil ? 0 : 1))
            key.append(term.value)
        }
        return Bytes(key)
    }

    func values(of fields: Set<FieldPath>) -> [Bytes] {
        fields.isEmpty ? [] : terms.filter { fields.contains($0.field) && !$0.isSecondary }.map(\.value)
    }

    /// The terms in which `incoming` does not match this recording.
    func mismatches(with incoming: MatchKey, plainValues: Bool = true) -> [Mismatch] {
        let inValues = Self.mismatches(
            terms.filter { !$0.isSecondary }, incoming.terms.filter { !$0.isSecondary }, plainValues: plainValues)
        // A child that only one side has changes the order too, which would say nothing new.
        guard inValues.isEmpty else { return inValues }
        return Self.mismatches(
            terms.filter(\.isSecondary), incoming.terms.filter(\.isSecondary), plainValues: plainValues)
    }

    private static func mismatches(_ terms: [Term], _ incoming: [Term], plainValues: Bool) -> [Mismatch] {
        var others = Dictionary(grouping: incoming, by: \.field).mapValues { $0[...] }
        var found: [Mismatch] = []
        for term in terms {
            let other = others[term.field]?.popFirst()
            let isSameKind = (term.literal == nil) == (other?.literal == nil) || Placeholder.occurs(in: term.value)
            if let other, isSameKind, Placeholder.accepts(term.value, other.value, plainValues: plainValues) {
                continue
            }
            found.append((term.field, term, other))
        }
        return found + incoming.compactMap { others[$0.field]?.popFirst() }.map { ($0.field, nil, $0) }
    }

    /// Why `incoming` does not match this recording. It is empty if it does match.
    func differences(to incoming: MatchKey, plainValues: Bool = true) -> [Difference] {
        mismatches(with: incoming, plainValues: plainValues).map { field, old, new in
            Difference(field, old == nil ? .added : new == nil ? .removed : .changed, old: old?.shown, new: new?.shown)
        }
    }
}
