import CassetteCore

/// Finds the recorded ids that can stand in the places of those that this run's own writes made.
///
/// An id is replaced everywhere or nowhere, since a client compares the ids of two answers.
extension KeptIDs {
    /// The bindings of the ids in the live answer at `index`.
    /// - Parameter earlier: The bindings of the answers before it.
    func bindingsOfMadeIDs(at index: Int, like recording: Interaction, after earlier: Bindings) -> [Binding] {
        let exchange = live.interactions[index]
        guard let response = exchange.response, let recorded = recording.response,
            response.body != recorded.body || response.headers["Location"] != recorded.headers["Location"],
            case let madeIDs = live.madeIDs(at: index), !madeIDs.isEmpty
        else { return [] }
        let oldByPlace = Dictionary(grouping: LinkableValue.all(in: recorded, url: recording.request.url), by: \.place)
        let made = LinkableValue.all(in: response, url: exchange.request.url) {
            madeIDs.contains(Words.comparable($0.value))
        }
        var found: [Binding] = []
        for (new, occurrences) in Dictionary(grouping: made, by: \.value) {
            guard let old = occurrences.lazy.compactMap({ oldByPlace[$0.place]?.first?.value }).first, old != new,
                !Placeholder.occurs(in: old), Words.haveSameForm(old, new)
            else { continue }
            let isBound = earlier.bindings(of: new, on: .live).contains { occurrences[0].mayBeID(ofKinds: $0.idKinds) }
            let kinds = Set(occurrences.flatMap(\.idKinds))
            let binding = Binding(recorded: old, live: new, scope: .value(idKinds: kinds), cause: .issued)
            if !isBound, isFree(old, ofKinds: kinds, after: earlier),
                canReplaceEverywhere(binding, ofKinds: kinds, from: index)
            {
                found.append(binding)
            }
        }
        return found
    }

    /// Whether no other thing of this run has the recorded id, as the recorded run's own record may on a used server.
    private func isFree(_ old: Bytes, ofKinds kinds: Set<String>, after earlier: Bindings) -> Bool {
        if earlier.bindings(of: old, on: .live).contains(where: { $0.idKinds == kinds }) { return true }
        return live.indices(holding: old).allSatisfy { index in
            let exchange = live.interactions[index]
            guard let response = exchange.response else { return true }
            let equal = LinkableValue.all(in: response, url: exchange.request.url) { $0.value == old }
            return equal.allSatisfy { !$0.idKinds.isEmpty && $0.idKinds.intersection(kinds).isSubset(of: ["id"]) }
        }
    }

    /// Whether no answer still has the live id after translation. The requests are checked when they are paired.
    private func canReplaceEverywhere(_ binding: Binding, ofKinds kinds: Set<String>, from start: Int) -> Bool {
        guard let token = MessageToken.mostTelling(in: binding.live) else { return false }
        let bindings = Bindings([binding])
        return live.indices(holding: binding.live).filter { $0 >= start }.allSatisfy { index in
            guard let response = live.interactions[index].response else { return true }
            let url = live.interactions[index].request.url
            let translated = bindings.translate(response, to: .recorded, url: url) ?? response
            // The id of another kind of thing may be the same short number.
            let others = LinkableValue.all(in: translated, url: url) { value in
                value.value == binding.live && !value.idKinds.subtracting(["id"]).isEmpty
                    && value.idKinds.intersection(kinds).isSubset(of: ["id"])
            }
            return MessageToken.all(in: translated).count { $0.text == token && $0.mayStandForID } <= others.count
        }
    }
}
