import CassetteCore

/// Adds the verdicts of the app's saved models to the changes of a response.
struct ModelGrading {
    private(set) var changes: [Change]
    private var oldDocuments: [ResponseDocument] = []
    private var newDocuments: [ResponseDocument] = []

    init(_ changes: [Change], old: Interaction, new: Interaction) {
        self.changes = changes
        guard !old.models.isEmpty, let before = old.response, let after = new.response,
            before.body != after.body || before.messages != after.messages || before.shapes != after.shapes
        else { return }
        oldDocuments = before.documents
        newDocuments = after.documents
        guard !oldDocuments.isEmpty, !newDocuments.isEmpty else { return }
        let readings = old.models.sorted { $0.key < $1.key }.map { name, model in
            ModelReading(model, named: name, old: oldDocuments, new: newDocuments, others: Array(old.models.values))
        }
        for reading in readings {
            noteMisfits(of: reading, with: .fails)
            noteMisfits(of: reading, with: .dropped)
            for loss in reading.losses.certain { note(loss, of: reading.name) }
        }
        // In a diff, a test may have learned the model again from the new response, and so has answered its doubts.
        for reading in readings where !isSettled(by: new.models[reading.name]) { noteDoubts(of: reading) }
        excuseHarmlessChanges(readings)
    }

    private func isSettled(by relearned: SavedModel?) -> Bool {
        guard let relearned else { return false }
        return newDocuments.filter(relearned.applies).allSatisfy {
            ModelFitter.fit($0, to: relearned).misfits.isEmpty
        }
    }

    private mutating func noteMisfits(of reading: ModelReading, with effect: Shape.Otherwise) {
        for group in Self.byField(reading.misfits.filter { $0.effect == effect }) {
            let reason = group[0].kind == .changed ? "it needs \(group[0].need)" : nil
            for position in positions(explaining: group) {
                if effect == .fails {
                    changes[position].noteBreak(of: reading.name, reason: reason)
                } else {
                    changes[position].noteLoss(to: reading.name, because: .valueDropped, reason: reason)
                }
            }
        }
    }

    private mutating func note(_ loss: ValueLosses.Loss, of model: String) {
        let kinds: [Difference.Kind] = [.removed, .missing, .nulled, .renamed, .changed]
        var found = changes.indices.filter { kinds.contains(changes[$0].kind) && changes[$0].covers(loss.field) }
        if found.isEmpty {
            found = [changes.count]
            changes.append(Change(loss.field, .missing, because: loss.evidence))
        }
        for position in found {
            var reason = loss.evidence.reason
            if let destination = loss.destination { reason = "it now stands at \(destination)" }
            changes[position].noteLoss(
                to: model, because: loss.evidence, reason: changes[position].kind == .renamed ? nil : reason)
        }
    }

    private mutating func noteDoubts(of reading: ModelReading) {
        for group in Self.byField(reading.misfits.filter { $0.effect == .untested }) {
            // On another branch, the model may not need the fields that are gone from the same object.
            var object = group[0].field
            object.steps = object.steps.dropLast()
            let beside = changes.indices.filter { changes[$0].isLoss && changes[$0].field.overlaps(object) }
            for position in positions(explaining: group) + beside where changes[position].models?.isHarmful != true {
                changes[position].noteDoubt(of: reading.name, test: reading.model.test)
            }
        }
    }

    private mutating func excuseHarmlessChanges(_ readings: [ModelReading]) {
        let unread = oldDocuments.filter { document in !readings.contains { $0.model.applies(to: document) } }
        for (position, change) in changes.enumerated() where change.isLoss && change.models == nil {
            // An event that no model was seen to read is graded by its shape.
            let inside = change.field.steps.dropFirst(change.field.part == .events ? 1 : 0)
            let isInUnreadDocument = !inside.reduce(unread.map(\.value)) { $0.children(at: $1) }.isEmpty
            guard !isInUnreadDocument, readings.allSatisfy({ $0.excuses(change, old: oldDocuments, new: newDocuments) })
            else { continue }
            let readers = readings.filter { $0.reads(change.field) }.map(\.name)
            changes[position].accept(ModelVerdict(accepting: readers, unaware: readings.map(\.name)))
        }
    }

    private static func byField(_ misfits: [Misfit]) -> [[Misfit]] {
        func key(_ misfit: Misfit) -> String { "\(misfit.kind) \(misfit.field)" }
        let groups = Dictionary(grouping: misfits, by: key)
        return misfits.map(key).distinct(by: \.self).compactMap { groups[$0] }
    }

    /// The changes that explain these misfits of one field. If none does, one is added.
    private mutating func positions(explaining misfits: [Misfit]) -> [Int] {
        let found = changes.indices.filter { misfits.contains(where: changes[$0].explains) }
        guard found.isEmpty, let first = misfits.first else { return found }
        var added = Change(first.field, first.kind, because: .modelBreaks, count: misfits.count)
        if first.kind == .changed {
            let recorded = first.field.steps.dropFirst(first.field.part == .events ? 1 : 0)
                .reduce(oldDocuments.map(\.value)) { $0.children(at: $1) }
            added.difference.kind = recorded.isEmpty ? .added : .changed
            added.difference.old = recorded.first?.shown
            added.difference.new = first.found?.shown
        } else if first.effect == .untested, let value = first.found {
            added.difference.kind = .added
            added.difference.new = value.shown
        } else {
            added.difference.old = first.need
            added.difference.new = first.found.map { "\($0.kind)" }
        }
        added.example = first.place == first.field ? nil : first.place
        changes.append(added)
        return [changes.count - 1]
    }
}

extension Change {
    /// Whether it is a change of shape that may take from a client what it reads. Whole events are left out, since the
    /// app may wait for one without decoding it.
    fileprivate var isLoss: Bool {
        let losses: [Difference.Kind] = [.removed, .renamed, .retyped, .missing, .nulled]
        let isInDocument =
            difference.field.part == .body || difference.field.part == .events && difference.field.steps.count > 1
        return isInDocument && severity > .values && losses.contains(difference.kind)
    }

    fileprivate func explains(_ misfit: Misfit) -> Bool {
        guard covers(misfit.place) else { return false }
        switch misfit.kind {
        case .missing: return [.missing, .removed, .renamed].contains(difference.kind)
        case .nulled: return difference.kind == .nulled || difference.kind == .added
        case .retyped: return [.retyped, .filled, .added].contains(difference.kind)
        default: return [.changed, .added].contains(difference.kind) && difference.new == misfit.found?.shown
        }
    }

    package func covers(_ place: FieldPath) -> Bool {
        difference.field.steps.count == place.steps.count && difference.field.overlaps(place)
    }
}
