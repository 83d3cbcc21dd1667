import CCurl
import CassetteCore

/// One request on one handle. It sends the client's headers, and passes the decoded response to the stream.
final class CurlTransfer {
    private let request: HTTPRequest
    private let handle: CurlHandle
    private let stream: any PartStream
    private let options: CurlUpstream.Options
    private var head: HTTPResponse = HTTPResponse(status: 0)
    private var hasHead: Bool = false
    private var trailers: Headers = Headers()
    /// Whether the answer did not start as one in HTTP/1 does.
    private(set) var wasNotHTTP1: Bool = false
    private let resets: ResetDetector = ResetDetector()
    private var chunks: ChunkDecoder?
    private var decoder: BodyDecoder?
    private var bodySize: Int = 0
    /// How many bytes of the body are still to come, if the head has said so.
    private var missingCount: Int?
    private var failure: RequestFailure?
    private var lastActivity: Int = uptimeMilliseconds()
    private var uploaded: curl_off_t = 0

    init(_ request: HTTPRequest, on handle: CurlHandle, to stream: any PartStream, options: CurlUpstream.Options) {
        self.request = request
        self.handle = handle
        self.stream = stream
        self.options = options
    }

    func run() throws(RequestFailure) {
        let lines = headerLines().reduce(nil) { list, line in
            Bytes(joining: [line, "\0"]).withPointer { base, _ in
                curl_slist_append(list, UnsafeRawPointer(base).assumingMemoryBound(to: CChar.self))
            }
        }
        defer { curl_slist_free_all(lines) }
        handle.set(CURLOPT_HTTPHEADER, pointer: lines)
        handle.set(CURLOPT_CUSTOMREQUEST, request.method)
        // libcurl's own decoding takes a truncated gzip body for a whole one, and fails on several members.
        handle.set(CURLOPT_HTTP_CONTENT_DECODING, 0)
        handle.set(CURLOPT_HTTP_TRANSFER_DECODING, 0)
        installCallbacks()
        if request.url.isSecure { resets.watch(handle) }

        let code = request.body.bytes.withPointer { base, count in
            if request.method == "HEAD" {
                handle.set(CURLOPT_NOBODY, 1)
            } else if count > 0 || ["POST", "PUT", "PATCH"].contains(request.method)
                || request.headers["Content-Length"] != nil
            {
                cassette_curl_set_size(handle.easy, CURLOPT_POSTFIELDSIZE_LARGE, curl_off_t(count))
                handle.set(CURLOPT_POSTFIELDS, pointer: base)
            }
            return handle.perform { !stream.isCancelled && !isSilent() }
        }
        wasNotHTTP1 = code == CURLE_UNSUPPORTED_PROTOCOL && !hasHead
        if let failure { throw failure }
        // A server may reset a stream that it has answered in full, to stop the rest of the request.
        let isResetAfterAnswer = code == CURLE_HTTP2_STREAM && hasHead && missingCount == 0
        guard code == CURLE_OK || isResetAfterAnswer || chunks?.isComplete == true else {
            guard !stream.isCancelled else { return }
            throw handle.failure(
                code ?? CURLE_OPERATION_TIMEDOUT, reaching: request.url,
                silenceMilliseconds: options.silenceMilliseconds)
        }
        guard hasHead else {
            throw .live(.connectionLost, "\(host) ended the connection inside its response's head")
        }
        guard chunks?.isComplete ?? true else {
            throw .live(.connectionLost, "the connection to \(host) was lost before the last chunk of its body")
        }
        // libcurl takes a reset with no error for the end of an HTTP/2 body.
        guard missingCount ?? 0 <= 0 || !head.hasBody(answering: request.method) else {
            throw .live(.connectionLost, "the body from \(host) ended before its Content-Length")
        }
        guard !resets.isCutShort || missingCount == 0 || !head.hasBody(answering: request.method) else {
            throw .live(.connectionLost, "\(host) reset the response before the end of its body")
        }
        guard decoder?.isComplete ?? true else {
            throw .live(.connectionLost, "the compressed body from \(host) is cut short")
        }
        stream.send(.end(trailers: trailers))
    }

    private var host: String { request.url.authority.printable }

