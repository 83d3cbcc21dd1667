/// Writes the fields of one protobuf message.
struct ProtobufSyntax: ContainerSyntax {
    let type: ProtoMessageType?

    func replacing(_ child: BodyContainer.Child, with value: JSONValue, in text: Bytes) -> Splice? {
        let old = ProtoRecord.all(in: text.slice(child.range))?.first?.wireType
        return records(child.name ?? "", value: value, oldWireType: old).map { Splice(child.range, with: $0) }
    }

    func adding(_ name: String, value: JSONValue, in text: Bytes) -> Splice? {
        records(name, value: value, oldWireType: nil).map { Splice(text.count..<text.count, with: $0) }
    }

    /// An array is one record for each value, and null is no record.
    private func records(_ name: String, value: JSONValue, oldWireType: ProtoRecord.WireType?) -> Bytes? {
        guard let number = type?.number(of: name) ?? Int(name), (1..<1 << 29).contains(number) else { return nil }
        let field = type?.fields[number]
        let inner = ProtobufSyntax(type: type?.type(of: field))
        func delimited(_ content: Bytes?) -> Bytes? {
            guard let content, field?.type.wireType ?? .lengthDelimited == .lengthDelimited else { return nil }
            return Bytes(joining: [ProtoRecord.tag(number, .lengthDelimited), content.prefixedWithLength])
        }
        switch value.kind {
        case .null:
            return ""
        case .array:
            return Bytes(joiningAll: value.elements.map { records(name, value: $0, oldWireType: oldWireType) })
        case .object where inner.type?.isMapEntry == true:
            return Bytes(joiningAll: value.members.map { delimited(inner.entry($0)) })
        case .object:
            return delimited(
                Bytes(joiningAll: value.members.map { inner.records($0.name, value: $0.value, oldWireType: nil) }))
        case .string where field?.type.wireType ?? .lengthDelimited == .lengthDelimited:
            return field?.type == .message ? nil : delimited(value.content)
        case .string, .number, .boolean:
            let isFraction = value.kind == .number && Int64(value.raw.string) == nil && UInt64(value.raw.string) == nil
            let wireType = oldWireType.flatMap { $0 == .lengthDelimited ? nil : $0 } ?? .varint
            let guess = isFraction ? (wireType == .fixed32 ? .float : .double) : ProtoType(guessingFrom: wireType)
            let scalar = field?.type ?? guess
            guard scalar.wireType != .lengthDelimited else { return nil }
            return Bytes(joiningAll: [ProtoRecord.tag(number, scalar.wireType), scalar.encode(value.content)])
        }
    }

    private func entry(_ member: JSONValue.Member) -> Bytes? {
        Bytes(joiningAll: [
            records("1", value: member.key, oldWireType: nil), records("2", value: member.value, oldWireType: nil),
        ])
    }
}
