import CassetteCore
import CassetteDrift

/// One thing that `check` has to say about a field.
struct Finding: Hashable {
    var evidence: Evidence
    var field: FieldPath
    /// What the spec allows or says, such as "may be null".
    var claim: String
    /// What follows from it, such as "Pull needs an object".
    var consequence: String?
    /// It is equal for findings about one schema and one type, by whichever path they were reached.
    var origin: String?
    /// Whether it says that a field may be absent only since its object has no `required` list. Many specs mark
    /// nothing as required, so that is breaking only where an earlier version did require the field.
    var isImplied: Bool = false
    /// Whether an object around the field has a `required` list, which shows that the spec does use such lists.
    var isBelowRequiredList: Bool = false
    /// Set if it stands for findings that were too many to keep. It is equal for the same findings.
    var digest: Int?

    var isBreaking: Bool { Severity.of(evidence) == .breaking }
    /// Whether the spec says something that `check` cannot read.
    var isUnverified: Bool { evidence == .specUnreadable }
    var isWarning: Bool { !isBreaking && !isUnverified }
    /// Findings are listed from the lowest rank up.
    var rank: Int {
        if isBreaking { return 0 }
        return isUnverified ? 1 : 2
    }

    /// It is equal for findings of two versions of a spec that say the same.
    var statement: String {
        guard let digest else { return "\(field) \(claim)" }
        return "\(field) \(claim) \(digest)"
    }

    func inside(_ step: FieldPath.Step) -> Finding {
        var moved = self
        moved.field.steps.insert(step, at: 0)
        return moved
    }
}

extension [Finding] {
    /// A type that is used in many places has each of its findings stated at the nearest of them.
    var onceForEachOrigin: [Finding] {
        let origins = map { finding in finding.origin.map { "\(finding.evidence) \(finding.isImplied) \($0)" } }
        var nearest: [String: Int] = [:]
        for (index, finding) in enumerated() {
            guard let origin = origins[index] else { continue }
            if let other = nearest[origin], self[other].field.steps.count <= finding.field.steps.count { continue }
            nearest[origin] = index
        }
        return indices.filter { index in origins[index].map { nearest[$0] == index } ?? true }.map { self[$0] }
    }
}
