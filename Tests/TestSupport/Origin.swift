import CassetteCore

/// A scripted API on a free loopback port. It remembers the requests that it gets.
package final class Origin: Sendable {
    /// A handler that writes raw bytes to the connection. It returns false to close the connection.
    package typealias RawHandler = @Sendable (HTTPRequest, RawConnection) -> Bool

    private struct State {
        var requests: [HTTPRequest] = []
        var openConnections: [ObjectIdentifier: RawConnection] = [:]
        var connections = 0
    }

    package let host: String
    package let port: Int
    private let listener: RawConnection
    private let state = Locked(State())

    /// A loopback address that is another host than 127.0.0.1. macOS has none unless one is configured.
    package static let otherHost: String =
        (try? RawConnection.bound(host: "127.0.0.2")) == nil ? "127.0.0.1" : "127.0.0.2"

    /// The origin's URL, in the form `http://127.0.0.1:PORT`.
    package var url: String { "http://\(host):\(port)" }
    package var requests: [HTTPRequest] { state.withLock { $0.requests } }
    package var connectionCount: Int { state.withLock { $0.connections } }

    package convenience init(host: String = "127.0.0.1", _ respond: @escaping @Sendable (HTTPRequest) -> HTTPResponse)
        throws
    {
        try self.init(
            host: host, raw: { request, wire in wire.write(respond(request).wire(answering: request.method)) })
    }

    package init(host: String = "127.0.0.1", raw handler: @escaping RawHandler) throws {
        let bound = try RawConnection.bound(host: host)
        self.host = host
        listener = bound.socket
        port = bound.port
        listen(listener.descriptor, 1024)
        try startThread { [listener, state, url] in
            while case let accepted = accept(listener.descriptor, nil, nil),
                accepted >= 0 || errno == EINTR || errno == EAGAIN
            {
                guard accepted >= 0 else { continue }
                let wire = RawConnection(owning: accepted)
                state.withLock {
                    $0.connections += 1
                    $0.openConnections[ObjectIdentifier(wire)] = wire
                }
                try? startThread {
                    while let request = Self.request(from: wire, base: url) {
                        state.signal { $0.requests.append(request) }
                        guard handler(request, wire) else { break }
                    }
                    wire.hangUp()
                    state.withLock { $0.openConnections[ObjectIdentifier(wire)] = nil }
                }
            }
        }
    }

    deinit {
        stop()
    }

    /// Ends every connection. The port refuses new ones.
    package func stop() {
        listener.hangUp()
        state.withLock { for wire in $0.openConnections.values { wire.hangUp() } }
    }

    package func waitForRequests(_ count: Int) -> Bool {
        state.wait(milliseconds: 120_000) { $0.requests.count >= count }
    }

    private static func request(from wire: RawConnection, base: String) -> HTTPRequest? {
        guard let (line, headers, body) = wire.readMessage(), case let words = line.split(separator: " "),
            words.count == 3,
            let url = HTTPURL(words[1].hasPrefix("/") ? base + words[1] : String(words[1]))
                ?? HTTPURL("http://\(words[1])")
        else { return nil }
        return HTTPRequest(method: String(words[0]), url: url, headers: headers, body: Body(body))
    }
}

extension HTTPResponse {
    package static func json(_ text: String, status: Int = 200, headers: Headers = [:]) -> HTTPResponse {
        let all = [Header("Content-Type", "application/json")] + headers.all
        return HTTPResponse(status: status, headers: Headers(all), body: Body(Bytes(text)))
    }

    /// The response as HTTP/1.1, with a length.
    package func wire(answering method: String = "GET") -> Bytes {
        let content = hasBody(answering: method) ? body.bytes : nil
        let lines = headers.all.map(\.line) + (content.map { ["Content-Length: \($0.count)"] } ?? [])
        return Bytes(joining: [
            "HTTP/1.1 \(status) \(reason ?? "")\r\n\(lines.map { $0 + "\r\n" }.joined())\r\n", content ?? "",
        ])
    }
}
