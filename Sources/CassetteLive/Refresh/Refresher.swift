import CassetteCore
import CassetteDrift
import CassetteEngine

/// Verifies one cassette against the live API, for `cassette refresh`, `replay --refresh` and tests alike.
package final class Refresher: Sendable {

    struct State {
        var liveValues: LiveValues = LiveValues()
        var attempts: [Int: VerificationAttempt] = [:]
        /// The clients' own requests, whose secrets must be known even if they were not sent.
        var incoming: [Int: HTTPRequest] = [:]
        /// The answers when the requests were sent again, for `--learn`.
        var secondAnswers: [Int: Interaction] = [:]
        /// The watches that are open on threads of their own, and those of them that are to be left at once.
        var openWatches: Set<Int> = []
        var abandonedWatches: Set<Int> = []
        /// The routes of the jobs that did not reach their recorded stage in time.
        var stalledRoutes: Set<Route> = []
        /// The creates that the API refused, at once or in their jobs.
        var refusedCreates: Set<Int> = []
        /// For each request that did not go out as its client would have sent it, how it differed.
        var departures: [Int: RefreshReason.Departure] = [:]
        /// The latest value of each cookie, by origin and name.
        var cookies: [String: [String: Bytes]] = [:]
        /// The new values that have been sent in place of those that the recorded client made up.
        var renewals: Renewals = Renewals()
        /// The responses that clients and watches are still receiving, by the index of their recording.
        var arriving: [Int: (capture: ResponseCapture, url: HTTPURL)] = [:]
    }

    let file: CassetteFile
    let options: RunOptions
    let rules: Rules
    let resendPolicy: ResendPolicy
    let flow: ValueFlow
    let ids: LiveIDs
    let writes: RecordedWrites
    let polls: Lazy<Polls>
    let madeUp: Lazy<MadeUpValues>
    /// It learns the secrets that the cassette itself holds while the requests are on the network.
    let cassetteSecrets: BackgroundWork<SecretSetBuilder>
    /// This lock is never held while a request is on the network, so that a slow response holds up no other.
    let state: Locked<State> = Locked(State())

    package init(_ file: CassetteFile, options: RunOptions) {
        self.file = file
        self.options = options
        rules = file.rules + options.rules
        resendPolicy = ResendPolicy(file.cassette.interactions, rules: rules, options: options)
        flow = ValueFlow(file.cassette.interactions)
        ids = LiveIDs(flow)
        writes = flow.writes
        polls = Lazy { [rules] in Polls(file.cassette.interactions, rules: rules) }
        madeUp = Lazy { [rules, flow] in MadeUpValues(flow, rules: rules) }
        cassetteSecrets = BackgroundWork { [rules] in
            let builder = SecretSetBuilder(rules: rules, named: options.secrets)
            for interaction in file.cassette.interactions { builder.learn(interaction) }
            return builder
        }
    }

    /// Sends every recorded request that may be sent, one at a time, since each may need a value from the one before.
    /// - Parameter twice: Sends the safe ones again, to learn which fields differ on every call.
    package func verifyAll(twice: Bool = false, progress: () -> Void = {}) {
        verifyInOrder(file.cassette.interactions.indices.map { ($0, nil) }, clientOrigin: nil, progress: progress)
        guard twice else { return }
        // This is long enough for a clock that counts in seconds to move.
        options.pause(1100)
        for (index, attempt) in state.withLock({ $0.attempts }).sorted(by: { $0.key < $1.key }) {
            guard case .success(let first) = attempt.outcome, isRead(first.request, at: index) else { continue }
            let renewals = state.withLock { $0.renewals }
            let second = (try? send(renewals.applying(to: first.request, isWrite: false), for: index, to: nil)).map {
                renewals.undoing($0)
            }
            state.withLock { $0.secondAnswers[index] = second }
        }
    }

    /// Whether a request that stands for the recording at `index` may be sent a second time.
    func isRead(_ request: HTTPRequest, at index: Int) -> Bool {
        file.cassette.interactions[index].isRead && request.looksLikeRead
    }

    /// How many verified requests were not answered a second time, so that nothing can be learned from them.
    package var unlearnedCount: Int {
        state.withLock { state in state.attempts.count { $1.live != nil && state.secondAnswers[$0] == nil } }
    }

    /// Puts the recorded values back into a client's request, in place of the live ones that it was given.
    func restoring(_ request: HTTPRequest) -> HTTPRequest {
        linkArrivingResponses()
        return ids.restoring(request, after: state.withLock { $0.liveValues.restoring(request) })
    }

    /// A request may take a value from the head or from an event of a response that has not ended.
    func linkArrivingResponses() {
        let (arriving, renewals) = state.withLock { ($0.arriving, $0.renewals) }
        for (index, open) in arriving {
            guard let response = open.capture.responseSoFar else { continue }
            link(renewals.undoing(in: response), of: index, from: open.url, isComplete: false)
        }
    }

    /// Verifies one interaction. If it is verified again, the first attempt counts, unless it came too early for a job.
    /// - Parameters:
    ///   - incoming: The client's request, which is sent in place of the recorded one.
    ///   - original: The same request as the client sent it, if `incoming` has recorded values put back.
    ///   - client: Is sent the live response as it arrives.
    /// - Returns: The live exchange, or nil if it was skipped or unverified.
    @discardableResult
    func verify(
        _ index: Int, incoming: HTTPRequest?, original: HTTPRequest? = nil, clientOrigin: String?,
        to client: VerifyingStream? = nil
    ) -> Interaction? {
        let recorded = file.cassette.interactions[index]
        var earliness: Polls.Earliness?
        let outcome = Result { () throws(NotVerified) in
            let request = try request(for: index, incoming: incoming, original: original, clientOrigin: clientOrigin)
            let first = try send(request, for: index, to: client)
            // A client that gets the live answers asks again by itself.
            let last = try awaitingJob(first, sending: request, for: index, mayAskAgain: client == nil)
            earliness = last.earliness
            return state.withLock { $0.renewals }.undoing(last.live)
        }
        switch outcome {
        case .success(let live):
            guard let response = live.response else { break }
            link(response, of: index, from: live.request.url, isComplete: true)
            followCookies(of: live, at: index)
        case .failure(let cause):
            unlink(index, because: cause)
        }
        let attempt = VerificationAttempt(outcome, of: recorded, earliness: earliness)
        state.withLock { state in
            state.arriving[index] = nil
            if earliness != nil, client == nil { state.stalledRoutes.insert(Route(of: recorded.request)) }
            if let earlier = state.attempts[index], earlier.earliness == nil { return }
            state.attempts[index] = attempt
            state.incoming[index] = incoming
        }
        return try? outcome.get()
    }

    /// The request to send for a recording, with this run's secrets, ids and new values.
    private func request(for index: Int, incoming: HTTPRequest?, original: HTTPRequest?, clientOrigin: String?)
        throws(NotVerified) -> HTTPRequest
    {
        let recorded = file.cassette.interactions[index]
        let liveValues = state.withLock { $0.liveValues }
        try resendPolicy.check(
            recorded, incoming: incoming, liveValues: liveValues,
            obstacle: obstacle(at: index, byClient: incoming != nil))
        var builder = LiveRequestBuilder(
            options: options, clientOrigin: clientOrigin, addressing: try ids.addressing(at: index))
        try checkRefusedCreates(before: index)
        if incoming == nil { builder.madeUp = madeUp.value.hidden }
        let request = try builder.request(
            for: recorded.request, keepsCoding: recorded.response?.headers["Content-Encoding"] != nil,
            incoming: incoming, policy: resendPolicy, liveValues: liveValues)
        if let incoming {
            try resendPolicy.checkSignature(
                of: original ?? incoming, sentAs: request, for: recorded, liveValues: liveValues)
            return request
        }
        // A presigned URL that the API has just issued holds only as it is.
        guard request.url.signatureParameter == nil else { return request }
        let clock = RecordedTimes(of: recorded, rules: rules, flow: flow)
        let renewals = state.withLock { state in
            for (old, new) in madeUp.value.byFirstUse[index] ?? [] { state.renewals.add(new, inPlaceOf: old) }
            state.renewals.moveClockValues(clock, to: options.clock())
            return state.renewals
        }
        let renewed = renewals.applying(to: request, isWrite: !recorded.isRead)
        let hasNewHiddenValue = recorded.request.placeholderNames.contains { builder.madeUp[$0] != nil }
        if renewed != request || hasNewHiddenValue {
            state.withLock { $0.departures[index] = .renewedValues }
        } else if !clock.selecting.isEmpty {
            state.withLock { $0.departures[index] = .recordedTime }
        }
        return renewed
    }

    /// Says why a write can never be sent safely, whatever the flags are.
    func obstacle(at index: Int, byClient: Bool) -> NotVerified? {
        if let hidden = ids.hiddenID(at: index) { return hidden }
        let recorded = file.cassette.interactions[index]
        guard !byClient, !recorded.isRead, RequestSubject(recorded.request).isDelete,
            let field = RecordedTimes(of: recorded, rules: rules, flow: flow).filterField
        else { return nil }
        // With the present time `before=` would delete more than it did, and with the recorded one `since=` would.
        return .skipped(.deletesByClock(field))
    }

    /// Notes that the values which a recording issued have no live counterparts.
    private func unlink(_ index: Int, because cause: NotVerified) {
        ids.note(cause, at: index)
        let status = LiveValues.Status.lacking(cause.lack, from: file.cassette.interactions[index].route)
        state.withLock { state in
            // If an earlier response already issued the value, that link stays.
            for value in flow.issued(at: index) where state.liveValues.status(of: value) == nil {
                state.liveValues.note(status, of: value)
            }
        }
    }

    /// Links the values that a recording issued to their counterparts in the live response.
    /// - Parameter isComplete: Whether the response has ended, so that a value which it lacks is gone.
    private func link(_ response: HTTPResponse, of index: Int, from url: HTTPURL, isComplete: Bool) {
        ids.note(response, from: url, at: index)
        for (recorded, value) in flow.counterparts(in: response, of: index) {
            if let value {
                state.withLock { $0.liveValues.note(.live(value, issuer: url), of: recorded) }
            } else if isComplete {
                state.withLock {
                    $0.liveValues.note(.lacking(.gone, from: file.cassette.interactions[index].route), of: recorded)
                }
            }
        }
    }
}
