import CassetteCore

/// Runs `body` with a cassette, with no test framework.
///
/// The arguments are those of `useCassette`. A recording is saved unless `body` throws, is cancelled, or fails an
/// assertion.
/// - Throws: If the cassette does not load, or after `body` if a request was a miss or a refresh found breaking drift.
@discardableResult
public func withCassette<Value>(
    _ name: String, in folder: URL? = nil, rules: [ReplayRule] = [], secrets: [ReplaySecret] = [],
    resend: [String] = [], strict: Bool = false, timing: Bool = false, record: Bool = false, cacert: URL? = nil,
    file: StaticString = #filePath,
    isolation: isolated (any Actor)? = #isolation, _ body: (ReplaySession) async throws -> Value
) async throws -> Value {
    let settings = Settings(
        .named(name), folder: folder, rules: rules, secrets: secrets, resend: resend, isStrict: strict, isTimed: timing,
        recordsFromCode: record, caFile: cacert,
        sourceFile: "\(file)")
    return try await ReplaySession(settings, turn: .wait()).run(body)
}

/// Runs a synchronous `body` with a cassette. It must wait for its own requests.
///
/// It cannot wait for its turn, so it starts at once even if another test has a cassette.
@discardableResult
public func withCassette<Value>(
    _ name: String, in folder: URL? = nil, rules: [ReplayRule] = [], secrets: [ReplaySecret] = [],
    resend: [String] = [], strict: Bool = false, timing: Bool = false, record: Bool = false, cacert: URL? = nil,
    file: StaticString = #filePath,
    _ body: (ReplaySession) throws -> Value
) throws -> Value {
    let settings = Settings(
        .named(name), folder: folder, rules: rules, secrets: secrets, resend: resend, isStrict: strict, isTimed: timing,
        recordsFromCode: record, caFile: cacert,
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
    try await ReplaySession(.forClosure(rules: rules), turn: .wait()).run(body)
}

/// Runs a synchronous `body` with a session that has no cassette. It must wait for its own requests.
@discardableResult
public func withStubs<Value>(rules: [ReplayRule] = [], _ body: (ReplaySession) throws -> Value) throws -> Value {
    try ReplaySession(.forClosure(rules: rules)).run(body)
}

extension Settings {
    fileprivate static func forClosure(rules: [ReplayRule]) -> Settings {
        var settings = Settings(.stubsOnly, rules: rules, sourceFile: "")
        settings.isForClosure = true
        return settings
    }
}

extension ReplaySession {
    /// Runs `body` as this session's whole test.
    package func run<Value>(
        isolation: isolated (any Actor)? = #isolation, _ body: (ReplaySession) async throws -> Value
    )
        async throws -> Value
    {
        var result: Result<Value, any Error> = .failure(CancellationError())
        func runBody() async {
            do {
                result = .success(try await SessionRegistry.$scoped.withValue(self) { try await body(self) })
            } catch {
                result = .failure(error)
            }
        }
        var assertionFailed = false
        if let framework = TestFrameworks.running {
            assertionFailed = await framework.hasFailures(isolation: isolation, during: runBody)
        } else {
            await runBody()
        }
        // A body that was cancelled, as by a time limit, may have left requests out.
        let succeeded = result.isSuccess && !assertionFailed && !Task.isCancelled
        // The failures replace the body's own error, which is usually just a consequence.
        if let error = await blocking({ self.conclude(succeeded: succeeded) }) { throw error }
        return try result.get()
    }

    fileprivate func run<Value>(_ body: (ReplaySession) throws -> Value) throws -> Value {
        var result: Result<Value, any Error> = .failure(CancellationError())
        func runBody() {
            result = Result { try SessionRegistry.$scoped.withValue(self) { try body(self) } }
        }
        var assertionFailed = false
        if let framework = TestFrameworks.running {
            assertionFailed = framework.hasFailures(during: runBody)
        } else {
            runBody()
        }
        if let error = conclude(succeeded: result.isSuccess && !assertionFailed) { throw error }
        return try result.get()
    }
}

extension Result {
    fileprivate var isSuccess: Bool {
        if case .success = self { true } else { false }
    }
}
