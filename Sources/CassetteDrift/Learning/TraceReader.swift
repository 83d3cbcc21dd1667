import CassetteCore

/// Makes a type's shape from the traces of real values alone, where it cannot be tried on others.
struct TraceReader {
    private let type: DecodableType
    private let learner: ModelLearner

    init(_ type: DecodableType, learner: ModelLearner) {
        self.type = type
        self.learner = learner
    }

    var shape: Shape {
        let record = learner.tracer.record(of: type)
        let rawValues = (EnumCases.rawValues(of: type.type) + record.root.seenValues).distinct(by: \.self)
        if EnumCases(of: type.type)?.payloadCount == 0, let first = rawValues.first {
            var cases = Shape(kinds: [Sample(json: first).kind])
            cases.values = rawValues
            cases.hasOtherValues = true
            return cases
        }
        return Shape(branches: record.realTraces.map { shape(at: record.root, in: $0, mayBranch: mayBranch($0)) })
    }

    /// Whether the type may read other things for other values. One that reads a field for each of its properties,
    /// always in the same way, is taken not to.
    private func mayBranch(_ trace: Trace) -> Bool {
        let mirror = Mirror(reflecting: trace.value ?? ())
        let readCount = Set(trace.calls.filter { $0.question.type != nil }.map(\.question)).count
        return mirror.displayStyle == .enum || mirror.children.count > readCount
            || learner.tracer.record(of: type).realTraces.count > 1
    }

    private func shape(at place: TracedPlace, in trace: Trace, mayBranch: Bool) -> Shape {
        let calls = trace.calls(at: place).filter { !$0.hasFailed }
        let types = calls.compactMap(\.question.type).distinct(by: \.self).map(learner.shape)
        var shape = Shape.unknown
        if calls.contains(where: { $0.question.subject == .object || $0.question.subject == .array }) {
            shape = Shape(kinds: calls.contains { $0.question.subject == .object } ? [.object] : [.array])
            shape.children = trace.calls(below: place).map { call in
                Shape.Child(
                    step: call.question.place.savedStep,
                    shape: self.shape(at: call.question.place, in: trace, mayBranch: mayBranch))
            }
            if !types.isEmpty { (shape.combination, shape.parts) = (.allOf, types) }
        } else if !types.isEmpty {
            shape = types.count == 1 ? types[0] : Shape(.allOf, types)
            if mayBranch, let value = trace.sample[calls[0].path]?.scalar, value.kind == .boolean || value.isWord {
                shape.values = [value.raw]
                shape.hasOtherValues = true
            }
        } else if !calls.contains(where: \.wasFound) {
            shape = .untested
        }
        let isOptional = calls.allSatisfy { $0.isOptional || !$0.wasFound }
        if isOptional { shape.kinds.insert(.null) }
        if case .key? = place.step { shape.mayBeAbsent = isOptional }
        if mayBranch || trace.hasFailure(within: place), !shape.isUnknown { shape.otherwise = .untested }
        return shape
    }
}

extension JSONValue {
    /// From this length on, a string is taken for an id or a text.
    private static let longestWord: Int = 48

    /// Whether it is a string like the case of an enum: letters of one case, and separators.
    var isWord: Bool {
        guard kind == .string, content.count < Self.longestWord, content.first?.isLetter == true else { return false }
        let hasOneCase = !content.contains(where: \.isUppercase) || !content.contains(where: \.isLowercase)
        return hasOneCase && content.allSatisfy { $0.isLetter || $0.isOne(of: "_-.") }
    }
}
