/// The places of one or two bodies, by which their trees are written as JSON in the same way.
///
/// In XML and protobuf a list of one looks like a single value, and an element may hold text, children or both. So a
/// place is a list, or an object, in both bodies if it is one anywhere in either.
package final class BodyOutline {
    /// The key for an element's own text, beside its attributes. No report and no rule shows it.
    package static let ownValueKey: String = "#text"

    /// JSON of the greatest depth may stand inside another format, each level of which may add a list and an object.
    private static let depthLimit: Int = 3 * Limits.jsonDepth
    /// At most this many lists of one place are written as empty, which keeps the work linear with very many names.
    private static let mostEmptyLists: Int = 32

    package private(set) var children: [String: BodyOutline] = [:]
    /// For each body, the wire types that it has here.
    package private(set) var wireTypes: [Set<String>] = [[], []]
    /// Whether a list of one has no index at this place or below it.
    package private(set) var hasImplicitLists: Bool = false
    private var bodies: Set<Int> = []
    private var isList: Bool = false
    private var hasNamedChildren: Bool = false
    /// For each body, the lists here that are written as empty where it has none of their elements.
    private var emptyLists: [Int: [String]] = [:]

    package init(_ parsed: [ParsedBody] = []) {
        for (body, one) in parsed.enumerated() {
            if let root = one.contentCursor { add(root, name: "", body: body) }
        }
    }

    /// Bytes that are not text appear as their size and fingerprint.
    /// - Parameter body: The position of `parsed` among those that the outline was made from.
    package func json(of parsed: ParsedBody, body: Int) -> JSONValue? {
        guard let root = parsed.contentCursor else { return nil }
        if let json = root.json { return json }
        guard let text = output(root, body: body)?.rendered(.compact) else { return nil }
        return try? JSONValue(parsing: text, depthLimit: Self.depthLimit)
    }

    private func child(_ name: String) -> BodyOutline {
        if let known = children[name] { return known }
        let made = BodyOutline()
        children[name] = made
        return made
    }

    private func add(_ cursor: BodyCursor, name: String, body: Int) {
        bodies.insert(body)
        switch cursor.node {
        case .json:
            // JSON is written as it is, so its places need no outline.
            return
        case .value(_, let spelling), .embedded(_, let spelling, _):
            if let type = spelling.wireType { wireTypes[body].insert(type) }
            if let inner = cursor.embedded { add(inner, name: name, body: body) }
        default:
            addChildren(of: cursor, name: name, body: body)
        }
    }

    private func addChildren(of cursor: BodyCursor, name: String, body: Int) {
        let repeatsAreLists = cursor.node.hasImplicitLists
        if repeatsAreLists { hasImplicitLists = true }
        cursor.forEachChild { steps, inner in
            guard case .key(let key)? = steps.first else {
                let place = repeatsAreLists ? child(Self.ownValueKey) : self
                if repeatsAreLists, !steps.isEmpty { place.isList = true }
                return place.add(inner, name: name, body: body)
            }
            hasNamedChildren = true
            let place = child(key)
            if steps.count > 1 || repeatsAreLists && Self.isElement(key, of: name) { place.isList = true }
            place.add(inner, name: key, body: body)
            if place.hasImplicitLists { hasImplicitLists = true }
        }
    }

    private static func isElement(_ name: String, of parent: String) -> Bool {
        DriftWords.listElements.contains(name) && !parent.isEmpty
            || parent.hasPrefix(name) && DriftWords.listSuffixes.contains(parent.dropFirst(name.count))
    }

    /// Returns nil for what is not compared here, which is header lines.
    private func output(_ cursor: BodyCursor, body: Int) -> JSONOutput? {
        func value(_ bytes: Bytes) -> JSONOutput { bytes.isUTF8 ? .text(bytes) : .string(bytes.sizeAndFingerprint) }
        switch cursor.node {
        case .value(let range, let spelling):
            let decoded = spelling.decode(cursor.text.slice(range))
            return spelling.isLiteral ? .verbatim(decoded) : value(decoded)
        case .constant(let bytes): return value(bytes)
        case .headers: return nil
        case .json(let json, _): return .verbatim(json.raw.droppingByteOrderMark)
        case .embedded: return cursor.embedded.flatMap { output($0, body: body) }
        case .array, .events: return .array(members(of: cursor, body: body).compactMap(\.value))
        case .object(let named):
            let all = members(of: cursor, body: body)
            let isOwnValueOnly = !named.isEmpty && named.allSatisfy { $0.name == nil }
            return isOwnValueOnly ? all.compactMap(\.value).first : .members(all)
        case .container(let container):
            if container.kind.hasImplicitLists { return output(container, at: cursor, body: body) }
            let all = members(of: cursor, body: body)
            return container.kind == .list ? .array(all.compactMap(\.value)) : .members(all)
        }
    }

    /// The children in their order. One with no name stands under `ownValueKey`.
    private func members(of cursor: BodyCursor, body: Int) -> [(key: String, value: JSONOutput?)] {
        var members: [(key: String, value: JSONOutput?)] = []
        cursor.forEachChild { steps, inner in
            if case .key(let name)? = steps.first {
                members.append((name, child(name).output(inner, body: body)))
            } else {
                members.append((Self.ownValueKey, output(inner, body: body)))
            }
        }
        return members
    }

    private func output(_ container: BodyContainer, at cursor: BodyCursor, body: Int) -> JSONOutput {
        var names: [String] = []
        var groups: [String: [JSONOutput]] = [:]
        for group in cursor.groups {
            let name = group.name ?? Self.ownValueKey
            let place = child(name)
            names.append(name)
            groups[name] = group.nodes.compactMap { place.output(cursor.moved(to: $0, at: group.field), body: body) }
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
            DriftWords.errorElements.contains($0.key) && $0.value.bodies == [body]
        }
        let movedDown = Set(children.values.flatMap { $0.children.filter { $0.value.bodies == [body] }.keys })
        let names = children.filter { name, list in
            let isReplaced =
                hasNewLists || hasNewError || hasNewObjects && list.hasNamedChildren || movedDown.contains(name)
            return list.isList && (list.bodies.contains(body) || !isReplaced)
        }.keys.sorted()
        emptyLists[body] = Array(names.prefix(Self.mostEmptyLists))
        return emptyLists[body] ?? []
    }
}

extension ParsedBody {
    /// The tree as JSON.
    package var json: JSONValue? { BodyOutline([self]).json(of: self, body: 0) }
}

extension HTTPMessage {
    /// The body as people read it. A binary format is written as JSON, and long lines of XML are cut.
    package var readableBody: [Bytes] {
        let body = ParsedBody(of: self)
        let isBinary =
            body.codec is ProtobufCodec || body.codec.claimsAsBinary(body.content, mediaType: headers.mediaType)
        if body.codec is JSONCodec || isBinary && body.codec.hasFields,
            let json = body.json
        {
            return JSONLayout.standard.render(json.raw).lines
        }
        guard body.content.isText else { return ["(\(body.bytes.sizeAndFingerprint))"] }
        return body.content.readablePieces(mediaType: headers.mediaType).flatMap(\.lines)
    }
}
