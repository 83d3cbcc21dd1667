import CassetteCore

/// A request that the server itself turns down, with the status and the reason that the client is given.
package struct HTTPError: Error, Equatable, Sendable {
    package let status: Int
    package let message: String
    private let headers: Headers

    package init(_ status: Int, _ message: String, headers: Headers = [:]) {
        self.status = status
        self.message = message
        self.headers = headers
    }

    package static func tooLarge(limit: Int) -> HTTPError {
        HTTPError(413, "the request's body is larger than the limit of \(byteCount(limit)); raise --max-body")
    }

    var answer: Answer { .reply(Reply(response)) }
    package var response: HTTPResponse { .plain(status, "cassette: " + message, headers: headers) }
}

extension HTTPResponse {
    /// Makes a plain-text response of the server's own. It may quote a request, so browsers are told not to treat it as
    /// HTML.
    static func plain(_ status: Int, _ text: String, headers: Headers = [:]) -> HTTPResponse {
        let kind = [Header("Content-Type", "text/plain; charset=utf-8"), Header("X-Content-Type-Options", "nosniff")]
        return HTTPResponse(status: status, headers: Headers(kind + headers.all), body: Body(Bytes(text + "\n")))
    }

    /// Makes the response that tells a client of a failure. It is nil if the connection should end with no response.
    package init?(_ failure: RequestFailure) {
        switch failure {
        case .simulated, .live(.connectionLost, _): return nil
        case .miss(let miss): self = .plain(501, miss.description, headers: ["Cassette-Miss": "1"])
        case .live, .refused:
            let kind: Headers = ["Cassette-Error": failure.transportError?.rawValue ?? "refused"]
            self = HTTPError(failure.transportError == .timeout ? 504 : 502, failure.message, headers: kind).response
        }
    }
}
