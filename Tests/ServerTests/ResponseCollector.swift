import CassetteCore
import CassetteNetwork
import Testing

/// Takes one response from an upstream.
final class ResponseCollector: ResponseSink {
    var head: HTTPResponse?
    var pieces: [Bytes] = []
    var failure: UpstreamFailure?
    var cancelsAfterFirstPiece = false

    var body: Bytes { Bytes(joining: pieces) }
    var isCancelled: Bool { cancelsAfterFirstPiece && !pieces.isEmpty }

    func receive(head: HTTPResponse) { self.head = head }
    func receive(_ bytes: Bytes) { pieces.append(bytes) }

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
