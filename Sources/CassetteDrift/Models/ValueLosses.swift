import CassetteCore

/// The values that a model read from the recording and no longer gets, though it still decodes.
struct ValueLosses {
    struct Loss {
        let field: FieldPath
        let evidence: Evidence
        /// Where the value stands now, if it has moved.
        var destination: FieldPath?
    }

    private typealias Arrival = (field: FieldPath, values: [JSONValue])

    private(set) var certain: [Loss] = []
    /// The fields that are gone while another of their kind has come beside them, and the maps that have lost every key.
    private(set) var suspects: [FieldPath] = []

    init(before: ModelFit, after: ModelFit, old: [ResponseDocument], new: [ResponseDocument]) {
        guard let oldRoot = old.first, let newRoot = new.first, !after.has(.fails) else { return }
        let oldValues = Dictionary(grouping: before.reads, by: \.field).mapValues { $0.map(\.value) }
        let stillRead = Set(after.reads.map(\.field))
        let wasUnfilled = Set(before.unfilled)
        let lost = after.unfilled.distinct(by: \.self).filter { field in
            oldValues[field] != nil && !(wasUnfilled.contains(field) && stillRead.contains(field))
        }
        let arrivals = lost.isEmpty ? [] : Self.arrivals(in: new, since: old, read: after)
        let hasNewError = newRoot.value.reportsError && !oldRoot.value.reportsError
        for field in lost {
            let values = oldValues[field] ?? []
            let steps = field.steps.dropFirst(field.part == .events ? 1 : 0)
            let isAbsent = steps.reduce(new.map(\.value)) { $0.children(at: $1) }.isEmpty
            if hasNewError {
                certain.append(Loss(field: field, evidence: .errorInBody))
            } else if let arrival = arrivals.first(where: { Self.isMove(of: field, values, to: $0, isAbsent: isAbsent) }
            ) {
                certain.append(Loss(field: field, evidence: .valueMoved, destination: arrival.field))
            } else if isAbsent, arrivals.contains(where: { Self.mayReplace(field, values, $0) }) {
                suspects.append(field)
            }
        }
        if certain.isEmpty, !lost.isEmpty, Self.hasContent(before), !Self.hasContent(after), after.opaque.isEmpty {
            certain = lost.map { Loss(field: $0, evidence: .allValuesLost) }
        }
        if oldRoot.value.kind == .object, [oldRoot.value].allKeys.isDisjoint(with: [newRoot.value].allKeys) {
            suspects += before.reads.map(\.field).filter { $0.steps == [.anyKey] }.prefix(1)
        }
    }

    /// Whether the model gets any value. A list is one even if it is empty.
    private static func hasContent(_ fit: ModelFit) -> Bool {
        fit.reads.contains { $0.value.kind != .object || $0.shape.child(.anyKey) != nil }
    }

    /// The fields that have values only in the new documents, and that the model does not read.
    private static func arrivals(in new: [ResponseDocument], since old: [ResponseDocument], read: ModelFit) -> [Arrival]
    {
        let oldFields = Set(filledFields(of: old).map(\.field))
        let readNodes = Set(read.reads.map(\.value.index))
        let fresh = filledFields(of: new).filter {
            !oldFields.contains($0.field) && !readNodes.contains($0.value.index)
        }
        let values = Dictionary(grouping: fresh, by: \.field)
        return fresh.map(\.field).distinct(by: \.self).map { field in (field, (values[field] ?? []).map(\.value)) }
    }

    private static func filledFields(of documents: [ResponseDocument]) -> [(field: FieldPath, value: JSONValue)] {
        var found: [(field: FieldPath, value: JSONValue)] = []
        var waiting = documents.map { (field: $0.place.anyElement, value: $0.value) }[...]
        while let (field, value) = waiting.popFirst() {
            guard value.kind != .null else { continue }
            found.append((field, value))
            waiting += value.childrenByStep.map { (field.appending($0.step).anyElement, $0.value) }
        }
        return found
    }

    /// Whether the names or the values show that a new field has taken the place of a lost one.
    /// - Parameter isAbsent: Whether the old key is gone. Beside a key that is only null, a longer name is another field.
    private static func isMove(of field: FieldPath, _ values: [JSONValue], to arrival: Arrival, isAbsent: Bool) -> Bool
    {
        guard let oldKey = field.name, let newKey = arrival.field.name else { return false }
        if RenameDetection.isRename(Bytes(oldKey), values, Bytes(newKey), arrival.values) { return true }
        let oldName = Words.folded(oldKey)
        if oldName == Words.folded(newKey) { return true }
        guard isAbsent else { return false }
        let words = Set(Words.split(oldKey).map { Words.singular($0.lowercased()) })
        let newWords = Set(Words.split(newKey).map { Words.singular($0.lowercased()) })
        return areSiblings(field, arrival.field) && (words.isSubset(of: newWords) || newWords.isSubset(of: words))
    }

    private static func mayReplace(_ field: FieldPath, _ values: [JSONValue], _ arrival: Arrival) -> Bool {
        areSiblings(field, arrival.field) && values.kinds == arrival.values.kinds
    }

    private static func areSiblings(_ left: FieldPath, _ right: FieldPath) -> Bool {
        left.steps.dropLast().elementsEqual(right.steps.dropLast()) { $0.overlaps($1) }
    }
}

extension JSONValue {
    /// Whether an object says that its request has failed, as in `"errors": […]` or `"ok": false`.
    var reportsError: Bool {
        let emptySpellings: [Bytes] = ["null", "false", "0", "\"\"", "[]", "{}"]
        return members.contains { member in
            if DriftWords.successFlags.contains(member.name) { return member.value.boolean == false }
            if DriftWords.outcomes.contains(member.name) {
                return member.value.string.map(DriftWords.failures.contains) == true
            }
            return DriftWords.errorFields.contains(member.name) && !emptySpellings.contains(member.value.raw)
        }
    }
}
