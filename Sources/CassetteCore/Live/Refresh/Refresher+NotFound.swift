/// A run in which every request gets a 404 has most likely gone to the wrong place, and says nothing about the API.
extension Refresher {
    /// Whether every live response so far is a 404.
    package var foundNothing: Bool { liveStatuses.allSatisfy { $0.live == 404 } }

    /// Makes each 404 unverified if all requests of these cassettes got one. Call it before `finish`.
    ///
    /// The only request of a run is taken at its word, unless it went to a target that the user named.
    package static func distrustIfNothingWasFound(by refreshers: [Refresher]) {
        let requestCount = refreshers.reduce(0) { count, refresher in
            count + refresher.state.withLock { $0.attempts.count }
        }
        guard let options = refreshers.first?.options, !options.acceptsErrors, refreshers.allSatisfy(\.foundNothing),
            refreshers.flatMap(\.liveStatuses).contains(where: { $0.recorded != 404 }),
            requestCount > 1 || options.target != nil
        else { return }
        let suspect = options.target == nil ? "the API may have moved" : "--target may be wrong"
        let cause = NotVerified.unverified("every request got a 404, so \(suspect)\(options.advice.acceptErrors)")
        for refresher in refreshers {
            refresher.state.withLock { state in
                for (index, attempt) in state.attempts where attempt.live != nil {
                    state.attempts[index] = VerificationAttempt(.failure(cause))
                }
            }
        }
    }

    private var liveStatuses: [(recorded: Int?, live: Int?)] {
        state.withLock { $0.attempts }.compactMap { index, attempt in
            attempt.live.map {
                (file.cassette.interactions[index].response?.status, $0.response?.status)
            }
        }
    }
}
