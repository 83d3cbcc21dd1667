import CassetteCore

/// Rewrites the URLs in a response that arrives over time, and in the text messages of a WebSocket.
///
/// A head that states the body's length or checksum waits for the body, so that it can be corrected. The pauses of a
/// slow replay are collected with the body, and follow the head.
final class URLRewritingStream: ForwardingStream {
    private struct HeldResponse {
        var head: HTTPResponse
        /// Each piece of the body, with the pause before it.
        var chunks: [Body.Chunk] = []
    }

    private enum State {
        /// The head has not come, or the body is not rewritten.
        case passing
        case holding(HeldResponse)
        case streaming(StreamedText)
    }

    /// A live body that takes longer than this is relayed as it comes, without its length and checksums.
    private static let patienceMilliseconds: Int = 1000

    let client: any PartStream
    private let base: BaseURL
    /// An upstream may ask `isCancelled` on one thread while it delivers on another.
    private let state: Locked<State> = Locked(.passing)
    private let deadline: Locked<Int?> = Locked(nil)

    init(to client: any PartStream, base: BaseURL) {
        self.base = base
        self.client = client
    }

    func send(_ part: MessagePart) {
        switch part {
        case .head(let head): state.withLock { $0 = begin(head) }
        case .data(let bytes): state.withLock { add(bytes, to: &$0) }
        case .message(let message): client.send(.message(rewriting(message, with: base.localSplices)))
        case .end(var trailers):
            if state.withLock({ release(&$0) }) { trailers.removeDigestsOfSentBytes() }
            client.send(.end(trailers: trailers))
        }
    }

    func receive(withinMilliseconds milliseconds: Int) -> Message? {
        guard let message = client.receive(withinMilliseconds: milliseconds) else { return nil }
        return rewriting(message, with: base.realSplices)
    }

    func pause(milliseconds: Int) {
        let isCollected = state.withLock { Self.hold(Body.Chunk(milliseconds: milliseconds, bytes: ""), in: &$0) }
        if !isCollected { client.pause(milliseconds: milliseconds) }
    }

    /// A silent upstream only polls this, so it is also where the wait for a slow body ends.
    var isCancelled: Bool {
        if isOverdue { state.withLock { startStreaming(&$0) } }
        return client.isCancelled
    }

    /// Sends what is still held when a response breaks off.
    func finish() {
        _ = state.withLock { release(&$0) }
    }

    private var isOverdue: Bool {
        guard let time = deadline.withLock({ $0 }) else { return false }
        return uptimeMilliseconds() > time
    }

    private func begin(_ given: HTTPResponse) -> State {
        var head = given
        base.rewriteHeaders(of: &head)
        if base.head.method == "HEAD" { base.removeLengthOfRewrittenBody(from: &head) }
        guard base.rewritesBodies, head.hasBody(answering: requestMethod), head.headers.mayDescribeText else {
            client.send(.head(head))
            return .passing
        }
        let streamed = Self.withoutLengthAndChecksums(head)
        guard streamed.headers != head.headers, !head.headers.isStream else {
            client.send(.head(streamed))
            return .streaming(StreamedText())
        }
        deadline.withLock { $0 = uptimeMilliseconds() + Self.patienceMilliseconds }
        return .holding(HeldResponse(head: head))
    }

    private func add(_ bytes: Bytes, to state: inout State) {
        if isOverdue { startStreaming(&state) }
        if Self.hold(Body.Chunk(milliseconds: 0, bytes: bytes), in: &state) { return }
        guard case .streaming(var text) = state else { return write(bytes) }
        // A piece may end inside a character, so only a null byte shows that the body is not text.
        guard bytes.find(0) == nil else {
            release(&state)
            return write(bytes)
        }
        write(text.add(bytes, isLast: false, rewriting: base.localSplices))
        state = .streaming(text)
    }

    /// - Returns: Whether a response is being held, and has taken the chunk.
    private static func hold(_ chunk: Body.Chunk, in state: inout State) -> Bool {
        guard case .holding(var held) = state else { return false }
        // The state lets go of the chunks first, so that appending does not copy them.
        state = .passing
        held.chunks.append(chunk)
        state = .holding(held)
        return true
    }

    private func startStreaming(_ state: inout State) {
        deadline.withLock { $0 = nil }
        guard case .holding(let held) = state else { return }
        client.send(.head(Self.withoutLengthAndChecksums(held.head)))
        state = .streaming(StreamedText())
        play(held.chunks) { add($0, to: &state) }
    }

    /// Sends all that is held.
    /// - Returns: Whether the body has changed.
    @discardableResult
    private func release(_ state: inout State) -> Bool {
        deadline.withLock { $0 = nil }
        defer { state = .passing }
        switch state {
        case .passing:
            return false
        case .streaming(var text):
            write(text.add("", isLast: true, rewriting: base.localSplices))
            return text.hasChanged
        case .holding(let held):
            return sendWhole(held)
        }
    }

    /// - Returns: Whether the body has changed.
    private func sendWhole(_ held: HeldResponse) -> Bool {
        var response = held.head
        response.body = Body(chunks: held.chunks)
        let content = response.body.bytes
        let splices = base.localSplices(in: content)
        let changes = !splices.isEmpty && response.headers.describesText(content)
        if changes {
            response.replaceBody(with: response.body.applying(splices))
            // A body that broke off stays as much too short as it was.
            if let length = response.headers["Content-Length"].flatMap({ Int32($0) }) {
                response.headers["Content-Length"] = String(Int(length) + response.body.bytes.count - content.count)
            }
        }
        client.send(.head(response.head(with: response.headers)))
        play(response.body.chunks ?? [], through: write)
        return changes
    }

    private func play(_ chunks: [Body.Chunk], through send: (Bytes) -> Void) {
        for chunk in chunks where !client.isCancelled {
            if chunk.milliseconds > 0 { client.pause(milliseconds: chunk.milliseconds) }
            if !chunk.bytes.isEmpty, !client.isCancelled { send(chunk.bytes) }
        }
    }

    private func write(_ bytes: Bytes) {
        if !bytes.isEmpty { client.send(.data(bytes)) }
    }

    private func rewriting(_ message: Message, with splices: (Bytes) -> [Splice]) -> Message {
        guard base.rewritesBodies, message.kind == .text else { return message }
        var rewritten = message
        rewritten.bytes = message.bytes.applying(splices(message.bytes))
        return rewritten
    }

    private static func withoutLengthAndChecksums(_ head: HTTPResponse) -> HTTPResponse {
        var headers = head.headers.removing("Content-Length")
        headers.removeDigestsOfSentBytes()
        return head.head(with: headers)
    }
}
