/// Keeps a live response while passing it on.
final class ResponseCapture: ResponseSink {
    /// How far the end of a run has come.
    enum Ending { case running, streamsEnd, allEnd }

    private let relay: (any ResponseSink)?
    private let maxBody: Int
    private let ending: () -> Ending
    private let recordedEvents: [Body.Chunk]?

    private struct Progress {
        var head: HTTPResponse?
        var headTime: Int = 0
        var pieces: [Bytes] = []
        var events: EventSplitter?
        var size: Int = 0
        var wasCut: Bool = false
    }

    /// An upstream may poll `isCancelled` on one thread while it delivers on another.
    private let progress: Locked<Progress> = Locked(Progress())

    /// - Parameter recordedEvents: For a refresh. A stream may never end, so it is left once it has given as many
    ///   events as were recorded and has run clearly longer.
    init(
        relay: (any ResponseSink)? = nil, maxBody: Int, streamLike recordedEvents: [Body.Chunk]? = nil,
        ending: @escaping () -> Ending = { .running }
    ) {
        self.relay = relay
        self.maxBody = maxBody
        self.recordedEvents = recordedEvents
        self.ending = ending
    }

    /// - Returns: What to store, if anything, and what went wrong, if the client did not just give up.
    func run(_ request: HTTPRequest, through upstream: any Upstream) -> (Interaction?, UpstreamFailure?) {
        let start = uptimeMilliseconds()
        var failure: UpstreamFailure?
        do { try upstream.send(request, to: self) } catch { failure = error }
        let end = progress.withLock { $0 }
        if end.size > maxBody {
            let limit = "the limit of \(byteCount(maxBody)) (--max-body)"
            failure = UpstreamFailure(nil, "the response from \(request.url.host) is larger than \(limit)")
        }
        if let failure, failure.error == nil { return (nil, failure) }
        guard var response = end.head?.stored(answering: request.method) else {
            return (Interaction(request: request.stored, response: nil, error: failure?.error ?? .timeout), failure)
        }

        var error = failure?.error
        if let events = end.events {
            // A stream that was left is whole as far as it went. One that falls silent for good is an open one.
            let wasLeft = end.wasCut || recordedEvents != nil && error == .timeout && !events.chunks.isEmpty
            response.body =
                wasLeft ? Body(chunks: Array(events.chunks.prefix(recordedEvents?.count ?? .max))) : events.body
            if wasLeft {
                error = nil
                failure = nil
            }
        } else {
            response.body = Body(Bytes(joining: end.pieces))
            if end.wasCut { error = .connectionLost }
        }
        let milliseconds = min(end.headTime - start, Limits.milliseconds)
        return (
            Interaction(request: request.stored, response: response, error: error, milliseconds: milliseconds), failure
        )
    }

    func receive(head: HTTPResponse) {
        progress.withLock {
            $0.head = head
            $0.headTime = uptimeMilliseconds()
            $0.events = head.headers.isStream ? EventSplitter(headers: head.headers) : nil
        }
        relay?.receive(head: head)
    }

    func receive(_ bytes: Bytes) {
        let fits = progress.withLock { progress in
            progress.size += bytes.count
            guard progress.size <= maxBody else { return false }
            let time = min(uptimeMilliseconds() - progress.headTime, Limits.milliseconds)
            if progress.events?.append(bytes, at: time) == nil { progress.pieces.append(bytes) }
            return true
        }
        if fits { relay?.receive(bytes) }
    }

    /// A body that is no stream is read to its end even if the client has gone, so that it is recorded whole.
    var isCancelled: Bool {
        let ending = ending()
        let isUnwanted = relay?.isCancelled == true
        return progress.withLock { progress in
            let isOpenEnded = progress.head == nil || progress.events != nil
            if progress.size > maxBody || ending == .allEnd || isOpenEnded && isUnwanted
                || progress.events != nil && (ending == .streamsEnd || hasOutlastedRecording(progress))
            {
                progress.wasCut = true
            }
            return progress.wasCut
        }
    }

    private func hasOutlastedRecording(_ progress: Progress) -> Bool {
        guard let recordedEvents, progress.events?.chunks.count ?? 0 >= recordedEvents.count else { return false }
        return uptimeMilliseconds() - progress.headTime > 2000 + 3 * recordedEvents.reduce(0) { $0 + $1.milliseconds }
    }
}
