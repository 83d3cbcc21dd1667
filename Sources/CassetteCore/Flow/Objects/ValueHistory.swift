/// What a cassette's requests and responses have held up to some point. It tells where the next request's values are
/// from.
struct ValueHistory {
    /// By value, the places in responses that had it. An echo of the request is none.
    private(set) var sightings: [Bytes: [Sighting]] = [:]
    /// By value, its first use for each thing.
    private(set) var firstUses: [Bytes: [(index: Int, use: ValueUse)]] = [:]
    /// The values with which the client has said who it is.
    private(set) var ownCredentials: Set<Bytes> = []
    /// The creates whose answers gave no id, with the kind of thing that each made.
    private(set) var unidentifiedCreates: [(index: Int, kind: String?)] = []
    /// By value, the names under which creates have sent it.
    private var markNames: [Bytes: Set<[String]>] = [:]

    /// Adds the values of a request that the API accepted.
    /// - Parameter areMarks: Whether the request made something, which will then show these values.
    mutating func add(_ uses: [ValueUse], at index: Int, areMarks: Bool) {
        for use in uses {
            let mention = use.mention
            if case .credential = use.origin {
                let isClientsOwn = sightings[mention.value] == nil || mention.field.name == "authorization"
                if mention.isSecret, isClientsOwn { ownCredentials.insert(mention.value) }
                continue
            }
            if areMarks, case .constant = use.origin, mention.field.part == .body, mention.position.word == nil {
                markNames[mention.value, default: []].insert(mention.words)
            }
            let isKnown = firstUses[mention.value]?.contains {
                $0.use.mention.kinds == mention.kinds && $0.use.mention.collection == mention.collection
            }
            if isKnown != true { firstUses[mention.value, default: []].append((index, use)) }
        }
    }

    /// Adds the values of a response.
    /// - Returns: Those that only show again what an earlier write made.
    mutating func add(
        answer: [Mention], to sent: [ValueUse], at index: Int, subject: RequestSubject,
        creation: RequestSubject.Creation
    ) -> Set<Bytes> {
        var thing: CreatedThing?
        if creation != .none {
            let constants = sent.filter(\.origin.isConstant).map(\.mention)
            thing = CreatedThing(answer: answer, constants: constants, subject: subject, creation: creation)
        }
        let sentByValue = Dictionary(grouping: sent, by: \.mention.value)
        let marks = marksByRecord(in: answer)
        var repeated: Set<Bytes> = []
        var others: Set<Bytes> = []
        var givesID = false
        for mention in answer {
            var sighting = Sighting(index: index, subject: subject, mention: mention)
            if let record = mention.record { sighting.marks = marks[record] ?? [] }
            if let thing, thing.isIdentified(by: mention) {
                sighting.creation = creation
                sighting.echoes = thing.echoes.filter { $0.value != mention.value }
                if mention.role != .segment { sighting.mention.belong(to: subject) }
            } else if Self.isNewElement(sighting, sentIn: sent, creation: creation) {
                sighting.marks = sighting.marks.filter { sentByValue[$0.value] != nil }
                sighting.creation = creation
            }
            if let thing, mention.isSecret, creation == .certain || subject.hasMakingVerb {
                sighting.isHiddenFieldOfNewThing = thing.hasOwnField(mention)
            }
            let echoed = sentByValue[mention.value]?.first { use in
                mention.isDistinctive || use.mention.isAboutSameThing(as: mention) || Self.isRouteWord(mention, of: use)
            }
            if let echoed, mention.field.part != .cookie, !Self.isNew(sighting, despite: echoed) {
                guard sighting.creation != .none, echoed.origin.isConstant, echoed.mention.field.part != .path else {
                    continue
                }
                sighting.isChosenByClient = true
            }
            if sighting.creation == .none, wasMade(mention, before: index) {
                repeated.insert(mention.value)
            } else {
                others.insert(mention.value)
            }
            // A redirect to the list ends in a word, which is no id.
            let isID = mention.role == .id || mention.isNamedAsID && mention.hasDigit
            if sighting.creation != .none, isID { givesID = true }
            sightings[mention.value, default: []].append(sighting)
        }
        if creation != .none {
            addChosenNames(in: sent, missingFrom: answer, at: index, subject, creation)
            if !givesID, !subject.isLogin { unidentifiedCreates.append((index, subject.kind)) }
        }
        return repeated.subtracting(others)
    }

