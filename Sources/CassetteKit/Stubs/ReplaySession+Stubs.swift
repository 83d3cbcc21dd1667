import CassetteCore
import CassetteEngine

/// One stub of a session.
public struct StubHandle: Sendable {
    /// The text of its predicate, for messages.
    let text: String
    fileprivate let id: Int
    fileprivate let stubs: Stubs
    fileprivate let turns: Locked<Int>

    /// How many requests the stub has answered.
    public var callCount: Int { turns.withLock { $0 } }

    /// Leaves further requests to earlier stubs and to the cassette.
    public func remove() {
        stubs.remove(id: id)
    }
}

extension ReplaySession {
    /// Answers matching requests with `reply`. The latest stub wins over earlier ones and over the cassette.
    ///
    /// What a stub answers is never recorded.
    @discardableResult
    public func stub(_ predicate: RequestPredicate, with reply: StubReply) -> StubHandle {
        if let mistake = reply.mistake { fail("the stub for \(predicate.text) cannot answer: \(mistake)") }
        // While recording, `.recorded` waits for the live response, and must not hold up other requests meanwhile.
        return add(predicate) { [engine] _, call in
            guard engine.stubsMayBlock else { return reply.answer(call) }
            return .stream { client throws(RequestFailure) in try reply.answer(call).send(to: client) }
        }
    }

    /// Answers matching requests with what a closure returns. If it throws, the request and the test fail.
    ///
    /// Each call runs on a thread of its own, so a slow one holds up no other request.
    @discardableResult
    public func stub(_ predicate: RequestPredicate, with reply: @escaping @Sendable (SentRequest) throws -> StubReply)
        -> StubHandle
    {
        add(predicate) { request, call in
            .stream { client throws(RequestFailure) in
                try StubReply(making: { try reply(request) }).answer(call).send(to: client)
            }
        }
    }

    /// Answers matching requests with what an asynchronous closure returns. It is cancelled with its request.
    ///
    ///     replay.stub(.path("/cart")) { request in
    ///         .json(await store.cart(of: request.query("user")))
    ///     }
    @discardableResult
    public func stub(
        _ predicate: RequestPredicate, with reply: @escaping @Sendable (SentRequest) async throws -> StubReply
    ) -> StubHandle {
        add(predicate) { [self] request, call in
            .stream { client throws(RequestFailure) in
                let result = Locked<StubReply?>(nil)
                let task = Task { await self.run(reply, for: request, into: result) }
                client.wait(for: result) { $0 != nil }
                guard let chosen = result.withLock({ $0 }) else { return task.cancel() }
                try chosen.answer(call).send(to: client)
            }
        }
    }

    /// Leaves every further request to the cassette.
    public func removeAllStubs() {
        engine.stubs.removeAll()
    }

    /// Runs an asynchronous closure in this session's scope, so that its own requests come here too.
    private func run(
        _ reply: @Sendable (SentRequest) async throws -> StubReply, for request: SentRequest,
        into result: Locked<StubReply?>
    ) async {
        let chosen: StubReply
        do {
            chosen = try await SessionRegistry.$scoped.withValue(self) { try await reply(request) }
        } catch {
            chosen = StubReply(making: { throw error })
        }
        result.signal { $0 = chosen }
    }

    private func add(
        _ predicate: RequestPredicate, _ answer: @escaping @Sendable (SentRequest, StubReply.Call) -> Answer
    )
        -> StubHandle
    {
        if predicate.hasClosure { expectClosures() }
        let matches = test(for: predicate)
        let turns = Locked(0)
        let stub = Stub { [engine] request, fallbacks in
            guard matches(request) else { return nil }
            let turn = turns.withLock { turns in
                defer { turns += 1 }
                return turns
            }
            let fail: @Sendable (any Error) -> Answer = { error in
                let title = engine.redacted(request).title
                let message = "the stub for \(predicate.text) cannot answer \(title): \(error)"
                let miss = Miss(title: title, description: engine.redacted(text: message, after: [request]))
                engine.note(miss)
                return .failure(.miss(miss))
            }
            let call = StubReply.Call(turn: turn, request: request, fallbacks: fallbacks, fail: fail)
            return answer(SentRequest(request, engine: engine), call)
        }
        let handle = StubHandle(text: predicate.text, id: engine.stubs.add(stub), stubs: engine.stubs, turns: turns)
        remember(handle)
        return handle
    }
}
