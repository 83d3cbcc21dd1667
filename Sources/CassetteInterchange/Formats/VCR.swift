import CassetteCore
import CassetteEngine

/// Ruby's VCR and its ports, which share one shape and differ in the names of a few keys.
struct VCR {
    enum Dialect: String {
        /// R's vcr writes the same keys.
        case ruby = "VCR"
        case rubyVersion1 = "VCR 1"
        case python = "vcrpy"
        case go = "go-vcr"
        case okReplay = "OkReplay"
    }

    let dialect: Dialect
    let source: ImportSource
    let options: Import.Options

    private static let messageKeys: Set<String> = [
        "method", "uri", "url", "headers", "body", "content", "parsed_body", "status", "status_code", "code",
        "http_version", "proto", "host", "form", "duration", "transfer_encoding", "trailer", "remote_addr",
        "request_uri", "adapter_metadata",
    ]

    func read(_ root: Node) throws -> Archive {
        let text = source.text
        let top = dialect == .rubyVersion1 ? nil : try Fields(root, "the file")
        let items = try top?.list(dialect == .ruby ? "http_interactions" : "interactions") ?? root.elements
        var archive = Archive(format: dialect.rawValue, entries: try items.map(entry), marks: .angled)
        if root.json == nil, dialect != .okReplay, let last = items.last {
            archive.warnings += try checkEnd(top, last: Fields(last, "an interaction"), text: text)
        }
        if dialect == .ruby || dialect == .rubyVersion1, text.find("<%=") != nil {
            archive.warnings.append("ERB (<%= … %>) is not run, and stays as text")
        }
        return archive
    }

    /// YAML that is cut short is often still YAML, so this looks for the key that the tool writes last.
    /// - Returns: A warning, for a file that may just as well have been written by hand.
    private func checkEnd(_ top: Fields?, last: Fields, text: Bytes) throws -> [String] {
        let key =
            [Dialect.ruby: "recorded_with", .rubyVersion1: "http_version", .python: "version"][dialect] ?? "duration"
        let holder = dialect == .ruby || dialect == .python ? top : try last.map("response")
        guard holder?.has(key) == false, dialect != .go || top?["version"]?.number == 2 else { return [] }
        guard text.last == .lineFeed, dialect != .ruby || last.has("recorded_at") else {
            throw ImportError("the file ends before its \"\(key)\"; is it cut short?", at: .offset(text.count))
        }
        return ["the file has no \"\(key)\" at its end, so it may be cut short"]
    }

    private func entry(_ node: Node) throws -> Entry {
        let fields = try Fields(node, "an interaction")
        let request = try fields.map("request")
        let response = try fields.map("response")
        // Version 1 has Ruby symbols, such as `:get`.
        let method = String(try request.text("method").string.drop { $0 == ":" })
        var entry = Entry(place: node.place, method: method, url: try request.text(dialect == .go ? "url" : "uri"))
        entry.request = try message(request)
        entry.response = try message(response)
        // `status_code` and `content` are vcrpy's older shape for httpx.
        let status =
            try dialect == .go ? response.required("code") : response["status_code"] ?? response.required("status")
        entry.status = try (status.shape == .map ? Fields(status, "\"status\"").required("code") : status).status()
        if entry.status == nil { entry.error = .offline }
        entry.milliseconds = response.string("duration").flatMap(Self.milliseconds)
        return entry
    }

    private func message(_ fields: Fields) throws -> Entry.Message {
        var message = try knownParts(of: fields)
        message.warnOfKeys(in: fields, otherThan: Self.messageKeys)
        if let body = fields["body"], body.shape == .map, !message.hadBody {
            message.warnOfKeys(
                in: try Fields(body, "\"body\""),
                otherThan: ["encoding", "string", "base64_string", "raw_gzip", "on_disk"])
        }
        return message
    }

