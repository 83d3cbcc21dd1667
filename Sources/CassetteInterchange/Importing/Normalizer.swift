import CassetteCore
import CassetteEngine

/// Turns an entry into the interaction that recording the same exchange would have given.
struct Normalizer {
    /// Why an entry cannot be replayed.
    struct Skip: Error {
        let reason: String
    }

    let options: Import.Options
    let marks: SecretMarks?
    /// Warnings about what the last entry lacks, or how it was changed.
    private(set) var warnings: [String] = []
    /// The rules that the last entry needs, so that a real request matches it.
    private(set) var rules: [Rule] = []
    private var decodedSize: Int = 0

    private static let commonCodings: Set<String> = ["gzip", "x-gzip", "deflate", "br", "zstd", "identity", ""]

    init(options: Import.Options, marks: SecretMarks?) {
        self.options = options
        self.marks = marks
    }

    /// Converts an entry's request. Call it first for each entry, because it resets `warnings`.
    mutating func request(of entry: Entry) throws -> HTTPRequest {
        warnings = entry.warnings + entry.request.warnings + entry.response.warnings
        rules = []
        let method = entry.method.trimmed.uppercased()
        guard method.isToken else { throw ImportError("a method must be one word, such as GET", at: entry.place) }
        guard method != "CONNECT" else { throw Skip(reason: "a CONNECT tunnel, whose content was not captured") }
        let filtered = marks == .angled && HTTPURL(entry.url.trimmed) == nil ? FilteredHost(entry.url.trimmed) : nil
        guard let url = filtered?.url ?? HTTPURL(entry.url.trimmed) else {
            let scheme = entry.url.slice(from: 0, to: entry.url.skip(from: 0, while: \.isWord))
            let isOther = entry.url.hasPrefix(":", at: scheme.count) && !scheme.string.lowercased().hasPrefix("http")
            throw Skip(
                reason: isOther
                    ? "a \(scheme.string.shortened(to: 20)): URL, which is not HTTP"
                    : "not a whole URL")
        }
        let headers = checked(entry.request.headers, of: entry)
        if let filtered {
            rules.append(Rule(.ignore, FieldPath(.request, .origin), where: try filtered.pattern(method: method)))
            warnings.append("a filter hides the host, so a rule was saved that lets other hosts match")
        }
        var body = try bounded(entry.request.body, of: entry)
        if marks == .angled, let filters = BareFilters(in: body) {
            body = filters.withZeros
            let pattern = try? RequestPattern(forPathOf: url, method: method)
            rules += filters.fields.map { Rule(.ignore, $0, where: pattern) }
            warnings.append("a filter in place of a number became 0, and a rule was saved that lets any number match")
        }
        if body.isEmpty, lacksBody(entry.request) {
            warnings.append(
                "the file lacks the request's body, so a request with one misses; see --ignore request.body")
        }
        warnIfEncoded(headers)
        // mattt/Replay adds a header that names the test, which a real request would not have.
        let request = HTTPRequest(
            method: method, url: url, headers: headers.removing("X-Replay-Playback-Context"), body: Body(body)
        ).stored
        return marks?.replaced(in: request) ?? request
    }

    mutating func interaction(of entry: Entry, request: HTTPRequest) throws -> Interaction {
        var interaction = Interaction(
            request: request, response: nil, error: entry.error,
            milliseconds: entry.milliseconds.flatMap { $0 < 0 ? nil : min($0, Limits.milliseconds) },
            isPinned: entry.extras?.isPinned ?? false, note: entry.note)
        switch entry.status {
        case nil where entry.extras?.isOpen == true: break
        case nil:
            guard let error = entry.error else { throw Skip(reason: "no response was captured") }
            if entry.extras == nil { warnings.append("the request failed, and replays as \(error.rawValue)") }
        case let status? where status < 200:
            throw Skip(reason: "status \(status), which starts a WebSocket or is no final answer")
        case let status?:
            interaction.response = try response(of: entry, status: status, to: request)
        }
        entry.extras?.restore(&interaction)
        return interaction
    }

