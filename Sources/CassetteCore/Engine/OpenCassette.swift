/// One cassette during a run. It tracks which recordings have been played, and turns them into answers.
final class OpenCassette: Sendable {
    let file: CassetteFile
    let matcher: RequestMatcher
    private let clock: @Sendable () -> Int
    private let isTimed: Bool
    /// Most replies are played only once, so a prepared reply is cached only from its second play on.
    private let history: Locked<(wasPlayed: [Bool], ready: [Int: Reply])>

    init(_ file: CassetteFile, options: RunOptions) {
        self.file = file
        clock = options.clock
        isTimed = options.isTimed
        history = Locked(([Bool](repeating: false, count: file.cassette.interactions.count), [:]))
        matcher = RequestMatcher(file.cassette.interactions, rules: file.rules + options.rules)
    }

    /// Whether this cassette's `block` or `passThrough` rules keep the request away from its recordings.
    func excludes(_ request: HTTPRequest) -> Bool {
        matcher.rules.has(.block, for: request) || matcher.rules.has(.passThrough, for: request)
    }

    func answer(playing index: Int) -> Answer {
        if let ready = history.withLock({ $0.ready[index] }) { return .reply(ready) }
        let interaction = matcher.interactions[index]
        guard var response = interaction.response else {
            let failure = Answer.failure(.simulated(interaction.error ?? .offline))
            return isTimed ? failure.delayed(milliseconds: interaction.milliseconds ?? 0) : failure
        }
        response.body = response.body.loaded
        let moved = response.movingExpiry(to: clock())
        var reply = Reply(moved ?? response, failure: interaction.error.map { .simulated($0) })
        reply.isTimed = isTimed
        reply.delayMilliseconds = interaction.milliseconds ?? 0
        let isRepeat = history.withLock { history in
            defer { history.wasPlayed[index] = true }
            return history.wasPlayed[index]
        }
        // A reply with expiry times is right only at this moment, so it is not kept.
        guard isRepeat, moved == nil else { return .reply(reply) }
        reply.knownWireHeaders = reply.wireHeaders(answering: interaction.request.method)
        history.withLock { $0.ready[index] = reply }
        return .reply(reply)
    }
}
