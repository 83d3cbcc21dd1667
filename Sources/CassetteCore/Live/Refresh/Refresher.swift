/// Verifies one cassette against the live API, for `cassette refresh`, `replay --refresh` and tests alike.
package final class Refresher: Sendable {

    struct State {
        var liveValues: LiveValues = LiveValues()
        var attempts: [Int: VerificationAttempt] = [:]
        /// The clients' own requests, whose secrets must be known even if they were not sent.
        var incoming: [Int: HTTPRequest] = [:]
        /// The answers when the requests were sent again, for `--learn`.
        var secondAnswers: [Int: Interaction] = [:]
        /// The responses that clients are still receiving, by the index of their recording.
        var arriving: [Int: (capture: ResponseCapture, url: HTTPURL)] = [:]
    }

    let file: CassetteFile
    let options: RunOptions
    let rules: Rules
    let resendPolicy: ResendPolicy
    let flow: ValueFlow
    let ids: LiveIDs
    /// It learns the secrets that the cassette itself holds while the requests are on the network.
    let cassetteSecrets: BackgroundWork<SecretSetBuilder>
    /// This lock is never held while a request is on the network, so that a slow response holds up no other.
    let state: Locked<State> = Locked(State())

    /// A longer `Retry-After` is not waited for.
    static let longestRetrySeconds: Int = 30
    private static let retries: Int = 2

    package init(_ file: CassetteFile, options: RunOptions) {
        self.file = file
        self.options = options
        rules = file.rules + options.rules
        resendPolicy = ResendPolicy(file.cassette.interactions, options: options)
        flow = ValueFlow(file.cassette.interactions)
        ids = LiveIDs(file.cassette.interactions)
        cassetteSecrets = BackgroundWork { [rules] in
            let builder = SecretSetBuilder(rules: rules, named: options.secrets)
            for interaction in file.cassette.interactions { builder.learn(interaction) }
            return builder
        }
    }

    /// Sends every recorded request that may be sent, one at a time, since each may need a value from the one before.
    /// - Parameter twice: Sends the safe ones again, to learn which fields differ on every call.
    package func verifyAll(twice: Bool = false, progress: () -> Void = {}) {
        for index in file.cassette.interactions.indices {
            verify(index, incoming: nil, clientOrigin: nil)
            progress()
        }
        guard twice else { return }
        // This is long enough for a clock that counts in seconds to move.
        options.pause(1100)
        for (index, attempt) in state.withLock({ $0.attempts }).sorted(by: { $0.key < $1.key }) {
            guard case .success(let first) = attempt.outcome, isRead(first.request, at: index) else { continue }
            let second = try? send(first.request, for: index, to: nil)
            state.withLock { $0.secondAnswers[index] = second }
        }
    }

    /// Whether a request that stands for the recording at `index` may be sent a second time.
    private func isRead(_ request: HTTPRequest, at index: Int) -> Bool {
        file.cassette.interactions[index].isRead && request.looksLikeRead
    }

    /// How many verified requests were not answered a second time, so that nothing can be learned from them.
    package var unlearnedCount: Int {
        state.withLock { state in state.attempts.count { $1.live != nil && state.secondAnswers[$0] == nil } }
    }

    /// Puts the recorded values back into a client's request, in place of the live ones that it was given.
    func restoring(_ request: HTTPRequest) -> HTTPRequest {
        // The client may have taken a value from the head or from an event of a response that has not ended.
        for (index, open) in state.withLock({ $0.arriving }) {
            if let response = open.capture.responseSoFar { link(response, of: index, from: open.url, missing: nil) }
        }
        return ids.restoring(request, after: state.withLock { $0.liveValues.restoring(request) })
    }

    /// Verifies one interaction. If it is verified again, the first attempt is the one that counts.
    /// - Parameters:
    ///   - incoming: The client's request, which is sent in place of the recorded one.
    ///   - client: Is sent the live response as it arrives.
    /// - Returns: The live exchange, or nil if it was skipped or unverified.
    @discardableResult
    func verify(_ index: Int, incoming: HTTPRequest?, clientOrigin: String?, to client: VerifyingStream? = nil)
        -> Interaction?
    {
        let recorded = file.cassette.interactions[index]
        let outcome = Result { () throws(NotVerified) in
            let request = try state.withLock { state in
                Result { () throws(NotVerified) in
                    try resendPolicy.check(recorded, incoming: incoming, liveValues: state.liveValues)
                    let builder = LiveRequestBuilder(
                        options: options, clientOrigin: clientOrigin, addressing: try ids.addressing(at: index))
                    return try builder.request(
                        for: recorded.request, keepsCoding: recorded.response?.headers["Content-Encoding"] != nil,
                        incoming: incoming, policy: resendPolicy, liveValues: state.liveValues)
                }
            }.get()
            return try send(request, for: index, to: client)
        }
        let title = recorded.request.shortTitle
        switch outcome {
        case .success(let live):
            if let response = live.response {
                link(response, of: index, from: live.request.url, missing: .gone(from: title))
            }
        case .failure(let cause):
            ids.note(cause, at: index)
            state.withLock { state in
                // If an earlier response already issued the value, that link stays.
                for value in flow.issued(at: index) where state.liveValues.status(of: value) == nil {
                    state.liveValues.note(
                        cause.isSkip ? .skipped(by: title, flag: cause.flag) : .unverified(by: title), of: value)
                }
            }
        }
        let attempt = VerificationAttempt(outcome, of: recorded)
        state.withLock {
            $0.arriving[index] = nil
            guard $0.attempts[index] == nil else { return }
            $0.attempts[index] = attempt
            $0.incoming[index] = incoming
        }
        return try? outcome.get()
    }

    /// Links the values that a recording issued to their counterparts in the live response.
    /// - Parameter missing: What a value becomes if the response lacks it. Pass nil while the response is still
    ///   arriving.
    private func link(_ response: HTTPResponse, of index: Int, from url: HTTPURL, missing: LiveValues.Status?) {
        ids.note(response, from: url, at: index)
        for (recorded, value) in flow.counterparts(in: response, of: index) {
            // An id stays linked to what its write made, whatever a later list has in its place.
            guard ids.origins.repeats[index]?.contains(recorded.value) != true else { continue }
            guard let current = value.map({ .live($0, issuer: url) }) ?? missing else { continue }
            state.withLock { $0.liveValues.note(current, of: recorded) }
        }
    }

    private func send(_ request: HTTPRequest, for index: Int, to client: VerifyingStream?, attempt: Int = 0)
        throws(NotVerified) -> Interaction
    {
        let recorded = file.cassette.interactions[index]
        let limit = StreamLimit(recorded: recorded.response, silenceMilliseconds: options.silenceMilliseconds)
        let capture = ResponseCapture(
            to: client ?? RecordedClient(sending: request, as: recorded, rules: rules), maxBody: options.maxBody,
            limit: limit)
        state.withLock { $0.arriving[index] = client == nil ? nil : (capture, request.url) }
        let (live, failure) = capture.run(request, through: options.upstream)
        client?.liveFailure = failure
        guard failure == nil, let live, let response = live.response else {
            throw .unverified(failure?.message ?? "no response came")
        }

        let recordedStatus = recorded.response?.status
        if response.status != recordedStatus, request.isConditional, [response.status, recordedStatus].contains(304),
            response.status < 400
        {
            throw .skipped(
                "its validator gave \(response.status), not \(recorded.outcome), which tells nothing about the API")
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
        let names =
            (300...403).contains(response.status)
            ? recorded.request.placeholderNames.sorted().map(options.secrets.variable) : []
        let hint = names.isEmpty ? "" : " (check \(names.joined(separator: ", ")))"
        throw .unverified(
            "the API answered \(refusal), and the recording is \(recorded.outcome)\(hint)\(options.advice.acceptErrors)"
        )
    }

    private static func retryDelay(of response: HTTPResponse) -> Int? {
        guard let text = response.headers["Retry-After"] else { return nil }
        return (Int(text) ?? HTTPDate.parse(text).map { $0 - Int(time(nil)) }).map { max(0, $0) }
    }
}
