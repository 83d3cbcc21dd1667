/// One cassette while it is played.
final class Deck: Sendable {
    let file: CassetteFile
    let player: Player
    /// Only in the modes that verify.
    let refresher: Refresher?
    /// The responses that have been played, decoded and ready to play again.
    private let ready: Locked<[Int: Reply]> = Locked([:])

    init(_ file: CassetteFile, options: Engine.Options) {
        self.file = file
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
        guard var reply = ready.withLock({ $0[index] }) ?? prepare(index) else {
            let interaction = player.interactions[index]
            return .fail(interaction.error ?? .offline, afterMilliseconds: isTimed ? interaction.milliseconds ?? 0 : 0)
        }
        if isTimed { (reply.delayMilliseconds, reply.isTimed) = (player.interactions[index].milliseconds ?? 0, true) }
        return .reply(reply)
    }

    /// Nil if the recording has no response.
    private func prepare(_ index: Int) -> Reply? {
        let interaction = player.interactions[index]
        guard var response = interaction.response else { return nil }
        response.body = response.body.loaded
        var reply = Reply(response.withExpiryMoved(to: Int(time(nil))))
        reply.breaksWith = interaction.error
        reply.knownWireHeaders = reply.wireHeaders(answering: interaction.request.method)
        ready.withLock { $0[index] = reply }
        return reply
    }
}