    /// The fields that show what a create sent, by the steps to each object or element that holds them at any depth.
    private func marksByRecord(in answer: [Mention]) -> [[FieldPath.Step]: [Mention]] {
        var marks: [[FieldPath.Step]: [Mention]] = [:]
        for mention in answer where markNames[mention.value]?.contains(mention.words) == true {
            guard let record = mention.record else { continue }
            // A mark in a list belongs to its own element, and not to what holds the list.
            let shallowest = mention.isInList ? record.count : 0
            for depth in shallowest..<max(shallowest, mention.field.steps.count) {
                marks[Array(mention.field.steps.prefix(depth)), default: []].append(mention)
            }
        }
        return marks
    }

    /// Whether an earlier write made what the value identifies. A cookie always follows the latest answer.
    private func wasMade(_ mention: Mention, before index: Int) -> Bool {
        guard mention.field.part != .cookie else { return false }
        return sightings[mention.value, default: []].contains { earlier in
            guard earlier.index < index, earlier.creation != .none else { return false }
            guard earlier.mention.isNamedAsID else { return mention.isDistinctive && !earlier.subject.isLogin }
            return mention.isDistinctive || earlier.mention.isAboutSameThing(as: mention)
        }
    }

    /// The name that a create sent stands for the new thing, also if the answer does not repeat it.
    private mutating func addChosenNames(
        in sent: [ValueUse], missingFrom answer: [Mention], at index: Int, _ subject: RequestSubject,
        _ creation: RequestSubject.Creation
    ) {
        guard let kind = subject.kind else { return }
        for use in sent {
            let name = use.mention
            guard case .constant = use.origin, name.role == .id || name.role == .handle, name.kinds.contains(kind),
                name.words.first != "parent", !answer.contains(where: { $0.value == name.value })
            else { continue }
            sightings[name.value, default: []].append(
                Sighting(
                    index: index, subject: subject, mention: name, creation: creation, isChosenByClient: true,
                    isImplied: true))
        }
    }

    /// Whether a word in a link is one that the client had put into its own path, as `users` is in the links that
    /// `/search/users` gives.
    private static func isRouteWord(_ mention: Mention, of use: ValueUse) -> Bool {
        let areSegments = mention.role == .segment && use.mention.role == .segment
        return areSegments && use.origin.isConstant && !mention.endsPath && !mention.hasDigit
    }

    /// Whether a create's id only happens to equal a value of its request, as a parent's id or a number may.
    private static func isNew(_ sighting: Sighting, despite echoed: ValueUse) -> Bool {
        sighting.creation != .none && sighting.mention.role == .id && !sighting.mention.isDistinctive
            && echoed.mention.role != .segment && echoed.mention.words != sighting.mention.words
    }

    /// Whether it is the id of an element of a create's answer that holds what the request sent. A search's results do
    /// too, so without a 201 the request must have sent a list as well.
    private static func isNewElement(_ sighting: Sighting, sentIn sent: [ValueUse], creation: RequestSubject.Creation)
        -> Bool
    {
        let id = sighting.mention
        guard creation == .certain || creation == .likely, id.isInList, id.role == .id, id.words.count == 1 else {
            return false
        }
        // In `[{"name": "a", "owner": {"id": 7}}]`, the id is another thing's.
        guard id.record?.count == id.field.steps.count - 1 else { return false }
        return sent.contains { use in
            (creation == .certain || use.mention.isInList)
                && sighting.marks.contains { $0.value == use.mention.value && $0.words == use.mention.words }
        }
    }
}
