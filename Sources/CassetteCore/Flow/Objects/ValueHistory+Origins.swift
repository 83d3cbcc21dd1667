/// Tells where the values of a request came from.
extension ValueHistory {
    /// What is known about a request as a whole.
    struct Request {
        let subject: RequestSubject
        let creation: RequestSubject.Creation
        /// The values of its path.
        let addressed: [ValueUse]

        /// Whether its path leads to, or through, something that an earlier write made.
        var isToOwnRecord: Bool { addressed.contains(where: \.origin.isMade) }
    }

    func uses(among mentions: [Mention], subject: RequestSubject, creation: RequestSubject.Creation) -> [ValueUse] {
        let uses = mentions.map { ValueUse(mention: $0, origin: origin(of: $0, in: subject)) }
        let request = Request(
            subject: subject, creation: creation, addressed: uses.filter { $0.mention.field.part == .path })
        return uses.map { ValueUse(mention: $0.mention, origin: origin(of: $0, consideringAllOf: request)) }
    }

    /// The origin that the value has by itself.
    private func origin(of use: Mention, in subject: RequestSubject) -> ValueOrigin {
        let seen = sightings(of: use)
        if isCredential(use, seenAt: seen, in: subject) { return .credential }
        let candidates = seen.filter { Self.mayBeID(use, seenAt: $0.mention) }
        if candidates.isEmpty { return .constant }

        let related = Self.related(to: use, among: candidates)
        if let first = related.first, !first.isChosenByClient, first.isHiddenKey(for: use, in: subject) {
            return .made([first])
        }
        let created = related.compactMap { $0.asCreate(of: use, in: subject) }
        let firstUse = firstUses[use.value]?.first { use.isDistinctive || use.isAboutSameThing(as: $0.use.mention) }
        let firstIndex = min(firstUse?.index ?? Int.max, related.first?.index ?? Int.max)

        if let last = created.last {
            // The API may have changed the name that the client chose, and then only a read shows it.
            if last.isImplied, related.count > created.count { return .shown(related) }
            // Something that was known before a write was not made by it, unless the API says so.
            if last.creation == .certain || created[0].index == firstIndex {
                return .made(Self.mostTelling(created.filter { $0.index == last.index }, for: use))
            }
        }
        if let firstUse, firstUse.index == firstIndex {
            // The client sent it before any answer had it under a related name.
            guard case .constant = firstUse.use.origin else { return .unclear(firstUse.use.origin.sightings + related) }
            return created.isEmpty ? .constant : .shown(created)
        }
        if !related.isEmpty { return .shown(notingUnidentifiedCreate(in: related)) }

        // A word in a path is most often a part of the route, so a link that has it elsewhere says nothing.
        let isWord = !use.hasDigit
        let unrelated = candidates.filter { !isWord || $0.mention.role == .id || $0.mention.role == .handle }
        return unrelated.isEmpty ? .constant : .unclear(notingUnidentifiedCreate(in: unrelated))
    }

    /// The origin once it is known which record the request goes to.
    private func origin(of use: ValueUse, consideringAllOf request: Request) -> ValueOrigin {
        if use.origin.isMade { return use.origin }
        if Self.isValidator(use.mention, seenAt: sightings(of: use.mention), in: request) { return .credential }
        if let own = Self.ownField(use, of: request.addressed) { return .made([own]) }
        guard case .unclear(let candidates) = use.origin, !use.mention.isNamedAsID else { return use.origin }
        let isChance = candidates.allSatisfy { Self.isEqualByChance(use.mention, to: $0, in: request) }
        return isChance ? .constant : use.origin
    }

    private func sightings(of use: Mention) -> [Sighting] {
        // A small amount is no id whatever it equals, and thousands of answers may have it.
        if use.role == .measure, use.field.part == .body, use.value.count < Words.shortestDistinctive { return [] }
        let picksObject = use.isNamedAsID || use.field.part == .query
        return sightings[use.value, default: []].filter { picksObject || !$0.isChosenByClient }
    }

    /// The sightings whose place is about the same thing. A long value needs no such place.
    private static func related(to use: Mention, among candidates: [Sighting]) -> [Sighting] {
        if use.isDistinctive { return candidates }
        let related = candidates.filter { use.isAboutSameThing(as: $0.mention) }
        if related.isEmpty, use.value.count >= Words.shortestDistinctive { return candidates }
        return related
    }

    /// An id that first shows after a create that gave none may be the new thing's. The next such id may be anyone's, so
    /// only marks can tell that it is the client's again. A long id is suspected only among things of the create's kind.
    private func notingUnidentifiedCreate(in sightings: [Sighting]) -> [Sighting] {
        guard var first = sightings.first, sightings.allSatisfy(\.marks.isEmpty) else { return sightings }
        let create = unidentifiedCreates.last { index, kind in
            index < first.index && (!first.mention.isDistinctive || kind == first.subject.kind)
        }
        first.unidentifiedCreate = create?.index
        return [first] + sightings.dropFirst()
    }

    /// A client may send a whole record back to its own URL, with the fields that the API filled in when it made it.
    private static func ownField(_ use: ValueUse, of addressed: [ValueUse]) -> Sighting? {
        guard case .shown(let sightings) = use.origin, let first = sightings.first, use.mention.field.part == .body,
            let record = addressed.first(where: \.mention.endsPath), case .made(let made) = record.origin,
            first.index == made[0].index, !first.mention.isInList, first.mention.words == use.mention.words
        else { return nil }
        return first
    }

    /// Whether a short value that is not named as an id has nothing to do with an equal one under another name.
    private static func isEqualByChance(_ use: Mention, to source: Sighting, in request: Request) -> Bool {
        // In `PATCH /notes/1 {"color": 1}`, the path already accounts for the note.
        let isInPath = request.addressed.contains { segment in
            segment.mention.value == use.value && segment.mention.isAboutSameThing(as: source.mention)
        }
        if isInPath { return true }
        // The `status` of the client's own task is not the id of another task that a list showed.
        guard use.field.part == .body, !use.isInList, let kind = request.subject.kind else { return false }
        let describesOwnRecord = request.creation == .certain || request.isToOwnRecord && request.subject.isUpdate
        return describesOwnRecord && source.creation == .none && source.mention.kinds.contains(kind)
    }

    /// An answer may have one value as its `id` and as its `number`. A link shows which of them belongs in a path.
    private static func mostTelling(_ sightings: [Sighting], for use: Mention) -> [Sighting] {
        let alike = sightings.filter { $0.mention.role == use.role && $0.mention.words.last == use.words.last }
        if !alike.isEmpty { return alike }
        let named = sightings.filter(\.mention.isNamedAsID)
        return named.isEmpty ? sightings : named
    }

    /// Whether a value in a request may be the id that a response had, and is not plainly an amount or a word.
    private static func mayBeID(_ use: Mention, seenAt source: Mention) -> Bool {
        let isProse = use.value.contains(where: \.isSpace) && Timestamp.whole(use.value) == nil
        if isProse, !use.isNamedAsID { return false }
        if use.isDistinctive { return use.role != .measure || !use.isInteger }
        guard use.role != .measure, source.role != .measure else { return false }
        if use.isNamedAsID { return true }
        if source.isNamedAsID { return use.hasDigit || source.role != .segment }
        return use.hasDigit && use.value.allSatisfy(\.isWord) && use.isAboutSameThing(as: source)
    }
}
