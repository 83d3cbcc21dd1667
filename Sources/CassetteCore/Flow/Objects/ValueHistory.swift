/// What a cassette's requests and responses have held up to some point. It tells where the next request's values are
/// from.
struct ValueHistory {
    typealias Use = ValueOrigins.Use

    /// By value, the places in responses that had it. An echo of the request is none.
    private(set) var sightings: [Bytes: [Sighting]] = [:]
    /// By value, its first use for each thing.
    private(set) var firstUses: [Bytes: [(index: Int, use: Use)]] = [:]
    /// By value, the names under which creates have sent it.
    private var markNames: [Bytes: Set<[String]>] = [:]

    /// Adds the values of a request that the API accepted.
    /// - Parameter areMarks: Whether the request made something, which will then show these values.
    mutating func add(_ uses: [Use], at index: Int, areMarks: Bool) {
        for use in uses {
            let mention = use.mention
            if case .credential = use.origin { continue }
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
        answer: [Mention], to sent: [Use], at index: Int, subject: RequestSubject, creation: RequestSubject.Creation
    ) -> Set<Bytes> {
        let thing = creation == .none ? nil : CreatedThing(answer: answer, to: subject)
        let sentByValue = Dictionary(grouping: sent, by: \.mention.value)
        let marks = answer.filter { $0.field.part == .body && markNames[$0.value]?.contains($0.words) == true }
        let marksByObject = Dictionary(grouping: marks) { Array($0.field.steps.dropLast()) }
        var repeated: Set<Bytes> = []
        var others: Set<Bytes> = []
        for mention in answer {
            var sighting = Sighting(index: index, mention: mention)
            if mention.field.part == .body {
                sighting.marks = marksByObject[Array(mention.field.steps.dropLast())] ?? []
            }
            if thing?.isIdentified(by: mention) == true {
                sighting.creation = creation
                if mention.role != .segment { sighting.mention.belong(to: subject) }
            } else if creation == .certain || creation == .likely, mention.isInList, mention.role == .id,
                mention.words.count == 1, Self.isElement(markedBy: sighting.marks, sentIn: sent, creation: creation)
            {
                sighting.marks = sighting.marks.filter { sentByValue[$0.value] != nil }
                sighting.creation = creation
            }
            let echoed = sentByValue[mention.value]?.first { use in
                mention.isDistinctive || use.mention.isAboutSameThing(as: mention)
            }
            if let echoed, mention.field.part != .cookie, !Self.isNew(sighting, despite: echoed) {
                guard sighting.creation != .none, case .constant = echoed.origin, echoed.mention.field.part != .path
                else { continue }
                sighting.isChosenByClient = true
            }
            let wasMade = sightings[mention.value]?.contains { earlier in
                earlier.index < index && earlier.creation != .none && earlier.mention.isNamedAsID
                    && (mention.isDistinctive || earlier.mention.isAboutSameThing(as: mention))
            }
            if wasMade == true, sighting.creation == .none {
                repeated.insert(mention.value)
            } else {
                others.insert(mention.value)
            }
            sightings[mention.value, default: []].append(sighting)
        }
        if creation != .none { addChosenNames(in: sent, missingFrom: answer, at: index, subject, creation) }
        return repeated.subtracting(others)
    }

    /// The name that a create sent stands for the new thing, also if the answer does not repeat it.
    private mutating func addChosenNames(
        in sent: [Use], missingFrom answer: [Mention], at index: Int, _ subject: RequestSubject,
        _ creation: RequestSubject.Creation
    ) {
        guard let kind = subject.kind else { return }
        for use in sent {
            let name = use.mention
            guard case .constant = use.origin, name.role == .id || name.role == .handle, name.kinds.contains(kind),
                name.words.first != "parent", !answer.contains(where: { $0.value == name.value })
            else { continue }
            sightings[name.value, default: []].append(
                Sighting(index: index, mention: name, creation: creation, isChosenByClient: true, isImplied: true))
        }
    }

    /// Whether a create's id only happens to equal a value of its request, as a parent's id or a number may.
    private static func isNew(_ sighting: Sighting, despite echoed: Use) -> Bool {
        sighting.creation != .none && sighting.mention.role == .id && !sighting.mention.isDistinctive
            && echoed.mention.role != .segment && echoed.mention.words != sighting.mention.words
    }

    /// Whether an element of a create's answer holds what the request sent. A search's results do too, so without a 201
    /// the request must have sent a list as well.
    private static func isElement(markedBy marks: [Mention], sentIn sent: [Use], creation: RequestSubject.Creation)
        -> Bool
    {
        sent.contains { use in
            (creation == .certain || use.mention.isInList)
                && marks.contains { $0.value == use.mention.value && $0.words == use.mention.words }
        }
    }
}
