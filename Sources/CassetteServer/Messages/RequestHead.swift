import CassetteCore

/// A request line and its headers, checked as RFC 9112 asks.
package struct RequestHead: Equatable, Sendable {
    enum Framing: Equatable {
        case length(Int)
        case chunked
    }

    package let method: String
    package let target: Bytes
    package let isHTTP10: Bool
    package var headers: Headers = Headers()
    /// The `Host` header, which only HTTP/1.0 may leave out.
    private(set) var host: String?
    private(set) var framing: Framing = .length(0)
    package private(set) var expectsContinue: Bool = false
    private(set) var keepsAlive: Bool = true
    private(set) var asksForWebSocket: Bool = false

    /// - Parameter lines: The header lines without their line ends.
    init(line: Bytes, headerLines lines: [Bytes]) throws(HTTPError) {
        let methodEnd = line.skip(from: 0) { $0.isToken }
        let targetEnd = line.skip(from: methodEnd + 1) { $0 > 0x20 && $0 != 0x7F }
        guard methodEnd > 0, targetEnd > methodEnd + 1, targetEnd + 9 == line.count, line[methodEnd] == .space,
            line.hasPrefix(Self.versionStart, at: targetEnd), line[line.count - 2] == .dot,
            line[line.count - 3].isDigit, line[line.count - 1].isDigit
        else { throw HTTPError(400, "the request line must read METHOD TARGET HTTP/1.1") }
        guard line[line.count - 3] == UInt8(ascii: "1") else {
            throw HTTPError(505, "this server speaks HTTP/1.1 and HTTP/1.0")
        }
        method = line.slice(from: 0, to: methodEnd).string
        target = line.slice(from: methodEnd + 1, to: targetEnd)
        isHTTP10 = line[line.count - 1] == UInt8(ascii: "0")

        headers.all.reserveCapacity(lines.count)
        for line in lines {
            guard !line[0].isSpace else { throw HTTPError(400, "a header is folded over two lines") }
            guard let header = Header(line: line) else { throw HTTPError(400, "a header must read Name: value") }
            headers.all.append(header)
        }
        try interpretHeaders()
    }

    /// - Parameter fields: The header block of an HTTP/2 request, which has been checked as RFC 9113 asks.
    package init(http2 fields: Headers) throws(HTTPError) {
        guard let method = fields[":method"], let path = fields[":path"], !path.isEmpty else {
            throw HTTPError(501, "CONNECT works only over HTTP/1.1")
        }
        self.method = method
        target = Bytes(path)
        isHTTP10 = false
        headers.all.reserveCapacity(fields.all.count)
        let authority = fields[":authority"]
        if let authority { headers.all.append(Header("host", authority)) }
        for field in fields.all where field.name.utf8.first != .colon && (authority == nil || field.name != "host") {
            headers.all.append(field)
        }
        try interpretHeaders()
    }

    /// The length of the body, unless it comes in chunks. It is 0 if the head names none.
    package var length: Int? { if case .length(let count) = framing { count } else { nil } }

    private static let versionStart: Bytes = " HTTP/"

    /// Reads the headers that concern the connection. One pass is enough, and most requests have only `Host`.
    private mutating func interpretHeaders() throws(HTTPError) {
        var hasLength = false
        var hasCoding = false
        keepsAlive = !isHTTP10
        for header in headers.all {
            if header.isNamed("Host") {
                guard host == nil else { throw HTTPError(400, "the request has two Host headers") }
                host = header.value
            } else if header.isNamed("Content-Length") {
                hasLength = true
            } else if header.isNamed("Transfer-Encoding") {
                hasCoding = true
            } else if header.isNamed("Connection") {
                let options = headers.list("Connection")
                keepsAlive = !options.contains("close") && (!isHTTP10 || options.contains("keep-alive"))
            } else if header.isNamed("Upgrade") {
                asksForWebSocket = method == "GET" && headers.list("Upgrade").contains("websocket")
            } else if header.isNamed("Expect"), !header.value.isEmpty {
                guard header.value.equalsIgnoringCase("100-continue") else {
                    throw HTTPError(417, "the only expectation that can be met is 100-continue")
                }
                expectsContinue = !isHTTP10
            }
        }
        guard host.map({ HTTPURL.hostAndPort(Bytes($0)) != nil }) ?? isHTTP10 else {
            throw HTTPError(400, "the request needs one Host header with a host and an optional port")
        }
        guard !hasLength || !hasCoding else {
            throw HTTPError(400, "the request has both Content-Length and Transfer-Encoding")
        }
        if hasLength { framing = .length(try contentLength()) }
        if hasCoding { framing = try chunking() }
    }

    /// Reads `Content-Length`. A number too large for `Int` becomes `Int.max`, which is past every limit.
    private func contentLength() throws(HTTPError) -> Int {
        let spelled = headers.values("Content-Length").flatMap {
            $0.split(separator: ",", omittingEmptySubsequences: false)
        }
        var lengths: Set<Int> = []
        for digits in spelled.map({ String($0).trimmed }) {
            guard !digits.isEmpty, digits.utf8.allSatisfy(\.isDigit) else {
                throw HTTPError(400, "Content-Length must be a number of bytes")
            }
            lengths.insert(Int(digits) ?? .max)
        }
        guard lengths.count == 1, let length = lengths.first else {
            throw HTTPError(400, "the request has Content-Length values that differ")
        }
        return length
    }

    private func chunking() throws(HTTPError) -> Framing {
        let codings = headers.list("Transfer-Encoding")
        guard !isHTTP10 else { throw HTTPError(400, "HTTP/1.0 has no Transfer-Encoding") }
        guard codings.firstIndex(of: "chunked") == codings.count - 1 else {
            throw HTTPError(400, "Transfer-Encoding must end with chunked, once")
        }
        guard codings.count == 1 else { throw HTTPError(501, "the only transfer coding understood is chunked") }
        return .chunked
    }
}
