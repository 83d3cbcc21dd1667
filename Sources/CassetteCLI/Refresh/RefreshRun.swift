import CassetteCore

/// Refreshes many cassettes, several at once. Each is saved by itself, so an interrupt leaves every file whole.
struct RefreshRun: Sendable {
    let options: RunOptions
    let learns: Bool
    let writes: Bool

    /// The results, in the order of `paths`.
    func results(for paths: [String], jobs: Int) throws -> [Report.File] {
        let progress = RefreshProgress(cassetteCount: paths.count)
        let waiting = Locked(paths.indices[...])
        let done = Locked([Int: Report.File]())
        for _ in 0..<min(jobs, paths.count) {
            try startThread {
                while let index = waiting.withLock({ $0.popFirst() }) {
                    let result = refresh(paths[index], progress: progress)
                    progress.finished(result)
                    done.signal { $0[index] = result }
                }
            }
        }
        done.wait { $0.count == paths.count }
        return done.withLock { done in paths.indices.compactMap { done[$0] } }
    }

    private func refresh(_ path: String, progress: RefreshProgress) -> Report.File {
        do {
            let refresher = Refresher(try .load(path), options: options)
            refresher.verifyAll(twice: learns, progress: progress.handledRequest)
            return refresher.finish { _ in writes }
        } catch {
            return Report.File(path: path, error: error)
        }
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
