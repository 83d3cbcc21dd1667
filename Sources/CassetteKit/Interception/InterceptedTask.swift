import CassetteCore

/// Takes one URLSession task through the engine. It gets an answer for the first request and for each redirect or
/// challenge, and delivers the response to the task.
///
/// Its state is confined to the driver's context. Only `abandon` may be called from elsewhere.
final class InterceptedTask: @unchecked Sendable {
    enum Step: Sendable {
        case head(HTTPResponse)
        /// Delivers the head of the task's final response to the app.
        case release(HTTPURLResponse)
        case bytes(Bytes)
        case end
        case fail(any Error)
    }

    /// A redirect or a challenge. It is kept from the app until it is clear that no further hop follows.
    private struct Held {
        let response: HTTPURLResponse
        let next: Next
        var body: [Step] = []
    }

    private enum Next {
        case redirect(URLRequest)
        case challenge(URLProtectionSpace)
    }

    private static let redirectLimit: Int = 20

    private let session: ReplaySession
    /// Whether the request was given to the session only because its test has the turn.
    private let isGuess: Bool
    /// The session of the task that sent the request, if that is known.
    private let sender: ReplaySession?
    private let driver: any TaskDriver
    private var request: URLRequest
    private var body: Bytes = Bytes()
    private var steps: ArraySlice<Step> = []
    private var held: Held?
    private var stream: TaskResponseStream?
    private var isWaiting: Bool = false
    private var isOver: Bool = false
    /// An answer that came from the cache is not stored again, which would make it younger.
    private var mayBeCached: Bool = true
    private var redirectCount: Int = 0
    private var credentialsTried: [URLCredential] = []

    init(
        _ request: URLRequest, session: ReplaySession, isGuess: Bool = false, sender: ReplaySession? = nil,
        driver: any TaskDriver
    ) {
        self.request = request
        self.session = session
        self.isGuess = isGuess
        self.sender = sender
        self.driver = driver
    }

    func start() {
        driver.body(of: request) { [self] source in send(source) }
    }

    /// Delivers the queued steps until one has to wait, or the task is suspended.
    func resume() {
        while !isOver, !isWaiting, driver.isRunning, let step = steps.popFirst() { play(step) }
    }

    /// Stops all further callbacks, because a callback to a cancelled task would trap.
    func stop() {
        isOver = true
        stream?.cancel()
        if stream != nil { session.forget(self) }
    }

    /// Fails a task that is still waiting when its test ends.
    func abandon() {
        driver.perform { [self] in
            isWaiting = false
            steps = [.fail(URLError(endOfTestAt: request.url))]
            resume()
        }
    }

    // MARK: Sending the request

    private func send(_ source: RequestBody) {
        if case .bytes(let bytes) = source { return send(bytes) }
        let silence = timeout
        offload { [self] in
            do throws(URLError) {
                let bytes = try source.read(silenceMilliseconds: silence)
                driver.perform { [self] in send(bytes) }
            } catch {
                // Live, the request would have been sent, so the test must not pass on an error that we caused.
                if let kind = ReplayError.Kind(of: error) { session.fail(error.localizedDescription, as: kind) }
                post([.fail(error)])
            }
        }
    }

    private func send(_ bytes: Bytes) {
        guard !isOver else { return }
        body = bytes
        let configuration = driver.configuration
        session.storages?.borrow(configuration.httpCookieStorage, configuration.urlCache)
        guard var message = HTTPRequest(request, body: bytes, configuration: configuration) else {
            return enqueue([.fail(URLError(.badURL, "the URL has no valid host", url: request.url))])
        }
        guard bytes.isEmpty || message.method != "GET" else {
            return enqueue([.fail(URLError(.dataLengthExceedsMaximum, "a GET cannot have a body", url: request.url))])
        }
        if !bytes.isEmpty, driver.isRunning { driver.didSend(byteCount: bytes.count) }
        session.storages?.removeEarlierCookies(from: &message.headers, storedIn: configuration.httpCookieStorage)
        let cached = driver.usesCache ? session.cacheReader.answer(to: request, configuration: configuration) : nil
        mayBeCached = cached == nil
        // Every URLSession shares this context, so the test's own closures must not run in it.
        guard let queue = session.closureQueue else {
            return deliver(session.answer(message, cached: cached, isGuess: isGuess, sender: sender))
        }
        queue.async { [self, message] in
            let answer = session.answer(message, cached: cached, isGuess: isGuess, sender: sender)
            driver.perform { [self] in deliver(answer) }
        }
    }

    private func deliver(_ answer: Answer) {
        guard !isOver else { return }
        // This is the fast path of replay. An answer with no waits needs neither a thread nor a switch of queues.
        guard answer.mayBlock else {
            return TaskResponseStream(for: request, timeoutMilliseconds: 0) { [self] in enqueue([$0]) }.run(answer)
        }
        let stream = TaskResponseStream(for: request, timeoutMilliseconds: timeout) { [self] in post([$0]) }
        if self.stream == nil { session.track(self) }
        self.stream = stream
        let askApp: UpstreamDelegate.Question = { [self] challenge, sender in
            driver.perform { [self] in
                guard !isOver else { return sender.cancel(challenge) }
                driver.challenge(challenge, answering: sender)
            }
        }
        offload { URLSessionUpstream.$askApp.withValue(askApp) { stream.run(answer) } }
    }

