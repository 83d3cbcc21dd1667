import CassetteCore

extension ReplaySession {
    /// Says that this model is all that the app reads from the recorded responses to these requests.
    ///
    ///     replay.expect(Coin.self, from: .path("/coins/*"), decoder: decoder)
    ///
    /// The test fails when it ends if one of those responses does not decode, or if there is none. Recording, learning
    /// and refreshing save which fields the model needs, so that `cassette refresh` and `cassette diff` call a change
    /// breaking only if it breaks the model. A refresh inside the test also decodes the live response.
    ///
    /// The model is decoded many times from altered responses, so its `init(from:)` must throw and not trap.
    public func expect<Value: Decodable & SendableMetatype>(
        _ type: Value.Type, from predicate: RequestPredicate = .any, decoder: JSONDecoder = JSONDecoder()
    ) {
        let model = Model(name: modelName(of: type)) { try decoder.decode(Value.self, from: $0.data) }
        let text = engine.redacted(text: predicate.text, after: [])
        engine.options.expectations.add(Expectation(model, predicate: text, matches: test(for: predicate)))
    }
}

/// The names under which a session's models are stored. Two types with one name, such as two `Response`s, are numbered.
struct ModelNames {
    private var types: [String: [ObjectIdentifier]] = [:]

    mutating func name(of type: Any.Type) -> String {
        var name = String(describing: type)
        if name.hasPrefix("Array<") { name = "[\(name.dropFirst("Array<".count).dropLast())]" }
        let all = (types[name, default: []] + [ObjectIdentifier(type)]).distinct { $0 }
        types[name] = all
        let position = all.firstIndex(of: ObjectIdentifier(type)) ?? 0
        return position == 0 ? name : "\(name) \(position + 1)"
    }
}
