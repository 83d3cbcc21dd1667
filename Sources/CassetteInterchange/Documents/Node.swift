import CassetteCore

/// A value in a JSON or a YAML file. VCR and vcrpy write the same shapes in both, so their readers see only this.
enum Node {
    case json(JSONValue)
    case yaml(YAMLNode)

    enum Shape { case null, scalar, list, map }

    /// Reads the text as JSON if it starts with a bracket or a slash, and otherwise as YAML. A slash starts a comment,
    /// which gets a clearer error from the JSON reader.
    init(parsing text: Bytes) throws {
        let start = text.droppingByteOrderMark
        guard start.first(where: { !$0.isSpace })?.isOne(of: "{[/") == true else {
            self = .yaml(try YAMLReader.read(text))
            return
        }
        do {
            // DVR puts a JSON body four levels down.
            self = .json(try JSONValue(parsing: text, depthLimit: Limits.jsonDepth + 4))
        } catch {
            throw ImportError(error.reason, at: .offset(error.offset))
        }
    }

    var shape: Shape {
        switch self {
        case .yaml(let node): node.shape
        case .json(let value):
            switch value.kind {
            case .null: .null
            case .array: .list
            case .object: .map
            case .boolean, .number, .string: .scalar
            }
        }
    }

    var place: Place {
        switch self {
        case .json(let value): .offset(value.range.lowerBound)
        case .yaml(let node): node.place
        }
    }

    var json: JSONValue? {
        if case .json(let value) = self { value } else { nil }
    }

    /// Whether YAML gave the value as `!binary`, so that its bytes are exact.
    var isBinary: Bool {
        if case .yaml(let node) = self { node.isBinary } else { false }
    }

    /// Whether YAML gave the value as `!file`, so that it is the name of a file and not a body.
    var namesFile: Bool {
        if case .yaml(let node) = self { node.namesFile } else { false }
    }

    /// The text of a scalar, or nil for any other shape.
    var scalar: Bytes? {
        guard shape == .scalar else { return nil }
        switch self {
        case .json(let value): return value.content
        case .yaml(let node): return node.text
        }
    }

    /// The value as a rounded number. It is nil if the value is not a number, or is too large to be meaningful.
    var number: Int? {
        scalar.flatMap { Double($0.string) }.flatMap { abs($0) < 1e15 ? Int($0.rounded()) : nil }
    }

    /// A map's members in order, including repeated keys. Other shapes have none.
    var members: [(name: String, value: Node)] {
        switch self {
        case .json(let value): value.members.map { ($0.name, .json($0.value)) }
        case .yaml(let node): node.members.map { ($0.name, .yaml($0.value)) }
        }
    }

    /// A list's elements. Other shapes have none.
    var elements: [Node] {
        switch self {
        case .json(let value): value.elements.map(Node.json)
        case .yaml(let node): node.shape == .list ? node.children.map(Node.yaml) : []
        }
    }

    func importError(_ message: String) -> ImportError { ImportError(message, at: place) }

    func text(_ noun: String) throws -> Bytes {
        guard let scalar else { throw importError("\(noun) must be text") }
        return scalar
    }

    func base64(_ noun: String) throws -> Bytes {
        guard let bytes = try text(noun).base64Decoded else {
            throw importError("\(noun) should be base64, and is not")
        }
        return bytes
    }

    func list(_ noun: String) throws -> [Node] {
        guard shape == .list else { throw importError("\(noun) must be a list") }
        return elements
    }

    /// Reads a status. It is nil for 0 or less, which tools write for a request that failed.
    func status() throws -> Int? {
        guard let status = number, status <= 0 || (100...999).contains(status) else {
            throw importError("a status must be a number of three digits")
        }
        return status > 0 ? status : nil
    }
}
