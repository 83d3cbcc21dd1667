import CNghttp2
import CassetteCore
import CassetteServer

/// One gRPC call to the live API, or one request to an API that speaks only HTTP/2 in clear text. It has a connection
/// of its own.
///
/// It runs on nghttp2 directly. libcurl 7.88 hangs if the server ends a call while the client is still sending, and
/// fails with framing errors in clear text.
final class HTTP2Call {
    private let request: HTTPRequest
    private let remote: HTTP2Remote
    private let stream: any PartStream
    private let options: CurlUpstream.Options
    private let start: Int
    private var head: HTTPResponse?
    private var trailers: Headers = Headers()
    /// It is nil if the response is not gRPC, as the error page of a gateway is not.
    private var reader: GRPCReader?

    private static let pollMilliseconds: Int = 50

    /// - Parameter start: When the client's deadline began to run.
    init(
        _ request: HTTPRequest, on remote: HTTP2Remote, to stream: any PartStream, options: CurlUpstream.Options,
        start: Int
    ) {
        self.request = request
        self.remote = remote
        self.stream = stream
        self.options = options
        self.start = start
    }

    func run() throws(RequestFailure) {
        let link = remote.link
        let id = link.withSession { $0.request(fields) }
        let isConversation = request.opensConversation
        if !isConversation { link.withSession { $0.send(request.body.bytes, on: id, then: .trailers(Headers())) } }
        link.flush()
        // The API may be silent for any time while it waits for the client.
        let lastActivity: Locked<Int?> = Locked(isConversation ? nil : uptimeMilliseconds())
        let relay: ClientRelay? =
            !isConversation
            ? nil
            : try ClientRelay(from: stream) { message in
                guard message.kind == .end else {
                    link.send(message.bytes, on: id)
                    return true
                }
                link.withSession { $0.send("", on: id, then: .trailers(Headers())) }
                link.flush()
                lastActivity.withLock { $0 = uptimeMilliseconds() }
                return false
            }
        defer {
            remote.hangUp()
            relay?.stop()
        }

        while !stream.isCancelled {
            guard let events = link.read(deadline: uptimeMilliseconds() + Self.pollMilliseconds) else { throw lost }
            for event in events where try !handle(event) { return }
            let silence = lastActivity.withLock { time in
                if time != nil, !events.isEmpty { time = uptimeMilliseconds() }
                return time.map { uptimeMilliseconds() - $0 } ?? 0
            }
            guard silence < options.silenceMilliseconds else {
                throw .silence(of: host, milliseconds: options.silenceMilliseconds)
            }
        }
        // At a deadline both ends cancel, and the recording should not depend on which was first.
        if isLate { try endWithoutStatus(NGHTTP2_CANCEL.rawValue) }
    }

    private var host: String { request.url.authority.printable }
    /// Clients round their deadline up, so the last twentieth of it counts as past.
    private var isLate: Bool {
        GRPC.timeoutMilliseconds(in: request.headers).map { uptimeMilliseconds() - start >= $0 - $0 / 20 } ?? false
    }

    private var lost: RequestFailure { .live(.connectionLost, "the call to \(host) was lost") }

    private var fields: [Header] {
        var headers = request.headers.endToEnd.removing("Host", "Content-Length", "Expect", "Accept-Encoding")
        if !request.isGRPC, !request.body.isEmpty { headers["content-length"] = String(request.body.bytes.count) }
        if request.isGRPC { headers["te"] = "trailers" }
        if let offer = headers.joined("grpc-accept-encoding").flatMap(BodyDecoder.narrowing) {
            headers["grpc-accept-encoding"] = offer
        }
        return [
            Header(":method", request.method), Header(":scheme", request.url.scheme),
            Header(":path", request.url.target.string),
            Header(":authority", request.headers["Host"] ?? request.url.authority),
        ] + headers.all
    }

    /// - Returns: False once the call has ended.
    private func handle(_ event: HTTP2Session.Event) throws(RequestFailure) -> Bool {
        switch event {
        case .headers(_, let fields):
            guard let fields else {
                throw .refused("the headers from \(host) are larger than the limit of \(byteCount(Limits.requestHead))")
            }
            if head == nil { deliverHead(fields) } else { trailers = fields }
        case .data(_, let bytes): try deliver(bytes)
        case .end:
            guard head != nil, reader?.isBetweenMessages != false else { throw lost }
            stream.send(.end(trailers: trailers))
            return false
        case .closed(_, let errorCode):
            try endWithoutStatus(errorCode)
            return false
        case .settings: break
        }
        return true
    }

    private func deliverHead(_ fields: Headers) {
        guard let status = fields[":status"].flatMap({ Int($0) }), status >= 200 else { return }
        var response = HTTPResponse(status: status, headers: fields.removing(":status"))
        if response.headers.isGRPC { reader = GRPCReader(undoingCodingOf: &response.headers, limit: options.maxBody) }
        if request.allowsTrailers(after: response) { response.headers["Content-Length"] = nil }
        head = response
        stream.send(.head(response))
    }

    private func deliver(_ bytes: Bytes) throws(RequestFailure) {
        guard let reader else { return stream.send(.data(bytes)) }
        let messages: [Bytes]
        do { messages = try reader.read(bytes) } catch {
            throw .refused("from \(host), \(error.message)", isPastLimit: error.status == 413)
        }
        for message in messages {
            stream.send(request.opensConversation ? .message(Message(.binary, message)) : .data(message))
        }
    }

    /// A server may reset a call, as when its deadline has passed. Clients read that as a status, so it is stored as one.
    private func endWithoutStatus(_ errorCode: UInt32) throws(RequestFailure) {
        let isLate = isLate
        guard isLate || request.isGRPC && errorCode != NGHTTP2_REFUSED_STREAM.rawValue else { throw lost }
        let status = isLate ? GRPC.trailers(.deadlineExceeded, "Deadline Exceeded") : Self.trailers(forReset: errorCode)
        guard head == nil else { return stream.send(.end(trailers: status)) }
        stream.send(
            .head(
                HTTPResponse(status: 200, headers: Headers([Header("content-type", "application/grpc")] + status.all))))
        stream.send(.end(trailers: Headers()))
    }

    /// The status that gRPC's protocol gives to each error code of HTTP/2.
    private static func trailers(forReset errorCode: UInt32) -> Headers {
        switch errorCode {
        case NGHTTP2_CANCEL.rawValue: GRPC.trailers(.cancelled, "Cancelled")
        case NGHTTP2_ENHANCE_YOUR_CALM.rawValue: GRPC.trailers(.resourceExhausted, "Bandwidth exhausted")
        case NGHTTP2_INADEQUATE_SECURITY.rawValue: GRPC.trailers(.permissionDenied, "Protocol not secure enough")
        default: GRPC.trailers(.internalError, "Stream reset with error code \(errorCode)")
        }
    }
}
