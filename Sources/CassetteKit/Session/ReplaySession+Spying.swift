import CassetteCore
import CassetteEngine

extension ReplaySession {
    /// Every request so far, in order, whether it was replayed, stubbed or missed. Each redirect hop is one.
    public var requests: [SentRequest] { requests(matching: .any) }

    /// The method and URL of each interaction that has not been played or read.
    public var unplayed: [String] { engine.cassettes.unplayed }

    /// The requests so far that match, in order.
    public func requests(matching predicate: RequestPredicate) -> [SentRequest] {
        engine.requests.filter(test(for: predicate)).map { SentRequest($0, engine: engine) }
    }

    /// The first request that matches, as soon as it has been sent. One that was sent earlier counts.
    ///
    /// The time in which other tests keep this task from running does not count, because they also hold up the task
    /// that is to send the request.
    ///
    /// - Throws: If none comes in time. The error lists the requests that did.
    @discardableResult
    public func waitForRequest(matching predicate: RequestPredicate = .any, timeout: Duration = .seconds(10))
        async throws -> SentRequest
    {
        if let mistake = predicate.mistake { throw ReplayError(.invalidUse, mistake) }
        let matches = test(for: predicate)
        var remaining = timeout.wholeMilliseconds
        repeat {
            // The wait is cut into slices so that a cancelled task is noticed.
            try Task.checkCancellation()
            let slice = min(200, remaining)
            remaining -= slice
            let found = await blocking { [engine] in engine.waitForRequest(milliseconds: slice, where: matches) }
            if let found { return SentRequest(found, engine: engine) }
        } while remaining > 0
        // On a busy machine the request may have come while this task was waiting for its turn to go on.
        if let late = engine.requests.first(where: matches) { return SentRequest(late, engine: engine) }
        throw ReplayError(
            .notFound,
            "no request matched \(redacted(predicate.text)) within \(timeout). Sent:"
                + listed(requests.map(\.description)))
    }

    /// The response body of the first recording whose request matches. No request is made.
    public func recordedBody(for predicate: RequestPredicate = .any) throws -> Data {
        if let mistake = predicate.mistake { throw ReplayError(.invalidUse, mistake) }
        if let missingCassette { throw ReplayError(.missingCassette, missingCassette.message()) }
        let matches = test(for: predicate)
        var isFound = false
        // Only the first is read, so only the first counts as used.
        let first = engine.peek { request in
            guard !isFound else { return false }
            isFound = matches(request)
            return isFound
        }
        guard let response = first.first?.response else {
            let recorded = engine.cassettes.files.flatMap(\.cassette.interactions).map {
                "\($0.request.title): \($0.outcome)"
            }
            let place = engine.cassettes.files.first?.path ?? "a session with no cassette"
            throw ReplayError(
                .notFound, "no response in \(place) matches \(redacted(predicate.text)). Recorded:" + listed(recorded))
        }
        return response.body.bytes.data
    }

    /// The JSON response body of the first recording whose request matches, as a value. No request is made.
    public func decode<Value: Decodable>(
        _ type: Value.Type = Value.self, from predicate: RequestPredicate = .any, decoder: JSONDecoder = JSONDecoder()
    ) throws -> Value {
        try decoder.decode(type, from: recordedBody(for: predicate))
    }

    func test(for predicate: RequestPredicate) -> @Sendable (HTTPRequest) -> Bool {
        if let mistake = predicate.mistake { fail(mistake) }
        return { [engine] in predicate.test($0, engine) }
    }
}
