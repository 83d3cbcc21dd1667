import CassetteCore

extension ReplaySession {
    /// What `strict: true` has to say, if anything.
    var strictFailures: [String] {
        guard case let unplayed = engine.unplayed, !unplayed.isEmpty else { return [] }
        return [
            "\(counted(unplayed.count, "interaction")) of \(engine.files.first?.path ?? "the cassette") never played:"
                + listed(unplayed) + "\nRecord it again, or leave out strict: true."
        ]
    }

    /// After a recording that went well but left no file. A test cannot replay without its own cassette, so one that
    /// needs no network, in a suite that does, gets an empty one.
    func settleEmptyRecording(in report: inout RunReport) {
        guard report.problems.isEmpty, let path = engine.files.first?.path, !Paths.exists(path) else { return }
        if case .own = settings.source {
            do {
                try CassetteFile.overwrite(path, with: Cassette())
                report.notes = ["nothing was recorded, so \(path) is empty"]
            } catch {
                report.problems.append("\(error)")
            }
        }
        guard engine.requests.isEmpty else { return }
        report.notes.append(
            "if the test did send a request, its URLSession is not caught. "
                + "Give the app replay.urlSession, or a configuration from replay.configure(_:)")
    }
}

extension RunReport {
    /// Prints what does not fail the test, and returns what does.
    /// - Parameter idleStubs: The stubs that answered nothing. One of them may have been meant for a miss.
    func announce(idleStubs: [String]) -> [String] {
        for note in notes { printNote(note) }
        for result in refreshes where result.severity != .breaking {
            // A test that only posts, or only stubs, has nothing to verify, and must not fail every nightly run.
            let isIdle = result.count(.skipped) == result.entries.count
            printNote("\(result.text)\n  \([result].counts)\(isIdle ? ", so nothing was verified" : "")")
        }
        let suspects = idleStubs.isEmpty ? "" : "\nStubs that matched no request:" + listed(idleStubs)
        return misses.map { $0.description + suspects } + problems
            + refreshes.filter { $0.severity == .breaking }.map(\.text)
    }
}
