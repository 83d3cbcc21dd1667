import CassetteCore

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
        return add(predicate) { _, _ in reply }
    }

    /// Answers matching requests with what a closure returns. If it throws, the request and the test fail.
    ///
    /// A session's closures run one at a time, off the main thread. To be slow, return a `delayed(by:)` reply.
    @discardableResult
    public func stub(_ predicate: RequestPredicate, with reply: @escaping @Sendable (SentRequest) throws -> StubReply)
        -> StubHandle
    {
        expectClosures()
        return add(predicate) { try reply(SentRequest($0, engine: $1)) }
    }

    /// Leaves every further request to the cassette.
    public func removeAllStubs() {
        engine.stubs.removeAll()
    }

    private func add(
        _ predicate: RequestPredicate, _ reply: @escaping @Sendable (HTTPRequest, Engine) throws -> StubReply
    ) -> StubHandle {
        if predicate.hasClosure || engine.stubsMayBlock { expectClosures() }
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
                let miss = Miss(
                    title: title, description: "the stub for \(predicate.text) cannot answer \(title): \(error)")
                engine.note(miss)
                return .failure(.miss(miss))
            }
            let chosen = StubReply(making: { try reply(request, engine) })
            return chosen.answer(StubReply.Call(turn: turn, fallbacks: fallbacks, fail: fail))
        }
        let handle = StubHandle(text: predicate.text, id: engine.stubs.add(stub), stubs: engine.stubs, turns: turns)
        remember(handle)
        return handle
    }
}
