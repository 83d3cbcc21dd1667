/// The bytes that start a CBOR item, and say what follows (RFC 8949, section 3).
struct CBORHead {
    enum Major: UInt8 {
        case unsigned, negative, bytes, text, array, map, tag, simple
    }

    /// It ends a string or a container that states no length.
    static let stop: UInt8 = 0xFF

    let major: Major
    /// The value, the length or the number of the tag. It is nil if no length is stated.
    let argument: UInt64?
    /// The offset after the head.
    let end: Int

    init?(in bytes: Bytes, at start: Int) {
        guard start < bytes.count, let major = Major(rawValue: bytes[start] >> 5) else { return nil }
        self.major = major
        switch Int(bytes[start] & 0x1F) {
        case let small where small < 24:
            (argument, end) = (UInt64(small), start + 1)
        case let sized where sized < 28:
            let end = start + 1 + 1 << (sized - 24)
            guard end <= bytes.count else { return nil }
            (argument, self.end) = (bytes.slice(start + 1..<end).bigEndianValue, end)
        case 31 where [.bytes, .text, .array, .map].contains(major):
            (argument, end) = (nil, start + 1)
        default:
            return nil
        }
    }

    /// The content of the string that starts with this head, and the offset after it.
    func string(in bytes: Bytes) -> (content: Bytes, end: Int)? {
        if let argument {
            guard argument <= bytes.count - end else { return nil }
            return (bytes.slice(end..<end + Int(argument)), end + Int(argument))
        }
        var pieces: [Bytes] = []
        var at = end
        while at < bytes.count, bytes[at] != Self.stop {
            guard let head = CBORHead(in: bytes, at: at), head.major == major, head.argument != nil,
                let piece = head.string(in: bytes)
            else { return nil }
            pieces.append(piece.content)
            at = piece.end
        }
        return at < bytes.count ? (Bytes(joining: pieces), at + 1) : nil
    }
}

enum CBORWriter: CountedWriter {
    static let null: UInt8 = 0xF6
    static let falseMarker: UInt8 = 0xF4
    static let floatMarkers: ClosedRange<UInt8> = 0xF9...0xFB

    static func head(_ major: CBORHead.Major, _ argument: UInt64) -> Bytes {
        guard argument >= 24 else { return Bytes([major.rawValue << 5 | UInt8(argument)]) }
        let step: UInt8 = argument < 1 << 8 ? 0 : argument < 1 << 16 ? 1 : argument < 1 << 32 ? 2 : 3
        return Bytes(joining: [
            Bytes([major.rawValue << 5 | (24 + step)]), Bytes(bigEndian: argument, count: 1 << Int(step)),
        ])
    }

    static func string(_ text: Bytes) -> Bytes { Bytes(joining: [head(.text, UInt64(text.count)), text]) }

    static func binary(_ bytes: Bytes) -> Bytes { Bytes(joining: [head(.bytes, UInt64(bytes.count)), bytes]) }

    static func integer(_ number: Int64) -> Bytes {
        number < 0 ? head(.negative, UInt64(~number)) : head(.unsigned, UInt64(number))
    }

    static func number(_ value: JSONValue, isFloat: Bool) -> Bytes {
        if !isFloat, let number = UInt64(value.raw.string) { return head(.unsigned, number) }
        if !isFloat, let number = Int64(value.raw.string) { return integer(number) }
        return Bytes(joining: [
            Bytes([floatMarkers.upperBound]), Bytes(bigEndian: (value.double ?? 0).bitPattern, count: 8),
        ])
    }

    static func containerHead(count: Int, isMap: Bool) -> Bytes { head(isMap ? .map : .array, UInt64(count)) }
}
