/// MessagePack, with the fields that the same data would have in JSON.
struct MessagePackCodec: BodyCodec {
    let name: String = "MessagePack"

    private static let string: Spelling = Spelling(isEncoded: true, wireType: "string", decode: payload) { value, _ in
        MessagePackWriter.string(value)
    }
    private static let binary: Spelling = Spelling(
        isEncoded: true, holdsUnknownBytes: true, wireType: "binary", decode: payload
    ) {
        value, _ in
        MessagePackWriter.binary(value)
    }
    /// An extension that is replaced whole keeps its type and its size, and holds zeros.
    private static let `extension`: Spelling = Spelling(
        isEncoded: true, holdsUnknownBytes: true, wireType: "extension", decode: payload
    ) { value, raw in
        let old = payload(raw)
        let keepsForm = value.count == old.count && value.first == old.first
        let data = keepsForm ? value : Bytes(old.prefix(1) + [UInt8](repeating: 0, count: old.count - 1))
        return Bytes(joining: [raw.slice(0..<raw.count - old.count), data])
    }
    private static let literal: Spelling = CountedFormat.literal(MessagePackWriter.self, decode: literalText)

    func claimsAsBinary(_: Bytes, mediaType: String?) -> Bool {
        mediaType?.hasSuffix("msgpack") == true || mediaType?.hasSuffix("messagepack") == true
    }

    func tree(of source: BodySource) -> BodyNode? {
        guard claimsAsBinary(source.bytes, mediaType: source.mediaType) else { return nil }
        return CountedFormat.tree(of: source, named: name) { Self.value(of: source, at: &$0, depth: 0) }
    }

    private static func value(of source: BodySource, at: inout Int, depth: Int) -> BodyNode? {
        let bytes = source.bytes
        let start = at
        guard depth <= Limits.bodyDepth, source.reading.admits(values: 1), let head = MessagePackHead(in: bytes, at: at)
        else { return nil }
        at = head.end
        guard head.kind == .map || head.kind == .array else {
            at += head.count
            switch head.kind {
            case .string: return .value(start..<at, string)
            case .binary: return .value(start..<at, binary)
            case .extension: return .value(start..<at, `extension`)
            default:
                return literalText(bytes.slice(start..<at)).isEmpty
                    ? .constant(bytes.slice(start..<at)) : .value(start..<at, literal)
            }
        }
        var children: [BodyContainer.Child] = []
        for _ in 0..<head.count {
            let childStart = at
            var key: (name: String, form: String?)?
            if head.kind == .map {
                guard let node = value(of: source, at: &at, depth: depth + 1) else { return nil }
                key = CountedFormat.key(node, raw: bytes.slice(childStart..<at), in: bytes)
            }
            guard let node = value(of: source, at: &at, depth: depth + 1) else { return nil }
            children.append(BodyContainer.Child(name: key?.name, node: node, range: childStart..<at, form: key?.form))
        }
        let syntax = CountedSyntax<MessagePackWriter>(isMap: head.kind == .map, head: start..<head.end, end: at)
        return .container(BodyContainer(kind: syntax.isMap ? .map : .list, children: children, syntax: syntax))
    }

    private static func payload(_ raw: Bytes) -> Bytes {
        raw.slice(from: MessagePackHead(in: raw, at: 0)?.end ?? 0)
    }

    /// The JSON text of a number, a boolean or nil. It is empty for a float that JSON cannot write.
    private static func literalText(_ raw: Bytes) -> Bytes {
        let bits = raw.slice(from: 1).bigEndianValue
        let unused = UInt64(64 - 8 * (raw.count - 1))
        switch raw[0] {
        case 0xC0: return "null"
        case 0xC2: return "false"
        case 0xC3: return "true"
        case 0xCA: return Float(bitPattern: UInt32(bits)).jsonText
        case 0xCB: return Double(bitPattern: bits).jsonText
        case 0xCC...0xCF: return "\(bits)"
        case 0xD0...0xD3: return "\(Int64(bitPattern: bits << unused) >> unused)"
        default: return "\(Int8(bitPattern: raw[0]))"
        }
    }
}

/// The bytes that start a value, and say what follows.
private struct MessagePackHead {
    enum Kind {
        case literal, string, binary, `extension`, array, map
    }

    let kind: Kind
    /// The offset after the head.
    let end: Int
    /// The number of children, or else of bytes, that follow the head.
    let count: Int

    init?(in bytes: Bytes, at start: Int) {
        guard start < bytes.count else { return nil }
        let first = Int(bytes[start])
        let layout: (kind: Kind, lengthSize: Int, count: Int)
        switch first {
        case 0x80...0x8F: layout = (.map, 0, first & 0x0F)
        case 0x90...0x9F: layout = (.array, 0, first & 0x0F)
        case 0xA0...0xBF: layout = (.string, 0, first & 0x1F)
        case 0xC1: return nil
        case 0xC4...0xC6: layout = (.binary, 1 << (first - 0xC4), 0)
        // The byte that gives an extension's type is counted with its data.
        case 0xC7...0xC9: layout = (.extension, 1 << (first - 0xC7), 1)
        case 0xCA...0xD3: layout = (.literal, 0, 1 << (first & 3))
        case 0xD4...0xD8: layout = (.extension, 0, 1 + 1 << (first - 0xD4))
        case 0xD9...0xDB: layout = (.string, 1 << (first - 0xD9), 0)
        case 0xDC...0xDD: layout = (.array, 2 << (first - 0xDC), 0)
        case 0xDE...0xDF: layout = (.map, 2 << (first - 0xDE), 0)
        default: layout = (.literal, 0, 0)
        }
        kind = layout.kind
        end = start + 1 + layout.lengthSize
        guard end <= bytes.count else { return nil }
        count = layout.count + Int(bytes.slice(start + 1..<end).bigEndianValue)
        guard count <= bytes.count - end else { return nil }
    }
}
