/// A place where a body does not give a model what it needs.
struct UnmetNeed {
    /// The field, with wildcards for the elements of the model's arrays and dictionaries.
    let field: FieldPath
    let place: FieldPath
    /// It is `missing`, `nulled` or `retyped`.
    let kind: Difference.Kind
    let needed: Set<JSONValue.Kind>
    let found: JSONValue.Kind?
    /// It is false inside an object whose case was never recorded, so that nothing is known about it.
    var isCertain: Bool = true
}

extension Shape {
    /// A variant whose own keys are missing is further away than one that has any usual number of faults deep inside.
    private static let weightOfMissingKey: Int = 1000

    func unmet(by value: JSONValue, at place: FieldPath = .responseBody, field: FieldPath = .responseBody)
        -> [UnmetNeed]
    {
        guard kinds.contains(value.kind) else {
            let kind: Difference.Kind = value.kind == .null ? .nulled : .retyped
            return [UnmetNeed(field: field, place: place, kind: kind, needed: kinds, found: value.kind)]
        }
        guard value.isContainer, !isUnknown else { return [] }
        var found: [UnmetNeed] = []
        let present = value.childrenByStep
        for child in children where child.step.isKey == (value.kind == .object) {
            let inner = field.appending(child.step)
            let matching = present.filter { child.step.accepts($0.step) }
            found += matching.flatMap { child.shape.unmet(by: $0.value, at: place.appending($0.step), field: inner) }
            guard matching.isEmpty, !child.shape.mayBeAbsent, child.step != .anyKey, child.step != .anyIndex else {
                continue
            }
            found.append(
                UnmetNeed(
                    field: inner, place: place.appending(child.step), kind: .missing, needed: child.shape.kinds,
                    found: nil))
        }
        guard let position = nearestVariant(to: value) else { return found }
        let isCertain = tag == nil || variants[position].name == variantName(of: value)
        return found
            + variants[position].shape.unmet(by: value, at: place, field: field).map { need in
                var copy = need
                copy.isCertain = need.isCertain && isCertain
                return copy
            }
    }

    /// The position of the case that an object's tag names, or else of the one that it comes nearest to.
    func nearestVariant(to value: JSONValue) -> Int? {
        guard value.kind == .object, !variants.isEmpty else { return nil }
        if let name = variantName(of: value), let named = variants.firstIndex(where: { $0.name == name }) {
            return named
        }
        let distances = variants.map { each in
            each.shape.unmet(by: value).reduce(0) {
                $0 + ($1.kind == .missing && $1.place.steps.count == 1 ? Self.weightOfMissingKey : 1)
            }
        }
        return distances.min().flatMap(distances.firstIndex)
    }

    /// Each member or element of a value, with what is needed of it. That is nil if it is not read.
    func needs(ofChildrenOf value: JSONValue) -> [(step: FieldPath.Step, child: JSONValue, shape: Shape?)] {
        let levels = sequence(first: self) { outer in outer.nearestVariant(to: value).map { outer.variants[$0].shape } }
        let known = levels.flatMap(\.children)
        return value.childrenByStep.map { step, child in (step, child, known.first { $0.step.accepts(step) }?.shape) }
    }

    func unreadValues(inside value: JSONValue) -> [JSONValue] {
        guard !isUnknown else { return [] }
        return needs(ofChildrenOf: value).flatMap { _, child, own in own?.unreadValues(inside: child) ?? [child] }
    }

    /// Returns the edits that leave only the members that the model reads, at any depth.
    func removingUnreadMembers(inside value: JSONValue) -> [Splice] {
        guard !isUnknown else { return [] }
        let all = needs(ofChildrenOf: value)
        let unread = Set(all.filter { $0.shape == nil }.map(\.child.index))
        return all.flatMap { $0.shape?.removingUnreadMembers(inside: $0.child) ?? [] }
            + value.splicesRemovingMembers { unread.contains($0.value.index) }
    }

    /// The values of a field that the model reads. In an enum, that may be so for only some cases.
    func readValues(at steps: ArraySlice<FieldPath.Step>, inside value: JSONValue) -> [JSONValue] {
        guard let first = steps.first else { return [value] }
        return needs(ofChildrenOf: value).filter { first.accepts($0.step) }.flatMap {
            $0.shape?.readValues(at: steps.dropFirst(), inside: $0.child) ?? []
        }
    }

    private func variantName(of object: JSONValue) -> String? { tag.flatMap { object[$0]?.content.string } }
}

extension FieldPath.Step {
    fileprivate var isKey: Bool {
        if case .key = self { true } else { self == .anyKey }
    }
}
