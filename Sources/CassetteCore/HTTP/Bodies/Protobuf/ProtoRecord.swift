/// One field of a protobuf message as it stands on the wire.
package struct ProtoRecord {
    package enum WireType: UInt64 {
        case varint = 0
        case fixed64 = 1
        case lengthDelimited = 2
        case fixed32 = 5

        package var name: String { self == .lengthDelimited ? "length-delimited" : "\(self)" }
    }

    let number: Int
    let wireType: WireType
    /// The range of the whole record, with its tag.
    let range: Range<Int>
    /// The range of the value, with its length if it has one.
    let value: Range<Int>

    /// Returns nil unless all of the bytes are records. Groups, which proto3 no longer has, are not read.
    static func all(in bytes: Bytes) -> [ProtoRecord]? {
        var records: [ProtoRecord] = []
        var at = 0
        while at < bytes.count {
            guard let (tag, start) = bytes.varint(at: at), tag >> 3 > 0, tag >> 3 < 1 << 29,
                let wireType = WireType(rawValue: tag & 7), let end = end(of: wireType, in: bytes, from: start)
            else { return nil }
            records.append(ProtoRecord(number: Int(tag >> 3), wireType: wireType, range: at..<end, value: start..<end))
            at = end
        }
        return records
    }

    static func end(of wireType: WireType, in bytes: Bytes, from start: Int) -> Int? {
        var end = start + (wireType == .fixed64 ? 8 : 4)
        if wireType == .varint || wireType == .lengthDelimited {
            guard let (number, after) = bytes.varint(at: start), wireType == .varint || number <= bytes.count else {
                return nil
            }
            end = wireType == .varint ? after : after + Int(number)
        }
        return end <= bytes.count ? end : nil
    }

    static func tag(_ number: Int, _ wireType: WireType) -> Bytes {
        Bytes(varint: UInt64(number) << 3 | wireType.rawValue)
    }
}

extension Bytes {
    init(varint number: UInt64) {
        var bytes: [UInt8] = []
        var rest = number
        while rest >= 0x80 {
            bytes.append(UInt8(truncatingIfNeeded: rest) | 0x80)
            rest >>= 7
        }
        self.init(bytes + [UInt8(rest)])
    }

    func varint(at start: Int) -> (value: UInt64, end: Int)? {
        var value: UInt64 = 0
        var at = start
        while at < count, at - start < 10 {
            value |= UInt64(self[at] & 0x7F) << UInt64(7 * (at - start))
            at += 1
            if self[at - 1] < 0x80 { return (value, at) }
        }
        return nil
    }

    var afterVarint: Bytes { slice(from: varint(at: 0)?.end ?? 0) }
    var prefixedWithLength: Bytes { Bytes(joining: [Bytes(varint: UInt64(count)), self]) }
}
