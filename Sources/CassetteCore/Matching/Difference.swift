/// How much a change matters to a client.
package enum Severity: String, CaseIterable, Comparable, Sendable {
    case values, additive, breaking

    /// Whether it is at least as severe as a `--fail-on` level. Nil stands for `never`.
    package func reaches(_ level: Severity?) -> Bool { level.map { self >= $0 } ?? false }

    package static func < (left: Severity, right: Severity) -> Bool {
        left != right && (left == .values || right == .breaking)
    }
}

/// One way in which two requests or responses differ. Misses, refresh and diff all report these.
package struct Difference: Equatable, Sendable {
    package enum Kind: String, CaseIterable, Sendable {
        /// The field has another value.
        case changed
        /// A field, element or entry is new, or gone.
        case added, removed
        /// `new` is the new key.
        case renamed
        /// `old` and `new` are the types.
        case retyped
        /// A field that was always there is missing in `count` places, but not in all.
        case missing
        /// The field is null, and never was before.
        case nulled
        /// The field has a value, and was always null before.
        case filled
        case reordered
    }

    /// The field that differs. It has wildcards if the change repeats, or concerns the shape of all elements.
    package var field: FieldPath
    package var kind: Kind
    package var severity: Severity
    /// Short spellings of the two sides, for the first place where it occurs. They are recorded text, not escaped.
    package var old: String?
    package var new: String?
    /// The number of places where it occurs.
    package var count: Int
    /// The first of those places, if `field` has wildcards.
    package var example: FieldPath?
    /// The part of the value that has changed, if it is the same in all of those places.
    var replacement: Replacement?
    /// The other fields in which a report has found the same part changed. `count` includes them.
    package var otherFields: [FieldPath] = []
    /// It is nil unless the app's models have graded it.
    var models: ModelVerdict?

    package init(
        _ field: FieldPath, _ kind: Kind, _ severity: Severity = .values, old: String? = nil, new: String? = nil,
        count: Int = 1
    ) {
        self.field = field
        self.kind = kind
        self.severity = severity
        self.count = count
        self.old = old.map { Self.excerpt(of: $0, differingFrom: new) }
        self.new = new.map { Self.excerpt(of: $0, differingFrom: old) }
        if kind == .changed, severity == .values, let old, let new { replacement = Replacement(from: old, to: new) }
    }

    /// What happened, in words that follow the field. It is one line, and safe for a terminal.
    package var summary: String {
        let old = old ?? ""
        let new = new ?? ""
        let what =
            switch kind {
            case .changed where self.old == nil && self.new == nil: "changed"
            case .changed, .retyped: "\(old) → \(new)"
            case .added: "added: \(new)"
            case .removed: "removed, was \(old)"
            case .renamed: "renamed to \(new)"
            case .missing: severity == .breaking ? "missing" : "may be absent"
            case .nulled: severity == .breaking ? "null, was always \(old)" : "may be null"
            case .filled: "\(new), was always null"
            case .reordered: "reordered"
            }
        let place = example.map { count > 1 ? ", first at \($0)" : "at \($0)" } ?? ""
        let fields = otherFields.isEmpty ? "" : " in \(grouped(otherFields.count + 1)) fields"
        let places = (count > 1 ? "\(grouped(count)) places\(fields)" : "") + place
        let verdict = models.map { "; " + $0.text } ?? ""
        return ((places.isEmpty ? what : "\(what) (\(places))") + verdict).printable
    }

    /// Two long texts are cut around the first place where they differ.
    private static func excerpt(of text: String, differingFrom other: String?) -> String {
        let width = 80
        guard let other, max(text.utf8.count, other.utf8.count) > width else { return text.shortened(to: width) }
        let common = zip(text.unicodeScalars, other.unicodeScalars).prefix { $0 == $1 }.count
        let rest = common > 40 ? "…" + String(text.unicodeScalars.dropFirst(common - 20).prefix(width + 1)) : text
        return rest.shortened(to: width)
    }
}

private struct RepeatKey: Hashable {
    let field: FieldPath
    let kind: Difference.Kind
    let severity: Severity
    let detail: String?
}

extension [Difference] {
    package var severity: Severity? { map(\.severity).max() }

    /// The differences with each counted once that several types of element have in common.
    var combiningRepeats: [Difference] {
        var combined: [Difference] = []
        var positions: [RepeatKey: Int] = [:]
        for difference in self {
            let isOfField = difference.field.steps.last != .anyIndex && [.added, .removed].contains(difference.kind)
            let key = RepeatKey(
                field: difference.field, kind: difference.kind, severity: difference.severity,
                detail: isOfField ? nil : difference.new)
            if let position = positions[key] {
                combined[position].count += difference.count
                combined[position].example = combined[position].example ?? difference.example
            } else {
                positions[key] = combined.count
                combined.append(difference)
            }
        }
        return combined
    }

    /// Breaking changes first, and otherwise in the order they were found.
    package var worstFirst: [Difference] { sorted { $0.severity > $1.severity } }
}
