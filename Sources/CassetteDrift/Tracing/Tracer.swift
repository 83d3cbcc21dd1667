import CassetteCore

/// Decodes as the app's `JSONDecoder` does, and notes what each type asks for.
///
/// Plain values are left to that decoder, so its strategies for dates, data and numbers hold.
final class Tracer {
    /// What is known of one type.
    final class Record {
        let root: TracedPlace = TracedPlace()
        /// One trace of a real value for each way that such values have taken through the type.
        var realTraces: [Trace] = []
        fileprivate var signatures: Set<[Question: Bool]> = []
    }

    private struct DecodedValue: Hashable {
        let type: DecodableType
        let text: Bytes
    }

    /// A place keeps this many real values, and a type this many ways. Each costs its own trials.
    static let mostExamples: Int = 32

    let decoder: JSONDecoder
    let keys: KeyConversion
    /// Whether the samples are from real responses. Otherwise they are edited or made up, and teach nothing by themselves.
    var isReal: Bool = true
    private var records: [DecodableType: Record] = [:]
    /// Most of a sample is the same in each trial.
    private var decoded: [DecodedValue: Result<Any, any Error>] = [:]

    init(decoder: JSONDecoder) {
        self.decoder = decoder
        keys = KeyConversion(decoder.keyDecodingStrategy)
    }

    func record(of type: DecodableType) -> Record {
        if let known = records[type] { return known }
        let made = Record()
        records[type] = made
        return made
    }

    /// Fills in the trace, and returns what the type's `init(from:)` gives.
    @discardableResult
    func run<Value: Decodable>(_ type: Value.Type, _ trace: Trace) throws -> Value {
        let decodable = DecodableType(type)
        let record = record(of: decodable)
        let form = decodable.form
        var cursor = TracingDecoder(
            tracer: self, trace: trace, place: record.root, sample: trace.sample, codingPath: trace.codingPath)
        // The keys of a dictionary are data, and no strategy changes them.
        if case .map(_, hasIntegerKeys: false) = form { cursor.convertsKeys = false }
        let value: Value = decodable.isBuiltIn ? try cursor.decode(type) : try Value(from: cursor)
        trace.value = value
        if isReal, case .custom = form, record.realTraces.count < Self.mostExamples,
            record.signatures.insert(trace.signature).inserted
        {
            record.realTraces.append(trace)
        }
        return value
    }

    /// Decodes a value inside another.
    func decode<Value: Decodable>(_ type: Value.Type, from sample: Sample, codingPath: [any CodingKey]) throws -> Value
    {
        if type == String.self, let text = sample.scalar?.string as? Value { return text }
        guard !isReal, case .json(let json) = sample else {
            return try decodeAnew(type, from: sample, codingPath: codingPath)
        }
        let key = DecodedValue(type: DecodableType(type), text: json.raw)
        if let known = try decoded[key]?.get(), let value = known as? Value { return value }
        let result = Result { try decodeAnew(type, from: sample, codingPath: codingPath) }
        decoded[key] = result.map { $0 }
        return try result.get()
    }

    private func decodeAnew<Value: Decodable>(_ type: Value.Type, from sample: Sample, codingPath: [any CodingKey])
        throws -> Value
    {
        Sandbox.noteProgress()
        let decodable = DecodableType(type)
        guard decodable.isBuiltIn else { return try run(type, Trace(sample: sample, codingPath: codingPath)) }
        let value = try decoder.decode(type, from: sample.text.data)
        if isReal, type == Date.self || type == Data.self { note(sample, at: record(of: decodable).root) }
        return value
    }

    /// Remembers a plain value of a real response.
    func note(_ sample: Sample, at place: TracedPlace) {
        guard isReal, place.seenValues.count < Self.mostExamples, let value = sample.scalar, value.kind != .null,
            !place.seenValues.contains(value.raw)
        else { return }
        place.seenValues.append(value.raw)
    }
}

/// Applies a decoder's key strategy, and undoes it.
final class KeyConversion {
    private let strategy: JSONDecoder.KeyDecodingStrategy
    private var fromSnakeCase: [String: String] = [:]

    init(_ strategy: JSONDecoder.KeyDecodingStrategy) {
        self.strategy = strategy
    }

    var saved: SavedModel.KeyStrategy {
        switch strategy {
        case .useDefaultKeys: .exact
        case .convertFromSnakeCase: .snakeCase
        default: .custom
        }
    }

    /// The key that the model sees for one of a body.
    func convert(_ key: String, in codingPath: [any CodingKey]) -> String {
        switch strategy {
        case .convertFromSnakeCase:
            let converted = fromSnakeCase[key] ?? KeyMatcher.fromSnakeCase(key)
            fromSnakeCase[key] = converted
            return converted
        case .custom(let convert): return convert(codingPath + [AnyKey(stringValue: key)]).stringValue
        default: return key
        }
    }

    /// A key of a body that the model would see as this one, or nil if no usual spelling gives it.
    func spelling(of key: String, in codingPath: [any CodingKey]) -> String? {
        if case .useDefaultKeys = strategy { return key }
        let words = Words.split(key)
        let snake = words.joined(separator: "_")
        let capitalized = key.prefix(1).uppercased() + key.dropFirst()
        let usual = [snake, words.joined(separator: "-"), capitalized, snake.uppercased()]
        let candidates = saved == .snakeCase ? [snake, key] : usual + [key]
        return candidates.first { convert($0, in: codingPath) == key }
    }
}
