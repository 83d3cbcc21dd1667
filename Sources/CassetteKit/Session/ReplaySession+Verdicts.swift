import CassetteCore

extension ReplaySession {
    /// The failure to report under `strict: true` if an interaction was never played.
    var strictFailures: [String] {
        guard case let unplayed = engine.cassettes.unplayed, !unplayed.isEmpty else { return [] }
        return [
            "\(counted(unplayed.count, "interaction")) of \(engine.cassettes.files.first?.path ?? "the cassette") never played:"
                + listed(unplayed) + "\nRecord it again, or leave out strict: true."
        ]
    }

}

extension RunReport {
    /// Prints what does not fail the test, and returns what does.
    /// - Parameter idleStubs: The stubs that answered nothing. One of them may have been meant for a miss.
    func announce(idleStubs: [String]) -> [String] {
        for note in notes { Console.note(note) }
        for result in refreshes where result.severity != .breaking {
            // A test that only posts, or only stubs, has nothing to verify, and must not fail every nightly run.
            let isIdle = result.count(.skipped) == result.entries.count
            let text = TextReport(Report(refreshing: [result])).fileTexts.first ?? result.path.printable
            Console.note(
                "\(text)\n  \(Report(refreshing: [result]).summary)\(isIdle ? ", so nothing was verified" : "")")
        }
        let idleStubList = idleStubs.isEmpty ? "" : "\nStubs that matched no request:" + listed(idleStubs)
        return misses.map { $0.description + idleStubList } + problems
            + TextReport(Report(refreshing: refreshes.filter { $0.severity == .breaking })).fileTexts
    }
}
