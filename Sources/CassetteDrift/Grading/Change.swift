import CassetteCore

/// A difference between two versions of an interaction, with the evidence that grades it.
@dynamicMemberLookup
package struct Change: Equatable, Sendable {
    var difference: Difference
    /// What decides the severity. A step that knows more replaces it: the shape is overruled by the pairing of elements,
    /// that by the body's format, and that by the app's models.
    package internal(set) var evidence: Evidence
    /// The number of places where it occurs.
    package internal(set) var count: Int
    /// The first of those places, if `field` has wildcards.
    package internal(set) var example: FieldPath?
    /// The other fields in which a report has found the same part changed. `count` includes them.
    package internal(set) var otherFields: [FieldPath] = []
    /// It is nil unless the app's models have graded it.
    package private(set) var models: ModelVerdict?

    /// The words of a finding that is no difference between two recordings, such as one of `check`.
    private(set) var statement: String?

    package init(_ field: FieldPath, stating statement: String, because evidence: Evidence) {
        self.init(field, .changed, because: evidence)
        self.statement = statement
    }

    init(_ difference: Difference, because evidence: Evidence, count: Int = 1) {
        self.difference = difference
        self.evidence = evidence
        self.count = count
    }

    package init(
        _ field: FieldPath, _ kind: Difference.Kind, because evidence: Evidence, old: String? = nil, new: String? = nil,
        count: Int = 1
    ) {
        self.init(Difference(field, kind, old: old, new: new), because: evidence, count: count)
    }

    package subscript<Value>(dynamicMember member: KeyPath<Difference, Value>) -> Value { difference[keyPath: member] }

    package var severity: Severity { .of(evidence) }

    /// Lets the app's models overrule all other evidence.
    mutating func accept(_ verdict: ModelVerdict) {
        models = verdict
        evidence = verdict.evidence
    }

    /// What happened, in words that follow the field. It is one line, and safe for a terminal.
    package var summary: String {
        var text = statement ?? whatHappened
        if !places.isEmpty { text += " (\(places))" }
        if let models { text += "; " + models.text }
        return text.printable
    }

    /// The summary, with the reason for the severity where the reader could not tell it.
    var explanation: String {
        // What has only been added is harmless whatever was guessed about it.
        guard evidence.needsExplaining, models == nil, difference.kind != .added else { return summary }
        return summary + "; " + evidence.reason
    }

    private var whatHappened: String {
        switch difference.kind {
        case .missing where severity != .breaking: "may be absent"
        case .nulled where severity != .breaking: "may be null"
        default: difference.summary
        }
    }

    private var places: String {
        guard count > 1 else { return example.map { "at \($0)" } ?? "" }
        var text = "\(grouped(count)) places"
        if !otherFields.isEmpty { text += " in \(grouped(otherFields.count + 1)) fields" }
        if let example { text += ", first at \(example)" }
        return text
    }
}
