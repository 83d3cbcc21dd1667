extension Engine {
    func passThrough(_ request: HTTPRequest) -> Decision {
        liveRequest { sink, upstream in
            let relay = RunBoundSink(sink: sink) { self.state.withLock { $0.ending != .running } }
            do throws(UpstreamFailure) {
                try upstream.send(request, to: relay)
                return nil
            } catch {
                return error
            }
        }
    }

    func record(_ request: HTTPRequest, sequence: Int) -> Decision {
        liveRequest { sink, upstream in
            var outgoing = request
            // A replayed response has given the client a placeholder, which the live API would refuse.
            if self.options.mode == .recordMissing, request.containsText(where: Placeholder.occurs) {
                do throws(NotVerified) {
                    let origin = self.state.withLock { $0.clientOrigin }
                    let requestBuilder = LiveRequestBuilder(
                        secrets: self.options.secrets, target: self.options.target,
                        adviceStyle: self.options.adviceStyle,
                        clientOrigin: origin)
                    outgoing = try requestBuilder.filling(request, links: nil)
                } catch {
                    let message =
                        "cannot record \(self.redacted(request).title): \(error.reason), or record the whole cassette again"
                    self.note(problem: message)
                    return UpstreamFailure(nil, message)
                }
            }
            let capture = ResponseCapture(relay: sink, maxBody: self.options.maxBody) {
                self.state.withLock { $0.ending }
            }
            let (interaction, failure) = capture.run(outgoing, through: upstream)
            if let interaction {
                self.recorder?.add(interaction, failure: failure, sequence: sequence)
            } else if let failure {
                self.note(problem: "cannot record \(self.redacted(request).title): \(failure.message.printable)")
            }
            return failure
        }
    }

    /// The client gets the live response where the request could be verified, and the recording where not.
    func refresh(_ request: HTTPRequest) -> Decision {
        liveRequest { sink, _ in
            var restored = request
            let taken = self.take(request) { cassette in
                restored = cassette.refresher?.restoring(request) ?? request
                return restored
            }
            guard let (cassette, index) = taken else {
                return Self.deliver(self.miss(restored), to: sink, method: request.method)
            }
            let live = cassette.refresher?.verify(
                index, incoming: restored, clientOrigin: self.state.withLock { $0.clientOrigin })
            let decision =
                live?.response.map { Decision.reply(Reply($0)) } ?? cassette.decision(playing: index, isTimed: false)
            return Self.deliver(decision, to: sink, method: request.method)
        }
    }

    private static func deliver(_ decision: Decision, to sink: any ResponseSink, method: String) -> UpstreamFailure? {
        switch decision {
        case .reply(let reply):
            sink.receive(
                head: HTTPResponse(status: reply.response.status, headers: reply.wireHeaders(answering: method)))
            for piece in reply.pieces where reply.response.hasBody(answering: method) { sink.receive(piece.bytes) }
            return reply.breaksWith.map { UpstreamFailure($0, "the recorded response breaks off") }
        case .fail(let error, _, _): return UpstreamFailure(error, "the request was recorded as a failure")
        case .miss(let miss):
            var failure = UpstreamFailure(nil, miss.description)
            failure.miss = miss
            return failure
        case .upstream: return nil
        }
    }

    /// An errand that the end of the run waits for.
    private func liveRequest(_ body: @escaping @Sendable (any ResponseSink, any Upstream) -> UpstreamFailure?)
        -> Decision
    {
        .upstream(
            LiveRequest { sink in
                let isRunning = self.state.withLock { state in
                    state.liveRequestCount += 1
                    return state.ending == .running
                }
                defer { self.state.signal { $0.liveRequestCount -= 1 } }
                guard isRunning, let upstream = self.options.upstream else {
                    return UpstreamFailure(nil, isRunning ? "this run has no way to the network" : "the run has ended")
                }
                return body(sink, upstream)
            })
    }
}

/// Passes a response on until the run ends.
private final class RunBoundSink: ResponseSink {
    private let sink: any ResponseSink
    private let hasEnded: () -> Bool

    init(sink: any ResponseSink, hasEnded: @escaping () -> Bool) {
        self.sink = sink
        self.hasEnded = hasEnded
    }

    var isCancelled: Bool { sink.isCancelled || hasEnded() }

    func receive(head: HTTPResponse) { sink.receive(head: head) }
    func receive(_ bytes: Bytes) { sink.receive(bytes) }
}
