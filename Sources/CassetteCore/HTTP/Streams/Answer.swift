/// What the engine gives a front end for a request. The front end sends it to its client's stream.
package enum Answer: Sendable {
    /// A response that is known in full. A front end may write it in one step if it has no waits.
    indirect case reply(Reply)
    case failure(RequestFailure)
    /// The parts come over time. The closure blocks until it has sent the last one.
    case stream(@Sendable (any PartStream) throws(RequestFailure) -> Void)

    /// Whether `send` may wait, and so needs a thread of its own.
    package var mayBlock: Bool {
        switch self {
        case .reply(let reply): reply.isTimed
        case .failure: false
        case .stream: true
        }
    }

    package func send(to stream: any PartStream) throws(RequestFailure) {
        switch self {
        case .reply(let reply): try reply.send(to: stream)
        case .failure(let failure): throw failure
        case .stream(let source): try source(stream)
        }
    }
}

/// A whole response, and its pace.
package struct Reply: Sendable {
    /// Its `Content-Length` may be missing or out of date, so front ends send `wireHeaders` instead of its headers.
    package var response: HTTPResponse { didSet { knownWireHeaders = nil } }
    /// Whether `delayMilliseconds` and the times of the body's chunks are waited for.
    package var isTimed: Bool = false
    /// The wait before the head.
    package var delayMilliseconds: Int = 0
    /// The failure that follows the body, in place of a clean end.
    package let failure: RequestFailure?
    /// Whether the head announces the body's length. A stream, a body that breaks off and one with trailers have none.
    var hasLength: Bool
    /// Caches `wireHeaders` for a reply that is played many times. Such a reply always answers the same method.
    package var knownWireHeaders: Headers?

    package init(_ response: HTTPResponse, failure: RequestFailure? = nil) {
        self.response = response
        self.failure = failure
        hasLength = failure == nil && response.body.chunks == nil && response.trailers.all.isEmpty
    }

    /// Whether it can be written in one step, because it has no waits, no events and no failure.
    package var isWhole: Bool { !isTimed && failure == nil && response.body.chunks == nil }

    /// The end-to-end headers to send.
    package func wireHeaders(answering method: String) -> Headers {
        if let knownWireHeaders { return knownWireHeaders }
        var headers = response.stored(answering: method).headers
        if hasLength, response.hasBody(answering: method) {
            headers.all.append(Header("Content-Length", String(response.body.bytes.count)))
        } else if !response.trailers.all.isEmpty {
            let names = response.trailers.all.map(\.name).distinct { $0.lowercased() }
            headers.all.append(Header("Trailer", names.joined(separator: ", ")))
        }
        return headers
    }

    /// Gives the response a present `Date`, and moves the times that a cache compares with it.
    package mutating func date(at now: Int) {
        guard response.headers["Date"] != nil else { return }
        var wireHeaders = knownWireHeaders
        wireHeaders?.moveDates(to: now)
        response.headers.moveDates(to: now)
        knownWireHeaders = wireHeaders
    }

    /// Takes the headers of another reply if they are equal, so that many replies keep one copy of them.
    package mutating func shareHeaders(with other: Reply) {
        guard response.headers == other.response.headers, knownWireHeaders == other.knownWireHeaders else { return }
        response.headers = other.response.headers
        knownWireHeaders = other.knownWireHeaders
    }

    /// Cuts the body into the pieces that it arrived in. The last piece takes whatever an edit has added.
    package mutating func divideBody(into recorded: [BodyPiece]) {
        var rest = response.body.bytes
        let pace = recorded.isEmpty ? BodyPiece.evenPace(of: rest.count) : recorded
        guard !pace.isEmpty, response.body.chunks == nil else { return }
        let chunks = pace.enumerated().map { index, piece in
            let count = index == pace.count - 1 ? rest.count : min(piece.byteCount, rest.count)
            defer { rest = rest.slice(from: count) }
            return Body.Chunk(milliseconds: piece.milliseconds, bytes: rest.slice(from: 0, to: count))
        }
        response.body = Body(chunks: chunks)
    }

    func send(to stream: any PartStream) throws(RequestFailure) {
        func send(_ part: MessagePart, after milliseconds: Int) {
            if isTimed, milliseconds > 0, !stream.isCancelled { stream.pause(milliseconds: milliseconds) }
            if !stream.isCancelled { stream.send(part) }
        }
        let method = stream.requestMethod
        let head = response.head(with: wireHeaders(answering: method))
        send(.head(head), after: delayMilliseconds)
        if response.hasBody(answering: method) {
            for chunk in response.body.chunks ?? [Body.Chunk(milliseconds: 0, bytes: response.body.bytes)]
            where !chunk.bytes.isEmpty {
                send(.data(chunk.bytes), after: chunk.milliseconds)
            }
        }
        if let failure { throw failure }
        send(.end(trailers: response.trailers), after: 0)
    }
}
