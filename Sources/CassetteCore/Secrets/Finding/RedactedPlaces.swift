/// The fields of a message's lists in which some element has a placeholder.
struct RedactedLists {
    private(set) var byField: [FieldPath: (name: String, plainValues: Set<Bytes>)] = [:]

    init(_ message: some HTTPMessage) {
        var plain: [(field: FieldPath, value: Bytes)] = []
        message.forEachFieldValue(withLiterals: false) { leaf in
            guard case let field = leaf.field.withoutIndices, field != leaf.field || field.hasImplicitLists else {
                return
            }
            if let placeholder = Placeholder.whole(leaf.value) {
                byField[field] = (placeholder.name, [])
            } else {
                plain.append((field, leaf.value))
            }
        }
        for (field, value) in plain where !byField.isEmpty { byField[field]?.plainValues.insert(value) }
    }
}

/// The objects of a message in which some key is a placeholder.
struct RedactedKeys {
    private var byObject: [[FieldPath.Step]: (name: String, plainKeys: Set<String>)] = [:]

    init(_ message: some HTTPMessage) {
        var fields: [FieldPath] = []
        message.forEachFieldValue { fields.append($0.field) }
        for field in fields {
            for case (let depth, .key(let key)) in field.steps.enumerated() where key.hasPrefix("REDACTED_") {
                byObject[Array(field.steps[..<depth])] = Placeholder.whole(Bytes(key)).map { ($0.name, []) }
            }
        }
        for field in fields where !byObject.isEmpty {
            for case (let depth, .key(let key)) in field.steps.enumerated() {
                byObject[Array(field.steps[..<depth])]?.plainKeys.insert(key)
            }
        }
    }

    /// The key in a live field that may stand where the recording has a placeholder, with that placeholder's name.
    func secret(in field: FieldPath) -> (name: String, key: Bytes)? {
        guard !byObject.isEmpty else { return nil }
        for case (let depth, .key(let key)) in field.steps.enumerated() {
            guard let object = byObject[Array(field.steps[..<depth])], !object.plainKeys.contains(key),
                Words.looksGenerated(Bytes(key)) || key.includes("@")
            else { continue }
            return (object.name, Bytes(key))
        }
        return nil
    }
}

extension FieldPath {
    /// The field with no array indices, which is the same for a single value and for each element of a list.
    var withoutIndices: FieldPath { removingIndices { _ in true } }

    /// The field in a form that is the same for a single value and for the first element of a list.
    var withoutFirstIndices: FieldPath { folded.removingIndices { $0 == 0 } }

    private func removingIndices(where test: (Int) -> Bool) -> FieldPath {
        var copy = self
        copy.steps.removeAll { if case .index(let index) = $0 { part != .path && test(index) } else { false } }
        return copy
    }
}
