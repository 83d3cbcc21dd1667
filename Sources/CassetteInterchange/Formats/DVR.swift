import CassetteCore

/// The cassettes of venmo/DVR.
enum DVR {
    static func read(_ root: Node) throws -> Archive {
        Archive(format: "DVR", entries: try Fields(root, "the file").list("interactions").map(entry))
    }

    private static func entry(_ node: Node) throws -> Entry {
        let fields = try Fields(node, "an interaction")
        let request = try fields.map("request")
        let response = try fields.map("response")
        return Entry(
            place: node.place, method: try request.text("method").string, url: try request.text("url"),
            request: try message(request), status: try response.required("status").status(),
            response: try message(response))
    }

    private static func message(_ fields: Fields) throws -> Entry.Message {
        let headers = try fields.headers()
        return Entry.Message(
            headers: headers, body: try fields["body"].map { try body($0, of: fields, headers: headers) } ?? Bytes())
    }

    /// Reads a body. Only some forks mark base64, with `body_format`. Otherwise the content type decides.
    private static func body(_ node: Node, of fields: Fields, headers: Headers) throws -> Bytes {
        // DVR serves inline JSON without the white space of its file.
        if let json = node.json, json.kind != .string { return JSONLayout.compact.render(json.raw) }
        let text = try node.text("\"body\"")
        if let format = fields.string("body_format") {
            return format.lowercased().hasPrefix("base64") ? try node.base64("\"body\"") : text
        }
        guard headers.promisesText else {
            return headers.mediaType?.hasPrefix("text/") == true ? text : try node.base64("a body of this type")
        }
        // DVR recognises text only if the header is spelled exactly `Content-Type`. Otherwise it writes base64.
        if headers.all.contains(where: { $0.name == "Content-Type" && $0.value.hasPrefix("text/") }) { return text }
        guard let decoded = Data(base64Encoded: text.data).map({ Bytes($0) }) else { return text }
        return decoded.isUTF8 || headers.mediaType?.hasPrefix("text/") != true ? decoded : text
    }
}
