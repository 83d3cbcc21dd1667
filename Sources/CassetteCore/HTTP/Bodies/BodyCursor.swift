/// One place in a body of any format. Every walk over a body moves by it, so all agree on the field of a value, on
/// what lies inside it, and on how an edit gets back out.
///
/// JSON is its fast case: a walk that visits every value takes `json` and reads the document's own nodes.
struct BodyCursor {
    /// The children that have one name, or all the elements of a list.
    struct Group {
        let name: String?
        let field: FieldPath
        /// Whether each of the nodes has an index in its field.
        let isNumbered: Bool
        let nodes: [BodyNode]
    }

    let node: BodyNode
    /// The bytes that the node's ranges refer to.
    let text: Bytes
    let field: FieldPath
    /// How many strings the text is inside of.
    let stringDepth: Int

    init(_ node: BodyNode, in text: Bytes, at field: FieldPath, stringDepth: Int = 0) {
        self.node = node
        self.text = text
        self.field = field
        self.stringDepth = stringDepth
    }

    /// The cursor at another node of the same text.
    func moved(to node: BodyNode, at field: FieldPath) -> BodyCursor {
        BodyCursor(node, in: text, at: field, stringDepth: stringDepth)
    }

    // MARK: What stands here

    var json: JSONValue? {
        guard case .json(let json, _) = node else { return nil }
        return json
    }

    /// The single value that stands here. It may hold a body or a document.
    var value: FieldValue? {
        switch node {
        case .value(let range, let spelling), .embedded(let range, let spelling, _):
            return FieldValue(field, in: text, at: range, spelling: spelling)
        case .json(let json, let offset) where !json.isContainer:
            let spelling: Spelling = json.kind == .string ? .jsonString : .jsonLiteral
            return FieldValue(field, in: text, at: json.range.shifted(by: offset), spelling: spelling)
        default:
            return nil
        }
    }

    /// The object or list that stands here, if its format can add and remove children.
    var container: BodyContainer? {
        switch node {
        case .container(let container): container
        case .json(let json, let offset) where json.isContainer: BodyContainer(json, offset: offset)
        default: nil
        }
    }

    // MARK: Going down

    /// Visits the places directly below this one in the same text, in order, each with the steps that lead to it.
    func forEachChild(_ visit: (_ steps: [FieldPath.Step], BodyCursor) -> Void) {
        switch node {
        case .object(let members):
            for member in members {
                let steps: [FieldPath.Step] = member.name.map { [.key($0)] } ?? []
                visit(steps, child(member.node, by: steps))
            }
        case .array(let elements):
            for (index, element) in elements.enumerated() {
                visit([.index(index)], child(element, by: [.index(index)]))
            }
        case .events(let events):
            moved(to: .array(events.map(\.node)), at: field).forEachChild(visit)
        case .container, .json:
            guard let container else { return }
            for (steps, one) in zip(container.steps, container.children) { visit(steps, child(one.node, by: steps)) }
        case .value, .constant, .embedded, .headers:
            break
        }
    }

    func child(_ child: BodyNode, by steps: [FieldPath.Step]) -> BodyCursor {
        moved(to: child, at: field(below: steps))
    }

    /// The children by name, in the order in which the names first appear. A list is one group with no name.
    var groups: [Group] {
        switch node {
        case .object(let members): return groups(of: members, numbersRepeats: false)
        case .array(let elements): return [list(of: elements)]
        case .events(let events): return [list(of: events.map(\.node))]
        default:
            guard let container else { return [] }
            if container.kind == .list { return [list(of: container.children.map(\.node))] }
            return groups(of: container.children.map { ($0.name, $0.node) }, numbersRepeats: true)
        }
    }

    /// The field that these steps lead to.
    func field(below steps: [FieldPath.Step]) -> FieldPath {
        var inner = field
        inner.steps += steps
        if node.hasImplicitLists { inner.hasImplicitLists = true }
        return inner
    }

    private func list(of nodes: [BodyNode]) -> Group { Group(name: nil, field: field, isNumbered: true, nodes: nodes) }

    private func groups(of members: [BodyNode.Member], numbersRepeats: Bool) -> [Group] {
        var names: [String?] = []
        var nodesByName: [String?: [BodyNode]] = [:]
        for member in members {
            if nodesByName[member.name] == nil { names.append(member.name) }
            nodesByName[member.name, default: []].append(member.node)
        }
        return names.map { name in
            let nodes = nodesByName[name] ?? []
            let steps: [FieldPath.Step] = name.map { [.key($0)] } ?? []
            return Group(
                name: name, field: field(below: steps), isNumbered: numbersRepeats && nodes.count > 1, nodes: nodes)
        }
    }

    // MARK: Going into a value, and back out

    /// The root of the body that the format embeds here, such as a compressed part or a message in its frame.
    var embedded: BodyCursor? {
        guard case .embedded(let range, let spelling, let inner) = node else { return nil }
        return BodyCursor(inner, in: spelling.decode(text.slice(range)), at: field, stringDepth: stringDepth)
    }

    /// The root of the JSON or XML that the string here holds.
    var document: BodyCursor? {
        guard let value, let tree = value.document(depth: stringDepth) else { return nil }
        return BodyCursor(tree, in: value.value, at: field, stringDepth: stringDepth + 1)
    }

    /// Turns edits on the text inside this value into a splice on `text`, with the encoding that this place needs.
    func writingBack(_ edits: [Splice], madeIn inner: BodyCursor) -> [Splice] {
        guard !edits.isEmpty, let value else { return [] }
        return [value.splice(inner.text.applying(edits))]
    }

    /// The places at or below this one that a rule names. It does not look inside values.
    fileprivate func places(namedBy rule: FieldCursor) -> [BodyCursor] {
        var found = rule.isNamed ? [self] : []
        guard rule.tails.contains(where: { !$0.isEmpty }) else { return found }
        forEachChild { steps, child in found += child.places(namedBy: rule.advanced(along: steps)) }
        return found
    }
}

extension FieldCursor {
    func advanced(along steps: [FieldPath.Step]) -> FieldCursor { steps.reduce(self) { $0.advanced(by: $1) } }
}

extension ParsedBody {
    /// The root of `bytes`, whose splices apply to the body as it is stored. It is nil for an empty body.
    var cursor: BodyCursor? { tree.map { BodyCursor($0, in: bytes, at: root) } }

    /// The root of `content`.
    var contentCursor: BodyCursor? { contentTree.map { BodyCursor($0, in: content, at: root) } }
}

extension JSONValue {
    /// The values that a field names, if this is the whole body. The field may have wildcards.
    package func values(at field: FieldPath) -> [JSONValue] {
        let root = BodyCursor(.json(self, offset: 0), in: document.text, at: FieldPath(field.side, field.part))
        return root.places(namedBy: FieldSet([field]).cursor(field.side, field.part)).compactMap(\.json)
    }
}
