import CassetteCore

/// The shapes of objects, which are maps, records, or records of several tagged types.
extension ShapeComparison {
    mutating func compareObjects(_ shape: Shape, _ live: [JSONValue], at place: Place, into findings: ShapeFindings) {
        guard !live.isEmpty else { return }
        let recorded = place.reader.shape(ofObjectsIn: shape, beside: live)
        findings.layout = ObjectLayout(of: recorded)
        switch findings.layout {
        case .map: compareEntries(recorded, live.flatMap(\.members), at: place, into: findings)
        case .variants(let tag): compareVariants(recorded, live, by: tag, at: place, into: findings)
        case .record: compareFields(recorded, live, at: place, into: findings)
        }
    }

    /// An object that was only guessed to be a map may be a record. So while it keeps some recorded keys, a new key
    /// says something about the entries only if it looks like one of them.
    private mutating func compareEntries(
        _ recorded: Shape, _ live: [JSONValue.Member], at place: Place, into findings: ShapeFindings
    ) {
        let recordedKeys = recorded.samples.allKeys
        let entryKinds = recorded.child(.anyKey)?.kinds ?? []
        let mayBeRecord = !place.reader.isMapByRule && live.contains { recordedKeys.contains($0.key.content) }
        var entries: [JSONValue] = []
        for member in live {
            let key = member.key.content
            if !mayBeRecord || recordedKeys.contains(key) {
                entries.append(member.value)
            } else if !entryKinds.contains(member.value.kind) {
                guard findings.keyChanges[key] == nil else { continue }
                let field = place.field.appending(.key(member.name))
                findings.keyChanges[key] = note(Change(field, .added, because: .added, new: member.value.shown))
            } else if MapDetection.looksLikeEntryKey(key) {
                entries.append(member.value)
            }
        }
        compareElements(of: recorded, entries, step: .anyKey, at: place, into: findings)
    }

    private mutating func compareVariants(
        _ recorded: Shape, _ live: [JSONValue], by tag: TypeTag, at place: Place, into findings: ShapeFindings
    ) {
        let known = Dictionary(recorded.variants.map { ($0.name, $0.shape) }) { first, _ in first }
        let liveByTag = Dictionary(grouping: live, by: tag.value)
        let recordedKeys = recorded.samples.allKeys
        var gone = recorded.variants.filter { liveByTag[$0.name] == nil }
        for name in live.compactMap(tag.value).distinct(by: { $0 }) {
            let objects = liveByTag[name] ?? []
            if let variant = known[name] {
                let ofVariant = ShapeFindings()
                findings.variants[name] = ofVariant
                compareFields(variant, objects, at: place, into: ofVariant)
                continue
            }
            let renamed = gone.prefix(RenameDetection.mostCandidates).firstIndex { variant in
                RenameDetection.hasMovedValues(from: variant.shape.samples, to: objects)
                    || RenameDetection.hasSameIdentity(variant.shape.samples, objects, among: recorded.samples + live)
            }
            if let renamed {
                let names = "type \"\(name)\", from \"\(gone.remove(at: renamed).name)\""
                note(Change(place.field, .renamed, because: .typeRenamed, new: names, count: objects.count))
            } else if !objects.allKeys.isSubset(of: recordedKeys) {
                note(Change(place.field, .added, because: .added, new: "elements of type \"\(name)\""))
            }
        }
        guard let untagged = liveByTag[nil], !place.isOptional(Bytes(tag.key)) else { return }
        // An element that has lost its tag is paired with no recorded one, so its other fields must show what it is.
        let keysWithTag = untagged.allKeys.union([Bytes(tag.key)])
        let isRecordedType = recorded.variants.contains { $0.shape.samples.allKeys == keysWithTag }
        let evidence = isRecordedType && !isStream ? .tagLost : evidenceOfPartialLoss(from: recorded)
        note(Change(place.field.appending(.key(tag.key)), .missing, because: evidence, count: untagged.count))
    }

    private mutating func compareFields(
        _ recorded: Shape, _ live: [JSONValue], at place: Place, into findings: ShapeFindings
    ) {
        let fields = recorded.fields
        let recordedKeys = Set(fields.map(\.key))
        let columns = Columns(live)
        let newKeys = columns.keys.filter { !recordedKeys.contains($0) }
        let unused = ModelOutput.unusedKeys(old: recorded.samples, new: live)
        for key in recordedKeys.union(newKeys) where place.isOptional(key) { findings.excuses[key] = .optionalByRule }
        for key in unused { findings.excuses[key] = .otherChatPart }
        var added = newKeys.filter { !place.isOptional($0) }

        for (key, field) in fields where !unused.contains(key) {
            let inner = place.advanced(by: .key(key.string))
            let missingCount = live.count - columns[key].count
            var liveKey = key
            // A client reads a field that was only ever null as an optional, and so does not miss it.
            let mayBeMissed = field.kinds != [.null] && !inner.optional.isNamed
            if mayBeMissed, missingCount == live.count {
                let renamed = added.prefix(RenameDetection.mostCandidates).firstIndex { candidate in
                    RenameDetection.isRename(key, field.samples, candidate, columns[candidate])
                }
                if let renamed {
                    liveKey = added.remove(at: renamed)
                    findings.renames[liveKey] = key
                    let count = columns[liveKey].count
                    findings.keyChanges[key] = note(
                        Change(inner.field, .renamed, because: .fieldRenamed, new: liveKey.string, count: count))
                } else {
                    findings.keyChanges[key] = note(removal(of: field, at: inner, liveCount: live.count))
                }
            } else if mayBeMissed, missingCount > 0, !field.mayBeAbsent {
                let evidence = evidenceOfPartialLoss(from: recorded)
                findings.keyChanges[key] = note(Change(inner.field, .missing, because: evidence, count: missingCount))
            }
            let ofField = findings.fields[liveKey] ?? ShapeFindings()
            findings.fields[liveKey] = ofField
            compare(field, columns[liveKey], at: inner, into: ofField)
        }
        for key in added {
            let field = place.field.appending(.key(key.string))
            let values = columns[key]
            findings.keyChanges[key] = note(
                Change(field, .added, because: .added, new: values.first?.shown, count: values.count))
        }
    }

    /// The change for a field that no live object has.
    private func removal(of field: Shape, at place: Place, liveCount: Int) -> Change {
        let sample = field.samples.first { $0.kind != .null }?.shown
        guard field.mayBeAbsent else {
            return Change(place.field, .removed, because: .fieldLost, old: sample, count: liveCount)
        }
        let evidence: Evidence = isStream ? .fieldLost : .recordedAsOptional
        return Change(place.field, .removed, because: evidence, old: sample, count: field.samples.count)
    }
}

extension Shape {
    /// The children that have a name.
    fileprivate var fields: [(key: Bytes, shape: Shape)] {
        children.compactMap { child in
            guard case .key(let key) = child.step else { return nil }
            return (Bytes(key), child.shape)
        }
    }
}
