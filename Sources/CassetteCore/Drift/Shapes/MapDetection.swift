/// Tells a map, whose keys are data, from a record, whose keys are its shape.
///
/// Taking a record for a map would hide a lost field, so ordinary words count as data only on strong evidence.
enum MapDetection {
    private static let acronyms: Set<Bytes> = [
        "ID", "URL", "URI", "UID", "UUID", "GUID", "IP", "SKU", "TTL", "OK", "DNS",
    ]

    /// - Parameter objects: All the objects that occur at one place of a document.
    static func isMap(_ objects: [JSONValue]) -> Bool {
        let samples = objects.lazy.map(\.members).filter { !$0.isEmpty }.prefix(20)
        guard let members = samples.max(by: { $0.count < $1.count })?.prefix(500) else { return false }
        let values = members.map(\.value).filter { $0.kind != .null }
        let kind = values.first?.kind ?? .null
        guard values.count(where: { $0.kind != kind }) * 20 <= values.count else { return false }

        let keys = members.map(\.key.content)
        if keys.count(where: isData) * 2 > keys.count { return true }
        let areCodes = keys.count(where: isCode) * 5 >= keys.count * 4
        // A record may spell its fields in capitals too, but few of them are as short as a currency's code.
        let areShort = keys.count { $0.count <= 3 } * 2 >= keys.count
        if areCodes, kind == .object || kind == .array || kind != .string && areShort || keys.count >= 8 { return true }
        // The same words in every object are the fields of a record, however alike their values are.
        guard samples.count == 1 || samples.contains(where: { $0.map(\.key.content) != keys }) else { return false }
        guard kind == .object else { return keys.count >= 50 }
        if members.allSatisfy({ member in member.value.members.contains { $0.value.content == member.key.content } }) {
            return true
        }
        let shapes = values.map { Set($0.members.map(\.key.content)) }
        let alike = shapes.count { $0.intersection(shapes[0]).count * 3 >= $0.union(shapes[0]).count * 2 }
        return keys.count >= 5 && alike * 5 >= shapes.count * 4
    }

    /// Whether some of the objects are empty, and the others have several values that are objects of one shape.
    static func isSometimesEmptyMap(_ objects: [JSONValue]) -> Bool {
        let filled = objects.map(\.members).filter { !$0.isEmpty }
        guard filled.count < objects.count, filled.allSatisfy({ $0.count > 1 }) else { return false }
        let shapes = Set(filled.joined().map { [$0.value].allKeys })
        return shapes.count == 1 && !shapes.contains([])
    }

    /// Whether the key alone suggests that it names an entry of a map.
    static func looksLikeEntryKey(_ key: Bytes) -> Bool { isData(key) || isCode(key) }

    /// Whether a key looks like a number, a date, an id, an address or a locale, which nobody would use to name a
    /// field.
    private static func isData(_ key: Bytes) -> Bool {
        guard let first = key.first else { return false }
        let isLocale = key.count == 5 && key[2].isOne(of: "-_") && key[3].isUppercase && key[4].isUppercase
        return first.isDigit || isLocale || key.count(where: \.isDigit) >= 4
            || key.dropFirst().contains { $0.isOne(of: "/@") }
    }

    /// Whether a key looks like a ticker, a currency or a country code.
    private static func isCode(_ key: Bytes) -> Bool {
        (2...8).contains(key.count) && key.allSatisfy { $0.isUppercase || $0.isDigit || $0.isOne(of: "*-") }
            && !acronyms.contains(key)
    }
}
