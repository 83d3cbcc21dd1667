import CassetteCore

/// The client's end of a WebSocket. Until the handshake is accepted it is an ordinary response, which may refuse it.
final class WebSocketStream: PartStream {
    private let response: HTTP1Stream
    private let request: RequestHead
    private let connection: Connection
    private let inbox: Inbox = Inbox()
    /// It is nil until the handshake is accepted.
    private let link: Locked<WebSocketLink?> = Locked(nil)
    private let isReading: Locked<Bool> = Locked(false)

    /// How long a client may take to answer our close.
    private static let closingMilliseconds: Int = 2000

    init(answering request: RequestHead, on connection: Connection) {
        self.request = request
        self.connection = connection
        response = HTTP1Stream(answering: request, on: connection.stream, of: connection.socket)
    }

    private var openLink: WebSocketLink? { link.withLock { $0 } }

    func run(_ answer: Answer) -> Connection.Outcome {
        var failure: RequestFailure?
        do { try answer.send(to: self) } catch { failure = error }
        guard let link = openLink else { return response.finish(with: failure) }

        switch failure {
        case .miss(let miss)?: link.close(1008, "cassette: no recording answers " + miss.title)
        case .refused(let reason, _)?: link.close(1011, "cassette: " + reason)
        case .live?, .simulated?, nil: break
        }
        // The connection closes from our side, but not with bytes unread, which would reset it.
        if link.hasSentClose { isReading.wait(milliseconds: Self.closingMilliseconds) { !$0 } }
        if failure == nil || link.hasSentClose { connection.stream.endWriting() }
        connection.socket.hangUp()
        isReading.wait { !$0 }
        return .drop
    }

    func send(_ part: MessagePart) {
        switch (part, openLink) {
        case (.head(let head), nil) where head.status == 101: accept(head)
        case (_, nil): response.send(part)
        case (.message(let message), let link?): link.send(message)
        default: break
        }
    }

    func receive(withinMilliseconds milliseconds: Int) -> Message? { inbox.take(withinMilliseconds: milliseconds) }

    func pause(milliseconds: Int) {
        if openLink == nil {
            response.pause(milliseconds: milliseconds)
        } else {
            inbox.pause(milliseconds: milliseconds)
        }
    }

    var isCancelled: Bool { openLink == nil ? response.isCancelled : inbox.isClosed }

    private func accept(_ head: HTTPResponse) {
        var opening: [UInt8] = []
        opening.append(text: "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n")
        var headers = head.headers.endToEnd.removing("Sec-WebSocket-Extensions", "Content-Length")
        headers["Sec-WebSocket-Accept"] = request.headers["Sec-WebSocket-Key"].map(WebSocketLink.accept)
        if let chosen = headers[Subprotocols.header], let offer = request.headers.joined(Subprotocols.header) {
            headers[Subprotocols.header] = Subprotocols.answer(chosen, to: offer)
        }
        for header in headers.all { opening.append(header) }
        opening.append(text: "\r\n")
        _ = connection.stream.write(Bytes(opening))

        let opened = WebSocketLink(
            over: connection.stream, received: connection.parser.takeRest(), isClient: false,
            maxMessage: connection.server.options.maxBody)
        link.withLock { $0 = opened }
        isReading.withLock { $0 = true }
        do {
            try startThread { [inbox, isReading, server = connection.server] in
                Self.read(from: opened, into: inbox, server: server)
                inbox.close()
                isReading.signal { $0 = false }
            }
        } catch {
            inbox.close()
            isReading.withLock { $0 = false }
        }
    }

    /// Reads until the client has gone, or has answered our close. It also answers pings while nobody else looks.
    private static func read(from link: WebSocketLink, into inbox: Inbox, server: Server) {
        var hasClosed = false
        do throws(WebSocketError) {
            // After its close a client sends nothing more, so the wait is only for it to leave or to be answered.
            while !hasClosed || !link.hasSentClose {
                switch try link.read(deadline: hasClosed ? uptimeMilliseconds() + 5 : nil) {
                case .ended: return
                case .timedOut: continue
                case .message(let message):
                    guard !hasClosed else { continue }
                    hasClosed = message.kind == .close
                    guard !inbox.add(message, limit: server.options.maxBody) else { continue }
                    let reason =
                        "the messages that wait are larger than the limit of \(byteCount(server.options.maxBody))"
                    link.close(WebSocketError.tooLarge, "cassette: " + reason)
                    throw WebSocketError(code: WebSocketError.tooLarge, message: reason)
                }
            }
        } catch {
            _ = server.refuse("a WebSocket was ended", error.message)
        }
    }
}
