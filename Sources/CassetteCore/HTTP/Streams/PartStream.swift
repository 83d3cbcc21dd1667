/// One part of what travels between a client and an API once the request's head has been sent.
package enum MessagePart: Sendable {
    /// The final status and the headers. Its body is empty.
    case head(HTTPResponse)
    case data(Bytes)
    /// One whole message of a conversation.
    case message(Message)
    /// A clean end. A stream that fails or is cancelled has none.
    case end(trailers: Headers)
}

/// The client's end of one exchange. The server and a URLSession task each implement it, and recording, verifying,
/// throttling and URL rewriting wrap it.
///
/// Calls come one at a time, and may block to slow the sender. Only `receive` and `isCancelled` may be called from
/// another thread.
package protocol PartStream {
    /// The request's method, which decides whether the response has a body.
    var requestMethod: String { get }
    func send(_ part: MessagePart)
    /// The client's next message, if one comes in that time. A request whose body was read whole has only its end left.
    func receive(withinMilliseconds milliseconds: Int) -> Message?
    /// Sends nothing for that long. It returns early if the stream is cancelled, as it is when the client times out.
    func pause(milliseconds: Int)
    /// Whether nobody wants the rest of the response. It is polled, so it must be cheap.
    var isCancelled: Bool { get }
}

extension PartStream {
    package var requestMethod: String { "GET" }
    package func receive(withinMilliseconds _: Int) -> Message? { Message(.end) }
    package func pause(milliseconds: Int) {}
}

/// A stream that wraps another. Whatever it does not implement is passed on unchanged.
package protocol ForwardingStream: PartStream {
    var client: any PartStream { get }
}

extension ForwardingStream {
    package var requestMethod: String { client.requestMethod }
    package func send(_ part: MessagePart) { client.send(part) }
    package func receive(withinMilliseconds milliseconds: Int) -> Message? {
        client.receive(withinMilliseconds: milliseconds)
    }
    package func pause(milliseconds: Int) { client.pause(milliseconds: milliseconds) }
    package var isCancelled: Bool { client.isCancelled }
}

/// A client that reads nothing, for a caller that needs only the head or what a wrapper keeps.
package final class DiscardingStream: PartStream {
    package private(set) var head: HTTPResponse?
    private let cancellation: () -> Bool

    package init(isCancelled: @escaping () -> Bool = { false }) {
        cancellation = isCancelled
    }

    package func send(_ part: MessagePart) { if case .head(let response) = part { head = response } }
    package var isCancelled: Bool { cancellation() }
}

/// The way to the live API: libcurl for the command line, and URLSession inside tests.
package protocol Upstream: Sendable {
    /// Sends one request, and blocks until its response has ended or the stream is cancelled.
    ///
    /// It adds no end-to-end header, follows no redirect, keeps no cookie and skips interim responses. The body
    /// arrives decoded, under headers that agree with it: `Content-Encoding` stays only where the coding could not
    /// be undone, and `Content-Length` only where it is right. A cancelled stream ends the call within a fraction of
    /// a second, without an error, even while the origin is silent. The stream is never called after the return.
    ///
    /// A request that opens a conversation is followed by the messages that the stream receives.
    func send(_ request: HTTPRequest, to stream: any PartStream) throws(RequestFailure)
}
