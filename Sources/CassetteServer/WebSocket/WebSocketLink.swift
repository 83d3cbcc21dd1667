import CassetteCore

/// One end of an open WebSocket. One thread reads, and any may write.
final class WebSocketLink: @unchecked Sendable {
    enum Reading {
        case message(Message)
        case timedOut, ended
    }

    private let stream: any ByteStream
    private let isClient: Bool
    private let buffer: ReadBuffer = ReadBuffer()
    private var parser: WebSocketParser
    /// Its lock also keeps the frames of two threads apart.
    private let hasClosed: Locked<Bool> = Locked(false)

    /// - Parameter received: What came after the handshake, and has already been read from `stream`.
    init(over stream: any ByteStream, received: Bytes, isClient: Bool, maxMessage: Int) {
        self.stream = stream
        self.isClient = isClient
        parser = WebSocketParser(expectsMask: !isClient, maxMessage: maxMessage)
        parser.append(received)
    }

    /// The value of `Sec-WebSocket-Accept` that answers a key (RFC 6455, section 4.2.2).
    static func accept(for key: String) -> String {
        Digest.sha1.of(Bytes(key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11")).base64Encoded.string
    }

    var hasSentClose: Bool { hasClosed.withLock { $0 } }

    /// Reads the next message. A ping is answered here, and a broken frame is answered with a close.
    func read(deadline: Int?) throws(WebSocketError) -> Reading {
        while true {
            do {
                if let message = try parser.next() {
                    if message.kind == .ping { _ = write(.pong, message.bytes) }
                    return .message(message)
                }
            } catch {
                close(error.code, "cassette: " + error.message)
                throw error
            }
            switch stream.read(into: buffer.memory, deadline: deadline) {
            case .bytes(let count): parser.append(buffer.copy(count))
            case .timedOut: return .timedOut
            case .ended: return .ended
            }
        }
    }

    /// - Returns: False once the other end is gone. Nothing is sent after a close.
    @discardableResult
    func send(_ message: Message) -> Bool {
        switch message.kind {
        case .text: return write(.text, message.bytes)
        case .binary: return write(.binary, message.bytes)
        case .ping:
            return write(.ping, message.bytes.slice(0..<min(message.bytes.count, WebSocketOpcode.longestControl)))
        case .end, .head: return true
        case .close:
            guard let code = message.closeCode else { return write(.close, "") }
            // A placeholder may have made the reason too long, and it must not be cut inside a character.
            var length = min(message.bytes.count, WebSocketOpcode.longestControl - 2)
            while length > 0, length < message.bytes.count, message.bytes[length] & 0xC0 == 0x80 { length -= 1 }
            let prefix = Bytes([UInt8(code >> 8), UInt8(code & 0xFF)])
            return write(.close, Bytes(joining: [prefix, message.bytes.slice(0..<length)]))
        }
    }

    func close(_ code: Int, _ reason: String) {
        send(Message(.close, Bytes(reason), closeCode: code))
    }

    private func write(_ opcode: WebSocketOpcode, _ payload: Bytes) -> Bool {
        let count = payload.count
        let lengthSize = count < 126 ? 0 : count <= 0xFFFF ? 2 : 8
        let shortLength = UInt8(lengthSize == 0 ? count : lengthSize == 2 ? 126 : 127)
        var frame = [0x80 | opcode.rawValue, (isClient ? 0x80 : 0) | shortLength]
        frame += (0..<lengthSize).reversed().map { UInt8(truncatingIfNeeded: count >> (8 * $0)) }
        var content: [UInt8] = []
        content.append(payload)
        if isClient {
            let key = (0..<4).map { _ in UInt8.random(in: .min ... .max) }
            frame += key
            content.applyMask(key)
        }
        return hasClosed.withLock { hasClosed in
            guard !hasClosed else { return false }
            hasClosed = opcode == .close
            return stream.write(Bytes(frame + content))
        }
    }
}
