extension Engine {
    /// How long a response that is still arriving may take once the run ends, and then how long to stop.
    private static let graceMilliseconds: Int = 2000

    /// Ends the run: waits for errands, and then saves or verifies. A second call gives the same report.
    /// - Parameter succeeded: Whether the command or test passed. A failed run never changes a cassette.
    package func finish(succeeded: Bool) -> RunReport {
        let isFirst = state.signal { state in
            defer { if state.ending == .running { state.ending = .streamsEnd } }
            return state.ending == .running
        }
        guard isFirst else {
            state.wait { $0.report != nil }
            return state.withLock { $0.report } ?? RunReport()
        }
        state.wait(milliseconds: Self.graceMilliseconds) { $0.liveRequestCount == 0 }
        state.withLock { $0.ending = .allEnd }
        state.wait(milliseconds: Self.graceMilliseconds) { $0.liveRequestCount == 0 }

        let end = state.withLock { $0 }
        var report = RunReport()
        report.misses = end.misses
        report.missCount = end.missCount
        report.problems = end.problems
        if options.reportsUnplayed { report.unplayed = unplayed }
        // A request that could not be recorded would be dropped from the file as if it had not been made.
        recorder?.finish(succeeded: succeeded && end.problems.isEmpty, report: &report)
        for (cassette, index, request) in end.incoming {
            cassette.refresher?.verify(index, incoming: request, clientOrigin: end.clientOrigin)
        }
        finishRefreshing(succeeded: succeeded && end.missCount == 0, report: &report)
        logUsage(report: &report)
        state.signal { $0.report = report }
        return report
    }

    private func finishRefreshing(succeeded: Bool, report: inout RunReport) {
        report.refreshes = cassettes.compactMap { cassette in
            cassette.refresher?.finish { options.mode == .refresh && succeeded && $0.severity != .breaking }
        }
        for result in report.refreshes {
            report.problems += result.entries.filter { $0.verdict == .unverified }.prefix(RunReport.listLimit)
                .map { "could not verify \($0.title): \($0.reason ?? "")" }
            report.problems += result.error.map { ["\($0)"] } ?? []
        }
    }

    private func logUsage(report: inout RunReport) {
        guard let log = options.usageLogPath, !log.isEmpty else { return }
        for cassette in cassettes where Paths.exists(cassette.file.path) {
            do {
                // Recording may have changed the file, and all that it holds was just asked for or is someone's.
                let count =
                    recorder == nil ? nil : try CassetteFile.load(cassette.file.path).cassette.interactions.count
                let isPlayed = count.map { [Bool](repeating: true, count: $0) } ?? cassette.matcher.isPlayed
                try UsageLog.append(cassette: cassette.file.path, isPlayed: isPlayed, to: log)
            } catch {
                report.notes.append("warning: \(error)")
            }
        }
    }
}
