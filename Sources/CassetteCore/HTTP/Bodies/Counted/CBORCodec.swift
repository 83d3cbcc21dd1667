/// CBOR (RFC 8949), with the fields that the same data would have in JSON. A tagged item stands for its content.
struct CBORCodec: BodyCodec {
    let name: String = "CBOR"

    private static let text: Spelling = Spelling(isEncoded: true, wireType: "string", decode: content) { value, _ in
        CBORWriter.string(value)
    }
    private static let binary: Spelling = Spelling(
        isEncoded: true, holdsUnknownBytes: true, wireType: "binary", decode: content
    ) { value, _ in CBORWriter.binary(value) }
    private static let literal: Spelling = CountedFormat.literal(CBORWriter.self, decode: literalText)
    private static let embedding: Spelling = Spelling(isEncoded: true, decode: content, encode: binary.encode)
    private static let tagWord: String = "tag "
    private static let embeddedCBOR: UInt64 = 24
    /// After this tag, a string may stand as the number of an earlier one, and so hide its field's name.
    private static let sharedStrings: UInt64 = 256
    /// This tag says only that CBOR follows.
    private static let selfDescription: UInt64 = 55_799

    /// AWS's media type ends in its version, as `x-amz-cbor-1.1` does.
    func claimsAsBinary(_: Bytes, mediaType: String?) -> Bool { mediaType?.includes("cbor") == true }

    func tree(of source: BodySource) -> BodyNode? {
        guard claimsAsBinary(source.bytes, mediaType: source.mediaType) else { return nil }
        return CountedFormat.tree(of: source, named: name) { at in
            guard let (node, tags) = Self.item(of: source, at: &at, depth: 0) else { return nil }
            return tags.map { .object([(nil, node), (nil, .constant(Bytes($0)))]) } ?? node
        }
    }

    /// The words for the tags of an item that stands in no container, if it has some.
    static func tags(ofOutermost node: BodyNode) -> String? {
        guard case .object(let members) = node, members.count == 2, case (nil, .constant(let words)) = members[1],
            words.hasPrefix(Bytes(tagWord))
        else { return nil }
        return words.string
    }

    /// - Returns: The item, and the words for its tags if it has some.
    private static func item(of source: BodySource, at: inout Int, depth: Int) -> (node: BodyNode, tags: String?)? {
        let bytes = source.bytes
        let start = at
        guard depth <= Limits.bodyDepth, source.reading.admits(values: 1), let head = CBORHead(in: bytes, at: at) else {
            return nil
        }
        at = head.end
        switch head.major {
        case .tag:
            guard let (content, inner) = item(of: source, at: &at, depth: depth + 1) else { return nil }
            if head.argument == sharedStrings { source.note(problem: "of CBOR with shared strings") }
            let node = head.argument == embeddedCBOR ? opening(content, as: "application/cbor", of: source) : content
            return (
                node,
                head.argument == selfDescription ? inner : "\(tagWord)\(head.argument ?? 0) \(inner ?? "")".trimmed
            )
        case .bytes, .text:
            guard let (content, end) = head.string(in: bytes) else { return nil }
            at = end
            let node = BodyNode.value(start..<at, head.major == .text ? text : binary)
            return (content.hasPrefix(BinaryPlistCodec.magic) ? opening(node, as: "", of: source) : node, nil)
        case .array, .map:
            return container(head, from: start, of: source, at: &at, depth: depth).map { (.container($0), nil) }
        case .unsigned, .negative, .simple:
            let raw = bytes.slice(start..<at)
            return (literalText(raw).isEmpty ? .constant(raw) : .value(start..<at, literal), nil)
        }
    }

    /// Bytes that hold a body of their own.
    private static func opening(_ node: BodyNode, as mediaType: String, of source: BodySource) -> BodyNode {
        guard case .value(let range, let spelling) = node, spelling === binary else { return node }
        let inner = source.inner(content(source.bytes.slice(range)), headers: ["Content-Type": mediaType])
        return ParsedBody(inner).tree.map { .embedded(range, embedding, $0) } ?? node
    }

    private static func container(_ head: CBORHead, from start: Int, of source: BodySource, at: inout Int, depth: Int)
        -> BodyContainer?
    {
        let bytes = source.bytes
        var children: [BodyContainer.Child] = []
        while head.argument.map({ children.count < $0 }) ?? (at == bytes.count || bytes[at] != CBORHead.stop) {
            let childStart = at
            var key: (name: String, form: String?)?
            if head.major == .map {
                guard let (node, _) = item(of: source, at: &at, depth: depth + 1) else { return nil }
                key = CountedFormat.key(node, raw: bytes.slice(childStart..<at), in: bytes)
            }
            guard let (node, tags) = item(of: source, at: &at, depth: depth + 1) else { return nil }
            children.append(
                BodyContainer.Child(name: key?.name, node: node, range: childStart..<at, form: tags ?? key?.form))
        }
        let syntax = CountedSyntax<CBORWriter>(
            isMap: head.major == .map, head: start..<head.end, end: at, statesCount: head.argument != nil)
        if head.argument == nil { at += 1 }
        return BodyContainer(kind: syntax.isMap ? .map : .list, children: children, syntax: syntax)
    }

    private static func content(_ raw: Bytes) -> Bytes { CBORHead(in: raw, at: 0)?.string(in: raw)?.content ?? "" }

    /// The JSON text of a number, a boolean or null. It is empty for what JSON cannot write.
    private static func literalText(_ raw: Bytes) -> Bytes {
        guard let head = CBORHead(in: raw, at: 0), let bits = head.argument else { return "" }
        if head.major == .unsigned { return "\(bits)" }
        if head.major == .negative { return bits == .max ? "" : "-\(bits + 1)" }
        switch raw[0] {
        case CBORWriter.falseMarker: return "false"
        case CBORWriter.falseMarker + 1: return "true"
        case CBORWriter.null: return "null"
        case 0xF9: return halfFloat(Int(bits)).jsonText
        case 0xFA: return Double(Float(bitPattern: UInt32(bits))).jsonText
        case 0xFB: return Double(bitPattern: bits).jsonText
        default: return ""
        }
    }

    /// Such a float has a sign, five bits of exponent and ten of fraction. Swift has no type for it on an Intel Mac.
    private static func halfFloat(_ bits: Int) -> Double {
        let exponent = bits >> 10 & 0x1F
        guard exponent < 0x1F else { return .nan }
        let significand = Double(bits & 0x3FF | (exponent == 0 ? 0 : 0x400))
        let magnitude = Double(sign: .plus, exponent: max(exponent, 1) - 25, significand: significand)
        return bits & 0x8000 == 0 ? magnitude : -magnitude
    }
}
