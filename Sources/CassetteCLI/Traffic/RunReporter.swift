import CassetteCore
import CassetteDrift
import CassetteEngine

/// Prints a run's messages on standard error, as they happen and at the end. No message is printed twice.
final class RunReporter: Sendable {
    private let failOn: Severity?
    private let said: Locked<Set<String>> = Locked([])

    /// While the run lasts only so many messages are shown, since a client may fail without end.
    private static let messageLimit: Int = 100
    /// A list in the summary fits on one screen.
    private static let listLimit: Int = 20

    init(failOn: Severity? = nil) {
        self.failOn = failOn
    }

    func tell(_ message: RunMessage) {
        // The engine gives each explanation once, and they must not crowd out a miss.
        if message.kind == .explanation {
            Console.note(message.line)
        } else {
            sayOnce(message.line)
        }
    }

    /// Prints a warning about the command's own set-up, which quotes no traffic.
    func warn(_ warning: RunWarning) {
        tell(RunRenderer().message(for: .warning(warning)))
    }

    /// Prints the summary of the run, and returns its exit status.
    /// - Parameter reports: The report of each engine that served.
    func close(_ reports: [RunReport]) -> ExitStatus {
        let problems = reports.flatMap(\.problems)
        let refreshes = reports.flatMap(\.refreshes)
        let missCount = reports.map(\.missCount).reduce(0, +)
        let unplayed = reports.flatMap(\.unplayed)
        for problem in problems { sayOnce("error: " + problem, isFinal: true) }
        for note in reports.flatMap(\.notes) { Console.note(note) }
        let refresh = Report(refreshing: refreshes)
        if !refreshes.isEmpty {
            (TextReport(refresh).fileTexts + [refresh.summary] + refresh.remedies.lines).forEach(Console.note)
        }
        if missCount > 0 {
            list(counted(missCount, "miss", plural: "misses"), reports.flatMap(\.misses).map(\.title))
        }
        if !unplayed.isEmpty {
            list(counted(unplayed.count, "interaction was", plural: "interactions were") + " never played", unplayed)
        }
        return .mostSevere([
            missCount > 0 || !unplayed.isEmpty ? .findings : .success,
            problems.isEmpty ? .success : .couldNotRun,
            refreshes.isEmpty ? .success : ExitStatus(refresh: refresh, failOn: failOn),
        ])
    }

    private func list(_ heading: String, _ items: [String]) {
        let distinct = items.distinct(by: \.self)
        let lines = distinct.prefix(Self.listLimit) + (distinct.count > Self.listLimit ? ["…"] : [])
        Console.note(([heading + ":"] + lines).joined(separator: "\n  "))
    }

    private func sayOnce(_ message: String, isFinal: Bool = false) {
        let isNew = said.withLock { (isFinal || $0.count < Self.messageLimit) && $0.insert(message).inserted }
        if isNew { Console.note(message) }
    }
}
