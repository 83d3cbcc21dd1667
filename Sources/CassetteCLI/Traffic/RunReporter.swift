import CassetteCore

/// What a run says on standard error, as it goes and when it ends. Nothing is said twice.
final class RunReporter: Sendable {
    private let failOn: Severity?
    private let state: Locked<(said: Set<String>, hasLostTraffic: Bool)> = Locked(([], false))

    private static let messageLimit: Int = 100
    private static let listLimit: Int = 20

    init(failOn: Severity? = nil) {
        self.failOn = failOn
    }

    func tell(_ event: Engine.Event) {
        switch event {
        case .miss(let miss): sayOnce(miss.description)
        case .problem(let problem): sayOnce("error: " + problem)
        }
    }

    /// Tells of traffic that never reached the recording. The rest is still saved, but the run is not fine.
    func tell(lost refusal: Miss) {
        state.withLock { $0.hasLostTraffic = true }
        sayOnce("error: not recorded: " + refusal.description)
    }

    /// Tells of something that does not change the exit status.
    func warn(_ message: String) {
        sayOnce("warning: " + message)
    }

    /// Sums up the run.
    /// - Parameter reports: One for each engine that served.
    func close(_ reports: [RunReport]) -> ExitStatus {
        let problems = reports.flatMap(\.problems)
        let refreshes = reports.flatMap(\.refreshes)
        let missCount = reports.map(\.missCount).reduce(0, +)
        let unplayed = reports.flatMap(\.unplayed)
        for problem in problems { sayOnce("error: " + problem, isFinal: true) }
        for note in reports.flatMap(\.notes) { Console.note(note) }
        for result in refreshes where result.count(.unchanged) < result.entries.count || result.wasRewritten {
            Console.note(result.text)
        }
        if !refreshes.isEmpty { Console.note(refreshes.counts) }
        if missCount > 0 {
            list(counted(missCount, "miss", plural: "misses"), reports.flatMap(\.misses).map(\.title))
        }
        if !unplayed.isEmpty {
            list(counted(unplayed.count, "interaction was", plural: "interactions were") + " never played", unplayed)
        }
        return .mostSevere([
            missCount > 0 || !unplayed.isEmpty ? .findings : .success,
            !problems.isEmpty || state.withLock { $0.hasLostTraffic } ? .couldNotRun : .success,
            refreshes.isEmpty ? .success : ExitStatus(refreshes, failOn: failOn),
        ])
    }

    private func list(_ heading: String, _ items: [String]) {
        var seen: Set<String> = []
        let distinct = items.filter { seen.insert($0).inserted }
        let lines = distinct.prefix(Self.listLimit) + (distinct.count > Self.listLimit ? ["…"] : [])
        Console.note(([heading + ":"] + lines).joined(separator: "\n  "))
    }

    /// While the run lasts only so many messages are shown, since a client may fail without end.
    private func sayOnce(_ message: String, isFinal: Bool = false) {
        let isNew = state.withLock {
            (isFinal || $0.said.count < Self.messageLimit) && $0.said.insert(message).inserted
        }
        if isNew { Console.note(message) }
    }
}
