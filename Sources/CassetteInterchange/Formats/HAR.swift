import CassetteCore

/// HTTP Archive 1.2, as browsers, proxies and mattt/Replay write it.
enum HAR {
    static func read(_ root: Node, from source: ImportSource) throws -> Archive {
        let log = try Fields(root, "the file").map("log")
        let creator = try log.mapIfPresent("creator")?.string("name")
        let isReplay = creator?.hasPrefix("Replay") == true
        let rules = try log.mapIfPresent(HARExtras.key)?["rules"]?.json.map(
            JSONObjectReader(path: source.path, text: source.text).rules)
        return Archive(
            format: "HAR", entries: try log.list("entries").map { try entry($0, creator: creator ?? "", from: source) },
            rules: rules ?? Rules(), marks: isReplay ? .filtered : nil, isOwnExport: creator == "cassette")
    }

    private static func entry(_ node: Node, creator: String, from source: ImportSource) throws -> Entry {
        let isReplay = creator.hasPrefix("Replay")
        let fields = try Fields(node, "an entry")
        let request = try fields.map("request")
        var entry = Entry(place: node.place, method: try request.text("method").string, url: try request.text("url"))
        entry.request = try Entry.Message(harRequest: request)
        // Playwright keeps bodies in files of their own.
        if let file = try request.mapIfPresent("postData")?["_file"] { entry.request.body = try source.body(in: file) }
        // mattt/Replay writes neither a body nor a size for an upload task.
        if isReplay, entry.request.headers["Content-Type"] != nil, entry.request.headers.contentLength == nil {
            entry.request.hadBody = ["POST", "PUT", "PATCH"].contains(entry.method)
        }
        entry.note = fields.string("comment").flatMap { $0.isEmpty ? nil : $0 }
        entry.milliseconds = try fields.mapIfPresent("timings")?["wait"]?.number
        let extras = try fields.mapIfPresent(HARExtras.key).map(HARExtras.init)
        if let response = try fields.mapIfPresent("response") {
            entry.status = try response.required("status").status()
            entry.response.headers = try response.headers()
            if let content = try response.mapIfPresent("content") {
                try read(content, isPolly: creator.hasPrefix("Polly"), from: source, into: &entry)
            }
            if extras == nil, let message = response.string("_error"), !message.isEmpty {
                read(error: message.lowercased(), into: &entry)
            }
        }
        if let extras {
            entry.extras = extras
            entry.error = extras.error
            entry.milliseconds = extras.milliseconds
        } else {
            // Only other tools' entries are sorted by time. Our own export is in order already, and its times are just
            // the responses' dates.
            entry.started = fields.string("startedDateTime").flatMap(date)
        }
        return entry
    }

    private static func date(_ text: String) -> Date? {
        try? Date.ISO8601FormatStyle(includingFractionalSeconds: text.includes(".")).parse(text)
    }

    /// Interprets an entry's `_error`. Chrome also notes errors that leave the body whole, such as a failed CORS check.
    private static func read(error message: String, into entry: inout Entry) {
        let error = transportError(message)
        if entry.status == nil {
            entry.error = error
        } else if error == .timeout || error == .connectionLost {
            entry.error = error
            entry.warnings.append("the response broke off, and does so on replay")
        } else {
            entry.warnings.append("the capture notes an error beside the response, so its body may be cut short")
        }
    }

    private static func read(_ content: Fields, isPolly: Bool, from source: ImportSource, into entry: inout Entry)
        throws
    {
        let size = content["size"]?.number
        // A response from a browser's cache has no headers, so its type is taken from `mimeType`.
        if entry.response.headers.all.isEmpty, let type = content.string("mimeType"), type.includes("/") {
            entry.response.headers["Content-Type"] = type
        }
        entry.response.hadBody = size.map { $0 > 0 || $0 < 0 && content["text"] == nil } ?? (content["text"] == nil)
        if let file = content["_file"] {
            entry.response.body = try source.body(in: file)
            return
        }
        guard let text = content["text"] else {
            if !entry.response.hadBody {
                entry.response.warnOfKeys(in: content, otherThan: ["mimetype", "encoding", "comment"])
            }
            return
        }
        let isBase64 = content.string("encoding")?.equalsIgnoringCase("base64") == true
        // The first versions of Polly.js do not mark what they write in hexadecimal.
        let headers = entry.response.headers
        let mayBeUnmarked = isPolly && !isBase64 && (headers["Content-Encoding"] != nil || !headers.promisesText)
        let unmarked = mayBeUnmarked ? try? joinedPieces(text, isHexadecimal: true, isBase64: false) : nil
        let isMarked = content.string("_isBinary") == "true"
        if let joined = try unmarked.flatMap({ $0.isUTF8 ? nil : $0 })
            ?? joinedPieces(text, isHexadecimal: isMarked, isBase64: isBase64)
        {
            entry.response.body = joined
            return
        }
        let body = isBase64 ? try text.base64("\"text\"") : try text.text("\"text\"")
        entry.response.body = body
        entry.response.isTranscoded = !isBase64
        // Firefox cuts bodies at 1 MiB. Three bytes may be missing anyway, because decoding drops a byte order mark.
        if let size, !body.isEmpty, size > body.count + 3, !body.endsAsWholeDocument,
            !entry.response.headers.misreadsUTF8(body)
        {
            entry.warnings.append("the response's body is shorter than its stated size, so it may be cut short")
        }
    }

    /// Polly.js writes a binary body in hexadecimal or base64, and a compressed one as a JSON list of such pieces.
    /// - Returns: Nil if the text is as any other tool writes it.
    private static func joinedPieces(_ node: Node, isHexadecimal: Bool, isBase64: Bool) throws -> Bytes? {
        guard isHexadecimal || isBase64, let text = node.scalar else { return nil }
        let list = text.hasPrefix("[") ? JSONValue(container: text)?.elements.map(\.content) : nil
        guard let pieces = list ?? (isHexadecimal ? [text] : nil) else { return nil }
        guard let body = Bytes(joiningAll: pieces.map { isBase64 ? $0.base64Decoded : hexadecimalDecoded($0) }) else {
            throw node.importError("\"text\" should be \(isBase64 ? "base64" : "hexadecimal"), and is not")
        }
        return body
    }

    private static func hexadecimalDecoded(_ text: Bytes) -> Bytes? {
        let digits = text.compactMap(\.hexValue)
        guard digits.count == text.count, digits.count.isMultiple(of: 2) else { return nil }
        return Bytes(stride(from: 0, to: digits.count, by: 2).map { UInt8(digits[$0] << 4 | digits[$0 + 1]) })
    }

    /// Interprets an error from Chrome (`net::ERR_TIMED_OUT`) or a proxy, given in lower case. It returns nil if the
    /// client itself gave up.
    private static func transportError(_ message: String) -> TransportError? {
        func says(_ words: String...) -> Bool { words.contains(where: message.includes) }
        if says("err_aborted", "blocked", "cancel", "client disconnected") { return nil }
        if says("timed_out", "timed out", "timeout") { return .timeout }
        if says("cert", "ssl", "tls") { return .tls }
        if says("incomplete", "length_mismatch", "protocol_error") { return .connectionLost }
        return says("reset", "closed", "empty_response", "connection_aborted") ? .connectionLost : .offline
    }
}
