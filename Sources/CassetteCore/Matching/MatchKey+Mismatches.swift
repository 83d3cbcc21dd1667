extension MatchKey {
    /// The terms in which `incoming` does not match this recording.
    /// - Parameter now: The time that clock values are measured from.
    package func mismatches(with incoming: MatchKey, plainValues: Bool = true, now: Int = HTTPDate.now) -> [Mismatch] {
        let times = ClockComparison(recorded: clock, incoming: incoming.clock, now: now)
        func differs(_ pair: Mismatch) -> Bool {
            guard let old = pair.old, let new = pair.new else { return true }
            return !Self.accepts(old, new, plainValues: plainValues, times: times)
        }
        let inValues = termPairs(with: incoming).filter(differs)
        // A child that only one side has changes the order too, which would say nothing new.
        guard inValues.isEmpty else { return inValues }
        let clockValues = clockPairs(with: incoming, now: now)
        if let position = ClockComparison.firstOutOfOrder(among: clockValues.map(\.times)) {
            return [clockValues[position].terms]
        }
        return termPairs(with: incoming, areSecondary: true).filter(differs)
    }

    /// Why `incoming` does not match this recording. It is empty if it does match.
    package func differences(to incoming: MatchKey, plainValues: Bool = true, now: Int = HTTPDate.now) -> [Difference] {
        mismatches(with: incoming, plainValues: plainValues, now: now).map { field, old, new in
            if old == nil { return Difference(field, .added, new: new?.shown) }
            return Difference(field, new == nil ? .removed : .changed, old: old?.shown, new: new?.shown)
        }
    }

    /// The fields in which two recordings have signed payloads that say different things. A credential is no payload.
    package func fields(withOtherClaimsIn other: MatchKey) -> [FieldPath] {
        guard terms.contains(where: { $0.withClaims != nil }) else { return [] }
        return termPairs(with: other).compactMap { field, old, new in
            guard field.part == .body || field.part == .query, SecretNames.verdict(forName: field.name ?? "") == .plain,
                let recorded = old?.withClaims.flatMap(Payload.claims),
                let live = new?.withClaims.flatMap(Payload.claims)
            else { return nil }
            return Payload.mismatches(of: recorded, with: live).isEmpty ? nil : field
        }
    }

    /// Each term beside the one that the other key has in its place.
    func termPairs(with incoming: MatchKey, areSecondary: Bool = false) -> [Mismatch] {
        let own = terms.filter { $0.isSecondary == areSecondary }
        let theirs = incoming.terms.filter { $0.isSecondary == areSecondary }
        if own.elementsEqual(theirs, by: { $0.field == $1.field }) {
            return zip(own, theirs).map { ($0.field, $0, $1) }
        }
        var others = Dictionary(grouping: theirs, by: \.field).mapValues { $0[...] }
        let paired: [Mismatch] = own.map { ($0.field, $0, others[$0.field]?.popFirst()) }
        return paired + theirs.compactMap { others[$0.field]?.popFirst() }.map { ($0.field, nil, $0) }
    }

    /// Each free value beside the one that the other key has in its place.
    func freePairs(with incoming: MatchKey) -> [(recorded: FreeValue, live: Bytes)] {
        var others = Dictionary(grouping: incoming.freeValues, by: \.field).mapValues { $0[...] }
        return freeValues.compactMap { own in others[own.field]?.popFirst().map { (own, $0.value) } }
    }

    /// The fields in which `incoming` has another value than this recording, and a rule lets any value pass.
    package func ignoredFields(differingIn incoming: MatchKey) -> [FieldPath] {
        freePairs(with: incoming).filter { own, live in own.kind == nil && own.value != live }.map(\.recorded.field)
    }

    /// The clock values of this recording, each with the time that stands for it in `incoming`.
    func clockPairs(with incoming: MatchKey, now: Int) -> [(terms: Mismatch, times: ClockComparison.Pair)] {
        guard !clock.isEmpty else { return [] }
        let comparison = ClockComparison(recorded: clock, incoming: incoming.clock, now: now)
        return termPairs(with: incoming).flatMap { terms -> [(Mismatch, ClockComparison.Pair)] in
            guard let old = terms.old, let new = terms.new else { return [] }
            return comparison.pairs(in: old.text, and: new.text).map { (terms, $0) }
        }
    }

    private static func accepts(_ old: Term, _ new: Term, plainValues: Bool, times: ClockComparison) -> Bool {
        guard (old.literal == nil) == (new.literal == nil) || Placeholder.occurs(in: old.value) else { return false }
        if Placeholder.accepts(old.value, new.value, plainValues: plainValues) { return true }
        if !times.recorded.isEmpty,
            Placeholder.accepts(old.text, times.restoring(new.text, like: old.text), plainValues: plainValues)
        {
            return true
        }
        guard let payload = Placeholder.unwrapping(old.value), let sent = new.value.base64Decoded else { return false }
        return Payload.mismatches(of: payload, with: sent, plainValues: plainValues).isEmpty
    }
}