    private mutating func response(of entry: Entry, status: Int, to request: HTTPRequest) throws -> HTTPResponse {
        var response = HTTPResponse(status: status, headers: checked(entry.response.headers, of: entry))
        var body = response.hasBody(answering: request.method) ? try bounded(entry.response.body, of: entry) : Bytes()
        if entry.extras == nil {
            if response.status == 304 {
                guard request.isConditional else { throw Skip(reason: "a 304 whose request names no cached version") }
                warnings.append("a 304 answers only a conditional request; for the body, capture with the cache off")
            }
            let needsBody = response.hasBody(answering: request.method) && response.headers["Location"] == nil
            if body.isEmpty, needsBody, lacksBody(entry.response) {
                warnings.append("the file lacks the response's body, so it replays empty")
            }
            body = try decoded(body, of: &response, in: entry)
            if marks == .angled, let filters = BareFilters(in: body) {
                body = filters.withZeros
                warnings.append("a filter in place of a number became 0, so that the response is JSON")
            }
            if entry.response.isTranscoded { response.headers.declareUTF8(for: body) }
        }
        warnIfEncoded(response.headers)
        response.body = entry.extras?.stream(of: body) ?? EventSplitter.body(body, headers: response.headers)
        return response.stored(answering: request.method)
    }

    /// Decodes a body if it is still encoded. Most tools keep `Content-Encoding` on a body that they have decoded, so
    /// the bytes have to show which it is.
    private mutating func decoded(_ body: Bytes, of response: inout HTTPResponse, in entry: Entry) throws -> Bytes {
        let codings = response.headers.list("Content-Encoding") + response.headers.transferCodings
        guard !codings.isEmpty else { return body }
        // Text is never decoded. Raw deflate has no signature, and `{` would start a valid block of it.
        let hasControls = body.skip(from: 0) { $0 >= .tab } < body.count
        let isText = !hasControls && body.isUTF8
        // A slice of a compressed body cannot be decoded.
        guard isText || response.status != 206 else { return body }
        var decoded: Bytes?
        do {
            decoded = isText ? body : try options.decode(body, codings, options.run.maxBody)
        } catch {
            throw ImportError("\(error)", at: entry.place)
        }
        decodedSize += decoded?.count ?? 0
        guard decodedSize <= Limits.file else {
            throw ImportError(
                "the bodies expand past the limit of \(byteCount(Limits.file)) for a cassette", at: entry.place)
        }
        let isSigned = body.hasPrefix(Bytes([0x1F, 0x8B])) || body.hasPrefix(Bytes([0x28, 0xB5, 0x2F, 0xFD]))
        if decoded == nil, isSigned || hasControls && response.headers.promisesText {
            let coding = codings.joined(separator: ", ").shortened(to: 40).printable
            throw Skip(reason: "the body does not decode as \(coding), so it cannot be scanned for secrets")
        }
        // If we do not know the coding, the other tool most likely did not undo it either, so the header stays.
        let staysEncoded = decoded == nil && !codings.allSatisfy(Self.commonCodings.contains)
        response.headers["Content-Encoding"] = staysEncoded ? codings.joined(separator: ", ") : nil
        return decoded ?? body
    }

    /// Drops HTTP/2's pseudo-headers and invalid headers. It also splits repeats, which tools join with line breaks or,
    /// for cookies, with commas.
    private mutating func checked(_ headers: Headers, of entry: Entry) -> Headers {
        var kept: [Header] = []
        for header in headers.all where !header.name.hasPrefix(":") {
            let name = Bytes(header.name).trimmed
            let value = Bytes(header.value).trimmed
            for range in value.ranges(separatedBy: .lineFeed) {
                let line = Bytes(joining: [name, ":", value.slice(range).trimmed])
                if name.find(.colon) == nil, let header = Header(line: line) {
                    kept += entry.extras == nil ? header.unfolded : [header]
                } else {
                    warnings.append("a header that HTTP does not allow was left out")
                }
            }
        }
        return Headers(kept)
    }

    private func bounded(_ body: Bytes, of entry: Entry) throws -> Bytes {
        guard body.count <= options.run.maxBody else {
            let limit = "the limit of \(byteCount(options.run.maxBody)) (--max-body)"
            throw ImportError("a body is larger than \(limit)", at: entry.place)
        }
        return body
    }

    private func lacksBody(_ message: Entry.Message) -> Bool {
        message.hadBody || message.headers.contentLength ?? 0 > 0
    }

    private mutating func warnIfEncoded(_ headers: Headers) {
        guard headers.list("Content-Encoding").contains(where: { $0 != "identity" }) else { return }
        warnings.append("an encoded body was stored as it came, and not scanned for secrets")
    }
}
