extension Engine {
    package var files: [CassetteFile] { cassettes.map(\.file) }
    /// The latest requests in order, as the client sent them: not redacted.
    package var requests: [HTTPRequest] { state.withLock { Array($0.requests.suffix(options.requestLogLimit)) } }
    package var misses: [Miss] { state.withLock { $0.misses } }

    /// The titles of the interactions that have not been played. Recording plays none, and so has none.
    package var unplayed: [String] {
        guard options.mode != .record else { return [] }
        return cassettes.flatMap { cassette in
            zip(cassette.matcher.interactions, cassette.matcher.isPlayed).filter { !$1 }.map { interaction, _ in
                // Only the URL is shown, and reading every body for a GraphQL name would make a large run slow to end.
                var request = HTTPRequest(method: interaction.request.method, url: interaction.request.url)
                if cassette.matcher.interactions.count <= 1000 { request = interaction.request }
                return request.title + (cassettes.count > 1 ? " in \(cassette.file.path)" : "")
            }
        }
    }

    /// The recorded origins, in the order they first appear.
    package var origins: [String] {
        knownOrigins.withLock { known in
            if let known { return known }
            var found: [HTTPURL] = []
            for cassette in cassettes {
                for url in cassette.matcher.interactions.lazy.map(\.request.url)
                where !found.contains(where: {
                    ($0.port, $0.host) == (url.port, url.host) && $0.isSecure == url.isSecure
                }) {
                    found.append(url)
                }
            }
            known = found.map(\.origin)
            return known ?? []
        }
    }

    /// For a base URL with no target: the recorded origin that answers a request best, or else the first.
    /// - Parameter request: Gives the request as it would be at an origin.
    package func origin(for request: (String) -> HTTPRequest?) -> String? {
        let origins = origins
        state.withLock { if $0.clientOrigin == nil { $0.clientOrigin = "" } }
        guard origins.count > 1 else { return origins.first }
        let counts = origins.map { origin in
            request(origin).map { incoming in cassettes.map { $0.matcher.counts(for: incoming) } } ?? []
        }
        let best =
            counts.firstIndex { $0.contains { $0.played < $0.recorded } }
            ?? counts.firstIndex { $0.contains { $0.recorded > 0 } }
        return origins[best ?? 0]
    }

    /// Whether every request to that host goes live, so that a tunnel to it need not be opened up.
    package func passesThrough(host: String, port: Int) -> Bool {
        rules.passThrough.contains { $0.coversHost(host, port: port) } && !blocks(host: host, port: port)
    }

    /// Whether every request to that host fails as offline, so that a tunnel to it can fail before any handshake.
    package func blocks(host: String, port: Int) -> Bool {
        rules.block.contains { $0.coversHost(host, port: port) }
    }

    package func passesThrough(_ request: HTTPRequest) -> Bool { rules.passThrough.match(request) && !blocks(request) }
    package func blocks(_ request: HTTPRequest) -> Bool { rules.block.match(request) }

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
                $0.sequence > sequence || $0.ending != .running
            }
            guard state.withLock({ $0.sequence > sequence }) else { return nil }
        }
    }

    /// Recordings that a test reads for itself. They count as used, but still play when they are asked for.
    package func peek(where isWanted: (HTTPRequest) -> Bool) -> [Interaction] {
        cassettes.flatMap { cassette in
            let indices = cassette.matcher.interactions.indices.filter {
                isWanted(cassette.matcher.interactions[$0].request)
            }
            let found = indices.map { cassette.matcher.interactions[$0] }
            cassette.matcher.markPlayed(indices)
            recorder?.keepUnrequested(found.map(\.request))
            return found
        }
    }

    /// A live request, fit to be shown.
    package func redacted(_ request: HTTPRequest) -> HTTPRequest {
        redacted([request])[0]
    }

    /// A secret that one of the requests shows is replaced in all of them.
    package func redacted(_ requests: [HTTPRequest]) -> [HTTPRequest] {
        Redactor(rules: rules, named: options.secrets).learnAndRedact(
            requests.map { Interaction(request: $0, response: nil) }
        ).map(\.request)
    }

    /// Rewinds the cassettes, and clears the log and the misses.
    package func reset() {
        for cassette in cassettes { cassette.matcher.rewind() }
        state.withLock {
            $0.requests = []
            $0.misses = []
            $0.missCount = 0
        }
    }
}
