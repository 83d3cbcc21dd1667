extension SecretSetBuilder {
    /// Makes each live value secret that stands where a recorded interaction has a placeholder, even if nothing else
    /// says so.
    /// - Parameter isSameRequest: Whether the live interaction is another recording of the old one. Its values then
    ///   take the old placeholders.
    package func adopt(from untypedOld: Interaction, for untypedLive: Interaction, isSameRequest: Bool = true) {
        let old = rules.typed(untypedOld)
        let live = rules.typed(untypedLive)
        let keep = FieldSet(rules[.keep], for: old.request)
        adopt(from: old.request.opening, for: live.request.opening, keep: keep, isSameRequest: isSameRequest)
        for (before, after) in zip(old.request.messages, live.request.messages) {
            adopt(
                from: before.asRequest(in: old.request), for: after.asRequest(in: live.request), keep: keep,
                isSameRequest: isSameRequest)
        }
        if let before = old.response, let after = live.response {
            adopt(from: before, for: after, keep: keep, isSameRequest: isSameRequest)
        }
    }

    /// Makes `value` a secret with that placeholder, unless it has one.
    package func adopt(_ name: String, for value: Bytes) {
        guard let number = remember(value, name: name, field: nil, reason: .recordedPlaceholder),
            secrets[number].placeholder == nil
        else { return }
        give(name, to: number)
    }

    private func adopt<Message: HTTPMessage>(from old: Message, for live: Message, keep: FieldSet, isSameRequest: Bool)
    {
        guard old.containsText(where: Placeholder.occursPlainOrInBase64) else { return }
        var templates = FieldValueQueues(old, keyedBy: \.withoutFirstIndices) {
            !$0.holdsDocument && Placeholder.occursPlainOrInBase64(in: $0.raw)
        }
        let keys = RedactedKeys(old)
        let splitFields = adoptAcrossEvents(from: old, for: live, keep: keep)
        let lists = RedactedLists(old)
        var newInLists: [FieldValue] = []
        var shiftedLists: Set<FieldPath> = []
        func take(_ value: Bytes, as name: String, in leaf: FieldValue) -> Int? {
            let isWord = leaf.field.part == .path && !isSameRequest && !Words.looksGenerated(value)
            guard !keptValues.contains(value), !keep.covers(leaf.field), !name.hasSuffix(SecretSet.base64Suffix),
                !isWord
            else { return nil }
            // An ordinary value that has come to stand there is hidden, but is not replaced all over the cassette.
            let isDoubtful = value == leaf.value && !Words.looksGenerated(value) && leaf.field.part != .path
            return remember(
                local: value, name: name, field: leaf.field, reason: .recordedPlaceholder, isDoubtful: isDoubtful)
        }
        live.forEachFieldValue { leaf in
            if let (name, key) = keys.secret(in: leaf.field), !keep.covers(leaf.field) { adopt(name, for: key) }
            guard !leaf.isLiteral || leaf.isNumber,
                splitFields.isEmpty || !splitFields.contains(JoinedEvents.field(of: leaf))
            else { return }
            let list = lists.byField[leaf.field.withoutIndices]
            let wasPlain = list?.plainValues.contains(leaf.value) == true
            guard let template = templates.next(for: leaf.field) else {
                if list != nil, !wasPlain { newInLists.append(leaf) }
                return
            }
            if wasPlain { shiftedLists.insert(leaf.field.withoutIndices) }
            for (name, value) in Placeholder.locate(template.value, in: leaf.value) where !wasPlain {
                let known = numbers[SecretPatterns.secretPart(of: value)]
                guard let number = take(value, as: name, in: leaf) ?? known else { continue }
                if isSameRequest, secrets[number].placeholder == nil { give(name, to: number) }
            }
        }
        // A secret may have moved to another element of its list, or a further element may have one.
        for leaf in newInLists {
            guard let list = lists.byField[leaf.field.withoutIndices],
                list.plainValues.isEmpty || shiftedLists.contains(leaf.field.withoutIndices)
            else { continue }
            _ = take(leaf.value, as: leaf.field.name ?? list.name, in: leaf)
        }
    }

    /// Adopts the secrets that a stream sends in pieces.
    /// - Returns: The fields in which it found them.
    private func adoptAcrossEvents(from old: some HTTPMessage, for live: some HTTPMessage, keep: FieldSet) -> Set<
        FieldPath
    > {
        var fields: Set<FieldPath> = []
        let liveTexts = Dictionary(JoinedEvents.all(in: live).map { ($0.field, $0.text) }) { first, _ in first }
        for joined in JoinedEvents.all(in: old) where !keep.covers(joined.field) {
            guard let text = liveTexts[joined.field], Placeholder.occurs(in: joined.text),
                joined.pieces.count(where: { Placeholder.occurs(in: $0.bytes) }) < joined.pieces.count,
                let found = Placeholder.fillings(of: joined.text, in: text),
                found.allSatisfy({ $0.value.count >= Words.shortestDistinctive && Words.looksGenerated($0.value) })
            else { continue }
            for (name, value) in found { adopt(name, for: value) }
            fields.insert(joined.field)
        }
        return fields
    }
}
