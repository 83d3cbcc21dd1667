/// A multipart body (RFC 2046, section 5.1). A part goes by its form field's name, or by its number if it has none.
struct MultipartCodec: BodyCodec {
    let name: String = "multipart"

    /// A boundary has at most 70 characters (RFC 2046, section 5.1.1). This leaves room for padding and for lax clients.
    private static let longestDelimiterLine: Int = 200
    /// The member that keeps a form without its closing boundary from matching a whole one.
    private static let unclosed: String = "@unclosed"
    private static let part: Spelling = HeaderBlock.spelling(hasStartLine: false)

    func tree(of source: BodySource) -> BodyNode? {
        let body = source.bytes
        guard let start = firstDelimiter(in: source), let lineEnd = body.find(.lineFeed, from: start),
            lineEnd - start < Self.longestDelimiterLine,
            case let line = body.trimming(start..<lineEnd), line.count > 2
        else { return nil }
        let newline: Bytes = body[lineEnd - 1] == .carriageReturn ? "\r\n" : "\n"
        let delimiter = Bytes(joining: [newline, body.slice(line)])
        var parts: [BodyNode.Member] = []
        func addPart(at range: Range<Int>) {
            let (name, node) = part(body.slice(range), of: source)
            parts.append((name ?? String(parts.count), .embedded(range, Self.part, node)))
        }
        var at = line.upperBound
        while !body.hasPrefix("--", at: at) {
            let partStart = body.find(.lineFeed, from: at).map { $0 + 1 } ?? body.count
            guard let end = next(delimiter, in: body, from: at) else {
                guard source.mediaType?.hasPrefix("multipart/") == true else { return nil }
                let hasUnreadParts = body.find(body.slice(line), from: at) != nil
                guard source.side == .request, !hasUnreadParts else {
                    source.note(problem: "that ends before its last part")
                    return nil
                }
                // Many servers accept a form that a client has not closed, so its secrets must be found too.
                if partStart < body.count { addPart(at: partStart..<body.count) }
                return .object(parts + [(Self.unclosed, .constant("true"))])
            }
            addPart(at: min(partStart, end)..<end)
            at = end + delimiter.count
        }
        return .object(parts)
    }

    /// The boundary is taken from the first line where it can be, so that a cassette needs no header to be understood.
    private func firstDelimiter(in source: BodySource) -> Int? {
        let start = source.bytes.skip(from: 0) { $0 == .carriageReturn || $0 == .lineFeed }
        if source.bytes.hasPrefix("--", at: start) { return start }
        guard source.mediaType?.hasPrefix("multipart/") == true else { return nil }
        return source.headers.contentTypeParameter("boundary").flatMap { source.bytes.find("\n--\($0)") }.map { $0 + 1 }
    }

    /// The boundary of an inner multipart may start with the outer one, so a delimiter must end its line.
    private func next(_ delimiter: Bytes, in body: Bytes, from start: Int) -> Int? {
        var from = start
        while let found = body.find(delimiter, from: from) {
            from = found + delimiter.count
            if from == body.count || body[from].isSpace || body.hasPrefix("--", at: from) { return found }
        }
        return nil
    }

    private func part(_ text: Bytes, of source: BodySource) -> (name: String?, node: BodyNode) {
        let block = HeaderBlock(in: text, from: 0)
        func parameter(_ name: String) -> Range<Int>? {
            block.range(of: "Content-Disposition").flatMap {
                text.slice($0).parameterRange(name)?.shifted(by: $0.lowerBound)
            }
        }
        var others = block
        others.removeLines(named: "Content-Disposition")
        let file = ["filename", "filename*"].compactMap { name -> BodyNode.Member? in
            parameter(name).map { ("@" + name, .value($0, .plain)) }
        }
        let members = file + others.members(in: text, of: source, defaultType: "text/plain")
        return (parameter("name").map { text.slice($0).string }, .object(members))
    }
}
