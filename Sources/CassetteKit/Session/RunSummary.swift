import CassetteCore
import CassetteDrift
import CassetteEngine

/// What all the tests of a process have recorded or refreshed. It is printed once, when the process ends.
struct RunSummary {
    private static let shared: Locked<RunSummary?> = Locked(nil)

    private var paths: Set<String> = []
    private var refreshes: [Report.File] = []
    private var changed: [String] = []
    private var broken: [String] = []
    private var unverified: [String] = []

    /// Adds a finished session, if the process's own variables have told it to record or refresh.
    static func add(_ report: RunReport, of session: ReplaySession, failures: [String]) {
        let mode = session.engine.options.mode
        let file = session.engine.cassettes.files.first
        let variable = mode.fileAccess == .create ? "CASSETTE_RECORD" : "CASSETTE_REFRESH"
        guard mode != .replay, mode != .learn, Settings.variables[variable] != nil,
            let path = file?.path ?? (failures.isEmpty ? nil : session.missingCassette?.name)
        else { return }
        let wasWritten = file.map { (try? Disk.read($0.path)) != $0.text } ?? false
        shared.withLock { summary in
            if summary == nil { atexit { RunSummary.printShared() } }
            var next = summary ?? RunSummary()
            next.add(report, path: path, wasWritten: wasWritten, failures: failures)
            summary = next
        }
    }

    private static func printShared() {
        fflush(nil)
        if let summary = shared.withLock({ $0 }) { Console.note(summary.text) }
    }

    private mutating func add(_ report: RunReport, path: String, wasWritten: Bool, failures: [String]) {
        paths.insert(path)
        refreshes += report.refreshes
        let entries = report.refreshes.flatMap(\.entries)
        for entry in entries {
            let place = "\(path): \(entry.title)"
            if let first = entry.differences.first, entry.severity == .breaking {
                broken.append("\(place): \(first.field) \(first.summary)")
            } else if entry.verdict == .skipped || entry.verdict == .unverified {
                unverified.append("\(place): \(entry.reason ?? entry.verdict.rawValue)")
            }
        }
        if wasWritten {
            changed.append(path + " (written)")
        } else if entries.contains(where: { $0.verdict == .changed && $0.severity != .breaking }) {
            changed.append(path + " (not written)")
        }
        let isExplained = entries.contains { $0.severity == .breaking || $0.verdict == .unverified }
        if let failure = failures.first, !isExplained { broken.append("\(path): \(failure.prefix { $0 != "\n" })") }
    }

    private var text: String {
        let totals = refreshes.isEmpty ? "" : ": " + Report(refreshing: refreshes).summary
        let sections = [("changed", changed), ("broke", broken), ("not verified", unverified)]
        let lines = sections.dropLast(refreshes.isEmpty ? 1 : 0).map { title, items in
            "\(title):" + listed(items.distinct { $0 }.sorted().map(\.printable))
        }
        let verb = refreshes.isEmpty ? "recording" : "refreshing"
        return (["summary of \(verb) \(counted(paths.count, "cassette"))\(totals)"] + lines).joined(separator: "\n")
    }
}
