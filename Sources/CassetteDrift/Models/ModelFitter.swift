import CassetteCore

/// Walks a document as a saved model would decode it, or as a spec allows it.
package final class ModelFitter {
    private struct Position {
        var place: FieldPath
        var field: FieldPath
        var typeName: String?
        var depth: Int = 0

        func advanced(by step: FieldPath.Step, as general: FieldPath.Step) -> Position {
            Position(place: place.appending(step), field: field.appending(general), typeName: typeName, depth: depth)
        }
    }

    private struct Visit: Hashable {
        let typeName: String
        let node: Int
    }

    /// A value inside more shapes than this is untested, so that neither a body nor a file can overflow the stack.
    private static let depthLimit: Int = 200
    /// A message lists no more of an enum's values.
    private static let mostShownValues: Int = 8

    private let keyStrategy: SavedModel.KeyStrategy
    private let resolve: (String) -> Shape
    /// Each branch of a type walks the same children, which would take exponential time in a recursive type.
    private var visited: [Visit: ModelFit] = [:]
    private var keys: KeyMatcher
    /// The shapes of the hidden values. Without them, a hidden value is held only to its kind.
    private var hiddenShapes: [String: SecretShape]?

    private init(keyStrategy: SavedModel.KeyStrategy, resolve: @escaping (String) -> Shape) {
        self.keyStrategy = keyStrategy
        self.resolve = resolve
        keys = KeyMatcher(strategy: keyStrategy)
    }

    package static func fit(_ value: JSONValue, to model: SavedModel, at place: FieldPath = .responseBody) -> ModelFit {
        ModelFitter(keyStrategy: model.keyStrategy, resolve: model.shape(named:))
            .fit(value, to: model.root, at: Position(place: place, field: place.anyElement))
    }

    /// Fits a document of a response, in which each hidden value is judged by its stand-in.
    static func fit(_ document: ResponseDocument, to model: SavedModel) -> ModelFit {
        let fitter = ModelFitter(keyStrategy: model.keyStrategy, resolve: model.shape(named:))
        fitter.hiddenShapes = document.hiddenShapes
        return fitter.fit(
            document.value, to: model.root, at: Position(place: document.place, field: document.place.anyElement))
    }

    /// - Parameter resolve: Gives the shape that a reference names.
    package static func fit(
        _ value: JSONValue, to shape: Shape, at place: FieldPath = .responseBody,
        resolving resolve: @escaping (String) -> Shape
    ) -> ModelFit {
        ModelFitter(keyStrategy: .exact, resolve: resolve).fit(
            value, to: shape, at: Position(place: place, field: place.anyElement))
    }

    private func fit(_ value: JSONValue, to shape: Shape, at outer: Position) -> ModelFit {
        var position = outer
        position.depth += 1
        if shape.isUnknown { return ModelFit(opaque: [position.field]) }
        if value.kind == .null, shape.kinds.contains(.null) { return ModelFit(unfilled: [position.field]) }
        guard position.depth < Self.depthLimit else {
            return ModelFit(misfits: [misfit(.changed, value, need: "", .untested, at: position)])
        }
        if shape.statesKinds, !shape.kinds.contains(value.kind) {
            let kind: Difference.Kind = value.kind == .null ? .nulled : .retyped
            return ModelFit(misfits: [
                misfit(kind, value, need: shape.need(resolving: resolve), shape.otherwise, at: position)
            ])
        }
        var result = ModelFit(reads: [ModelFit.Read(field: position.field, value: value, shape: shape)])
        if let wrong = wrongValue(value, for: shape, at: position) { result.misfits.append(wrong) }
        if let name = shape.reference { result.add(fit(value, toType: name, at: position)) }
        if !shape.parts.isEmpty { result.add(fit(value, toPartsOf: shape, at: position)) }
        if value.isContainer {
            addChildren(of: value, shape: shape, at: position, to: &result)
            addVariant(of: value, shape: shape, at: position, to: &result)
        }
        result.catchFailures(as: shape.otherwise)
        return result
    }

    private func fit(_ value: JSONValue, toType name: String, at outer: Position) -> ModelFit {
        var position = outer
        position.typeName = name
        let visit = Visit(typeName: name, node: value.index)
        if let known = visited[visit] { return known }
        // A type that is nothing but itself ends here.
        visited[visit] = ModelFit(opaque: [position.field])
        let result = fit(value, to: resolve(name), at: position)
        visited[visit] = result
        return result
    }

    private func wrongValue(_ value: JSONValue, for shape: Shape, at position: Position) -> Misfit? {
        if value.isHidden { return wrongHiddenValue(value, for: shape, at: position) }
        if let format = shape.format, format.kind == value.kind, !format.accepts(value) {
            return misfit(.changed, value, need: format.need, .fails, at: position)
        }
        if let values = shape.values, !values.contains(value.raw), !values.contains(where: value.means) {
            let shown =
                values.prefix(Self.mostShownValues).map(\.string) + (values.count > Self.mostShownValues ? ["…"] : [])
            let effect: Shape.Otherwise = shape.hasOtherValues ? .untested : .fails
            var unknown = misfit(.changed, value, need: "one of " + shown.joined(separator: ", "), effect, at: position)
            unknown.isNewCase = true
            return unknown
        }
        if let minimum = shape.minimum, let number = value.double, number < Double(minimum) {
            return misfit(.changed, value, need: "at least \(minimum)", .untested, at: position)
        }
        if let counts = shape.counts, value.kind == .array, !counts.contains(value.elements.count) {
            return misfit(.changed, value, need: counted(counts.lowerBound, "element"), .untested, at: position)
        }
        return nil
    }

    /// A stand-in has the form of its secret, so it shows a wrong format. It cannot show that an enum lacks the secret.
    private func wrongHiddenValue(_ value: JSONValue, for shape: Shape, at position: Position) -> Misfit? {
        guard let hiddenShapes, shape.format != nil || shape.values != nil else { return nil }
        let placeholders = Placeholder.all(in: value.raw)
        let splices = placeholders.compactMap { placeholder in
            hiddenShapes[placeholder.name].map { Splice(placeholder.range, with: $0.standIn(for: placeholder.name)) }
        }
        let standIn = (try? JSONValue(parsing: value.raw.applying(splices))) ?? value
        if let format = shape.format, format.kind == .string, !format.accepts(standIn) {
            let isFormKnown = splices.count == placeholders.count
            return misfit(.changed, value, need: format.need, isFormKnown ? .fails : .untested, at: position)
        }
        if let values = shape.values, !values.contains(where: standIn.means) {
            return misfit(.changed, value, need: "a value that it knows", .untested, at: position)
        }
        return nil
    }

    private func addChildren(of value: JSONValue, shape: Shape, at position: Position, to result: inout ModelFit) {
        guard !shape.children.isEmpty else { return }
        let present = value.childrenByStep
        let indices = Dictionary(grouping: present.indices) { present[$0].step }
        var claimed: Set<Int> = []
        for child in shape.children where child.step.isName(in: value.kind) {
            let matching =
                indices[child.step] ?? present.indices.filter { keys.reads(present[$0].step, as: child.step) }
            claimed.formUnion(matching)
            for index in matching {
                let (step, inner) = present[index]
                let innerPosition = position.advanced(by: step, as: step)
                result.add(fit(inner, to: child.shape, at: innerPosition))
                if step != child.step, keyStrategy == .custom {
                    result.misfits.append(misfit(.changed, inner, need: "", .untested, at: innerPosition))
                }
            }
            guard matching.isEmpty else { continue }
            let absent = position.advanced(by: child.step, as: child.step)
            if child.shape.isUnknown { result.opaque.append(absent.field) }
            if child.shape.mayBeAbsent {
                result.unfilled.append(absent.field)
            } else {
                result.misfits.append(
                    misfit(.missing, nil, need: child.shape.need(resolving: resolve), child.shape.otherwise, at: absent)
                )
            }
        }
        let wildcard: FieldPath.Step = value.kind == .object ? .anyKey : .anyIndex
        guard let element = shape.child(wildcard) else { return }
        for index in present.indices where !claimed.contains(index) {
            result.add(
                fit(present[index].value, to: element, at: position.advanced(by: present[index].step, as: wildcard)))
        }
    }

    private func fit(_ value: JSONValue, toPartsOf shape: Shape, at position: Position) -> ModelFit {
        var fits: [ModelFit] = []
        for part in shape.parts {
            let one = fit(value, to: part, at: position)
            if one.misfits.isEmpty, shape.combination != .allOf { return one }
            fits.append(one)
        }
        if shape.combination == .allOf { return fits.reduce(into: ModelFit()) { $0.add($1) } }
        fits.sort { $0.misfits.count < $1.misfits.count }
        if let decoding = fits.first(where: { !$0.has(.fails) && !$0.has(.untested) }) { return decoding }
        if shape.combination == .anyOf {
            if let possible = fits.first(where: { !$0.has(.fails) }) { return possible }
            // The type that was meant is one whose tag fits, and of those the one that has read the most.
            let tagged = fits.filter { fit in
                !fit.misfits.contains { $0.isNewCase && $0.place.steps.count == position.place.steps.count + 1 }
                    && !fit.reads.isEmpty
            }
            return (tagged.isEmpty ? fits : tagged).max { $0.reads.count < $1.reads.count } ?? ModelFit()
        }
        if let taken = fits.first(where: { !$0.has(.untested) }) { return taken }
        // No known branch is sure to be taken, so only what fails in all of them is sure to fail.
        var nearest = fits[0]
        for (index, misfit) in nearest.misfits.enumerated() where misfit.effect == .fails {
            let failsInAll = fits.allSatisfy { other in
                other.misfits.contains { $0.effect == .fails && $0.place == misfit.place }
            }
            if !failsInAll { nearest.misfits[index].effect = .untested }
        }
        return nearest
    }

    /// A list of format version 2 says nothing certain about an object whose tag it has not seen.
    private func addVariant(of value: JSONValue, shape: Shape, at position: Position, to result: inout ModelFit) {
        guard let index = shape.nearestVariant(to: value) else { return }
        var inner = fit(value, to: shape.variants[index].shape, at: position)
        if let tag = shape.tag, value[tag]?.content.string != shape.variants[index].name {
            inner.opaque += inner.misfits.map(\.field)
            inner.misfits = []
        }
        result.add(inner)
    }

    private func misfit(
        _ kind: Difference.Kind, _ found: JSONValue?, need: String, _ effect: Shape.Otherwise, at position: Position
    ) -> Misfit {
        Misfit(
            field: position.field, place: position.place, kind: kind, need: need, found: found, effect: effect,
            typeName: position.typeName)
    }
}

extension Shape {
    /// The kinds of value that it takes, in words.
    package func need(resolving resolve: (String) -> Shape) -> String {
        var kinds: Set<JSONValue.Kind> = []
        var seen: Set<String> = []
        var waiting = [self]
        while let next = waiting.popLast() {
            kinds.formUnion(next.kinds)
            waiting += next.parts
            if let name = next.reference, seen.insert(name).inserted { waiting.append(resolve(name)) }
        }
        let names = JSONValue.Kind.allCases.filter { $0 != .null && kinds.contains($0) }.map { "\($0)" }
        return names.isEmpty ? "nothing" : names.joined(separator: " or ")
    }
}

extension JSONValue {
    /// Whether it is a string with a placeholder in it.
    var isHidden: Bool { kind == .string && Placeholder.occurs(in: raw) }

    /// Whether a JSON text is this value, however the two are spelled.
    package func means(_ text: Bytes) -> Bool { (try? JSONValue(parsing: text))?.canonical == canonical }
}

extension FieldPath.Step {
    /// Whether it names one child of that kind of container.
    fileprivate func isName(in container: JSONValue.Kind) -> Bool {
        switch self {
        case .key: container == .object
        case .index: container == .array
        default: false
        }
    }
}
