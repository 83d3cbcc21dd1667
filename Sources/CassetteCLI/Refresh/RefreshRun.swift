import CassetteCore
import CassetteDrift
import CassetteEngine
import CassetteLive

/// Refreshes many cassettes, several at once. Each is saved by itself, so an interrupt leaves every file whole.
struct RefreshRun: Sendable {
    let options: RunOptions
    let learns: Bool
    let writes: Bool
    let load: @Sendable (_ path: String) throws -> CassetteFile

    /// The results, in the order of `paths`.
    func results(for paths: [String], jobs: Int) throws -> [Report.File] {
        let progress = RefreshProgress(cassetteCount: paths.count)
        let waiting = Locked(paths.indices[...])
        let done = Locked([Int: Outcome]())
        for _ in 0..<min(jobs, paths.count) {
            try startThread {
                while let index = waiting.withLock({ $0.popFirst() }) {
                    let outcome = refresh(paths[index], progress: progress)
                    done.signal { $0[index] = outcome }
                }
            }
        }
        done.wait { $0.count == paths.count }
        let outcomes = done.withLock { done in paths.indices.compactMap { done[$0] } }
        let answered = outcomes.compactMap(\.workingOrigins)
        Refresher.distrustOutages(
            among: outcomes.compactMap(\.undecided), workingOrigins: answered.isEmpty ? nil : Set(answered.joined()))
        var results = outcomes.compactMap { outcome in
            outcome.result ?? outcome.undecided.map { finish($0, progress: progress) }
        }
        OtherRecordings(behind: results, load: load).weigh(&results)
        return results
    }

    private struct Outcome {
        var result: Report.File?
        /// The origins that gave ordinary answers, if the cassette has its result.
        var workingOrigins: Set<String>?
        /// A cassette that got only 404s, or one page, waits for the others, which show whether that is the API's answer.
        var undecided: Refresher?
    }

    private func refresh(_ path: String, progress: RefreshProgress) -> Outcome {
        do {
            let refresher = Refresher(try load(path), options: options)
            refresher.verifyAll(twice: learns, progress: progress.handledRequest)
            if refresher.mayHaveMetOutage { return Outcome(undecided: refresher) }
            return Outcome(result: finish(refresher, progress: progress), workingOrigins: refresher.liveOrigins)
        } catch {
            let result = Report.File(path: path, error: error)
            progress.finished(result)
            return Outcome(result: result)
        }
    }

    private func finish(_ refresher: Refresher, progress: RefreshProgress) -> Report.File {
        let result = refresher.finish(saving: writes ? .always : .never)
        progress.finished(result)
        if learns, case let count = refresher.unlearnedCount, count > 0 {
            Console.note(
                "\(result.path.printable): --learn did not learn from \(counted(count, "request")) with no second answer; "
                    + "one that may change data is sent only once, so name its fields with --ignore")
        }
        return result
    }
}

/// Shows progress on standard error. A terminal gets one line that updates, and anything else a line for each cassette.
private final class RefreshProgress: Sendable {
    private let cassetteCount: Int
    private let isTerminal: Bool = Console.isTerminal(STDERR_FILENO)
    private let counts: Locked<(cassettes: Int, requests: Int)> = Locked((0, 0))

    init(cassetteCount: Int) {
        self.cassetteCount = cassetteCount
    }

    func handledRequest() {
        counts.withLock {
            $0.requests += 1
            draw($0)
        }
    }

    func finished(_ result: Report.File) {
        counts.withLock {
            $0.cassettes += 1
            draw($0)
            guard !isTerminal, cassetteCount > 1 else { return }
            Console.note(
                "[\($0.cassettes)/\(cassetteCount)] \(result.path.printable): \(result.error == nil ? Report(refreshing: [result]).summary : "error")"
            )
        }
    }

    private func draw(_ counts: (cassettes: Int, requests: Int)) {
        guard isTerminal else { return }
        let line =
            "refreshing: \(counts.cassettes) of \(counted(cassetteCount, "cassette")), \(counted(counts.requests, "request"))"
        Console.write("\r\u{1B}[K\(counts.cassettes == cassetteCount ? "" : line)", to: STDERR_FILENO)
    }
}
