/// The one table of which live value stands for which recorded one. It translates messages in both directions.
package struct Bindings {
    /// A value under a folded name.
    struct NamedValue: Hashable {
        let name: String
        let value: Bytes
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

    private var byRecorded: Index = Index()
    private var byLive: Index = Index()

    package init(_ bindings: [Binding] = []) {
        for binding in bindings { bind(binding) }
    }

    package var isEmpty: Bool { byRecorded.isEmpty && byLive.isEmpty }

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
        if byLive.byValue.count > Self.valueLimit { byLive = Index() }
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
    ///   - accepts: Is shown each of this table's bindings that fits, and says whether to use it.
    package func translate<Message: HTTPMessage>(
        _ message: Message, to side: Binding.Side, url: HTTPURL? = nil, with local: Bindings? = nil,
        where accepts: (Binding) -> Bool = { _ in true }
    ) -> Message? {
        guard !isEmpty || local?.isEmpty == false else { return nil }
        return withoutActuallyEscaping(accepts) { accepts in
            let translation = Translation(
                side: side, url: url, shared: index(translatingTo: side),
                local: local?.index(translatingTo: side) ?? Index(), accepts: accepts)
            return translation.apply(to: message)
        }
    }
}

extension Bindings.Index {
    fileprivate var isEmpty: Bool { byValue.isEmpty && byField.isEmpty }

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
        if case .field(let field) = binding.scope { return add(binding, of: value, in: field) }
        guard !value.isEmpty, binding.recorded != binding.live || byValue[value] != nil else { return }
        byValue[value, default: []].removeAll { $0.scope == binding.scope }
        byValue[value, default: []].append(binding)
        switch binding.scope {
        case .value:
            hasValues = true
            longValues[value] = value
            if value.count < Words.shortestDistinctive || !value.allSatisfy(\.isWord) { needsParsing = true }
        case .field:
            break
        case .jsonRPCID:
            hasJSONRPCIDs = true
        case .text:
            texts.append(binding)
        case .placeholder:
            if side == .live { standInScanner.add(value, as: standIns.count) }
            standIns.append(binding)
        }
    }
}

/// The bindings of one exchange or one connection, on top of those of the run.
///
/// A short value would be equal to others by chance, so it holds only here. Each connection also counts its JSON-RPC
/// ids by itself. Over HTTP they belong to the run, because a stream may answer the call of another request.
package struct LocalBindings {
    private let isConnection: Bool
    private var own: Bindings = Bindings()

    package static var forExchange: LocalBindings { LocalBindings(isConnection: false) }

    package static var forConnection: LocalBindings { LocalBindings(isConnection: true) }

    package mutating func bind(_ bindings: [Binding], run: inout Bindings) {
        run.limitGrowth()
        for binding in bindings {
            switch binding.scope {
            case .field: own.bind(binding)
            case .jsonRPCID where isConnection: own.bind(binding)
            case .jsonRPCID, .value, .text, .placeholder: run.bind(binding)
            }
        }
    }

    /// The message in the terms of that side, or nil if it needs no change.
    package func translate<Message: HTTPMessage>(_ message: Message, to side: Binding.Side, url: HTTPURL, run: Bindings)
        -> Message?
    {
        run.translate(message, to: side, url: url, with: own) { !isConnection || $0.scope != .jsonRPCID }
    }
}
