import CassetteCore

/// Learns a model type by type. It traces the real documents first, and then has each type tried on other values.
final class ModelLearner {
    /// A type that traps on this many values traps on all that it does not expect, and is tried on no more.
    private static let mostTrapsOfType: Int = 12
    /// Types that no response has shown are learned this far below one that was seen, and no more than this many. A
    /// library's rarely used types would otherwise swamp the cassette.
    private static let mostUnseenLevels: Int = 3
    private static let mostUnseenTypes: Int = 40
    private static let valuesOfEachKind: [Sample] = (["true", "0.5", "\"a\"", "[[1]]", "{\"a\":{\"b\":1}}"] as [Bytes])
        .map(Sample.init(json:))

    let tracer: Tracer
    private(set) lazy var examples: Examples = Examples(learner: self)
    private let model: Model
    /// The trials that have trapped before. It is nil if no trial may be made.
    private let traps: Set<Sandbox.Trial>?
    private var names: [DecodableType: String] = [:]
    /// The types that are referred to and not yet learned, each with its distance from one that was seen.
    private var waiting: [(type: DecodableType, name: String, unseenLevel: Int)] = []
    private var unseenLevel: Int = 0
    private var unseenCount: Int = 0
    private var openShapes: [DecodableType: Shape?] = [:]

    init(_ model: Model, traps: Set<Sandbox.Trial>?) {
        self.model = model
        self.traps = traps
        tracer = Tracer(decoder: model.decoder)
    }

    func learn(from documents: [JSONValue]) -> SavedModel {
        let type = DecodableType(model.type)
        let decoded = documents.filter { trial(of: type, on: .json($0)).decodes }
        guard !decoded.isEmpty else { return SavedModel(root: .unknown) }
        tracer.isReal = false

        var saved = SavedModel(root: shape(of: type), keyStrategy: tracer.keys.saved)
        while !waiting.isEmpty {
            let next = waiting.removeFirst()
            unseenLevel = next.unseenLevel
            saved.types[next.name] = definition(of: next.type)
        }
        distrustTypes(of: &saved, thatRefuse: decoded)
        if saved.root == Shape(reference: model.name) { saved.root = saved.shape(named: model.name) }
        let used = Set(SavedModel.names(reachedFrom: saved.root) { saved.types[$0] })
        saved.types = saved.types.filter { used.contains($0.key) }
        return saved
    }

    /// Runs a type's `init(from:)`. A trial that has trapped before counts as one that throws.
    func trial(
        of type: DecodableType, on sample: Sample, like base: Trace? = nil, refusing refusal: Trace.Refusal? = nil
    ) -> Trace {
        let codingPath = (base ?? tracer.record(of: type).realTraces.first)?.codingPath ?? []
        let trace = Trace(sample: sample, codingPath: tracer.isReal ? [] : codingPath, refusal: refusal)
        var hasher = Hasher()
        sample.hash(into: &hasher)
        hasher.combine(refusal?.place.step)
        hasher.combine(refusal?.types)
        let trial = Sandbox.Trial(type: type.hashValue, sample: hasher.finalize())
        guard traps?.contains(trial) != true else { return trace }
        Sandbox.note(trial)
        _ = try? tracer.run(type.type, trace)
        Sandbox.note(nil)
        return trace
    }

    func mayTry(_ type: DecodableType) -> Bool {
        guard let traps else { return false }
        return traps.count { $0.type == type.hashValue } < Self.mostTrapsOfType
    }

    /// The shape of a place where this type is asked for. One of the app's types is only referred to.
    func shape(of type: DecodableType) -> Shape {
        switch type.form {
        case .plain(let shape, _):
            return shape
        case .optional(let wrapped):
            var nullable = shape(of: wrapped)
            nullable.kinds.insert(.null)
            return nullable
        case .list(let element):
            return Shape(each: .anyIndex, shape(of: element))
        case .map(let value, let hasIntegerKeys):
            var map = Shape(each: .anyKey, shape(of: value))
            if hasIntegerKeys { map.format = .integerKeys }
            return map
        case .data:
            guard case .base64 = tracer.decoder.dataDecodingStrategy else { return .unknown }
            return Shape(kinds: [.string], format: .base64)
        case .date:
            return reference(to: type)
        case .custom:
            return openShape(of: type) ?? reference(to: type)
        }
    }

    /// Whether the type is only there to step over a value, as a list that skips its bad elements needs one.
    func skipsValues(_ type: DecodableType) -> Bool {
        guard case .custom = type.form, mayTry(type) else { return false }
        let ofEmptyObject = trial(of: type, on: .object([]))
        return openShape(of: type) != nil || ofEmptyObject.decodes && ofEmptyObject.calls.allSatisfy(\.path.isEmpty)
    }

