/// Finds the values of one body that are named by a value beside them, as in `{"name": "DB_PASSWORD", "value": …}`.
struct SecretPairs {
    private static let signNames: NameSet = NameSet(Set(SecretWords.signs.flatMap { [$0.field, $0.names] }))
    /// The keys that matter here have these lengths, so no other key is folded.
    private static let lengths: ClosedRange<Int> = 3...15
    /// A longer text is content, and names nothing.
    private static let longestLabel: Int = 200
    private var labels: [[FieldPath.Step]: String] = [:]
    private var labelKeys: [[FieldPath.Step]: String] = [:]
    private var signed: [[FieldPath.Step]: [String: String]] = [:]
    /// Each value that may have a label, with the label that came before it, if any did.
    private var values: [(leaf: FieldValue, name: String, parent: [FieldPath.Step], label: String?)] = []

    mutating func add(_ leaf: FieldValue) {
        guard leaf.field.part == .body || leaf.field.part == .events else { return }
        // The text of an XML element is named by that element's attribute.
        if leaf.field.hasImplicitLists, let label = labels[leaf.field.steps] {
            values.append((leaf, "", leaf.field.steps, label))
        }
        guard let key = leaf.field.name else { return }
        // A form has the whole path in one name, as in `Parameters.member.1.ParameterKey`.
        let dot = leaf.isParameter ? key.lastIndex(where: { $0 == "." || $0 == "[" }) : nil
        let spelled = dot.map { String(key[$0...].dropFirst()) } ?? key
        guard Self.lengths.contains(spelled.utf8.count), case let name = Words.folded(spelled), Self.isKnown(name),
            let position = leaf.field.steps.lastIndex(of: .key(key))
        else { return }
        let parent = Array(leaf.field.steps[..<position]) + (dot.map { [.key(String(key[..<$0]))] } ?? [])
        for sign in SecretWords.signs where sign.field == name && (sign.value ?? leaf.value) == leaf.value {
            signed[parent, default: [:]][sign.names] = sign.label
        }
        if SecretWords.labels.contains(name) {
            let label = leaf.raw.count <= Self.longestLabel ? leaf.value.string : ""
            // An object may have a name and a type. In XML one element may also hold many pairs, each under one key.
            let isSecond = labelKeys[parent].map { $0 != name } ?? false
            if !isSecond || SecretNames.verdict(forName: label) != .plain {
                labels[parent] = label
                labelKeys[parent] = name
            }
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
            // Where a key repeats, each label names the value after it. Elsewhere a label may stand anywhere.
            let label = leaf.field.hasImplicitLists ? earlier ?? labels[parent] : labels[parent]
            return (signed[parent]?[name] ?? (isValue ? label : nil)).map { (leaf, $0) }
        }
    }
}
