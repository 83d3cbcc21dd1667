import CassetteCore

/// One run of a `forEachFailure` body: a fresh session in which the chosen requests fail in one way.
package struct FailureRun: Sendable {
    package let session: ReplaySession
    private let failure: StubFailure
    private let predicate: RequestPredicate
    private let stub: StubHandle

    package init(
        _ failure: StubFailure, of predicate: RequestPredicate, over name: String?, rules: [ReplayRule], file: String,
        turn: Turn = .immediate()
    ) throws {
        // The failure cuts the run short, so it must never record or refresh a cassette.
        var settings = Settings(
            name.map { .named($0) } ?? .stubsOnly, rules: rules, sourceFile: file, environment: Settings.replayOnly)
        settings.addsUp = false
        session = try ReplaySession(settings, turn: turn)
        self.failure = failure
        self.predicate = predicate
        stub = session.stub(predicate, with: failure.reply)
    }

    /// Ends the session.
    /// - Returns: What to report, each naming the failure.
    package func finish(thrown error: (any Error)?, assertionFailed: Bool) -> [String] {
        var messages = session.finish(succeeded: error == nil && !assertionFailed)
        if assertionFailed { messages.insert("the assertion above failed", at: 0) }
        if let error { messages.append("the test threw \(error)") }
        if stub.callCount == 0, messages.isEmpty {
            messages.append("no request matched \(session.redacted(predicate.text)), so none failed")
        }
        return messages.map { "under \(failure): \($0)" }
    }
}
