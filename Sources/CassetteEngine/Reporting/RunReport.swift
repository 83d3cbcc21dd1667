import CassetteCore
import CassetteDrift

/// How a run ended. All of its text is redacted and safe to print.
package struct RunReport: Sendable {
    /// The most lines of one kind that a report holds. A client may fail without end, and nobody reads more.
    package static let listLimit: Int = 100

    /// The first misses of the run. `missCount` also counts those past the list's limit.
    package var misses: [Miss] = []
    package var missCount: Int = 0
    /// The titles of the interactions that were never played, if the options ask for them.
    package var unplayed: [String] = []
    /// The modes that verify give one result for each cassette.
    package var refreshes: [Report.File] = []
    /// The models that the app has decoded and that the cassette has not saved as they are now.
    package var outdatedModels: [String] = []
    /// The notes, warnings and problems, in the order they were added.
    var events: [RunEvent] = []
    /// The engine replaces it when the run ends, with one that knows the secrets of the run.
    var renderer: RunRenderer = RunRenderer()

    /// Messages that say what was recorded and redacted, and any warnings.
    package var notes: [String] {
        events.filter { $0.kind != .problem }.map { renderer.message(for: $0).line }
    }

    /// Those of `problems` that are about the app's models.
    package var problemsOfModels: [String] {
        events.compactMap { event in
            switch event {
            case .problem(.modelFailed), .problem(.staleModel): renderer.message(for: event).text
            default: nil
            }
        }
    }

    /// Messages that say what could not be recorded or verified.
    package var problems: [String] {
        events.filter { $0.kind == .problem }.map { renderer.message(for: $0).text }
    }

    package var hasProblems: Bool { events.contains { $0.kind == .problem } }

    package mutating func add(note: RunNote) { events.append(.note(note)) }
    package mutating func add(warning: RunWarning) { events.append(.warning(warning)) }
    package mutating func add(problem: RunProblem) { events.append(.problem(problem)) }
}
