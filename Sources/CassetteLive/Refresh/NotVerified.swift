import CassetteCore
import CassetteEngine

/// Why a request was not verified, and what that means for the run.
enum NotVerified: Error {
    /// The user has chosen that it is never checked, by a pin, a recorded error or a `skip` rule.
    case excused(RefreshReason)
    /// It was left out on purpose.
    case skipped(RefreshReason)
    /// The run could not do its job.
    case unverified(RefreshReason)

    var reason: RefreshReason {
        switch self {
        case .excused(let reason), .skipped(let reason), .unverified(let reason): reason
        }
    }

    var isSkip: Bool {
        if case .unverified = self { return false }
        return true
    }

    var isExcused: Bool {
        if case .excused = self { return true }
        return false
    }

    /// Whether the API said nothing for as long as the run waited.
    var isSilence: Bool {
        guard case .noResponse(let failure) = reason else { return false }
        return failure == nil || failure?.transportError == .timeout
    }

    /// What it means for a later request that needs a value of the answer.
    var lack: RefreshReason.Lack { isSkip ? .skipped(resend: reason.resend) : .unverified }
}
