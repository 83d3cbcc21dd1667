struct ProtoField: Sendable {
    let name: String
    let type: ProtoType
    let isRepeated: Bool
    /// The full name of the field's message type, if it has one.
    let typeName: String
    /// Whether a reader can tell its default value from its absence. In proto3 it mostly cannot.
    var hasPresence: Bool = true
}

/// One message type of a schema.
package struct ProtoMessageType: Sendable {
    let schema: ProtoSchema
    let name: String
    private(set) var fields: [Int: ProtoField]
    let isMapEntry: Bool

    /// The type of one message. In a `google.protobuf.Any`, the URL in field 1 names the type of field 2.
    func resolved(for records: [ProtoRecord], in bytes: Bytes) -> ProtoMessageType {
        guard name == ProtoSchema.anyName, let url = records.last(where: { $0.number == 1 }) else { return self }
        let text = bytes.slice(url.value).afterVarint
        let typeName = text.slice(from: text.lastIndex(of: .slash).map { $0 + 1 } ?? 0).string
        var resolved = self
        resolved.fields[2] = ProtoField(
            name: "value", type: .message, isRepeated: false, typeName: typeName, hasPresence: false)
        return resolved
    }

    func type(of field: ProtoField?) -> ProtoMessageType? { field.flatMap { schema.type(named: $0.typeName) } }
    func number(of name: String) -> Int? { fields.first { $0.value.name == name }?.key }
}

/// The messages and the methods of a descriptor set, as `protoc --descriptor_set_out` writes it.
///
/// The field numbers in this file are those of `google/protobuf/descriptor.proto`.
final class ProtoSchema: Sendable {
    private typealias Message = (fields: [Int: ProtoField], isMapEntry: Bool)

    static let anyName: String = "google.protobuf.Any"
    static let statusName: String = "google.rpc.Status"

    /// The types that a descriptor set may use without holding them.
    private static let wellKnown: [String: [Int: ProtoField]] = [
        anyName: [1: ProtoField(name: "type_url", type: .string, isRepeated: false, typeName: "")],
        statusName: [
            1: ProtoField(name: "code", type: .int32, isRepeated: false, typeName: ""),
            2: ProtoField(name: "message", type: .string, isRepeated: false, typeName: ""),
            3: ProtoField(name: "details", type: .message, isRepeated: true, typeName: anyName),
        ],
    ]

    private let messages: [String: Message]
    /// The request type and the response type of each method, by `package.Service/Method`.
    let methods: [String: (request: String, response: String)]

    /// Fails if the bytes are no descriptor set, or if it has no message.
    init?(descriptorSet: Bytes) {
        var messages: [String: Message] = [:]
        var methods: [String: (request: String, response: String)] = [:]
        for file in Descriptor(descriptorSet).children(1) {
            let package = file.text(2)
            let scope = package.isEmpty ? "" : package + "."
            let isProto3 = file.text(12) == "proto3"
            for message in file.children(4) {
                Self.add(message, scope: scope, isProto3: isProto3, depth: 0, to: &messages)
            }
            for service in file.children(6) {
                for method in service.children(2) {
                    methods["\(scope)\(service.text(1))/\(method.text(1))"] = (method.text(2), method.text(3))
                }
            }
        }
        guard !messages.isEmpty else { return nil }
        self.messages = Self.wellKnown.mapValues { ($0, false) }.merging(messages) { _, given in given }
        self.methods = methods
    }

    /// - Parameter name: The full name, with or without the dot that descriptors put before it.
    func type(named name: String) -> ProtoMessageType? {
        let plain = name.hasPrefix(".") ? String(name.dropFirst()) : name
        return messages[plain].map {
            ProtoMessageType(schema: self, name: plain, fields: $0.fields, isMapEntry: $0.isMapEntry)
        }
    }

    private static func add(
        _ message: Descriptor, scope: String, isProto3: Bool, depth: Int, to messages: inout [String: Message]
    ) {
        let name = scope + message.text(1)
        let repeatedLabel: UInt64 = 3
        var fields: [Int: ProtoField] = [:]
        for field in message.children(2) {
            guard let number = Int(exactly: field.number(3)), let type = ProtoType(rawValue: field.number(5)) else {
                continue
            }
            let isRepeated = field.number(4) == repeatedLabel
            // A field that proto3 calls optional stands in a oneof of its own.
            let isInOneof = field.records.contains { $0.number == 9 }
            fields[number] = ProtoField(
                name: field.text(1), type: type, isRepeated: isRepeated, typeName: field.text(6),
                hasPresence: !isProto3 || isRepeated || isInOneof || type == .message)
        }
        messages[name] = (fields, message.children(7).contains { $0.number(7) == 1 })
        for nested in message.children(3) where depth < Limits.bodyDepth {
            add(nested, scope: name + ".", isProto3: isProto3, depth: depth + 1, to: &messages)
        }
    }

    /// One message of the descriptor set, read by field number.
    private struct Descriptor {
        let bytes: Bytes
        let records: [ProtoRecord]

        init(_ bytes: Bytes) {
            self.bytes = bytes
            records = ProtoRecord.all(in: bytes) ?? []
        }

        func children(_ number: Int) -> [Descriptor] {
            values(number, .lengthDelimited).map { Descriptor($0.afterVarint) }
        }
        func text(_ number: Int) -> String { values(number, .lengthDelimited).last?.afterVarint.string ?? "" }
        func number(_ number: Int) -> UInt64 { values(number, .varint).last?.varint(at: 0)?.value ?? 0 }

        private func values(_ number: Int, _ wireType: ProtoRecord.WireType) -> [Bytes] {
            records.filter { $0.number == number && $0.wireType == wireType }.map { bytes.slice($0.value) }
        }
    }
}
