import CassetteCore
import CassetteEngine
import TestSupport
import Testing

@Suite struct ClockTests {
    /// 2025-12-29T09:20:00Z, and a moment 40 days and an hour later.
    static let then = 1_767_000_000
    static let now = then + 40 * 86_400 + 3600

    func recorded(_ target: String, headers: Headers = [:]) throws -> CassetteFixture {
        let fixture = try CassetteFixture()
        let api = FakeAPI { _ in .json("{}") }
        try fixture.run(.record, api, options: { $0.clock = { Self.then } }) { try $0.send(target, headers) }
        return fixture
    }

    static let windows: [(String, String, Bool)] = [
        ("\(then)", "\(now + 200)", true), ("\(then)", "\(then)", true), ("\(then)", "\(now + 400)", false),
        ("\(then)", "\(now)000", false), ("\(then - 3600)", "\(now - 3600)", true), ("\(then - 3600)", "\(now)", false),
        ("\(then + 30 * 86_400)", "\(now + 30 * 86_400)", true), ("\(then + 1234)", "\(now + 1234)", false),
        ("2025-12-29", "2026-02-07", true), ("2025-12-29", "2026-02-09", false), ("2025-12-25", "2026-02-03", false),
        ("2025-12-29T09:20:01Z", "2026-02-07T11:20:00%2B01:00", true),
        ("2025-12-29T09:20:01Z", "1970-01-01T00:00:00Z", false),
        ("\(then - 240)&to=\(then)", "\(now - 240)&to=\(now)", true),
        ("\(then - 240)&to=\(then)", "\(now)&to=\(now - 240)", false),
    ]

    @Test(arguments: windows) func aClockValueKeepsItsDistance(recorded value: String, sent: String, matches: Bool)
        throws
    {
        let client = try recorded("/a?at=" + value).client { $0.clock = { Self.now } }
        #expect((client.failure("/a?at=" + sent) == "answered") == matches)
    }

    @Test func theFileKeepsTheDistanceAndRecordingAgainChangesNoLine() throws {
        let fixture = try recorded("/a?from=\(Self.then - 3600)", headers: ["X-Sent": "\(Self.then)"])
        let before = fixture.text
        #expect(before.includes(#""\#(Self.then - 3600)": "now - 1h""#))
        try fixture.run(.record, FakeAPI { _ in .json("{}") }, options: { $0.clock = { Self.now } }) {
            try $0.send("/a?from=\(Self.now - 3600)", ["X-Sent": "\(Self.now)"])
        }
        #expect(fixture.text == before)
        let client = try fixture.client { $0.clock = { Self.now } }
        #expect(client.failure("/a?from=\(Self.now - 3600)", ["X-Sent": "0"]).includes("request.header.X-Sent"))
    }

    @Test func replayServesAPresentDateAndMovesExpiresWithIt() throws {
        let headers: Headers = ["Date": HTTPDate.format(Self.then), "Expires": HTTPDate.format(Self.then + 60)]
        let present = Locked(Self.now)
        let client = try CassetteFixture([exchange("/a", gives: .json("{}", headers: headers))]).client { options in
            options.clock = { present.withLock { $0 } }
        }
        for second in Self.now..<Self.now + 4 {
            present.withLock { $0 = second }
            let served = try client.send("/a").headers
            #expect([served["Date"], served["Expires"]] == [HTTPDate.format(second), HTTPDate.format(second + 60)])
        }
    }
}
