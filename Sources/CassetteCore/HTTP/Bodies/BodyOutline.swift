/// The places of one or two bodies, by which their trees are written as JSON in the same way.
///
/// In XML and protobuf a list of one looks like a single value, and an element may hold text, children or both. So a
/// place is a list, or an object, in both bodies if it is one anywhere in either.
final class BodyOutline {
    /// The key for an element's own text, beside its attributes. No report and no rule shows it.
    static let ownValueKey: String = "#text"
    /// Names that say that their element is one of a list.
    private static let elementNames: Set<String> = ["item", "member", "entry"]
    private static let errorNames: Set<String> = ["error", "errors", "fault"]

    private(set) var children: [String: BodyOutline] = [:]
    /// For each body, the wire types that it has here.
    private(set) var wireTypes: [Set<String>] = [[], []]
    /// Whether a list of one has no index at this place or below it.
    private(set) var hasImplicitLists: Bool = false
    private var bodies: Set<Int> = []
    private var isList: Bool = false
    private var hasNamedChildren: Bool = false
    /// For each body, the lists here that are written as empty where it has none of their elements.
    private var emptyLists: [Int: [String]] = [:]

    init(_ parsed: [ParsedBody] = []) {
        for (body, one) in parsed.enumerated() {
            if let tree = one.contentTree { add(tree, name: "", body: body) }
        }
    }

    /// Bytes that are not text appear as their size and fingerprint.
    /// - Parameter body: The position of `parsed` among those that the outline was made from.
    func json(of parsed: ParsedBody, body: Int) -> JSONValue? {
        if case .json(let json, _)? = parsed.contentTree { return json }
        return parsed.contentTree.flatMap { output($0, in: parsed.content, body: body) }.flatMap {
            try? JSONValue(parsing: $0.rendered(.compact), depthLimit: 3 * Limits.jsonDepth)
        }
    }

    private func child(_ name: String) -> BodyOutline {
        if let known = children[name] { return known }
        let made = BodyOutline()
        children[name] = made
        return made
    }

    private func add(_ node: BodyNode, name: String, body: Int) {
        bodies.insert(body)
        switch node {
        case .value(_, let spelling): if let type = spelling.wireType { wireTypes[body].insert(type) }
        case .embedded(_, let spelling, let inner):
            if let type = spelling.wireType { wireTypes[body].insert(type) }
            add(inner, name: name, body: body)
        default:
            for (steps, inner) in node.children {
                guard case .key(let key)? = steps.first else {
                    let place = node.hasImplicitLists ? child(Self.ownValueKey) : self
                    if node.hasImplicitLists, !steps.isEmpty { place.isList = true }
                    place.add(inner, name: name, body: body)
                    continue
                }
                hasNamedChildren = true
                if steps.count > 1 || node.hasImplicitLists && Self.isElement(key, of: name) {
                    child(key).isList = true
                }
                child(key).add(inner, name: key, body: body)
                if child(key).hasImplicitLists { hasImplicitLists = true }
            }
            if node.hasImplicitLists { hasImplicitLists = true }
        }
    }

    private static func isElement(_ name: String, of parent: String) -> Bool {
        elementNames.contains(name) && !parent.isEmpty
            || parent.hasPrefix(name) && ["s", "es", "List"].contains(parent.dropFirst(name.count))
    }

