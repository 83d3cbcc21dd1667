extension [Change] {
    /// Adds the verdicts of the app's models to the changes of a JSON body, by what the recording says that they read.
    func judged(by models: [String: Shape], from old: Body, to new: Body) -> [Change] {
        guard !models.isEmpty, old != new, let before = try? JSONValue(parsing: old.bytes),
            let after = try? JSONValue(parsing: new.bytes)
        else { return self }
        let names = models.keys.sorted()
        var graded = self
        var doubts: [UnmetNeed] = []
        for (name, needs) in models.sorted(by: { $0.key < $1.key }) {
            // A need that the recording does not meet either says nothing about this change.
            let alreadyUnmet = Set(needs.unmet(by: before).map(\.identity))
            let unmet = needs.unmet(by: after)
            doubts += unmet
            let certain = unmet.filter { $0.isCertain && !alreadyUnmet.contains($0.identity) }
            let groups = Dictionary(grouping: certain, by: \.identity)
            for first in certain.distinct(by: \.identity) {
                graded.noteBreak(of: name, by: groups[first.identity] ?? [])
            }
        }
        let marked = models.values.map { $0.markingUnseen(from: [before], to: [after]) }
        for position in graded.indices where graded[position].isLoss && graded[position].models == nil {
            let difference = graded[position]
            let steps = difference.field.steps[...]
            let readers = names.filter { models[$0]?.reads(steps) == true }
            guard !doubts.contains(where: difference.explains), !marked.contains(where: { $0.isUnsure(about: steps) }),
                difference.kind != .retyped
                    || models.values.allSatisfy({ $0.hasTriedTypes(at: steps, from: before, to: after) })
            else { continue }
            graded[position].accept(ModelVerdict(accepting: readers, unaware: names))
        }
        return graded
    }

    /// Marks the differences that explain these unmet needs of one field. If none does, it adds one.
    private mutating func noteBreak(of model: String, by unmet: [UnmetNeed]) {
        guard let first = unmet.first else { return }
        if !contains(where: { unmet.contains(where: $0.explains) }) {
            var added = Change(
                first.field, first.kind, because: .modelBreaks,
                old: Shape(kinds: first.needed.subtracting([.null])).typeNames,
                new: first.found.map { "\($0)" }, count: unmet.count)
            added.example = first.place == first.field ? nil : first.place
            append(added)
        }
        for position in indices where unmet.contains(where: self[position].explains) {
            self[position].noteBreak(of: model)
        }
    }
}

extension Change {
    /// Whether it is a change of shape that may take from a client what it reads.
    fileprivate var isLoss: Bool {
        let losses: [Difference.Kind] = [.removed, .renamed, .retyped, .missing, .nulled]
        return difference.field.part == .body && severity > .values && losses.contains(difference.kind)
    }

    fileprivate func explains(_ need: UnmetNeed) -> Bool {
        let kinds: [Difference.Kind] =
            need.kind == .missing
            ? [.missing, .removed, .renamed] : need.kind == .nulled ? [.nulled] : [.retyped, .filled]
        return kinds.contains(difference.kind) && covers(need.place)
    }

    func covers(_ place: FieldPath) -> Bool {
        difference.field.part == place.part && difference.field.steps.elementsEqual(place.steps) { $0.accepts($1) }
    }

    /// - Parameter reason: The decoder's own words, if it has decoded the live response.
    mutating func noteBreak(of model: String, reason: String? = nil) {
        var verdict = models ?? ModelVerdict()
        if !verdict.broken.contains(model) { verdict.broken.append(model) }
        if let reason { verdict.reason = reason }
        accept(verdict)
    }
}

extension Shape {
    /// Whether each read value of a new type is like `5` or `"5"`. Only such values have been tried on the model.
    fileprivate func hasTriedTypes(at steps: ArraySlice<FieldPath.Step>, from before: JSONValue, to after: JSONValue)
        -> Bool
    {
        let oldKinds = Set(readValues(at: steps, inside: before).map(\.kind)).union([.null])
        return readValues(at: steps, inside: after).allSatisfy {
            oldKinds.contains($0.kind) || Int($0.content.string) != nil
        }
    }
}

extension UnmetNeed {
    fileprivate var identity: String { "\(kind) \(field)" }
}
