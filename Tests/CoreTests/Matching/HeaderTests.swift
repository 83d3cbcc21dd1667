import CassetteCore
import CassetteEngine
import TestSupport
import Testing

private let first = "3f2b8c1e-9d4a-4e7b-8a55-0c6f1d2e3a4b"
private let second = "a81c5e02-77b3-4f19-b6d0-5e9f8c7a6b21"
private let third = "0d9e4f6a-1b2c-4d3e-9f80-7a6b5c4d3e2f"

@Suite struct HeaderTests {
    static func header(_ name: String, _ value: String?) -> Headers {
        Headers(value.map { [Header(name, $0)] } ?? [])
    }

    static let single: [(String, String?, String?, Bool)] = [
        ("X-Tenant", "north", "north", true), ("X-Tenant", "north", "south", false), ("X-Tenant", "north", nil, false),
        ("X-Tenant", nil, "north", true), ("Stripe-Version", "2024-06-20", "2019-01-01", false),
        ("X-App-Version", "1.4", "2.0", true), ("X-Api-Client-Id", "shop", "other", false),
        ("X-Goog-Api-Client", "swift/1", nil, true), ("Accept-Language", "de", "fr", true),
        ("Accept", "*/*", "text/csv", true),
        ("Accept", "text/csv", "*/*", false),
        ("Accept", "text/csv, Application/JSON", "application/json,text/csv", true),
        ("Accept", "application/json; version=2", "application/json; version=1", false),
        ("X-Options", #"{"a":1,"b":2}"#, #"{"b": 2, "a": 1}"#, true),
        ("X-Acme-Call", first, "anything", true), ("X-Acme-Call", first, nil, false),
        ("Idempotency-Key", first, nil, false), ("X-Signature", "a1b2", "c3d4", true),
        ("Authorization", "Bearer REDACTED_T", "bearer dummy", true),
        ("Authorization", "Bearer REDACTED_T", "Bearer", false),
        ("Authorization", "Bearer REDACTED_T", "Token dummy", false),
        ("Authorization", "Bearer REDACTED_T", "Bearer Bearer dummy", false), ("X-Api-Key", "REDACTED_K", "", false),
        ("Cookie", "shop=north; _ga=1", "shop=north", true), ("Cookie", "shop=north", "shop=south", false),
    ]

    @Test(arguments: single) func aRecordedHeaderCountsUnlessExcused(
        name: String, recorded: String?, sent: String?, matches: Bool
    ) throws {
        let client = try CassetteFixture([exchange("GET /a", Self.header(name, recorded), gives: .json("{}"))]).client()
        #expect((client.failure("GET /a", Self.header(name, sent)) == "answered") == matches)
    }

    @Test(arguments: [
        ("X-Tenant", true, "", false), ("Origin", true, "", true), ("X-Tenant", false, "", true),
        ("X-Tenant", true, "request.header.X-Tenant", true),
    ])
    func varyIsEvidenceForAHeaderThatTheRecordingLacks(name: String, hasHeaders: Bool, dropped: String, matches: Bool)
        throws
    {
        let recorded: Headers = hasHeaders ? ["User-Agent": "a"] : [:]
        let client = try CassetteFixture(
            [exchange("GET /a", recorded, gives: .json("{}", headers: ["Vary": name]))],
            rules: dropped.isEmpty ? Rules() : rules([.drop: dropped])
        ).client()
        #expect((client.failure("GET /a", [name: "http://north"]) == "answered") == matches)
    }

    @Test func twoRecordingsAreEvidenceToo() throws {
        let client = try CassetteFixture([
            exchange("GET /a", gives: .json("1")), exchange("GET /a", ["X-Beta": "on"], gives: .json("2")),
        ]).client()
        #expect(client.failure("GET /a", ["X-Beta": "other"]).includes("request.header.X-Beta"))
        #expect(try client.send("GET /a", ["X-Beta": "on", "X-Debug": "1"]).text == "2")
        #expect(try client.send("GET /a", ["X-Debug": "1"]).text == "1")
    }

    @Test(arguments: [
        ([first, first, second], [third, third, first], true),
        ([first, first, second], [third, second, first], false),
        ([first, second, third], [first, second, second], false),
    ])
    func madeUpValuesAreBound(recorded: [String], sent: [String], matches: Bool) throws {
        let client = try CassetteFixture(recorded.map { try exchange("POST /pay", ["X-Call": $0], gives: .json("{}")) })
            .client()
        #expect(sent.allSatisfy { client.failure("POST /pay", ["X-Call": $0]) == "answered" } == matches)
    }

    @Test func aRandomValueThatRepeatsIsAConstant() throws {
        let client = try CassetteFixture(["/a", "/b"].map { try exchange($0, ["X-Shop": first], gives: .json("{}")) })
            .client()
        #expect(client.failure("/a", ["X-Shop": second]).includes("add --ignore request.header.X-Shop"))
        #expect(client.failure("/a", ["X-Shop": first]) == "answered")
    }

    @Test func learningSavesTheRuleForAHeaderButNotForOneThatTheAPIHandedOut() throws {
        let fixture = try CassetteFixture([
            exchange("GET /a", ["X-Host": "mac-1"], gives: .json("{}", headers: ["ETag": "\"5d41402abc4b2a76\""])),
            exchange("PUT /a", ["If-Match": "\"5d41402abc4b2a76\""], gives: .json("{}")),
        ])
        let learner = try fixture.client(.learn)
        try learner.send("GET /a", ["X-Host": "linux"])
        #expect(learner.failure("PUT /a", ["If-Match": "\"old\""]).includes("an earlier response handed out"))
        try fixture.run(.learn) { try $0.send("GET /a", ["X-Host": "linux"]) }
        #expect(try CassetteFile.load(fixture.path).rules.all.map(\.description) == ["request.header.X-Host"])
        #expect(try fixture.client().failure("GET /a") == "answered")
    }

    @Test func theRuleOfAnImportStillLetsHeadersChoose() throws {
        let client = try CassetteFixture(
            ["a", "b"].map { try exchange("GET /a", ["X-Shop": $0, "Range": "bytes=0-1"], gives: .json("\"\($0)\"")) },
            rules: Rules([.excusingHeaders])
        ).client()
        #expect(try client.send("GET /a", ["X-Shop": "b", "Range": "bytes=0-1"]).text == "\"b\"")
        #expect(client.failure("GET /a", ["Range": "bytes=0-1"]) == "answered")
        #expect(client.failure("GET /a") != "answered")
    }

    @Test func recordingAgainKeepsMadeUpValuesUnlessTheyRepeatOtherwise() throws {
        let fixture = try CassetteFixture()
        func pay(_ keys: [String]) -> (Client) throws -> Void {
            { client in for key in keys { try client.send("POST /pay", ["X-Call": key]) } }
        }
        let api = FakeAPI { _ in .json("{}") }
        try fixture.run(.record, api, flow: pay([first, second, second]))
        let before = fixture.text
        let new = (0..<4).map { _ in UUID().uuidString.lowercased() }
        try fixture.run(.record, api, flow: pay([new[0], new[1], new[1]]))
        #expect(fixture.text == before)
        try fixture.run(.record, api, flow: pay([new[2], new[2], new[3]]))
        #expect(try fixture.run(.replay, flow: pay([second, second, third])).missCount == 0)
    }

    @Test func explainNamesWhatWasExcusedBoundAndMoved() throws {
        let recorded: Headers = ["User-Agent": "a", "X-Api-Key": "REDACTED_KEY"]
        let answer = HTTPResponse.json("{}", headers: ["Date": "Mon, 01 Jan 2024 00:00:00 GMT"])
        let lines = Locked<[String]>([])
        let client = try CassetteFixture([exchange("GET /a", recorded, gives: answer)]).client { options in
            options.explains = true
            options.observer = { message in lines.withLock { $0.append(message.text) } }
        }
        try client.send("GET /a", ["X-Api-Key": "k3y-0123456789"])
        #expect(
            lines.withLock { $0 }.suffix(3) == [
                "GET /a: request.header.User-Agent differs and is excused, because it describes the client",
                "GET /a: request.header.X-Api-Key is bound, because it is the client's secret",
                "GET /a: response.header.Date is moved to the present, so that the recording does not expire",
            ])
    }

