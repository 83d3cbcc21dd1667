import CNghttp2
import CassetteCore
import CassetteServer

/// Writes the answer to one HTTP/2 request as its parts come.
final class HTTP2Stream: PartStream, Sendable {
    private struct State {
        var hasHead: Bool = false
        var hasBody: Bool = true
        var hasEnded: Bool = false
        /// A head that may have to end the stream by itself, and so waits for the next part.
        var heldHead: HTTPResponse?
        /// The trailers that end a call whose request was refused while it was being answered.
        var refusal: Headers?
    }

    let requestMethod: String
    let inbox: Inbox = Inbox()
    private let id: Int32
    private let isGRPC: Bool
    private let link: HTTP2Link
    private let state: Locked<State> = Locked(State())

    init(_ id: Int32, answering request: RequestHead, on link: HTTP2Link) {
        self.id = id
        self.link = link
        requestMethod = request.method
        isGRPC = request.method == "POST" && request.headers.isGRPC
    }

    /// Queues a whole reply, which leaves with the link's next write.
    static func send(_ reply: Reply, answering method: String, on id: Int32, of link: HTTP2Link) {
        let fields = fields(status: reply.response.status, headers: reply.wireHeaders(answering: method))
        let body = reply.response.hasBody(answering: method) ? reply.response.body.bytes : Bytes()
        let hasMore = !body.isEmpty || !reply.response.trailers.all.isEmpty
        link.withSession { session in
            session.respond(on: id, fields, hasMore: hasMore)
            if hasMore { session.send(body, on: id, then: .trailers(reply.response.trailers.endToEnd)) }
        }
    }

    func run(_ answer: Answer) {
        var failure: RequestFailure?
        do { try answer.send(to: self) } catch { failure = error }
        let last = state.withLock { $0 }
        guard !last.hasEnded else { return }
        if isGRPC, let trailers = last.refusal ?? failure.map(GRPC.trailers) { return end(with: trailers) }
        if !last.hasHead, let response = failure.flatMap(HTTPResponse.init) {
            Self.send(Reply(response), answering: requestMethod, on: id, of: link)
        } else if last.hasHead, last.heldHead == nil {
            link.withSession { $0.send("", on: id, then: .reset) }
        } else if !inbox.isClosed {
            link.withSession { $0.reset(id, code: NGHTTP2_INTERNAL_ERROR) }
        }
        link.flush()
    }

    /// Cancels the answer of a gRPC call, which then ends with these trailers.
    func abort(with trailers: Headers) {
        state.withLock { $0.refusal = trailers }
        inbox.close()
    }

    func send(_ part: MessagePart) {
        guard state.withLock({ $0.refusal == nil }) else { return }
        switch part {
        case .head(let head):
            let hasBody = head.hasBody(answering: requestMethod)
            state.withLock {
                $0.hasHead = true
                $0.hasBody = hasBody
                $0.heldHead = head
            }
            // A gRPC status in the head means that nothing follows, and clients insist on one frame for that.
            if hasBody, head.headers["grpc-status"] == nil { sendHeldHead(hasMore: true) }
            link.flush()
        case .data(let bytes): write(bytes)
        case .message(let message): write(message.bytes)
        case .end(let trailers): end(with: trailers)
        }
    }

    func receive(withinMilliseconds milliseconds: Int) -> Message? {
        isGRPC ? inbox.take(withinMilliseconds: milliseconds) : Message(.end)
    }

    func pause(milliseconds: Int) { inbox.pause(milliseconds: min(milliseconds, Limits.milliseconds)) }

    var isCancelled: Bool { inbox.isClosed }

    private func write(_ bytes: Bytes) {
        guard state.withLock({ $0.hasBody }), !bytes.isEmpty else { return }
        sendHeldHead(hasMore: true)
        link.send(bytes, on: id)
    }

    private func end(with trailers: Headers) {
        let isOnlyTrailers = state.withLock { state in
            state.hasEnded = true
            guard !state.hasHead else { return false }
            let type = Header("content-type", "application/grpc")
            state.heldHead = HTTPResponse(status: 200, headers: Headers([type] + trailers.all))
            return true
        }
        sendHeldHead(hasMore: !isOnlyTrailers && !trailers.all.isEmpty)
        link.withSession { $0.send("", on: id, then: .trailers(trailers.endToEnd)) }
        link.flush()
    }

    private func sendHeldHead(hasMore: Bool) {
        guard let head = state.withLock({ $0.heldHead.take() }) else { return }
        var headers = head.headers.endToEnd
        // A gRPC call can end early with a status, which would break a length.
        if isGRPC { headers = headers.removing("Content-Length") }
        link.withSession { $0.respond(on: id, Self.fields(status: head.status, headers: headers), hasMore: hasMore) }
    }

    private static func fields(status: Int, headers: Headers) -> [Header] {
        [Header(":status", String(status))] + headers.all
    }
}
