import CassetteCore
import CassetteEngine
import TestSupport
import Testing

@Suite struct RecordingAgainTests {
    let fixture: CassetteFixture

    init() throws {
        fixture = try CassetteFixture()
    }

    @discardableResult
    func recordKeepingValues(_ api: FakeAPI, flow: (Client) throws -> Void) throws -> RunReport {
        try fixture.run(.record, api, options: { $0.keepsValues = true }, flow: flow)
    }

    func expectReplays(_ flow: (Client) throws -> Void) throws {
        let report = try fixture.run(.replay, flow: flow)
        #expect(report.missCount == 0)
        #expect(report.unplayed == [])
    }

    @Test(arguments: [("7", "8"), (#""note-1f3a9c77""#, #""note-e02b44d1""#)], [false, true])
    func anIDThatTheServerMadeStaysInLaterRequests(ids: (String, String), keepsValues: Bool) throws {
        func flow(_ client: Client) throws {
            let id = try client.send("POST /notes")["id"]
            #expect(try client.send("/notes/\(id)")["id"] == id)
            try client.send("DELETE /notes/\(id)")
        }
        let ignore = keepsValues ? Rules() : try rules([.ignore: "response.body.id"])
        try fixture.run(
            .record, FakeAPI { _ in .json(#"{"id":\#(ids.0)}"#) }, options: { $0.rules = ignore }, flow: flow)
        let before = fixture.text
        try fixture.run(
            .record, FakeAPI { _ in .json(#"{"id":\#(ids.1)}"#) }, options: { $0.keepsValues = keepsValues }, flow: flow
        )
        #expect(fixture.text == before)
        try expectReplays(flow)
    }

    @Test(arguments: [
        ("User-Agent", false), ("X-Datadog-Parent-Id", false), ("X-Stainless-Package-Version", false),
        ("Accept", true), ("X-Unknown", true), ("Accept-Language", false),
        ("X-Api-Version", true),
    ])
    func aRequestHeaderAloneRewritesOnlyIfItCounts(name: String, rewrites: Bool) throws {
        let api = FakeAPI(["/a": .json("{}")])
        try fixture.run(.record, api) { try $0.send("/a", [name: "one/1"]) }
        let before = fixture.text
        try fixture.run(.record, api) { try $0.send("/a", [name: "one/2"]) }
        #expect((fixture.text != before) == rewrites)
    }

    @Test func aHeaderThatTellsRequestsApartIsRewritten() throws {
        let api = FakeAPI { .json($0.headers["User-Agent"]?.hasPrefix("phone") == true ? "[1]" : "[2]") }
        for version in 1...2 {
            try fixture.run(.record, api) { client in
                for name in ["phone", "desk"] { try client.send("/a", ["User-Agent": "\(name)/\(version)"]) }
            }
        }
        #expect(try fixture.client().send("/a", ["User-Agent": "desk/2"]).text == "[2]")
    }

    @Test(arguments: [("X-Plan", true), ("X-RateLimit-Remaining", true), ("Vary", false), ("CF-Ray", false)])
    func aNewResponseHeaderIsRecordedIfAClientMayReadIt(name: String, isRecorded: Bool) throws {
        try fixture.run(.record, FakeAPI(["/a": .json("{}")])) { try $0.send("/a") }
        try fixture.run(.record, FakeAPI(["/a": .json("{}", headers: [name: "9"])])) { try $0.send("/a") }
        #expect(try fixture.client().send("/a").headers[name] == (isRecorded ? "9" : nil))
    }

    /// The pairs are the example of RFC 7636 and the SHA-256 of `abc`.
    @Test func aChallengeIsNotKeptBesideANewVerifier() throws {
        func record(_ challenge: String, _ verifier: String, at path: String) throws {
            let keep = try rules([.keep: "request.body.code_verifier"])
            try fixture.run(.record, FakeAPI { _ in .json("{}") }, options: { $0.rules = keep }) {
                try $0.send("/authorize?code_challenge=\(challenge)")
                try $0.send(
                    "POST \(path)", ["Content-Type": "application/x-www-form-urlencoded"], "code_verifier=\(verifier)")
            }
        }
        try record(
            "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM", "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk", at: "/token")
        let before = fixture.text
        let challenge = "ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0"
        try record(challenge, "abc", at: "/token")
        #expect(fixture.text == before)
        try record(challenge, "abc", at: "/v2/token")
        #expect(
            fixture.interactions.map(\.request.url.target) == ["/authorize?code_challenge=\(challenge)", "/v2/token"])
        #expect(fixture.interactions.last?.request.text == "code_verifier=abc")
    }

    @Test func keptValuesTakeANewShapeAndANewRequest() throws {
        try recordKeepingValues(FakeAPI(["/a": .json(#"{"price":5}"#)])) { try $0.send("/a") }
        try recordKeepingValues(FakeAPI(["/a": .json(#"{"price":6,"tax":1}"#), "/b": .json("[]")])) {
            try $0.send("/a")
            try $0.send("/b")
        }
        #expect(fixture.interactions.map(\.response?.text) == [#"{"price":5,"tax":1}"#, "[]"])
    }

    @Test func aStreamInOtherChunksKeepsItsValues() throws {
        func record(_ words: String...) throws {
            let events = words.map { #"{"type":"delta","text":"\#($0)"}"# } + [#"{"type":"done","count":1}"#]
            try recordKeepingValues(FakeAPI(["/a": DriftEvidenceTests.stream(events)])) { try $0.send("/a") }
        }
        try record("a", "b")
        let before = fixture.text
        try record("x", "y", "z")
        #expect(fixture.text == before)
    }

    @Test(arguments: [(2, 1), (1, 2)]) func keptValuesNeverBreakAPoll(recorded: Int, live: Int) throws {
        func flow(_ client: Client) throws {
            for _ in 0..<5 where try client.send("/job")["state"] == "done" { return }
            Issue.record("the job never ended")
        }
        for count in [recorded, live] {
            let states = Locked(Array(repeating: "pending", count: count) + ["done"])
            try recordKeepingValues(
                FakeAPI { _ in .json(#"{"state":"\#(states.withLock { $0.removeFirst() })"}"#) }, flow: flow)
        }
        try expectReplays(flow)
    }

    @Test(arguments: [(#"["red"]"#, #"["blue"]"#), (#"["item-0001","item-0002"]"#, #"["item-0002","item-0001"]"#)])
    func aValueThatLeadsElsewhereIsNotKept(old: String, new: String) throws {
        func flow(_ client: Client) throws {
            let first = try JSONValue(parsing: client.send("/start").body.bytes).elements.first
            try client.send("/items/\(first?.string ?? "")")
        }
        try recordKeepingValues(FakeAPI(["/start": .json(old)]), flow: flow)
        let report = try recordKeepingValues(FakeAPI(["/start": .json(new)]), flow: flow)
        #expect(report.notes.contains { $0.includes("/start took its live values") })
        try expectReplays(flow)
    }
}
