/// Turns a binary property list into CBOR.
struct BinaryPlistReader {
    /// Shared objects are written out at each use. A small file that shares them in layers would grow without end.
    private static let mostGrowth: Int = 256

    private let bytes: Bytes
    private let offsets: Bytes
    private let offsetSize: Int
    private let referenceSize: Int
    private let limit: Int
    private var output: [UInt8] = []

    /// Returns nil if the list is damaged, too deep, or would be larger than the limit.
    static func cbor(of plist: Bytes, limit: Int) -> Bytes? {
        guard plist.count > BinaryPlistCodec.magic.count + BinaryPlistCodec.trailerSize else { return nil }
        let end = plist.count - BinaryPlistCodec.trailerSize
        let trailer = plist.slice(from: end)
        let (offsetSize, referenceSize) = (Int(trailer[6]), Int(trailer[7]))
        let tableStart = trailer.slice(24..<32).bigEndianValue
        guard (1...8).contains(offsetSize), (1...8).contains(referenceSize), tableStart < end else { return nil }
        var reader = BinaryPlistReader(
            bytes: plist.slice(0..<Int(tableStart)), offsets: plist.slice(Int(tableStart)..<end),
            offsetSize: offsetSize,
            referenceSize: referenceSize, limit: min(limit, plist.count * mostGrowth))
        return reader.write(object: trailer.slice(16..<24).bigEndianValue, depth: 0) ? Bytes(reader.output) : nil
    }

    private mutating func write(object number: UInt64, depth: Int) -> Bool {
        guard depth < Limits.bodyDepth, output.count <= limit, number < offsets.count / offsetSize else { return false }
        let offset = offsets.slice(from: Int(number) * offsetSize).slice(0..<offsetSize).bigEndianValue
        guard offset < bytes.count, let kind = BinaryPlistCodec.Kind(rawValue: bytes[Int(offset)] >> 4) else {
            return false
        }
        guard kind == .array || kind == .dictionary else {
            guard let item = scalar(kind, at: Int(offset)) else { return false }
            output.append(item)
            return output.count <= limit
        }
        let isMap = kind == .dictionary
        guard let references = counted(at: Int(offset), unit: referenceSize * (isMap ? 2 : 1)) else { return false }
        let count = references.count / referenceSize / (isMap ? 2 : 1)
        output.append(CBORWriter.containerHead(count: count, isMap: isMap))
        // A dictionary lists all its keys, and then all its values.
        for position in 0..<count {
            for index in isMap ? [position, count + position] : [position] {
                let reference = references.slice(index * referenceSize..<(index + 1) * referenceSize)
                guard write(object: reference.bigEndianValue, depth: depth + 1) else { return false }
            }
        }
        return true
    }

    private func scalar(_ kind: BinaryPlistCodec.Kind, at offset: Int) -> Bytes? {
        let low = Int(bytes[offset] & 0x0F)
        switch kind {
        case .simple:
            let markers: [Int: UInt8] = [0: CBORWriter.null, 8: CBORWriter.falseMarker, 9: CBORWriter.falseMarker + 1]
            return markers[low].map { Bytes([$0]) }
        case .integer:
            guard low <= 4, let digits = piece(at: offset + 1, count: 1 << low) else { return nil }
            // Only an integer of eight bytes has a sign. One of sixteen holds an unsigned one in its last eight.
            let bits = digits.slice(from: max(0, digits.count - 8)).bigEndianValue
            return low == 3 ? CBORWriter.integer(Int64(bitPattern: bits)) : CBORWriter.head(.unsigned, bits)
        case .real, .date:
            guard low == 2 || low == 3, let bits = piece(at: offset + 1, count: 1 << low) else { return nil }
            let tag = kind == .date ? CBORWriter.head(.tag, BinaryPlistCodec.dateTag) : ""
            return Bytes(joining: [tag, Bytes([low == 2 ? 0xFA : 0xFB]), bits])
        case .reference:
            guard low < 8, let digits = piece(at: offset + 1, count: low + 1) else { return nil }
            return Bytes(joining: [
                CBORWriter.head(.tag, BinaryPlistCodec.referenceTag), CBORWriter.head(.unsigned, digits.bigEndianValue),
            ])
        case .data: return counted(at: offset, unit: 1).map(CBORWriter.binary)
        case .ascii: return counted(at: offset, unit: 1).map(CBORWriter.string)
        case .utf16:
            let text = counted(at: offset, unit: 2).flatMap { String(data: $0.data, encoding: .utf16BigEndian) }
            return text.map { CBORWriter.string(Bytes($0)) }
        case .array, .dictionary: return nil
        }
    }

    /// The content of an object that states its number of units. From 15 on, that number follows as an integer.
    private func counted(at offset: Int, unit: Int) -> Bytes? {
        let low = Int(bytes[offset] & 0x0F)
        if low < 15 { return piece(at: offset + 1, count: low * unit) }
        guard let marker = piece(at: offset + 1, count: 1)?[0], (0x10...0x13).contains(marker),
            let digits = piece(at: offset + 2, count: 1 << Int(marker & 3)), digits.bigEndianValue <= bytes.count
        else { return nil }
        return piece(at: offset + 2 + digits.count, count: Int(digits.bigEndianValue) * unit)
    }

    private func piece(at offset: Int, count: Int) -> Bytes? {
        offset + count <= bytes.count ? bytes.slice(offset..<offset + count) : nil
    }
}
