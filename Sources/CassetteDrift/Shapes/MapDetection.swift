import CassetteCore

/// Tells a map, whose keys are data, from a record, whose keys are its shape.
///
/// Taking a record for a map would hide a lost field, so ordinary words count as data only on strong evidence.
enum MapDetection {
    /// Only this many objects, and this many keys of the largest, are looked at. More would seldom change the answer.
    private static let mostSamples: Int = 20
    private static let mostKeys: Int = 500
    /// The values of a map have one kind, but for an odd entry such as a total.
    private static let percentOfOneKind: Int = 95
    /// The keys of a map are codes, or its values are alike, but for a few.
    private static let percentAlike: Int = 80
    /// Currencies and countries have codes of this length. A record may spell its fields in capitals, but few are so short.
    private static let longestShortCode: Int = 3
    /// The lengths of tickers.
    private static let codeLengths: ClosedRange<Int> = 2...8
    /// A record seldom has this many fields of one kind that are all short and in capitals.
    private static let manyCodes: Int = 8
    /// A record seldom has this many plain values that are all of one kind.
    private static let manyPlainValues: Int = 50
    /// A record may have a few objects of one shape, such as a billing and a shipping address, but seldom this many.
    private static let manyAlikeObjects: Int = 5
    /// One key that goes while another comes is a renamed field.
    private static let severalKeys: Int = 2
    /// The name of a field may have fewer digits, as `sha256` and `line2` do.
    private static let manyDigits: Int = 4

    /// - Parameter objects: All the objects that occur at one place of a document.
    static func isMap(_ objects: [JSONValue]) -> Bool {
        let samples = Array(objects.lazy.map(\.members).filter { !$0.isEmpty }.prefix(mostSamples))
        guard let members = samples.max(by: { $0.count < $1.count })?.prefix(mostKeys) else { return false }
        let values = members.map(\.value).filter { $0.kind != .null }
        let kind = values.first?.kind ?? .null
        guard values.count(where: { $0.kind == kind }) * 100 >= values.count * percentOfOneKind else { return false }

        let keys = members.map(\.key.content)
        let areMostlyData = keys.count(where: isData) * 2 > keys.count
        if areMostlyData || areCodes(keys, forValuesOf: kind) { return true }
        // The same words in every object are the fields of a record, however alike their values are.
        guard samples.count == 1 || samples.contains(where: { $0.map(\.key.content) != keys }) else { return false }
        let eachRepeatsItsKey = members.allSatisfy { member in
            member.value.members.contains { $0.value.content == member.key.content }
        }
        return eachRepeatsItsKey || haveChangingKeys(samples) && couldBeEntries(values, of: kind)
    }

    /// Whether each of two objects has several keys that the other lacks. Optional fields and one renamed field do not
    /// give that.
    private static func haveChangingKeys(_ samples: [[JSONValue.Member]]) -> Bool {
        let keySets = samples.map { Set($0.map(\.key.content)) }
        return keySets.dropFirst().contains { keys in
            min(keys.subtracting(keySets[0]).count, keySets[0].subtracting(keys).count) >= severalKeys
        }
    }

    private static func couldBeEntries(_ values: [JSONValue], of kind: JSONValue.Kind) -> Bool {
        guard kind == .object else { return values.count >= manyPlainValues }
        return values.count >= manyAlikeObjects && areAlike(values)
    }

    /// Whether the live objects show that the recorded keys were data: several have gone and several have come, and not
    /// because they are spelled in a new way.
    static func isShownToBeMap(_ recorded: [JSONValue], by live: [JSONValue]) -> Bool {
        guard let before = recorded.first, let after = live.first, recorded.count == 1 else { return false }
        let keys = [before, after].map { object in Set(object.members.map { Words.folded($0.name) }) }
        guard min(keys[0].subtracting(keys[1]).count, keys[1].subtracting(keys[0]).count) >= severalKeys else {
            return false
        }
        return isMap([before, after])
    }

    private static func areCodes(_ keys: [Bytes], forValuesOf kind: JSONValue.Kind) -> Bool {
        guard keys.count(where: isCode) * 100 >= keys.count * percentAlike else { return false }
        if kind == .object || kind == .array || keys.count >= manyCodes { return true }
        let areMostlyShort = keys.count { $0.count <= longestShortCode } * 2 >= keys.count
        return kind != .string && areMostlyShort
    }

    /// Two objects are alike if they share two thirds of their keys, which allows for optional fields.
    private static func areAlike(_ objects: [JSONValue]) -> Bool {
        let keySets = objects.map { [$0].allKeys }
        let alikeCount = keySets.count { $0.intersection(keySets[0]).count * 3 >= $0.union(keySets[0]).count * 2 }
        return alikeCount * 100 >= objects.count * percentAlike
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
        let isLocale = key.count == 5 && key[2].isOne(of: "-_") && key[3].isUppercase && key[4].isUppercase
        let isAddress = key.dropFirst().contains { $0.isOne(of: "/@") }
        if isLocale || isAddress { return true }
        guard key.contains(where: \.isDigit) else { return false }
        switch Words.kind(of: key) {
        case .number, .time, .uuid: return true
        case .words: return false
        // A short name such as `ipv4Address` is as irregular as a random one, so its digits have to show it.
        case .random, .code, .text: return key[0].isDigit || key.count(where: \.isDigit) >= manyDigits
        }
    }

    /// Whether a key looks like a ticker, a currency or a country code.
    private static func isCode(_ key: Bytes) -> Bool {
        codeLengths.contains(key.count) && key.allSatisfy { $0.isUppercase || $0.isDigit || $0.isOne(of: "*-") }
            && !DriftWords.acronyms.contains(key.string)
    }
}
