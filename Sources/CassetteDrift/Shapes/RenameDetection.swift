import CassetteCore

/// Tells a renamed field from one that is gone while another is new.
enum RenameDetection {
    /// A name is compared with at most this many others, which keeps the work linear when very many change at once.
    static let mostCandidates: Int = 20

    /// Unrelated fields often share these values.
    private static let commonValues: Set<Bytes> = ["true", "false", "0", "1", "\"\"", "[]", "{}"]
    /// A shorter name stands inside others by chance.
    private static let shortestRelatedName: Int = 2
    /// Objects under unrelated names may share one key by chance, but seldom this many and no other.
    private static let fewestTellingKeys: Int = 2
    /// Each type may count its own things from 1, so an id with fewer digits identifies nothing.
    private static let fewestDigitsOfID: Int = 4
    /// Unrelated fields often share a number with fewer digits.
    private static let fewestDigitsOfValue: Int = 3

    /// Whether the values or the shapes show that a new key replaces an old one. A related name is not enough, but it
    /// makes weaker evidence do.
    static func isRename(_ oldKey: Bytes, _ old: [JSONValue], _ newKey: Bytes, _ new: [JSONValue]) -> Bool {
        let before = old.filter { $0.kind != .null }
        let after = new.filter { $0.kind != .null }
        guard Set(before.map(\.kind)) == Set(after.map(\.kind)) else { return false }
        let oldName = Words.folded(oldKey.string)
        let newName = Words.folded(newKey.string)
        let isRelated =
            min(oldName.count, newName.count) >= shortestRelatedName
            && (oldName.includes(newName) || newName.includes(oldName))

        let known = Set(before.map(\.raw))
        let shared = after.map(\.raw).filter(known.contains)
        if shared.count * 2 > after.count, isRelated || !shared.allSatisfy(commonValues.contains) { return true }
        let keys = (before + before.flatMap(\.elements)).allKeys
        return keys.count >= (isRelated ? 1 : fewestTellingKeys) && keys == (after + after.flatMap(\.elements)).allKeys
    }

    /// Whether objects of two types are the same things: each field that only the old ones have has its content in a
    /// field that only the new ones have. The content is joined, because a stream may cut it in other places.
    static func hasMovedValues(from old: [JSONValue], to new: [JSONValue]) -> Bool {
        let lost = contents(of: old, without: new.allKeys)
        return !lost.isEmpty && lost.isSubset(of: contents(of: new, without: old.allKeys))
    }

    /// Whether an object has kept its id under a new tag, and has lost a field.
    /// - Parameter all: The objects of every type on both sides. An id that others have too identifies nothing.
    static func hasSameIdentity(_ old: [JSONValue], _ new: [JSONValue], among all: @autoclosure () -> [JSONValue])
        -> Bool
    {
        let newKeys = new.allKeys
        let shared = Set(old.compactMap(id)).intersection(new.compactMap(id)).filter { !Placeholder.occurs(in: $0) }
        guard !shared.isEmpty,
            old.flatMap(\.members).contains(where: { $0.value.kind != .null && !newKeys.contains($0.key.content) })
        else { return false }
        let holders = Dictionary(grouping: all().compactMap(id)) { $0 }
        return shared.contains { holders[$0]?.count == 2 }
    }

    private static func id(of object: JSONValue) -> Bytes? {
        let members = object.members.filter { $0.value.kind == .string || $0.value.kind == .number }
        for names in DriftWords.ids {
            guard let id = members.first(where: { names.contains($0.name) })?.value.content else { continue }
            let isSmallNumber = id.count < fewestDigitsOfID && id.allSatisfy(\.isDigit)
            return isSmallNumber ? nil : id
        }
        return nil
    }

    /// For each other key, all its values joined. Values that unrelated fields often share are left out.
    private static func contents(of objects: [JSONValue], without keys: Set<Bytes>) -> Set<Bytes> {
        let members = objects.flatMap(\.members).filter { member in
            let isSmallNumber = member.value.kind == .number && member.value.raw.count < fewestDigitsOfValue
            return !keys.contains(member.key.content) && member.value.kind != .null && !isSmallNumber
                && !commonValues.contains(member.value.raw) && !Placeholder.occurs(in: member.value.raw)
        }
        return Set(
            Dictionary(grouping: members, by: \.key.content).values.map { Bytes(joining: $0.map(\.value.content)) })
    }
}
