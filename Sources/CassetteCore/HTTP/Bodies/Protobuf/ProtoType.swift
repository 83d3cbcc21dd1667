/// The type of a protobuf field. The raw values are those of `FieldDescriptorProto.Type`.
enum ProtoType: UInt64, CaseIterable, Sendable {
    case double = 1
    case float, int64, uint64, int32, fixed64, fixed32, bool, string, group, message, bytes, uint32, `enum`
    case sfixed32, sfixed64, sint32, sint64

    private static let spellings: [ProtoType: Spelling] = Dictionary(
        uniqueKeysWithValues: allCases.map { ($0, $0.makeSpelling()) })

    /// The type to read a value as when no schema gives one.
    init(guessingFrom wireType: ProtoRecord.WireType) {
        switch wireType {
        case .varint: self = .int64
        case .fixed64: self = .fixed64
        case .fixed32: self = .fixed32
        case .lengthDelimited: self = .string
        }
    }

    var wireType: ProtoRecord.WireType {
        switch self {
        case .double, .fixed64, .sfixed64: .fixed64
        case .float, .fixed32, .sfixed32: .fixed32
        case .string, .bytes, .message, .group: .lengthDelimited
        default: .varint
        }
    }

    var spelling: Spelling { Self.spellings[self] ?? .unknownBytes }

    /// Writes a number or a boolean that is given as JSON text. It returns nil if this type cannot hold it.
    func encode(_ text: Bytes) -> Bytes? {
        let digits = text == "true" ? "1" : text == "false" ? "0" : text.string
        let bits: UInt64? =
            switch self {
            case .double: Double(digits)?.bitPattern
            case .float: Float(digits).map { UInt64($0.bitPattern) }
            case .sint32, .sint64: Int64(digits).map { UInt64(bitPattern: $0 << 1 ^ $0 >> 63) }
            default: UInt64(digits) ?? Int64(digits).map(UInt64.init(bitPattern:))
            }
        guard let bits, wireType != .varint else { return bits.map(Bytes.init(varint:)) }
        return Bytes(Array(Bytes(bigEndian: bits, count: wireType == .fixed64 ? 8 : 4).reversed()))
    }

    private func decode(_ raw: Bytes) -> Bytes {
        let bits = wireType == .varint ? raw.varint(at: 0)?.value ?? 0 : Bytes(Array(raw.reversed())).bigEndianValue
        let text: Bytes =
            switch self {
            case .double: Double(bitPattern: bits).jsonText
            case .float: Float(bitPattern: UInt32(truncatingIfNeeded: bits)).jsonText
            case .bool: bits == 0 ? "false" : "true"
            case .sint32, .sint64: "\(Int64(bits >> 1) ^ -Int64(bits & 1))"
            case .sfixed32: "\(Int32(truncatingIfNeeded: bits))"
            case .uint32, .uint64, .fixed32, .fixed64: "\(bits)"
            default: "\(Int64(bitPattern: bits))"
            }
        // JSON has no infinity and no NaN, so those go by their bits.
        return text.isEmpty ? "\(bits)" : text
    }

    private func makeSpelling() -> Spelling {
        guard wireType == .lengthDelimited else {
            return Spelling(isLiteral: true, wireType: wireType.name, decode: decode) { value, raw in
                encode(value) ?? raw
            }
        }
        return Spelling(
            isEncoded: true, holdsUnknownBytes: self == .bytes, wireType: wireType.name, decode: \.afterVarint
        ) { value, _ in
            value.prefixedWithLength
        }
    }
}
