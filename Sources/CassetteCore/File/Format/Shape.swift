/// What may stand at one place of a body, and at each place below it.
///
/// `ShapeReader` makes one from recordings, and `ModelLearner` from one of the app's models. A model's shape lists only
/// the fields that the model reads.
package struct Shape: Equatable, Sendable {
    /// A field or a position, or with a wildcard the other entries of a map or the other elements of a list.
    package struct Child: Equatable, Sendable {
        package let step: FieldPath.Step
        package var shape: Shape

        package init(step: FieldPath.Step, shape: Shape) {
            self.step = step
            self.shape = shape
        }
    }

    /// What one type of object or event has beyond `children`.
    package struct Variant: Equatable, Sendable {
        package let name: String
        package var shape: Shape

        package init(name: String, shape: Shape) {
            self.name = name
            self.shape = shape
        }
    }

    /// How a value must relate to the `parts` of a shape. The raw values are keys of the file.
    package enum Combination: String, CaseIterable, Sendable {
        /// It fits any of them.
        case anyOf
        case allOf
        /// It takes one branch of a model. Each branch leaves the values that lead to the others untested.
        case branches
    }

    /// What a model does with a value that does not fit. The raw values are words of the file.
    package enum Otherwise: String, CaseIterable, Sendable {
        case fails
        /// The model goes on without the value, as with `try?`.
        case dropped
        case untested
    }

    /// It has `null` if the value is nullable. A `reference` and the `parts` have further kinds of their own.
    package var kinds: Set<JSONValue.Kind>
    package var mayBeAbsent: Bool = false
    /// Whether only some words may stand in this string, and it is not known which.
    package var isEnum: Bool = false
    /// Whether anything may stand here, and the source does not show what becomes of it.
    package var isUnknown: Bool = false
    package var format: ValueFormat?
    /// The only values that may stand here, as JSON.
    package var values: [Bytes]?
    /// Whether values beyond `values` are untested, and not refused.
    package var hasOtherValues: Bool = false
    package var minimum: Int?
    /// The least and the greatest whole number that a spec states. They are never saved.
    package var lowest: Double = -.infinity
    package var highest: Double = .infinity
    /// Whether a spec says which fields of this object are required, even if none is. It is never saved.
    package var hasRequiredList: Bool = false
    /// The number of elements that a list may have.
    package var counts: ClosedRange<Int>?
    package var otherwise: Otherwise = .fails
    /// The name of another shape that the value must fit. It lets a type be stated once, and hold itself.
    package var reference: String?
    package var children: [Child] = []
    package var combination: Combination = .anyOf
    package var parts: [Shape] = []
    /// The key whose value names an object's variant. Without one, an object may fit any of the variants.
    package var tag: String?
    package var variants: [Variant] = []
    /// The values that are known to have stood here. They are never saved.
    package var samples: [JSONValue] = []

    package init(kinds: Set<JSONValue.Kind>, format: ValueFormat? = nil, samples: [JSONValue] = []) {
        self.kinds = kinds
        self.format = format
        self.samples = samples
    }

    package init(reference: String) {
        kinds = []
        self.reference = reference
    }

    /// The shape of a list, or with `.anyKey` that of a map.
    package init(each step: FieldPath.Step, _ element: Shape) {
        kinds = step == .anyKey ? [.object] : [.array]
        children = [Child(step: step, shape: element)]
    }

    package init(_ combination: Combination, _ parts: [Shape]) {
        kinds = []
        self.combination = combination
        self.parts = parts
    }

    /// The shape of the child that has exactly this step.
    package func child(_ step: FieldPath.Step) -> Shape? { children.first { $0.step == step }?.shape }

    /// Whether `kinds` says what may stand here. Otherwise the `reference` or the `parts` do.
    package var statesKinds: Bool { reference == nil && parts.isEmpty || kinds.contains { $0 != .null } }

    /// This shape and all inside it. References are not followed.
    package var withDescendants: [Shape] {
        let inner = children.map(\.shape) + parts + variants.map(\.shape)
        return [self] + inner.flatMap(\.withDescendants)
    }

    /// The keys, the values and the names of variants at any depth. They may be text from a response, and so hold a
    /// secret.
    var recordedTexts: [String] {
        withDescendants.flatMap { shape -> [String] in
            let keys = FieldPath(.response, .body, shape.children.map(\.step)).keys
            return keys + shape.variants.map(\.name) + (shape.values ?? []).map(\.string)
        }
    }

    /// The shapes of the children that a step may lead to. Either side may be a wildcard.
    package func children(overlapping step: FieldPath.Step) -> [Shape] {
        children.filter { $0.step.overlaps(step) }.map(\.shape)
    }

    /// The shape with each reference, at any depth, under its new name.
    func renamingReferences(_ newNames: [String: String]) -> Shape {
        var renamed = self
        if let reference, let newName = newNames[reference] { renamed.reference = newName }
        renamed.children = children.map { Child(step: $0.step, shape: $0.shape.renamingReferences(newNames)) }
        renamed.parts = parts.map { $0.renamingReferences(newNames) }
        return renamed
    }
}

extension Shape {
    /// A value that the model may read in any way. Its changes are graded by their shape alone.
    package static let unknown: Shape = {
        var shape = Shape.ignored
        shape.isUnknown = true
        return shape
    }()

    /// A value that may be anything, and of which the model reads nothing.
    package static let ignored: Shape = Shape(kinds: Set(JSONValue.Kind.allCases))

    /// A place of which it is not known what the model does with any value.
    package static let untested: Shape = {
        var shape = Shape(kinds: [])
        shape.otherwise = .untested
        return shape
    }()

    /// The same shape for a field that may be left out.
    package var orAbsent: Shape {
        var shape = self
        shape.mayBeAbsent = true
        return shape
    }
}

extension FieldPath.Step {
    /// Whether two steps may lead to one child. Either may be a wildcard.
    package func overlaps(_ other: FieldPath.Step) -> Bool { accepts(other) || other.accepts(self) }
}
