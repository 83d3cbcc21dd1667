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
        let body = ParsedBody(of: message)
        let cursor = FieldSet([field]).cursor(field.side, field.part)
        guard let tree = (try? JSONValue(parsing: body.bytes)).map({ .json($0, offset: 0) }) ?? body.tree else {
            return []
        }
        return cursor.isNamed
            ? setting(tree, in: body.bytes) : splices(below: tree, in: body.bytes, at: cursor, stringDepth: 0)
    }

    private func splices(below node: BodyNode, in text: Bytes, at cursor: FieldCursor, stringDepth: Int) -> [Splice] {
        func edit(_ range: Range<Int>, _ spelling: Spelling, inner: BodyNode?) -> [Splice] {
            let outer = FieldValue(field, in: text, at: range, spelling: spelling)
            guard let tree = inner ?? outer.document(depth: stringDepth) else { return [] }
            let edits = splices(
                below: tree, in: outer.value, at: cursor, stringDepth: stringDepth + (inner == nil ? 1 : 0))
            return edits.isEmpty ? [] : [outer.splice(outer.value.applying(edits))]
        }
        guard !cursor.tails.isEmpty else { return [] }
        switch node {
        case .value(let range, let spelling): return edit(range, spelling, inner: nil)
        case .embedded(let range, let spelling, let inner): return edit(range, spelling, inner: inner)
        case .json(let json, let offset):
            guard json.isContainer else {
                return json.kind == .string ? edit(json.range.shifted(by: offset), .jsonString, inner: nil) : []
            }
            return splices(in: BodyContainer(json, offset: offset), text: text, at: cursor, stringDepth: stringDepth)
        case .container(let container): return splices(in: container, text: text, at: cursor, stringDepth: stringDepth)
        case .constant, .headers, .object, .array, .events:
            return node.children.flatMap { steps, child in
                let inner = steps.reduce(cursor) { $0.advanced(by: $1) }
                return inner.isNamed
                    ? setting(child, in: text) : splices(below: child, in: text, at: inner, stringDepth: stringDepth)
            }
        }
    }

    private func splices(in container: BodyContainer, text: Bytes, at outer: FieldCursor, stringDepth: Int) -> [Splice]
    {
        var cursor = outer
        cursor.hasImplicitLists = container.kind.hasImplicitLists
        var found: [Splice] = []
        var removed: [Int] = []
        for (index, steps) in container.steps.enumerated() {
            let child = container.children[index]
            let inner = steps.reduce(cursor) { $0.advanced(by: $1) }
            guard inner.atOnlyElement(of: FieldPath(field.side, field.part, steps)).isNamed || inner.isNamed else {
                found += splices(below: child.node, in: text, at: inner, stringDepth: stringDepth)
                continue
            }
            // An array takes the place of all the elements of one name, so it is written at the first of them.
            let isReplacedByArray =
                value?.kind == .array && steps.count > 1 && steps[1] != .index(0) && field.steps.last == steps[0]
            guard let value, !isReplacedByArray else {
                removed.append(index)
                continue
            }
            found += container.syntax.replacing(child, with: value, in: text).map { [$0] } ?? []
        }
        var count = container.children.count - removed.count
        if let value, let name = missingName(in: container, at: cursor),
            let added = container.syntax.adding(name, value: value, in: text)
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
    private func setting(_ node: BodyNode, in text: Bytes) -> [Splice] {
        guard let value else { return [] }
        switch node {
        case .json(let json, let offset): return [Splice(json.range.shifted(by: offset), with: value.raw)]
        case .value(let range, let spelling):
            return [Splice(range, with: spelling.encode(value.content, text.slice(range)))]
        case .embedded(let range, let spelling, let inner):
            let outer = FieldValue(field, in: text, at: range, spelling: spelling)
            let edits = setting(inner, in: outer.value)
            return edits.isEmpty ? [] : [outer.splice(outer.value.applying(edits))]
        default: return node.children.filter(\.steps.isEmpty).flatMap { setting($0.node, in: text) }
        }
    }
}
