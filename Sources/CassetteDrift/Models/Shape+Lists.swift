import CassetteCore

/// A list of format version 2 shows only what a model does with the recorded fields. Everything else is unknown, and not
/// unread.
extension Shape {
    /// More new keys than this in one object are listed as one wildcard, which keeps the file readable.
    private static let mostNewKeys: Int = 20

    /// Returns these needs of the `old` values, with all that only the `new` values have marked as unknown.
    /// - Parameter listedOutside: For the needs of one case, the steps that all cases have in common.
    func markingUnseen(from old: [JSONValue], to new: [JSONValue], listedOutside: [FieldPath.Step] = []) -> Shape {
        guard !isUnknown, new.contains(where: \.isContainer) else { return self }
        var marked = self
        for (position, child) in children.enumerated() {
            marked.children[position].shape = child.shape.markingUnseen(
                from: old.children(at: child.step), to: new.children(at: child.step))
        }
        let listed = listedOutside + children.map(\.step)
        let oldCases = Dictionary(grouping: variants.isEmpty ? [] : old) { nearestVariant(to: $0) }
        let newCases = Dictionary(grouping: variants.isEmpty ? [] : new) { nearestVariant(to: $0) }
        for (position, each) in variants.enumerated() {
            marked.variants[position].shape = each.shape.markingUnseen(
                from: oldCases[position] ?? [], to: newCases[position] ?? [], listedOutside: listed)
        }
        var unseen = variants.isEmpty ? Self.unseenSteps(from: old, to: new) : []
        if hasNewTag(from: old, to: new) { unseen.append(.anyKey) }
        for step in unseen.distinct(by: { $0 }) where !listed.contains(where: { $0.accepts(step) }) {
            marked.children.append(Child(step: step, shape: .unknown.orAbsent))
        }
        return marked
    }

    /// The position of the variant that an object's tag names, or else of the one that it comes nearest to.
    func nearestVariant(to value: JSONValue) -> Int? {
        guard value.kind == .object, !variants.isEmpty else { return nil }
        if let tag, let named = variants.firstIndex(where: { $0.name == value[tag]?.content.string }) { return named }
        // A variant whose own keys are missing is further away than one that has any number of faults deep inside.
        let distances = variants.map { variant -> (ownKeys: Int, all: Int) in
            let misfits = ModelFitter.fit(value, to: SavedModel(root: variant.shape)).misfits
            return (misfits.count { $0.kind == .missing && $0.place.steps.count == 1 }, misfits.count)
        }
        return distances.indices.min { distances[$0] < distances[$1] }
    }

    /// Whether the list shows that a change which fits it is harmless.
    func listShowsEffect(of change: Change, from before: JSONValue, to after: JSONValue) -> Bool {
        let steps = change.field.steps[...]
        if markingUnseen(from: [before], to: [after]).isUnsure(about: steps) { return false }
        guard change.kind == .retyped else { return true }
        // Of the values of another kind, only those like `5` and `"5"` were tried on the model.
        let oldKinds = steps.reduce([before]) { $0.children(at: $1) }.kinds.union([.null])
        let reads = ModelFitter.fit(after, to: SavedModel(root: self)).reads.filter { change.covers($0.field) }
        return reads.allSatisfy { oldKinds.contains($0.value.kind) || Int($0.value.content.string) != nil }
    }

    /// Whether the list cannot tell what the loss of a field does. Its steps may be wildcards.
    private func isUnsure(about steps: ArraySlice<FieldPath.Step>) -> Bool {
        guard let step = steps.first, !isUnknown else { return isUnknown }
        // The app may parse a string in a later step.
        if kinds.subtracting([.null]) == [.string] { return true }
        // Without a tag, an object that has lost a field may only seem to be of another case.
        let tellsCasesApart =
            tag == nil && steps.count == 1
            && variants.contains { $0.shape.children(overlapping: step).contains { !$0.mayBeAbsent } }
        return tellsCasesApart || variants.contains { $0.shape.isUnsure(about: steps) }
            || children(overlapping: step).contains { $0.isUnsure(about: steps.dropFirst()) }
    }

    private static func unseenSteps(from old: [JSONValue], to new: [JSONValue]) -> [FieldPath.Step] {
        let oldKeys = old.allKeys
        let newKeys = new.allKeys.subtracting(oldKeys).map(\.string).sorted()
        let keys: [FieldPath.Step] =
            newKeys.count > (oldKeys.isEmpty ? 0 : mostNewKeys) ? [.anyKey] : newKeys.map { .key($0) }
        let hasFirstElements = old.allSatisfy(\.elements.isEmpty) && !new.allSatisfy(\.elements.isEmpty)
        return keys + (hasFirstElements ? [.anyIndex] : [])
    }

    /// Whether a field that may choose the case of an enum has a value with which no experiment was made.
    private func hasNewTag(from old: [JSONValue], to new: [JSONValue]) -> Bool {
        children.contains { child in
            guard case .key(let key) = child.step, child.shape.isEnum || key == tag || DriftWords.typeTags.contains(key)
            else { return false }
            let known = Set(old.children(at: child.step).map(\.content))
            return new.children(at: child.step).contains {
                !$0.isContainer && $0.kind != .null && !known.contains($0.content)
            }
        }
    }
}

extension Interaction {
    /// Keeps the models true to a response that has replaced `old`. They go if it is another kind of answer. A list marks
    /// what the response has gained as unknown, so that no later report calls it unread.
    package mutating func markUnseenFields(since old: HTTPResponse?) {
        guard !models.isEmpty, let response, response.body != old?.body else { return }
        guard response.status == old?.status, let after = response.documents.first, let before = old?.documents.first
        else { return models = [:] }
        for (name, model) in models where model.isList {
            models[name]?.root = model.root.markingUnseen(from: [before.value], to: [after.value])
        }
    }
}
