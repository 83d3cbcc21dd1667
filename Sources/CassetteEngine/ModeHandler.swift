import CassetteCore

/// The last link of the handler chain, which replays, records or verifies.
package protocol ModeHandler: Sendable {
    /// - Parameter sequence: The number of the request in the run, by order of arrival.
    func answer(_ request: HTTPRequest, sequence: Int, in engine: Engine) -> Answer
    /// Takes note of traffic that a front end could not turn into a request, such as a failed TLS handshake.
    func note(refusal: Miss, in engine: Engine)
    /// Takes note of recordings that the test has read with `recordedBody`, without requesting them.
    func note(read requests: [HTTPRequest])
    /// The secrets of the run so far and of these requests, if the mode knows more than the requests themselves show.
    func secrets(alsoIn requests: [HTTPRequest]) -> SecretSet?
    /// Saves or verifies, once the last request has ended.
    /// - Parameter willVerify: Called before work that takes long and is safe to interrupt.
    func finish(succeeded: Bool, in engine: Engine, willVerify: () -> Void, report: inout RunReport)
}

extension ModeHandler {
    package func secrets(alsoIn _: [HTTPRequest]) -> SecretSet? { nil }
    package func note(refusal: Miss, in engine: Engine) { engine.note(refusal) }
    package func note(read _: [HTTPRequest]) {}
    package func finish(succeeded _: Bool, in _: Engine, willVerify _: () -> Void, report _: inout RunReport) {}
}

/// Answers from the recordings alone.
package struct Replayer: ModeHandler {
    /// Whether a miss is explained only when its answer is sent.
    private let defersMisses: Bool

    package init(defersMisses: Bool = false) {
        self.defersMisses = defersMisses
    }

    package func answer(_ request: HTTPRequest, sequence _: Int, in engine: Engine) -> Answer {
        if let found = engine.cassettes.take(request) { return engine.play(found) }
        guard defersMisses else { return engine.miss(request) }
        return .stream { client throws(RequestFailure) in try engine.miss(request).send(to: client) }
    }
}
