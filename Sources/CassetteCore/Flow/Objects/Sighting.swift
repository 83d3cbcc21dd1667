/// A value in a recorded response, from which a later request may have taken it.
struct Sighting {
    /// The index of the interaction.
    let index: Int
    var mention: Mention
    /// Whether this response's request made the thing that the value identifies.
    var creation: RequestSubject.Creation = .none
    /// Whether the client chose the value itself, as the name of what it made.
    var isChosenByClient: Bool = false
    /// Whether the answer only accepts a name that the client chose, and does not repeat it.
    var isImplied: Bool = false
    /// The fields beside it that hold what a create sent, such as a name. They tell the client's own record from a
    /// stranger's that has the same id or the same position.
    var marks: [Mention] = []

    /// Whether a live response has the same value in the same field, on a record with the same marks.
    func isShownAgain(among live: [Mention]) -> Bool {
        isImplied || candidates(among: live).contains { $0.value == mention.value && hasMarks($0, among: live) }
    }

    /// The values that a live response has in its place. An element of a list is found by its marks.
    func counterparts(among live: [Mention]) -> Set<Bytes> {
        guard !isImplied else { return [mention.value] }
        let found = candidates(among: live).filter { candidate in
            mention.isInList ? hasMarks(candidate, among: live) : candidate.position == mention.position
        }
        return Set(found.map(\.value))
    }

    private func candidates(among live: [Mention]) -> [Mention] {
        let position = mention.position.general
        return live.filter { candidate in
            candidate.position.general == position && (mention.role != .segment || candidate.kinds == mention.kinds)
        }
    }

    private func hasMarks(_ candidate: Mention, among live: [Mention]) -> Bool {
        marks.allSatisfy { mark in
            live.contains { $0.value == mark.value && $0.words == mark.words && $0.isSibling(of: candidate) }
        }
    }
}

/// Tells which values in the answer to a create identify the new thing, and not one that it refers to, as its owner.
struct CreatedThing {
    private let subject: RequestSubject
    /// The ids that are least deep in the body.
    private let topIDs: [Mention]
    private let hasLocation: Bool

    init(answer: [Mention], to subject: RequestSubject) {
        self.subject = subject
        let ids = answer.filter { $0.role == .id && $0.field.part == .body && $0.position.word == nil }
        let plainIDs = ids.filter { $0.words.count == 1 }
        let candidates = plainIDs.isEmpty ? ids : plainIDs
        let depth = candidates.map(\.field.keys.count).min()
        topIDs = candidates.filter { $0.field.keys.count == depth }
        hasLocation = answer.contains { $0.field.part == .header && $0.field.name == "location" }
    }

    func isIdentified(by mention: Mention) -> Bool {
        guard mention.role != .measure, !mention.isInList else { return false }
        let isOfSubject = subject.kind.map(mention.kinds.contains) ?? false
        let isAtTop = mention.field.keys.count <= topIDs.first?.field.keys.count ?? Int.max
        let keys = mention.field.keys.map(Words.folded)
        let isOwnLink = keys.contains("self") || isAtTop && NameMeaning.ownLinks.contains(keys.last ?? "url")
        if mention.role == .segment {
            if isOwnLink { return isOfSubject || mention.endsPath }
            // A name such as `users/7` stands where an id would. A link to another user may stand anywhere else.
            let lastWord = NameMeaning.words(of: mention.field.name ?? "").last ?? ""
            return isOfSubject && isAtTop && keys.last == lastWord
                && (NameMeaning.ids.contains(lastWord) || NameMeaning.handles.contains(lastWord))
        }
        if isOwnLink, mention.position.word == nil { return true }
        if mention.isInHeader { return isOfSubject }
        guard let topID = topIDs.first else {
            let isHandle = mention.role == .handle && mention.words.count == 1
            return isOfSubject
                || mention.field.keys.count <= 2 && (isHandle || !hasLocation && mention.role == .unknown)
        }
        guard isAtTop, mention.words.first != "parent" else { return false }
        if isOfSubject { return true }
        guard topIDs.count == 1, mention.isSibling(of: topID), topID.words.count == 1 || !hasLocation else {
            return false
        }
        return mention.position == topID.position || mention.isNamedAsID && mention.words.count == 1
    }
}
