import CassetteCore
import CassetteDrift
import CassetteEngine

extension ReplaySession {
    /// Says that the app reads the recorded responses to these requests, or their events, with this model.
    ///
    ///     replay.expect(Coin.self, from: .path("/coins/*"), decoder: decoder)
    ///
    /// On Linux a test learns by itself what the app decodes with `JSONDecoder`. Use this on Apple platforms, and for a
    /// response that the app reads in another way.
    ///
    /// The test fails when it ends if one of those responses does not decode, or if there is none. Recording, learning
    /// and refreshing save what the model reads, so that `cassette refresh` and `cassette diff` call a change breaking
    /// only if it harms the model. A refresh inside the test also decodes the live response.
    public func expect<Value: Decodable & SendableMetatype>(
        _ type: Value.Type, from predicate: RequestPredicate = .any, decoder: JSONDecoder = JSONDecoder()
    ) {
        let text = engine.redacted(text: predicate.text, after: [])
        engine.options.expectations.add(
            Expectation(Model(type, decoder: decoder), predicate: text, matches: test(for: predicate)))
    }
}

extension Settings {
    /// A new record of the app's models, for a session with these settings.
    func expectations() throws -> Expectations {
        switch source {
        case .stubsOnly, .liveNetwork:
            return Expectations()
        case .own:
            return Expectations(watchesDecoder: try DecoderWatch.isOn(in: environment))
        case .named:
            // Swift Testing's id goes on with the test's parameters and its place in the source.
            let test = TestFrameworks.running?.currentTest.map { id in String(id.prefix { $0 != "(" }) }
            // A preview may run for hours, and the log would keep every response.
            let keepsLog = try !isProcessWide || mode() != .replay
            return Expectations(watchesDecoder: try keepsLog && DecoderWatch.isOn(in: environment), test: test)
        }
    }
}
