import CassetteCore

/// An answer that stands in for the cassette's or the live API's, or a fault that wraps one. It is never recorded.
package struct Stub: Sendable {
    /// The answers that a stub can build on. Each call may use up a recording or send the request, so make at most one.
    package struct Fallbacks: Sendable {
        /// Runs the rest of the handler chain, starting with the stub that was added before this one.
        package let rest: @Sendable () -> Answer
        /// Runs the handler chain without any stubs. While recording, the live response is stored as it came.
        package let unstubbed: @Sendable () -> Answer
    }

    /// Returns nil to leave the request to the rest of the chain. It is called with no lock held.
    let answer: @Sendable (HTTPRequest, Fallbacks) -> Answer?

    package init(_ answer: @escaping @Sendable (HTTPRequest, Fallbacks) -> Answer?) {
        self.answer = answer
    }
}

/// The stubs of one engine. If several match a request, the one that was added last answers.
package final class Stubs: Sendable {
    private struct Entry {
        let id: Int
        /// Its place among the stubs of all engines, by when it was added.
        let rank: Int
        let stub: Stub
    }

    private static let lastRank: Locked<Int> = Locked(0)

    private let state: Locked<(lastID: Int, active: [Entry])> = Locked((0, []))

    var isEmpty: Bool { state.withLock { $0.active.isEmpty } }

    /// - Returns: The id to pass to `remove(id:)`.
    @discardableResult
    package func add(_ stub: Stub) -> Int {
        let rank = Self.lastRank.withLock { lastRank in
            lastRank += 1
            return lastRank
        }
        return state.withLock { state in
            state.lastID += 1
            state.active.insert(Entry(id: state.lastID, rank: rank, stub: stub), at: 0)
            return state.lastID
        }
    }

    package func remove(id: Int) {
        state.withLock { $0.active.removeAll { $0.id == id } }
    }

    package func removeAll() {
        state.withLock { $0.active = [] }
    }

    /// - Parameter unstubbed: The handler chain after the stubs. It is told whether a stub will wrap its answer.
    static func answer(
        _ request: HTTPRequest, from sets: [Stubs],
        otherwise unstubbed: @escaping @Sendable (_ isForStub: Bool) -> Answer
    ) -> Answer {
        let entries = sets.flatMap { set in set.state.withLock { $0.active } }
        let active = sets.count == 1 ? entries : entries.sorted { $0.rank > $1.rank }
        @Sendable func answer(from start: Int) -> Answer {
            for place in start..<active.count {
                let fallbacks = Stub.Fallbacks(rest: { answer(from: place + 1) }, unstubbed: { unstubbed(true) })
                if let found = active[place].stub.answer(request, fallbacks) { return found }
            }
            return unstubbed(start > 0)
        }
        return answer(from: 0)
    }
}
