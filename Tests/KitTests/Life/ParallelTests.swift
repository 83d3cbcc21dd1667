import CassetteCore
import CassetteTesting
import TestSupport

@Suite(.needsTaskOfRequest) struct ParallelTests {
    /// Every test requests the same URL, and half of them use `URLSession.shared`.
    private static func requestTwentyTimes(as number: Int) async throws {
        let replay = try ReplaySession.current
        let session = number.isMultiple(of: 2) ? URLSession.shared : replay.urlSession
        await withTaskGroup { group in
            for _ in 0..<20 {
                group.addTask { #expect(await session.get("https://shop.test/me") == "200 [\(number)]") }
            }
        }
        #expect(replay.requests.count == 20)
    }

    @Test(.stubs.concurrent, arguments: 0..<200) func parallelTestsGetTheirOwnAnswers(number: Int) async throws {
        try ReplaySession.current.stub(.path("/me"), with: .json([number]))
        try await Self.requestTwentyTimes(as: number)
    }

    /// No session sends a request before all have begun, so this would hang if one test's sessions took turns.
    @Test func cassettesThatAreAllLiveAtOnceGiveTheirOwnAnswers() async throws {
        let folder = try Folder()
        let barrier = Barrier(count: 200)
        for number in 0..<200 { try folder.write("\(number).json", answering: ["https://shop.test/me": "[\(number)]"]) }
        try await withThrowingTaskGroup { group in
            for number in 0..<200 {
                group.addTask {
                    try await withCassette("\(number)", in: folder.url) { _ in
                        await barrier.arrive()
                        try await Self.requestTwentyTimes(as: number)
                    }
                }
            }
            try await group.waitForAll()
        }
    }
}
