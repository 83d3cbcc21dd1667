import CassetteCore

/// One thing that `check` has to say about a field.
struct Finding: Hashable {
    enum Level: Comparable {
        case breaking
        /// The spec says something that `check` cannot read.
        case unverified
        case warning
    }

    var level: Level
    var field: FieldPath
    /// What the spec allows or says, such as "may be null".
    let claim: String
    /// What follows from it, such as "Pull needs an object".
    var consequence: String?
    /// It is equal for findings about one schema and one type, by whichever path they were reached.
    var origin: String?
    /// Whether it says that a field may be absent only since its object has no `required` list. Many specs mark
    /// nothing as required, so that counts only where an earlier version did require the field.
    var isImplied: Bool = false

    /// It is equal for findings of two versions of a spec that say the same.
    var statement: String { "\(field) \(claim)" }

    func inside(_ step: FieldPath.Step) -> Finding {
        var moved = self
        moved.field.steps.insert(step, at: 0)
        return moved
    }
}
