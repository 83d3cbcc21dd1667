/// Notes in the usage log when a process starts and how it ends, so that lint can tell a whole run from any other.
///
/// Each line is `{"run": "ID", "state": "started"}`. A later line with the same id replaces the state.
package struct LoggedRun: Sendable {
    package enum State: String, Sendable {
        /// The run has not ended, or it has crashed.
        case started
        /// The run has left tests out.
        case filtered
        case passed, failed
        /// SwiftPM runs each test framework in a process of its own, so these are halves of one run.
        case xcTestPassed, swiftTestingPassed
    }

    private let logPath: String
    private let id: String

    /// Logs the start. It fails if there is no log.
    package init?(logPath: String?) {
        guard let logPath, !logPath.isEmpty else { return nil }
        self.logPath = logPath
        id = String(UInt64.random(in: 0...UInt64.max), radix: 16)
        note(.started)
    }

    /// A log that cannot be written is reported with each cassette, so nothing is said here.
    package func note(_ state: State) {
        try? Self.append(.object(["run": .string(id), "state": .string(state.rawValue)]), to: logPath)
    }

    /// Adds one line to the usage log.
    package static func append(_ entry: JSONOutput, to logPath: String) throws {
        try Disk.append(entry.rendered(JSONLayout(isSpaced: true, hasFinalNewline: true)), to: logPath)
    }
}
