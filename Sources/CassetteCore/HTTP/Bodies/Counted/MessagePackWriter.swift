enum MessagePackWriter: CountedWriter {
    static let null: UInt8 = 0xC0
    static let falseMarker: UInt8 = 0xC2
    static let floatMarkers: ClosedRange<UInt8> = 0xCA...0xCB

    static func string(_ text: Bytes) -> Bytes {
        let head = text.count < 32 ? Bytes([0xA0 | UInt8(text.count)]) : sized(UInt64(text.count), firstMarker: 0xD9)
        return Bytes(joining: [head, text])
    }

    static func binary(_ bytes: Bytes) -> Bytes {
        Bytes(joining: [sized(UInt64(bytes.count), firstMarker: 0xC4), bytes])
    }

    static func number(_ value: JSONValue, isFloat: Bool) -> Bytes {
        if !isFloat, let number = UInt64(value.raw.string) {
            return number < 128 ? Bytes([UInt8(number)]) : sized(number, firstMarker: 0xCC)
        }
        if !isFloat, let number = Int64(value.raw.string) {
            return Bytes(joining: [Bytes([0xD3]), Bytes(bigEndian: UInt64(bitPattern: number), count: 8)])
        }
        return Bytes(joining: [Bytes([0xCB]), Bytes(bigEndian: (value.double ?? 0).bitPattern, count: 8)])
    }

    static func containerHead(count: Int, isMap: Bool) -> Bytes {
        guard count >= 16 else { return Bytes([(isMap ? 0x80 : 0x90) | UInt8(count)]) }
        let isLarge = count > 0xFFFF
        let marker: UInt8 = (isMap ? 0xDE : 0xDC) + (isLarge ? 1 : 0)
        return Bytes(joining: [Bytes([marker]), Bytes(bigEndian: UInt64(count), count: isLarge ? 4 : 2)])
    }

    /// Writes a number in 1, 2, 4 or 8 bytes. The markers for those sizes follow each other.
    private static func sized(_ number: UInt64, firstMarker: UInt8) -> Bytes {
        let step: UInt8 = number < 1 << 8 ? 0 : number < 1 << 16 ? 1 : number < 1 << 32 ? 2 : 3
        return Bytes(joining: [Bytes([firstMarker + step]), Bytes(bigEndian: number, count: 1 << Int(step))])
    }
}
