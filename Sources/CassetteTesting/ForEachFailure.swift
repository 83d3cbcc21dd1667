/// Runs `body` once for each failure, each time in a fresh session in which the chosen requests fail that way.
///
/// A broken expectation or a thrown error is reported with the name of its failure, and the other runs go on.
/// - Parameters:
///   - failures: By default 400, 401, 403, 404, 500, 504, timeout and offline.
///   - predicate: The requests that fail. The test fails if none is sent.
///   - cassette: A cassette that answers the other requests. It is only replayed.
///   - rules: Rules for each session, such as `.block` or `.ignore`.
///   - file: The test's source file.
///   - sourceLocation: Where failures are shown.
///   - isolation: The caller's actor.
///   - body: The test.
public func forEachFailure(
    _ failures: [StubFailure] = .common, of predicate: RequestPredicate = .any, over cassette: String? = nil,
    rules: [ReplayRule] = [], file: StaticString = #filePath, sourceLocation: SourceLocation = #_sourceLocation,
    isolation: isolated (any Actor)? = #isolation, _ body: (ReplaySession, StubFailure) async throws -> Void
) async throws {
    for failure in failures {
        try Task.checkCancellation()
        let run = try await FailureRun(
            failure, of: predicate, over: cassette, rules: rules, file: "\(file)", turn: .wait())
        let outcome = await Outcome(in: run.session) { try await body(run.session, failure) }
        for message in run.finish(thrown: outcome.thrown, assertionFailed: outcome.hasIssues) {
            Issue.record(Comment(rawValue: message), sourceLocation: sourceLocation)
        }
    }
}
