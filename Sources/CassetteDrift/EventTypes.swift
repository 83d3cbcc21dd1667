import CassetteCore

/// Tells the type of each event of a stream, and which types end it. An event's type is its name, or else its tag.
///
/// What the events of one type hold is a variant of the stream's `Shape`.
struct EventTypes {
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
            if let tag = ownName ?? DriftWords.eventTags.lazy.compactMap({ event[$0]?.string }).first { return tag }
            return event.isContainer ? "" : KeepAlive.isText(event.content) ? KeepAlive.type : Self.text
        }
    }

    var byType: [String: [JSONValue]] {
        Dictionary(grouping: events.indices) { types[$0] }.mapValues { $0.map { events[$0] } }
    }

    /// For each event, the index of the old event of its type that it is another version of.
    func pairing(with old: EventTypes, ignore: FieldCursor) -> ElementPairing {
        ElementPairing(old.events, events, kinds: (old.kinds, kinds), ignore: ignore)
    }

    /// The types of event that have come or gone since `old`.
    /// - Parameter areWhole: Whether both streams ended by themselves.
    func differences(from old: EventTypes, at field: FieldPath, areWhole: Bool) -> [Change] {
        let before = old.byType
        let after = byType
        var added = after.keys.sorted().filter { before[$0] == nil && !KeepAlive.isType($0) }
        // An event may just not have happened this time. But a client waits for the one that ends the stream.
        let hasNewEnd = ends.contains { before[$0] == nil }
        let hasNothingInCommon = !before.keys.contains { after[$0] != nil && $0 != Self.text && !KeepAlive.isType($0) }
        var found: [Change] = []
        if areWhole, isCutShort, !old.isCutShort {
            added.removeAll { $0 == types.last }
            found.append(
                Change(field, .changed, because: .streamEndLost, old: "a whole last event", new: "a part of one"))
        }
        for type in before.keys.sorted() where after[type] == nil && !KeepAlive.isType(type) {
            let gone = before[type] ?? []
            let keys = gone.allKeys.count > 1 ? gone.keyPaths : nil
            if let at = added.prefix(RenameDetection.mostCandidates).firstIndex(where: { name in
                let events = after[name] ?? []
                return events.keyPaths == keys || RenameDetection.hasMovedValues(from: gone, to: events)
            }) {
                let names = "type \"\(added.remove(at: at))\", from \"\(type)\""
                found.append(Change(field, .renamed, because: .typeRenamed, new: names))
            } else {
                let wasTheEnd =
                    hasNewEnd && (old.ends.contains(type) || hasNothingInCommon)
                    || areWhole
                        && (ends.isEmpty || gone.count == 1 && old.isEnded(by: type) && !isAfterEnd(type, of: old))
                found.append(
                    Change(
                        field, .removed, because: wasTheEnd ? .streamEndLost : .eventAbsent, old: Self.describe(type)))
            }
        }
        return added.map { Change(field, .added, because: .added, new: Self.describe($0)) } + found
    }

    /// Whether the stream stops inside its last event, which a client then discards or fails on.
    private var isCutShort: Bool { types.last?.split(separator: " ").first == BodyNode.unfinishedEvent[...] }

    /// The type of the last event, and that of the last one before a closing text such as `[DONE]`.
    private var ends: [String] {
        let content = types.filter { !KeepAlive.isType($0) }
        return [content.last, content.last { $0 != Self.text }].compactMap { $0 }
    }

    /// Whether the last event has that type, or the one before a closing text does and its name says that it ends.
    private func isEnded(by type: String) -> Bool {
        ends.first == type || ends.last == type && DriftWords.endings.occurs(in: type)
    }

    /// Whether a type of event only followed the recorded closing event, with which this stream still ends.
    private func isAfterEnd(_ type: String, of old: EventTypes) -> Bool {
        guard type != Self.text, !DriftWords.endings.occurs(in: type), let end = ends.first else { return false }
        return DriftWords.endings.ends(end) && old.types.count { $0 == end } == 1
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
