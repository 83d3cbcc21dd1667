/// The part of `ValueFlow`'s analysis that finds the record behind each value of a write, and behind each value that a
/// read took from a write.
struct RecordUses {
    /// For each interaction, the values of its request that are not constants.
    private(set) var uses: [Int: [ValueUse]] = [:]
    /// For each write, the later uses of what it made.
    private(set) var usesByMaker: [Int: [ValueUse]] = [:]
    /// The interactions whose responses have a value that a later request depends on.
    private(set) var sources: Set<Int> = []
    /// For each interaction, the values of its response that only show again what an earlier write made.
    private(set) var repeats: [Int: Set<Bytes>] = [:]
    /// The indices of the creates whose answers gave no id.
    private(set) var unidentifiedCreates: Set<Int> = []

    init(_ interactions: [Interaction]) {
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
            if !repeated.isEmpty { repeats[index] = repeated }
        }
        unidentifiedCreates = Set(history.unidentifiedCreates.map(\.index))
    }

    private mutating func note(_ sent: [ValueUse], at index: Int, isWrite: Bool) {
        for use in sent {
            switch use.origin {
            case .constant: continue
            case .credential, .shown, .unclear: if !isWrite { continue }
            case .made(let sightings): usesByMaker[sightings[0].index, default: []].append(use)
            }
            uses[index, default: []].append(use)
            sources.formUnion(use.origin.sightings.map(\.index))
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