    /// Returns nil for what is not compared here, which is header lines.
    private func output(_ node: BodyNode, in text: Bytes, body: Int) -> JSONOutput? {
        func value(_ bytes: Bytes) -> JSONOutput { bytes.isUTF8 ? .text(bytes) : .string(bytes.sizeAndFingerprint) }
        func outputs(_ nodes: [BodyNode]) -> [JSONOutput] { nodes.compactMap { output($0, in: text, body: body) } }
        func object(_ members: [BodyNode.Member]) -> JSONOutput {
            .members(
                members.map {
                    ($0.name ?? Self.ownValueKey, ($0.name.map(child) ?? self).output($0.node, in: text, body: body))
                })
        }
        switch node {
        case .value(let range, let spelling):
            let decoded = spelling.decode(text.slice(range))
            return spelling.isLiteral ? .verbatim(decoded) : value(decoded)
        case .constant(let bytes): return value(bytes)
        case .headers: return nil
        case .json(let json, _): return .verbatim(json.raw.droppingByteOrderMark)
        case .embedded(let range, let spelling, let inner):
            return output(inner, in: spelling.decode(text.slice(range)), body: body)
        case .array, .events: return .array(outputs(node.children.map(\.node)))
        case .object(let members):
            guard !members.isEmpty, members.allSatisfy({ $0.name == nil }) else { return object(members) }
            return outputs(members.map(\.node)).first
        case .container(let container):
            if container.kind == .list { return .array(outputs(container.children.map(\.node))) }
            if container.kind == .map { return object(container.children.map { ($0.name, $0.node) }) }
            return output(container, in: text, body: body)
        }
    }

    private func output(_ container: BodyContainer, in text: Bytes, body: Int) -> JSONOutput {
        var names: [String] = []
        var groups: [String: [JSONOutput]] = [:]
        for one in container.children {
            let name = one.name ?? Self.ownValueKey
            if groups[name] == nil { names.append(name) }
            groups[name, default: []] += child(name).output(one.node, in: text, body: body).map { [$0] } ?? []
        }
        if case .text("true")? = groups["@nil"]?.first { return .null }
        let hasElements = names.contains { !$0.hasPrefix("@") }
        if container.kind == .elements, !hasElements, children[Self.ownValueKey] != nil || !hasNamedChildren {
            names.append(Self.ownValueKey)
            groups[Self.ownValueKey] = [.text("")]
        }
        names += listsThatMayBeEmpty(in: body).filter { groups[$0] == nil }
        let members = names.map { name -> (String, JSONOutput?) in
            (name, children[name]?.isList == true ? .array(groups[name] ?? []) : groups[name]?.first)
        }
        let isOwnValueOnly =
            names == [Self.ownValueKey] && !children.keys.lazy.contains { $0 != Self.ownValueKey && $0 != "@nil" }
        return isOwnValueOnly ? members[0].1 ?? .null : .members(members)
    }

    /// A list with no elements leaves no trace. But it is gone if it has moved, or another list or an error has
    /// come in its place.
    private func listsThatMayBeEmpty(in body: Int) -> [String] {
        if let known = emptyLists[body] { return known }
        let arrivals = children.values.filter { $0.bodies == [body] }
        let hasNewObjects = arrivals.contains(where: \.hasNamedChildren)
        let hasNewLists = arrivals.contains(where: \.isList)
        let hasNewError = children.contains {
            Self.errorNames.contains($0.key.lowercased()) && $0.value.bodies == [body]
        }
        let movedDown = Set(children.values.flatMap { $0.children.filter { $0.value.bodies == [body] }.keys })
        let names = children.filter { name, list in
            let isReplaced =
                hasNewLists || hasNewError || hasNewObjects && list.hasNamedChildren || movedDown.contains(name)
            return list.isList && (list.bodies.contains(body) || !isReplaced)
        }.keys.sorted()
        // The limit keeps the work linear in a document that has very many names.
        emptyLists[body] = Array(names.prefix(32))
        return emptyLists[body] ?? []
    }
}

extension ParsedBody {
    /// The tree as JSON.
    var json: JSONValue? { BodyOutline([self]).json(of: self, body: 0) }
}

extension HTTPMessage {
    /// The body as people read it. A binary format is written as JSON, and long lines of XML are cut.
    package var readableBody: [Bytes] {
        let body = ParsedBody(of: self)
        let isBinary =
            FramedCodec.isNamed(by: headers.mediaType) || body.codec is ProtobufCodec || body.codec is MessagePackCodec
        if body.codec is JSONCodec || isBinary && body.codec.hasFields,
            let json = body.json
        {
            return JSONLayout.standard.render(json.raw).lines
        }
        guard body.content.isText else { return ["(\(body.bytes.sizeAndFingerprint))"] }
        return body.content.readablePieces(mediaType: headers.mediaType).flatMap(\.lines)
    }
}
