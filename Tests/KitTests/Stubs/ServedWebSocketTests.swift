import CassetteCore
import CassetteTesting
import TestSupport

@Suite(.takesTurns) struct ServedWebSocketTests {
    @Test func aWebSocketIsRecordedReplayedAndVerified() async throws {
        let folder = try Folder()
        let origin = try Origin.webSocket { [$0.uppercased()] }
        func converse(_ variables: Variables, saying text: String) async throws -> String? {
            try await folder.session(variables, resend: ["GET /ws"]) { replay in
                let base = try replay.serve(target: "ws://127.0.0.1:\(origin.port)")
                let peer = try WebSocketPeer(port: try #require(base.port))
                defer { peer.leave() }
                return peer.ask(text)
            }
        }
        for (variables, count) in [(Variables.record, 1), ([:], 1), (.check, 2), (.refresh, 3)] {
            #expect(try await converse(variables, saying: "a") == "A")
            #expect(origin.requests.count == count)
        }
        #expect(
            await errorMessage { _ = try await converse([:], saying: "b") }.hasPrefix("No recording answers message 1"))
    }

    @Test func aStrictTestFailsIfItLeavesOutAMessage() async throws {
        let folder = try Folder()
        let origin = try Origin.webSocket { [$0] }
        func converse(_ variables: Variables, saying words: [String]) async throws {
            try await folder.session(variables, strict: true) { replay in
                let peer = try WebSocketPeer(port: try #require(replay.serve(target: origin.url).port))
                for word in words { #expect(peer.ask(word) == word) }
                peer.leave()
            }
        }
        try await converse(.record, saying: ["begin", "commit"])
        try await converse([:], saying: ["begin", "commit"])
        #expect(await errorMessage { try await converse([:], saying: ["begin"]) }.includes("sent 1 of 2 messages"))
    }
}
