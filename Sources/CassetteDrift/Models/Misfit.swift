import CassetteCore

/// A place where a value is not what a saved model is known to read.
package struct Misfit {
    /// The field, with wildcards for the elements of the model's lists and maps.
    package let field: FieldPath
    let place: FieldPath
    /// It is `missing`, `nulled`, `retyped`, or `changed` for a wrong value of the right kind.
    package let kind: Difference.Kind
    /// What the model needs there, such as "a UUID".
    package let need: String
    package let found: JSONValue?
    package var effect: Shape.Otherwise
    /// Whether the value is one that an enum does not have.
    package var isNewCase: Bool = false
    /// The innermost named type around the place.
    var typeName: String?

    /// It is equal for misfits of two bodies that say the same. Each untested value is a question of its own.
    var identity: String {
        guard effect == .untested, let found else { return "\(effect) \(kind) \(field)" }
        return "\(effect) \(field) \(found.canonical)"
    }
}

/// What a saved model makes of one document.
package struct ModelFit {
    /// A value that the model reads.
    struct Read {
        let field: FieldPath
        let value: JSONValue
        let shape: Shape
    }

    package var misfits: [Misfit] = []
    /// The values that are not null, containers too.
    var reads: [Read] = []
    /// The optional fields that are null or absent.
    var unfilled: [FieldPath] = []
    /// The fields of which the saved model does not say how they are read.
    var opaque: [FieldPath] = []

    func has(_ effect: Shape.Otherwise) -> Bool { misfits.contains { $0.effect == effect } }

    mutating func add(_ other: ModelFit) {
        misfits += other.misfits
        reads += other.reads
        unfilled += other.unfilled
        opaque += other.opaque
    }

    /// Lets a place decide about the failures inside it, as a `try?` around them does.
    mutating func catchFailures(as effect: Shape.Otherwise) {
        for index in misfits.indices where misfits[index].effect == .fails { misfits[index].effect = effect }
    }
}
