import CassetteCore

/// Makes up values that a type decodes, by giving it what it asks for until it stops throwing.
final class Examples {
    static let dates: [Sample] =
        DateLayout.examples.map(Sample.init(string:)) + [Sample(json: "1700000000"), Sample(json: "1700000000.5")]
    /// Each repair adds one value, and hardly any type needs more than this.
    private static let mostRepairs: Int = 300

    private unowned let learner: ModelLearner
    private var known: [DecodableType: Sample?] = [:]

    init(learner: ModelLearner) {
        self.learner = learner
    }

    func example(of type: DecodableType) -> Sample? {
        if let made = known[type] { return made }
        // A type that needs one of itself has no example by that way.
        known[type] = .some(nil)
        let made = make(type)
        known[type] = .some(made)
        return made
    }

    /// Mends a trace's sample until the type decodes it, and the result is as wanted.
    /// - Parameter mayChange: Whether the value that a call asks for may be replaced.
    func repairing(
        _ start: Trace, of type: DecodableType, mayChange: (Trace.Call) -> Bool,
        until isWanted: (Trace) -> Bool = { _ in true }
    ) -> Trace? {
        var trace = start
        var repaired: Set<Question> = []
        for _ in 0..<Self.mostRepairs {
            if trace.decodes, isWanted(trace) { return trace }
            if let failed = trace.calls.first(where: {
                $0.hasFailed && mayChange($0) && !repaired.contains($0.question)
            }) {
                repaired.insert(failed.question)
                guard let answer = answer(to: failed, in: trace.sample) else { continue }
                trace = learner.trial(
                    of: type, on: trace.sample.setting(failed.path, to: answer), like: trace, refusing: start.refusal)
            } else {
                guard !trace.decodes, let better = guessing(after: trace, of: type, mayChange: mayChange) else {
                    return nil
                }
                trace = better
            }
        }
        return nil
    }

    /// The values that a type's declarations suggest for a tag: its own raw values, and the names of its cases.
    func hints(for type: DecodableType) -> [Bytes] {
        let rawValues = EnumCases.rawValues(of: type.type)
        guard rawValues.isEmpty else { return rawValues }
        let spellings = (EnumCases(of: type.type)?.names ?? []).flatMap { name -> [String] in
            let words = Words.split(name)
            let joined = ["_", "-", "."].map { words.joined(separator: $0) }
            return [name] + joined + [joined[0].uppercased(), name.prefix(1).uppercased() + name.dropFirst()]
        }
        return spellings.distinct(by: \.self).map { JSONString.quote(Bytes($0)) }
    }

    private func make(_ type: DecodableType) -> Sample? {
        let record = learner.tracer.record(of: type)
        switch type.form {
        case .plain(_, let example): return Sample(json: example)
        case .optional(let wrapped): return example(of: wrapped) ?? .null
        case .list: return Sample(json: "[]")
        case .map: return Sample(json: "{}")
        case .date, .data:
            if let seen = record.root.seenValues.first { return Sample(json: seen) }
            guard learner.mayTry(type) else { return nil }
            let candidates = type.type == Date.self ? Self.dates : [Sample(string: "AAAA"), .array([])]
            return candidates.first { learner.trial(of: type, on: $0).decodes }
        case .custom:
            if let real = record.realTraces.first { return real.sample }
            guard learner.mayTry(type) else { return nil }
            let start = learner.trial(of: type, on: .object([]))
            // A type that forgives every failure is best shown with none.
            let whole = repairing(
                start, of: type, mayChange: { _ in true }, until: { !$0.calls.contains(where: \.hasFailed) })
            let found = whole ?? repairing(start, of: type, mayChange: { _ in true })
            return found.map { Sample(json: $0.sample.text) }
        }
    }

    private func answer(to call: Trace.Call, in sample: Sample) -> Sample? {
        switch call.question.subject {
        case .object: return .object([])
        case .array: return .array([])
        case .presence, .allKeys: return .junk
        case .value(let type):
            guard let example = example(of: type) else { return nil }
            guard example.kind == .object, let present = sample[call.path], present.kind == .object else {
                return example
            }
            // The object may hold a tag that has led the model to this type, so its plain values stay.
            var merged = example
            for (key, value) in present.members where value.scalar != nil {
                merged = merged.setting([.key(key)], to: value)
            }
            return merged
        }
    }

    /// The model has thrown though each of its calls was answered. So it has refused the last value, or set of keys.
    private func guessing(after trace: Trace, of type: DecodableType, mayChange: (Trace.Call) -> Bool) -> Trace? {
        guard let last = trace.calls.last(where: { $0.question.subject != .presence }), mayChange(last) else {
            return nil
        }
        var guesses: [Sample] = []
        if last.question.subject == .allKeys {
            guesses = trace.calls(below: last.question.place).map {
                Sample.null.setting($0.path.suffix(1), to: .object([]))
            }
        } else if let asked = last.question.type {
            let values = hints(for: type) + EnumCases.rawValues(of: asked.type) + ["0", "false"]
            guesses = values.map(Sample.init(json:)) + MadeUp.texts.map(Sample.init(string:))
        }
        let kind = trace.sample[last.path]?.kind
        let trials = guesses.lazy.filter { $0.kind == kind }.map {
            self.learner.trial(
                of: type, on: trace.sample.setting(last.path, to: $0), like: trace, refusing: trace.refusal)
        }
        return trials.first { $0.decodes || $0.calls.count > trace.calls.count }
    }
}
