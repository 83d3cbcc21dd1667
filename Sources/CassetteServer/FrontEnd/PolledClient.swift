import CassetteCore

/// A connection while the event loop serves it. Only the loop's thread uses it, until it is handed over.
final class PolledClient: @unchecked Sendable {
    /// What the connection's own thread must do next.
    enum Handover {
        /// These bytes have been read, and nothing has been done about them. There may be none.
        case received(Bytes)
        /// This answer may take time, and none of it has been sent.
        case answer(Answer, RequestHead)
        /// An answer is complete but for these bytes, which the client was not ready to take.
        case unsent(Bytes, then: Connection.Outcome)
    }

    /// Every path of the server's own has this word, however its slashes are escaped.
    private static let ownPathWord: Bytes = "_cassette"

    let socket: Socket
    private let dispatcher: Dispatcher
    private let output: NonBlockingStream
    private let handover: Locked<Handover?> = Locked(nil)
    private var parser: RequestParser
    private var writer: ResponseWriter
    private var lastActive: Int = uptimeMilliseconds()

    /// - Parameter dispatcher: That of a connection with no TLS, whose last request has been answered.
    init(_ dispatcher: Dispatcher) {
        self.dispatcher = dispatcher
        socket = dispatcher.socket
        output = NonBlockingStream(socket)
        writer = ResponseWriter(to: output)
        parser = RequestParser(maxBody: dispatcher.maxBody)
    }

    func waitForHandover() -> Handover {
        handover.wait { $0 != nil }
        return handover.withLock { $0 } ?? .received(Bytes())
    }

    /// Reads from the socket, and answers if that gives one plain request.
    /// - Returns: Whether the loop keeps the client.
    func serveRequest(using buffer: ReadBuffer, ready: inout ReadyAnswers) -> Bool {
        guard let count = socket.receive(into: buffer.memory) else { return true }
        let received = buffer.copy(count)
        let engine = dispatcher.engine
        ready.update(for: engine)
        if let entry = ready[received], dispatcher.tunnelOrigin == nil, engine.admitRepeat(entry.request) {
            writer.write(again: entry, now: engine.options.clock())
            return staysAfterWriting()
        }

        parser.append(received)
        guard case .request(let head, let body)? = try? parser.next(), parser.isIdle, dispatcher.answersAtOnce(head)
        else { return leave(.received(received)) }
        let (answer, request) = dispatcher.answerPromptly(head, body: body)
        guard case .reply(let reply) = answer, reply.isWhole,
            reply.response.body.bytes.count <= ResponseWriter.copyLimit
        else { return leave(.answer(answer, head)) }

        // A request in a tunnel does not name its origin, and one with a link to this server may be translated
        // otherwise later on.
        let standsAlone = dispatcher.tunnelOrigin == nil && received.find(Self.ownPathWord) == nil
        let hasChangedNothing = ready.update(for: dispatcher.engine)
        if hasChangedNothing, ready.isOpen, standsAlone, head.keepsAlive, let request,
            let entry = ReadyAnswers.Entry(request, reply: reply, answering: head)
        {
            ready.add(entry, for: received)
        }
        writer.write(whole: reply, answering: head)
        return staysAfterWriting()
    }

    private func staysAfterWriting() -> Bool {
        guard writer.outcome == .keepOpen, output.unsent.isEmpty else {
            return leave(.unsent(Bytes(output.unsent), then: writer.outcome))
        }
        lastActive = uptimeMilliseconds()
        return true
    }

    /// Hands the client over if it has been silent since that time.
    /// - Returns: Whether the loop keeps the client.
    func stays(ifActiveAfter time: Int) -> Bool {
        lastActive > time || leave(.received(Bytes()))
    }

    /// - Returns: False, because the loop does not keep the client.
    private func leave(_ next: Handover) -> Bool {
        handover.signal { $0 = next }
        return false
    }
}

/// Writes as much as a socket takes at once, and keeps the rest.
private final class NonBlockingStream: ByteStream {
    private let socket: Socket
    private(set) var unsent: [UInt8] = []

    init(_ socket: Socket) {
        self.socket = socket
    }

    func read(into buffer: UnsafeMutableRawBufferPointer, deadline: Int?) -> ReadOutcome {
        socket.read(into: buffer, deadline: deadline)
    }

    /// A failure shows when the rest is written.
    func write(_ bytes: UnsafeRawBufferPointer) -> Bool {
        let sentCount = unsent.isEmpty ? socket.send(bytes) ?? 0 : 0
        if sentCount < bytes.count { unsent += bytes[sentCount...] }
        return true
    }

    func endWriting() {
        socket.endWriting()
    }
}
