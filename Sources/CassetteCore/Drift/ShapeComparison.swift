/// Compares the union of all old values at a place with the union of all new ones.
///
/// It does not know which new element is which old one. `JSONComparison` finds that out, and raises the severity of a
/// loss that the same element has suffered.
struct ShapeComparison {
    /// If at least this many recorded elements all had a field, a client may rely on it in every element.
    static let manyElements: Int = 20

    private(set) var differences: [Difference] = []
    var field: FieldPath
    /// A stream may spread the same content over its events in any way, so only a field that none of them has is gone.
    let isStream: Bool

    struct Rules {
        let maps: FieldCursor
        let optional: FieldCursor

        func advanced(by step: FieldPath.Step) -> Rules {
            Rules(maps: maps.advanced(by: step), optional: optional.advanced(by: step))
        }
    }

    init(root: FieldPath, isStream: Bool) {
        field = root
        self.isStream = isStream
    }

    mutating func compare(_ old: [JSONValue], _ new: [JSONValue], at place: ShapePlace, rules: Rules) {
        guard !old.isEmpty, !new.isEmpty, old.count > 1 || new.count > 1 || old[0].raw != new[0].raw else { return }
        let countBefore = differences.count
        compareTypes(old, new, at: place, isOptional: rules.optional.isNamed)
        compareObjects(old.filter { $0.kind == .object }, new.filter { $0.kind == .object }, at: place, rules: rules)
        compareElements(old.flatMap(\.elements), new.flatMap(\.elements), step: .anyIndex, at: place, rules: rules)
        place.hasChangedShape = differences.count > countBefore
    }

    /// Protobuf with no schema has numbers for names. They are fields, and not the keys of a map.
    func hasFieldNumbers(_ objects: [JSONValue]) -> Bool {
        field.hasImplicitLists && objects.allSatisfy { $0.members.allSatisfy { $0.key.content.allSatisfy(\.isDigit) } }
    }

    mutating func compareElements(
        _ old: [JSONValue], _ new: [JSONValue], step: FieldPath.Step, at place: ShapePlace, rules: Rules
    ) {
        guard !old.isEmpty, !new.isEmpty else { return }
        let element = place.element ?? ShapePlace()
        place.element = element
        field.steps.append(step)
        compare(old, new, at: element, rules: rules.advanced(by: step))
        field.steps.removeLast()
    }

    mutating func note(_ difference: Difference) -> Int {
        differences.append(difference)
        return differences.count - 1
    }

    /// The severity of a field that all recorded elements had, and that some new ones lack or have as null.
    func severityOfPartialLoss(amongRecorded count: Int) -> Severity {
        isStream ? .values : count >= Self.manyElements ? .breaking : .additive
    }

    private mutating func compareTypes(_ old: [JSONValue], _ new: [JSONValue], at place: ShapePlace, isOptional: Bool) {
        func names(_ kinds: Set<JSONValue.Kind>) -> String {
            JSONValue.Kind.allCases.filter(kinds.contains).map { "\($0)" }.joined(separator: " or ")
        }
        let oldKinds = Set(old.lazy.map(\.kind))
        let unseen = new.filter { !oldKinds.contains($0.kind) }
        let nulls = unseen.filter { $0.kind == .null }
        let others = unseen.filter { $0.kind != .null }
        if !nulls.isEmpty, !isOptional {
            let severity = nulls.count == new.count ? .breaking : severityOfPartialLoss(amongRecorded: old.count)
            place.nullChange = note(Difference(field, .nulled, severity, old: names(oldKinds), count: nulls.count))
        }
        guard !others.isEmpty else { return }
        let newNames = names(Set(others.map(\.kind)))
        if oldKinds != [.null] {
            let oldNames = names(oldKinds.subtracting([.null]))
            place.typeChange = note(
                Difference(field, .retyped, .breaking, old: oldNames, new: newNames, count: others.count))
        } else if !isOptional {
            place.typeChange = note(Difference(field, .filled, .additive, new: newNames, count: others.count))
        }
    }
}

extension JSONValue {
    /// The value on one line, cut short if it is a large container.
    var shown: String {
        guard isContainer else { return raw.string }
        return raw.count < 2000 ? JSONLayout(isSpaced: true).render(raw).string : kind == .array ? "[…]" : "{…}"
    }
}
