/// The events of a stream, sorted by type. An event's type is its name, or else its tag.
struct EventTypes {
    private static let keepAliveNames: Set<String> = ["ping", "keepalive", "keep-alive", "keep_alive", "heartbeat"]
    /// The type of an unnamed event that is not JSON, such as `[DONE]`.
    private static let text: String = "text"

    private let events: [JSONValue]
    /// The type of each event.
    let types: [String]

    /// - Parameter array: The stream as one JSON array.
    init(_ array: JSONValue, names: [String?]) {
        events = array.elements
        types = zip(names, events).map { name, event in
            // `message` is the name that an event without one has for a client.
            let ownName = name == "message" ? nil : name
            return ownName ?? event["type"]?.string ?? event["event"]?.string ?? (event.isContainer ? "" : Self.text)
        }
    }

    static func isKeepAlive(_ type: String) -> Bool { keepAliveNames.contains(type.lowercased()) }

    var byType: [String: [JSONValue]] {
        Dictionary(grouping: events.indices) { types[$0] }.mapValues { $0.map { events[$0] } }
    }

    /// For each event, the index of the old event of its type that it is another version of.
    func pairing(with old: EventTypes, ignore: FieldCursor) -> ElementPairing {
        ElementPairing(old.events, events, kinds: (old.kinds, kinds), ignore: ignore)
    }

    /// The types of event that have come or gone since `old`.
    func differences(from old: EventTypes, at field: FieldPath) -> [Difference] {
        let before = old.byType
        let after = byType
        var added = after.keys.sorted().filter { before[$0] == nil && !Self.isKeepAlive($0) }
        // An event may just not have happened this time. But a client waits for the one that ends the stream.
        let hasNewEnd = ends.contains { before[$0] == nil }
        let hasNothingInCommon = !before.keys.contains { after[$0] != nil && $0 != Self.text && !Self.isKeepAlive($0) }
        var found: [Difference] = []
        for type in before.keys.sorted() where after[type] == nil && !Self.isKeepAlive(type) {
            let keys = before[type]?.allKeys ?? []
            if keys.count > 1, let at = added.firstIndex(where: { after[$0]?.allKeys == keys }) {
                let names = "type \"\(added.remove(at: at))\", from \"\(type)\""
                found.append(Difference(field, .renamed, .breaking, new: names))
            } else {
                let isBreaking = hasNewEnd && (old.ends.contains(type) || hasNothingInCommon)
                found.append(Difference(field, .removed, isBreaking ? .breaking : .values, old: Self.describe(type)))
            }
        }
        return added.map { Difference(field, .added, .additive, new: Self.describe($0)) } + found
    }

    /// The type of the last event, and that of the last one before a closing text such as `[DONE]`.
    private var ends: [String] {
        let content = types.filter { !Self.isKeepAlive($0) }
        return [content.last, content.last { $0 != Self.text }].compactMap { $0 }
    }

    /// Each event's type, with the tags of the objects directly inside it.
    private var kinds: [String] {
        zip(types, events).map { type, event in
            ([type] + event.members.compactMap { TypeTag.value(in: $0.value) }).joined(separator: " ")
        }
    }

    private static func describe(_ type: String) -> String {
        type.isEmpty ? "events with no type" : "events of type \"\(type)\""
    }
}
