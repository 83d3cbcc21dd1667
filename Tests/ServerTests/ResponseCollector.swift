import CassetteCore
import CassetteNetwork
import Testing

/// Takes one response from an upstream.
final class ResponseCollector: PartStream {
    var head: HTTPResponse?
    var pieces: [Bytes] = []
    var failure: RequestFailure?
    var cancelsAfterFirstPiece = false

    var body: Bytes { Bytes(joining: pieces) }
    var isCancelled: Bool { cancelsAfterFirstPiece && !pieces.isEmpty }

    func send(_ part: MessagePart) {
        if case .head(let head) = part { self.head = head }
        if case .data(let bytes) = part { pieces.append(bytes) }
    }

    @discardableResult
    func fetch(
        _ url: String, method: String = "GET", headers: Headers = [:], body: Bytes = "",
        by upstream: CurlUpstream = .plain()
    ) throws -> ResponseCollector {
        let request = HTTPRequest(method: method, url: try #require(HTTPURL(url)), headers: headers, body: Body(body))
        do { try upstream.send(request, to: self) } catch { failure = error }
        return self
    }
}
