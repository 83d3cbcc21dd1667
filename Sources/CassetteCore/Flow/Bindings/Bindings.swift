/// The one table of which live value stands for which recorded one. It translates messages in both directions.
package struct Bindings {
    /// A value under a folded name.
    struct NamedValue: Hashable {
        let name: String
        let value: Bytes
    }

    struct ScopedValue: Hashable {
        let value: Bytes
        let scope: Binding.Scope
    }

    /// The bindings of one value in the fields that have one name.
    struct FieldBindings {
        var latest: Binding
        /// The latest for each position, which is the indices of the lists that the field is in.
        var byPosition: [[Int]: Binding] = [:]
    }

    /// The bindings by their values on one side.
    struct Index {
        fileprivate(set) var byValue: [Bytes: [Binding]] = [:]
        /// The bindings that hold only in their fields. These are not in `byValue`.
        fileprivate(set) var byField: [NamedValue: FieldBindings] = [:]
        /// The bindings that are found by their very scope. These are not in `byValue`, and a value may stand for itself.
        var byScope: [ScopedValue: Binding] = [:]
        /// Whether some binding can change a message.
        fileprivate(set) var translates: Bool = false
        fileprivate(set) var hasTimes: Bool = false
        fileprivate(set) var words: PatternSet<Binding> = PatternSet()
        /// The long values, which are also found inside other text.
        fileprivate(set) var longValues: PatternSet<Bytes> = PatternSet()
        /// False while each value would be spelled the same in any place, so that one scan can rule a message out.
        fileprivate(set) var needsParsing: Bool = false
        fileprivate(set) var hasValues: Bool = false
        fileprivate(set) var hasJSONRPCIDs: Bool = false
        /// The folded names of the fields that are bound.
        fileprivate(set) var fieldNames: Set<String> = []
        fileprivate(set) var texts: [Binding] = []
        /// The stand-ins in the order that the scanner numbers them.
        fileprivate(set) var standIns: [Binding] = []
        fileprivate(set) var standInScanner: ValueScanner = ValueScanner()
    }

    /// A long replay may meet new values without end, and only the latest can still be in use.
    private static let valueLimit: Int = 200_000

    var byRecorded: Index = Index()
    var byLive: Index = Index()
    /// Most requests only repeat the credential of the one before, which is then known to be held with no lookup.
    var lastHeld: SentValue?

    package init(_ bindings: [Binding] = []) {
        for binding in bindings { bind(binding) }
    }

    package var translatesNothing: Bool { !byRecorded.translates && !byLive.translates }

    /// The index in which the values of a message are looked up, to translate it to that side.
    func index(translatingTo side: Binding.Side) -> Index { side == .live ? byRecorded : byLive }

    /// A later binding of a value in the same scope replaces an earlier one. So one that stands for itself ends it.
    /// - Parameter side: The only side to which it translates, if it does not hold both ways.
    package mutating func bind(_ binding: Binding, onlyTo side: Binding.Side? = nil) {
        if side != .recorded { byRecorded.add(binding, under: .recorded) }
        if side != .live { byLive.add(binding, under: .live) }
    }

    /// Forgets the client's values once there are too many. Each recording has one binding at most, so those stay.
    package mutating func limitGrowth() {
        guard byLive.byValue.count > Self.valueLimit else { return }
        let held = byLive.byScope
        byLive = Index()
        byLive.byScope = held
    }

    /// The binding of a value in a scope that is `time`, `place` or `sent`.
    package func binding(of value: Bytes, on side: Binding.Side, in scope: Binding.Scope) -> Binding? {
        let key = ScopedValue(value: value, scope: scope)
        return side == .recorded ? byRecorded.byScope[key] : byLive.byScope[key]
    }

    /// The bindings of a value that hold beyond one field, the latest last.
    package func bindings(of value: Bytes, on side: Binding.Side) -> [(binding: Binding, idKinds: Set<String>)] {
        let index = side == .recorded ? byRecorded : byLive
        return (index.byValue[value] ?? []).compactMap { binding in
            guard case .value(let idKinds) = binding.scope else { return nil }
            return (binding, idKinds)
        }
    }

    /// The message in the terms of that side, or nil if it needs no change.
    /// - Parameters:
    ///   - url: That of the message's request. It tells what a short id is an id of.
    ///   - local: The bindings of the message's own exchange or connection.
    ///   - partsKeepingTimes: The parts in which the bindings of times do not hold.
    ///   - accepts: Is shown each of this table's bindings that fits, and says whether to use it.
    package func translate<Message: HTTPMessage>(
        _ message: Message, to side: Binding.Side, url: HTTPURL? = nil, with local: Bindings? = nil,
        keepingTimesIn partsKeepingTimes: [FieldPath.Part] = [], where accepts: (Binding) -> Bool = { _ in true }
    ) -> Message? {
        guard !translatesNothing || local?.translatesNothing == false else { return nil }
        return withoutActuallyEscaping(accepts) { accepts in
            let translation = Translation(
                side: side, url: url, shared: index(translatingTo: side),
                local: local?.index(translatingTo: side) ?? Index(), partsKeepingTimes: partsKeepingTimes,
                accepts: accepts)
            return translation.apply(to: message)
        }
    }
}

extension Bindings.Index {
    private mutating func add(_ binding: Binding, of value: Bytes, in field: FieldPath) {
        guard !value.isEmpty, let name = field.name.map(Words.folded) else { return }
        let key = Bindings.NamedValue(name: name, value: value)
        guard binding.recorded != binding.live || byField[key] != nil else { return }
        fieldNames.insert(name)
        byField[key, default: Bindings.FieldBindings(latest: binding)].byPosition[field.indices] = binding
        byField[key]?.latest = binding
    }

    fileprivate mutating func add(_ binding: Binding, under side: Binding.Side) {
        let value = binding[side]
        switch binding.scope {
        case .field(let field):
            add(binding, of: value, in: field)
        case .word:
            words[value] = binding
        case .time, .place, .sent:
            byScope[Bindings.ScopedValue(value: value, scope: binding.scope)] = binding
            if binding.scope == .time { hasTimes = true }
        case .value:
            guard replace(with: binding, of: value) else { return }
            hasValues = true
            longValues[value] = value
            if value.count < Words.shortestDistinctive || !value.allSatisfy(\.isWord) { needsParsing = true }
        case .jsonRPCID:
            if replace(with: binding, of: value) { hasJSONRPCIDs = true }
        case .text:
            if replace(with: binding, of: value) { texts.append(binding) }
        case .placeholder:
            guard replace(with: binding, of: value) else { return }
            if side == .live { standInScanner.add(value, as: standIns.count) }
            standIns.append(binding)
        }
        translates = !byValue.isEmpty || !byField.isEmpty || !words.isEmpty || hasTimes
    }

    /// - Returns: False if the binding would change nothing, and so was left out.
    private mutating func replace(with binding: Binding, of value: Bytes) -> Bool {
        guard !value.isEmpty, binding.recorded != binding.live || byValue[value] != nil else { return false }
        byValue[value, default: []].removeAll { $0.scope == binding.scope }
        byValue[value, default: []].append(binding)
        return true
    }
}
