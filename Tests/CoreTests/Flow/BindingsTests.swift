import CassetteCore
import TestSupport
import Testing

@Suite struct BindingsTests {
    @Test func aWordIsReplacedInKeysTooAndBothWays() throws {
        let bindings = Bindings([Binding(recorded: "old1old1", live: "new2new2", scope: .word, cause: .renewed)])
        let recorded = try request("POST /a/old1old1", jsonType, #"{"old1old1":"xold1old1"}"#)
        let live = try #require(bindings.translate(recorded, to: .live))
        #expect(live.url.path == "/a/new2new2" && live.text == #"{"new2new2":"xold1old1"}"#)
        #expect(bindings.translate(live, to: .recorded) == recorded)
    }

    @Test func aTimeIsReplacedBehindEscapesExceptInThePartsThatKeepIt() throws {
        let time = Binding(recorded: "2026-01-02T03:04:05Z", live: "2026-06-07T08:09:10Z", scope: .time, cause: .clock)
        let recorded = try request("POST /a?at=2026-01-02T03%3A04%3A05Z", jsonType, #"{"at":"2026-01-02T03:04:05Z"}"#)
        let moved = Bindings([time]).translate(recorded, to: .live)
        #expect(moved?.url.parameter("at") == time.live)
        let kept = Bindings([time]).translate(recorded, to: .live, keepingTimesIn: [.query])
        #expect(kept?.url.text == recorded.url.text && kept?.text == #"{"at":"2026-06-07T08:09:10Z"}"#)
    }
}
