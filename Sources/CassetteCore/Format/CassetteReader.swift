/// Reads the text of a cassette. Everything is checked now; JSON and text bodies are decoded only when used.
package struct CassetteReader {
    /// Gives the content of a side file, from its name relative to the cassette.
    package typealias SideFileSource = (String) throws -> Bytes

    private let file: JSONObjectReader
    private let sideFile: SideFileSource

    /// A body's tokens stand inside the root, `interactions`, the interaction and the message.
    private static let bodyDepth: Int = 4
    private static let rootKeys: [Bytes] = ["cassette", "rules", "interactions"]
    private static let interactionKeys: [Bytes] = ["request", "response", "ms", "error", "pinned", "note"]
    private static let messageKeys: [Bytes] = ["headers", "json", "text", "base64", "file", "chunks", "layout"]
    private static let requestKeys: [Bytes] = messageKeys + ["method", "url"]
    private static let responseKeys: [Bytes] = messageKeys + ["status"]

    package static func read(_ text: Bytes, path: String, sideFile: @escaping SideFileSource) throws -> Cassette {
        let document: JSONDocument
        do {
            document = try JSONParser.parse(text, depthLimit: Limits.jsonDepth + bodyDepth, unreadDepth: bodyDepth)
        } catch {
            throw error.located(in: path, text: text)
        }
        let reader = CassetteReader(file: JSONObjectReader(path: path, text: text), sideFile: sideFile)
        var cassette = try reader.cassette(JSONValue(document: document, index: 0))
        let layout = JSONLayout.guess(from: text)
        cassette.layout.indent = layout.indent ?? cassette.layout.indent
        cassette.layout.hasCRLF = layout.hasCRLF
        return cassette
    }

    private func cassette(_ root: JSONValue) throws -> Cassette {
        // The version comes first, since a newer one may have keys that this one does not know.
        if let version = root["cassette"] {
            guard try file.integer(version, "cassette", in: 1...Int(Int32.max)) <= Cassette.version else {
                let known = "this version of cassette reads up to \(Cassette.version); update it"
                throw file.failure("the file has format version \(version.raw), and \(known)", at: version)
            }
        } else if root["interactions"] == nil {
            throw file.failure("this is not a cassette: it has no \"interactions\"", at: root)
        }
        let values = try file.values(of: root, "a cassette", keys: Self.rootKeys)
        return Cassette(
            rules: try values[1].map(file.rules) ?? Rules(),
            interactions: try values[2].map { try file.array($0, "interactions").map(interaction) } ?? [])
    }

    private func interaction(_ object: JSONValue) throws -> Interaction {
        let values = try file.values(of: object, "an interaction", keys: Self.interactionKeys)
        if values[3] == nil { _ = try file.required(values[1], "response", in: object) }
        if let pinned = values[4], pinned.boolean == nil {
            throw file.failure("\"pinned\" must be true or false", at: pinned)
        }
        var interaction = Interaction(
            request: try request(file.required(values[0], "request", in: object)),
            response: try values[1].map(response), error: try values[3].map(transportError),
            milliseconds: try values[2].map(milliseconds), isPinned: values[4]?.boolean ?? false,
            note: try values[5].map { try file.string($0, "note").string })
        interaction.source = object
        return interaction
    }

    private func request(_ object: JSONValue) throws -> HTTPRequest {
        let values = try file.values(of: object, "a request", keys: Self.requestKeys)
        let methodValue = try file.required(values[7], "method", in: object)
        let urlValue = try file.required(values[8], "url", in: object)
        let spelled = try file.string(methodValue, "method")
        let method = spelled == "GET" ? "GET" : spelled.trimmed.string.uppercased()
        guard method == "GET" || method.isToken else {
            throw file.failure("\"method\" must be one word, such as GET", at: methodValue)
        }
        guard let url = HTTPURL(try file.string(urlValue, "url").trimmed) else {
            throw file.failure("\"url\" must be a whole URL that starts with http:// or https://", at: urlValue)
        }
        return HTTPRequest(method: method, url: url, headers: try headers(values[0]), body: try body(values))
    }

    private func response(_ object: JSONValue) throws -> HTTPResponse {
        let values = try file.values(of: object, "a response", keys: Self.responseKeys)
        let status = try file.integer(file.required(values[7], "status", in: object), "status", in: 200...999)
        return HTTPResponse(status: status, headers: try headers(values[0]), body: try body(values))
    }

    private func transportError(_ value: JSONValue) throws -> TransportError {
        let name = try file.string(value, "error").string
        guard let error = TransportError.allCases.first(where: { $0.rawValue.equalsIgnoringCase(name) }) else {
            let names = TransportError.allCases.map(\.rawValue).joined(separator: ", ")
            throw file.failure("\"error\" must be one of \(names)", at: value)
        }
        return error
    }

    private func milliseconds(_ value: JSONValue) throws -> Int {
        try file.integer(value, "ms", in: 0...Limits.milliseconds)
    }

    private func headers(_ value: JSONValue?) throws -> Headers {
        func header(_ line: Bytes, at value: JSONValue) throws -> Header {
            guard value.kind == .string || value.kind == .number, let header = Header(line: line) else {
                throw file.failure("a header must read \"Name: value\", on one line", at: value)
            }
            return header
        }
        guard let value else { return Headers() }
        guard value.kind == .object else {
            return Headers(try file.array(value, "headers").map { try header($0.content, at: $0) })
        }
        return Headers(
            try value.members.flatMap { member in
                try (member.value.kind == .array ? member.value.elements : [member.value]).map {
                    try header(Bytes(joining: [member.key.content, ": ", $0.content]), at: $0)
                }
            })
    }

    /// - Parameter values: A message's values, in the order of `messageKeys`.
    private func body(_ values: [JSONValue?]) throws -> Body {
        var body: Body?
        var place = 1
        while place <= 5 {
            defer { place += 1 }
            guard let value = values[place] else { continue }
            guard body == nil else {
                throw file.failure("a message has one body: json, text, base64, file or chunks", at: value)
            }
            body = Body(storage: try storage(Self.messageKeys[place].string, value, layout: values[6]))
        }
        if let layout = values[6], values[1] == nil { throw file.failure("\"layout\" needs \"json\"", at: layout) }
        return body ?? Body()
    }

    private func storage(_ key: String, _ value: JSONValue, layout: JSONValue?) throws -> Body.Storage {
        switch key {
        case "json":
            guard let layout else { return .json(value.raw, .compact) }
            guard let parsed = JSONLayout(try file.string(layout, "layout").string) else {
                throw file.failure("the words of \"layout\" are \(JSONLayout.vocabulary)", at: layout)
            }
            return .json(value.raw, parsed)
        case "text":
            _ = try file.strings(value, key)
            return .text(value)
        case "base64":
            guard let bytes = try file.string(value, key).base64Decoded else {
                throw file.failure("\"base64\" holds something that is not base64", at: value)
            }
            return .bytes(bytes)
        case "file":
            let name = try file.string(value, key).string
            guard SideFiles.staysInside(name) else {
                throw file.failure("\"file\" must be a relative path inside the cassette's folder", at: value)
            }
            do { return .file(name: name, try sideFile(name)) } catch { throw file.failure("\(error)", at: value) }
        default:
            return .chunks(try file.array(value, key).map(chunk))
        }
    }

    private func chunk(_ object: JSONValue) throws -> Body.Chunk {
        let values = try file.values(of: object, "a chunk", keys: ["ms", "text"])
        return Body.Chunk(
            milliseconds: try values[0].map(milliseconds) ?? 0,
            bytes: try file.string(file.required(values[1], "text", in: object), "text"))
    }
}
