import CassetteCore
import CassetteDrift

/// What came of verifying one interaction. It is a class because a large refresh holds one for each interaction.
final class VerificationAttempt: Sendable {
    /// The exchange with its real secrets and live values, or the reason why there was none.
    let outcome: Result<Interaction, NotVerified>
    /// Whether the live body is the recorded one, byte for byte. The exchange then holds no copy of it.
    let hasRecordedBody: Bool

    /// It is nil unless the answer came before a job had reached the recorded stage.
    let earliness: Polls.Earliness?

    init(
        _ outcome: Result<Interaction, NotVerified>, of recorded: Interaction? = nil, earliness: Polls.Earliness? = nil
    ) {
        self.earliness = earliness
        guard case .success(var live) = outcome, let before = recorded?.response, let after = live.response,
            !live.isConversation, before.body.chunks == nil, after.body.chunks == nil,
            ["Content-Type", "Content-Encoding"].allSatisfy({ before.headers[$0] == after.headers[$0] }),
            before.body == after.body
        else {
            self.outcome = outcome
            hasRecordedBody = false
            return
        }
        live.response?.body = before.body
        self.outcome = .success(live)
        hasRecordedBody = true
    }

    var live: Interaction? { try? outcome.get() }
}

extension Interaction {
    var withoutResponseBody: Interaction {
        var copy = self
        copy.response?.body = Body()
        return copy
    }
}
