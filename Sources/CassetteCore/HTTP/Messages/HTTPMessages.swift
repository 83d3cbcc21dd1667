/// What requests and responses share.
package protocol HTTPMessage: Sendable {
    static var side: FieldPath.Side { get }
    var headers: Headers { get set }
    var body: Body { get set }
    /// What this side sent in the conversation that followed the head. It is empty for most.
    var messages: [Message] { get set }
    var trailers: Headers { get }
}

package struct HTTPRequest: HTTPMessage, Equatable {
    package static let side: FieldPath.Side = .request
    package var method: String
    package var url: HTTPURL
    package var headers: Headers
    package var body: Body
    package var messages: [Message] = []
    /// In a recording, the times that the client read from its clock, by their text.
    package var clock: [Bytes: ClockDistance] = [:]
    /// A request's trailers are not kept.
    package var trailers: Headers { Headers() }

    package init(method: String = "GET", url: HTTPURL, headers: Headers = [:], body: Body = Body()) {
        self.method = method
        self.url = url
        self.headers = headers
        self.body = body
    }

    /// Whether the method only reads, so that sending the request twice is harmless. A WebSocket's messages may write.
    package var hasSafeMethod: Bool {
        switch method {
        case "GET": !isWebSocket
        case "HEAD", "OPTIONS", "QUERY", "PROPFIND", "REPORT": true
        default: false
        }
    }
    package var isConditional: Bool { headers["If-None-Match"] != nil || headers["If-Modified-Since"] != nil }

    /// The request as a cassette holds it. It lacks the headers that follow from the URL, the body or the connection.
    package var stored: HTTPRequest {
        var copy = self
        copy.headers = headers.endToEnd.removing("Host", "Content-Length", "Expect", "Accept-Encoding", "grpc-timeout")
        return copy
    }

    /// One line that names the request in messages, with its GraphQL operation if it has one. It is not redacted.
    package var title: String {
        let operation = Operation(self).map { "#" + $0.name } ?? ""
        return "\(method) \(url.description.shortened(to: 300))\(operation.shortened(to: 80))".printable
    }
}

package struct HTTPResponse: HTTPMessage, Equatable {
    package static let side: FieldPath.Side = .response
    package var status: Int
    /// The words after the status, if they are not the standard ones.
    package var reason: String?
    /// The shapes of the secrets that this response had in it, by the names of their placeholders.
    package var shapes: [String: SecretShape] = [:]
    package var headers: Headers
    /// The decoded body. `Content-Encoding` stays among the headers only if the coding could not be undone.
    package var body: Body
    package var messages: [Message] = []
    package var trailers: Headers = Headers()

    package init(status: Int, headers: Headers = [:], body: Body = Body()) {
        self.status = status
        self.headers = headers
        self.body = body
    }

    /// The status, the reason and these headers, with no body.
    package func head(with headers: Headers) -> HTTPResponse {
        var head = HTTPResponse(status: status, headers: headers)
        head.reason = reason
        head.shapes = shapes
        return head
    }

    /// Whether a body follows the head on the wire (RFC 9112, section 6.3).
    package func hasBody(answering method: String) -> Bool {
        method != "HEAD" && status >= 200 && status != 204 && status != 304
    }

    /// Returns the response as a cassette holds it. Only HEAD and 304 keep `Content-Length`, because they have no body
    /// to compute it from.
    package func stored(answering method: String) -> HTTPResponse {
        var copy = self
        copy.headers =
            method == "HEAD" || status == 304 ? headers.endToEnd : headers.endToEnd.removing("Content-Length")
        return copy
    }

    /// Whether the status means an outage, a rate limit or bad credentials, and so says nothing about the API's
    /// contract.
    package var isRefusal: Bool { [401, 403, 407, 408, 429].contains(status) || status >= 500 }
}

/// A request that got no whole response. The raw values are the file's `error` values.
package enum TransportError: String, CaseIterable, Sendable {
    case timeout, offline, connectionLost, tls
}
