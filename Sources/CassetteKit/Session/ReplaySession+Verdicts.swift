import CassetteCore
import CassetteDrift
import CassetteEngine

extension ReplaySession {
    /// The failure to report under `strict: true` if an interaction was never played.
    var strictFailures: [ReplayError] {
        guard case let unplayed = engine.cassettes.unplayed, !unplayed.isEmpty else { return [] }
        let message =
            "\(counted(unplayed.count, "interaction")) of \(engine.cassettes.files.first?.path ?? "the cassette") never played:"
            + listed(unplayed) + "\nRecord it again, or leave out strict: true."
        return [ReplayError(.unplayed, message)]
    }

    /// Whether the error is the one that a request of this session got for being a miss.
    package func isMiss(_ error: any Error) -> Bool {
        (error as? URLError)?.code == .resourceUnavailable
            && engine.misses.contains { $0.description == error.localizedDescription }
    }

    /// Returns one failure for each request that nothing answered, however often the app has tried it.
    /// - Parameters:
    ///   - idleStubs: The stubs that answered nothing. One of them may have been meant for a miss.
    ///   - guessed: The retry keys of the misses that may be another test's.
    func missFailures(_ misses: [Miss], idleStubs: [String], guessed: Set<String>) -> [ReplayError] {
        guard !misses.isEmpty else { return [] }
        let idleStubList = idleStubs.isEmpty ? "" : "\nStubs that matched no request:" + redacted(listed(idleStubs))
        let counts = Dictionary(grouping: misses, by: \.retryKey).mapValues(\.count)
        let distinct = misses.distinct(by: \.retryKey)
        func doubt(about miss: Miss) -> String {
            guessed.contains(miss.retryKey) ? "\n  \(Refusal.mayBeAnotherTests)." : ""
        }
        if let missingCassette {
            let causes = distinct.map { miss in miss.description.prefix { $0 != "\n" } + doubt(about: miss) }
            let lines = causes.map { String($0) } + [missingCassette.message(after: engine.requests)]
            return [ReplayError(.missingCassette, lines.joined(separator: "\n") + idleStubList)]
        }
        return distinct.map { miss in
            let count = counts[miss.retryKey] ?? 1
            let retries = count > 1 ? "\n  It was missed \(grouped(count)) times." : ""
            return ReplayError(.miss, miss.description + retries + doubt(about: miss) + idleStubList)
        }
    }
}

extension RunReport {
    /// Prints what does not fail the test, and returns what does, apart from the misses.
    func announce() -> [ReplayError] {
        for note in notes { Console.note(note) }
        for result in refreshes where result.severity != .breaking {
            // A test that only posts, or only stubs, has nothing to verify, and must not fail every nightly run.
            let isIdle = result.count(.skipped) == result.entries.count
            let text = TextReport(Report(refreshing: [result])).fileTexts.first ?? result.path.printable
            Console.note(
                "\(text)\n  \(Report(refreshing: [result]).summary)\(isIdle ? ", so nothing was verified" : "")")
        }
        let aboutModels = Set(problemsOfModels)
        let errors = problems.map { ReplayError(aboutModels.contains($0) ? .modelMismatch : .couldNotRun, $0) }
        let broken = Report(refreshing: refreshes.filter { $0.severity == .breaking })
        return errors + TextReport(broken).fileTexts.map { ReplayError(.drift, $0) }
    }
}
