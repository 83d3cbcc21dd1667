/// What may stand at one place of a body, and at each place below it.
///
/// `ShapeReader` makes one from recordings, and `ModelProbe` from one of the app's models. A model's shape lists only
/// the fields that the model reads, and is saved with the interaction.
package struct Shape: Equatable, Sendable {
    /// A field or a position, or with a wildcard all the entries of a map or all the elements of a list.
    struct Child: Equatable, Sendable {
        let step: FieldPath.Step
        var shape: Shape
    }

    /// What one type of object or event has beyond `children`.
    struct Variant: Equatable, Sendable {
        let name: String
        var shape: Shape
    }

    /// It has `null` if the value is nullable.
    var kinds: Set<JSONValue.Kind>
    var mayBeAbsent: Bool = false
    /// Whether only some words may stand in this string.
    var isEnum: Bool = false
    /// Whether the source could not show what may stand here.
    var isUnknown: Bool = false
    var children: [Child] = []
    /// The key whose value names an object's variant. Without one, an object may fit any of the variants.
    var tag: String?
    var variants: [Variant] = []
    /// The values that are known to have stood here. They are never saved.
    var samples: [JSONValue] = []

    /// The shape of the child that has exactly this step.
    func child(_ step: FieldPath.Step) -> Shape? { children.first { $0.step == step }?.shape }

    /// The types in words, such as "string or null or absent".
    var typeNames: String {
        guard !isUnknown else { return "unknown" }
        let names = JSONValue.Kind.allCases.reversed().filter(kinds.contains).map {
            $0 == .string && isEnum ? "enum" : "\($0)"
        }
        return (names + (mayBeAbsent ? ["absent"] : [])).joined(separator: " or ")
    }

    /// The keys and the names of variants at any depth. They are text from a response, so they may hold a secret.
    var recordedTexts: [String] {
        let keys = children.compactMap { child -> String? in
            guard case .key(let key) = child.step else { return nil }
            return key
        }
        return keys + variants.map(\.name) + (children.map(\.shape) + variants.map(\.shape)).flatMap(\.recordedTexts)
    }

    /// The shapes of the children that a step may lead to. Either side may be a wildcard.
    func children(overlapping step: FieldPath.Step) -> [Shape] {
        children.filter { $0.step.accepts(step) || step.accepts($0.step) }.map(\.shape)
    }

    /// Whether the model may read a field. Its steps may be wildcards.
    func reads(_ steps: ArraySlice<FieldPath.Step>) -> Bool {
        guard let step = steps.first else { return true }
        return variants.contains { $0.shape.reads(steps) }
            || children(overlapping: step).contains { $0.reads(steps.dropFirst()) }
    }

    /// The first field of which this shape demands more than the stored one does.
    func firstDemand(beyond stored: Shape?, at field: FieldPath = .responseBody) -> FieldPath? {
        guard stored?.isUnknown != true else { return nil }
        guard let stored, stored.kinds.isSubset(of: kinds), mayBeAbsent || !stored.mayBeAbsent else { return field }
        guard stored.isEnum || !isEnum else { return field }
        for child in children {
            let old = stored.children.first { $0.step.accepts(child.step) }?.shape
            if let found = child.shape.firstDemand(beyond: old, at: field.appending(child.step)) { return found }
        }
        for each in variants {
            var old = stored.variants.first { $0.name == each.name }?.shape ?? Shape(kinds: [.object])
            old.children += stored.children
            if let found = each.shape.firstDemand(beyond: old, at: field) { return found }
        }
        return nil
    }
}

extension Shape {
    /// A value that the model may read in any way. Its changes are graded by their shape alone.
    static let unknown: Shape = Shape(kinds: Set(JSONValue.Kind.allCases), mayBeAbsent: true, isUnknown: true)
}
