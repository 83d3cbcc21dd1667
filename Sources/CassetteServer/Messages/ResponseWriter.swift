import CassetteCore

/// Writes responses. Everything but large pieces is buffered until `flush`, so that a small reply takes one write.
struct ResponseWriter {
    private let stream: any ByteStream
    private var isHTTP10: Bool = false
    private var pending: [UInt8] = []
    private var isChunked: Bool = false
    /// Whether the connection can carry another request after this response.
    private(set) var keepsAlive: Bool = false
    /// Whether only the close of the connection marks the end of the body.
    private(set) var endsByClosing: Bool = false
    private(set) var hasFailed: Bool = false

    var outcome: Connection.Outcome { hasFailed ? .drop : keepsAlive ? .keepOpen : .close }

    /// Past this size a copy costs more than a second write.
    static let copyLimit: Int = 32 << 10

    init(to stream: any ByteStream) {
        self.stream = stream
    }

    /// - Parameter request: The request's head, or nil if it could not be read.
    mutating func begin(answering request: RequestHead?) {
        isHTTP10 = request?.isHTTP10 ?? false
        keepsAlive = request?.keepsAlive ?? false
    }

    /// This is the fast path of replay, in which a small reply takes one write.
    mutating func write(whole reply: Reply, answering request: RequestHead?) {
        begin(answering: request)
        let method = request?.method ?? "GET"
        let hasBody = reply.response.hasBody(answering: method)
        head(of: reply.response, headers: reply.wireHeaders(answering: method), hasBody: hasBody)
        if hasBody { body(reply.response.body.bytes) }
        end(trailers: reply.response.trailers)
    }

    /// The bytes of a head that states the length of its body.
    static func head(of response: HTTPResponse, headers: Headers, answering request: RequestHead) -> Bytes {
        var text: [UInt8] = []
        text.appendHead(of: response, headers: headers)
        text.append(text: endOfHead(keepsAlive: request.keepsAlive, isHTTP10: request.isHTTP10))
        return Bytes(copying: text, count: text.count)
    }

    private static func endOfHead(keepsAlive: Bool, isHTTP10: Bool) -> String {
        guard keepsAlive else { return "Connection: close\r\n\r\n" }
        return isHTTP10 ? "Connection: keep-alive\r\n\r\n" : "\r\n"
    }

    /// Sends an answer that was sent before on a connection that stayed open.
    mutating func write(again entry: ReadyAnswers.Entry, now: Int) {
        keepsAlive = true
        entry.append(to: &pending, now: now)
        flush()
    }

    /// - Parameter headers: The end-to-end headers. If they have no `Content-Length`, the body is sent in chunks.
    mutating func head(of response: HTTPResponse, headers: Headers, hasBody: Bool) {
        pending.reserveCapacity(2048)
        pending.appendHead(of: response, headers: headers)
        let isFramed = !hasBody || headers["Content-Length"] != nil
        isChunked = !isFramed && !isHTTP10
        endsByClosing = !isFramed && isHTTP10
        if isChunked { pending.append(text: "Transfer-Encoding: chunked\r\n") }
        if endsByClosing { keepsAlive = false }
        pending.append(text: Self.endOfHead(keepsAlive: keepsAlive, isHTTP10: isHTTP10))
    }

    mutating func body(_ bytes: Bytes) {
        guard !bytes.isEmpty else { return }
        if isChunked { pending.append(text: String(bytes.count, radix: 16) + "\r\n") }
        if bytes.count <= Self.copyLimit {
            pending.append(bytes)
        } else {
            flush()
            hasFailed = hasFailed || !stream.write(bytes)
        }
        if isChunked { pending.append(text: "\r\n") }
    }

    mutating func flush() {
        guard !pending.isEmpty else { return }
        if !hasFailed { hasFailed = !pending.withUnsafeBytes { [stream] in stream.write($0) } }
        pending.removeAll(keepingCapacity: true)
    }

    /// - Parameter trailers: They can follow only a body in chunks.
    mutating func end(trailers: Headers) {
        if isChunked {
            pending.append(text: "0\r\n")
            for trailer in trailers.all { pending.append(trailer) }
            pending.append(text: "\r\n")
        }
        flush()
    }
}

extension [UInt8] {
    /// Appends the status line and the headers, without the blank line that ends them.
    fileprivate mutating func appendHead(of response: HTTPResponse, headers: Headers) {
        append(text: ReasonPhrase.statusLine(response.status, reason: response.reason))
        for header in headers.all { append(header) }
    }

    /// Appends one header line, whatever the header holds: a line break in a value becomes a space, and a header
    /// whose name is not a token is left out. So no stub or stored value can split a message.
    mutating func append(_ header: Header) {
        let start = count
        append(text: header.name)
        let colon = count
        append(.colon)
        append(.space)
        if header.isLatin1 { append(header.valueBytes) } else { append(text: header.value) }
        let isNamed = withUnsafeMutableBufferPointer { line in
            var at = start
            while at < colon, line[at].isToken { at += 1 }
            guard at == colon, at > start else { return false }
            while at < line.count {
                if line[at] < 0x20, line[at] != .tab { line[at] = .space }
                at += 1
            }
            return true
        }
        guard isNamed else { return removeLast(count - start) }
        append(.carriageReturn)
        append(.lineFeed)
    }
}
