/// Something to tell the user at once. Its text is redacted and safe to print.
package enum RunEvent: Sendable {
    case miss(Miss)
    case problem(String)
    /// A warning does not change the run's result.
    case warning(String)
}

/// How a run ended. All of its text is redacted and safe to print.
package struct RunReport: Sendable {
    /// The most lines of one kind that a report holds.
    static let listLimit: Int = 100

    /// The first misses of the run. `missCount` also counts those past the list's limit.
    package var misses: [Miss] = []
    package var missCount: Int = 0
    /// The titles of the interactions that were never played, if the options ask for them.
    package var unplayed: [String] = []
    /// Messages that say what was recorded and redacted, and any warnings.
    package var notes: [String] = []
    /// What could not be recorded or verified.
    package var problems: [String] = []
    /// The modes that verify give one result for each cassette.
    package var refreshes: [Report.File] = []
}
