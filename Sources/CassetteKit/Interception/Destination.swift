import CassetteCore

/// Whom a request belongs to.
enum Destination {
    /// It is a guess if nothing shows that the request is this session's, except that its test has the turn.
    case session(ReplaySession, isGuess: Bool)
    /// The request could belong to any of these sessions.
    case ambiguous([ReplaySession])
    /// The request is outside any cassette, for this reason.
    case outside(String)
    /// The request only shows that interception works.
    case probe(wasCaught: Locked<Bool>)

    /// The sessions that the request may belong to.
    var sessions: [ReplaySession] {
        switch self {
        case .session(let session, _): [session]
        case .ambiguous(let sessions): sessions
        case .outside, .probe: []
        }
    }

    var isGuess: Bool {
        guard case .session(_, let isGuess) = self else { return false }
        return isGuess
    }
}
