/// Reads the text of a cassette. Everything is checked now; JSON and text bodies are decoded only when used.
package struct CassetteReader {
    /// Gives the content of a side file, from its name relative to the cassette.
    package typealias SideFileSource = (String) throws -> Bytes

    let file: JSONObjectReader
    private let sideFile: SideFileSource
    private let recentHeaders: RecentHeaders = RecentHeaders()

    /// The last headers of a request and of a response. The next ones are often the same, and then share their memory.
    private final class RecentHeaders {
        var ofRequest: (text: Bytes, headers: Headers) = ("", Headers())
        var ofResponse: (text: Bytes, headers: Headers) = ("", Headers())
    }

    /// The nesting depth of a body in the file. It is inside the root, `interactions`, the interaction and the message.
    private static let bodyDepth: Int = 4
    private static let rootKeys: [Bytes] = ["cassette", "rules", "interactions", "models"]
    private static let interactionKeys: [Bytes] = [
        "request", "response", "ms", "error", "pinned", "note", "open", "cancelled", "pace", "messages", "models",
        "readBy", "hashes",
    ]
    private static let bodyKeys: [String] = ["json", "text", "base64", "file", "chunks"]
    private static let messageKeys: [Bytes] = ["headers", "layout"] + bodyKeys.map { Bytes($0) }
    private static let requestKeys: [Bytes] = ["method", "url"] + messageKeys + ["clock"]
    private static let responseKeys: [Bytes] = ["status"] + messageKeys + ["shapes", "reason", "trailers"]

    package static func read(_ text: Bytes, path: String, sideFile: @escaping SideFileSource) throws -> Cassette {
        // Several threads may read the text, and the source of its side files need not be ready for that.
        let turn = Locked(0)
        let reader = CassetteReader(file: JSONObjectReader(path: path, text: text)) { name in
            try turn.withLock { _ in try sideFile(name) }
        }
        var cassette = try reader.readInParts() ?? reader.cassette(reader.parse(text))
        let layout = JSONLayout.guess(from: text)
        cassette.layout.indent = layout.indent ?? cassette.layout.indent
        cassette.layout.hasCRLF = layout.hasCRLF
        return cassette
    }

    /// - Parameter interactions: A range with some of the interactions, which are then read alone, as an array.
    func parse(_ text: Bytes, interactions: Range<Int>? = nil) throws -> JSONValue {
        let bodyDepth = interactions == nil ? Self.bodyDepth : Self.bodyDepth - 1
        do {
            let document = try JSONParser.parse(
                text, depthLimit: Limits.jsonDepth + bodyDepth + 1, unreadDepth: bodyDepth, elements: interactions)
            return JSONValue(document: document, index: 0)
        } catch {
            throw error.located(in: file.path, text: text)
        }
    }

    /// A reader of the same file that shares no cache and no reference count with this one.
    var forAnotherThread: CassetteReader {
        CassetteReader(
            file: JSONObjectReader(path: file.path, text: file.text.withOwnReferenceCount), sideFile: sideFile)
    }

    func cassette(_ root: JSONValue) throws -> Cassette {
        let (rules, table) = try rulesAndModels(root)
        var models = table
        let objects = try root["interactions"].map { try file.array($0, "interactions") } ?? []
        return Cassette(rules: rules, interactions: try objects.map { try interaction($0, models: &models) })
    }

    /// Checks the version, and reads all but the interactions.
    func rulesAndModels(_ root: JSONValue) throws -> (rules: Rules, models: ModelTable) {
        // The version comes first, since a newer one may have keys that this one does not know.
        if let version = root["cassette"] {
            guard try file.integer(version, "cassette", in: 1...Int(Int32.max)) <= Cassette.version else {
                let known = "this version of cassette reads up to \(Cassette.version); update it"
                throw file.failure("the file has format version \(version.raw), and \(known)", at: version)
            }
        } else if root["interactions"] == nil {
            throw file.failure("this is not a cassette: it has no \"interactions\"", at: root)
        }
        try file.checkKeys(of: root, "a cassette", allowed: Self.rootKeys)
        let models = try root["models"].map { try ModelTable($0, in: file) } ?? ModelTable()
        return (try root["rules"].map(file.rules) ?? Rules(), models)
    }

    func interaction(_ object: JSONValue, models: inout ModelTable) throws -> Interaction {
        try file.checkKeys(of: object, "an interaction", allowed: Self.interactionKeys)
        let isCancelled = try file.flag("cancelled", in: object)
        if object["error"] == nil, !isCancelled { _ = try file.required("response", in: object) }
        if isCancelled, let answer = object["response"] ?? object["error"] {
            throw file.failure("a request that was \"cancelled\" has no \"response\" and no \"error\"", at: answer)
        }
        let request = try request(file.required("request", in: object))
        var interaction = Interaction(
            request: request,
            response: try object["response"].map { try response($0, isWebSocket: request.isWebSocket) },
            error: try object["error"].map(file.transportError),
            milliseconds: try object["ms"].map(milliseconds), isPinned: try file.flag("pinned", in: object),
            note: try object["note"].map { try file.string($0, "note").string })
        if try isCancelled || file.flag("open", in: object) && interaction.error == nil { interaction.isOpen = true }
        if let pace = object["pace"] { interaction.pace = try file.array(pace, "pace").map(piece) }
        if let messages = object["messages"] { try readMessages(messages, into: &interaction) }
        if let lists = object["models"] { interaction.models = try file.modelLists(lists) }
        if let readers = object["readBy"] {
            interaction.models.merge(try models.models(readBy: readers, in: file)) { _, traced in traced }
        }
        if let hashes = object["hashes"] { interaction.hashes = try self.hashes(hashes) }
        interaction.source = object
        return interaction
    }

    private func request(_ object: JSONValue) throws -> HTTPRequest {
        try file.checkKeys(of: object, "a request", allowed: Self.requestKeys)
        let methodValue = try file.required("method", in: object)
        let urlValue = try file.required("url", in: object)
        let spelled = try file.string(methodValue, "method")
        let method = spelled == "GET" ? "GET" : spelled.trimmed.string.uppercased()
        guard method == "GET" || method.isToken else {
            throw file.failure("\"method\" must be one word, such as GET", at: methodValue)
        }
        guard let url = HTTPURL(try file.string(urlValue, "url").trimmed) else {
            throw file.failure("\"url\" must be a whole URL that starts with http:// or https://", at: urlValue)
        }
        let headers = try headers(of: object, last: &recentHeaders.ofRequest)
        var request = HTTPRequest(method: method, url: url, headers: headers, body: try body(of: object))
        if let clock = object["clock"] { request.clock = try self.clock(clock) }
        return request
    }

    private func clock(_ object: JSONValue) throws -> [Bytes: ClockDistance] {
        guard object.kind == .object else { throw file.failure("\"clock\" must be an object", at: object) }
        var clock: [Bytes: ClockDistance] = [:]
        for member in object.members {
            guard Timestamp.whole(member.key.content) != nil,
                let distance = member.value.string.flatMap(ClockDistance.init)
            else {
                let examples = "\"now\", \"now - 1h\" or \"today + 30d\""
                throw file.failure("\"clock\" gives each time a distance such as \(examples)", at: member.key)
            }
            clock[member.key.content] = distance
        }
        return clock
    }

    private func hashes(_ object: JSONValue) throws -> [String: SecretHash] {
        guard object.kind == .object else { throw file.failure("\"hashes\" must be an object", at: object) }
        var hashes: [String: SecretHash] = [:]
        for member in object.members {
            guard let name = Placeholder.whole(member.key.content)?.name,
                let hash = member.value.string.flatMap(SecretHash.init)
            else {
                throw file.failure("\"hashes\" gives each placeholder a text such as \"9f3a-7c2f\"", at: member.key)
            }
            hashes[name] = hash
        }
        return hashes
    }

    private func response(_ object: JSONValue, isWebSocket: @autoclosure () -> Bool) throws -> HTTPResponse {
        try file.checkKeys(of: object, "a response", allowed: Self.responseKeys)
        let statusValue = try file.required("status", in: object)
        let status =
            statusValue.integer == 101 && isWebSocket() ? 101 : try file.integer(statusValue, "status", in: 200...999)
        var response = HTTPResponse(
            status: status, headers: try headers(of: object, last: &recentHeaders.ofResponse),
            body: try body(of: object))
        response.reason = try object["reason"].map { try file.string($0, "reason").string }
        if let shapes = object["shapes"] { response.shapes = try self.shapes(shapes) }
        if let trailers = object["trailers"] { response.trailers = try headers(trailers) }
        return response
    }

    private func shapes(_ object: JSONValue) throws -> [String: SecretShape] {
        guard object.kind == .object else { throw file.failure("\"shapes\" must be an object", at: object) }
        var shapes: [String: SecretShape] = [:]
        for member in object.members {
            guard let name = Placeholder.whole(member.key.content)?.name,
                let shape = member.value.string.flatMap(SecretShape.init)
            else {
                throw file.failure("\"shapes\" gives each placeholder one of \(SecretShape.vocabulary)", at: member.key)
            }
            shapes[name] = shape
        }
        return shapes
    }

    func milliseconds(_ value: JSONValue) throws -> Int {
        try file.integer(value, "ms", in: 0...Limits.milliseconds)
    }

    private func headers(of message: JSONValue, last: inout (text: Bytes, headers: Headers)) throws -> Headers {
        guard let value = message["headers"] else { return Headers() }
        if value.raw != last.text { last = (value.raw, try headers(value)) }
        return last.headers
    }

    private func headers(_ value: JSONValue) throws -> Headers {
        func header(_ line: Bytes, at value: JSONValue) throws -> Header {
            guard value.kind == .string || value.kind == .number, let header = Header(line: line) else {
                throw file.failure("a header must read \"Name: value\", on one line", at: value)
            }
            return header
        }
        func element(_ value: JSONValue) throws -> Header {
            guard value.kind == .object else { return try header(value.content, at: value) }
            try file.checkKeys(of: value, "a header", allowed: ["latin1"])
            let line = try file.required("latin1", in: value)
            var found = try header(line.content, at: line)
            found.isLatin1 = true
            return found
        }
        guard value.kind == .object else {
            return Headers(try file.array(value, "headers").map(element))
        }
        return Headers(
            try value.members.flatMap { member in
                try (member.value.kind == .array ? member.value.elements : [member.value]).map {
                    try header(Bytes(joining: [member.key.content, ": ", $0.content]), at: $0)
                }
            })
    }

    func body(of message: JSONValue) throws -> Body {
        let layout = message["layout"]
        var body: Body?
        for key in Self.bodyKeys {
            guard let value = message[key] else { continue }
            guard body == nil else {
                throw file.failure("a message has one body: json, text, base64, file or chunks", at: value)
            }
            body = Body(storage: try storage(key, value, layout: layout))
        }
        if let layout, message["json"] == nil { throw file.failure("\"layout\" needs \"json\"", at: layout) }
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
        try file.checkKeys(of: object, "a chunk", allowed: ["ms", "text", "base64", "after", "nth"])
        var chunk = Body.Chunk(
            milliseconds: try object["ms"].map(milliseconds) ?? 0,
            bytes: try object["base64"] != nil
                ? body(of: object).bytes : file.string(file.required("text", in: object), "text"))
        guard object["after"] != nil || object["nth"] != nil else { return chunk }
        chunk.awaited = AwaitedRequest(
            name: try file.string(file.required("after", in: object), "after").string,
            number: try object["nth"].map { try file.integer($0, "nth", in: 1...1_000_000_000) } ?? 1)
        return chunk
    }

    private func piece(_ object: JSONValue) throws -> BodyPiece {
        try file.checkKeys(of: object, "a piece of \"pace\"", allowed: ["ms", "bytes"])
        return BodyPiece(
            milliseconds: try object["ms"].map(milliseconds) ?? 0,
            byteCount: try file.integer(file.required("bytes", in: object), "bytes", in: 1...Limits.file))
    }
}
