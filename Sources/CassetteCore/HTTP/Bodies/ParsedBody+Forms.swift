extension ParsedBody {
    /// The form of a value that has no tag and no type beyond those of JSON.
    private static let plainForm: String = "a plain value"

    /// For each field, what its values are beyond what their JSON shows, such as a tag of CBOR or a property list's date.
    /// The elements of a list share one field. A null has no form, since it may stand for any value.
    package var forms: [FieldPath: Set<String>] {
        guard let root = contentCursor else { return [:] }
        var found: [FieldPath: Set<String>] = [:]
        Self.addForms(at: root, form: Self.plainForm, to: &found)
        return found
    }

    /// - Parameter form: The form that the value's container gives it.
    private static func addForms(at cursor: BodyCursor, form: String, to found: inout [FieldPath: Set<String>]) {
        if cursor.json != nil || cursor.node.hasImplicitLists { return }
        if let inner = cursor.embedded { return addForms(at: inner, form: form, to: &found) }
        if case .object = cursor.node {
            let innerForm = CBORCodec.tags(ofOutermost: cursor.node) ?? form
            return cursor.forEachChild { _, child in addForms(at: child, form: innerForm, to: &found) }
        }
        let isNull = cursor.value.map { $0.isLiteral && $0.value == "null" } ?? false
        if !isNull { found[cursor.field.anyElement, default: []].insert(form) }
        guard let container = cursor.container else {
            return cursor.forEachChild { _, child in addForms(at: child, form: plainForm, to: &found) }
        }
        for (steps, child) in zip(container.steps, container.children) {
            addForms(at: cursor.child(child.node, by: steps), form: child.form ?? plainForm, to: &found)
        }
    }
}
