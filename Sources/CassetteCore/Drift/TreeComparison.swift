/// Compares two bodies of one format that is not JSON, by writing both as JSON.
struct TreeComparison {
    let old: JSONValue
    let new: JSONValue
    /// The field that the comparison of the JSON starts from.
    let root: FieldPath
    private let outline: BodyOutline
    private let isMessagePack: Bool

    /// A protobuf field that is absent from this many messages, having been in all, is taken to be gone.
    private static let manyMessages: Int = 5

    init?(_ before: ParsedBody, _ after: ParsedBody, root: FieldPath) {
        outline = BodyOutline([before, after])
        isMessagePack = before.codec is MessagePackCodec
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
    func graded(_ differences: [Difference]) -> [Difference] {
        var found = wireTypeChanges(in: outline, at: root)
        let retyped = Set(found.map(\.field.keys))
        for var difference in differences {
            let place = difference.field.keys.dropFirst(root.keys.count).reduce(Optional(outline)) { place, key in
                place?.children[key] ?? place?.children[BodyOutline.ownValueKey]?.children[key]
            }
            difference.field.steps.removeAll { $0 == .key(BodyOutline.ownValueKey) }
            difference.example?.steps.removeAll { $0 == .key(BodyOutline.ownValueKey) }
            if [HTTPMessageCodec.statusName, "@xmlns"].contains(difference.field.name) {
                difference.severity = .breaking
            }
            guard !retyped.contains(difference.field.keys) else { continue }
            if let place, place.isProtobuf, !isMessagePack {
                difference.severity = min(difference.severity, Self.worstSeverity(of: difference, at: place))
            }
            found.append(difference)
        }
        return found
    }

    /// A protobuf field with its default value is not sent, and without a schema text can look like a message.
    private static func worstSeverity(of difference: Difference, at place: BodyOutline) -> Severity {
        switch difference.kind {
        case .renamed: return .breaking
        case .added: return .additive
        case .removed:
            // A zero or a false in every message is common. An empty text or message in all of many is not.
            let isNumber = place.wireTypes[0] != [ProtoRecord.WireType.lengthDelimited.name]
            return !isNumber && difference.count >= manyMessages ? .breaking : .values
        default: return .values
        }
    }

    private func wireTypeChanges(in place: BodyOutline, at field: FieldPath) -> [Difference] {
        let before = place.wireTypes[0]
        let after = place.wireTypes[1]
        guard before.isEmpty || after.isSubset(of: before) else {
            let names = [before, after].map { $0.sorted().joined(separator: " or ") }
            return [Difference(field, .retyped, .breaking, old: names[0], new: names[1])]
        }
        return place.children.sorted { $0.key < $1.key }.flatMap { name, child in
            wireTypeChanges(in: child, at: name == BodyOutline.ownValueKey ? field : field.appending(.key(name)))
        }
    }
}

extension BodyOutline {
    fileprivate var isProtobuf: Bool {
        wireTypes.contains { !$0.isEmpty }
            || children.values.contains { child in child.wireTypes.contains { !$0.isEmpty } }
    }
}
