/// One cassette while it is played.
final class Deck: Sendable {
    let file: CassetteFile
    let player: Player
    /// Only in the modes that verify.
    let refresher: Refresher?
    private let clock: @Sendable () -> Int
    private let recent: Locked<Recent> = Locked(Recent(start: 0))

    /// What has been played in the last few seconds. A reply is good for no longer, as its expiry times must move on.
    private struct Recent {
        let start: Int
        var played: Set<Int> = []
        /// Decoded and ready to play again. Most are played only once, so one is kept only at its second play.
        var replies: [Int: Reply] = [:]

        static let seconds: Int = 10
    }

    init(_ file: CassetteFile, options: Engine.Options) {
        self.file = file
        clock = options.clock
        player = Player(file.cassette.interactions, rules: file.rules + options.rules)
        var refresh = Refresher.Options()
        (refresh.rules, refresh.secrets, refresh.resend, refresh.target) = (
            options.rules, options.secrets, options.resend, options.target
        )
        (refresh.acceptsErrors, refresh.maxBody, refresh.voice) = (
            options.acceptsErrors, options.maxBody, options.voice
        )
        let verifies = options.mode == .check || options.mode == .refresh
        refresher = verifies ? options.upstream.map { Refresher(file, upstream: $0, options: refresh) } : nil
    }

    func decision(playing index: Int, isTimed: Bool) -> Decision {
        guard var reply = reply(at: index, now: clock()) else {
            let interaction = player.interactions[index]
            return .fail(interaction.error ?? .offline, afterMilliseconds: isTimed ? interaction.milliseconds ?? 0 : 0)
        }
        if isTimed { (reply.delayMilliseconds, reply.isTimed) = (player.interactions[index].milliseconds ?? 0, true) }
        return .reply(reply)
    }

    /// Nil if the recording has no response.
    private func reply(at index: Int, now: Int) -> Reply? {
        var (start, isRepeat) = (now, false)
        let ready: Reply? = recent.withLock { recent in
            if now < recent.start || now >= recent.start + Recent.seconds { recent = Recent(start: now) }
            if let ready = recent.replies[index] { return ready }
            (start, isRepeat) = (recent.start, !recent.played.insert(index).inserted)
            return nil
        }
        if let ready { return ready }

        let interaction = player.interactions[index]
        guard var response = interaction.response else { return nil }
        response.body = response.body.loaded
        var reply = Reply(response.withExpiryMoved(to: start))
        reply.breaksWith = interaction.error
        guard isRepeat else { return reply }
        reply.knownWireHeaders = reply.wireHeaders(answering: interaction.request.method)
        recent.withLock { if $0.start == start { $0.replies[index] = reply } }
        return reply
    }
}
