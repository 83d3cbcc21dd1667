/// One walk over the values of a body's tree, which collects the splices that a function asks for.
struct ValueWalk {
    private let text: Bytes
    /// The field of the node that is being visited.
    private var field: FieldPath
    private let withLiterals: Bool
    /// How many strings the text is inside of.
    private let stringDepth: Int
    private(set) var splices: [Splice] = []

    init(text: Bytes, field: FieldPath, withLiterals: Bool, stringDepth: Int) {
        self.text = text
        self.field = field
        self.withLiterals = withLiterals
        self.stringDepth = stringDepth
    }

    mutating func visit(_ node: BodyNode, _ change: FieldValue.Change) {
        switch node {
        case .value(let range, let spelling):
            if withLiterals || !spelling.isLiteral { visit(range, spelling, change) }
        case .json(let json, let offset):
            visit(json.document, at: json.index, offset: offset, change)
        case .embedded(let range, let spelling, let inner):
            let outer = FieldValue(field, in: text, at: range, spelling: spelling)
            visit(inner, inside: outer, stringDepth: stringDepth, change)
        case .headers(let lines):
            for (header, range) in lines {
                let found = collectSplices(change) {
                    header.forEachFieldValue(in: text.slice(range), side: field.side, $0)
                }
                splices += found.map { $0.shifted(by: range.lowerBound) }
            }
        case .constant, .object, .array, .events, .container:
            if node.hasImplicitLists { field.hasImplicitLists = true }
            for (steps, child) in node.children {
                field.steps += steps
                visit(child, change)
                field.steps.removeLast(steps.count)
            }
        }
    }

    /// Most bodies are JSON and are walked several times, so this reads the document's nodes directly.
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
            visit(document, inside: value, stringDepth: stringDepth + 1, change)
        }
    }

    private mutating func visit(
        _ inner: BodyNode, inside outer: FieldValue, stringDepth: Int, _ change: FieldValue.Change
    ) {
        let decoded = outer.value
        let edits = inner.splices(
            in: decoded, under: field, withLiterals: withLiterals, stringDepth: stringDepth, change)
        if !edits.isEmpty { splices.append(outer.splice(decoded.applying(edits))) }
    }
}
