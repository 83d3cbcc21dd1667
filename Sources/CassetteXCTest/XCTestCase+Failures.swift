extension XCTestCase {
    /// Runs `body` once for each failure, each time in a fresh session in which the chosen requests fail that way.
    ///
    /// A broken assertion or a thrown error is reported with the name of its failure, and the other runs go on.
    /// - Parameters:
    ///   - failures: By default 400, 401, 403, 404, 500, 504, timeout and offline.
    ///   - predicate: The requests that fail. The test fails if none is sent.
    ///   - cassette: A cassette that answers the other requests. It is only replayed.
    ///   - rules: Rules for each session, such as `.block` or `.ignore`.
    ///   - file: The test's source file.
    ///   - line: Where failures are shown.
    ///   - isolation: The caller's actor.
    ///   - body: The test.
    public func forEachFailure(
        _ failures: [StubFailure] = .common, of predicate: RequestPredicate = .any, over cassette: String? = nil,
        rules: [ReplayRule] = [], file: StaticString = #filePath, line: UInt = #line,
        isolation: isolated (any Actor)? = #isolation,
        _ body: (ReplaySession, StubFailure) async throws -> Void
    ) async throws {
        for failure in failures {
            let run = try FailureRun(failure, of: predicate, over: cassette, rules: rules, file: "\(file)")
            let before = testRun.failuresSoFar
            var thrown: (any Error)?
            do {
                try await SessionRegistry.$scoped.withValue(run.session) { try await body(run.session, failure) }
            } catch {
                thrown = error
            }
            try finish(run, thrown: thrown, failuresBefore: before, file: file, line: line)
        }
    }

    /// Runs a synchronous `body` once for each failure. The body must wait for its own requests.
    public func forEachFailure(
        _ failures: [StubFailure] = .common, of predicate: RequestPredicate = .any, over cassette: String? = nil,
        rules: [ReplayRule] = [], file: StaticString = #filePath, line: UInt = #line,
        _ body: (ReplaySession, StubFailure) throws -> Void
    ) throws {
        for failure in failures {
            let run = try FailureRun(failure, of: predicate, over: cassette, rules: rules, file: "\(file)")
            let before = testRun.failuresSoFar
            var thrown: (any Error)?
            do {
                try SessionRegistry.$scoped.withValue(run.session) { try body(run.session, failure) }
            } catch {
                thrown = error
            }
            try finish(run, thrown: thrown, failuresBefore: before, file: file, line: line)
        }
    }

    private func finish(_ run: FailureRun, thrown: (any Error)?, failuresBefore: Int, file: StaticString, line: UInt)
        throws
    {
        let messages = run.finish(thrown: thrown, assertionFailed: testRun.failuresSoFar > failuresBefore)
        if let skip = thrown as? XCTSkip { throw skip }
        for message in messages { XCTFail(message, file: file, line: line) }
    }
}
