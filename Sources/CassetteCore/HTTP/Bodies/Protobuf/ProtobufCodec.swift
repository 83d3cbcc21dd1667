/// A protobuf message. Its fields go by name if a `proto` rule gives its type, and otherwise by number.
struct ProtobufCodec: BodyCodec {
    let name: String = "protobuf"

    /// The spelling of packed numbers. It has no wire type of its own, since a parser takes them packed or not.
    private static let packed: Spelling = Spelling(decode: \.afterVarint) { value, _ in value.prefixedWithLength }

    /// The spelling of bytes that the schema calls a message, and that no client could parse as one.
    private static let invalidMessage: Spelling = Spelling(
        isEncoded: true, holdsUnknownBytes: true, wireType: "no valid message", decode: packed.decode,
        encode: packed.encode)

    static func isNamed(by mediaType: String?) -> Bool {
        guard let mediaType else { return false }
        return mediaType.hasSuffix("protobuf") || mediaType.hasSuffix("protobuffer") || mediaType.hasSuffix("/proto")
    }

    func claimsAsBinary(_: Bytes, mediaType: String?) -> Bool { Self.isNamed(by: mediaType) }

    func tree(of source: BodySource) -> BodyNode? {
        let isTyped =
            source.messageType != nil && source.mediaType ?? "application/octet-stream" == "application/octet-stream"
        guard isTyped || Self.isNamed(by: source.mediaType) else { return nil }
        guard let records = ProtoRecord.all(in: source.bytes) else {
            source.note(problem: "that is not valid protobuf")
            return nil
        }
        guard source.reading.admits(values: records.count) else { return nil }
        return Self.message(records, in: source.bytes, type: source.messageType, depth: 0, reading: source.reading)
    }

    private static func message(
        _ records: [ProtoRecord], in bytes: Bytes, type declared: ProtoMessageType?, depth: Int,
        reading: BodySource.Reading
    )
        -> BodyNode
    {
        let type = declared?.resolved(for: records, in: bytes)
        var children: [BodyContainer.Child] = []
        let lastStarts =
            type == nil ? [:] : Dictionary(records.map { ($0.number, $0.range.lowerBound) }) { _, last in last }
        var rest = records[...]
        while let record = rest.first {
            let field = type?.fields[record.number]
            let entryType = type?.type(of: field).flatMap { $0.isMapEntry ? $0 : nil }
            let run = entryType == nil ? rest.prefix(1) : rest.prefix { $0.number == record.number }
            rest = rest.dropFirst(run.count)
            guard let map = entryType.flatMap({ map(run, in: bytes, entryType: $0, depth: depth, reading: reading) })
            else {
                children += run.map {
                    let node = value($0, in: bytes, field: field, parent: type, depth: depth, reading: reading)
                    // Of a single value that is written twice, the last counts.
                    let isOverwritten = field?.type != .message && lastStarts[$0.number] != $0.range.lowerBound
                    let isDefault =
                        field?.hasPresence == false && (isOverwritten || bytes.slice($0.value).allSatisfy { $0 == 0 })
                    return BodyContainer.Child(
                        name: field?.name ?? String($0.number), node: node, range: $0.range, isImplicit: isDefault)
                }
                continue
            }
            let range = record.range.lowerBound..<(run.last ?? record).range.upperBound
            children.append(BodyContainer.Child(name: field?.name, node: map, range: range))
        }
        return .container(BodyContainer(kind: .fields, children: children, syntax: ProtobufSyntax(type: type)))
    }

    /// The entries of a map as an object, so that their order does not count and their keys are names.
    private static func map(
        _ entries: ArraySlice<ProtoRecord>, in bytes: Bytes, entryType: ProtoMessageType, depth: Int,
        reading: BodySource.Reading
    ) -> BodyNode? {
        var members: [BodyNode.Member] = []
        for entry in entries {
            let inner = bytes.slice(entry.value).afterVarint
            guard entry.wireType == .lengthDelimited, let records = ProtoRecord.all(in: inner) else { return nil }
            let key = records.last { $0.number == 1 }.map { record -> Bytes in
                let declared = entryType.fields[1]?.type
                let type =
                    declared.flatMap { $0.wireType == record.wireType ? $0 : nil }
                    ?? ProtoType(guessingFrom: record.wireType)
                return type.spelling.decode(inner.slice(record.value))
            }
            let node = records.last { $0.number == 2 }.map {
                value($0, in: inner, field: entryType.fields[2], parent: entryType, depth: depth + 1, reading: reading)
            }
            // The entry is marked as bytes, so that no search for text can change the length of its key.
            members.append((key?.string ?? "", .embedded(entry.value, ProtoType.bytes.spelling, node ?? .constant(""))))
        }
        return .object(members)
    }

    private static func value(
        _ record: ProtoRecord, in bytes: Bytes, field: ProtoField?, parent: ProtoMessageType?, depth: Int,
        reading: BodySource.Reading
    ) -> BodyNode {
        guard record.wireType == .lengthDelimited else {
            let declared = field.flatMap { $0.type.wireType == record.wireType ? $0.type : nil }
            return .value(record.value, (declared ?? ProtoType(guessingFrom: record.wireType)).spelling)
        }
        let inner = bytes.slice(record.value).afterVarint
        if let field, field.isRepeated, field.type.wireType != .lengthDelimited,
            let numbers = numbers(field.type, in: inner, reading: reading)
        {
            return .embedded(record.value, packed, .array(numbers))
        }
        if depth < Limits.bodyDepth, field?.type != .string, field?.type != .bytes,
            let records = ProtoRecord.all(in: inner),
            field?.type == .message || isLikelyMessage(inner, records)
        {
            guard reading.admits(values: records.count) else { return .value(record.value, ProtoType.bytes.spelling) }
            let node = message(records, in: inner, type: parent?.type(of: field), depth: depth + 1, reading: reading)
            return .embedded(record.value, ProtoType.message.spelling, node)
        }
        if field?.type == .message, depth < Limits.bodyDepth { return .value(record.value, invalidMessage) }
        let isText = field?.type == .string || inner.isUTF8 && !inner.hasControlBytes
        return .value(record.value, (isText ? ProtoType.string : ProtoType.bytes).spelling)
    }

    private static func numbers(_ type: ProtoType, in bytes: Bytes, reading: BodySource.Reading) -> [BodyNode]? {
        var numbers: [BodyNode] = []
        var at = 0
        while at < bytes.count {
            guard let end = ProtoRecord.end(of: type.wireType, in: bytes, from: at), reading.admits(values: 1) else {
                return nil
            }
            numbers.append(.value(at..<end, type.spelling))
            at = end
        }
        return numbers
    }

    /// Short text often parses as records by chance, but hardly ever as records that state a length. Such records
    /// must be taken for a message, or an edit inside them would leave that length wrong.
    private static func isLikelyMessage(_ bytes: Bytes, _ records: [ProtoRecord]) -> Bool {
        guard !bytes.hasPrefix(Placeholder.prefix), !records.isEmpty else { return false }
        if records.contains(where: { $0.wireType == .lengthDelimited }) { return true }
        // Writers put fields in order. Packed numbers and random bytes that parse by chance mostly have none.
        let isInOrder = zip(records, records.dropFirst()).allSatisfy { $0.number <= $1.number }
        return isInOrder && (bytes.hasControlBytes || !bytes.isUTF8)
    }
}
