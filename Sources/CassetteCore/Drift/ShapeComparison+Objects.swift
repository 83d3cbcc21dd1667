/// The shapes of objects, which are maps, records, or records of several tagged types.
extension ShapeComparison {
    mutating func compareObjects(_ old: [JSONValue], _ new: [JSONValue], at place: ShapePlace, rules: Rules) {
        guard !old.isEmpty, !new.isEmpty else { return }
        let looksLikeMap =
            MapDetection.isMap(old.allSatisfy(\.members.isEmpty) ? new : old)
            || new.allSatisfy(\.members.isEmpty) && MapDetection.isSometimesEmptyMap(old)
        place.isMap = rules.maps.isNamed || looksLikeMap && !hasFieldNumbers(old + new)
        let isInElement = field.steps.contains { $0 == .anyIndex || $0 == .anyKey }
        if place.isMap {
            compareEntries(old.flatMap(\.members), new.flatMap(\.members), at: place, rules: rules)
        } else if isInElement, let tag = TypeTag(old: old, new: new), Self.hasVariants(old, new, by: tag) {
            compareVariants(old, new, by: tag, at: place, rules: rules)
        } else {
            compareFields(old, new, at: place, rules: rules)
        }
    }

    /// An object that was only guessed to be a map may be a record. So while it keeps some recorded keys, a new key
    /// says something about the entries only if it looks like one of them.
    private mutating func compareEntries(
        _ old: [JSONValue.Member], _ new: [JSONValue.Member], at place: ShapePlace, rules: Rules
    ) {
        let oldKeys = Set(old.map(\.key.content))
        let oldKinds = Set(old.map(\.value.kind))
        let mayBeRecord = !rules.maps.isNamed && new.contains { oldKeys.contains($0.key.content) }
        var entries: [JSONValue] = []
        for member in new {
            let key = member.key.content
            if !mayBeRecord || oldKeys.contains(key) {
                entries.append(member.value)
            } else if !oldKinds.contains(member.value.kind) {
                let added = Change(field.appending(.key(member.name)), .added, because: .added, new: member.value.shown)
                place.keyChanges[key] = place.keyChanges[key] ?? note(added)
            } else if MapDetection.looksLikeEntryKey(key) {
                entries.append(member.value)
            }
        }
        compareElements(old.map(\.value), entries, step: .anyKey, at: place, rules: rules)
    }

    /// If the sides have no tag in common and the new objects have no field of their own, the tag is just a value.
    private static func hasVariants(_ old: [JSONValue], _ new: [JSONValue], by tag: TypeTag) -> Bool {
        !Set(old.map(tag.value)).isDisjoint(with: new.map(tag.value)) || !new.allKeys.isSubset(of: old.allKeys)
    }

    private mutating func compareVariants(
        _ old: [JSONValue], _ new: [JSONValue], by tag: TypeTag, at place: ShapePlace, rules: Rules
    ) {
        let before = Dictionary(grouping: old, by: tag.value)
        let after = Dictionary(grouping: new, by: tag.value)
        let oldKeys = old.allKeys
        var gone = old.compactMap(tag.value).distinct { $0 }.filter { after[$0] == nil }
        place.tag = tag
        for name in new.compactMap(tag.value).distinct(by: { $0 }) {
            let objects = after[name] ?? []
            if let recorded = before[name] {
                let variant = ShapePlace()
                place.variants[name] = variant
                compareFields(recorded, objects, at: variant, rules: rules)
            } else if let at = gone.prefix(20).firstIndex(where: {
                RenameDetection.hasMovedValues(from: before[$0] ?? [], to: objects)
                    || RenameDetection.hasSameIdentity(before[$0] ?? [], objects, among: old + new)
            }) {
                let names = "type \"\(name)\", from \"\(gone.remove(at: at))\""
                _ = note(Change(field, .renamed, because: .typeRenamed, new: names, count: objects.count))
            } else if !objects.allKeys.isSubset(of: oldKeys) {
                _ = note(Change(field, .added, because: .added, new: "elements of type \"\(name)\""))
            }
        }
        if let untagged = after[nil], !rules.optional.advanced(by: .key(tag.key)).isNamed {
            // An element that has lost its tag is paired with no recorded one, so its other fields must show what it is.
            let isRecordedType = before.values.contains { $0.allKeys == untagged.allKeys.union([Bytes(tag.key)]) }
            let evidence = isRecordedType && !isStream ? .tagLost : evidenceOfPartialLoss(amongRecorded: old.count)
            _ = note(Change(field.appending(.key(tag.key)), .missing, because: evidence, count: untagged.count))
        }
    }

    private mutating func compareFields(_ old: [JSONValue], _ new: [JSONValue], at place: ShapePlace, rules: Rules) {
        let before = Columns(old)
        let after = Columns(new)
        func isOptional(_ key: Bytes) -> Bool { rules.optional.advanced(by: .key(key.string)).isNamed }
        var added = after.keys.filter { before[$0].isEmpty && !isOptional($0) }
        let unused = ModelOutput.unusedKeys(old: old, new: new)
        for key in before.keys + after.keys where isOptional(key) { place.excuses[key] = .optionalByRule }
        for key in unused { place.excuses[key] = .otherChatPart }

        for key in before.keys where !unused.contains(key) {
            var newKey = key
            field.steps.append(.key(key.string))
            defer { field.steps.removeLast() }
            let missingCount = new.count - after[key].count
            let wasInAll = before[key].count == old.count
            // A client reads a field that was only ever null as an optional, and so does not miss it.
            if missingCount > 0, !isOptional(key), let sample = before[key].first(where: { $0.kind != .null }) {
                let evidence: Evidence = wasInAll || isStream ? .fieldLost : .recordedAsOptional
                let count = wasInAll ? new.count : before[key].count
                if missingCount < new.count {
                    let partial = evidenceOfPartialLoss(amongRecorded: old.count)
                    if wasInAll {
                        place.keyChanges[key] = note(Change(field, .missing, because: partial, count: missingCount))
                    }
                } else if let at = added.prefix(20).firstIndex(where: {
                    RenameDetection.isRename(key, before[key], $0, after[$0])
                }) {
                    newKey = added.remove(at: at)
                    place.renames[newKey] = key
                    place.keyChanges[key] = note(
                        Change(field, .renamed, because: .fieldRenamed, new: newKey.string, count: after[newKey].count))
                } else {
                    place.keyChanges[key] = note(
                        Change(field, .removed, because: evidence, old: sample.shown, count: count))
                }
            }
            let child = place.fields[newKey] ?? ShapePlace()
            place.fields[newKey] = child
            compare(before[key], after[newKey], at: child, rules: rules.advanced(by: .key(key.string)))
        }
        for key in added {
            let values = after[key]
            let difference = Change(
                field.appending(.key(key.string)), .added, because: .added, new: values.first?.shown,
                count: values.count)
            place.keyChanges[key] = note(difference)
        }
    }
}

/// The values of many objects by key, with the keys in the order they first appear.
private struct Columns {
    private(set) var keys: [Bytes] = []
    private var values: [Bytes: [JSONValue]] = [:]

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

    subscript(key: Bytes) -> [JSONValue] { values[key] ?? [] }
}
