import CassetteCore

/// The decoder that a `Tracer` hands to a model. It stands at one place, and is its own single-value container.
struct TracingDecoder: Decoder, SingleValueDecodingContainer {
    let tracer: Tracer
    let trace: Trace
    let place: TracedPlace
    /// It is nil if the body has nothing here.
    var sample: Sample?
    let codingPath: [any CodingKey]
    var path: [FieldPath.Step] = []
    var convertsKeys: Bool = true

    var userInfo: [CodingUserInfoKey: Any] { tracer.decoder.userInfo.mapValues { $0 } }

    var isNil: Bool { sample == nil || sample?.kind == .null }

    /// - Parameters:
    ///   - step: The step in the sample.
    ///   - general: The step as the model takes it, which may be a wildcard.
    func child(_ value: Sample?, key: any CodingKey, step: FieldPath.Step, general: FieldPath.Step) -> TracingDecoder {
        TracingDecoder(
            tracer: tracer, trace: trace, place: place.child(general), sample: value, codingPath: codingPath + [key],
            path: path + [step])
    }

    func note(_ subject: Question.Subject, isOptional: Bool = false, hasFailed: Bool = false) {
        let question = Question(place: place, subject: subject)
        trace.calls.append(
            Trace.Call(question: question, path: path, isOptional: isOptional, wasFound: !isNil, hasFailed: hasFailed))
    }

    func container<Key: CodingKey>(keyedBy _: Key.Type) throws -> KeyedDecodingContainer<Key> {
        try require(.object, as: [String: Any].self)
        return KeyedDecodingContainer(TracingKeyedContainer(self))
    }

    func unkeyedContainer() throws -> any UnkeyedDecodingContainer {
        try require(.array, as: [Any].self)
        return TracingUnkeyedContainer(self)
    }

    func singleValueContainer() -> any SingleValueDecodingContainer { self }

    func decodeNil() -> Bool {
        note(.presence)
        return isNil
    }

    func decode<Value: Decodable>(_ type: Value.Type) throws -> Value { try decode(type, isOptional: false) }

    func decodeIfPresent<Value: Decodable>(_ type: Value.Type) throws -> Value? {
        guard isNil else { return try decode(type, isOptional: true) }
        note(.value(DecodableType(type)), isOptional: true)
        return nil
    }

    /// The error for a value that is absent, null or of another kind.
    func mismatch(_ type: Any.Type) -> DecodingError {
        let context = DecodingError.Context(codingPath: codingPath, debugDescription: "Expected to decode \(type).")
        if sample == nil, case .key? = path.last, let key = codingPath.last {
            return .keyNotFound(
                key, DecodingError.Context(codingPath: codingPath.dropLast(), debugDescription: "No value."))
        }
        return isNil ? .valueNotFound(type, context) : .typeMismatch(type, context)
    }

    private func decode<Value: Decodable>(_ type: Value.Type, isOptional: Bool) throws -> Value {
        let decodable = DecodableType(type)
        // The call counts as failed until the value has decoded.
        note(.value(decodable), isOptional: isOptional, hasFailed: true)
        guard let sample else { throw mismatch(type) }
        if let refusal = trace.refusal, refusal.place === place, refusal.types.contains(decodable) {
            guard refusal.isAboutValue else { throw mismatch(type) }
            throw DecodingError.dataCorrupted(
                DecodingError.Context(codingPath: codingPath, debugDescription: "Refused."))
        }
        let value = try tracer.decode(type, from: sample, codingPath: codingPath)
        tracer.note(sample, at: place)
        trace.calls[trace.calls.count - 1].hasFailed = false
        return value
    }

    private func require(_ kind: JSONValue.Kind, as type: Any.Type) throws {
        let fits = sample?.kind == kind
        note(kind == .object ? .object : .array, hasFailed: !fits)
        if !fits { throw mismatch(type) }
    }
}
