import CassetteCore

final class TracingKeyedContainer<Key: CodingKey>: KeyedDecodingContainerProtocol {
    private let cursor: TracingDecoder
    /// The members by the keys that the model sees.
    private var members: [String: Sample.Member] = [:]
    private var order: [String] = []
    /// Whether the model has listed keys that may be anything. It then reads the object as a map.
    private var hasListedAnyKeys: Bool = false

    init(_ cursor: TracingDecoder) {
        self.cursor = cursor
        for member in cursor.sample?.members ?? [] {
            let key = cursor.convertsKeys ? cursor.tracer.keys.convert(member.key, in: cursor.codingPath) : member.key
            guard members[key] == nil else { continue }
            members[key] = member
            order.append(key)
        }
        if cursor.place.declaredKeys?.isEmpty != false {
            cursor.place.declaredKeys = EnumCases.values(of: Key.self).map(\.stringValue)
        }
    }

    var codingPath: [any CodingKey] { cursor.codingPath }

    var allKeys: [Key] {
        cursor.note(.allKeys)
        let declared = EnumCases.values(of: Key.self)
        for key in declared { child(key).note(.presence) }
        hasListedAnyKeys = declared.isEmpty
        return order.compactMap(Key.init(stringValue:))
    }

    func contains(_ key: Key) -> Bool {
        let child = child(key)
        child.note(.presence)
        return child.sample != nil
    }

    func decodeNil(forKey key: Key) throws -> Bool {
        let child = child(key)
        child.note(.presence, hasFailed: child.sample == nil)
        guard child.sample != nil else { throw child.mismatch(Any.self) }
        return child.isNil
    }

    func decode<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value { try child(key).decode(type) }

    func decodeIfPresent<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value? { try optional(key) }

    // The protocol's own versions of these would not tell the type of a value that is absent.
    func decodeIfPresent(_: Bool.Type, forKey key: Key) throws -> Bool? { try optional(key) }
    func decodeIfPresent(_: String.Type, forKey key: Key) throws -> String? { try optional(key) }
    func decodeIfPresent(_: Double.Type, forKey key: Key) throws -> Double? { try optional(key) }
    func decodeIfPresent(_: Float.Type, forKey key: Key) throws -> Float? { try optional(key) }
    func decodeIfPresent(_: Int.Type, forKey key: Key) throws -> Int? { try optional(key) }
    func decodeIfPresent(_: Int8.Type, forKey key: Key) throws -> Int8? { try optional(key) }
    func decodeIfPresent(_: Int16.Type, forKey key: Key) throws -> Int16? { try optional(key) }
    func decodeIfPresent(_: Int32.Type, forKey key: Key) throws -> Int32? { try optional(key) }
    func decodeIfPresent(_: Int64.Type, forKey key: Key) throws -> Int64? { try optional(key) }
    func decodeIfPresent(_: UInt.Type, forKey key: Key) throws -> UInt? { try optional(key) }
    func decodeIfPresent(_: UInt8.Type, forKey key: Key) throws -> UInt8? { try optional(key) }
    func decodeIfPresent(_: UInt16.Type, forKey key: Key) throws -> UInt16? { try optional(key) }
    func decodeIfPresent(_: UInt32.Type, forKey key: Key) throws -> UInt32? { try optional(key) }
    func decodeIfPresent(_: UInt64.Type, forKey key: Key) throws -> UInt64? { try optional(key) }

    func nestedContainer<Nested: CodingKey>(keyedBy type: Nested.Type, forKey key: Key) throws
        -> KeyedDecodingContainer<Nested>
    {
        try child(key).container(keyedBy: type)
    }

    func nestedUnkeyedContainer(forKey key: Key) throws -> any UnkeyedDecodingContainer {
        try child(key).unkeyedContainer()
    }

    func superDecoder() -> any Decoder { superDecoder(for: AnyKey(stringValue: "super")) }

    func superDecoder(forKey key: Key) -> any Decoder { superDecoder(for: key) }

    /// `JSONDecoder` gives it a null where the key is missing.
    private func superDecoder(for key: any CodingKey) -> any Decoder {
        var child = child(key)
        if child.sample == nil { child.sample = .null }
        return child
    }

    private func optional<Value: Decodable>(_ key: Key) throws -> Value? { try child(key).decodeIfPresent(Value.self) }

    private func child(_ key: any CodingKey) -> TracingDecoder {
        let name = key.stringValue
        let member = members[name]
        if hasListedAnyKeys, let member, cursor.place.children[.key(name)] == nil {
            return cursor.child(member.value, key: key, step: .key(member.key), general: .anyKey)
        }
        let place = cursor.place.child(.key(name))
        if let member, cursor.tracer.isReal { place.spelling = member.key }
        if place.spelling == nil { place.spelling = cursor.tracer.keys.spelling(of: name, in: codingPath) }
        return cursor.child(
            member?.value, key: key, step: .key(member?.key ?? place.spelling ?? name), general: .key(name))
    }
}
