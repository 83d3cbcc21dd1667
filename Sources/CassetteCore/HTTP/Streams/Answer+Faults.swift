/// The faults that stubs and remote control share. Each wraps any answer, whether it is recorded or live.
extension Answer {
    /// A miss is not delayed, or the client could time out before it gets the explanation.
    package func delayed(milliseconds: Int) -> Answer {
        if case .failure(.miss) = self { return self }
        return .stream { client throws(RequestFailure) in
            client.pause(milliseconds: milliseconds)
            // A refresh must verify the request even if the client has given up meanwhile.
            try send(to: client)
        }
    }

    package func throttled(bytesPerSecond: Int) -> Answer {
        .stream { client throws(RequestFailure) in
            try send(to: ThrottledStream(client: client, bytesPerSecond: bytesPerSecond))
        }
    }

    /// Sends the head and the start of the body, and then fails with the error.
    package func cut(afterBytes count: Int, with error: TransportError) -> Answer {
        .stream { client throws(RequestFailure) in
            try send(to: TruncatedStream(client: client, limit: count))
            throw .simulated(error)
        }
    }

    /// Changes the whole response. A stream is read to its end first, and is then played at its original pace.
    package func changingResponse(_ change: @escaping @Sendable (Reply) -> Answer) -> Answer {
        if case .reply(let reply) = self { return change(reply) }
        return .stream { client throws(RequestFailure) in try collected(for: client, change).send(to: client) }
    }

    /// Blocks until a stream has ended, and returns an answer that plays it again.
    package func collected(for client: any PartStream, _ change: (Reply) -> Answer = Answer.reply) -> Answer {
        guard case .stream = self else { return self }
        let collector = CollectingStream(to: client)
        var failure: RequestFailure?
        do { try send(to: collector) } catch { failure = error }
        let whole = collector.reply(endingIn: failure).map(change) ?? .failure(failure ?? .simulated(.timeout))
        return whole.delayed(milliseconds: collector.delayMilliseconds)
    }
}

private struct ThrottledStream: ForwardingStream {
    let client: any PartStream
    let bytesPerSecond: Int

    /// Splits the data into twenty pieces a second, or more if that would be too few to show progress.
    func send(_ part: MessagePart) {
        if case .message(let message) = part { pause(milliseconds: message.bytes.count * 1000 / bytesPerSecond) }
        guard case .data(let bytes) = part else { return client.send(part) }
        let size = max(1, min(bytesPerSecond / 20, BodyPiece.progressStep(of: bytes.count)))
        for start in stride(from: 0, to: bytes.count, by: size) where !isCancelled {
            let piece = bytes.slice(from: start, to: min(start + size, bytes.count))
            pause(milliseconds: (start + piece.count) * 1000 / bytesPerSecond - start * 1000 / bytesPerSecond)
            client.send(.data(piece))
        }
    }
}

private struct TruncatedStream: ForwardingStream {
    let client: any PartStream
    /// How many more bytes may pass. It is nil until the head has come.
    let remaining: Locked<Int?> = Locked(nil)
    let limit: Int

    var isCancelled: Bool { remaining.withLock { $0 == 0 } || client.isCancelled }

    func send(_ part: MessagePart) {
        if case .head(var head) = part {
            remaining.withLock { $0 = limit }
            if head.hasBody(answering: requestMethod) { head.headers["Content-Length"] = nil }
            client.send(.head(head))
        } else if case .data(let bytes) = part, let room = remaining.withLock({ $0 }), room > 0 {
            remaining.withLock { $0 = max(0, room - bytes.count) }
            client.send(.data(bytes.slice(from: 0, to: min(room, bytes.count))))
        } else if case .message(let message) = part, let room = remaining.withLock({ $0 }), room > 0 {
            // A message arrives whole or not at all, and a clean close would hide the failure.
            let fits = message.bytes.count <= room && message.kind != .close
            remaining.withLock { $0 = fits ? room - message.bytes.count : 0 }
            if fits { client.send(part) }
        }
    }
}

/// Keeps a response and its pauses, and passes nothing on.
private final class CollectingStream: ForwardingStream {
    let client: any PartStream
    private(set) var delayMilliseconds: Int = 0
    private var head: HTTPResponse?
    private var chunks: [Body.Chunk] = []
    private var pendingMilliseconds: Int = 0

    init(to client: any PartStream) {
        self.client = client
    }

    func pause(milliseconds: Int) {
        if head == nil { delayMilliseconds += milliseconds } else { pendingMilliseconds += milliseconds }
    }

    func send(_ part: MessagePart) {
        if case .head(let response) = part { head = response }
        if case .end(let trailers) = part { head?.trailers = trailers }
        guard case .data(let bytes) = part else { return }
        chunks.append(Body.Chunk(milliseconds: pendingMilliseconds, bytes: bytes))
        pendingMilliseconds = 0
    }

    func reply(endingIn failure: RequestFailure?) -> Reply? {
        guard var head else { return nil }
        head.body = Body(chunks: chunks)
        var reply = Reply(
            head, failure: failure)
        reply.hasLength = failure == nil && head.headers["Content-Length"] != nil
        reply.isTimed = true
        return reply
    }
}
