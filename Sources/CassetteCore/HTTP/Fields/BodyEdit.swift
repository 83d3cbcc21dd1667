/// Sets or removes one field of a body, in any format. Every other byte stays, except for the lengths around it.
package struct BodyEdit: Sendable {
    private let field: FieldPath
    /// The new value, or nil to remove the field.
    private let value: JSONValue?

    package init(_ field: FieldPath, value: JSONValue?) {
        self.field = field
        self.value = value
    }

    /// Returns the splices on the message's body. There are none if it has no place for the field.
    package func splices(for message: some HTTPMessage) -> [Splice] {
        let bytes = message.body.bytes
        let json = try? JSONValue(parsing: bytes)
        guard let tree = json.map({ .json($0, offset: 0) }) ?? ParsedBody(of: message).tree else { return [] }
        // The rule alone says where the walk is. The cursor starts at a named field, since only such a string is read as
        // a document, and an edit must reach into a body that is one string.
        let root = BodyCursor(tree, in: bytes, at: field)
        return splices(at: root, rule: FieldSet([field]).cursor(field.side, field.part))
    }

    private func splices(at cursor: BodyCursor, rule: FieldCursor) -> [Splice] {
        rule.isNamed ? setting(cursor) : splices(below: cursor, rule: rule)
    }

    private func splices(below cursor: BodyCursor, rule: FieldCursor) -> [Splice] {
        guard !rule.tails.isEmpty else { return [] }
        if let inner = cursor.embedded ?? cursor.document {
            return cursor.writingBack(splices(below: inner, rule: rule), madeIn: inner)
        }
        if let container = cursor.container { return splices(in: container, at: cursor, rule: rule) }
        var found: [Splice] = []
        cursor.forEachChild { steps, child in found += splices(at: child, rule: rule.advanced(along: steps)) }
        return found
    }

    private func splices(in container: BodyContainer, at cursor: BodyCursor, rule outer: FieldCursor) -> [Splice] {
        var rule = outer
        rule.hasImplicitLists = container.kind.hasImplicitLists
        var found: [Splice] = []
        var removed: [Int] = []
        for (index, steps) in container.steps.enumerated() {
            let child = container.children[index]
            let inner = rule.advanced(along: steps)
            guard inner.atOnlyElement(of: FieldPath(field.side, field.part, steps)).isNamed || inner.isNamed else {
                found += splices(below: cursor.child(child.node, by: steps), rule: inner)
                continue
            }
            // An array takes the place of all the elements of one name, so it is written at the first of them.
            let isReplacedByArray =
                value?.kind == .array && steps.count > 1 && steps[1] != .index(0) && field.steps.last == steps[0]
            guard let value, !isReplacedByArray else {
                removed.append(index)
                continue
            }
            if let replaced = container.syntax.replacing(child, with: value, in: cursor.text) { found.append(replaced) }
        }
        var count = container.children.count - removed.count
        if let value, let name = missingName(in: container, at: rule),
            let added = container.syntax.adding(name, value: value, in: cursor.text)
        {
            found.append(added)
            count += 1
        }
        if count != container.children.count, let head = container.syntax.stating(count: count) { found.append(head) }
        return found + container.syntax.removing(Set(removed), of: container.children)
    }

    /// The last name of the field, if the container is where it belongs and does not have it.
    private func missingName(in container: BodyContainer, at cursor: FieldCursor) -> String? {
        guard case .key(let name)? = field.steps.last, !field.steps.contains(.anyDepth), container.kind != .list else {
            return nil
        }
        let isHere = cursor.tails.contains {
            $0 == [.key(name)] || cursor.hasImplicitLists && $0.count == 2 && $0.first?.accepts(.index(0)) == true
        }
        return isHere && !container.children.contains { $0.name == name } ? name : nil
    }

    /// Sets a value whose parent cannot write children, such as a parameter of a form.
    private func setting(_ cursor: BodyCursor) -> [Splice] {
        guard let value else { return [] }
        if case .json(let json, let offset) = cursor.node {
            return [Splice(json.range.shifted(by: offset), with: value.raw)]
        }
        if let inner = cursor.embedded { return cursor.writingBack(setting(inner), madeIn: inner) }
        if let old = cursor.value { return [old.splice(value.content)] }
        var found: [Splice] = []
        cursor.forEachChild { steps, child in
            let isOwnValue = steps.isEmpty
            if isOwnValue { found += setting(child) }
        }
        return found
    }
}
