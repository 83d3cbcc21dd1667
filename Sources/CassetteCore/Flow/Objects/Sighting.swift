/// A value in a recorded response, from which a later request may have taken it.
package struct Sighting {
    /// The index of the interaction.
    package let index: Int
    let subject: RequestSubject
    package var mention: Mention
    /// Whether this response's request made the thing that the value identifies.
    var creation: RequestSubject.Creation = .none
    /// Whether the client chose the value itself, as the name of what it made.
    var isChosenByClient: Bool = false
    /// Whether the answer only accepts a name that the client chose, and does not repeat it.
    package var isImplied: Bool = false
    /// The fields of its record that hold what a create sent, such as a name. They tell the client's own record from a
    /// stranger's that has the same id or the same position.
    var marks: [Mention] = []
    /// The fields of a create's answer that show what its request sent. A live answer must show one of them too.
    var echoes: [Mention] = []
    /// An earlier create that gave no id, if this may be the id of what it made, and there are no marks to tell.
    package var unidentifiedCreate: Int?
    /// Whether it is a hidden value among the new thing's own fields, in the answer to a request that surely made it.
    var isHiddenFieldOfNewThing: Bool = false

    /// Whether a later request picks the new thing by this hidden field. In a request about another kind of thing, the
    /// value may stand for that one, as an owner's address does.
    func isHiddenKey(for use: Mention, in later: RequestSubject) -> Bool {
        guard isHiddenFieldOfNewThing, subject.kind != nil else { return false }
        if use.role == .segment { return use.collection == subject.collection }
        return later.kind == subject.kind && use.words == mention.words
    }

    /// Returns the sighting if its request made the thing that a later request names, and else nil.
    ///
    /// Without a 201 or a verb that says so, a POST may have only read. Then the later request must take the value for
    /// the kind of thing that was posted, or the answer must show what was sent.
    func asCreate(of use: Mention, in later: RequestSubject) -> Sighting? {
        guard creation != .none else { return nil }
        let isSameThing = use.isAboutSameThing(as: mention)
        if creation == .possible, !isSameThing { return nil }
        let saysSo = creation == .certain || creation == .likely && (subject.hasMakingVerb || mention.isInLocation)
        var isSameKind = false
        if let kind = subject.kind { isSameKind = use.kinds.contains(kind) || isSameThing && later.kind == kind }
        if saysSo || isSameKind {
            var proven = self
            proven.echoes = []
            return proven
        }
        let showsWhatWasSent = !echoes.isEmpty || mention.isInList
        return showsWhatWasSent ? self : nil
    }

    /// Whether a live response has the same value in the same field, on a record with the same marks.
    package func isShownAgain(among live: [Mention]) -> Bool {
        isImplied || candidates(among: live).contains { $0.value == mention.value && hasMarks($0, among: live) }
    }

    /// The values that a live response has in its place. An element of a list is found by its marks.
    package func counterparts(among live: [Mention]) -> Set<Bytes> {
        guard !isImplied else { return [mention.value] }
        let isEchoed = echoes.contains { echo in
            live.contains { $0.position == echo.position && $0.value == echo.value }
        }
        guard echoes.isEmpty || isEchoed else { return [] }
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
            live.contains {
                $0.value == mark.value && $0.position.general == mark.position.general && $0.isInRecord(of: candidate)
            }
        }
    }
}
