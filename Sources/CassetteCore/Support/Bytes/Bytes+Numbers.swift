extension Bytes {
    /// The lowest `count` bytes of a number, with the highest of them first.
    package init(bigEndian number: UInt64, count: Int) {
        self.init((0..<count).map { UInt8(truncatingIfNeeded: number >> UInt64(8 * (count - 1 - $0))) })
    }

    /// The number that up to eight bytes stand for, with the highest first.
    package var bigEndianValue: UInt64 { reduce(0) { $0 << 8 | UInt64($1) } }
}

extension BinaryFloatingPoint where Self: CustomStringConvertible {
    /// It is empty for infinity and NaN, which JSON cannot write.
    var jsonText: Bytes { isFinite ? Bytes(description) : "" }
}
