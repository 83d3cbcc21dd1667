import CassetteCore

/// Runs `body` with a cassette, with no test framework.
///
/// The arguments are those of `useCassette`. A recording is saved unless `body` throws.
/// - Throws: If the cassette does not load, or after `body` if a request was a miss or a refresh found breaking drift.
@discardableResult
public func withCassette<Value>(
    _ name: String, in folder: URL? = nil, rules: [ReplayRule] = [], secrets: [ReplaySecret] = [],
    resend: [String] = [], strict: Bool = false, timing: Bool = false, file: StaticString = #filePath,
    isolation: isolated (any Actor)? = #isolation, _ body: (ReplaySession) async throws -> Value
) async throws -> Value {
    let settings = Settings(
        .named(name), folder: folder, rules: rules, secrets: secrets, resend: resend, isStrict: strict, isTimed: timing,
        sourceFile: "\(file)")
    return try await ReplaySession(settings, turn: .wait()).run(body)
}

/// Runs a synchronous `body` with a cassette. It must wait for its own requests.
@discardableResult
public func withCassette<Value>(
    _ name: String, in folder: URL? = nil, rules: [ReplayRule] = [], secrets: [ReplaySecret] = [],
    resend: [String] = [], strict: Bool = false, timing: Bool = false, file: StaticString = #filePath,
    _ body: (ReplaySession) throws -> Value
) throws -> Value {
    let settings = Settings(
        .named(name), folder: folder, rules: rules, secrets: secrets, resend: resend, isStrict: strict, isTimed: timing,
        sourceFile: "\(file)")
    return try ReplaySession(settings).run(body)
}

/// Runs `body` with a session that has no cassette, so that only stubs answer.
///
/// - Throws: After `body`, if a request had no stub.
@discardableResult
public func withStubs<Value>(
    rules: [ReplayRule] = [], isolation: isolated (any Actor)? = #isolation,
    _ body: (ReplaySession) async throws -> Value
) async throws -> Value {
    try await ReplaySession(Settings(.stubsOnly, rules: rules, sourceFile: ""), turn: .wait()).run(body)
}

/// Runs a synchronous `body` with a session that has no cassette. It must wait for its own requests.
@discardableResult
public func withStubs<Value>(rules: [ReplayRule] = [], _ body: (ReplaySession) throws -> Value) throws -> Value {
    try ReplaySession(Settings(.stubsOnly, rules: rules, sourceFile: "")).run(body)
}

extension ReplaySession {
    /// Runs `body` as this session's whole test.
    package func run<Value>(
        isolation: isolated (any Actor)? = #isolation, _ body: (ReplaySession) async throws -> Value
    )
        async throws -> Value
    {
        let value: Value
        do {
            value = try await SessionRegistry.$scoped.withValue(self) { try await body(self) }
        } catch {
            // The failures replace the body's own error, which is usually just a consequence.
            throw ReplayError(failures: await blocking { self.finish(succeeded: false) }) ?? error
        }
        if let error = ReplayError(failures: await blocking({ self.finish(succeeded: true) })) { throw error }
        return value
    }

    fileprivate func run<Value>(_ body: (ReplaySession) throws -> Value) throws -> Value {
        let result = Result { try SessionRegistry.$scoped.withValue(self) { try body(self) } }
        let succeeded = if case .success = result { true } else { false }
        if let error = ReplayError(failures: finish(succeeded: succeeded)) { throw error }
        return try result.get()
    }
}
