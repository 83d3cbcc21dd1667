/// The last check on a resent write. It finds the ids that `RecordUses` took for constants, so that a gap there costs a
/// skipped write and never a stranger's record.
///
/// Any token that a write shares with the answer to an earlier write is suspect. No name is needed for that, and names
/// only excuse. The write is sent only if the live answer has the token again.
package struct UnfollowedTokens {
    /// A token of an answer.
    package struct Source {
        package let token: MessageToken
        /// The index of the interaction.
        package let index: Int
        /// The kind of thing that its request was about.
        let kind: String?
        /// An earlier create of that kind that gave no id, if this answer only shows what is there. The same token in a
        /// live answer then proves nothing, since it may now be a stranger's id.
        package let unidentifiedCreate: Int?
    }

    package struct Suspect {
        package let sent: MessageToken
        package let source: Source

        /// Whether a live answer has the token again. An id must be in the same field, since it may stand elsewhere by
        /// chance.
        package func isGivenAgain(among live: [MessageToken]) -> Bool {
            let given = source.token
            let equal = live.filter { $0.text == given.text }
            guard given.looksLikeID else { return !equal.isEmpty }
            if given.isInName { return equal.contains(where: \.isInName) }
            return equal.contains { $0.field.anyElement == given.field.anyElement }
        }
    }

    /// A token of a value under a name. `/orders/7` and `order_id=7` are the same. Each token stands for itself, so that
    /// the `OPS` of `OPS-7` excuses nothing about the 7.
    private struct NamedValue: Hashable {
        private static let hashedLength: Int = 200

        let name: [String]
        let value: Bytes
        let text: Bytes

        init(_ token: MessageToken) {
            let endsInID = token.label.count > 1 && NameMeaning.role(ofName: token.label) == .id
            name = endsInID ? Array(token.label.dropLast()) : token.label
            value = token.whole
            text = token.text
        }

        /// A long value has many tokens, so it is not hashed for each.
        func hash(into hasher: inout Hasher) {
            hasher.combine(name)
            hasher.combine(text)
            hasher.combine(value.slice(from: 0, to: min(value.count, Self.hashedLength)))
        }
    }

    /// For each write, the tokens that may be stale ids.
    private(set) var suspects: [Int: [Suspect]] = [:]
    /// The interactions whose answers gave one.
    private(set) var sources: Set<Int> = []

    init(_ interactions: [Interaction], records: RecordUses) {
        guard let lastWrite = interactions.lastIndex(where: { !$0.isRead }) else { return }
        var constants: Set<NamedValue> = []
        var given: [Bytes: [Source]] = [:]
        var unidentifiedCreates: [String: Int] = [:]
        for (index, interaction) in interactions[...lastWrite].enumerated() {
            let sent = MessageToken.all(in: interaction.request)
            // What the client sends before any answer has it is the client's own.
            constants.formUnion(sent.filter { given[$0.text] == nil }.map(NamedValue.init))
            let subject = RequestSubject(interaction.request)
            var creation = RequestSubject.Creation.none
            if !interaction.isRead {
                creation = subject.creation(answeredWith: interaction.response?.status ?? 0)
                let write = Write(subject: subject, creation: creation, uses: records.uses[index] ?? [])
                for token in write.unfollowed(among: sent) where !constants.contains(NamedValue(token)) {
                    for source in given[token.text] ?? [] where !write.isEqualByChance(token, to: source) {
                        suspects[index, default: []].append(Suspect(sent: token, source: source))
                        sources.insert(source.index)
                    }
                }
            }

            guard index < lastWrite, let response = interaction.response, response.status < 400 else { continue }
            var unidentifiedCreate: Int?
            if let kind = subject.kind {
                if creation == .none { unidentifiedCreate = unidentifiedCreates[kind] }
                if records.unidentifiedCreates.contains(index) { unidentifiedCreates[kind] = index }
            }
            guard !interaction.isRead || unidentifiedCreate != nil else { continue }
            let echoes = EchoesInWatch(at: index, in: interactions)
            for token in Self.possibleIDs(in: response, echoing: sent, isFromCreate: creation != .none)
            where !echoes.contains(token.text) {
                given[token.text, default: []].append(
                    Source(token: token, index: index, kind: subject.kind, unidentifiedCreate: unidentifiedCreate))
            }
        }
    }

    private static func possibleIDs(in response: HTTPResponse, echoing sent: [MessageToken], isFromCreate: Bool)
        -> [MessageToken]
    {
        let echoes = Set(sent.filter { !$0.isInName && $0.field.part != .path }.map(NamedValue.init))
        let tokens = MessageToken.all(in: response).filter { token in
            if echoes.contains(NamedValue(token)) { return false }
            if token.field.part == .header {
                // Other headers count requests and milliseconds.
                return NameMeaning.role(ofName: token.label) == .id || ObjectWords.ownLinks.ends(token.field.name ?? "")
            }
            if token.looksLikeID { return true }
            // A plain word may be a name that the API chose for a new thing.
            return isFromCreate && !token.isInName && !token.whole.contains(where: \.isSpace)
        }
        var places: [FieldPath: Set<Bytes>] = [:]
        return tokens.filter { places[$0.field.anyElement, default: []].insert($0.text).inserted }
    }
}

