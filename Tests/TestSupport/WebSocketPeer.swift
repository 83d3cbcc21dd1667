import CassetteCore

/// One end of a WebSocket, frame by frame. It shares no framing code with the server under test.
package struct WebSocketPeer: Sendable {
    package let wire: RawConnection
    /// The answer to the handshake, at the client's end.
    package private(set) var head: String = ""
    private let isClient: Bool

    /// Opens a client's end, with the key of the example in RFC 6455.
    package init(port: Int, target: String = "/ws", headers: [String] = []) throws {
        wire = try RawConnection(port: port)
        isClient = true
        let lines = [
            "GET \(target) HTTP/1.1", "Host: 127.0.0.1:\(port)", "Upgrade: websocket", "Connection: Upgrade",
            "Sec-WebSocket-Version: 13", "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==",
        ]
        wire.write(Bytes((lines + headers).joined(separator: "\r\n") + "\r\n\r\n"))
        head = wire.read(through: "\r\n\r\n")?.string ?? ""
    }

    /// Accepts a handshake, and chooses the first subprotocol that it offers.
    package init(accepting request: HTTPRequest, on wire: RawConnection) {
        self.wire = wire
        isClient = false
        let key = Bytes((request.headers["Sec-WebSocket-Key"] ?? "") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11")
        let chosen = request.headers.list("Sec-WebSocket-Protocol").first.map { "Sec-WebSocket-Protocol: \($0)\r\n" }
        wire.write("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\(chosen ?? "")")
        wire.write("Sec-WebSocket-Accept: \(Digest.sha1.of(key).base64Encoded)\r\n\r\n")
    }

    /// - Parameter first: The frame's first byte. The default is a whole text message.
    package static func frame(_ payload: Bytes, first: UInt8 = 0x81, isMasked: Bool = true) -> Bytes {
        let count = payload.count
        let length: [UInt8] =
            count < 126
            ? [UInt8(count)]
            : count < 1 << 16
                ? [126, UInt8(count >> 8), UInt8(count & 255)]
                : [127] + (0..<8).map { UInt8(truncatingIfNeeded: count >> (56 - 8 * $0)) }
        let key: [UInt8] = isMasked ? [1, 2, 3, 4] : []
        let content = payload.enumerated().map { isMasked ? $1 ^ key[$0 % 4] : $1 }
        return Bytes([first, length[0] | (isMasked ? 0x80 : 0)] + length.dropFirst() + key + content)
    }

    package func send(_ payload: Bytes, first: UInt8 = 0x81) {
        wire.write(Self.frame(payload, first: first, isMasked: isClient))
    }

    package func close(_ code: Int, _ reason: String = "") {
        send(Bytes([UInt8(code >> 8), UInt8(code & 255)] + reason.utf8), first: 0x88)
    }

    package func readFrame() -> (opcode: UInt8, payload: Bytes)? {
        guard let start = wire.read(count: 2), case let short = Int(start[1] & 0x7F),
            let long = wire.read(count: short == 127 ? 8 : short == 126 ? 2 : 0),
            let key = wire.read(count: start[1] >= 0x80 ? 4 : 0),
            let payload = wire.read(count: long.isEmpty ? short : long.reduce(0) { $0 << 8 | Int($1) })
        else { return nil }
        return (start[0] & 15, key.isEmpty ? payload : Bytes(payload.enumerated().map { $1 ^ key[$0 % 4] }))
    }

    /// The next frame in words: a text message itself, or as in "close 1000 bye" and "ping a". It is nil at the end.
    package func read() -> String? {
        readFrame().map { opcode, payload in
            guard opcode != 8 || payload.count < 2 else {
                return "close \(Int(payload[0]) << 8 | Int(payload[1])) \(payload.slice(from: 2))".trimmed
            }
            return ([2: "binary ", 8: "close", 9: "ping ", 10: "pong "][opcode] ?? "") + payload.string
        }
    }

    package func ask(_ text: String) -> String? {
        send(Bytes(text))
        return read()
    }

    /// Closes, and returns the answer once the connection has ended.
    @discardableResult
    package func leave() -> String? {
        close(1000)
        defer { wire.readToEnd() }
        return read()
    }
}

extension Origin {
    /// Makes a WebSocket server that answers each text message, and agrees to a close.
    package static func webSocket(
        greeting: @escaping @Sendable () -> [String] = { [] }, _ answer: @escaping @Sendable (String) -> [String]
    ) throws -> Origin {
        try Origin(raw: { request, wire in
            let peer = WebSocketPeer(accepting: request, on: wire)
            for text in greeting() { peer.send(Bytes(text)) }
            while let (opcode, payload) = peer.readFrame() {
                if opcode == 1 { for text in answer(payload.string) { peer.send(Bytes(text)) } }
                if opcode == 8 { peer.send(payload, first: 0x88) }
            }
            return false
        })
    }
}
