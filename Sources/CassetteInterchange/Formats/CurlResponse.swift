import CassetteCore

/// What `curl -is` prints: one head or several, and the body of the last.
enum CurlResponse {
    /// The offset of the first status line, if the text starts with one.
    static func start(in text: Bytes) -> Int? {
        let start = text.skip(from: text.count - text.droppingByteOrderMark.count, while: \.isSpace)
        return startsHead(text, at: start) ? start : nil
    }

    /// Each redirect that `curl -L` followed becomes an entry of its own.
    static func read(_ text: Bytes, answering first: HTTPRequest) throws -> Archive {
        var archive = Archive(format: "curl response", entries: [])
        var request = first
        var at = start(in: text) ?? 0
        while true {
            var entry = Entry(request, at: .offset(at))
            let head = try head(in: text, at: &at)
            entry.status = head.status
            entry.response.headers = head.headers
            let next = request.redirected(by: head)
            // A proxy's answer to CONNECT is a 200 that says nothing about a body.
            let isTunnel = head.status == 200 && head.headers.mediaType == nil && head.headers.contentLength ?? 0 == 0
            let isInterim = head.status < 200 || head.status == 407 || isTunnel
            guard startsHead(text, at: at), isInterim || next != nil || head.status == 401 else {
                entry.response.body = text.slice(from: at)
                if head.headers.list("Transfer-Encoding").contains("chunked") { joinChunks(of: &entry.response) }
                // People often edit a fixture without updating its length, so a short body is only a warning.
                if at < text.count, head.headers.contentLength ?? 0 > text.count - at,
                    !entry.response.body.endsAsWholeDocument
                {
                    entry.warnings.append("the body is shorter than its Content-Length, so it may be cut short")
                }
                archive.entries.append(entry)
                return archive
            }
            if !isInterim { archive.entries.append(entry) }
            request = next ?? request
        }
    }

    /// Joins the chunks of a body that curl printed with `--raw`. curl prints `Transfer-Encoding` with or without that
    /// flag, so the bytes have to show whether the body is still chunked.
    private static func joinChunks(of message: inout Entry.Message) {
        let body = message.body
        var pieces: [Bytes] = []
        var at: Int = 0
        while let lineEnd = body.find(.lineFeed, from: at), case let line = body.slice(at..<lineEnd).trimmed,
            let size = UInt32(line.slice(from: 0, to: line.find(.semicolon)).string, radix: 16).map({ Int($0) })
        {
            if size == 0 {
                let rest = body.slice(from: lineEnd + 1)
                let trailers = rest.ranges(separatedBy: .lineFeed).map { rest.slice($0).trimmed }
                guard !pieces.isEmpty || rest == "\r\n", trailers.allSatisfy({ $0.isEmpty || Header(line: $0) != nil })
                else { break }
                message.body = Bytes(joining: pieces)
                return
            }
            let end = lineEnd + 1 + size
            guard end < body.count, body.hasPrefix("\r\n", at: end) || body[end] == .lineFeed else { break }
            pieces.append(body.slice(lineEnd + 1..<end))
            at = end + (body[end] == .lineFeed ? 1 : 2)
        }
        let digits = body.skip(from: 0) { $0.hexValue != nil }
        let looksChunked = digits > 0 && (body.hasPrefix("\r\n", at: digits) || body.trimmed.hasSuffix("\n0"))
        if !pieces.isEmpty || looksChunked {
            message.warnings.append(
                "the body starts like the chunks of curl --raw but is not whole, so it was kept as it is")
        }
    }

    private static func startsHead(_ text: Bytes, at offset: Int) -> Bool {
        text.hasPrefix("HTTP/", at: offset) || text.hasPrefix("http/", at: offset)
    }

    /// Reads a head, and moves `offset` past it. The blank line may be missing at the end of the file.
    private static func head(in text: Bytes, at offset: inout Int) throws -> HTTPResponse {
        func nextLine() -> (line: Bytes, place: Place) {
            let start = offset
            let end = text.find(.lineFeed, from: offset) ?? text.count
            offset = min(end + 1, text.count)
            return (text.slice(start..<end), .offset(start))
        }
        let (first, place) = nextLine()
        guard first.trimmed.find(.carriageReturn) == nil else {
            throw ImportError("the lines end with CR alone; save the file with LF or CRLF", at: place)
        }
        let code = first.split(whereSeparator: \.isSpace).dropFirst().first.map { Bytes(Array($0)).string }
        guard let status = code.flatMap({ Int($0) }), (100...999).contains(status) else {
            throw ImportError("a status line must read like HTTP/1.1 200 OK", at: place)
        }
        var headers: [Header] = []
        while case let (line, place) = nextLine(), !line.trimmed.isEmpty {
            if line[0].isSpace, !headers.isEmpty {
                headers[headers.count - 1].value += " " + line.trimmed.string
            } else if let header = Header(line: line.trimmed) {
                headers.append(header)
            } else {
                throw ImportError(
                    "a header must read Name: value, and a blank line must come before the body", at: place)
            }
        }
        return HTTPResponse(status: status, headers: Headers(headers))
    }
}

extension Entry {
    /// Makes an entry from the user's request, for a file that holds only a response.
    init(_ request: HTTPRequest, at place: Place) {
        self.init(
            place: place, method: request.method, url: request.url.text,
            request: Message(headers: request.headers, body: request.body.bytes))
    }
}
