/// Finds which elements of two arrays are the same thing, so that one insertion is one change.
enum ElementPairing {
    private static let identityKeys: [String] = [
        "id", "uuid", "guid", "key", "sku", "slug", "symbol", "code", "sha", "name", "url",
    ]

    /// Returns, for each new element, the index of the old element that it is paired with.
    /// - Parameter ignore: The `ignore` rules, advanced to the elements. An ignored field neither identifies an element
    ///   nor makes two differ.
    static func pair(_ old: [JSONValue], _ new: [JSONValue], ignore: FieldCursor) -> [Int?] {
        let identities = identities(old, new, ignore: ignore)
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
        let known = identityKeys.compactMap { key in names.first { SecretNames.folded($0) == key } }
        for name in (known + names.filter { $0.hasSuffix("_id") || $0.hasSuffix("Id") }).prefix(6) {
            let oldValues = old.compactMap { $0[name] }.filter { !$0.isContainer }.map(\.content)
            let newValues = new.compactMap { $0[name] }.filter { !$0.isContainer }.map(\.content)
            let areUnique = Set(oldValues).count == old.count && Set(newValues).count == new.count
            if areUnique, !Set(oldValues).isDisjoint(with: newValues) { return (oldValues, newValues) }
        }
        return nil
    }
}

extension JSONValue {
    /// The same bytes for values that mean the same, whatever their key order, white space and spelling.
    package var canonical: Bytes { canonical(ignoring: FieldCursor(tails: [], wasCovered: false, ignoresCase: false)) }

    fileprivate func canonical(ignoring ignore: FieldCursor) -> Bytes {
        switch kind {
        case .number: return JSONNumber.canonical(raw)
        case .string: return JSONString.quote(content)
        case .boolean, .null: return raw
        case .array:
            return Bytes(
                joining: ["["] + elements.flatMap { [$0.canonical(ignoring: ignore.advanced(by: .anyIndex)), ","] } + [
                    "]"
                ])
        case .object:
            let parts = members.compactMap { member -> Bytes? in
                let inner = ignore.advanced(by: .key(member.name))
                return inner.isNamed
                    ? nil : Bytes(joining: [member.key.canonical, member.value.canonical(ignoring: inner), ","])
            }
            return Bytes(joining: ["{"] + parts.sorted() + ["}"])
        }
    }
}
