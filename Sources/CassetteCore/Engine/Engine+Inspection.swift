extension Engine {
    /// The latest requests in order, as the client sent them: not redacted.
    package var requests: [HTTPRequest] { state.withLock { Array($0.requests.suffix(options.requestLogLimit)) } }
    package var misses: [Miss] { state.withLock { $0.report.misses } }

    /// For a base URL with no target: the place of the recorded origin that answers a request best, or else 0.
    /// - Parameter requests: The request as it would be at each recorded origin.
    package func bestOrigin(among requests: some Collection<HTTPRequest?>) -> Int {
        state.withLock { $0.learnsClientOrigin = false }
        guard requests.count > 1 else { return 0 }
        let counts = requests.map { request in cassettes.all.compactMap { request.map($0.matcher.counts) } }
        return counts.firstIndex { $0.contains { $0.played < $0.recorded } }
            ?? counts.firstIndex { $0.contains { $0.recorded > 0 } } ?? 0
    }

    /// The first logged request that passes the test, waiting for it if need be. The test runs with no lock held.
    package func waitForRequest(milliseconds: Int, where isWanted: (HTTPRequest) -> Bool) -> HTTPRequest? {
        let deadline = uptimeMilliseconds() + milliseconds
        var seenSequence = 0
        while true {
            let (fresh, sequence) = state.withLock {
                (Array($0.requests.suffix($0.sequence - seenSequence)), $0.sequence)
            }
            if let found = fresh.first(where: isWanted) { return found }
            seenSequence = sequence
            state.wait(milliseconds: deadline - uptimeMilliseconds()) {
                $0.sequence > sequence || $0.phase != .running
            }
            guard state.withLock({ $0.sequence > sequence }) else { return nil }
        }
    }

    /// Recordings that a test reads for itself. They count as used, but still play when they are asked for.
    package func peek(where isWanted: (HTTPRequest) -> Bool) -> [Interaction] {
        cassettes.all.flatMap { cassette in
            let indices = cassette.matcher.interactions.indices.filter {
                isWanted(cassette.matcher.interactions[$0].request)
            }
            let found = indices.map { cassette.matcher.interactions[$0] }
            cassette.matcher.markPlayed(indices)
            handler.note(read: found.map(\.request))
            return found
        }
    }

    /// A live request, fit to be shown.
    package func redacted(_ request: HTTPRequest) -> HTTPRequest {
        redacted([request])[0]
    }

    /// A secret that one of the requests shows is replaced in all of them.
    package func redacted(_ requests: [HTTPRequest]) -> [HTTPRequest] {
        Redactor(rules: cassettes.rules, named: options.secrets).learnAndRedact(
            requests.map { Interaction(request: $0, response: nil) }
        ).map(\.request)
    }

    /// Rewinds the cassettes, and clears the log and the misses. Problems stay, since they make a recording incomplete.
    package func reset() {
        for cassette in cassettes.all { cassette.matcher.rewind() }
        state.withLock {
            $0.requests = []
            $0.report = RunReport(problems: $0.report.problems)
        }
    }
}
