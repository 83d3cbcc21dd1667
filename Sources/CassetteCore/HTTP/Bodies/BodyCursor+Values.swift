extension BodyCursor {
    /// Shows each value to `change`, and returns the splices on `text` that it asks for.
    ///
    /// A string that holds a document is shown whole first. Its values follow, unless `change` returned a splice.
    /// - Parameter withLiterals: Whether numbers, booleans and nulls are shown too.
    func splices(withLiterals: Bool = true, _ change: FieldValue.Change) -> [Splice] {
        var visitor = ValueVisitor(text: text, stringDepth: stringDepth, withLiterals: withLiterals, field: field)
        visitor.visit(self, change)
        return visitor.splices
    }
}

/// Shows the values of one text to a function, and collects the splices that it asks for.
private struct ValueVisitor {
    let text: Bytes
    let stringDepth: Int
    let withLiterals: Bool
    /// The field of the value that is being visited. Inside JSON it is changed in place.
    var field: FieldPath
    var splices: [Splice] = []

    mutating func visit(_ cursor: BodyCursor, _ change: FieldValue.Change) {
        field = cursor.field
        switch cursor.node {
        case .value(let range, let spelling):
            if withLiterals || !spelling.isLiteral { visit(range, spelling, change) }
        case .json(let json, let offset):
            visit(json.document, at: json.index, offset: offset, change)
        case .embedded:
            guard let inner = cursor.embedded else { return }
            splices += cursor.writingBack(inner.splices(withLiterals: withLiterals, change), madeIn: inner)
        case .headers(let lines):
            for (header, range) in lines {
                let value = text.slice(range)
                let found =
                    header.body(in: value, side: field.side)?.splices(withLiterals: withLiterals, change)
                    ?? collectSplices(change) { header.forEachFieldValue(in: value, side: field.side, $0) }
                splices += found.map { $0.shifted(by: range.lowerBound) }
            }
        case .constant, .object, .array, .events, .container:
            cursor.forEachChild { _, child in visit(child, change) }
        }
    }

    /// Most bodies are JSON and are walked several times, so this reads the document's nodes and makes no cursors.
    private mutating func visit(_ document: JSONDocument, at index: Int, offset: Int, _ change: FieldValue.Change) {
        let node = document.nodes[index]
        guard node.kind == .object || node.kind == .array else {
            let spelling: Spelling = node.kind == .string ? .jsonString : .jsonLiteral
            return visit(node.start + offset..<node.end + offset, spelling, change)
        }
        let depth = field.steps.count
        field.steps.append(.anyIndex)
        var position = 0
        var at = index + 1
        while at < node.next {
            let child = node.kind == .object ? at + 1 : at
            let kind = document.nodes[child].kind
            if withLiterals || kind == .string || kind == .object || kind == .array {
                field.steps[depth] = node.kind == .object ? .key(document.string(at: at)) : .index(position)
                visit(document, at: child, offset: offset, change)
            }
            position += 1
            at = document.nodes[child].next
        }
        field.steps.removeLast()
    }

    private mutating func visit(_ range: Range<Int>, _ spelling: Spelling, _ change: FieldValue.Change) {
        var value = FieldValue(field, in: text, at: range, spelling: spelling)
        let document = value.document(depth: stringDepth)
        if document != nil { value = FieldValue(field, in: text, at: range, spelling: spelling, holdsDocument: true) }
        if let splice = change(value) {
            if splice.replacement != value.raw { splices.append(splice) }
        } else if let document {
            let inner = BodyCursor(document, in: value.value, at: field, stringDepth: stringDepth + 1)
            let edits = inner.splices(withLiterals: withLiterals, change)
            if !edits.isEmpty { splices.append(value.splice(inner.text.applying(edits))) }
        }
    }
}
