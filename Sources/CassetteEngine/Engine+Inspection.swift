import CassetteCore

extension Engine {
    /// The latest requests in order, exactly as the client sent them. They are not redacted.
    package var requests: [HTTPRequest] { state.withLock { Array($0.requests.suffix(options.requestLogLimit)) } }
    package var misses: [Miss] { state.withLock { $0.report.misses } }

    /// Chooses among the recorded origins for a request to a base URL that has no target.
    /// - Parameter requests: The request as it would be at each origin that may have it.
    /// - Returns: The index of the origin that answers it best, or nil if there is no reason to prefer one.
    package func bestOrigin(among requests: some Collection<HTTPRequest?>) -> Int? {
        var firstPlayed: Int?
        var firstCall: Int?
        for case (let index, let request?) in requests.enumerated() {
            for cassette in cassettes.all {
                let counts = cassette.matcher.counts(for: request)
                if counts.played < counts.recorded { return index }
                if firstPlayed == nil, counts.recorded > 0 { firstPlayed = index }
                // The messages of a gRPC call have not come yet, so only its path can tell.
                if firstCall == nil, request.isGRPC,
                    cassette.calls(onRouteOf: request).origins.contains(request.url.origin)
                {
                    firstCall = index
                }
            }
        }
        return firstPlayed ?? firstCall
    }

    /// Takes note that a cassette or a response has chosen where the next request goes, so that no secret follows it.
    package func noteThatClientChoseNoOrigin() {
        state.withLock { $0.learnsClientOrigin = false }
    }

    /// Returns the first logged request that `isWanted` accepts, and waits for one if necessary. The closure runs with
    /// no lock held, because it may be the user's code.
    package func waitForRequest(milliseconds: Int, where isWanted: (HTTPRequest) -> Bool) -> HTTPRequest? {
        let deadline = uptimeMilliseconds() + milliseconds
        var seenSequence = 0
        while true {
            let fresh = state.withLock { state in
                defer { seenSequence = state.sequence }
                return Array(state.requests.suffix(state.sequence - seenSequence))
            }
            if let found = fresh.first(where: isWanted) { return found }
            state.wait(milliseconds: deadline - uptimeMilliseconds()) {
                $0.sequence > seenSequence || $0.phase != .running
            }
            guard state.withLock({ $0.sequence > seenSequence }) else { return nil }
        }
    }

    /// Returns recordings for a test to read directly. They count as used, but still play if they are requested.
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

    /// Returns a live request with its secrets replaced, so that it can be shown.
    package func redacted(_ request: HTTPRequest) -> HTTPRequest {
        redacted([request])[0]
    }

    /// Redacts several requests together, so that a secret found in one of them is replaced in all of them.
    package func redacted(_ requests: [HTTPRequest]) -> [HTTPRequest] {
        requests.map(secrets(in: requests).redact)
    }

    /// Redacts text that a test has supplied, such as a predicate or the error of a stub's closure.
    /// - Parameter requests: The requests whose secrets it may hold, apart from the named secrets.
    package func redacted(text: String, after requests: [HTTPRequest]) -> String {
        secrets(in: requests).redact(text: text)
    }

    /// The secrets that must be hidden wherever these requests, or texts about them, are shown.
    func secrets(in requests: [HTTPRequest]) -> SecretSet {
        if let known = handler.secrets(alsoIn: requests) { return known }
        let builder = SecretSetBuilder(rules: cassettes.rules, named: options.secrets)
        let unanswered = requests.map { Interaction(request: $0, response: nil) }
        for interaction in unanswered { builder.learn(interaction, hiding: cassettes.placeholderPlaces) }
        if !requests.isEmpty { builder.learn(from: cassettes.unredactedSecrets.value, in: requests) }
        return builder.build(around: unanswered)
    }

    /// Rewinds the cassettes, and clears the log and the misses. Problems stay, since they make a recording incomplete.
    package func reset() {
        for cassette in cassettes.all { cassette.rewind() }
        cassettes.index?.rewind()
        state.withLock {
            $0.requests = []
            $0.report = RunReport(events: $0.report.events)
        }
    }
}
