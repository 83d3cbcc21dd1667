/// Tells where the values of a request came from.
extension ValueHistory {
    func uses(among mentions: [Mention]) -> [Use] {
        let uses = mentions.map { Use(mention: $0, origin: origin(of: $0)) }
        let addressed = uses.filter { $0.mention.field.part == .path }
        return uses.map { use in
            if let own = Self.ownField(use, of: addressed) { return Use(mention: use.mention, origin: .made([own])) }
            // In `PATCH /notes/1 {"color": 1}`, the path already accounts for the note.
            guard case .unclear(let candidates) = use.origin, !use.mention.isNamedAsID else { return use }
            let isAccountedFor = candidates.allSatisfy { candidate in
                addressed.contains {
                    $0.mention.value == use.mention.value && $0.mention.isAboutSameThing(as: candidate.mention)
                }
            }
            return isAccountedFor ? Use(mention: use.mention, origin: .constant) : use
        }
    }

    /// A client may send a whole record back to its own URL, with the fields that the API filled in when it made it.
    private static func ownField(_ use: Use, of addressed: [Use]) -> Sighting? {
        guard case .shown(let sightings) = use.origin, let first = sightings.first, use.mention.field.part == .body,
            let record = addressed.first(where: \.mention.endsPath), case .made(let made) = record.origin,
            first.index == made[0].index, !first.mention.isInList, first.mention.words == use.mention.words
        else { return nil }
        return first
    }

    private func origin(of use: Mention) -> ValueOrigin {
        let all = (sightings[use.value] ?? []).filter { !$0.isChosenByClient || Self.addresses(use) }
        if Self.isCredential(use, seenAt: all) { return .credential }
        let candidates = all.filter { Self.mayBeID(use, seenAt: $0.mention) }
        guard !candidates.isEmpty else { return .constant }
        let firstUse = firstUses[use.value]?.first { use.isDistinctive || use.isAboutSameThing(as: $0.use.mention) }
        var related = candidates.filter { use.isDistinctive || use.isAboutSameThing(as: $0.mention) }
        if related.isEmpty, use.value.count >= Words.shortestDistinctive { related = candidates }

        let firstIndex = min(firstUse?.index ?? Int.max, related.first?.index ?? Int.max)
        let created = related.filter { Self.isCreated($0, for: use) }
        // The API may have changed the name that the client chose, and then only a read shows it.
        if created.last?.isImplied == true, related.count > created.count { return .shown(related) }
        // Something that was known before a write was not made by it, unless the API says so.
        if let last = created.last, last.creation == .certain || created[0].index == firstIndex {
            return .made(Self.mostTelling(created.filter { $0.index == last.index }, for: use))
        }
        if let firstUse, firstUse.index == firstIndex {
            if case .constant = firstUse.use.origin { return created.isEmpty ? .constant : .shown(created) }
            return .unclear(firstUse.use.origin.sightings + related)
        }
        if !related.isEmpty { return .shown(related) }
        // A word in a path is most often a part of the route, so a link that has it elsewhere says nothing.
        let isWord = !use.value.contains(where: \.isDigit)
        let unrelated = candidates.filter { !isWord || $0.mention.role == .id || $0.mention.role == .handle }
        return unrelated.isEmpty ? .constant : .unclear(unrelated)
    }

    private static func addresses(_ use: Mention) -> Bool { use.isNamedAsID || use.field.part == .query }

    private static func isCreated(_ sighting: Sighting, for use: Mention) -> Bool {
        guard sighting.creation == .possible else { return sighting.creation != .none }
        return use.isAboutSameThing(as: sighting.mention)
    }

    /// An answer may have one value as its `id` and as its `number`. A link shows which of them belongs in a path.
    private static func mostTelling(_ sightings: [Sighting], for use: Mention) -> [Sighting] {
        let alike = sightings.filter { $0.mention.role == use.role && $0.mention.words.last == use.words.last }
        let named = sightings.filter(\.mention.isNamedAsID)
        return [alike, named].first { !$0.isEmpty } ?? sightings
    }

    private static func isCredential(_ use: Mention, seenAt sightings: [Sighting]) -> Bool {
        let isSecret = Placeholder.occurs(in: use.value)
        if use.field.part == .cookie || use.isInHeader && (isSecret || use.field.name?.hasPrefix("if-") == true) {
            return true
        }
        if use.isInHeader, use.role == .credential { return true }
        if !use.isNamedAsID, !use.isInteger, Timestamp.whole(use.value) != nil { return true }
        // One of a list of tokens is an object like any other, as when the client revokes it.
        guard use.role != .segment, !sightings.contains(where: \.mention.isInList) else { return false }
        if isSecret { return true }
        // In `{"version": 7}` it may be the id that `POST /versions` gave.
        if sightings.contains(where: { $0.mention.role == .id && use.isAboutSameThing(as: $0.mention) }) {
            return false
        }
        if use.role == .credential { return true }
        guard use.role != .id, let source = sightings.first?.mention, use.isDistinctive else {
            return false
        }
        let isOAuthCode = source.field.name == "location" && source.words == ["code"]
        return source.role == .credential || source.field.part == .cookie || isOAuthCode
    }

    /// Whether a value in a request may be the id that a response had, and is not plainly an amount or a word.
    private static func mayBeID(_ use: Mention, seenAt source: Mention) -> Bool {
        guard use.isNamedAsID || !use.value.contains(where: \.isSpace) else { return false }
        if use.isDistinctive { return use.role != .measure || !use.isInteger }
        guard use.role != .measure, source.role != .measure else { return false }
        if use.isNamedAsID { return true }
        let hasDigit = use.value.contains(where: \.isDigit)
        if source.isNamedAsID { return hasDigit || source.role != .segment }
        return hasDigit && use.value.allSatisfy(\.isWord) && use.isAboutSameThing(as: source)
    }
}
