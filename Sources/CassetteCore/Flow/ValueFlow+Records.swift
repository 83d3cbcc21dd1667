/// Which records of the API a cassette's values stand for: what each write made, and what each request goes to.
extension ValueFlow {
    package var writes: RecordedWrites { recordedWrites.value }

    // MARK: What a request goes to

    /// The values of a write that are not constants, or the values that a read took from a write.
    package func uses(at index: Int) -> [ValueUse] { records.value.uses[index] ?? [] }

    /// The tokens of a write that may be ids of an earlier answer, although `uses` takes them for constants.
    package func suspects(at index: Int) -> [UnfollowedTokens.Suspect] { unfollowed.value.suspects[index] ?? [] }

    /// Whether a later request may have taken an id from the answer at `index`.
    package func isSourceOfID(_ index: Int) -> Bool {
        records.value.sources.contains(index) || isSourceOfSuspect(index)
    }

    package func isSourceOfSuspect(_ index: Int) -> Bool { unfollowed.value.sources.contains(index) }

    /// The values of a response, read as an answer to the request at `index`.
    package func mentions(in response: HTTPResponse, answering index: Int) -> [Mention] {
        MentionReader(subject: RequestSubject(interactions[index].request)).all(in: response)
    }

    // MARK: What a write made

    /// The values of later requests that stand for what the write at `index` made.
    package func usesOfWhatWasMade(at index: Int) -> [ValueUse] { records.value.usesByMaker[index] ?? [] }

    /// Whether the answer at `index` only shows again an id that an earlier write made.
    func isShownAgain(_ value: Bytes, at index: Int) -> Bool {
        guard let firstWrite = writes.indices.first, firstWrite < index else { return false }
        return records.value.repeats[index]?.contains(Words.comparable(value)) == true
    }

    /// The ids that the write at `index` made, in their comparable form.
    package func madeIDs(at index: Int) -> Set<Bytes> {
        let write = interactions[index]
        guard !write.isRead, !write.hasFailed, let response = write.response else { return [] }
        let reader = MentionReader(subject: RequestSubject(write.request))
        let answer = reader.all(in: response)
        let thing = CreatedThing(
            answer: answer, constants: reader.all(in: write.request), subject: reader.subject,
            creation: reader.subject.creation(answeredWith: response.status))
        let ids = answer.filter { mention in
            guard thing.isNewID(mention) else { return false }
            // A `code` or a `sku` may as well describe the new thing, and then another one is a change.
            return mention.role != .handle || Words.hasRandomPart(mention.value) || isSent(mention.value, after: index)
        }
        return firstSeen(among: Set(ids.map(\.value)), inAnswerAt: index)
    }

    /// The indices of the interactions that may have an id, in any place and any spelling.
    package func indices(holding id: Bytes) -> [Int] {
        guard let token = MessageToken.mostTelling(in: id) else { return [] }
        return tokenHolders.value[token] ?? []
    }

    /// A long id that the run had seen before is not the write's own. A short one is equal to others by chance.
    private func firstSeen(among ids: Set<Bytes>, inAnswerAt index: Int) -> Set<Bytes> {
        let request = interactions[index].request
        let sentTokens = Lazy { Set(MessageToken.all(in: request).map(\.text)) }
        return ids.filter { id in
            guard id.count >= Words.shortestDistinctive else { return true }
            guard let token = MessageToken.mostTelling(in: id), indices(holding: id).first == index else {
                return false
            }
            return !sentTokens.value.contains(token) && !request.containsText { $0.find(id) != nil }
        }
    }

    static func findTokenHolders(in interactions: [Interaction]) -> [Bytes: [Int]] {
        var holders: [Bytes: [Int]] = [:]
        for (index, interaction) in interactions.enumerated() {
            var tokens = MessageToken.all(in: interaction.request)
            if let response = interaction.response { tokens += MessageToken.all(in: response) }
            for text in Set(tokens.filter(\.mayStandForID).map(\.text)) { holders[text, default: []].append(index) }
        }
        return holders
    }
}
