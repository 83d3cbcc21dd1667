import CassetteCore
import CassetteTesting
import TestSupport

@Suite(.takesTurns) struct ProgressTests {
    @Test(.stubs) func aStreamMayHaveVeryManyPieces() async throws {
        let replay = try ReplaySession.current
        let pieces = [String](repeating: "x", count: 20_000)
        replay.stub(.any, with: .stream(pieces).delayed(by: .milliseconds(1)))
        #expect(await replay.urlSession.get("https://shop.test/events") == "200 " + pieces.joined())
    }

    @Test(arguments: [false, true]) func aDownloadComesInSeveralSteps(isThrottled: Bool) async throws {
        let folder = try Folder()
        let address = "https://shop.test/film"
        try folder.write(answering: [address: "[\"\(String(repeating: "x", count: 49_996))\"]"])
        let settings = Settings(
            .named("c"), folder: folder.url, isTimed: !isThrottled, sourceFile: "", environment: [:])
        let observer = Observer()

        try await ReplaySession(settings, turn: .wait()).run { replay in
            if isThrottled { replay.stub(.any, with: .recorded.throttled(bytesPerSecond: 5_000_000)) }
            await observer.watch(replay.configure(.ephemeral)) { $0.downloadTask(with: url(address)) }
        }

        #expect(observer.progress == (1...10).map { min(Int64($0) * 5001, 50_000) })
    }
}
