import CassetteTesting

@testable import CassetteKit

/// Gives the turn, for all of its time, to each test that has no cassette trait.
///
/// Such a test of Kit starts sessions that cannot wait, or sends requests outside any session. Where URLSession does
/// not show which task sent a request, another test would get them. Tests with a cassette trait take their own turns.
struct TakesTurns: SuiteTrait, TestTrait, TestScoping {
    let isRecursive = true

    func scopeProvider(for test: Test, testCase: Test.Case?) -> TakesTurns? {
        let hasOwnTurn = test.traits.contains { $0 is CassetteTrait }
        return testCase == nil || hasOwnTurn || showsTaskOfRequest ? nil : self
    }

    func provideScope(for test: Test, testCase: Test.Case?, performing function: @Sendable () async throws -> Void)
        async throws
    {
        let turn = try await Turn.wait(isExclusive: true)
        defer { turn.end() }
        try await function()
    }
}

extension Trait where Self == TakesTurns {
    static var takesTurns: Self { TakesTurns() }
}
