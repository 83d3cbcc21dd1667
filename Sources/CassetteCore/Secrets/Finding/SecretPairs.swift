/// Finds the values of one body that are named by a value beside them, as in `{"name": "DB_PASSWORD", "value": …}`.
struct SecretPairs {
    private static let signNames: NameSet = NameSet(Set(SecretWords.signs.flatMap { [$0.field, $0.names] }))
    /// The keys that matter here have these lengths, so no other key is folded.
    private static let lengths: ClosedRange<Int> = 3...15
    /// A longer text is content, and names nothing.
    private static let longestLabel: Int = 200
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
            Self.isKnown(name), let position = leaf.field.steps.lastIndex(of: .key(spelled))
        else { return }
        let parent = Array(leaf.field.steps[..<position])
        for sign in SecretWords.signs where sign.field == name && (sign.value ?? leaf.value) == leaf.value {
            signed[parent, default: [:]][sign.names] = sign.label
        }
        if SecretWords.labels.contains(name) {
            labels[parent] = leaf.raw.count <= Self.longestLabel ? leaf.value.string : ""
        } else {
            // A value may be wrapped once more, as in XML-RPC's `<value><string>`.
            let owner = parent.last == .key("value") && labels[parent] == nil ? Array(parent.dropLast()) : parent
            values.append((leaf, name, owner, labels[owner]))
        }
    }

    private static func isKnown(_ name: String) -> Bool {
        SecretWords.labels.contains(name) || SecretWords.labelledValues.contains(name) || signNames.contains(name)
    }

    var labelledValues: [(leaf: FieldValue, label: String)] {
        values.compactMap { leaf, name, parent, earlier in
            let isValue = name.isEmpty || SecretWords.labelledValues.contains(name)
            return (signed[parent]?[name] ?? (isValue ? earlier ?? labels[parent] : nil)).map { (leaf, $0) }
        }
    }
}
