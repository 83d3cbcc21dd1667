import CassetteCore
import CassetteEngine

/// One client, from its first request to its last, on a thread of its own. During replay, the event loop takes the
/// plain requests after the first.
final class Connection {
    /// What becomes of the connection after an answer.
    enum Outcome {
        case keepOpen, close
        /// The connection closes at once without a clean shutdown, so that the client sees a failure.
        case drop
    }

    let socket: Socket
    let server: Server
    let buffer: ReadBuffer = ReadBuffer()
    /// The socket, or TLS on top of it.
    var stream: any ByteStream
    var parser: RequestParser
    /// The origin that a CONNECT named, to which all later requests go.
    var tunnelOrigin: HTTPURL?
    private var hasHadRequest: Bool = false
    private var hasUsedTunnel: Bool = false

    init(socket: Socket, server: Server) {
        self.socket = socket
        self.server = server
        stream = socket
        parser = RequestParser(maxBody: server.options.maxBody)
    }

    func run() {
        defer {
            if let tunnelOrigin, tunnelOrigin.isSecure { server.noteTunnel(to: tunnelOrigin, wasUsed: hasUsedTunnel) }
        }
        var outcome = Outcome.keepOpen
        while outcome == .keepOpen {
            do {
                switch try nextEvent() {
                case .request(let head, let body)?:
                    outcome = answer(head, body: body)
                    if outcome == .keepOpen, stream === socket, parser.isIdle, dispatcher.answersAtOnce(head) {
                        outcome = finish(server.eventLoop.serve(PolledClient(dispatcher)))
                    }
                case .http2?: return try serveHTTP2()
                default: return
                }
            } catch {
                if error.status == 413 || error.status == 431 {
                    _ = server.refuse("a request was refused", error.message)
                }
                outcome = send(error.answer, for: nil)
            }
        }
        if outcome == .close { closeGracefully() }
    }

    /// - Parameter request: The request's head, or nil if it could not be read.
    func send(_ answer: Answer, for request: RequestHead?) -> Outcome {
        HTTP1Stream.send(answer, for: request, on: stream, of: socket)
    }

    private func answer(_ head: RequestHead, body: Bytes) -> Outcome {
        let router = Router(server: server, source: server.source.withLock { $0 }, tunnelOrigin: tunnelOrigin)
        let engine = router.source.engine
        do throws(HTTPError) {
            guard head.method != "CONNECT" else { return try openTunnel(head, router: router) }
            switch try router.route(head, body: body) {
            case .answer(let answer): return send(answer, for: head)
            case .engine(let request, let base):
                guard !head.asksForWebSocket else {
                    return try upgrade(request, head: head, base: base, engine: engine)
                }
                let answer = engine.answer(request)
                return send(base?.translating(answer) ?? answer, for: head)
            }
        } catch {
            return send(error.answer, for: head)
        }
    }

    private func finish(_ handover: PolledClient.Handover) -> Outcome {
        switch handover {
        case .received(let bytes):
            parser.append(bytes)
            return .keepOpen
        case .answer(let answer, let head): return send(answer, for: head)
        case .unsent(let bytes, let outcome): return stream.write(bytes) ? outcome : .drop
        }
    }

    private var dispatcher: Dispatcher { Dispatcher(server: server, socket: socket, tunnelOrigin: tunnelOrigin) }

    private func serveHTTP2() throws(HTTPError) {
        guard let http2 = server.options.http2 else { throw HTTPError(505, "this server speaks HTTP/1.1 and HTTP/1.0") }
        let dispatcher = dispatcher
        http2.serve(
            stream, received: Bytes(joining: [RequestParser.http2Line, "\r\n\r\n", parser.takeRest()]), with: dispatcher
        )
        hasUsedTunnel = dispatcher.isUsed.withLock { $0 }
    }

    /// Reads the next request or the start of HTTP/2, or returns nil once the client has gone.
    ///
    /// There is no timeout between requests. Closing an idle connection would race with the client's next request,
    /// which it may not be able to send again safely.
    private func nextEvent() throws(HTTPError) -> RequestParser.Event? {
        let timeout = server.options.headMilliseconds
        var deadline = hasHadRequest ? nil : uptimeMilliseconds() + timeout
        while true {
            switch try parser.next() {
            case .request(let head, let body):
                hasHadRequest = true
                return .request(head, body: body)
            case .http2: return .http2
            case .expectsContinue:
                guard stream.write("HTTP/1.1 100 Continue\r\n\r\n") else { return nil }
                continue
            case nil:
                if !parser.isInHead || deadline == nil && !parser.isIdle { deadline = uptimeMilliseconds() + timeout }
            }
            switch stream.read(into: buffer.memory, deadline: deadline) {
            case .bytes(let count):
                hasUsedTunnel = stream !== socket
                parser.append(buffer.copy(count))
            case .ended: return nil
            case .timedOut:
                guard !parser.isIdle else { return nil }
                let part = parser.isInHead ? "the request's head did not arrive" : "no more of the request's body came"
                throw HTTPError(408, "\(part) within the limit of \(timeout / 1000) s")
            }
        }
    }

    /// Closing with bytes unread would reset the connection, and the client could lose the answer (RFC 9112, 9.6).
    private func closeGracefully() {
        stream.endWriting()
        let deadline = uptimeMilliseconds() + 2000
        while uptimeMilliseconds() < deadline, case .bytes = socket.read(into: buffer.memory, deadline: deadline) {}
    }
}
