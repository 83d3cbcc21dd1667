import CassetteCore

/// What a response shows of how far a job is: its status, its words and flags, and which of its fields have a value.
package struct JobStage: Hashable {
    private(set) var values: [FieldPath: Bytes] = [:]

    static let statusField: FieldPath = FieldPath(.response, .status)

    /// A stage stands near the top, as in `data.job.status`. A deeper one belongs to another thing.
    private static let deepestField: Int = 3
    /// It stands for any value that is no word, such as a time or a count, which differs in each run.
    private static let someValue: Bytes = "*"

    package init(_ response: HTTPResponse) {
        values[Self.statusField] = Bytes(String(response.status))
        guard response.body.chunks == nil else { return }
        response.forEachFieldValue { leaf in
            let field = leaf.field
            guard field.part == .body, field.keys.count <= Self.deepestField else { return }
            let isWord = field.indices.isEmpty && Words.kind(of: leaf.value) == .words
            values[field.anyElement] = isWord ? leaf.value : Self.someValue
        }
    }

    /// Whether the name of a field says that it holds the stage.
    static func isNamedAsStage(_ field: FieldPath) -> Bool {
        guard let name = field.name, !field.steps.contains(.anyIndex) else { return false }
        return RefreshWords.stageNames.ends(name) || RefreshWords.endFlags.ends(name)
    }

    func limited(to fields: Set<FieldPath>) -> JobStage {
        var copy = self
        copy.values = values.filter { fields.contains($0.key) }
        return copy
    }

    /// The fields in which the two differ, or that only one has.
    func fields(differingFrom other: JobStage) -> Set<FieldPath> {
        Set(values.keys).union(other.values.keys).filter { values[$0] != other.values[$0] }
    }

    /// Whether a field that differs from the end says that the job is still going on.
    func isUnfinished(comparedWith end: JobStage) -> Bool {
        fields(differingFrom: end).contains { field in
            guard let value = values[field], end.values[field] != nil else { return false }
            if field == Self.statusField { return value == "202" }
            guard Self.isNamedAsStage(field) else { return false }
            if value == "false" { return RefreshWords.endFlags.ends(field.name ?? "") }
            return RefreshWords.unfinishedStages.contains(value.string)
        }
    }

    /// Whether it has another word for its stage than the end has, and is no failure.
    func namesOtherStage(than end: JobStage) -> Bool {
        guard !hasFailed, values[Self.statusField]?.hasPrefix("2") == true else { return false }
        return fields(differingFrom: end).contains { field in
            guard Self.isNamedAsStage(field), let value = values[field], let last = end.values[field] else {
                return false
            }
            return value != Self.someValue && last != Self.someValue
        }
    }

    package var hasFailed: Bool {
        values.contains { field, value in Self.isNamedAsStage(field) && DriftWords.failures.occurs(in: value.string) }
    }
}
