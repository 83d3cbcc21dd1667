/// The spelling of JSON strings.
package enum JSONString {
    /// Returns `text` in quotes. It escapes only what JSON requires, and DEL.
    package static func quote(_ text: Bytes) -> Bytes {
        var quoted: [UInt8] = [.quote]
        appendEscaped(text, to: &quoted)
        quoted.append(.quote)
        return Bytes(quoted)
    }

    static func appendEscaped(_ text: Bytes, to output: inout [UInt8]) {
        text.withPointer { base, count in
            var done = 0
            var at = 0
            while at < count {
                let byte = base[at]
                at &+= 1
                if byte >= 0x20 && byte != 0x22 && byte != 0x5C && byte != 0x7F { continue }
                output.append(contentsOf: UnsafeBufferPointer(start: base + done, count: at - 1 - done))
                done = at
                switch byte {
                case .quote, .backslash: output += [.backslash, byte]
                case .lineFeed: output.append(text: "\\n")
                case .carriageReturn: output.append(text: "\\r")
                case .tab: output.append(text: "\\t")
                default: output.append(text: (byte < 0x10 ? "\\u000" : "\\u00") + String(byte, radix: 16))
                }
            }
            output.append(contentsOf: UnsafeBufferPointer(start: base + done, count: count - done))
        }
    }

    /// Decodes the inside of a string. Half a surrogate pair becomes U+FFFD, and a stray backslash stays.
    static func unescape(_ text: Bytes) -> Bytes {
        guard text.find(.backslash) != nil else { return text }
        var decoded: [UInt8] = []
        decoded.reserveCapacity(text.count)
        var done = 0
        while let at = text.find(.backslash, from: done) {
            let (scalar, length) = escape(in: text, at: at) ?? ("\\", 1)
            decoded.append(text.slice(from: done, to: at))
            UTF8.encode(scalar) { decoded.append($0) }
            done = at + length
        }
        decoded.append(text.slice(from: done))
        return Bytes(decoded)
    }

    /// The character that the escape at `offset` stands for, and the escape's length.
    static func escape(in text: Bytes, at offset: Int) -> (scalar: Unicode.Scalar, length: Int)? {
        func unit(at offset: Int) -> UInt32? {
            guard text.hasPrefix("\\u", at: offset), offset + 6 <= text.count else { return nil }
            return UInt32(text.slice(from: offset + 2, to: offset + 6).string, radix: 16)
        }
        guard let length = text.withPointer({ escapeLength($0, at: offset, end: $1) }) else { return nil }
        guard length == 6, let first = unit(at: offset) else {
            switch Unicode.Scalar(text[offset + 1]) {
            case "n": return ("\n", 2)
            case "r": return ("\r", 2)
            case "t": return ("\t", 2)
            case "b": return ("\u{8}", 2)
            case "f": return ("\u{C}", 2)
            case let other: return (other, 2)
            }
        }
        if first & 0xFC00 == 0xD800, let second = unit(at: offset + 6), second & 0xFC00 == 0xDC00 {
            return (Unicode.Scalar(0x10000 + (first & 0x3FF) << 10 + second & 0x3FF) ?? "\u{FFFD}", 12)
        }
        return (Unicode.Scalar(first) ?? "\u{FFFD}", 6)
    }

    static func escapeLength(_ base: UnsafePointer<UInt8>, at offset: Int, end: Int) -> Int? {
        if offset + 1 >= end { return nil }
        if base[offset + 1] != 0x75 { return base[offset + 1].isOne(of: "\"\\/bfnrt") ? 2 : nil }
        return offset + 6 <= end && (2..<6).allSatisfy { base[offset + $0].hexValue != nil } ? 6 : nil
    }
}
