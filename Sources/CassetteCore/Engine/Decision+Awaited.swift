extension Decision {
    /// The same answer with no errand left to run. It blocks until the live response has ended.
    var awaited: Decision {
        guard case .upstream(let liveRequest) = self else { return self }
        let whole = WholeResponse()
        var failure: TransportError?
        do { try liveRequest.run(to: whole) } catch { failure = error.error ?? .connectionLost }
        guard let head = whole.head else { return .fail(failure ?? .timeout, afterMilliseconds: 0) }
        var reply = Reply(head)
        reply.response.body = Body(Bytes(joining: whole.pieces))
        reply.breaksWith = failure
        return .reply(reply)
    }
}

private final class WholeResponse: ResponseSink {
    private(set) var head: HTTPResponse?
    private(set) var pieces: [Bytes] = []
    let isCancelled: Bool = false

    func receive(head: HTTPResponse) { self.head = head }
    func receive(_ bytes: Bytes) { pieces.append(bytes) }
}
