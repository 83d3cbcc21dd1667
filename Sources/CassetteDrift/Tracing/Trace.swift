import CassetteCore

/// A place that one type's `init(from:)` reaches, counted from the value that it is given.
final class TracedPlace {
    /// The step from the place around it. A key is spelled as the model spells it.
    let step: FieldPath.Step?
    /// The key as bodies spell it.
    var spelling: String?
    /// The cases of the `CodingKeys` with which the object here is read.
    var declaredKeys: [String]?
    /// Some of the plain values that real responses have here.
    var seenValues: [Bytes] = []
    private(set) var children: [FieldPath.Step: TracedPlace] = [:]
    private(set) unowned var parent: TracedPlace?

    init(step: FieldPath.Step? = nil, parent: TracedPlace? = nil) {
        self.step = step
        self.parent = parent
    }

    func child(_ step: FieldPath.Step) -> TracedPlace {
        if let known = children[step] { return known }
        let made = TracedPlace(step: step, parent: self)
        children[step] = made
        return made
    }

    /// Whether it is that place, or is inside it.
    func isWithin(_ other: TracedPlace) -> Bool { self === other || parent?.isWithin(other) == true }

    /// The step as a saved shape has it.
    var savedStep: FieldPath.Step { spelling.map(FieldPath.Step.key) ?? step ?? .anyKey }
}

/// Something that a model asks of a place.
struct Question: Hashable {
    enum Subject: Hashable {
        case value(DecodableType)
        case object, array
        /// Whether it is there, or is null.
        case presence
        case allKeys
    }

    let place: TracedPlace
    let subject: Subject

    var type: DecodableType? {
        guard case .value(let type) = subject else { return nil }
        return type
    }

    static func == (left: Question, right: Question) -> Bool {
        left.place === right.place && left.subject == right.subject
    }

    func hash(into hasher: inout Hasher) {
        hasher.combine(ObjectIdentifier(place))
        hasher.combine(subject)
    }
}

/// What one type's `init(from:)` has asked of one sample. The types inside it have traces of their own.
final class Trace {
    struct Call {
        let question: Question
        /// The steps to the value in the sample.
        let path: [FieldPath.Step]
        /// Whether it was asked with `decodeIfPresent`.
        var isOptional: Bool = false
        /// Whether the sample has a value there that is not null.
        var wasFound: Bool = true
        var hasFailed: Bool = false

        var wasAnswered: Bool { wasFound && !hasFailed }
    }

    /// Makes these types fail at a place, whatever stands there. Their own code does not run.
    struct Refusal {
        let place: TracedPlace
        let types: [DecodableType]
        /// Whether the error says that the value is wrong, and not its kind.
        var isAboutValue: Bool = false
    }

    let sample: Sample
    let codingPath: [any CodingKey]
    let refusal: Refusal?
    var calls: [Call] = []
    /// The decoded value. It is nil if the model has thrown or trapped.
    var value: Any?
    /// Whether the model would have gone on for ever, trying the same element of a list.
    var isStuck: Bool = false

    init(sample: Sample, codingPath: [any CodingKey], refusal: Refusal? = nil) {
        self.sample = sample
        self.codingPath = codingPath
        self.refusal = refusal
    }

    var decodes: Bool { value != nil && !isStuck }

    /// It is equal for traces that have taken the same way through the model.
    var signature: [Question: Bool] {
        Dictionary(calls.map { ($0.question, $0.hasFailed) }) { $0 && $1 }
    }

    func calls(at place: TracedPlace) -> [Call] { calls.filter { $0.question.place === place } }

    func questions(outside place: TracedPlace) -> [Question] {
        var questions: [Question] = []
        for call in calls where !call.question.place.isWithin(place) { questions.append(call.question) }
        return questions
    }

    func hasFailure(within place: TracedPlace) -> Bool {
        calls.contains { $0.hasFailed && $0.question.place.isWithin(place) }
    }

    /// The types that have decoded at a place.
    func types(readAt place: TracedPlace) -> [DecodableType] {
        calls(at: place).filter(\.wasAnswered).compactMap(\.question.type).distinct(by: \.self)
    }

    /// The first call for each place directly inside this one.
    func calls(below place: TracedPlace) -> [Call] {
        calls.filter { $0.question.place.parent === place }.distinct { ObjectIdentifier($0.question.place) }
    }
}
