/// A body as a tree of fields. Matching, redaction and drift see bodies only through this type.
struct ParsedBody {
    /// The first codec that recognises a body takes it. Most go by the bytes, since content types are often wrong.
    private static let codecs: [any BodyCodec] = [
        OpaqueCodec(name: "bytes") { $1["Content-Encoding"] != nil && $0.find(0) != nil },
        EventStreamCodec(),
        JSONCodec(),
        MultipartCodec(),
        OpaqueCodec(name: "bytes") { bytes, _ in bytes.find(0) != nil },
        XMLCodec(),
        FormCodec(),
        OpaqueCodec(name: "text") { _, _ in true },
    ]
    private static let empty: OpaqueCodec = OpaqueCodec(name: "no body") { _, _ in true }

    let bytes: Bytes
    private(set) var codec: any BodyCodec = Self.empty
    /// It is nil for an empty body.
    private(set) var tree: BodyNode?
    /// The field that names the whole body. It is `response.events` for a streamed response, and otherwise `body`.
    private(set) var root: FieldPath

    init(_ bytes: Bytes, headers: Headers, side: FieldPath.Side) {
        self.bytes = bytes
        root = FieldPath(side, .body)
        for candidate in bytes.isEmpty ? [] : Self.codecs where tree == nil {
            tree = candidate.tree(of: bytes, headers: headers)
            codec = candidate
        }
        if case .events? = tree, side == .response { root.part = .events }
    }

    /// Shows each value to `change`, and returns the splices on `bytes` that it asks for.
    /// - Parameter withLiterals: Whether numbers, booleans and nulls are shown too.
    func splices(withLiterals: Bool = true, _ change: FieldValue.Change) -> [Splice] {
        tree?.splices(in: bytes, under: root, withLiterals: withLiterals, change) ?? []
    }

    /// The tree as JSON, for comparing shapes. Bytes that are not text appear as their size and fingerprint.
    var json: JSONValue? {
        if case .json(let json, _)? = tree { return json }
        return tree.flatMap {
            try? JSONValue(parsing: $0.output(in: bytes).rendered(.compact), depthLimit: 3 * Limits.jsonDepth)
        }
    }
}

extension BodyNode {
    func splices(in text: Bytes, under root: FieldPath, withLiterals: Bool = true, _ change: FieldValue.Change)
        -> [Splice]
    {
        var field = root
        var found: [Splice] = []
        func visit(_ value: FieldValue) {
            if let splice = change(value), splice.replacement != value.raw { found.append(splice) }
        }
        func walk(_ step: FieldPath.Step?, _ node: BodyNode) {
            if let step { field.steps.append(step) }
            defer { if step != nil { field.steps.removeLast() } }
            switch node {
            case .value(let range, let spelling):
                if withLiterals || !spelling.isLiteral {
                    visit(FieldValue(field, in: text, at: range, spelling: spelling))
                }
            case .object(let members): for (name, child) in members { walk(name.map { .key($0) }, child) }
            case .array(let elements): for (index, child) in elements.enumerated() { walk(.index(index), child) }
            case .events(let events): walk(nil, .array(events.map(\.node)))
            case .json(let json, let offset): walk(json, offset: offset)
            case .embedded(let range, let spelling, let inner):
                let outer = FieldValue(field, in: text, at: range, spelling: spelling)
                let edits = inner.splices(in: outer.value, under: field, withLiterals: withLiterals, change)
                if !edits.isEmpty { found.append(outer.splice(outer.value.applying(edits))) }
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
            visit(
                FieldValue(
                    field, in: text, at: value.range.shifted(by: offset),
                    spelling: value.kind == .string ? .jsonString : .jsonLiteral))
        }
        walk(nil, self)
        return found
    }

    fileprivate func output(in text: Bytes) -> JSONOutput {
        switch self {
        case .value(let range, let spelling):
            let value = spelling.decode(text.slice(range))
            return spelling.isLiteral
                ? .verbatim(value) : value.isUTF8 ? .text(value) : .string(value.sizeAndFingerprint)
        case .object(let members): return .members(members.map { ($0.name ?? "#text", $0.node.output(in: text)) })
        case .array(let elements): return .array(elements.map { $0.output(in: text) })
        case .events(let events): return .array(events.map { $0.node.output(in: text) })
        case .json(let json, _): return .verbatim(json.raw)
        case .embedded(let range, let spelling, let inner): return inner.output(in: spelling.decode(text.slice(range)))
        }
    }
}
