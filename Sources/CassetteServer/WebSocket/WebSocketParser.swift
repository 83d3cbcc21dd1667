import CassetteCore

/// A breach of the WebSocket protocol, with the close code that names it (RFC 6455, section 7.4.1).
package struct WebSocketError: Error, Equatable {
    package let code: Int
    package let message: String

    static let tooLarge: Int = 1009

    static func broken(_ message: String) -> WebSocketError { WebSocketError(code: 1002, message: message) }
}

/// Turns frames into whole messages (RFC 6455, section 5). The result does not depend on how the bytes are split into
/// reads. After an error the connection must end.
package struct WebSocketParser {
    private struct Frame {
        let isFinal: Bool
        let opcode: WebSocketOpcode
        let payload: Bytes
    }

    private let expectsMask: Bool
    private let maxMessage: Int
    private var input: [UInt8] = []
    /// How much of `input` has been read.
    private var offset: Int = 0
    /// The message whose last fragment has not come.
    private var unfinishedKind: Message.Kind?
    private var fragments: [UInt8] = []

    /// - Parameter expectsMask: Whether the frames are a client's.
    package init(expectsMask: Bool, maxMessage: Int) {
        self.expectsMask = expectsMask
        self.maxMessage = maxMessage
    }

    package mutating func append(_ bytes: Bytes) {
        input.removeFirst(offset)
        offset = 0
        input.append(bytes)
    }

    /// The next message, ping or close, or nil if more bytes are needed. Pongs are skipped.
    package mutating func next() throws(WebSocketError) -> Message? {
        while let frame = try nextFrame() {
            switch frame.opcode {
            case .pong: continue
            case .ping: return Message(.ping, frame.payload)
            case .close: return try Self.close(frame.payload)
            case .text, .binary, .continuation: if let message = try join(frame) { return message }
            }
        }
        return nil
    }

    private mutating func join(_ frame: Frame) throws(WebSocketError) -> Message? {
        guard (frame.opcode == .continuation) == (unfinishedKind != nil) else {
            throw .broken(unfinishedKind == nil ? "a fragment continues no message" : "a message starts inside another")
        }
        let kind = unfinishedKind ?? (frame.opcode == .text ? .text : .binary)
        fragments.append(frame.payload)
        unfinishedKind = frame.isFinal ? nil : kind
        guard frame.isFinal else { return nil }
        let message = Message(kind, Bytes(fragments))
        fragments = []
        guard kind == .binary || message.bytes.isUTF8 else {
            throw WebSocketError(code: 1007, message: "a text message is not UTF-8")
        }
        return message
    }

    private mutating func nextFrame() throws(WebSocketError) -> Frame? {
        guard input.count - offset >= 2 else { return nil }
        let first = input[offset]
        let shortLength = Int(input[offset + 1] & 0x7F)
        guard first & 0x70 == 0 else { throw .broken("a frame uses an extension that was not agreed") }
        guard let opcode = WebSocketOpcode(rawValue: first & 0x0F) else {
            throw .broken("a frame has an unknown opcode")
        }
        guard (input[offset + 1] >= 0x80) == expectsMask else {
            throw .broken(expectsMask ? "a client's frame is not masked" : "a server's frame is masked")
        }
        guard !opcode.isControl || first >= 0x80 && shortLength <= WebSocketOpcode.longestControl else {
            throw .broken("a control frame is fragmented or longer than 125 bytes")
        }
        let lengthEnd = offset + 2 + (shortLength == 127 ? 8 : shortLength == 126 ? 2 : 0)
        guard input.count >= lengthEnd else { return nil }
        let length =
            shortLength < 126 ? UInt64(shortLength) : input[offset + 2..<lengthEnd].reduce(0) { $0 << 8 | UInt64($1) }
        guard opcode.isControl || length <= UInt64(maxMessage - fragments.count) else {
            throw WebSocketError(
                code: WebSocketError.tooLarge,
                message: "a message is larger than the limit of \(byteCount(maxMessage)); raise --max-body")
        }
        let start = lengthEnd + (expectsMask ? 4 : 0)
        guard input.count - start >= Int(length) else { return nil }
        offset = start + Int(length)
        var payload = Array(input[start..<offset])
        if expectsMask { payload.applyMask(Array(input[lengthEnd..<start])) }
        return Frame(isFinal: first >= 0x80, opcode: opcode, payload: Bytes(payload))
    }

    private static func close(_ payload: Bytes) throws(WebSocketError) -> Message {
        guard !payload.isEmpty else { return Message(.close) }
        let code = payload.count < 2 ? 0 : Int(payload[0]) << 8 | Int(payload[1])
        guard [1000...1003, 1007...1014, 3000...4999].contains(where: { $0.contains(code) }) else {
            throw .broken("a close has a code that may not be sent")
        }
        guard payload.slice(from: 2).isUTF8 else {
            throw WebSocketError(code: 1007, message: "a close's reason is not UTF-8")
        }
        return Message(.close, payload.slice(from: 2), closeCode: code)
    }
}

enum WebSocketOpcode: UInt8 {
    case continuation = 0, text = 1, binary = 2, close = 8, ping = 9, pong = 10

    static let longestControl: Int = 125

    var isControl: Bool { rawValue >= 8 }
}

extension [UInt8] {
    /// Masks or unmasks a payload with four bytes.
    mutating func applyMask(_ key: [UInt8]) {
        let word = key.reversed().reduce(UInt32(0)) { $0 << 8 | UInt32($1) }
        withUnsafeMutableBufferPointer { bytes in
            guard let base = bytes.baseAddress, case let count = bytes.count else { return }
            var at = 0
            while at < count {
                base[at] ^= UInt8(truncatingIfNeeded: word &>> UInt32(truncatingIfNeeded: at &* 8))
                at &+= 1
            }
        }
    }
}
