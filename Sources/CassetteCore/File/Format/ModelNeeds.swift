/// What a model needs of one JSON value in order to decode it. A field that is not among `children` is not read.
package struct ModelNeeds: Equatable, Sendable {
    struct Child: Equatable, Sendable {
        let step: FieldPath.Step
        var needs: ModelNeeds
    }

    /// What the model needs, beyond `children`, of the objects of one case of an enum.
    struct Case: Equatable, Sendable {
        let name: String
        var needs: ModelNeeds
    }

    var types: Set<JSONValue.Kind>
    var mayBeAbsent: Bool = false
    /// Whether the model knows only some words for this string.
    var isEnum: Bool = false
    /// Whether no experiment could show what the model needs of it.
    var isUnknown: Bool = false
    var children: [Child] = []
    /// The key whose value names an object's case. Without one, an object may fit any of the cases.
    var tag: String?
    var cases: [Case] = []

    /// The types in words, such as "string or null or absent".
    var typeNames: String {
        guard !isUnknown else { return "unknown" }
        let names = JSONValue.Kind.allCases.reversed().filter(types.contains).map {
            $0 == .string && isEnum ? "enum" : "\($0)"
        }
        return (names + (mayBeAbsent ? ["absent"] : [])).joined(separator: " or ")
    }

    /// The keys and the names of cases at any depth. They are text from a response, so they may hold a secret.
    var recordedTexts: [String] {
        let keys = children.compactMap { child -> String? in
            guard case .key(let key) = child.step else { return nil }
            return key
        }
        return keys + cases.map(\.name) + (children.map(\.needs) + cases.map(\.needs)).flatMap(\.recordedTexts)
    }

    /// The needs of the children that a step may lead to. Either side may be a wildcard.
    func children(overlapping step: FieldPath.Step) -> [ModelNeeds] {
        children.filter { $0.step.accepts(step) || step.accepts($0.step) }.map(\.needs)
    }

    /// Whether the model may read a field. Its steps may be wildcards.
    func reads(_ steps: ArraySlice<FieldPath.Step>) -> Bool {
        guard let step = steps.first else { return true }
        return cases.contains { $0.needs.reads(steps) }
            || children(overlapping: step).contains { $0.reads(steps.dropFirst()) }
    }

    /// The first field of which these needs demand more than the stored ones do.
    func firstDemand(beyond stored: ModelNeeds?, at field: FieldPath = .responseBody) -> FieldPath? {
        guard stored?.isUnknown != true else { return nil }
        guard let stored, stored.types.isSubset(of: types), mayBeAbsent || !stored.mayBeAbsent else { return field }
        guard stored.isEnum || !isEnum else { return field }
        for child in children {
            let old = stored.children.first { $0.step.accepts(child.step) }?.needs
            if let found = child.needs.firstDemand(beyond: old, at: field.appending(child.step)) { return found }
        }
        for each in cases {
            var old = stored.cases.first { $0.name == each.name }?.needs ?? ModelNeeds(types: [.object])
            old.children += stored.children
            if let found = each.needs.firstDemand(beyond: old, at: field) { return found }
        }
        return nil
    }
}

extension ModelNeeds {
    /// A value that the model may read in any way. Its changes are graded by their shape alone.
    static let unknown: ModelNeeds = ModelNeeds(types: Set(JSONValue.Kind.allCases), mayBeAbsent: true, isUnknown: true)
}
