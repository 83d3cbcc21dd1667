import CassetteCore
import CassetteEngine
import CassetteLive

/// The engines of one run: the first, and one more each time that remote control switches cassettes.
final class EngineSeries: Sendable {
    let first: Engine
    private let options: RunOptions
    private let state: Locked<(open: [Engine], reports: [RunReport], hasSwitched: Bool)>

    init(paths: [String], options: RunOptions) throws {
        first = try Engine(paths: paths, options: options)
        self.options = options
        state = Locked(([first], [], false))
    }

    func load(_ path: String) throws -> Engine {
        let engine = try Engine(paths: [path], options: options)
        state.withLock {
            $0.open.append(engine)
            $0.hasSwitched = true
        }
        return engine
    }

    /// Finishes an engine that no longer serves, so that a long run does not keep every cassette in memory. An engine
    /// that may rewrite its cassette is kept, because what it saves depends on how the run ends.
    func retire(_ engine: Engine) {
        guard options.mode.fileAccess == .read, engine !== first else { return }
        let report = engine.finish(succeeded: true)
        state.withLock {
            $0.open.removeAll { $0 === engine }
            $0.reports.append(report)
        }
    }

    func finish(succeeded: Bool, willVerify: () -> Void) -> [RunReport] {
        let last = state.withLock { $0 }
        return last.open.map { engine in
            var report = engine.finish(succeeded: succeeded, willVerify: willVerify)
            // A run that chose cassettes from the folder never meant to play all of it.
            if last.hasSwitched, engine === first { report.unplayed = [] }
            return report
        } + last.reports
    }
}
