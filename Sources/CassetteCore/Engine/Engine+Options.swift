extension Engine {
    package enum Mode: Sendable {
        case replay
        /// Everything goes live and is recorded, but for pinned interactions.
        case record
        /// What the cassette lacks goes live and is appended.
        case recordMissing
        /// The client gets the recordings, and what it asked for is verified when the run ends.
        case check
        /// The client gets live responses, and the cassette is updated if the run passes with no breaking drift.
        case refresh
    }

    /// Something to tell the user at once. Its text is redacted and safe to print.
    package enum Event: Sendable {
        case miss(Miss)
        case problem(String)
    }

    package struct Options: Sendable {
        package var mode: Mode = .replay
        /// From flags or code. They add to each cassette's own.
        package var rules: Rules = Rules()
        package var secrets: NamedSecrets = NamedSecrets()
        /// Needed by every mode but replay, and by `passThrough` rules.
        package var upstream: (any Upstream)?
        package var adviceStyle: AdviceStyle = .commandLine
        /// Whether replies keep their recorded pace.
        package var isTimed: Bool = false
        /// Whether recording drops the interactions that were not asked for again.
        package var dropsUnrequested: Bool = false
        /// Whether recording saves `rules` into the cassette.
        package var savesRules: Bool = false
        /// Whether `FILE.partial` is kept up as the run goes, and not only written if it fails.
        package var keepsPartialFile: Bool = false
        package var reportsUnplayed: Bool = false
        package var acceptsErrors: Bool = false
        package var resend: [RequestPattern] = []
        package var maxBody: Int = Limits.body
        /// The user's `--target`, which may be sent secrets.
        package var target: HTTPURL?
        /// How many of the latest requests `requests` keeps.
        package var requestLogLimit: Int = 0
        package var usageLogPath: String? = getenv(UsageLog.variable).map { String(cString: $0) }
        /// Seconds since 1970, by which a replayed response's expiry times move.
        package var clock: @Sendable () -> Int = { Int(time(nil)) }
        package var observer: (@Sendable (Event) -> Void)?

        package init() {}
    }
}

/// How a run ended. All of its text is redacted and safe to print.
package struct RunReport: Sendable {
    /// The most lines of one kind that a report holds.
    static let listLimit: Int = 100

    /// The first of `missCount` misses.
    package var misses: [Miss] = []
    package var missCount: Int = 0
    /// The titles of the interactions that were never played, if the options ask for them.
    package var unplayed: [String] = []
    /// What was recorded and redacted, and warnings.
    package var notes: [String] = []
    /// What could not be recorded or verified.
    package var problems: [String] = []
    /// One for each cassette, in the modes that verify.
    package var refreshes: [RefreshResult] = []

    package init() {}
}
