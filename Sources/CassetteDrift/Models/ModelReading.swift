import CassetteCore

/// What one saved model makes of a response before and after a change.
struct ModelReading {
    let name: String
    let model: SavedModel
    let before: ModelFit
    let after: ModelFit
    /// The misfits that only the new response has. One that the recording has too says nothing about the change.
    let misfits: [Misfit]
    let losses: ValueLosses
    private let readFields: [FieldPath]
    /// The fields whose changes the saved model cannot excuse.
    private let undecided: [FieldPath]
    /// The strings that the model reads. The app may parse one in a later step.
    private let texts: Set<FieldPath>

    /// - Parameter others: All the models of the response. One of them may read what a tentative model does not.
    init(
        _ model: SavedModel, named name: String, old: [ResponseDocument], new: [ResponseDocument], others: [SavedModel]
    ) {
        self.name = name
        self.model = model
        let oldOwn = old.filter(model.applies)
        let newOwn = new.filter(model.applies)
        before = Self.fit(oldOwn, to: model, others: others)
        var after = Self.fit(newOwn, to: model, others: others)
        if oldOwn.count == old.count, !old.isEmpty {
            // The app may give every event to this model, or may pass over one of a type that it does not know.
            let recordedTypes = Set(old.map(\.eventType))
            var newTypes = Self.fit(new.filter { !recordedTypes.contains($0.eventType) }, to: model, others: others)
            newTypes.catchFailures(as: .untested)
            after.misfits += newTypes.misfits
        }
        self.after = after
        let known = Set(before.misfits.map(\.identity))
        let hiddenBefore = Set(before.reads.filter(\.value.isHidden).map(\.field))
        misfits = after.misfits.filter { misfit in
            // A model that skips what it cannot read is made for the cases that an enum gains.
            if misfit.effect == .dropped, misfit.isNewCase { return false }
            // One hidden value in place of another raises no new doubt.
            if misfit.effect == .untested, misfit.found?.isHidden == true, hiddenBefore.contains(misfit.field) {
                return false
            }
            return !known.contains(misfit.identity)
        }
        losses = ValueLosses(before: before, after: after, old: oldOwn, new: newOwn)
        readFields = (before.reads.map(\.field) + before.unfilled + after.reads.map(\.field)).distinct(by: \.self)
        let skipped = before.misfits.map(\.field)
        undecided = (before.opaque + after.opaque + skipped + losses.suspects).distinct(by: \.self)
        texts = Set(before.reads.filter { $0.value.kind == .string }.map(\.field))
    }

    func reads(_ field: FieldPath) -> Bool {
        readFields.contains { $0.steps.count == field.steps.count && $0.overlaps(field) }
    }

    /// Whether a change that is no misfit and no loss is sure to do this model no harm.
    func excuses(_ change: Change, old: [ResponseDocument], new: [ResponseDocument]) -> Bool {
        let field = change.field
        // The response may not be the one that the model was seen to read.
        if model.isTentative, model.eventTypes == nil { return false }
        if undecided.contains(where: { $0.steps.count <= field.steps.count && $0.overlaps(field) }) { return false }
        if texts.contains(where: { $0.steps.count < field.steps.count && $0.overlaps(field) }) { return false }
        if model.isList, let before = old.first, let after = new.first,
            !model.root.listShowsEffect(of: change, from: before.value, to: after.value)
        {
            return false
        }
        guard change.kind == .renamed, reads(field) else { return true }
        // The model has to know the new name. A renamed tag, or key of a map, is one that the app may look for.
        guard change.evidence == .fieldRenamed, let newKey = change.new else { return false }
        var renamed = field
        renamed.steps[renamed.steps.count - 1] = .key(newKey)
        return after.reads.contains { $0.field.steps.last == .key(newKey) && $0.field.overlaps(renamed) }
    }

    private static func fit(_ documents: [ResponseDocument], to model: SavedModel, others: [SavedModel]) -> ModelFit {
        var whole = ModelFit()
        for document in documents {
            var one = ModelFitter.fit(document, to: model)
            if model.isTentative, !one.misfits.isEmpty {
                let isReadByAnother = others.contains { other in
                    document.eventType != nil && other.isTentative && other.applies(to: document)
                        && ModelFitter.fit(document.value, to: other).misfits.isEmpty
                }
                if isReadByAnother { continue }
                one.catchFailures(as: .untested)
            }
            whole.add(one)
        }
        return whole
    }
}

extension FieldPath {
    /// Whether one of two fields is the other or is inside it. The steps of either may be wildcards.
    func overlaps(_ other: FieldPath) -> Bool {
        part == other.part && zip(steps, other.steps).allSatisfy { $0.overlaps($1) }
    }
}