/// A recorded write, with the values whose origin is known.
private struct Write {
    let subject: RequestSubject
    let creation: RequestSubject.Creation
    let uses: [ValueUse]

    private var made: [Mention] { uses.filter(\.origin.isMade).map(\.mention) }
    /// Whether it makes a record, or its path leads to one that the flow made.
    private var isToOwnRecord: Bool { creation == .certain || made.contains { $0.field.part == .path } }

    /// The tokens that are no part of a value with a known origin.
    func unfollowed(among tokens: [MessageToken]) -> [MessageToken] {
        var followed: [FieldPath: [Bytes: Int]] = [:]
        for use in uses {
            for text in MessageToken.split(use.mention.value) {
                followed[use.mention.field, default: [:]][text, default: 0] += 1
            }
        }
        return tokens.filter { token in
            guard !token.isInName, let count = followed[token.field]?[token.text], count > 0 else { return true }
            followed[token.field]?[token.text] = count - 1
            return false
        }
    }

    /// Whether there is a reason to think that a token is not the id that an answer gave.
    func isEqualByChance(_ sent: MessageToken, to source: UnfollowedTokens.Source) -> Bool {
        let given = source.token
        // A list has so many small numbers that the fields of the client's own record will equal some.
        if source.unidentifiedCreate != nil, isToOwnRecord, sent.field.part == .body { return true }
        if sent.isInName { return !sent.looksLikeID }
        if sent.isInProse { return isContent(sent, sharing: given) }
        let role = sent.field.part == .path ? .segment : NameMeaning.role(ofName: sent.label)
        if role == .segment || role == .id { return false }
        // In `PUT /users/7 {"hue": 7}`, the path already accounts for the user.
        if sent.whole == sent.text, made.contains(where: { $0.field.part == .path && $0.value == sent.text }) {
            return true
        }
        // A `page` is an id if the answer had it as a `page`, or was about pages.
        if sent.label == given.label || sent.label.last == source.kind { return false }
        if NameMeaning.role(ofName: given.label) == .measure { return true }
        // A write that changes such a thing, and has no other id, must pick it by something.
        let changesSuchAThing = subject.isDelete || creation == .none && subject.kind == source.kind
        let needsID = changesSuchAThing && !uses.contains(where: \.mention.isNamedAsID)
        return role == .measure && !needsID
    }

    /// Whether a sentence is only stored or passed on, and is no command such as "delete user 7".
    private func isContent(_ sent: MessageToken, sharing given: MessageToken) -> Bool {
        guard sent.looksLikeID else { return true }
        // A chat sends the earlier answers back, which came whole or in a stream of pieces.
        if sent.whole == given.whole || given.field.part == .events { return true }
        return isToOwnRecord || made.contains { $0.value == sent.text }
    }
}
