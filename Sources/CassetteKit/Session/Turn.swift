import CassetteCore

/// A session's permission to be live. Any number of concurrent turns overlap, but an exclusive one overlaps only with
/// the turns around it and inside it.
package final class Turn: Sendable {
    private struct Waiter {
        let turn: Turn
        let continuation: CheckedContinuation<Void, any Error>
    }

    private struct State {
        var running: [Turn] = []
        var waiting: [Waiter] = []
    }

    private static let state: Locked<State> = Locked(State())

    let isExclusive: Bool
    /// The turn of the session in whose scope this one began.
    private let outer: Turn? = SessionRegistry.scoped?.turn

    private init(isExclusive: Bool) {
        self.isExclusive = isExclusive
    }

    /// Starts a concurrent turn at once, for a caller that could wait only by blocking its thread.
    package static func immediate() -> Turn {
        let turn = Turn(isExclusive: false)
        state.withLock { $0.running.append(turn) }
        return turn
    }

    /// Returns a turn that nobody waits for, because its session may last as long as the process.
    static func unlisted() -> Turn {
        Turn(isExclusive: false)
    }

    /// Suspends until the turn can start.
    /// - Throws: If the task is cancelled while it waits.
    package static func wait(isExclusive: Bool = false) async throws -> Turn {
        // A caller outside the tasks of any test may be working for the exclusive test, which would wait for it.
        guard isExclusive || SessionRegistry.isInsideTest else { return immediate() }
        let turn = Turn(isExclusive: isExclusive)
        try await withTaskCancellationHandler {
            try await withCheckedThrowingContinuation { continuation in
                update { $0.waiting.append(Waiter(turn: turn, continuation: continuation)) }
                if Task.isCancelled { turn.stopWaiting() }
            }
        } onCancel: {
            turn.stopWaiting()
        }
        return turn
    }

    func end() {
        Self.update { $0.running.removeAll { $0 === self } }
    }

    func isInside(_ other: Turn) -> Bool {
        outer === other || outer?.isInside(other) == true
    }

    private func stopWaiting() {
        let waiter = Self.state.withLock { state in
            state.waiting.firstIndex { $0.turn === self }.map { state.waiting.remove(at: $0) }
        }
        waiter?.continuation.resume(throwing: CancellationError())
    }

    /// Makes a change, and starts each waiting turn that can then start.
    ///
    /// A concurrent turn does not queue behind an exclusive one that only waits, because a session that is already live
    /// may be waiting for it. The exclusive one still gets its turn, since a run has only so many tests.
    private static func update(_ change: (inout State) -> Void) {
        let started = state.withLock { state in
            change(&state)
            // Two concurrent turns that each wait for an exclusive one inside them must not wait for each other.
            let nested = state.waiting.map(\.turn).filter { $0.isExclusive && $0.outer != nil }
            var rivals = state.running.filter { turn in turn.isExclusive || !nested.contains { $0.isInside(turn) } }
            var started: [Waiter] = []
            state.waiting.removeAll { waiter in
                guard rivals.allSatisfy(waiter.turn.mayOverlap) else { return false }
                rivals.append(waiter.turn)
                started.append(waiter)
                return true
            }
            state.running += started.map(\.turn)
            return started
        }
        for waiter in started { waiter.continuation.resume() }
    }

    private func mayOverlap(with other: Turn) -> Bool {
        (!isExclusive && !other.isExclusive) || isInside(other)
    }
}
