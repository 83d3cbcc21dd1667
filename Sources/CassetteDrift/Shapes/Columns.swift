import CassetteCore

/// The values of many objects by key, with the keys in the order they first appear.
struct Columns {
    private(set) var keys: [Bytes] = []
    private var values: [Bytes: [JSONValue]] = [:]

    /// Of duplicate keys in one object the last counts, as in most decoders.
    init(_ objects: [JSONValue]) {
        for object in objects {
            object.forEachMember { member in
                let key = member.key.content
                guard let last = values[key]?.last else {
                    keys.append(key)
                    values[key] = [member.value]
                    return
                }
                let isDuplicate = last.index > object.index
                if isDuplicate { values[key]?.removeLast() }
                values[key]?.append(member.value)
            }
        }
    }

    subscript(key: Bytes) -> [JSONValue] { values[key] ?? [] }
}

extension [JSONValue] {
    var objects: [JSONValue] { filter { $0.kind == .object } }

    var kinds: Set<JSONValue.Kind> {
        var kinds: Set<JSONValue.Kind> = []
        var previous: JSONValue.Kind?
        // Most values at one place have one kind, so few of them need hashing.
        for value in self where value.kind != previous {
            kinds.insert(value.kind)
            previous = value.kind
        }
        return kinds
    }
}
