/// Turns the CBOR that `BinaryPlistReader` made back into a binary property list.
struct BinaryPlistWriter {
    /// The size of a reference and of an offset. It is enough for any body.
    private static let wordSize: Int = 4

    private let cbor: Bytes
    private var at: Int = 0
    private var output: [UInt8] = [UInt8](BinaryPlistCodec.magic)
    private var offsets: [Int] = []

    static func plist(ofCBOR cbor: Bytes) -> Bytes? {
        var writer = BinaryPlistWriter(cbor: cbor)
        guard let root = writer.writeItem(depth: 0) else { return nil }
        let sizes = Bytes([0, 0, 0, 0, 0, 0, UInt8(wordSize), UInt8(wordSize)])
        let numbers = [writer.offsets.count, root, writer.output.count].map { Bytes(bigEndian: UInt64($0), count: 8) }
        return Bytes(joining: [Bytes(writer.output), words(writer.offsets), sizes] + numbers)
    }

    /// Writes the next item after its children.
    /// - Returns: The number of its object.
    private mutating func writeItem(depth: Int) -> Int? {
        guard depth <= Limits.bodyDepth, let object = nextObject(depth: depth) else { return nil }
        offsets.append(output.count)
        output.append(object)
        return offsets.count - 1
    }

    private mutating func nextObject(depth: Int, tag: UInt64? = nil) -> Bytes? {
        guard let head = CBORHead(in: cbor, at: at), let argument = head.argument else { return nil }
        let raw = cbor.slice(at..<head.end)
        at = head.end
        switch head.major {
        case .tag:
            return tag == nil ? nextObject(depth: depth, tag: argument) : nil
        case .unsigned where tag == BinaryPlistCodec.referenceTag:
            return Self.object(.reference, 3, Bytes(bigEndian: argument & 0xFFFF_FFFF, count: 4))
        case .unsigned where argument > Int64.max:
            return Self.object(.integer, 4, Bytes(joining: [0, argument].map { Bytes(bigEndian: $0, count: 8) }))
        case .unsigned, .negative:
            return Self.object(.integer, 3, Bytes(bigEndian: head.major == .negative ? ~argument : argument, count: 8))
        case .simple where raw.count > 4:
            return Self.object(
                tag == BinaryPlistCodec.dateTag ? .date : .real, raw.count == 5 ? 2 : 3, raw.slice(from: 1))
        case .simple:
            return Self.object(.simple, raw[0] == CBORWriter.null ? 0 : raw[0] == CBORWriter.falseMarker ? 8 : 9, "")
        case .bytes, .text:
            guard let (content, end) = head.string(in: cbor) else { return nil }
            at = end
            if head.major == .bytes { return Self.counted(.data, content.count, content) }
            // Text that is not UTF-8 has come from a string of single bytes, and UTF-16 could not hold it.
            if content.allSatisfy({ $0 < 0x80 }) || !content.isUTF8 {
                return Self.counted(.ascii, content.count, content)
            }
            return content.string.data(using: .utf16BigEndian).map { Self.counted(.utf16, $0.count / 2, Bytes($0)) }
        case .array, .map:
            var columns: [[Int]] = head.major == .map ? [[], []] : [[]]
            for _ in 0..<argument {
                for column in columns.indices {
                    guard let child = writeItem(depth: depth + 1) else { return nil }
                    columns[column].append(child)
                }
            }
            return Self.counted(
                head.major == .map ? .dictionary : .array, Int(argument), Self.words(columns.flatMap(\.self)))
        }
    }

    private static func object(_ kind: BinaryPlistCodec.Kind, _ low: UInt8, _ content: Bytes) -> Bytes {
        Bytes(joining: [Bytes([kind.rawValue << 4 | low]), content])
    }

    private static func counted(_ kind: BinaryPlistCodec.Kind, _ count: Int, _ content: Bytes) -> Bytes {
        guard count >= 15 else { return object(kind, UInt8(count), content) }
        return object(kind, 15, Bytes(joining: [object(.integer, 2, words([count])), content]))
    }

    private static func words(_ numbers: [Int]) -> Bytes {
        Bytes(joining: numbers.map { Bytes(bigEndian: UInt64($0), count: wordSize) })
    }
}
