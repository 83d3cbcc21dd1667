/// Tells a renamed field from one that is gone while another is new.
enum RenameDetection {
    /// Unrelated fields often share these values.
    private static let commonValues: Set<Bytes> = ["true", "false", "0", "1", "\"\"", "[]", "{}"]

    /// Whether the values or the shapes show that a new key replaces an old one. A related name is not enough, but it
    /// makes weaker evidence do.
    static func isRename(_ oldKey: Bytes, _ old: [JSONValue], _ newKey: Bytes, _ new: [JSONValue]) -> Bool {
        let before = old.filter { $0.kind != .null }
        let after = new.filter { $0.kind != .null }
        guard Set(before.map(\.kind)) == Set(after.map(\.kind)) else { return false }
        let oldName = SecretNames.folded(oldKey.string)
        let newName = SecretNames.folded(newKey.string)
        let isRelated =
            min(oldName.count, newName.count) >= 2 && (oldName.includes(newName) || newName.includes(oldName))

        let known = Set(before.map(\.raw))
        let shared = after.map(\.raw).filter(known.contains)
        if shared.count * 2 > after.count, isRelated || !shared.allSatisfy(commonValues.contains) { return true }
        let keys = (before + before.flatMap(\.elements)).allKeys
        return keys.count >= (isRelated ? 1 : 2) && keys == (after + after.flatMap(\.elements)).allKeys
    }
}
