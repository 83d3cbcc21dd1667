/// A multipart body (RFC 2046, section 5.1). A part goes by its form field's name, or by its number if it has none.
struct MultipartCodec: BodyCodec {
    let name: String = "multipart"

    /// The boundary is taken from the first line, so that a cassette needs no header to be understood.
    func tree(of body: Bytes, headers _: Headers) -> BodyNode? {
        let start = body.hasPrefix("\r\n--") ? 2 : 0
        guard body.hasPrefix("--", at: start), let lineEnd = body.find("\r\n", from: start), lineEnd - start > 2,
            lineEnd < 200
        else { return nil }
        let delimiter = Bytes(joining: ["\r\n", body.slice(start..<lineEnd)])
        var parts: [BodyNode.Member] = []
        var at = lineEnd
        while !body.hasPrefix("--", at: at) {
            guard let headEnd = body.find("\r\n\r\n", from: at), let end = body.find(delimiter, from: headEnd + 2)
            else { return nil }
            let content = BodyNode.jsonOrText(in: body, at: min(headEnd + 4, end)..<end)
            let name = parameter("name", in: body, head: at..<headEnd).map { body.slice($0).string }
            let file = parameter("filename", in: body, head: at..<headEnd).map {
                BodyNode.object([("@filename", .value($0, .plain)), (nil, content)])
            }
            parts.append((name ?? String(parts.count), file ?? content))
            at = end + delimiter.count
        }
        return .object(parts)
    }

    /// Returns the range of the value of a `Content-Disposition` parameter, without its quotes.
    private func parameter(_ name: String, in body: Bytes, head: Range<Int>) -> Range<Int>? {
        let text = Bytes(body.slice(head).map(\.lowercased))
        guard let start = text.find("content-disposition:") else { return nil }
        let line = text.slice(from: start, to: text.find("\r\n", from: start))
        guard
            let pair = line.ranges(separatedBy: .semicolon).map(line.trimming).first(where: {
                line.hasPrefix("\(name)=", at: $0.lowerBound)
            })
        else { return nil }
        return body.unquoting(pair.dropFirst(name.count + 1).shifted(by: head.lowerBound + start))
    }
}
