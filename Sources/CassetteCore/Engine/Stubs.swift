/// An answer that stands in for the cassette's or the live API's. It is never recorded.
package struct Stub: Sendable {
    /// Plays the cassette's next answer to the request, or gives the miss. While recording, it waits for the
    /// live answer, which is recorded as it came.
    package typealias Recording = () -> Decision

    /// Nil leaves the request to earlier stubs and to the cassette. It is called with no lock held.
    let answer: @Sendable (HTTPRequest, Recording) -> Decision?

    package init(_ answer: @escaping @Sendable (HTTPRequest, Recording) -> Decision?) {
        self.answer = answer
    }
}

/// The stubs of one engine. The latest wins.
package final class Stubs: Sendable {
    private let state: Locked<(lastID: Int, active: [(id: Int, stub: Stub)])> = Locked((0, []))

    /// - Returns: The id that removes it again.
    @discardableResult
    package func add(_ stub: Stub) -> Int {
        state.withLock {
            $0.lastID += 1
            $0.active.insert(($0.lastID, stub), at: 0)
            return $0.lastID
        }
    }

    package func remove(id: Int) {
        state.withLock { $0.active.removeAll { $0.id == id } }
    }

    package func removeAll() {
        state.withLock { $0.active = [] }
    }

    func answer(_ request: HTTPRequest, recording: Stub.Recording) -> Decision? {
        for (_, stub) in state.withLock({ $0.active }) {
            if let decision = stub.answer(request, recording) { return decision }
        }
        return nil
    }
}
