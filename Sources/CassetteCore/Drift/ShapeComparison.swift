/// What the comparison of shapes found at one place of a document. All elements of an array or map share a place.
final class ShapePlace {
    var isMap: Bool = false
    var fields: [Bytes: ShapePlace] = [:]
    var element: ShapePlace?
    /// The difference that explains a change of type here.
    var typeChange: Int?
    /// The differences that explain keys coming and going here.
    var keyChanges: [Bytes: Int] = [:]
    /// Old keys by their new names.
    var renames: [Bytes: Bytes] = [:]
    /// Whether the shape has changed here or below.
    var hasChangedShape: Bool = false
}

/// Compares the union of all old values at a place with the union of all new ones.
struct ShapeComparison {
    private(set) var differences: [Difference] = []
    private var field: FieldPath

    struct Rules {
        let maps: FieldCursor
        let optional: FieldCursor

        func advanced(by step: FieldPath.Step) -> Rules {
            Rules(maps: maps.advanced(by: step), optional: optional.advanced(by: step))
        }
    }

    init(root: FieldPath) {
        field = root
    }

    mutating func compare(_ old: [JSONValue], _ new: [JSONValue], at place: ShapePlace, rules: Rules) {
        guard !old.isEmpty, !new.isEmpty, old.count > 1 || new.count > 1 || old[0].raw != new[0].raw else { return }
        let countBefore = differences.count
        compareTypes(old, new, at: place, isOptional: rules.optional.isNamed)

        let oldObjects = old.filter { $0.kind == .object }
        let newObjects = new.filter { $0.kind == .object }
        if !oldObjects.isEmpty, !newObjects.isEmpty {
            let isOldEmpty = oldObjects.allSatisfy(\.members.isEmpty)
            place.isMap =
                rules.maps.isNamed
                || !hasFieldNumbers(oldObjects + newObjects) && MapDetection.isMap(isOldEmpty ? newObjects : oldObjects)
            if place.isMap {
                let oldValues = oldObjects.flatMap(\.members).map(\.value)
                let newValues = newObjects.flatMap(\.members).map(\.value)
                compareElements(oldValues, newValues, step: .anyKey, at: place, rules: rules)
            } else {
                compareFields(oldObjects, newObjects, at: place, rules: rules)
            }
        }
        compareElements(old.flatMap(\.elements), new.flatMap(\.elements), step: .anyIndex, at: place, rules: rules)
        if differences.count > countBefore { place.hasChangedShape = true }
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
        if element.hasChangedShape { place.hasChangedShape = true }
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
            place.typeChange = note(Difference(field, .nulled, .breaking, old: names(oldKinds), count: nulls.count))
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

    private mutating func compareFields(_ old: [JSONValue], _ new: [JSONValue], at place: ShapePlace, rules: Rules) {
        let before = Columns(old)
        let after = Columns(new)
        func isOptional(_ key: Bytes) -> Bool { rules.optional.advanced(by: .key(key.string)).isNamed }
        var added = after.keys.filter { before.values[$0] == nil && !isOptional($0) }

        for key in before.keys {
            let oldValues = before.values[key] ?? []
            var newKey = key
            field.steps.append(.key(key.string))
            defer { field.steps.removeLast() }
            let missingCount = new.count - (after.values[key]?.count ?? 0)
            if oldValues.count == old.count, missingCount > 0, !isOptional(key) {
                if missingCount < new.count {
                    place.keyChanges[key] = note(Difference(field, .missing, .breaking, count: missingCount))
                } else if let at = added.prefix(20).firstIndex(where: {
                    Self.isRename(key, oldValues, $0, after.values[$0] ?? [])
                }) {
                    newKey = added.remove(at: at)
                    place.renames[newKey] = key
                    place.keyChanges[key] = note(
                        Difference(field, .renamed, .breaking, new: newKey.string, count: new.count))
                } else {
                    place.keyChanges[key] = note(
                        Difference(field, .removed, .breaking, old: oldValues[0].shown, count: new.count))
                }
            }
            let child = place.fields[newKey] ?? ShapePlace()
            place.fields[newKey] = child
            compare(oldValues, after.values[newKey] ?? [], at: child, rules: rules.advanced(by: .key(key.string)))
        }
        for key in added {
            let values = after.values[key] ?? []
            let difference = Difference(
                field.appending(.key(key.string)), .added, .additive, new: values.first?.shown, count: values.count)
            place.keyChanges[key] = note(difference)
        }
    }

    /// Whether a new key replaces an old one. It must have the same type, and a related name or mostly the same values.
    private static func isRename(_ oldKey: Bytes, _ old: [JSONValue], _ newKey: Bytes, _ new: [JSONValue]) -> Bool {
        guard Set(old.map(\.kind)) == Set(new.map(\.kind)) else { return false }
        let oldName = SecretNames.folded(oldKey.string)
        let newName = SecretNames.folded(newKey.string)
        if min(oldName.count, newName.count) >= 2, oldName.includes(newName) || newName.includes(oldName) {
            return true
        }
        let known = Set(old.lazy.filter { $0.kind != .null && $0.kind != .boolean }.map(\.raw))
        return new.count { known.contains($0.raw) } * 2 > new.count
    }

    private mutating func note(_ difference: Difference) -> Int {
        differences.append(difference)
        return differences.count - 1
    }

    /// The values of many objects by key, with the keys in the order they first appear.
    private struct Columns {
        var keys: [Bytes] = []
        var values: [Bytes: [JSONValue]] = [:]

        init(_ objects: [JSONValue]) {
            for object in objects {
                object.forEachMember { member in
                    let key = member.key.content
                    if values[key]?.append(member.value) == nil {
                        keys.append(key)
                        values[key] = [member.value]
                    } else if let column = values[key], column[column.count - 2].index > object.index {
                        // Of duplicate keys the last counts, as in most decoders.
                        values[key] = column.dropLast(2) + [member.value]
                    }
                }
            }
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