    /// The task's timeout in milliseconds. The request's own value wins over the session's, unless it is the default.
    private var timeout: Int {
        let own = request.timeoutInterval
        let seconds = own > 0 && own != 60 ? own : driver.configuration.timeoutIntervalForRequest
        return Int(min((seconds > 0 ? seconds : 60) * 1000, Double(Limits.milliseconds)))
    }

    private func offload(_ work: @escaping @Sendable () -> Void) {
        do {
            try startThread(work)
        } catch {
            enqueue([.fail(URLError(.unknown, "\(error)", url: request.url, kind: .couldNotRun))])
        }
    }

    // MARK: Delivering the response

    private func enqueue(_ more: [Step]) {
        if steps.isEmpty { steps = more[...] } else { steps += more }
        resume()
    }

    private func post(_ more: [Step]) {
        driver.perform { [self] in enqueue(more) }
    }

    private func play(_ step: Step) {
        switch step {
        case .head(let head): receive(head)
        case .release(let response):
            if mayBeCached, let url = response.url { session.cacheReader.noteAnswer(to: url) }
            driver.receive(response, mayBeCached: mayBeCached)
            awaitDelegate()
        case .bytes where held != nil: held?.body.append(step)
        case .bytes(let bytes):
            driver.receive(bytes.data)
            awaitDelegate()
        case .end:
            if let held { return followUp(on: held) }
            stop()
            driver.finish()
        case .fail(let error):
            stop()
            driver.fail(error)
        }
    }

    /// Waits for the delegate between chunks, so that it can cancel or suspend the task as it could on a network.
    private func awaitDelegate() {
        isWaiting = driver.afterDelegate { [self] in
            isWaiting = false
            resume()
        }
    }

    private func receive(_ head: HTTPResponse) {
        guard let url = request.url, let response = HTTPURLResponse(head, url: url) else {
            return play(.fail(URLError(.badServerResponse, "the response is not valid", url: request.url)))
        }
        let configuration = driver.configuration
        // The storage's cookies are chosen anew for the next hop, since this response may change or remove them.
        var again = request
        if head.status >= 300 { again.removeStoredCookies(of: configuration) }
        session.storageUndoLog.storeCookies(of: head, for: request, in: configuration)
        if let next = again.redirected(by: head) {
            held = Held(response: response, next: .redirect(next.withStoredCookies(of: configuration)))
        } else if let space = URLProtectionSpace(basicChallengeOf: head, url: url) {
            held = Held(response: response, next: .challenge(space))
            request = again.withStoredCookies(of: configuration)
        } else {
            play(.release(response))
        }
    }

    // MARK: Redirects and challenges

    private func followUp(on held: Held) {
        self.held = nil
        switch held.next {
        case .redirect(var next):
            // The body's stream has already been read, so the next request gets the bytes. Apple's URLSession passes
            // every body as a stream, and starts each redirect as a new load.
            if next.httpBodyStream != nil { next.httpBody = body.data }
            redirectCount += 1
            guard redirectCount <= Self.redirectLimit else {
                return play(.fail(URLError(.httpTooManyRedirects, "too many HTTP redirects", url: request.url)))
            }
            let response = held.response
            let rest = held.body
            driver.redirect(to: next, from: response) { [self] chosen in
                guard let chosen else { return release(response, rest) }
                let keepsBody = chosen.httpMethod == request.httpMethod && chosen.httpBody == nil
                request = chosen
                send(keepsBody ? .bytes(body) : RequestBody(chosen))
            }
        case .challenge(let space): challenge(in: space, held.response, held.body)
        }
    }

    private func challenge(in space: URLProtectionSpace, _ response: HTTPURLResponse, _ rest: [Step]) {
        let stored = driver.configuration.urlCredentialStorage?.credential(for: space)
        let proposed = stored.flatMap { credentialsTried.contains($0) ? nil : $0 }
        let sender = ChallengeSender { [self] disposition, given in
            driver.perform { [self] in
                if disposition == .cancelAuthenticationChallenge {
                    return enqueue([.fail(URLError(.cancelled, "cancelled", url: request.url))])
                }
                let chosen =
                    disposition == .useCredential ? given : disposition == .performDefaultHandling ? proposed : nil
                guard let chosen else { return release(response, rest) }
                credentialsTried.append(chosen)
                session.storageUndoLog.store(chosen, for: space, in: driver.configuration)
                request.setValue(chosen.basicAuthorization, forHTTPHeaderField: "Authorization")
                send(body)
            }
        }
        let challenge = URLAuthenticationChallenge(
            protectionSpace: space, proposedCredential: proposed, previousFailureCount: credentialsTried.count,
            failureResponse: response, error: nil, sender: sender)
        driver.challenge(challenge, answering: sender)
    }

    private func release(_ response: HTTPURLResponse, _ rest: [Step]) {
        enqueue([.release(response)] + rest + [.end])
    }
}
