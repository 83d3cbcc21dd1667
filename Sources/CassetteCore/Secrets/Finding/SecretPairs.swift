/// Finds the values of one body that are named by a value beside them, as in `{"name": "DB_PASSWORD", "value": …}`.
struct SecretPairs {
    private static let labelNames: Set<String> = [
        "name", "key", "parameterkey", "parametername", "optionname", "field", "header",
    ]
    private static let valueNames: Set<String> = [
        "value", "val", "string", "data", "content", "parametervalue", "stringvalue", "currentvalue", "values",
    ]
    /// Fields that show what the value beside them is: the field, its value if that matters, the field beside it, and
    /// the name to judge that one by.
    private static let signs: [(field: String, value: Bytes?, names: String, label: String)] = [
        ("type", "SecureString", "value", "secure_string"), ("type", "secret", "value", "secret"),
        ("policy", nil, "signature", "x-amz-signature"),
    ]
    private static let knownNames: NameSet = NameSet(
        labelNames.union(valueNames).union(signs.flatMap { [$0.field, $0.names] }))
    private static let lengths: ClosedRange<Int> = 3...15

    private var labels: [[FieldPath.Step]: String] = [:]
    private var signed: [[FieldPath.Step]: [String: String]] = [:]
    /// Each value that may have a label, with the label that came before it, if any did.
    private var values: [(leaf: FieldValue, name: String, parent: [FieldPath.Step], label: String?)] = []

    mutating func add(_ leaf: FieldValue) {
        guard leaf.field.part == .body || leaf.field.part == .events else { return }
        // The text of an XML element is named by that element's attribute.
        if leaf.field.hasImplicitLists, let label = labels[leaf.field.steps] {
            values.append((leaf, "", leaf.field.steps, label))
        }
        guard let spelled = leaf.field.name, Self.lengths.contains(spelled.utf8.count),
            case let name = Words.folded(spelled),
            Self.knownNames.contains(name), let position = leaf.field.steps.lastIndex(of: .key(spelled))
        else { return }
        let parent = Array(leaf.field.steps[..<position])
        for sign in Self.signs where sign.field == name && (sign.value ?? leaf.value) == leaf.value {
            signed[parent, default: [:]][sign.names] = sign.label
        }
        if Self.labelNames.contains(name) {
            labels[parent] = leaf.raw.count <= 200 ? leaf.value.string : ""
        } else {
            // A value may be wrapped once more, as in XML-RPC's `<value><string>`.
            let owner = parent.last == .key("value") && labels[parent] == nil ? Array(parent.dropLast()) : parent
            values.append((leaf, name, owner, labels[owner]))
        }
    }

    var labelledValues: [(leaf: FieldValue, label: String)] {
        values.compactMap { leaf, name, parent, earlier in
            let isValue = name.isEmpty || Self.valueNames.contains(name)
            return (signed[parent]?[name] ?? (isValue ? earlier ?? labels[parent] : nil)).map { (leaf, $0) }
        }
    }
}