    private func knownParts(of fields: Fields) throws -> Entry.Message {
        var message = Entry.Message(headers: try fields.headers())
        // Some vcrpy serializers write a JSON body as YAML, so that it reads well.
        if let parsed = fields["parsed_body"] {
            message.body = parsed.asJSON.rendered(.compact)
            message.isTranscoded = true
            return message
        }
        guard let body = fields["body"] ?? fields["content"] else { return message }
        if body.namesFile {
            message.body = try source.body(in: body)
            return message
        }
        if let bytes = body.scalar {
            message.body = bytes
            message.isTranscoded = fields["body"] == nil && !body.isBinary
            if dialect == .rubyVersion1 { message.warnings = Self.checkEscapes(in: body) }
            return message
        }
        let parts = body.shape == .map ? try Fields(body, "\"body\"") : nil
        if let encoded = parts?["base64_string"] {
            message.body = try encoded.base64("\"base64_string\"")
        } else if let packed = parts?["raw_gzip"] {
            message.body = try unpacked(packed)
        } else if let file = parts?["on_disk"]
            ?? (["yes", "true"].contains(parts?.string("file")) ? parts?["string"] : nil)
        {
            // R's vcr names the file from the folder of the tests, and keeps such files in one beside the cassette.
            let name = try file.text("\"on_disk\"").string
            let beside = Paths.join(Paths.name(of: Paths.folder(of: name)), Paths.name(of: name))
            message.body = try (try? source.attachment(beside)) ?? source.body(in: file)
        } else if let string = parts?["string"] {
            message.body = try string.text("\"string\"")
            // `encoding` names the encoding of the Ruby string. Ruby converts any but these to UTF-8 when it writes
            // YAML.
            let label = parts?.string("encoding")?.uppercased() ?? "UTF-8"
            message.isTranscoded = !string.isBinary && !["UTF-8", "US-ASCII", "ASCII-8BIT", "BINARY"].contains(label)
            if dialect == .ruby, parts?.has("encoding") == false { message.warnings = Self.checkEscapes(in: string) }
        } else {
            // vcrpy dumps a file or an iterator as the Python object that it is.
            message.hadBody = parts?.has("string") != true && parts?.has("base64_string") != true
        }
        return message
    }

    /// R calls it gzip, and writes zlib's own format.
    private func unpacked(_ node: Node) throws -> Bytes {
        let packed = try node.base64("\"raw_gzip\"")
        for coding in ["deflate", "gzip"] {
            if let body = try options.decode(packed, [coding], options.run.maxBody) { return body }
        }
        throw node.importError("\"raw_gzip\" is damaged or cut short")
    }

    /// Warns of text that an old Ruby may have garbled. Its Syck library wrote `\xC3\xA9` for the two bytes of one
    /// character, but YAML reads that as two characters.
    private static func checkEscapes(in node: Node) -> [String] {
        guard node.json == nil, !node.isBinary, let text = node.scalar, text.find(0xC3) != nil,
            text.allSatisfy({ $0 <= 0xC3 }), Bytes(text.string.unicodeScalars.map { UInt8(clamping: $0.value) }).isUTF8
        else { return [] }
        return ["a body looks like UTF-8 that an old Ruby escaped byte by byte, so its accents may be garbled"]
    }

    /// Reads a duration as Go writes it: `600.7ms`, `1m2.5s`.
    private static func milliseconds(_ duration: String) -> Int? {
        let scales: [Substring: Double] = ["h": 3.6e6, "m": 6e4, "s": 1e3, "ms": 1, "µs": 1e-3, "us": 1e-3, "ns": 1e-6]
        let amounts = duration.split(whereSeparator: \.isLetter).compactMap { Double($0) }
        let units = duration.split { !$0.isLetter }.compactMap { scales[$0] }
        guard !units.isEmpty, units.count == amounts.count else { return nil }
        return Int(exactly: zip(amounts, units).map(*).reduce(0, +).rounded())
    }
}
