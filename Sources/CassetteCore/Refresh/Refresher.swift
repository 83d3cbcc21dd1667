/// Verifies one cassette against the live API, for `cassette refresh`, `replay --refresh` and tests alike.
///
/// Requests go out one at a time, since each may need a value from the one before.
package final class Refresher: Sendable {
    package struct Options: Sendable {
        package var rules: Rules = Rules()
        package var secrets: NamedSecrets = NamedSecrets()
        package var resend: [RequestPattern] = []
        package var target: HTTPURL?
        package var acceptsErrors: Bool = false
        /// Rewrite only where the shape moved.
        package var keepsValues: Bool = false
        package var maxBody: Int = Limits.body
        package var adviceStyle: AdviceStyle = .commandLine
        /// Waits that many milliseconds.
        package var pause: @Sendable (Int) -> Void = { Locked(()).wait(milliseconds: $0) { _ in false } }

        package init() {}
    }

    /// One request's trip.
    struct VerificationAttempt {
        /// What was sent and received, with real secrets and live values.
        var outcome: Result<Interaction, NotVerified>
        /// The client's own request, whose secrets must be known even if it was not sent.
        var incoming: HTTPRequest?
        /// The answer to a second asking, for `--learn`.
        var second: Interaction?
    }

    struct State {
        var links: ValueLinks
        var requestBuilder: LiveRequestBuilder
        var attempts: [Int: VerificationAttempt] = [:]
    }

    let file: CassetteFile
    let options: Options
    let rules: Rules
    let resendPolicy: ResendPolicy
    let state: Locked<State>
    private let upstream: any Upstream

    /// The longest `Retry-After` that is waited for, and how often.
    static let longestRetrySeconds: Int = 30
    private static let retries: Int = 2

    package init(_ file: CassetteFile, upstream: any Upstream, options: Options) {
        self.file = file
        self.upstream = upstream
        self.options = options
        rules = file.rules + options.rules
        resendPolicy = ResendPolicy(file.cassette.interactions, options: options)
        let requestBuilder = LiveRequestBuilder(
            secrets: options.secrets, target: options.target, adviceStyle: options.adviceStyle)
        state = Locked(State(links: ValueLinks(file.cassette.interactions), requestBuilder: requestBuilder))
    }

    /// Sends every recorded request that may be sent.
    /// - Parameter twice: Asks the safe ones again, to learn which fields differ on every call.
    package func verifyAll(twice: Bool = false, progress: () -> Void = {}) {
        for index in file.cassette.interactions.indices {
            verify(index, incoming: nil, clientOrigin: nil)
            progress()
        }
        guard twice else { return }
        // Long enough for a clock that counts in seconds to move.
        options.pause(1100)
        state.withLock { state in
            for index in state.attempts.keys.sorted() {
                guard case .success(let first)? = state.attempts[index]?.outcome, ResendPolicy.isSafe(first.request)
                else {
                    continue
                }
                state.attempts[index]?.second = try? send(first.request, recorded: file.cassette.interactions[index])
            }
        }
    }

    /// A client's request in the cassette's terms: with recorded values for the live ones that it was given.
    func restoring(_ request: HTTPRequest) -> HTTPRequest {
        state.withLock { $0.links.restoring(request) }
    }

    /// Verifies one interaction. If it is verified again, the first trip is the one that counts.
    /// - Parameter asked: The client's request, which is sent in place of the recorded one.
    /// - Returns: The live exchange, or nil if it was skipped or unverified.
    @discardableResult
    func verify(_ index: Int, incoming: HTTPRequest?, clientOrigin: String?) -> Interaction? {
        state.withLock { state in
            let recorded = file.cassette.interactions[index]
            let title = "\(recorded.request.method) \(recorded.request.url.path)".shortened(to: 120).printable
            state.requestBuilder.clientOrigin = clientOrigin
            var attempt = VerificationAttempt(outcome: .success(recorded), incoming: incoming)
            do throws(NotVerified) {
                try resendPolicy.check(recorded, isFromClient: incoming != nil, links: state.links)
                let live = try send(prepared(recorded.request, incoming: incoming, state: state), recorded: recorded)
                attempt.outcome = .success(live)
                if let response = live.response {
                    state.links.answered(index, with: response, from: live.request.url, title: title)
                }
            } catch {
                attempt.outcome = .failure(error)
                state.links.failed(index, error.isSkip ? .skipped(by: title) : .unverified(by: title))
            }
            if state.attempts[index] == nil { state.attempts[index] = attempt }
            return try? attempt.outcome.get()
        }
    }

    private func prepared(_ recorded: HTTPRequest, incoming: HTTPRequest?, state: State) throws(NotVerified)
        -> HTTPRequest
    {
        guard let incoming else {
            var request = resendPolicy.aimed(recorded.stored)
            // URLSession adds its own below the point where a test records, and some APIs insist on one.
            if request.headers["User-Agent"] == nil { request.headers["User-Agent"] = "cassette" }
            return try state.requestBuilder.filling(request, links: state.links)
        }

        // A test that runs without credentials sends stand-ins, which give way to the secrets that the user named.
        var templates = FieldValueQueues(recorded) {
            Placeholder.whole($0.value).flatMap { options.secrets.values[$0.name] } != nil
        }
        let request = resendPolicy.aimed(
            incoming.rewritingFieldValues { fieldValue in
                templates.next(for: fieldValue.field).map { fieldValue.splice($0.value) }
            } ?? incoming)
        let finder = Redactor(rules: Rules(), named: options.secrets)
        _ = finder.learnAndRedact([Interaction(request: request, response: nil)])
        if let name = finder.usedNames.sorted().first(where: { !state.requestBuilder.allows($0, to: request.url) }) {
            let advice = options.adviceStyle.bind(name, to: request.url)
            throw .unverified(
                "the cassette may have led the client to \(request.url.host), so its \(name) is not sent there; to allow that, add \(advice)"
            )
        }
        return try state.requestBuilder.filling(request.stored, links: state.links)
    }

    private func send(_ request: HTTPRequest, recorded: Interaction, attempt: Int = 0) throws(NotVerified)
        -> Interaction
    {
        let capture = ResponseCapture(maxBody: options.maxBody, streamLike: recorded.response?.body.chunks)
        let (live, failure) = capture.run(request, through: upstream)
        guard failure == nil, let live, let response = live.response else {
            throw .unverified(failure?.message ?? "no response came")
        }

        let recordedStatus = recorded.response?.status
        if response.status != recordedStatus, request.isConditional, [response.status, recordedStatus].contains(304),
            !response.isRefusal,
            response.status < 400
        {
            throw .skipped(
                "its validator gave \(response.status), not \(recorded.outcome), which tells nothing about the API")
        }
        guard let refusal = recorded.response.flatMap({ response.refusal(replacing: $0, to: request) }) else {
            return live
        }
        if attempt < Self.retries, response.status == 429 || response.status == 503 && ResendPolicy.isSafe(request),
            let seconds = Self.retryDelay(of: response), seconds <= Self.longestRetrySeconds
        {
            options.pause(seconds * 1000)
            return try send(request, recorded: recorded, attempt: attempt + 1)
        }
        guard !options.acceptsErrors else { return live }
        let names =
            (300...403).contains(response.status)
            ? recorded.request.placeholderNames.sorted().map(options.secrets.variable) : []
        let hint = names.isEmpty ? "" : " (check \(names.joined(separator: ", ")))"
        throw .unverified(
            "the API answered \(refusal), and the recording is \(recorded.outcome)\(hint)\(options.adviceStyle.acceptErrors)"
        )
    }

    private static func retryDelay(of response: HTTPResponse) -> Int? {
        guard let text = response.headers["Retry-After"] else { return nil }
        return (Int(text) ?? HTTPDate.parse(text).map { $0 - Int(time(nil)) }).map { max(0, $0) }
    }
}
