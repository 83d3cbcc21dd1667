import CassetteCore

/// Compares two bodies of one format that is not JSON, by writing both as JSON.
struct TreeComparison {
    let old: JSONValue
    let new: JSONValue
    /// The field that the comparison of the JSON starts from.
    let root: FieldPath
    private let outline: BodyOutline

    /// A protobuf field that is absent from this many messages, having been in all, is taken to be gone. In fewer, it
    /// may be empty by chance.
    static let manyMessages: Int = 5

    init?(_ before: ParsedBody, _ after: ParsedBody, root: FieldPath) {
        outline = BodyOutline([before, after])

        guard let old = outline.json(of: before, body: 0), let new = outline.json(of: after, body: 1) else {
            return nil
        }
        self.old = old
        self.new = new
        var start = root
        start.hasImplicitLists = root.hasImplicitLists || outline.hasImplicitLists
        self.root = start
    }

    /// Grades the differences of the JSON by what they mean in the bodies' own format.
    func graded(_ differences: [Change]) -> [Change] {
        var found = wireTypeChanges(in: outline, at: root)
        let retyped = Set(found.map(\.field.keys))
        for var change in differences {
            let place = change.field.keys.dropFirst(root.keys.count).reduce(Optional(outline)) { place, key in
                place?.children[key] ?? place?.children[BodyOutline.ownValueKey]?.children[key]
            }
            change.difference.field.steps.removeAll { $0 == .key(BodyOutline.ownValueKey) }
            change.example?.steps.removeAll { $0 == .key(BodyOutline.ownValueKey) }
            guard !retyped.contains(change.field.keys) else { continue }
            change.evidence = evidenceOfFormat(for: change, at: place) ?? change.evidence
            found.append(change)
        }
        return found
    }

    /// What the format says about a change, if it says more than the shape does.
    private func evidenceOfFormat(for change: Change, at place: BodyOutline?) -> Evidence? {
        if change.field.name == HTTPMessageCodec.statusName { return .outcomeChanged }
        if change.field.name == "@xmlns" { return .namespaceChanged }
        guard let place, place.isProtobuf, change.severity > .values else { return nil }
        switch change.kind {
        case .renamed, .added: return nil
        case .removed:
            // A zero or a false in every message is common. An empty text or message in all of many is not.
            let isNumber = place.wireTypes[0] != [ProtoRecord.WireType.lengthDelimited.name]
            return isNumber || change.count < Self.manyMessages ? .protobufDefault : nil
        case .missing: return .protobufDefault
        default: return .protobufAmbiguous
        }
    }

    private func wireTypeChanges(in place: BodyOutline, at field: FieldPath) -> [Change] {
        let before = place.wireTypes[0]
        let after = place.wireTypes[1]
        guard before.isEmpty || after.isSubset(of: before) else {
            let names = [before, after].map { $0.sorted().joined(separator: " or ") }
            return [Change(field, .retyped, because: .typeChanged, old: names[0], new: names[1])]
        }
        return place.children.sorted { $0.key < $1.key }.flatMap { name, child in
            wireTypeChanges(in: child, at: name == BodyOutline.ownValueKey ? field : field.appending(.key(name)))
        }
    }
}

extension BodyOutline {
    fileprivate var isProtobuf: Bool {
        ([self] + children.values).contains { place in
            place.wireTypes.contains { !$0.isEmpty && $0.isDisjoint(with: CountedFormat.wireTypes) }
        }
    }
}
