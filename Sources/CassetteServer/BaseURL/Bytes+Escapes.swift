import CassetteCore

/// Reads the ASCII characters of a URL that stands in JSON, in HTML or in another URL.
extension Bytes {
    typealias Character = (byte: UInt8, end: Int)

    /// The longest escape that is read, as in `&#x0002F;`.
    private static let escapeLimit: Int = 9
    private static let namedEntities: [(name: Bytes, byte: UInt8)] = [
        ("&sol;", .slash), ("&colon;", .colon), ("&period;", .dot), ("&quot;", .quote), ("&amp;", .ampersand),
    ]

    /// Returns the character at an offset, with any escape undone. It is nil at the end of the text.
    func character(at offset: Int) -> Character? {
        guard offset < count else { return nil }
        let escaped: Character?
        switch self[offset] {
        case .percent: escaped = percentEscape(at: offset)
        case .backslash: escaped = backslashEscape(at: offset)
        case .ampersand: escaped = entity(at: offset)
        default: escaped = nil
        }
        return escaped ?? (self[offset], offset + 1)
    }

    /// Returns where that character starts, if it is the one that ends at `end`.
    func start(ofCharacter byte: UInt8, endingAt end: Int) -> Int? {
        stride(from: end - 1, through: Swift.max(0, end - Self.escapeLimit), by: -1).first { start in
            guard let found = character(at: start) else { return false }
            return found.byte == byte && found.end == end
        }
    }

    func hasPrefixIgnoringCase(_ prefix: Bytes, at offset: Int) -> Bool {
        guard offset >= 0, offset + prefix.count <= count else { return false }
        var index = 0
        while index < prefix.count, self[offset + index].lowercased == prefix[index].lowercased { index += 1 }
        return index == prefix.count
    }

    /// The text with every escape undone.
    var unescaped: Bytes {
        var result: [UInt8] = []
        var offset = 0
        while let (byte, end) = character(at: offset) {
            result.append(byte)
            offset = end
        }
        return Bytes(result)
    }

    /// A URL inside a URL inside a URL is encoded twice, as in `%252F`.
    private func percentEscape(at offset: Int) -> Character? {
        guard let byte = ascii(from: offset + 1, to: offset + 3, radix: 16) else { return nil }
        if byte == .percent, let inner = ascii(from: offset + 3, to: offset + 5, radix: 16) {
            return (inner, offset + 5)
        }
        return (byte, offset + 3)
    }

    /// JSON inside a JSON string has up to three backslashes.
    private func backslashEscape(at offset: Int) -> Character? {
        var next = offset + 1
        while next < count, next < offset + 3, self[next] == .backslash { next += 1 }
        guard next < count else { return nil }
        if self[next] == .slash { return (.slash, next + 1) }
        guard self[next] == UInt8(ascii: "u"), let byte = ascii(from: next + 1, to: next + 5, radix: 16) else {
            return nil
        }
        return (byte, next + 5)
    }

    private func entity(at offset: Int) -> Character? {
        guard hasPrefix("&#", at: offset) else {
            guard let entity = Self.namedEntities.first(where: { hasPrefix($0.name, at: offset) }) else { return nil }
            return (entity.byte, offset + entity.name.count)
        }
        let isHexadecimal = hasPrefixIgnoringCase("x", at: offset + 2)
        let start = offset + (isHexadecimal ? 3 : 2)
        let end = skip(from: start) { $0.hexValue != nil }
        guard end - offset < Self.escapeLimit, hasPrefix(";", at: end),
            let byte = ascii(from: start, to: end, radix: isHexadecimal ? 16 : 10)
        else { return nil }
        return (byte, end + 1)
    }

    /// Reads digits as the code of an ASCII character.
    private func ascii(from start: Int, to end: Int, radix: Int) -> UInt8? {
        guard start < end, end <= count else { return nil }
        var code = 0
        for offset in start..<end {
            guard let digit = self[offset].hexValue, digit < radix else { return nil }
            code = code * radix + Int(digit)
        }
        return code < 0x80 ? UInt8(code) : nil
    }
}
