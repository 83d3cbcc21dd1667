import CassetteCore

/// Learns one type by trying it on changed values.
///
/// A branch is one way through the type's `init(from:)`. At each place of a branch, the explorer finds the values for
/// which the type still decodes and asks the same of every other place. A value that makes it ask for something else is
/// left untested in that branch, and is the start of another.
final class TypeExplorer {
    /// What a change at one place does.
    enum Outcome {
        /// The type decodes, and asks the same of every other place.
        case same
        /// The type decodes, having given up on the place and on some that follow it.
        case dropped
        case fails
        case otherBranch

        /// What that says about the values which do not fit a place.
        var otherwise: Shape.Otherwise {
            switch self {
            case .same, .dropped: .dropped
            case .fails: .fails
            case .otherBranch: .untested
            }
        }
    }

    /// A place, and a trace that decodes and has reached it.
    struct Site {
        let place: TracedPlace
        let path: [FieldPath.Step]
        var trace: Trace
        /// Whether a failure here makes the model give up on a whole container around it, as a `try?` does.
        var isInsideCatch: Bool = false

        var value: Sample? { trace.sample[path] }
    }

    /// The values that lead to further branches stay untested. This many cover the events of a large API.
    private static let mostBranches: Int = 64

    let type: DecodableType
    let learner: ModelLearner
    /// Whether the type has a branch that no trial has found. Any word may then be the one that leads there.
    private(set) var hasHiddenBranch: Bool = false
    private let root: TracedPlace
    private var starts: [Trace] = []
    private var signatures: Set<[Question: Bool]> = []

    init(_ type: DecodableType, learner: ModelLearner) {
        self.type = type
        self.learner = learner
        root = learner.tracer.record(of: type).root
    }

    func shape() -> Shape {
        for real in learner.tracer.record(of: type).realTraces { addStart(real) }
        if starts.isEmpty, let example = learner.examples.example(of: type) {
            addStart(learner.trial(of: type, on: example))
        }
        var branches = exploreBranches()
        let caseCount = EnumCases(of: type.type)?.payloadCount ?? 0
        let hasUnseenCase = branches.count < caseCount && branches.contains { $0.kinds.contains(.object) }
        // A tag that has been found explains an unseen case, since its other values are untested.
        let hasTag = branches.flatMap(\.withDescendants).contains(where: \.hasOtherValues)
        if hasUnseenCase && !hasTag || hasUnaskedKeys(within: root) {
            hasHiddenBranch = true
            branches = exploreBranches()
        }
        // An unseen case may not need what all the known ones do.
        return Shape(branches: branches.filter { !$0.needsUnknownValue } + (hasUnseenCase ? [.untested] : []))
    }

    /// Tries the type with another value at a site. Nil stands for no value.
    func trial(_ value: Sample?, at site: Site, refusing refusal: Trace.Refusal? = nil) -> Trace {
        learner.trial(
            of: type, on: site.trace.sample.setting(site.path, to: value), like: site.trace, refusing: refusal)
    }

    /// Compares a trial with the trace of its site. If it has found another branch, that is explored later.
    func outcome(of trial: Trace, at site: Site) -> Outcome {
        let asked = trial.questions(outside: site.place)
        let expected = site.trace.questions(outside: site.place)
        // Most trials ask the same questions in the same order, until they end or throw.
        if expected.starts(with: asked), !trial.decodes { return .fails }
        if asked == expected { return .same }
        let known = Set(expected)
        let hasNewQuestion = !asked.allSatisfy(known.contains)
        if !hasNewQuestion {
            if !trial.decodes { return .fails }
            if Set(asked).count == known.count { return .same }
            if trial.hasFailure(within: site.place) { return .dropped }
        }
        guard trial.refusal == nil else { return .otherBranch }
        let repaired = learner.examples.repairing(trial, of: type) { call in
            !known.contains(call.question) && !call.question.place.isWithin(site.place)
        }
        if let repaired { addStart(repaired) }
        return .otherBranch
    }

    func addStart(_ trace: Trace) {
        guard trace.decodes, starts.count < Self.mostBranches, signatures.insert(trace.signature).inserted else {
            return
        }
        starts.append(trace)
    }

    /// The keys of an object's `CodingKeys` that the type has never asked for, though it seems to have a use for them.
    func unaskedKeys(at place: TracedPlace) -> [String] {
        let unasked = (place.declaredKeys ?? []).filter { place.children[.key($0)] == nil }
        guard !unasked.isEmpty, let value = starts.first?.value else { return [] }
        // A property that has a value without being read is a constant, or is made up, as an `id` for SwiftUI is.
        let emptySpellings = ["nil", "", "0", "0.0", "false", "[]", "[:]"]
        let filled = Mirror(reflecting: value).children.filter { !emptySpellings.contains("\($0.value)") }
        let filledNames = Set(filled.compactMap(\.label).map(Words.folded))
        return unasked.filter { !filledNames.contains(Words.folded($0)) }
    }

    private func hasUnaskedKeys(within place: TracedPlace) -> Bool {
        !unaskedKeys(at: place).isEmpty || place.children.values.contains(where: hasUnaskedKeys)
    }

    private func exploreBranches() -> [Shape] {
        var branches: [Shape] = []
        var next = 0
        while next < starts.count {
            let start = starts[next]
            next += 1
            guard !branches.contains(where: { covers($0, start) }) else { continue }
            branches.append(shape(at: Site(place: root, path: [], trace: start)))
        }
        return branches
    }

    /// Whether a branch already describes a trace. Which of the types at one place has decoded does not show in it.
    private func covers(_ branch: Shape, _ trace: Trace) -> Bool {
        guard let value = try? JSONValue(parsing: trace.sample.text) else { return false }
        var model = SavedModel(root: branch, keyStrategy: learner.tracer.keys.saved)
        for name in branch.withDescendants.compactMap(\.reference) { model.types[name] = .unknown }
        return ModelFitter.fit(value, to: model).misfits.allSatisfy { $0.effect == .dropped }
    }
}
