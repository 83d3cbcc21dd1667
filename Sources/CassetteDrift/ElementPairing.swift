import CassetteCore

/// Finds which elements of two arrays are the same thing, so that one insertion is one change.
struct ElementPairing {
    /// Trying a field takes a pass over both arrays, so only the most telling ones are tried.
    private static let mostIdentityFields: Int = 6

    /// For each new element, the index of the old element that it is paired with.
    private(set) var oldIndices: [Int?]
    /// The new elements that were paired by an identifying field. The others were paired by content or position.
    private var identified: Set<Int> = []
    private let old: [JSONValue]
    private let new: [JSONValue]

    /// - Parameters:
    ///   - kinds: The type of each element, if they have types. Only elements of one type are paired.
    ///   - ignore: The `ignore` rules, advanced to the elements. An ignored field neither identifies an element nor
    ///     makes two differ.
    init(_ old: [JSONValue], _ new: [JSONValue], kinds: (old: [String], new: [String])?, ignore: FieldCursor) {
        self.old = old
        self.new = new
        oldIndices = [Int?](repeating: nil, count: new.count)
        let oldGroups = Dictionary(grouping: old.indices) { kinds?.old[$0] }
        for (kind, newGroup) in Dictionary(grouping: new.indices, by: { kinds?.new[$0] }) {
            guard let oldGroup = oldGroups[kind] else { continue }
            let before = oldGroup.map { old[$0] }
            let after = newGroup.map { new[$0] }
            let identities = Self.identities(before, after, ignore: ignore)
            for (index, position) in zip(newGroup, Self.pair(before, after, identities: identities, ignore: ignore)) {
                oldIndices[index] = position.map { oldGroup[$0] }
            }
            if identities != nil { identified.formUnion(newGroup) }
        }
    }

    /// Whether a new element is surely the thing that its old one was, and has not just taken its position.
    func isSameElement(_ index: Int) -> Bool {
        guard let oldIndex = oldIndices[index] else { return false }
        guard !identified.contains(index) else { return true }
        let agreements = new[index].members.compactMap { member -> Bool? in
            guard !member.value.isContainer, member.value.kind != .null else { return nil }
            return old[oldIndex][member.name].map { $0.raw == member.value.raw }
        }
        let equalCount = agreements.count { $0 }
        guard old.count == new.count else { return equalCount > 1 && equalCount == agreements.count }
        return agreements.isEmpty || equalCount * 2 > agreements.count
    }

    var keepsCount: Bool { old.count == new.count }

    private static func pair(
        _ old: [JSONValue], _ new: [JSONValue], identities: (old: [Bytes], new: [Bytes])?, ignore: FieldCursor
    ) -> [Int?] {
        let oldKeys = identities?.old ?? old.map { $0.canonical(ignoring: ignore) }
        let newKeys = identities?.new ?? new.map { $0.canonical(ignoring: ignore) }
        var oldIndices = [Int?](repeating: nil, count: new.count)

        // Equal elements at both ends are paired first, so that repeated values stay in place.
        let (head, tail) = oldKeys.commonEnds(with: newKeys, by: ==)
        for index in 0..<head { oldIndices[index] = index }
        for offset in 0..<tail { oldIndices[new.count - 1 - offset] = old.count - 1 - offset }
        let oldMiddle = head..<old.count - tail
        let newMiddle = head..<new.count - tail
        let oldPlaces = Dictionary(grouping: oldMiddle) { oldKeys[$0] }
        let newPlaces = Dictionary(grouping: newMiddle) { newKeys[$0] }
        for (key, places) in newPlaces where places.count == 1 && oldPlaces[key]?.count == 1 {
            oldIndices[places[0]] = oldPlaces[key]?[0]
        }
        guard identities == nil else { return oldIndices }

        // Without an identifying field, an unpaired element between two paired ones is taken to have changed in place.
        var taken = Set(oldIndices.compactMap { $0 })
        var next = 0
        for index in new.indices {
            if oldIndices[index] == nil, next < old.count, taken.insert(next).inserted { oldIndices[index] = next }
            if let oldIndex = oldIndices[index] { next = oldIndex + 1 }
        }
        return oldIndices
    }

    /// The values of a field that all elements have, that is unique on each side, and that the sides have in common.
    private static func identities(_ old: [JSONValue], _ new: [JSONValue], ignore: FieldCursor) -> (
        old: [Bytes], new: [Bytes]
    )? {
        let names = (old.first?.members ?? []).map(\.name).filter { !ignore.advanced(by: .key($0)).isNamed }
        let known = DriftWords.identities.compactMap { identity in names.first(where: identity.contains) }
        let references = names.filter { DriftWords.reference.ends($0) && !known.contains($0) }
        for name in (known + references).prefix(mostIdentityFields) {
            let oldValues = old.compactMap { $0[name] }.filter { !$0.isContainer }.map(\.content)
            let newValues = new.compactMap { $0[name] }.filter { !$0.isContainer }.map(\.content)
            let areUnique = Set(oldValues).count == old.count && Set(newValues).count == new.count
            if areUnique, !Set(oldValues).isDisjoint(with: newValues) { return (oldValues, newValues) }
        }
        return nil
    }
}
