import CassetteCore

/// Opens a WebSocket to the live API, and relays messages both ways. It offers no extension, so none is compressed.
package struct WebSocketUpstream: Upstream {
    private let dialer: any TunnelDialer
    private let silenceMilliseconds: Int
    private let maxBody: Int

    private static let pollMilliseconds: Int = 50
    /// How long the client may take to answer the API's close.
    private static let closingMilliseconds: Int = 1000

    /// - Parameter silenceMilliseconds: How long the handshake may take. An open WebSocket may be silent for any time.
    package init(dialer: any TunnelDialer, silenceMilliseconds: Int, maxBody: Int) {
        self.dialer = dialer
        self.silenceMilliseconds = silenceMilliseconds
        self.maxBody = maxBody
    }

    package func send(_ request: HTTPRequest, to stream: any PartStream) throws(RequestFailure) {
        let host = request.url.authority.printable
        let remote = try dialer.connect(to: request.url, speaksTLS: request.url.isSecure)
        defer { remote.hangUp() }
        let key = Bytes((0..<16).map { _ in UInt8.random(in: .min ... .max) }).base64Encoded.string
        var headers = request.headers.removing("Accept-Encoding")
        headers["Sec-WebSocket-Key"] = key
        _ = remote.write(Self.handshake(for: request.url, headers: headers))

        var reader = HandshakeReader(
            from: remote, host: host, silenceMilliseconds: silenceMilliseconds, maxBody: maxBody)
        guard var response = try reader.read(while: { !stream.isCancelled }) else { return }
        guard response.status == 101 else { return try Answer.reply(Reply(response)).send(to: stream) }
        guard response.headers["Sec-WebSocket-Accept"] == WebSocketLink.accept(for: key) else {
            throw .refused("\(host) answered the WebSocket's handshake with a wrong Sec-WebSocket-Accept")
        }
        response.headers = response.headers.endToEnd.removing("Sec-WebSocket-Accept", "Content-Length")
        stream.send(.head(response))

        let link = WebSocketLink(over: remote, received: reader.takeRest(), isClient: true, maxMessage: maxBody)
        let relay = try ClientRelay(from: stream) { link.send($0) && $0.kind != .close }
        defer {
            remote.hangUp()
            relay.stop()
        }
        guard try relayMessages(from: link, to: stream, host: host) else { return }
        relay.drain(withinMilliseconds: Self.closingMilliseconds)
        stream.send(.end(trailers: Headers()))
    }

    static func handshake(for url: HTTPURL, headers given: Headers) -> Bytes {
        var headers = given.endToEnd.removing("Content-Length")
        if headers["Host"] == nil { headers.all.insert(Header("Host", url.authority), at: 0) }
        var opening = [UInt8](Bytes(joining: ["GET ", url.target, " HTTP/1.1\r\n"]))
        for header in headers.all { opening.append(header) }
        opening.append(text: "Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
        return Bytes(opening)
    }

    /// - Returns: True once the API has closed, and false if the stream was cancelled first.
    private func relayMessages(from link: WebSocketLink, to stream: any PartStream, host: String) throws(RequestFailure)
        -> Bool
    {
        while !stream.isCancelled {
            let reading: WebSocketLink.Reading
            do {
                reading = try link.read(deadline: uptimeMilliseconds() + Self.pollMilliseconds)
            } catch {
                throw .refused("the WebSocket to \(host) was ended: \(error.message)")
            }
            switch reading {
            case .timedOut: continue
            case .message(let message):
                stream.send(.message(message))
                if message.kind == .close { return true }
            case .ended:
                // Many servers answer a close only by hanging up.
                guard link.hasSentClose else { throw .live(.connectionLost, "the WebSocket to \(host) was lost") }
                return true
            }
        }
        return false
    }
}
