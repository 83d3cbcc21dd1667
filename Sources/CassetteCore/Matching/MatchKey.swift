/// What counts in matching a request, in one order and one spelling.
package struct MatchKey {
    package struct Term {
        package var field: FieldPath
        let value: Bytes
        /// How a number, a boolean, null or an empty container was spelled. It is nil for text.
        let literal: Bytes?
        /// Whether it describes a form, such as the order of children. It is shown only if no value differs.
        package var isSecondary: Bool = false
        /// The value with the claims of its hidden JWTs, if it has any.
        var withClaims: Bytes?

        var shown: String {
            literal?.string ?? (value.isUTF8 ? JSONString.quote(value).string : value.sizeAndFingerprint)
        }
        /// The value as the client wrote it.
        package var text: Bytes { literal ?? value }
    }

    /// A value, or a part of one, that does not count. The API may have echoed it.
    struct FreeValue {
        var field: FieldPath
        let value: Bytes
        /// It is nil if the value is not bound, as under a plain `ignore` rule.
        var kind: SentValue.Kind?
    }

    /// A field in which two keys differ. A side that lacks the field has no term.
    package typealias Mismatch = (field: FieldPath, old: Term?, new: Term?)

    package var terms: [Term] = []
    var freeValues: [FreeValue] = []
    package var clock: [Bytes: ClockDistance] = [:]

    package init(_ request: HTTPRequest, rules: Rules) {
        self = MatchKeyBuilder(request, rules: rules).key
    }

    init() {}

    /// Whether only the method and the URL of the request count in matching.
    static func isBare(_ request: HTTPRequest, rules: Rules) -> Bool {
        rules[.watch].isEmpty && request.body.isEmpty && !request.headers.contains(where: KnownFields.namesOperation)
    }

    /// The fields whose values hold a placeholder.
    var placeholderFields: Set<FieldPath> {
        Set(terms.lazy.filter { Placeholder.occursPlainOrInBase64(in: $0.value) }.map(\.field))
    }

    /// The fields whose values hold a clock value.
    package var clockFields: Set<FieldPath> {
        clock.isEmpty ? [] : Set(terms.lazy.filter { clock.masking($0.text) != $0.text }.map(\.field))
    }

    /// The key with a mark for every time in those fields.
    func maskingTimes(in fields: Set<FieldPath>) -> MatchKey {
        guard !fields.isEmpty else { return self }
        var key = self
        for (position, term) in terms.enumerated() where fields.contains(term.field) {
            let marks = Timestamp.all(in: term.text).map { Splice($0.range, with: "(\($0.formName))") }
            let text = term.text.applying(marks)
            key.terms[position] = Term(
                field: term.field, value: text, literal: term.literal == nil ? nil : text, isSecondary: term.isSecondary
            )
        }
        return key
    }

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
    package func bytes(masking masked: Set<FieldPath> = []) -> Bytes {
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
            var value = term.value
            if case let marked = clock.masking(term.text), marked != term.text { value = marked }
            append(value.count * 2 + (term.literal == nil ? 0 : 1))
            key.append(value)
        }
        return Bytes(key)
    }

    func values(of fields: Set<FieldPath>) -> [Bytes] {
        fields.isEmpty ? [] : terms.filter { fields.contains($0.field) && !$0.isSecondary }.map(\.value)
    }
}
