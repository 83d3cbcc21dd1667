import CassetteCore
import CassetteTesting
import TestSupport

@testable import CassetteKit

/// Whether each test that is running now is exclusive.
private let running = Locked([UUID: Bool]())

/// Runs a test's body, and checks that no exclusive test overlaps with another.
private func counting(isExclusive: Bool, _ body: () async throws -> Void) async rethrows {
    let id = UUID()
    let overlapping = running.withLock { running in
        running[id] = isExclusive
        return Array(running.values)
    }
    defer { running.withLock { $0[id] = nil } }
    #expect(overlapping == [true] || !overlapping.contains(true))
    try await body()
}

/// A user's trait that puts one cassette trait's scope inside another's.
private struct Nesting: TestTrait, TestScoping {
    let outer: CassetteTrait
    let inner: CassetteTrait

    func provideScope(for test: Test, testCase: Test.Case?, performing function: @Sendable () async throws -> Void)
        async throws
    {
        try await outer.provideScope(for: test, testCase: testCase) {
            await Task.yield()
            try await inner.provideScope(for: test, testCase: testCase, performing: function)
        }
    }
}

@Suite(.takesTurns) struct TurnTests {
    @Test(.stubs, arguments: 0..<40) func aSingletonBehindAQueueGetsEachTestsAnswer(number: Int) async throws {
        try ReplaySession.current.stub(.path("/me"), with: .json([number]))

        await counting(isExclusive: true) {
            #expect(await Singleton.shared.get("http://127.0.0.1:0/me") == "200 [\(number)]")
        }
    }

    @Test(.stubs.concurrent, arguments: 0..<40) func aConcurrentTestWaitsForAnExclusiveOne(number: Int) async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .status(200))
        await counting(isExclusive: false) { await replay.urlSession.get("https://shop.test") }
    }

    @Test(arguments: 0..<40) func aTestWithNoTraitTakesTurnsToo(number: Int) async throws {
        try await forEachFailure([.offline, .timeout]) { _, failure in
            await counting(isExclusive: true) {
                let answer = await Singleton.shared.get("http://127.0.0.1:0/me")
                #expect(["offline", "timed out"].contains(answer), "\(failure)")
            }
        }
        try await withStubs { replay in
            replay.stub(.any, with: .json([number]))
            await counting(isExclusive: true) {
                #expect(await Singleton.shared.get("http://127.0.0.1:0/me") == "200 [\(number)]")
            }
        }
    }

    @Test(.live, arguments: 0..<10) func soDoesALiveTest(number: Int) async {
        await counting(isExclusive: true) { await Task.yield() }
    }

    @Test(arguments: 0..<40) func aSynchronousSessionNeverWaitsAndLeavesTheTurnWhereItIs(number: Int) throws {
        try withStubs { replay in
            replay.stub(.any, with: .json([number]))
            let current = try ReplaySession.current
            #expect(current === replay)
        }
    }

    @Test func aMissFromAQueueSaysThatItMayBeAnotherTests() async {
        let fromQueue = await errorMessage {
            _ = try await withStubs { _ in await Singleton.shared.get("http://127.0.0.1:0") }
        }
        #expect(fromQueue.includes("It may be another test's request"), "\(fromQueue)")
        let own = await errorMessage { _ = try await withStubs { await $0.urlSession.get("http://127.0.0.1:0") } }
        #expect(own.includes("No recording answers") && !own.includes("another test"), "\(own)")
    }

    @Test(.stubs.exclusive) func aSessionInsideAnExclusiveTestNeedsNoTurnAndIsCurrent() async throws {
        let address = "http://127.0.0.1:0/me"
        try ReplaySession.current.stub(.any, with: .status(201))
        try await forEachFailure([.offline]) { _, _ in #expect(await Singleton.shared.get(address) == "offline") }
        try await Task.detached { try await withStubs { _ in await Task.yield() } }.value
        #expect(await Singleton.shared.get(address) == "201")
    }

    @Test(.stubs) func theOuterSessionAnswersWhileAnInnerOneStartsOrEnds() async throws {
        try ReplaySession.current.stub(.any, with: .status(201))
        let turnWithNoSession = Turn.immediate()
        defer { turnWithNoSession.end() }
        #expect(await Singleton.shared.get("http://127.0.0.1:0/me") == "201")
    }

    @Test(Nesting(outer: .stubs.concurrent, inner: .stubs.exclusive), arguments: 0..<10)
    func anExclusiveTraitInsideAConcurrentOneGetsItsTurn(number: Int) async throws {
        try ReplaySession.current.stub(.any, with: .json([number]))
        await counting(isExclusive: true) {
            #expect(await Singleton.shared.get("http://127.0.0.1:0/me") == "200 [\(number)]")
        }
    }

    @Test(Nesting(outer: .stubs.exclusive, inner: .stubs.exclusive), arguments: 0..<10)
    func soDoesOneInsideAnExclusiveOne(number: Int) async throws {
        await counting(isExclusive: true) { await Task.yield() }
    }

    @Test(.enabled(if: ChildTests.canRun)) func aCancelledTestStopsWaiting() throws {
        let (passed, log) = try ChildTests.runAll("CancellingSubject/", api: "https://shop.test", in: Folder())
        #expect(passed && log.includes("with 2 tests"), "\(log)")
    }

    @Suite(.stubs.concurrent) struct Inheriting {
        @Test(.cassette("trivia")) func aNearerTraitKeepsTheSuitesChoice() async throws {
            #expect(try !ReplaySession.current.turn.isExclusive)
            #expect(try ReplaySession.current.unplayed.count == 1)
            #expect(try await !withStubs { replay async in replay.turn.isExclusive })
        }

        @Test(.stubs.exclusive) func unlessItMakesItsOwn() throws {
            #expect(try ReplaySession.current.turn.isExclusive)
        }
    }

    @Test(.enabled(if: ChildTests.canRun)) func anAmbiguousRequestFailsTheTestThoughItsErrorIsSwallowed() throws {
        let origin = try Origin { _ in .json("{}") }
        let (passed, log) = try ChildTests.swiftTesting.run("Ambiguous", api: origin.url, in: Folder())
        #expect(!passed, "\(log)")
        #expect(log.includes("2 cassettes are in use"), "\(log)")
        #expect(log.includes("by leaving out .concurrent"), "\(log)")
        #expect(try origin.settledConnectionCount() == 0)
    }
}