    /// The shape of a type that takes any JSON, as an `AnyCodable` does. It is nil for any other type.
    private func openShape(of type: DecodableType) -> Shape? {
        if let known = openShapes[type] { return known }
        var found: Shape?
        if mayTry(type) {
            let traces = Self.valuesOfEachKind.lazy.map { self.trial(of: type, on: $0) }
            if traces.allSatisfy({ $0.decodes && $0.calls.isEmpty }) {
                found = .ignored
            } else if traces.allSatisfy({ trace in
                trace.decodes && trace.calls.contains { $0.wasAnswered && $0.question.type != nil }
            }) {
                found = .unknown
            }
        }
        openShapes[type] = .some(found)
        return found
    }

    private func reference(to type: DecodableType) -> Shape {
        if let name = names[type] { return Shape(reference: name) }
        let wasSeen = !tracer.record(of: type).realTraces.isEmpty
        // A date or an enum takes one line.
        let isSmall = type.isBuiltIn || !EnumCases.rawValues(of: type.type).isEmpty
        if !wasSeen, !isSmall {
            guard mayTry(type), unseenLevel < Self.mostUnseenLevels, unseenCount < Self.mostUnseenTypes else {
                return .untested
            }
            unseenCount += 1
        }
        let name = newName(for: type)
        names[type] = name
        waiting.append((type, name, wasSeen ? 0 : unseenLevel + 1))
        return Shape(reference: name)
    }

    private func definition(of type: DecodableType) -> Shape {
        if case .date = type.form { return DateShape.of(type, learner: self) }
        guard mayTry(type) else { return TraceReader(type, learner: self).shape }
        return TypeExplorer(type, learner: self).shape()
    }

    /// A type's short name. If that is taken, it gets the name of the type around it, or else a number.
    private func newName(for type: DecodableType) -> String {
        let isRoot = type.type == model.type
        func isFree(_ name: String) -> Bool {
            (isRoot || name != model.name) && !names.values.contains(name) && !Shape.words.contains { $0.word == name }
        }
        let short = isRoot ? model.name : String(describing: type.type)
        let outer = String(reflecting: type.type).prefix { $0 != "<" }.split(separator: ".").dropFirst().dropLast()
        let qualified = outer.last { !$0.hasPrefix("(") }.map { "\($0).\(short)" } ?? short
        if let free = [short, qualified].first(where: isFree) { return free }
        return (2...).lazy.map { "\(qualified) \($0)" }.first(where: isFree) ?? qualified
    }

    /// A type whose shape refuses a document that has decoded depends on more than the trials could see.
    private func distrustTypes(of saved: inout SavedModel, thatRefuse documents: [JSONValue]) {
        for document in documents {
            Sandbox.noteProgress()
            while let wrong = ModelFitter.fit(document, to: saved).misfits.first(where: { $0.effect == .fails }) {
                guard let name = wrong.typeName, saved.types[name] != .untested else { return saved.root = .untested }
                saved.types[name] = .untested
            }
        }
    }
}

/// What a decoder's strategy takes for a `Date`.
private enum DateShape {
    static func of(_ type: DecodableType, learner: ModelLearner) -> Shape {
        var accepted = learner.tracer.record(of: type).root.seenValues.map(Sample.init(json:))
        if learner.mayTry(type) { accepted += Examples.dates.filter { learner.trial(of: type, on: $0).decodes } }
        let values = accepted.compactMap(\.scalar)
        var parts: [Shape] = []
        let layouts = values.filter { $0.kind == .string }.compactMap { DateLayout.of($0.content) }.distinct(by: \.self)
        if !layouts.isEmpty { parts.append(Shape(dateLayouts: layouts.sorted())) }
        let numbers = values.filter { $0.kind == .number }
        if !numbers.isEmpty {
            parts.append(Shape(kinds: [.number], format: numbers.allSatisfy(ValueFormat.int.accepts) ? .int : nil))
        }
        guard !parts.isEmpty else { return .untested }
        var shape = parts.count == 1 ? parts[0] : Shape(.anyOf, parts)
        if !learner.mayTry(type) { shape.otherwise = .untested }
        return shape
    }
}

extension Shape {
    /// Other layouts than those of ISO 8601 may vary in width, so for them a new one is no proof of a failure.
    init(dateLayouts layouts: [String]) {
        self.init(kinds: [.string], format: .date(layouts: layouts))
        if !layouts.allSatisfy({ $0.hasPrefix("0000-00-00") }) { otherwise = .untested }
    }
}