    /// To libcurl, `Name:` means "leave out your own" and `Name;` is a header with no value.
    private func headerLines() -> [Bytes] {
        var headers = request.headers.endToEnd.removing("Content-Length", "Expect")
        if let offer = headers.joined("Accept-Encoding").flatMap(BodyDecoder.narrowing) {
            headers["Accept-Encoding"] = offer
        }
        var lines: [Bytes] = []
        lines.reserveCapacity(headers.all.count + 3)
        for header in headers.all {
            let line = Bytes(joining: [Bytes(header.name), ": ", header.valueBytes])
            guard Header(line: line) != nil else { continue }
            lines.append(header.value.isEmpty ? Bytes(header.name + ";") : line)
        }
        for name in ["Accept", "Content-Type", "Expect", "TE"] where headers[name] == nil {
            lines.append(Bytes(name + ":"))
        }
        return lines
    }

    private func installCallbacks() {
        let context = Unmanaged.passUnretained(self).toOpaque()
        handle.set(CURLOPT_HEADERDATA, pointer: context)
        handle.set(CURLOPT_WRITEDATA, pointer: context)
        cassette_curl_set_receiver(handle.easy, CURLOPT_HEADERFUNCTION) { bytes, _, count, context in
            CurlTransfer.deliver(bytes, count, context) { $0.receive(line: $1) }
        }
        cassette_curl_set_receiver(handle.easy, CURLOPT_WRITEFUNCTION) { bytes, _, count, context in
            CurlTransfer.deliver(bytes, count, context) { $0.receive(framed: $1) }
        }
    }

    /// - Returns: What libcurl expects of a callback: `count` to go on, anything else to stop.
    private static func deliver(
        _ bytes: UnsafeMutablePointer<CChar>?, _ count: Int, _ context: UnsafeMutableRawPointer?,
        to receive: (CurlTransfer, Bytes) -> Bool
    ) -> Int {
        guard let bytes, let context else { return 0 }
        let transfer = Unmanaged<CurlTransfer>.fromOpaque(context).takeUnretainedValue()
        // The time is taken after delivery, so that waiting for a slow client does not count as the origin's silence.
        defer { transfer.lastActivity = uptimeMilliseconds() }
        return receive(transfer, Bytes(copying: bytes, count: count)) ? count : 0
    }

    private func isSilent() -> Bool {
        let now = uptimeMilliseconds()
        let sent = cassette_curl_uploaded(handle.easy)
        if sent != uploaded {
            uploaded = sent
            lastActivity = now
        }
        return now - lastActivity >= options.silenceMilliseconds
    }

    private func receive(line raw: Bytes) -> Bool {
        let line = raw.trimmed
        guard !hasHead else { return receive(trailer: line) }
        if line.isEmpty { return head.status < 200 || deliverHead() }
        if raw[0].isSpace, !head.headers.all.isEmpty {
            head.headers.all[head.headers.all.count - 1].value += " " + line.string
        } else if let header = Header(line: line) {
            head.headers.all.append(header)
        } else if line.hasPrefix("HTTP/"), let space = line.find(.space) {
            head = HTTPResponse(status: Int(line.slice(from: space + 1, to: min(space + 4, line.count)).string) ?? 0)
            head.reason = ReasonPhrase.custom(
                line.slice(from: min(space + 4, line.count)).trimmed.string, for: head.status)
            // libcurl would stop at the body's length, before any trailers. HTTP/2 checks that length by itself.
            if line.hasPrefix("HTTP/2") { handle.set(CURLOPT_IGNORE_CONTENT_LENGTH, 1) }
        }
        return true
    }

    private func receive(trailer line: Bytes) -> Bool {
        guard let trailer = Header(line: line) else { return true }
        guard trailers.all.count < Limits.headerCount else {
            failure = .refused("the response from \(host) has more than the limit of \(Limits.headerCount) trailers")
            return false
        }
        // A checksum describes the coded bytes, which the client does not get.
        var kept = Headers([trailer]).endToEnd.removing("Content-Length")
        if decoder?.changesBytes == true { kept.removeDigestsOfSentBytes() }
        trailers.all += kept.all
        return true
    }

