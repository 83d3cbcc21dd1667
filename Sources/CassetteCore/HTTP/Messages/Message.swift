/// One message of a WebSocket, or of a gRPC call in which both sides take turns.
///
/// A request holds the client's messages and its response holds the server's, so that rules, secrets and links see
/// each on its own side.
package struct Message: Equatable, Sendable {
    /// The raw values are the file's `type` values.
    package enum Kind: String, CaseIterable, Sendable {
        case text
        /// A gRPC message is binary, and starts with its five bytes of flag and length.
        case binary
        case ping
        /// The bytes of a WebSocket's close are its reason.
        case close
        /// The client of a gRPC call has no more to send.
        case end
        /// The place of a gRPC response's head, where the client sent more between it and the server's first message.
        case head
    }

    package var kind: Kind
    package var bytes: Bytes
    package var closeCode: Int?
    /// The time since the message before it, from either side.
    package var milliseconds: Int = 0
    /// For a message of the server's, how many messages the client had sent before it.
    package var turn: Int = 0

    package init(_ kind: Kind, _ bytes: Bytes = Bytes(), closeCode: Int? = nil) {
        self.kind = kind
        self.bytes = bytes
        self.closeCode = closeCode
    }

    /// Whether it is the application's own, and not a signal of the protocol.
    package var isData: Bool { kind == .text || kind == .binary }

    /// The message as the body of a request, which is how rules and matching see a client's message.
    package func asRequest(in opening: HTTPRequest) -> HTTPRequest {
        var request = HTTPRequest(
            method: opening.method, url: opening.url, headers: opening.headers.describingBody, body: Body(bytes))
        request.clock = opening.clock
        return request
    }

    package func asResponse(in opening: HTTPResponse) -> HTTPResponse {
        HTTPResponse(status: opening.status, headers: opening.headers.describingBody, body: Body(bytes))
    }
}

extension Headers {
    /// The headers that say how to read a body.
    package var describingBody: Headers {
        Headers(all.filter { $0.isNamed("Content-Type") || $0.isNamed("grpc-encoding") })
    }
}

extension HTTPRequest {
    /// `Upgrade` is not stored, so a handshake is known by the header that only it has.
    package var isWebSocket: Bool { headers["Sec-WebSocket-Version"] != nil }

    package var isGRPC: Bool { method == "POST" && headers.isGRPC }

    /// Whether messages follow the request. A gRPC call whose client ended before any answer is an ordinary request,
    /// with its messages as the body.
    package var opensConversation: Bool { isWebSocket || isGRPC && body.isEmpty }

    /// The request without the messages that follow it.
    package var opening: HTTPRequest {
        var opening = self
        opening.messages = []
        return opening
    }
}

extension HTTPResponse {
    package var withoutMessages: HTTPResponse {
        var rest = self
        rest.messages = []
        return rest
    }

    /// The server's close, unless it only answers that of the client.
    package func ownClose(after request: HTTPRequest) -> Message? {
        guard let close = messages.last(where: { $0.kind == .close }) else { return nil }
        return request.messages.prefix(close.turn).contains { $0.kind == .close } ? nil : close
    }
}

extension Message {
    /// What the message is, in words that hold nothing of its content.
    package var noun: String {
        switch kind {
        case .text, .binary: "a \(kind.rawValue) message"
        case .close: "a close" + (closeCode.map { " with code \($0)" } ?? "")
        case .end: "the end of the call"
        case .ping, .head: "a \(kind.rawValue)"
        }
    }
}
