import CassetteCore

/// A file that is nothing but a response's body. Its extension gives the type.
enum BareFixture {
    static func read(_ text: Bytes, path: String, answering request: HTTPRequest, status: Int) throws -> Archive {
        let type = MediaType.ofFile(path)
        var entry = Entry(request, at: .offset(0))
        entry.status = status
        entry.response = Entry.Message(headers: ["Content-Type": type], body: text)
        if type == "application/json" {
            do { _ = try JSONValue(parsing: text) } catch { throw ImportError(error.reason, at: .offset(error.offset)) }
            // A byte order mark comes from an editor, since JSON on the wire has none (RFC 8259, section 8.1).
            entry.response.body = text.droppingByteOrderMark
        }
        return Archive(format: "fixture", entries: [entry], warnings: text.isEmpty ? ["the file is empty"] : [])
    }
}
