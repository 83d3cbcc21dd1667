import CassetteCore

/// Reads the API's answer to a WebSocket's handshake, with its body if it is a refusal.
struct HandshakeReader {
    private let remote: any ByteStream
    private let host: String
    private let silenceMilliseconds: Int
    private let maxBody: Int
    private let buffer: ReadBuffer = ReadBuffer()
    private var input: Bytes = Bytes()

    init(from remote: any ByteStream, host: String, silenceMilliseconds: Int, maxBody: Int) {
        self.remote = remote
        self.host = host
        self.silenceMilliseconds = silenceMilliseconds
        self.maxBody = maxBody
    }

    /// - Returns: Nil if `isWanted` stopped it.
    mutating func read(while isWanted: () -> Bool) throws(RequestFailure) -> HTTPResponse? {
        var response = HTTPResponse(status: 100)
        while response.status < 200, response.status != 101 {
            guard let head = try readHead(while: isWanted) else { return nil }
            response = head
        }
        guard response.hasBody(answering: "GET") else { return response }
        response.body = Body(try readBody(under: response.headers, while: isWanted))
        return isWanted() ? response : nil
    }

    /// Takes what came after the handshake.
    mutating func takeRest() -> Bytes {
        defer { input = Bytes() }
        return input
    }

    private mutating func readHead(while isWanted: () -> Bool) throws(RequestFailure) -> HTTPResponse? {
        while true {
            if let end = input.find("\r\n\r\n") {
                let lines = input.slice(0..<end).lines.map(\.trimmed)
                input = input.slice(from: end + 4)
                guard let line = lines.first, line.hasPrefix("HTTP/1."), line.count >= 12,
                    let status = Int(line.slice(9..<12).string), status >= 100
                else { throw .refused("\(host) did not answer the WebSocket's handshake in HTTP/1.1") }
                var response = HTTPResponse(
                    status: status, headers: Headers(lines.dropFirst().compactMap(Header.init(line:))))
                if status != 101 {
                    response.reason = ReasonPhrase.custom(line.slice(from: 12).trimmed.string, for: status)
                }
                return response
            }
            guard input.count <= Limits.requestHead else {
                throw .refused("the head from \(host) is larger than the limit of \(byteCount(Limits.requestHead))")
            }
            guard let more = try readMore(while: isWanted) else {
                guard isWanted() else { return nil }
                throw .live(.connectionLost, "the connection to \(host) was lost before any answer came")
            }
            input = Bytes(joining: [input, more])
        }
    }

    /// A length and chunks frame a response's body as they do a request's, so the request parser reads it.
    private mutating func readBody(under headers: Headers, while isWanted: () -> Bool) throws(RequestFailure) -> Bytes {
        let framing = ["Transfer-Encoding", "Content-Length"].lazy.compactMap { name in
            headers[name].map { Header(name, $0) }
        }.first
        var parser = RequestParser(maxBody: maxBody)
        parser.append("POST / HTTP/1.1\r\nHost: api\r\n\(framing?.line ?? "")\r\n\r\n")
        var unframed: [UInt8] = []
        var next: Bytes? = takeRest()
        while let piece = next {
            if framing == nil { unframed.append(piece) } else { parser.append(piece) }
            do throws(HTTPError) {
                guard unframed.count <= maxBody else { throw HTTPError(413, "it is larger than --max-body") }
                if framing != nil, case .request(_, let body)? = try parser.next() { return body }
            } catch {
                throw .refused("the body with which \(host) refused a WebSocket is broken, or larger than --max-body")
            }
            next = try readMore(while: isWanted)
        }
        guard framing == nil || !isWanted() else { throw .live(.connectionLost, "the body from \(host) is cut short") }
        return Bytes(unframed)
    }

    /// - Returns: Nil if the connection has ended, or `isWanted` stopped it.
    private func readMore(while isWanted: () -> Bool) throws(RequestFailure) -> Bytes? {
        let deadline = uptimeMilliseconds() + silenceMilliseconds
        while isWanted() {
            switch remote.read(into: buffer.memory, deadline: min(deadline, uptimeMilliseconds() + 100)) {
            case .bytes(let count): return buffer.copy(count)
            case .ended: return nil
            case .timedOut:
                if uptimeMilliseconds() >= deadline { throw .silence(of: host, milliseconds: silenceMilliseconds) }
            }
        }
        return nil
    }
}
