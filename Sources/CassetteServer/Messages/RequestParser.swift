import CassetteCore

/// Turns bytes into requests (RFC 9112). The result does not depend on how the bytes are split into reads.
///
/// After a refusal the framing is unknown, so the connection must end.
package struct RequestParser {
    package enum Event: Equatable {
        /// The client waits for `100 Continue` before it sends the body.
        case expectsContinue
        case request(RequestHead, body: Bytes)
        /// The client has begun the preface of HTTP/2.
        case http2
    }

    private enum Stage: Equatable {
        case head
        /// That many bytes of the body, or of one chunk, are still to come.
        case data(Int)
        case chunkSize, chunkEnd, trailer, complete
    }

    static let http2Line: Bytes = "PRI * HTTP/2.0"

    private let maxBody: Int
    private var input: Bytes = Bytes()
    private var stage: Stage = .head
    /// The start of a line whose end has not arrived.
    private var unfinishedLine: [UInt8] = []
    /// The bytes used so far by the head, the chunk line or the trailer being read.
    private var sectionSize: Int = 0
    private var requestLine: Bytes?
    private var headerLines: [Bytes] = []
    private var head: RequestHead?
    private var body: [UInt8] = []

    package init(maxBody: Int = Limits.body) {
        self.maxBody = maxBody
    }

    /// Whether no byte of a next request has arrived.
    var isIdle: Bool { stage == .head && requestLine == nil && unfinishedLine.isEmpty && input.isEmpty }
    var isInHead: Bool { stage == .head }

    package mutating func append(_ bytes: Bytes) {
        input = input.isEmpty ? bytes : Bytes(joining: [input, bytes])
    }

    /// Takes what follows the last request, for a connection that stops being HTTP.
    mutating func takeRest() -> Bytes {
        defer { input = Bytes() }
        return input
    }

    /// The next event, or nil if more bytes are needed.
    package mutating func next() throws(HTTPError) -> Event? {
        while true {
            switch stage {
            case .complete:
                defer {
                    stage = .head
                    head = nil
                    body = []
                    sectionSize = 0
                }
                return head.map { .request($0, body: Bytes(body)) }
            case .data(let remaining):
                guard !input.isEmpty else { return nil }
                let count = min(remaining, input.count)
                body.append(input.slice(from: 0, to: count))
                input = input.slice(from: count)
                stage = count < remaining ? .data(remaining - count) : head?.framing == .chunked ? .chunkEnd : .complete
            case .head:
                guard let line = try nextLine() else { return nil }
                if line.isEmpty, headerLines.isEmpty, requestLine == Self.http2Line { return .http2 }
                try readHead(line)
                if stage != .head, stage != .complete, head?.expectsContinue == true { return .expectsContinue }
            case .chunkSize, .chunkEnd, .trailer:
                guard let line = try nextLine() else { return nil }
                try readChunking(line)
            }
        }
    }

    private mutating func readHead(_ line: Bytes) throws(HTTPError) {
        guard let requestLine else {
            // Empty lines before a request are skipped (section 2.2).
            if !line.isEmpty { requestLine = line }
            return
        }
        guard line.isEmpty else {
            headerLines.append(line)
            guard headerLines.count > Limits.headerCount else { return }
            throw HTTPError(431, "the request has more than the limit of \(Limits.headerCount) headers")
        }
        let head = try RequestHead(line: requestLine, headerLines: headerLines)
        self.head = head
        self.requestLine = nil
        sectionSize = 0
        headerLines.removeAll(keepingCapacity: true)
        switch head.framing {
        case .chunked: stage = .chunkSize
        case .length(let length): stage = length == 0 ? .complete : try data(length)
        }
    }

    private mutating func readChunking(_ line: Bytes) throws(HTTPError) {
        switch stage {
        case .chunkSize:
            let digits = line.skip(from: 0) { $0.hexValue != nil }
            let rest = line.skip(from: digits) { $0 == .space || $0 == .tab }
            guard digits > 0, digits == line.count || rest < line.count && line[rest] == .semicolon,
                line.find(.carriageReturn) == nil
            else { throw HTTPError(400, "a chunk must start with its size in hexadecimal") }
            let size = Int(line.slice(from: 0, to: digits).string, radix: 16) ?? .max
            stage = size == 0 ? .trailer : try data(size)
            sectionSize = 0
        case .chunkEnd:
            guard line.isEmpty else { throw HTTPError(400, "a chunk is longer than its size says") }
            stage = .chunkSize
        default:
            guard line.isEmpty || Header(line: line) != nil else {
                throw HTTPError(400, "a trailer must read Name: value")
            }
            if line.isEmpty { stage = .complete }
        }
    }

    private func data(_ count: Int) throws(HTTPError) -> Stage {
        guard count <= maxBody - body.count else { throw .tooLarge(limit: maxBody) }
        return .data(count)
    }

    /// Reads a line without its end. A bare line feed may end a line of the head (section 2.2), but not a chunk line.
    private mutating func nextLine() throws(HTTPError) -> Bytes? {
        guard !input.isEmpty else { return nil }
        // A TLS handshake may hold no line feed, so it is refused at once instead of leaving its sender waiting.
        if stage == .head, sectionSize == 0, input[0] == 0x16 {
            throw HTTPError(400, "this port speaks plain HTTP: use http:// in the base URL or the proxy setting")
        }
        let end = input.find(.lineFeed)
        sectionSize += end.map { $0 + 1 } ?? input.count
        guard sectionSize <= Limits.requestHead else {
            let part = stage == .head ? "head" : "chunk line or trailer"
            throw HTTPError(431, "the request's \(part) is larger than the limit of \(byteCount(Limits.requestHead))")
        }
        guard let end else {
            unfinishedLine.append(takeRest())
            return nil
        }
        var line = input.slice(from: 0, to: end)
        input = input.slice(from: end + 1)
        if !unfinishedLine.isEmpty {
            unfinishedLine.append(line)
            line = Bytes(unfinishedLine)
            unfinishedLine = []
        }
        if !line.isEmpty, line[line.count - 1] == .carriageReturn { return line.slice(from: 0, to: line.count - 1) }
        guard stage == .head else { throw HTTPError(400, "the lines of a chunked body must end with CRLF") }
        return line
    }
}
