extension BodyNode {
    /// Shows each value to `change`, and returns the splices on `text` that it asks for.
    ///
    /// A string that holds a document is shown whole first. Its values follow, unless `change` returned a splice.
    func splices(
        in text: Bytes, under root: FieldPath, withLiterals: Bool = true, stringDepth: Int = 0,
        _ change: FieldValue.Change
    ) -> [Splice] {
        var field = root
        var found: [Splice] = []

        func descend(into outer: FieldValue, _ inner: BodyNode, stringDepth: Int) {
            let decoded = outer.value
            let edits = inner.splices(
                in: decoded, under: field, withLiterals: withLiterals, stringDepth: stringDepth, change)
            if !edits.isEmpty { found.append(outer.splice(decoded.applying(edits))) }
        }
        func visit(_ range: Range<Int>, _ spelling: Spelling) {
            var value = FieldValue(field, in: text, at: range, spelling: spelling)
            let document = value.document(depth: stringDepth)
            value.holdsDocument = document != nil
            if let splice = change(value) {
                if splice.replacement != value.raw { found.append(splice) }
            } else if let document {
                descend(into: value, document, stringDepth: stringDepth + 1)
            }
        }
        func walk(_ node: BodyNode) {
            switch node {
            case .value(let range, let spelling):
                if withLiterals || !spelling.isLiteral { visit(range, spelling) }
            case .json(let json, let offset):
                walk(json, offset: offset)
            case .embedded(let range, let spelling, let inner):
                descend(
                    into: FieldValue(field, in: text, at: range, spelling: spelling), inner, stringDepth: stringDepth)
            case .headers(let lines):
                for (header, range) in lines {
                    found += collectSplices(change) {
                        header.forEachFieldValue(in: text.slice(range), side: root.side, $0)
                    }
                    .map { $0.shifted(by: range.lowerBound) }
                }
            case .constant, .object, .array, .events, .container:
                if node.hasImplicitLists { field.hasImplicitLists = true }
                for (steps, child) in node.children {
                    field.steps += steps
                    walk(child)
                    field.steps.removeLast(steps.count)
                }
            }
        }
        func walk(_ value: JSONValue, offset: Int) {
            func descend(_ step: @autoclosure () -> FieldPath.Step, to child: JSONValue) {
                guard withLiterals || child.kind == .string || child.isContainer else { return }
                field.steps.append(step())
                walk(child, offset: offset)
                field.steps.removeLast()
            }
            if value.kind == .object { return value.forEachMember { descend(.key($0.name), to: $0.value) } }
            if value.kind == .array { return value.forEachElement { descend(.index($0), to: $1) } }
            visit(value.range.shifted(by: offset), value.kind == .string ? .jsonString : .jsonLiteral)
        }
        walk(self)
        return found
    }

    /// Shows `change` all the text of a body, with what stands between its values, and returns the splices on `text`.
    ///
    /// A part that is compressed or has a length before it is shown decoded, and is encoded again after an edit.
    func textSplices(in text: Bytes, isBinary: Bool = false, _ change: TextChange) -> [Splice] {
        var keepsLength = isBinary
        var parts: [(range: Range<Int>, spelling: Spelling, inner: BodyNode?)] = []
        func collect(_ node: BodyNode) {
            switch node {
            case .value(let range, let spelling) where spelling.isEncoded: parts.append((range, spelling, nil))
            case .embedded(let range, let spelling, let inner) where spelling.isEncoded:
                parts.append((range, spelling, inner))
            case .container(let container):
                keepsLength = keepsLength || container.syntax.isBinary
                for child in container.children { collect(child.node) }
            default: for child in node.children { collect(child.node) }
            }
        }
        collect(self)
        parts.sort { $0.range.lowerBound < $1.range.lowerBound }
        var found: [Splice] = []
        var done = 0
        func searchGap(upTo end: Int) {
            guard end > done else { return }
            let edits = change(text.slice(done..<end), keepsLength).filter { !keepsLength || $0.keepsLength }
            found += edits.map { $0.shifted(by: done) }
        }
        for (range, spelling, inner) in parts {
            searchGap(upTo: range.lowerBound)
            done = range.upperBound
            let raw = text.slice(range)
            let decoded = spelling.decode(raw)
            var edits = (inner ?? .constant("")).textSplices(in: decoded, isBinary: spelling.holdsUnknownBytes, change)
            // With no schema, some text reads as a protobuf message by chance. So it is searched whole as well.
            if edits.isEmpty, case .container? = inner, spelling.wireType != nil, !decoded.hasControlBytes {
                edits = change(decoded, false)
            }
            if !edits.isEmpty { found.append(Splice(range, with: spelling.encode(decoded.applying(edits), raw))) }
        }
        searchGap(upTo: text.count)
        return found
    }
}

/// A function that is shown a text and returns splices on it. Where `keepsLength` is true, the text is in bytes of an
/// unknown format, and a splice that would change its length is dropped.
typealias TextChange = (_ text: Bytes, _ keepsLength: Bool) -> [Splice]
