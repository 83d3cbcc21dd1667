/// One cassette while it is played.
final class OpenCassette: Sendable {
    let file: CassetteFile
    let matcher: RequestMatcher
    /// Only in the modes that verify.
    let refresher: Refresher?
    private let clock: @Sendable () -> Int
    /// Most replies are played only once, so one is kept, decoded and ready, only from its second play.
    private let history: Locked<(wasPlayed: [Bool], ready: [Int: Reply])>

    init(_ file: CassetteFile, options: Engine.Options) {
        self.file = file
        clock = options.clock
        history = Locked(([Bool](repeating: false, count: file.cassette.interactions.count), [:]))
        matcher = RequestMatcher(file.cassette.interactions, rules: file.rules + options.rules)
        var refresh = Refresher.Options()
        refresh.rules = options.rules
        refresh.secrets = options.secrets
        refresh.resend = options.resend
        refresh.target = options.target
        refresh.acceptsErrors = options.acceptsErrors
        refresh.maxBody = options.maxBody
        refresh.adviceStyle = options.adviceStyle
        let verifies = options.mode == .check || options.mode == .refresh
        refresher = verifies ? options.upstream.map { Refresher(file, upstream: $0, options: refresh) } : nil
    }

    func decision(playing index: Int, isTimed: Bool) -> Decision {
        guard var reply = history.withLock({ $0.ready[index] }) ?? prepare(index) else {
            let interaction = matcher.interactions[index]
            return .fail(interaction.error ?? .offline, afterMilliseconds: isTimed ? interaction.milliseconds ?? 0 : 0)
        }
        if isTimed {
            reply.delayMilliseconds = matcher.interactions[index].milliseconds ?? 0
            reply.isTimed = true
        }
        return .reply(reply)
    }

    /// Nil if the recording has no response.
    private func prepare(_ index: Int) -> Reply? {
        let interaction = matcher.interactions[index]
        guard var response = interaction.response else { return nil }
        response.body = response.body.loaded
        let moved = response.movingExpiry(to: clock())
        var reply = Reply(moved ?? response)
        reply.breaksWith = interaction.error
        let isRepeat = history.withLock { history in
            defer { history.wasPlayed[index] = true }
            return history.wasPlayed[index]
        }
        // One with expiry times is good only for now.
        guard isRepeat, moved == nil else { return reply }
        reply.knownWireHeaders = reply.wireHeaders(answering: interaction.request.method)
        history.withLock { $0.ready[index] = reply }
        return reply
    }
}
