import CassetteCore
import CassetteDrift

/// Compares two versions of one cassette.
enum CassetteDiff {
    /// The old side's rules decide what counts, so that a change cannot hide behind a rule that it adds.
    /// Either side is nil if that version has no such file.
    /// - Parameters: Nil stands for a side that has no such file.
    static func file(old: CassetteFile?, new: CassetteFile?, secrets: NamedSecrets) -> Report.File {
        var file = Report.File(
            path: (new ?? old)?.path ?? "", status: old == nil ? .added : new == nil ? .deleted : .compared)
        let rules = (old ?? new)?.rules ?? Rules()
        let (oldRaw, newRaw) = withoutExtraPolls(
            old?.cassette.interactions ?? [], new?.cassette.interactions ?? [], rules: rules)
        let (head, tail) = oldRaw.commonEnds(with: newRaw) { $0.isSpelled(as: $1) }
        let oldPart = oldRaw.dropFirst(head).dropLast(tail)
        let newPart = newRaw.dropFirst(head).dropLast(tail)
        let allNew = new?.cassette.interactions ?? []
        let extraPolls = allNew.count == newRaw.count ? [] : allNew.filter { !newRaw.contains($0) }
        // Unchanged interactions are not shown, but they may reveal that a value is secret.
        let known = SecretSet(
            in: oldRaw + newPart + extraPolls, rules: .strictest(of: [rules, new?.rules ?? rules]), named: secrets)
        let before = oldPart.map(known.redact)
        let after = newPart.map(known.redact)

        // Both sides are compared after redaction, so a leaked key would not show as a change. It gets a warning
        // instead.
        if !known.all.isEmpty, (after + extraPolls.map(known.redact)).contains(where: \.isModified) {
            let now = new?.rules ?? rules
            let isRelaxed = !now[.keep].allSatisfy(rules.all.contains) || !rules[.redact].allSatisfy(now.all.contains)
            file.warning =
                isRelaxed
                ? "it holds a secret by the old rules, which is hidden here"
                : "it holds a secret, which is hidden here; 'cassette lint' says where"
        }
        if let old, let new, old.path != new.path {
            file.oldPath = old.path
            file.ruleChanges = changes(from: old.rules, to: new.rules, hiding: known)
        } else if let new {
            file.ruleChanges = changes(from: old?.cassette.rules ?? Rules(), to: new.cassette.rules, hiding: known)
        }

        var pairing = SeriesAligner(old: before, new: after, rules: rules)
        pairing.pairGeneralRoutes()
        file.entries = pairing.unpairedOldIndices.map {
            Report.Entry(.removed, old: before[$0])
        }
        file.entries += zip(pairing.oldIndices, after).compactMap { oldIndex, interaction in
            guard let oldIndex else {
                return Report.Entry(.added, new: interaction)
            }
            return entry(old: before[oldIndex], new: interaction, rules: rules)
        }
        let others = OtherRecordings { oldRaw }
        for index in file.entries.indices {
            others.weigh(&file.entries[index])
            guard file.entries[index].needsTest else { continue }
            file.entries[index].remarks.append(file.entries[index].adviceOnTest(ofCassetteAt: file.path))
        }
        return file
    }

    static func changes(from old: Rules, to new: Rules, hiding known: SecretSet) -> [Report.RuleChange] {
        RuleKind.all.flatMap { kind in
            [(old[kind], new[kind], false), (new[kind], old[kind], true)].flatMap { rules, others, isAdded in
                rules.filter { !others.contains($0) }
                    .map { (kind, known.redact(text: $0.description), isAdded) }
            }
        }
    }

    /// One more poll of a job, or one fewer, is no change.
    private static func withoutExtraPolls(_ old: [Interaction], _ new: [Interaction], rules: Rules)
        -> (old: [Interaction], new: [Interaction])
    {
        let oldPolls = Polls(old, rules: rules)
        let newPolls = Polls(new, rules: rules)
        return (oldPolls.dropping(pollsThatDifferFrom: newPolls), newPolls.dropping(pollsThatDifferFrom: oldPolls))
    }

    /// Returns nil if nothing that counts has changed.
    private static func entry(old: Interaction, new: Interaction, rules: Rules) -> Report.Entry? {
        guard !old.isSpelled(as: new) else { return nil }
        let comparison = Comparison(old: old, new: new, rules: rules)
        let requestChanges =
            old.request == new.request ? [] : Comparison.differences(from: old.request, to: new.request, rules: rules)
        var remarks = old.isPinned == new.isPinned ? [] : [new.isPinned ? "now pinned" : "no longer pinned"]
        if old.note != new.note { remarks.append(new.note.map { "note: " + $0.shortened(to: 200) } ?? "note removed") }
        let models = Set(old.models.keys).union(new.models.keys).filter { old.models[$0] != new.models[$0] }
        remarks += models.sorted().map {
            "what \($0) reads " + (new.models[$0] == nil ? "is no longer listed" : "was updated")
        }
        guard !comparison.differences.isEmpty || !requestChanges.isEmpty || !remarks.isEmpty else { return nil }
        var shown = comparison.merged
        if !requestChanges.isEmpty { shown.request = new.request }
        var entry = Report.Entry(.changed, old: old, new: shown)
        entry.differences = (requestChanges + comparison.differences).worstFirst
        entry.remarks = remarks
        return entry
    }
}
