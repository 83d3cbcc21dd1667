import CassetteCore

/// The members of a map whose keys a format fixes. Letter case does not count, and `null` is the same as absent.
struct Fields {
    let node: Node
    private let noun: String
    private var values: [String: Node] = [:]

    /// A repeated key is an error. It usually means that two files were pasted together, and one half would be lost.
    init(_ node: Node, _ noun: String) throws {
        guard node.shape == .map else { throw node.importError("\(noun) must be a map of keys and values") }
        self.node = node
        self.noun = noun
        for (name, value) in node.members where values.updateValue(value, forKey: name.lowercased()) != nil {
            throw value.importError("\"\(name.shortened(to: 60).printable)\" stands twice in \(noun)")
        }
    }

    subscript(key: String) -> Node? {
        values[key.lowercased()].flatMap { $0.shape == .null ? nil : $0 }
    }

    /// Whether the key is there, even with `null`.
    func has(_ key: String) -> Bool { values[key.lowercased()] != nil }

    /// The first key that is none of these, and that has text or members.
    func firstKey(otherThan known: Set<String>) -> String? {
        node.members.first { name, value in
            let isText = value.scalar.map { !$0.isEmpty && Double($0.string) == nil && $0 != "true" && $0 != "false" }
            return !known.contains(name.lowercased()) && (isText ?? !(value.members.isEmpty && value.elements.isEmpty))
        }?.name
    }

    func required(_ key: String) throws -> Node {
        guard let value = self[key] else { throw node.importError("\(noun) has no \"\(key)\"; is the file cut short?") }
        return value
    }

    func text(_ key: String) throws -> Bytes { try required(key).text("\"\(key)\"") }
    func string(_ key: String) -> String? { self[key]?.scalar?.string }
    func map(_ key: String) throws -> Fields { try Fields(required(key), "\"\(key)\"") }
    func mapIfPresent(_ key: String) throws -> Fields? { try self[key].map { try Fields($0, "\"\(key)\"") } }
    func list(_ key: String) throws -> [Node] { try self[key]?.list("\"\(key)\"") ?? [] }

    /// Reads `headers`, which may be a map, or a list of pairs, of objects with `name` and `value`, or of lines. The
    /// headers are not validated here.
    func headers() throws -> Headers {
        func expand(_ name: String, _ value: Node?) throws -> [Header] {
            guard let value, value.shape != .null else { return [Header(name, "")] }
            return try (value.shape == .list ? value.elements : [value]).map {
                Header(name, $0.shape == .null ? "" : try $0.text("a header's value").string)
            }
        }
        guard self["headers"]?.shape != .map else { return Headers(try required("headers").members.flatMap(expand)) }
        return Headers(
            try list("headers").flatMap { item -> [Header] in
                if item.shape == .map {
                    let header = try Fields(item, "a header")
                    return try expand(header.text("name").string, header["value"])
                }
                if case let pair = item.elements, pair.count == 2 {
                    return try expand(pair[0].text("a header's name").string, pair[1])
                }
                guard let (name, value) = item.scalar?.string.cut(at: .colon) else {
                    throw item.importError("a header needs a name and a value")
                }
                return [Header(name, value)]
            })
    }
}