    @Test(arguments: [(#""x""#, true), (#""""#, true), ("null", false), ("{}", false)])
    func aCredentialInABodyNeedsAValue(value: String, matches: Bool) throws {
        let client = try CassetteFixture([
            exchange("POST /a", jsonType, #"{"password":"REDACTED_PASSWORD"}"#, gives: .json("{}"))
        ]).client()
        #expect((client.failure("POST /a", jsonType, #"{"password":\#(value)}"#) == "answered") == matches)
    }

    @Test func aRandomHeaderThatVaryNamesIsFixed() throws {
        let recording = try exchange("/me", ["X-Shop": first], gives: .json("{}", headers: ["Vary": "X-Shop"]))
        #expect(try CassetteFixture([recording]).client().failure("/me", ["X-Shop": second]).includes("X-Shop"))
    }

    @Test func anIdempotencyKeyInABodyIsBound() throws {
        func body(_ key: String) -> Bytes { #"{"idempotency_key":"\#(key)"}"# }
        let client = try CassetteFixture(
            [first, second].map { try exchange("POST /a", jsonType, body($0), gives: .json("{}")) }
        ).client()
        #expect([third, third].map { client.failure("POST /a", jsonType, body($0)) == "answered" } == [true, false])
    }

    @Test func recordingAgainTakesAChangedSignedPayload() throws {
        let fixture = try CassetteFixture()
        func pay(_ amount: Int) -> (Client) throws -> Void {
            let claims = Bytes(#"{"amount":\#(amount)}"#).base64URLEncoded
            return {
                try $0.send("POST /a", jsonType, #"{"p":"eyJhbGciOiJIUzI1NiJ9.\#(claims).q7Xv2LmZ9rTb4KcW8nYd"}"#)
            }
        }
        for amount in [5, 6] { try fixture.run(.record, FakeAPI { _ in .json("{}") }, flow: pay(amount)) }
        #expect(try fixture.run(.replay, flow: pay(6)).missCount == 0)
    }

    @Test(arguments: [("jti", 0), ("nonce", 0), ("JTI", 1), ("_nonce", 1), ("amount", 1)])
    func onlyAClaimThatIsMadeAnewMayDiffer(name: String, missCount: Int) throws {
        let fixture = try CassetteFixture()
        func pay(_ value: String) -> (Client) throws -> Void {
            let claims = Bytes(#"{"\#(name)":"\#(value)"}"#).base64URLEncoded
            let body: Bytes = #"{"p":"eyJhbGciOiJIUzI1NiJ9.\#(claims).q7Xv2LmZ9rTb4KcW8nYd"}"#
            return { _ = $0.failure("POST /a", jsonType, body) }
        }
        try fixture.run(.record, FakeAPI { _ in .json("{}") }, flow: pay("one"))
        #expect(try fixture.run(.replay, flow: pay("two")).missCount == missCount)
    }

    @Test func explainNamesAValueThatARuleLetPass() throws {
        let lines = Locked<[String]>([])
        let rules = Rules([try Rule(.ignore, parsing: "request.query.*")])
        let client = try CassetteFixture([exchange("GET /a?t=1&u=1", [:], gives: .json("{}"))], rules: rules).client {
            $0.explains = true
            $0.observer = { message in lines.withLock { $0.append(message.text) } }
        }
        try client.send("GET /a?t=2&u=1")
        #expect(lines.withLock { $0 } == ["GET /a: request.query.t differs and is excused, because a rule names it"])
    }
}
