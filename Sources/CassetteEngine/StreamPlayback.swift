import CassetteCore

/// Plays a recorded stream whose course depends on the client: one with events that wait for a request, or one that
/// was still open when its recording ended.
struct StreamPlayback: Sendable {
    let reply: Reply
    let recording: Interaction
    let cassette: OpenCassette

    /// How much longer than recorded an event waits for its request. That request may have come before the event only
    /// by chance, so the event is then sent anyway.
    private static let patienceMilliseconds: Int = 5000

    var answer: Answer { .stream(play) }

    private func play(to client: any PartStream) throws(RequestFailure) {
        var head = reply.response.head(with: reply.wireHeaders(answering: client.requestMethod))
        if recording.isOpen { head.headers["Content-Length"] = nil }
        if reply.isTimed { client.pause(milliseconds: reply.delayMilliseconds) }
        client.send(.head(echoing(head)))
        for chunk in reply.response.body.chunks ?? [Body.Chunk(milliseconds: 0, bytes: reply.response.body.bytes)]
        where !client.isCancelled {
            if let awaited = chunk.awaited {
                wait(for: awaited, milliseconds: chunk.milliseconds + Self.patienceMilliseconds, client: client)
            } else if reply.isTimed {
                client.pause(milliseconds: chunk.milliseconds)
            }
            let type = head.headers.describingBody
            client.send(
                .data(echoing(HTTPResponse(status: head.status, headers: type, body: Body(chunk.bytes))).body.bytes))
        }
        if let failure = reply.failure { throw failure }
        guard recording.isOpen else {
            return client.send(.end(trailers: echoing(head.head(with: reply.response.trailers)).headers))
        }
        client.pause(milliseconds: Limits.milliseconds)
    }

    private func echoing(_ response: HTTPResponse) -> HTTPResponse {
        cassette.state.withLock { $0.conversation.bindings.translate(response, to: .live, url: recording.request.url) }
            ?? response
    }

    private func wait(for request: AwaitedRequest, milliseconds: Int, client: any PartStream) {
        let deadline = uptimeMilliseconds() + milliseconds
        // The wait is cut into slices only so that a client that leaves is noticed.
        while !client.isCancelled, uptimeMilliseconds() < deadline,
            !cassette.state.wait(
                milliseconds: 50, until: { $0.conversation.playedWrites.contains(request) })
        {}
    }
}
