import CassetteCore

/// A session's permission to be live.
///
/// Tests take turns, so that a request from any thread can only be the one test's. An exclusive turn overlaps with the
/// turns of its own test and with no others. Any number of concurrent turns overlap.
package final class Turn: Sendable {
    /// How long a turn lasts.
    package enum Span: Sendable {
        case test
        case closure
    }

    private struct Waiter {
        let turn: Turn
        let continuation: CheckedContinuation<Void, any Error>
    }

    private struct State {
        var running: [Turn] = []
        var waiting: [Waiter] = []
    }

    /// The place from which a turn is asked for.
    private struct Caller {
        var test: String?
        var outer: Turn?
        /// If it is not known, the caller may be working for the test whose turn it is, and so must not wait for it.
        var isKnown: Bool = true
    }

    private static let state: Locked<State> = Locked(State())

    let isExclusive: Bool
    /// It is nil in XCTest, which runs one test at a time, and outside any framework.
    let test: String?
    /// The turn inside which this one began.
    let outer: Turn?
    /// Whether the caller was taken for part of the outer turn's test only because that test had the turn.
    let isOuterAGuess: Bool
    private let span: Span

    private init(_ span: Span, isExclusive: Bool, for caller: Caller) {
        self.span = span
        self.isExclusive = isExclusive
        test = caller.test
        outer = caller.outer
        isOuterAGuess = !caller.isKnown && caller.test != nil
    }

    /// Starts a turn at once, for a caller that could wait only by blocking its thread.
    ///
    /// If another test has the turn, this one runs beside it as a concurrent one, and later tests wait for both.
    package static func immediate(_ span: Span = .closure) -> Turn {
        let caller = caller()
        let wanted = Turn(span, isExclusive: caller.outer?.isExclusive ?? true, for: caller)
        return state.withLock { state in
            let isFree = state.running.allSatisfy(wanted.mayOverlap)
            let turn = isFree ? wanted : Turn(span, isExclusive: false, for: caller)
            state.running.append(turn)
            return turn
        }
    }

    /// Returns a turn that nobody waits for, because its session may last as long as the process.
    static func unlisted() -> Turn {
        Turn(.closure, isExclusive: false, for: Caller(test: TestFrameworks.testOfTask))
    }

    /// Suspends until the turn can start.
    /// - Parameter isExclusive: By default a turn is exclusive, unless it is inside a concurrent one.
    /// - Throws: If the task is cancelled while it waits.
    package static func wait(_ span: Span = .closure, isExclusive: Bool? = nil) async throws -> Turn {
        let caller = caller()
        guard caller.isKnown else { return immediate(span) }
        let turn = Turn(span, isExclusive: isExclusive ?? caller.outer?.isExclusive ?? true, for: caller)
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

    /// The turns of the test whose turn it is. It is nil if no exclusive turn is running.
    static var ofCurrentTest: [Turn]? {
        let running = all
        guard let holder = running.first(where: \.isExclusive) else { return nil }
        return running.filter { $0.test == holder.test || $0.isInside(holder) }
    }

    /// The turns that are running.
    static var all: [Turn] { state.withLock { $0.running } }

    func isInside(_ other: Turn) -> Bool {
        outer === other || outer?.isInside(other) == true
    }

    func end() {
        Self.update { $0.running.removeAll { $0 === self } }
    }

    private static func caller() -> Caller {
        if let scoped = SessionRegistry.scoped {
            if !scoped.hasEnded {
                return Caller(test: TestFrameworks.testOfTask ?? scoped.turn.test, outer: scoped.turn)
            }
        } else if let test = TestFrameworks.testOfTask {
            return Caller(test: test)
        }
        let running = all
        guard let holder = running.first(where: \.isExclusive) else { return Caller(isKnown: false) }
        let outer = running.last { $0.span == .test && $0.test == holder.test }
        return Caller(test: holder.test, outer: outer, isKnown: false)
    }

    private func mayOverlap(with other: Turn) -> Bool {
        (!isExclusive && !other.isExclusive) || test == other.test || isInside(other)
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
}
