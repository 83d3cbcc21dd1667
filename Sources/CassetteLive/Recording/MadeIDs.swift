import CassetteCore

/// Finds the ids that a run's own writes made, and the recorded ones that can stand in their places.
///
/// An id is replaced everywhere or nowhere, since a client compares the ids of two answers.
struct MadeIDs {
    private let live: [Interaction]
    /// For each token, the indices of the interactions that have it.
    private let places: Lazy<[Bytes: [Int]]>

    init(live: [Interaction]) {
        self.live = live
        places = Lazy {
            var places: [Bytes: [Int]] = [:]
            for (index, interaction) in live.enumerated() {
                let tokens = Self.tokens(in: interaction.request) + (interaction.response.map(Self.tokens) ?? [])
                for text in Set(tokens.map(\.text)) { places[text, default: []].append(index) }
            }
            return places
        }
    }

    /// The bindings of the ids in the live answer at `index`.
    /// - Parameter earlier: The bindings of the answers before it.
    func bindings(at index: Int, like recording: Interaction, after earlier: Bindings) -> [Binding] {
        let exchange = live[index]
        guard !exchange.isRead, !exchange.hasFailed, let response = exchange.response,
            let recorded = recording.response,
            response.body != recorded.body || response.headers["Location"] != recorded.headers["Location"]
        else { return [] }
        let oldByPlace = Dictionary(grouping: LinkableValue.all(in: recorded, url: recording.request.url), by: \.place)
        let newValues = LinkableValue.all(in: response, url: exchange.request.url)
        let own = ownIDs(in: response, of: exchange.request)
        var found: [Binding] = []
        for (_, same) in Dictionary(
            grouping: newValues.filter { own.contains(Mention.comparable($0.value)) }, by: \.value)
        {
            let new = same[0].value
            guard let old = same.lazy.compactMap({ oldByPlace[$0.place]?.first?.value }).first, old != new,
                Self.haveSameForm(old, new),
                !earlier.bindings(of: new, on: .live).contains(where: { same[0].mayBeID(ofKinds: $0.idKinds) })
            else { continue }
            let kinds = Set(same.flatMap(\.idKinds))
            let binding = Binding(recorded: old, live: new, scope: .value(idKinds: kinds), cause: .issued)
            if isNew(new, at: index), isFree(old, ofKinds: kinds, after: earlier),
                canReplaceEverywhere(binding, from: index)
            {
                found.append(binding)
            }
        }
        return found
    }

    /// The values that identify what a write made, or the parts of it that a list in its answer holds.
    private func ownIDs(in response: HTTPResponse, of request: HTTPRequest) -> Set<Bytes> {
        let subject = RequestSubject(request)
        let reader = MentionReader(subject: subject)
        let answer = reader.all(in: response)
        let creation = subject.creation(answeredWith: response.status)
        let thing = CreatedThing(
            answer: answer, constants: reader.all(in: request), subject: subject, creation: creation)
        let own = answer.filter { mention in
            guard !mention.isInHeader || mention.isInLocation else { return false }
            // A write of any kind may get the id of a job or of an event. Other random values may be hashes of content.
            let isOwnByPlace =
                mention.field.keys.count == 1 || creation != .none && mention.isInList && mention.words.count == 1
            if mention.role == .id, mention.isDistinctive, mention.position.word == nil, isOwnByPlace,
                mention.words.count == 1 || creation == .none
            {
                return true
            }
            return creation != .none && thing.isIdentified(by: mention)
                && (mention.isNamedAsID || Words.kind(of: mention.value) == .uuid)
        }
        return Set(own.map(\.value))
    }

    /// A new prefix or length is a change of the API, and a word is chosen rather than made up.
    private static func haveSameForm(_ old: Bytes, _ new: Bytes) -> Bool {
        guard !Placeholder.occurs(in: old) else { return false }
        if old.allSatisfy(\.isDigit), new.allSatisfy(\.isDigit) { return true }
        guard Words.looksGenerated(old) || Words.looksGenerated(new) else { return false }
        func prefix(_ value: Bytes) -> Bytes {
            let end = value.skip(from: 0) { $0.isLetter }
            let isPrefix =
                value.hasPrefix("_", at: end) || value.hasPrefix("-", at: end) && Words.kind(of: value) != .uuid
            return isPrefix ? value.slice(0..<end) : ""
        }
        let isCounter = [old, new].allSatisfy { $0.dropFirst(prefix($0).count + 1).allSatisfy(\.isDigit) }
        return prefix(old) == prefix(new) && (old.count == new.count || isCounter)
    }

    /// A long id that the run had seen before is not the write's own. A short one is equal to others by chance.
    private func isNew(_ id: Bytes, at index: Int) -> Bool {
        guard id.count >= Words.shortestDistinctive else { return true }
        let isSent = live[index].request.containsText { $0.find(id) != nil }
        return !isSent && indices(holding: id).first == index
    }

    /// Whether no other thing of this run has the recorded id, as the recorded run's own record may on a used server.
    private func isFree(_ old: Bytes, ofKinds kinds: Set<String>, after earlier: Bindings) -> Bool {
        if earlier.bindings(of: old, on: .live).contains(where: { $0.idKinds == kinds }) { return true }
        return !indices(holding: old).contains { index in
            guard let response = live[index].response else { return false }
            return !LinkableValue.all(in: response, url: live[index].request.url) { value in
                value.value == old
                    && (value.idKinds.isEmpty || !value.idKinds.intersection(kinds).subtracting(["id"]).isEmpty)
            }.isEmpty
        }
    }

    /// Whether no answer still has the live id after translation. The requests are checked when they are paired.
    private func canReplaceEverywhere(_ binding: Binding, from start: Int) -> Bool {
        guard let token = Self.mostTellingToken(of: binding.live) else { return false }
        let bindings = Bindings([binding])
        let kinds = binding.idKinds
        return indices(holding: binding.live).filter { $0 >= start }.allSatisfy { index in
            guard let response = live[index].response else { return true }
            let url = live[index].request.url
            let translated = bindings.translate(response, to: .recorded, url: url) ?? response
            // The id of another kind of thing may be the same short number.
            let others = LinkableValue.all(in: translated, url: url) { value in
                value.value == binding.live && !value.idKinds.subtracting(["id"]).isEmpty
                    && value.idKinds.intersection(kinds).isSubset(of: ["id"])
            }
            return Self.tokens(in: translated).count { $0.text == token } <= others.count
        }
    }

    private func indices(holding id: Bytes) -> [Int] {
        guard let token = Self.mostTellingToken(of: id) else { return [] }
        return places.value[token] ?? []
    }

    /// The part of an id that comes after any prefix.
    private static func mostTellingToken(of id: Bytes) -> Bytes? {
        let tokens = MessageToken.split(id)
        return tokens.filter { $0.contains(where: \.isDigit) }.max { $0.count < $1.count } ?? tokens.last
    }

    /// The tokens that may be ids. An amount or a header such as `Content-Length` is equal to one only by chance.
    private static func tokens(in message: some HTTPMessage) -> [MessageToken] {
        MessageToken.all(in: message).filter { token in
            if token.text.count >= Words.shortestDistinctive { return true }
            if token.field.part == .header { return token.field.name == "location" }
            return NameMeaning.role(ofName: token.label) != .measure
        }
    }
}

extension Binding {
    fileprivate var idKinds: Set<String> {
        guard case .value(let kinds) = scope else { return [] }
        return kinds
    }
}
