/// What the engine tells a front end to do with a request.
package enum Decision: Sendable {
    case reply(Reply)
    /// Fail with no response, after the delay. A stub in a test may also name the exact `URLError` code.
    case fail(TransportError, afterMilliseconds: Int, code: Int? = nil)
    /// Run the errand on a thread that may block, and relay what its sink receives.
    case upstream(LiveRequest)
    case miss(Miss)
}

/// A whole response to deliver, and at what pace.
package struct Reply: Sendable {
    /// It may lack `ParsedBody-Length` or hold a stale one. `wireHeaders` has what to send.
    package var response: HTTPResponse { didSet { knownWireHeaders = nil } }
    /// The wait before the head.
    package var delayMilliseconds: Int = 0
    /// Whether a stream's events keep their recorded times.
    package var isTimed: Bool = false
    package var bytesPerSecond: Int?
    /// The failure that follows the body, in place of a clean end.
    package var breaksWith: TransportError? { didSet { knownWireHeaders = nil } }
    /// Set for a reply that is played many times, always to one method.
    var knownWireHeaders: Headers?

    package init(_ response: HTTPResponse) {
        self.response = response
    }

    /// The end-to-end headers. They have a length unless the body is a stream or breaks off.
    package func wireHeaders(answering method: String) -> Headers {
        if let knownWireHeaders { return knownWireHeaders }
        var headers = response.stored(answering: method).headers
        if response.hasBody(answering: method), breaksWith == nil, response.body.chunks == nil {
            headers.all.append(Header("Content-Length", String(response.body.bytes.count)))
        }
        return headers
    }

    /// The body in the pieces to deliver, each after its wait. No piece is empty.
    package var pieces: [Body.Chunk] {
        if response.body.chunks == nil, bytesPerSecond == nil, case let bytes = response.body.bytes {
            return bytes.isEmpty ? [] : [Body.Chunk(milliseconds: 0, bytes: bytes)]
        }
        let events = response.body.chunks ?? [Body.Chunk(milliseconds: 0, bytes: response.body.bytes)]
        return events.filter { !$0.bytes.isEmpty }.flatMap { event -> [Body.Chunk] in
            let wait = isTimed ? event.milliseconds : 0
            guard let rate = bytesPerSecond.map({ max(1, $0) }) else {
                return [Body.Chunk(milliseconds: wait, bytes: event.bytes)]
            }
            let size = max(1, rate / 20)
            return stride(from: 0, to: event.bytes.count, by: size).map { start in
                let piece = event.bytes.slice(from: start, to: min(start + size, event.bytes.count))
                return Body.Chunk(milliseconds: (start == 0 ? wait : 0) + piece.count * 1000 / rate, bytes: piece)
            }
        }
    }
}

/// A trip to the live API. The engine records or verifies on the way; the front end only relays.
package struct LiveRequest: Sendable {
    private let body: @Sendable (any ResponseSink) -> UpstreamFailure?

    package init(_ body: @escaping @Sendable (any ResponseSink) -> UpstreamFailure?) {
        self.body = body
    }

    /// Blocks until the response has ended. A failure may come before the head or after part of the body.
    package func run(to sink: any ResponseSink) throws(UpstreamFailure) {
        if let failure = body(sink) { throw failure }
    }
}

/// A request that no recording answers. Its text is redacted and safe to print.
package struct Miss: Sendable, CustomStringConvertible {
    /// The method and URL.
    package let title: String
    /// Several lines: the cassette, the nearest recording, the fields that differ, and the next step.
    package let description: String

    package init(title: String, description: String) {
        self.title = title
        self.description = description
    }
}
