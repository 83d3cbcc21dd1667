import CassetteCore

extension JSONValue {
    /// The members of an object or the elements of an array, each with the step that leads to it.
    var childrenByStep: [(step: FieldPath.Step, value: JSONValue)] {
        guard kind == .object else { return elements.enumerated().map { (.index($0.offset), $0.element) } }
        return members.map { (.key($0.name), $0.value) }
    }

    func leaves(at field: FieldPath) -> [(field: FieldPath, value: JSONValue)] {
        guard isContainer else { return [(field, self)] }
        return childrenByStep.flatMap { $0.value.leaves(at: field.appending($0.step)) }
    }

}

extension [JSONValue] {

    /// What a step leads to in any of these values.
    func children(at step: FieldPath.Step) -> [JSONValue] {
        if case .key(let key) = step { return compactMap { $0[key] } }
        return flatMap(\.childrenByStep).filter { step.accepts($0.step) }.map(\.value)
    }

}
