/// Compares the union of all old values at a place with the union of all new ones.
///
/// It does not know which new element is which old one. `JSONComparison` finds that out, and so can tell that
/// the same element has lost a field.
struct ShapeComparison {
    private(set) var differences: [Change] = []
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

    mutating func note(_ difference: Change) -> Int {
        differences.append(difference)
        return differences.count - 1
    }

    /// What it shows that some new elements lack a field, or have it as null, when all recorded ones had a value.
    func evidenceOfPartialLoss(amongRecorded count: Int) -> Evidence {
        if isStream { return .streamSplit }
        return count >= Evidence.manyElements ? .lostAmongMany : .tooFewElements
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
            let evidence = nulls.count == new.count ? .fieldNulled : evidenceOfPartialLoss(amongRecorded: old.count)
            place.nullChange = note(Change(field, .nulled, because: evidence, old: names(oldKinds), count: nulls.count))
        }
        guard !others.isEmpty else { return }
        let newNames = names(Set(others.map(\.kind)))
        if oldKinds != [.null] {
            let oldNames = names(oldKinds.subtracting([.null]))
            place.typeChange = note(
                Change(field, .retyped, because: .typeChanged, old: oldNames, new: newNames, count: others.count))
        } else if !isOptional {
            place.typeChange = note(Change(field, .filled, because: .nullFilled, new: newNames, count: others.count))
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
