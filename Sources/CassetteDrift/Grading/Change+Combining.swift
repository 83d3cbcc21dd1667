import CassetteCore

extension [Change] {
    /// Two fields may get the same new value by chance. This many show that one thing has changed.
    private static let fewestFieldsOfOneChange: Int = 3

    package var severity: Severity? { map(\.severity).max() }

    /// Breaking changes first, and otherwise in the order they were found.
    package var worstFirst: [Change] { sorted { $0.severity > $1.severity } }

    /// The changes with each counted once that several types of element have in common.
    var combiningRepeats: [Change] {
        var combined: [Change] = []
        var positions: [RepeatKey: Int] = [:]
        for change in self {
            let isOfField = change.field.steps.last != .anyIndex && [.added, .removed].contains(change.kind)
            let key = RepeatKey(
                field: change.field, kind: change.kind, severity: change.severity, detail: isOfField ? nil : change.new)
            if let position = positions[key] {
                combined[position].count += change.count
                combined[position].example = combined[position].example ?? change.example
            } else {
                positions[key] = combined.count
                combined.append(change)
            }
        }
        return combined
    }

    /// The changes, with one for each value that has changed in several fields. Only changes of value are combined, so
    /// that none hides a worse one.
    var combiningEqualChanges: [Change] {
        let replacements = map { change in change.severity == .values ? change.difference.replacement : nil }
        let groups = Dictionary(grouping: indices) { replacements[$0] }
        return indices.compactMap { index in
            guard let replacement = replacements[index], let group = groups[replacement],
                group.count >= Self.fewestFieldsOfOneChange
            else { return self[index] }
            guard index == group[0] else { return nil }
            var combined = self[index]
            combined.count = group.reduce(0) { $0 + self[$1].count }
            combined.otherFields = group.dropFirst().map { self[$0].field }
            return combined
        }
    }
}

private struct RepeatKey: Hashable {
    let field: FieldPath
    let kind: Difference.Kind
    let severity: Severity
    let detail: String?
}
