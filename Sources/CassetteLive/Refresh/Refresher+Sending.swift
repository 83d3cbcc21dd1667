import CassetteCore
import CassetteDrift
import CassetteEngine

/// Sends one request of a refresh, and again where its client would have: after a `Retry-After`, and while a job runs.
extension Refresher {
    /// A longer `Retry-After` is not waited for.
    static let longestRetrySeconds: Int = 30
    private static let retries: Int = 2
    /// The pause between polls doubles within this range, so that a quick job costs little and a slow API is spared.
    private static let pollPauses: ClosedRange<Int> = 100...2000
    /// An answer that only looks like an earlier poll may be no job at all, so it is not given the whole timeout.
    private static let longestGuessedWaitMilliseconds: Int = 10_000

    /// Asks again until the answer is as far as the recorded one, or the time is up.
    /// - Returns: The last answer, and whether it is still early.
    func awaitingJob(_ first: Interaction, sending request: HTTPRequest, for index: Int, mayAskAgain: Bool)
        throws(NotVerified) -> (live: Interaction, earliness: Polls.Earliness?)
    {
        var live = first
        var waited = 0
        var pause = Self.pollPauses.lowerBound
        while let earliness = earliness(of: live, at: index) {
            var limit = options.silenceMilliseconds
            if earliness == .guessed { limit = min(limit, Self.longestGuessedWaitMilliseconds) }
            guard mayAskAgain, waited < limit, isJobRunning(polledAt: index) else { return (live, earliness) }
            options.pause(pause)
            waited += pause
            pause = min(2 * pause, Self.pollPauses.upperBound)
            live = try send(request, for: index, to: nil)
        }
        return (live, nil)
    }

    private func earliness(of live: Interaction, at index: Int) -> Polls.Earliness? {
        guard isRead(live.request, at: index), let response = live.response,
            let earliness = polls.value.earliness(
                of: response, at: index, followsAcceptedWrite: followsAcceptedWrite(index))
        else { return nil }
        // Something that is `running` today is a job only if the flow has started it, or has waited for it.
        let isJob = polls.value.isPoll(index) || response.status == 202 || writes.latestWrite(behind: index) != nil
        return isJob ? earliness : nil
    }

    /// Whether the request holds a value of an earlier write that got a 202.
    private func followsAcceptedWrite(_ index: Int) -> Bool {
        guard let write = writes.latestWrite(behind: index) else { return false }
        return file.cassette.interactions[write].response?.status == 202
    }

    /// A job is not waited for if its write was not sent, or if an earlier poll has waited for it in vain.
    private func isJobRunning(polledAt index: Int) -> Bool {
        let write = writes.latestWrite(behind: index)
        let route = Route(of: file.cassette.interactions[index].request)
        return state.withLock { state in
            if state.stalledRoutes.contains(route) { return false }
            guard let write else { return true }
            return state.attempts[write]?.live != nil
        }
    }

    func send(_ request: HTTPRequest, for index: Int, to client: VerifyingStream?, attempt: Int = 0)
        throws(NotVerified) -> Interaction
    {
        let recorded = file.cassette.interactions[index]
        let (live, response) = try exchange(request, for: index, to: client)
        if !writes.indices.isEmpty { noteRefusal(by: live, at: index) }
        let recordedStatus = recorded.response?.status
        if response.status != recordedStatus, request.isConditional, [response.status, recordedStatus].contains(304),
            response.status < 400
        {
            throw .skipped(.validatorOutcome(status: response.status, recorded: recorded.outcome))
        }
        if !options.acceptsErrors, let leftover = leftover(behind: live, at: index) {
            throw .unverified(.leftover(outcome: live.outcome, leftover))
        }
        guard let refusal = recorded.response.flatMap({ response.refusal(replacing: $0, to: request) }) else {
            return live
        }
        if attempt < Self.retries, response.status == 429 || response.status == 503 && isRead(request, at: index),
            let seconds = Self.retryDelay(of: response), seconds <= Self.longestRetrySeconds
        {
            options.pause(seconds * 1000)
            return try send(request, for: index, to: client, attempt: attempt + 1)
        }
        guard !options.acceptsErrors else { return live }
        let variables = suspectedVariables(forStatus: response.status, of: recorded.request)
        throw .unverified(.refusal(refusal, recorded: recorded.outcome, variables: variables))
    }

    private func exchange(_ request: HTTPRequest, for index: Int, to client: VerifyingStream?)
        throws(NotVerified) -> (Interaction, HTTPResponse)
    {
        let recorded = file.cassette.interactions[index]
        let capture = ResponseCapture(
            to: client ?? RecordedClient(sending: request, as: recorded, rules: rules), maxBody: options.maxBody,
            limit: StreamLimit(recorded: recorded, silenceMilliseconds: options.silenceMilliseconds)
        ) {
            self.state.withLock { $0.abandonedWatches.contains(index) } ? .closingAll : .running
        }
        let isWatch = state.withLock { state in
            let isWatch = state.openWatches.contains(index)
            if client != nil || isWatch { state.arriving[index] = (capture, request.url) }
            return isWatch
        }
        var upstream = options.upstream
        if isWatch, let watchUpstream = options.watchUpstream { upstream = watchUpstream }
        let (live, failure) = capture.run(request, through: upstream)
        client?.liveFailure = failure
        guard failure == nil, let live, let response = live.response else {
            throw .unverified(.noResponse(failure))
        }
        return (live, response)
    }

    /// Names the variables that may hold a wrong credential. A value that this run got or made is in none.
    private func suspectedVariables(forStatus status: Int, of request: HTTPRequest) -> [String] {
        guard (300...403).contains(status) else { return [] }
        let names = request.placeholderNames.sorted().filter { name in
            options.secrets.values[name] != nil || flow.trace(ofPlaceholder: name)?.origin == .client
        }
        return names.filter { madeUp.value.hidden[$0] == nil }.map(options.secrets.variable)
    }

    private static func retryDelay(of response: HTTPResponse) -> Int? {
        guard let text = response.headers["Retry-After"] else { return nil }
        if let seconds = Int(text) { return max(0, seconds) }
        return HTTPDate.parse(text).map { max(0, $0 - Int(time(nil))) }
    }
}
