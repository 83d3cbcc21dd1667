/// One part of a multipart body (RFC 2046, section 5.1).
struct MultipartPart {
    /// The form field's name, or the part's number if it has none.
    let name: String
    let fileName: String?
    /// Where its content is.
    let range: Range<Int>

    /// The boundary is taken from the first line, so that a cassette needs no header to be understood.
    static func all(in body: Bytes) -> [MultipartPart]? {
        let start = body.hasPrefix("\r\n--") ? 2 : 0
        guard body.hasPrefix("--", at: start), let lineEnd = body.find("\r\n", from: start), lineEnd - start > 2,
            lineEnd < 200
        else { return nil }
        let delimiter = Bytes(joining: ["\r\n", body.slice(start..<lineEnd)])
        var parts: [MultipartPart] = []
        var at = lineEnd
        while !body.hasPrefix("--", at: at) {
            guard let headEnd = body.find("\r\n\r\n", from: at), let end = body.find(delimiter, from: headEnd + 2)
            else {
                return nil
            }
            let head = body.slice(at..<headEnd)
            let headers = Headers(
                head.ranges(separatedBy: .lineFeed).compactMap { Header(line: head.slice($0).trimmed) })
            let disposition = headers["Content-Disposition"] ?? ""
            parts.append(
                MultipartPart(
                    name: parameter("name", in: disposition) ?? String(parts.count),
                    fileName: parameter("filename", in: disposition), range: min(headEnd + 4, end)..<end))
            at = end + delimiter.count
        }
        return parts
    }

    private static func parameter(_ name: String, in header: String) -> String? {
        let pair = header.split(separator: ";").compactMap { String($0).trimmed.cut(at: .equals) }
            .first { $0.before.equalsIgnoringCase(name) }
        return pair?.after.filter { $0 != "\"" }
    }
}
