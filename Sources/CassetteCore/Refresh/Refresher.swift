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
        package var voice: Voice = .commandLine
        /// Waits that many milliseconds.
        package var pause: @Sendable (Int) -> Void = { Locked(()).wait(milliseconds: $0) { _ in false } }

        package init() {}
    }

    /// One request's trip.
    struct Trip {
        /// What was sent and received, with real secrets and live values.
        var outcome: Result<Interaction, Setback>
        /// The client's own request, whose secrets must be known even if it was not sent.
        var asked: HTTPRequest?
        /// The answer to a second asking, for `--learn`.
        var second: Interaction?
    }

    struct State {
        var flow: Flow
        var courier: Courier
        var trips: [Int: Trip] = [:]
    }

    let file: CassetteFile
    let options: Options
    let rules: Rules
    let sending: SendingRules
    let state: Locked<State>
    private let upstream: any Upstream

    /// The longest `Retry-After` that is waited for, and how often.
    static let longestRetrySeconds: Int = 30
    private static let retries: Int = 2

    package init(_ file: CassetteFile, upstream: any Upstream, options: Options) {
        (self.file, self.upstream, self.options) = (file, upstream, options)
        rules = file.rules + options.rules
        sending = SendingRules(file.cassette.interactions, options: options)
        let courier = Courier(secrets: options.secrets, target: options.target, voice: options.voice)
        state = Locked(State(flow: Flow(file.cassette.interactions), courier: courier))
    }

    /// Sends every recorded request that may be sent.
    /// - Parameter twice: Asks the safe ones again, to learn which fields differ on every call.
    package func verifyAll(twice: Bool = false, progress: () -> Void = {}) {
        for index in file.cassette.interactions.indices {
            verify(index, asked: nil, clientOrigin: nil)
            progress()
        }
        guard twice else { return }
        // Long enough for a clock that counts in seconds to move.
        options.pause(1100)
        state.withLock { state in
            for index in state.trips.keys.sorted() {
                guard case .success(let first)? = state.trips[index]?.outcome, SendingRules.isSafe(first.request) else {
                    continue
                }
                state.trips[index]?.second = try? send(first.request, recorded: file.cassette.interactions[index])
            }
        }
    }

    /// A client's request in the cassette's terms: with recorded values for the live ones that it was given.
    func restoring(_ request: HTTPRequest) -> HTTPRequest {
        state.withLock { $0.flow.restoring(request) }
    }

    /// Verifies one interaction. If it is verified again, the first trip is the one that counts.
    /// - Parameter asked: The client's request, which is sent in place of the recorded one.
    /// - Returns: The live exchange, or nil if it was skipped or unverified.
    @discardableResult
    func verify(_ index: Int, asked: HTTPRequest?, clientOrigin: String?) -> Interaction? {
        state.withLock { state in
            let recorded = file.cassette.interactions[index]
            let title = "\(recorded.request.method) \(recorded.request.url.path)".shortened(to: 120).printable
            state.courier.clientOrigin = clientOrigin
            var trip = Trip(outcome: .success(recorded), asked: asked)
            do throws(Setback) {
                try sending.check(recorded, isFromClient: asked != nil, flow: state.flow)
                let live = try send(prepared(recorded.request, asked: asked, state: state), recorded: recorded)
                trip.outcome = .success(live)
                if let response = live.response {
                    state.flow.answered(index, with: response, from: live.request.url, title: title)
                }
            } catch {
                trip.outcome = .failure(error)
                state.flow.failed(index, error.isSkip ? .skipped(by: title) : .unverified(by: title))
            }
            if state.trips[index] == nil { state.trips[index] = trip }
            return try? trip.outcome.get()
        }
    }

    private func prepared(_ recorded: HTTPRequest, asked: HTTPRequest?, state: State) throws(Setback) -> HTTPRequest {
        guard let asked else {
            var request = sending.aimed(recorded.stored)
            // URLSession adds its own below the point where a test records, and some APIs insist on one.
            if request.headers["User-Agent"] == nil { request.headers["User-Agent"] = "cassette" }
            return try state.courier.filling(request, flow: state.flow)
        }

        // A test that runs without credentials sends stand-ins, which give way to the secrets that the user named.
        var templates = SlotQueues(recorded) {
            Placeholder.whole($0.value).flatMap { options.secrets.values[$0.name] } != nil
        }
        let request = sending.aimed(
            asked.rewritingSlots { slot in templates.next(for: slot.field).map { slot.splice($0.value) } } ?? asked)
        let finder = Redactor(rules: Rules(), named: options.secrets)
        _ = finder.learnAndRedact([Interaction(request: request, response: nil)])
        if let name = finder.usedNames.sorted().first(where: { !state.courier.allows($0, to: request.url) }) {
            let advice = options.voice.bind(name, to: request.url)
            throw .unverified(
                "the cassette may have led the client to \(request.url.host), so its \(name) is not sent there; to allow that, add \(advice)"
            )
        }
        return try state.courier.filling(request.stored, flow: state.flow)
    }

    private func send(_ request: HTTPRequest, recorded: Interaction, attempt: Int = 0) throws(Setback) -> Interaction {
        let capture = Capture(maxBody: options.maxBody, streamLike: recorded.response?.body.chunks)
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
        if attempt < Self.retries, response.status == 429 || response.status == 503 && SendingRules.isSafe(request),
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
            "the API answered \(refusal), and the recording is \(recorded.outcome)\(hint)\(options.voice.acceptErrors)"
        )
    }

    private static func retryDelay(of response: HTTPResponse) -> Int? {
        guard let text = response.headers["Retry-After"] else { return nil }
        return (Int(text) ?? HTTPDate.parse(text).map { $0 - Int(time(nil)) }).map { max(0, $0) }
    }
}
