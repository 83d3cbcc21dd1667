import CassetteCore
import CassetteEngine

extension Connection {
    /// Answers CONNECT. A host that is passed through gets a real tunnel. For any other, this server poses as the host.
    func openTunnel(_ head: RequestHead, router: Router) throws(HTTPError) -> Outcome {
        guard tunnelOrigin == nil, case let (host, port?)? = Self.destination(head.target),
            let secure = HTTPURL("https://\(host):\(port)"), let plain = HTTPURL("http://\(host):\(port)")
        else { throw HTTPError(400, "CONNECT takes host:port, once on a connection") }
        let isOwn = Server.isOwn(plain, listening: server.listener.address)
        if !isOwn { try router.checkProxyAccess(to: secure, head: head) }
        let engine = router.source.engine
        // A blocked host fails before the handshake. A client that pins its certificates would abort the handshake, and
        // that would count as a miss.
        if !isOwn, engine.cassettes.applies(.block, toHost: host, port: port) {
            server.noteRequest()
            return send(.failure(.simulated(.offline)), for: head)
        }
        let established: Bytes = "HTTP/1.1 200 Connection Established\r\n\r\n"

        if !isOwn, engine.cassettes.applies(.passThrough, toHost: host, port: port) {
            server.notePassThrough()
            let remote = try dial(secure, speaksTLS: false, engine: engine)
            return stream.write(established) ? copyBothWays(remote) : .drop
        }
        guard let tls = server.options.tls else {
            return send(
                server.refuse("CONNECT \(host.printable):\(port)", "this server has no TLS; use it as a base URL"),
                for: head)
        }
        guard stream.write(established) else { return .drop }
        let deadline = uptimeMilliseconds() + server.options.headMilliseconds
        var first = parser.takeRest()
        if first.isEmpty {
            guard case .bytes(let count) = stream.read(into: buffer.memory, deadline: deadline) else { return .drop }
            first = buffer.copy(count)
        }
        // Some clients tunnel plain HTTP too. A TLS handshake starts with this byte, and no request does.
        guard first[0] == 0x16 else {
            tunnelOrigin = plain
            parser.append(first)
            return .keepOpen
        }
        do {
            stream = try tls.accept(stream, received: first, host: host, deadline: deadline)
            tunnelOrigin = secure
            return .keepOpen
        } catch {
            _ = server.refuse("HTTPS to \(secure.authority.printable)", "\(error)")
            return .drop
        }
    }

    /// Answers a WebSocket's handshake. A host that is passed through gets its frames untouched.
    func upgrade(_ request: HTTPRequest, head: RequestHead, base: BaseURL?, engine: Engine) throws(HTTPError) -> Outcome
    {
        let url = request.url
        if engine.cassettes.applies(.passThrough, toHost: url.host, port: url.port), server.options.dialer != nil,
            !engine.cassettes.applies(.block, to: request)
        {
            let remote = try dial(url, speaksTLS: url.isSecure, engine: engine)
            return remote.write(WebSocketUpstream.handshake(for: url, headers: request.headers))
                ? copyBothWays(remote) : .drop
        }
        guard request.headers["Sec-WebSocket-Version"] ?? "13" == "13" else {
            throw HTTPError(426, "the only version of WebSocket is 13", headers: ["Sec-WebSocket-Version": "13"])
        }
        // The key and the extensions belong to this connection, and the API gets a handshake of its own.
        var opening = request
        opening.headers = request.headers.removing("Sec-WebSocket-Key", "Sec-WebSocket-Extensions")
        opening.headers["Sec-WebSocket-Version"] = "13"
        let answer = engine.answer(opening)
        return WebSocketStream(answering: head, on: self).run(base?.translating(answer) ?? answer)
    }

    /// OpenSSL 3.0 leaves the brackets off an IPv6 address. CONNECT always has a port, so the last colon starts it.
    private static func destination(_ target: Bytes) -> (host: String, port: Int?)? {
        if let destination = HTTPURL.hostAndPort(target) { return destination }
        let parts = target.string.split(separator: ":", omittingEmptySubsequences: false)
        guard parts.count > 3, let port = parts.last else { return nil }
        return HTTPURL.hostAndPort(Bytes("[\(parts.dropLast().joined(separator: ":"))]:\(port)"))
    }

    private func dial(_ origin: HTTPURL, speaksTLS: Bool, engine: Engine) throws(HTTPError) -> any TunnelStream {
        guard let dialer = server.options.dialer else { throw HTTPError(501, "this server opens no tunnels") }
        do {
            return try dialer.connect(to: origin, speaksTLS: speaksTLS)
        } catch {
            engine.tell(.warning(.notPassedThrough(reason: error.message)))
            throw HTTPError(502, error.message)
        }
    }

    /// Copies bytes both ways until the host ends, or the client has ended and the host has fallen silent.
    private func copyBothWays(_ remote: any TunnelStream) -> Outcome {
        defer { remote.hangUp() }
        guard remote.write(parser.takeRest()) else { return .drop }
        // A stream may be read by one thread while another writes.
        nonisolated(unsafe) let client = stream
        let clientHasEnded = Locked(false)
        let started: Void? = try? startThread {
            let buffer = ReadBuffer()
            while case .bytes(let count) = client.read(into: buffer.memory, deadline: nil),
                remote.write(buffer.first(count))
            {}
            remote.endWriting()
            clientHasEnded.withLock { $0 = true }
        }
        guard started != nil else { return .drop }
        defer { socket.hangUp() }
        var silentSince = uptimeMilliseconds()
        while !server.listener.isStopping {
            switch remote.read(into: buffer.memory, deadline: uptimeMilliseconds() + 250) {
            case .bytes(let count):
                guard client.write(buffer.first(count)) else { return .drop }
                silentSince = uptimeMilliseconds()
            case .timedOut:
                if !clientHasEnded.withLock({ $0 }) { silentSince = uptimeMilliseconds() }
                guard uptimeMilliseconds() - silentSince < 5000 else { return .drop }
            case .ended:
                return .drop
            }
        }
        return .drop
    }
}
