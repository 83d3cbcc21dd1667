import CassetteCore

/// Writes the answer to one HTTP/1.1 request as its parts come.
///
/// The byte that completes a body is held until the end has come. So the engine has stored a live interaction before
/// the client can act on it, or exit.
final class HTTP1Stream: PartStream {
    private let socket: Socket
    let requestMethod: String
    private var writer: ResponseWriter
    private var hasHead: Bool = false
    private var hasBody: Bool = false
    private var hasEnded: Bool = false
    /// The number of bytes still to be written, if the body's length is known.
    private var remaining: Int?
    /// The time at which the last pause was due to end. The next one counts from there, so that the time spent writing
    /// does not add up.
    private var dueTime: Int?
    /// It has a lock of its own, since an upstream may poll on one thread while it delivers on another.
    private let client: Locked<(isGone: Bool, nextCheck: Int, detector: DisconnectDetector)>

    private static let checkMilliseconds: Int = 100

    /// Sends an answer, and says what becomes of the connection.
    /// - Parameter request: The request's head, or nil if it could not be read.
    static func send(_ answer: Answer, for request: RequestHead?, on stream: any ByteStream, of socket: Socket)
        -> Connection.Outcome
    {
        guard case .reply(let reply) = answer, reply.isWhole else {
            return HTTP1Stream(answering: request, on: stream, of: socket).run(answer)
        }
        var writer = ResponseWriter(to: stream)
        writer.write(whole: reply, answering: request)
        return writer.outcome
    }

    init(answering request: RequestHead?, on stream: any ByteStream, of socket: Socket) {
        writer = ResponseWriter(to: stream)
        self.socket = socket
        requestMethod = request?.method ?? "GET"
        client = Locked(
            (false, uptimeMilliseconds() + Self.checkMilliseconds, DisconnectDetector(socket, after: request)))
        writer.begin(answering: request)
    }

    private func run(_ answer: Answer) -> Connection.Outcome {
        do {
            try answer.send(to: self)
        } catch {
            return finish(with: error)
        }
        return finish(with: nil)
    }

    /// Ends an answer that has sent its last part, and says what becomes of the connection.
    func finish(with failure: RequestFailure?) -> Connection.Outcome {
        if !hasHead, let response = failure.flatMap(HTTPResponse.init) { return run(.reply(Reply(response))) }
        guard !hasEnded else { return writer.outcome }
        writer.flush()
        // A reset can discard bytes on their way, so it is used only where a close would look like a clean end.
        if !hasHead || writer.endsByClosing { socket.resetOnClose() }
        return .drop
    }

    func send(_ part: MessagePart) {
        switch part {
        case .head(let head):
            hasHead = true
            hasBody = head.hasBody(answering: requestMethod)
            var headers = head.headers.endToEnd
            remaining = hasBody ? headers["Content-Length"].flatMap { Int($0) } : 0
            if remaining == nil { headers.all += head.headers.all.filter { $0.isNamed("Trailer") } }
            writer.head(of: head, headers: headers, hasBody: hasBody)
            if remaining == nil { flush() }
        case .data(let bytes):
            if hasBody { write(bytes) }
        case .message(let message):
            if hasBody { write(message.bytes) }
        case .end(let trailers):
            hasEnded = true
            writer.end(trailers: trailers)
        }
    }

    func pause(milliseconds: Int) {
        flush()
        let now = uptimeMilliseconds()
        let due = max(dueTime ?? now, now - Self.checkMilliseconds) + min(milliseconds, Limits.milliseconds)
        dueTime = due
        client.withLock { $0.isGone = $0.isGone || $0.detector.hangsUp(withinMilliseconds: max(0, due - now)) }
    }

    var isCancelled: Bool {
        client.withLock { client in
            guard !client.isGone, case let now = uptimeMilliseconds(), now >= client.nextCheck else {
                return client.isGone
            }
            client.isGone = client.detector.hangsUp(withinMilliseconds: 0)
            client.nextCheck = now + Self.checkMilliseconds
            return client.isGone
        }
    }

    private func write(_ bytes: Bytes) {
        guard let left = remaining, bytes.count >= left else {
            writer.body(bytes)
            remaining = remaining.map { $0 - bytes.count }
            return flush()
        }
        // The writer sends a large piece at once, so the last byte is passed separately to keep it buffered.
        writer.body(bytes.slice(from: 0, to: max(0, left - 1)))
        writer.body(bytes.slice(from: max(0, left - 1), to: max(0, left)))
        remaining = 0
    }

    private func flush() {
        writer.flush()
        if writer.hasFailed { client.withLock { $0.isGone = true } }
    }
}
