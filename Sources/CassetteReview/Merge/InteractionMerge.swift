import CassetteCore
import CassetteDrift

/// Decides what becomes of one interaction, given its three versions.
///
/// A request and its answer go together, as a mix of two recordings is one that the API never gave. The note,
/// the pin and what each model reads are merged by themselves.
struct InteractionMerge {
    let rules: Rules

    /// Returns nil if the merge removes the interaction. A version is nil if its side does not have the interaction.
    func part(base: Interaction?, ours: Interaction?, theirs: Interaction?) -> CassetteMerge.Part? {
        guard let ours, let theirs else {
            guard let kept = ours ?? theirs else { return nil }
            guard let base else { return .merged(kept) }
            guard !isSameExchange(base, kept) || base.note != kept.note || base.isPinned != kept.isPinned else {
                return nil
            }
            let reason = ours == nil ? "we removed it, and they changed it" : "we changed it, and they removed it"
            return .conflict(ours: ours, theirs: theirs, reason: reason)
        }
        guard var merged = exchange(base: base, ours: ours, theirs: theirs),
            let note = threeWay(base?.note, ours.note, theirs.note),
            let isPinned = threeWay(base?.isPinned ?? false, ours.isPinned, theirs.isPinned)
        else {
            let reason = base == nil ? "both sides added it, and they differ" : "both sides changed it"
            return .conflict(ours: ours, theirs: theirs, reason: reason)
        }
        if merged.note != note { merged.note = note }
        if merged.isPinned != isPinned { merged.isPinned = isPinned }
        for name in Set(ours.models.keys).union(theirs.models.keys) {
            // If both sides changed a list, either will do, because replay finds out whether it is stale.
            let needs = threeWay(base?.models[name], ours.models[name], theirs.models[name]) ?? merged.models[name]
            if merged.models[name] != needs { merged.models[name] = needs }
        }
        return .merged(merged)
    }

    /// Whether two requests are the same apart from `User-Agent`, which differs between two people's clients.
    func isSameRequest(_ left: HTTPRequest, _ right: HTTPRequest) -> Bool {
        Comparison.differences(from: left, to: right, rules: rules).allSatisfy {
            $0.field.part == .header && $0.field.name?.equalsIgnoringCase("User-Agent") == true
        }
    }

    /// For each interaction, returns the index of the one among `others` that has the same request.
    func sameRequests(as interactions: [Interaction], among others: [Interaction]) -> [Int?] {
        zip(interactions, SeriesAligner(old: others, new: interactions, rules: rules).oldIndices).map {
            interaction, otherIndex in
            otherIndex.flatMap { isSameRequest(others[$0].request, interaction.request) ? $0 : nil }
        }
    }

    /// Chooses the version whose request and response are kept. An edited version wins over an untouched one, and a
    /// real change wins over noise such as a new date. It returns nil for a conflict.
    private func exchange(base: Interaction?, ours: Interaction, theirs: Interaction) -> Interaction? {
        guard let base else { return isSameExchange(ours, theirs) ? ours : nil }
        if base.isSpelled(as: theirs) { return ours }
        if base.isSpelled(as: ours) { return theirs }
        if base == theirs { return ours }
        if base == ours { return theirs }
        if isSameExchange(base, theirs) || isSameExchange(ours, theirs) { return ours }
        return isSameExchange(base, ours) ? theirs : nil
    }

    /// Whether two interactions differ only as two recordings of one exchange would. Unlike in a diff, every header
    /// that is not volatile counts, because a person may have edited it.
    private func isSameExchange(_ left: Interaction, _ right: Interaction) -> Bool {
        func stableHeaders(_ interaction: Interaction) -> Set<Header> {
            let headers = (interaction.response?.headers.all ?? []).map { Header($0.name.lowercased(), $0.value) }
            return Set(
                headers.filter { !HeaderKinds.isVolatileInResponse($0.name) && !HeaderKinds.followsBody($0.name) })
        }
        return left.isSpelled(as: right)
            || isSameRequest(left.request, right.request) && stableHeaders(left) == stableHeaders(right)
                && Comparison(old: left, new: right, rules: rules).differences.isEmpty
    }
}
