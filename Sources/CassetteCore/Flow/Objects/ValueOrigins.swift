/// Where a value in a recorded request came from.
package enum ValueOrigin {
    /// The client had it before the API gave it.
    case constant
    /// It is a credential or a validator. It picks no object.
    case credential
    /// It identifies what an earlier write made. The sightings are all in that write's answer.
    case made([Sighting])
    /// The API showed it, as the id of something that was there already.
    case shown([Sighting])
    /// The API gave an equal value, but under an unrelated name. It may be that id, or a constant.
    case unclear([Sighting])

    var isConstant: Bool {
        if case .constant = self { return true }
        return false
    }

    package var isMade: Bool {
        if case .made = self { return true }
        return false
    }

    package var sightings: [Sighting] {
        switch self {
        case .constant, .credential: []
        case .made(let sightings), .shown(let sightings), .unclear(let sightings): sightings
        }
    }
}

/// The origin of each value in a cassette's writes, and of each value that its reads took from a write.
package struct ValueOrigins {
    package struct Use {
        package let mention: Mention
        package let origin: ValueOrigin
    }

    /// For each interaction, the values of its request that are not constants.
    package private(set) var uses: [Int: [Use]] = [:]
    /// For each interaction, the values of its response that a later request depends on.
    package private(set) var sources: [Int: Set<Bytes>] = [:]
    /// For each interaction, the values of its response that only show again what an earlier write made.
    package private(set) var repeats: [Int: Set<Bytes>] = [:]
    /// The indices of the creates whose answers gave no id.
    private(set) var unidentifiedCreates: Set<Int> = []

    package init(_ interactions: [Interaction]) {
        let writes = Set(interactions.indices.filter { !interactions[$0].isRead })
        guard !writes.isEmpty else { return }
        let wanted = Self.values(in: writes.map { interactions[$0] })
        var history = ValueHistory()
        for (index, interaction) in interactions.enumerated() {
            let reader = MentionReader(subject: RequestSubject(interaction.request), mayMatter: wanted.contains)
            var creation = RequestSubject.Creation.none
            if writes.contains(index), let status = interaction.response?.status {
                creation = reader.subject.creation(answeredWith: status)
            }
            let sent = history.uses(
                among: reader.all(in: interaction.request), subject: reader.subject, creation: creation)
            note(sent, at: index, isWrite: writes.contains(index))
            guard let response = interaction.response else { continue }
            // What a client says in a conversation may answer what the server said in it.
            let own = interaction.isConversation ? sent.filter { $0.mention.field.part != .body } : sent
            if response.status < 400 { history.add(own, at: index, areMarks: creation != .none) }
            let echoes = EchoesInWatch(at: index, in: interactions)
            let answer = reader.all(in: response).filter { !echoes.contains($0.value) }
            let repeated = history.add(answer: answer, to: own, at: index, subject: reader.subject, creation: creation)
            // The API may spell a UUID in capitals.
            let inCapitals = repeated.map { Bytes($0.string.uppercased()) }.filter { Mention.comparable($0) != $0 }
            if !repeated.isEmpty { repeats[index] = repeated.union(inCapitals) }
        }
        unidentifiedCreates = Set(history.unidentifiedCreates.map(\.index))
    }

    private mutating func note(_ sent: [Use], at index: Int, isWrite: Bool) {
        for use in sent {
            switch use.origin {
            case .constant: continue
            case .credential, .shown, .unclear: if !isWrite { continue }
            case .made: break
            }
            uses[index, default: []].append(use)
            for sighting in use.origin.sightings { sources[sighting.index, default: []].insert(use.mention.value) }
        }
    }

    private static func values(in writes: [Interaction]) -> Set<Bytes> {
        var values: Set<Bytes> = []
        func collect(_ value: Bytes) -> Bool {
            values.insert(value)
            return false
        }
        for write in writes {
            let reader = MentionReader(subject: RequestSubject(write.request), mayMatter: collect)
            _ = reader.all(in: write.request)
            if let response = write.response { _ = reader.all(in: response) }
        }
        return values
    }
}
