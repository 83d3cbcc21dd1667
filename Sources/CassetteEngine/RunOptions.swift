import CassetteCore

/// What a run does with the requests that no stub or rule answers.
package enum Mode: Sendable {
    case replay
    /// As `replay`, but generated values are let through, and the rules for them are saved.
    case learn
    /// Everything goes live and is recorded, except for pinned interactions.
    case record
    /// What the cassette lacks goes live and is appended.
    case recordMissing
    /// The client gets the recordings, and the requests that it made are verified when the run ends.
    case check
    /// The client gets live responses, and the cassette is updated if the run passes with no breaking drift.
    case refresh

    /// What the run may do to its cassette file.
    package enum FileAccess: Sendable {
        case read, update, create
    }

    package var fileAccess: FileAccess {
        self == .replay || self == .check ? .read : self == .refresh || self == .learn ? .update : .create
    }
}

/// All that the user has chosen for a run. The engine, recording and refresh read this one value.
package struct RunOptions: Sendable {
    package var mode: Mode = .replay
    /// The rules from flags or code. They add to each cassette's own.
    package var rules: Rules = Rules()
    package var secrets: NamedSecrets = NamedSecrets()
    /// The way to the live API. Every mode but replay needs it, and so do `passThrough` rules.
    package var upstream: any Upstream = NoNetwork()
    /// The way for the watches that a refresh keeps open, if `upstream` would make other requests wait for them.
    package var watchUpstream: (any Upstream)?
    package var advice: AdviceStyle = .commandLine
    /// Whether replies keep their recorded pace.
    package var isTimed: Bool = false
    /// Whether recording drops the interactions that were not requested again.
    package var dropsUnrequested: Bool = false
    /// Finds the cassettes of a test's suite, whose logins the test may use. It is nil on the command line.
    package var findSuitePaths: (@Sendable () -> [String])?
    /// Whether recording saves `rules` into the cassette.
    package var savesRules: Bool = false
    /// The models with which the app reads its responses. Every copy of the options shares them.
    package var expectations: Expectations = Expectations()
    /// Whether `FILE.partial` is updated during the run. Otherwise it is written only if the run fails.
    package var keepsPartialFile: Bool = false
    /// If a refresh is one of many, this collects the side files that it no longer needs.
    package var droppedSideFiles: DroppedSideFiles?
    package var reportsUnplayed: Bool = false
    package var acceptsErrors: Bool = false
    /// Whether a response is rewritten only where its shape has changed.
    package var keepsValues: Bool = false
    package var resend: [RequestPattern] = []
    package var maxBody: Int = Limits.body
    /// How long a refresh waits for the next event of a stream, and for a polled job.
    package var silenceMilliseconds: Int = Limits.upstreamSilenceSeconds * 1000
    /// The user's `--target`, which may be sent secrets.
    package var target: HTTPURL?
    /// How many of the latest requests the engine keeps, so that a test or remote control can list them.
    package var requestLogLimit: Int = 0
    package var usageLogPath: String? = Console.environment[UsageLog.variable]
    /// The cassettes that the run opens only because they lie in a folder that the user has named.
    package var pathsFromFolders: Set<String> = []
    /// Returns the current time in seconds since 1970. Clock values and served dates follow it.
    package var clock: @Sendable () -> Int = { HTTPDate.now }
    /// Waits that many milliseconds before a refresh sends a request again. Tests replace it to save the wait.
    package var pause: @Sendable (Int) -> Void = { sleep(milliseconds: $0) }
    /// Whether the observer is told why each value was hidden, excused, bound or moved.
    package var explains: Bool = false
    /// Is told of misses, problems, warnings and explanations as they happen.
    package var observer: (@Sendable (RunMessage) -> Void)?

    package init() {}
}

private struct NoNetwork: Upstream {
    func send(_: HTTPRequest, to _: any PartStream) throws(RequestFailure) {
        throw .refused("this run has no way to the network")
    }
}
