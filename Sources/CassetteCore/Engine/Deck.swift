/// One cassette while it is played.
final class Deck: Sendable {
    let file: CassetteFile
    let player: Player
    /// Only in the modes that verify.
    let refresher: Refresher?
    /// The responses that have been played, decoded and ready to play again.
    private let ready: Locked<[Int: HTTPResponse]> = Locked([:])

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
        let interaction = player.interactions[index]
        let delay = isTimed ? interaction.milliseconds ?? 0 : 0
        guard var response = interaction.response else {
            return .fail(interaction.error ?? .offline, afterMilliseconds: delay)
        }
        if let prepared = ready.withLock({ $0[index] }) {
            response = prepared
        } else {
            response.body = response.body.loaded
            response = response.withExpiryMoved(to: Int(time(nil)))
            ready.withLock { $0[index] = response }
        }
        var reply = Reply(response)
        (reply.delayMilliseconds, reply.isTimed, reply.breaksWith) = (delay, isTimed, interaction.error)
        return .reply(reply)
    }
}