    private func deliverHead() -> Bool {
        hasHead = true
        // An HTTPS response comes through a tunnel, so a 407 in it is the origin's own and not the proxy's.
        if head.status == 407, !request.url.isSecure, let refusal = handle.proxyRefusal(407, reaching: request.url) {
            failure = refusal
            return false
        }
        let lengths =
            head.headers["Transfer-Encoding"] == nil ? head.headers.list("Content-Length").map { Int($0) } : []
        // Nobody can tell where such a body ends (RFC 9112, section 6.3).
        guard lengths.allSatisfy({ $0 == lengths[0] }) else {
            failure = .refused("the response from \(host) has Content-Length values that differ")
            return false
        }
        var length = lengths.first.flatMap { $0 }
        missingCount = length
        guard length ?? 0 <= options.maxBody || !head.hasBody(answering: request.method) else { return refuseSize() }
        // `Transfer-Encoding` is not passed on, so its codings must be undone here.
        let hasBody = head.hasBody(answering: request.method)
        if hasBody, head.headers.list("Transfer-Encoding").contains("chunked") { chunks = ChunkDecoder() }
        let outer = hasBody ? head.headers.transferCodings : []
        // A slice of a compressed body cannot be decoded, so it keeps its bytes and its header.
        if head.status != 206, case let codings = head.headers.list("Content-Encoding"), !codings.isEmpty,
            request.accepts(codings: codings),
            let decoder = BodyDecoder(codings: codings + outer)
        {
            self.decoder = decoder
            head.headers["Content-Encoding"] = nil
            if decoder.changesBytes {
                length = nil
                // They describe the coded bytes, which the client does not get.
                head.headers.removeDigestsOfSentBytes()
            }
        } else if !outer.isEmpty {
            decoder = BodyDecoder(codings: outer)
            guard decoder != nil else {
                let names = outer.joined(separator: ", ").shortened(to: 40).printable
                failure = .refused("the Transfer-Encoding \(names) from \(host) cannot be undone")
                return false
            }
        }
        let mayHaveTrailers =
            request.allowsTrailers(after: head)
            && cassette_curl_get_number(handle.easy, CURLINFO_HTTP_VERSION) == Int(CURL_HTTP_VERSION_2_0)
        if length == nil || mayHaveTrailers {
            head.headers["Content-Length"] = nil
        } else if lengths.count > 1 {
            head.headers["Content-Length"] = length.map(String.init)
        }
        stream.send(.head(head))
        return true
    }

    private func receive(framed bytes: Bytes) -> Bool {
        guard chunks != nil else { return receive(encoded: bytes) }
        chunks?.append(bytes)
        while let event = chunks?.next() {
            switch event {
            case .data(let piece): guard receive(encoded: piece) else { return false }
            case .trailer(let line): guard receive(trailer: line) else { return false }
            case .malformed:
                failure = .live(.connectionLost, "the connection to \(host) was lost: its chunks are malformed")
                return false
            }
        }
        guard chunks?.isComplete == true else { return true }
        // Behind another coding libcurl may not have seen the chunks, and would wait for the connection to close.
        return head.headers.list("Transfer-Encoding") == ["chunked"]
    }

    private func receive(encoded bytes: Bytes) -> Bool {
        missingCount? -= bytes.count
        guard let decoder else { return receive(decoded: bytes) }
        do {
            return try decoder.decode(bytes, limit: options.maxBody, to: receive(decoded:))
        } catch {
            guard case .corrupt(let coding) = error else { return refuseSize() }
            failure = .refused("the body from \(host) is not the \(coding) that its Content-Encoding says")
            return false
        }
    }

    private func receive(decoded bytes: Bytes) -> Bool {
        bodySize += bytes.count
        guard bodySize <= options.maxBody else { return refuseSize() }
        guard !stream.isCancelled else { return false }
        stream.send(.data(bytes))
        return true
    }

    private func refuseSize() -> Bool {
        let limit = byteCount(options.maxBody)
        failure = .refused(
            "the body from \(host) is larger than the limit of \(limit); raise --max-body", isPastLimit: true)
        return false
    }
}

extension HTTPRequest {
    /// Whether either side has said that trailers may follow. Over HTTP/2 they can follow a body of known length, but an
    /// HTTP/1.1 client gets them only after chunks, so the length is not passed on.
    func allowsTrailers(after head: HTTPResponse) -> Bool {
        (head.headers["Trailer"] != nil || headers["TE"] != nil) && head.hasBody(answering: method)
    }
}
