import CassetteCore
import CassetteEngine
import TestSupport
import Testing

/// What counts in matching, and what a miss advises.
@Suite struct CountingTests {
    static let uuid = "3f2b8c1e-9d4a-4e7b-8a55-0c6f1d2e3a4b"
    static let other = "a81c5e02-77b3-4f19-b6d0-5e9f8c7a6b21"

    func matches(_ recorded: Bytes, _ sent: Bytes, under pairs: KeyValuePairs<RuleKind, String> = [:]) throws -> Bool {
        let fixture = try CassetteFixture(
            [exchange("POST /a", jsonType, recorded, gives: .json("{}"))], rules: rules(pairs))
        return try fixture.client().failure("POST /a", jsonType, sent) == "answered"
    }

    @Test(arguments: [
        ("request.body.a ~ uuid", "x \(uuid) y", "x \(other) y", true),
        ("request.body.a ~ uuid", "x \(uuid) y", "x \(other) z", false),
        ("request.body.a ~ uuid", uuid, "null", false),
        ("request ~ time", "at 2026-01-01T10:00:00Z", "at 2027-02-03 11:12:13.5+01:00", true),
        ("request ~ time", "1766000000", "1766000999", true),
        ("request ~ time", "2026-01-01T10:00:00Z book 2026-03-04", "2026-01-02T10:00:00Z book 2026-03-05", false),
        ("POST /a request.body.a ~ /run (\\d+)/", "run 1 of 5", "run 22 of 5", true),
        ("POST /a request.body.a ~ /run (\\d+)/", "run 1 of 5", "run 1 of 6", false),
        ("POST /b request.body.a ~ /\\d+/", "run 1", "run 2", false),
    ])
    func aRuleWithAKindIgnoresOnlyThoseParts(rule: String, recorded: String, sent: String, isMatch: Bool) throws {
        #expect(try matches(#"{"a":"\#(recorded)"}"#, #"{"a":"\#(sent)"}"#, under: [.ignore: rule]) == isMatch)
        #expect(try Rule(.ignore, parsing: rule).description == rule)
    }

    @Test(arguments: [
        ("request.body.a ~ date", "uuid, time or /regex/"), ("request.body.a ~ /(/", "not a regular expression"),
        ("POST /a# request.body.a", "after '#'"),
    ])
    func aBadRuleSaysWhatIsWrong(text: String, advice: String) {
        #expect(
            #expect(throws: CassetteError.self) { try Rule(.ignore, parsing: text) }?.message.includes(advice) == true)
    }

    @Test func redactWithAKindHidesOnlyThoseParts() throws {
        let fixture = try CassetteFixture([], rules: rules([.redact: #"response.body.note ~ /pin (\d+)/"#]))
        try fixture.run(.record, FakeAPI(["/a": .json(#"{"note":"your pin 4711 is set","n":4711}"#)])) {
            try $0.send("GET /a")
        }
        #expect(fixture.interactions.first?.response?.text == #"{"note":"your pin REDACTED_NOTE is set","n":4711}"#)
    }

    @Test func anUnorderedArrayStillCountsItsElements() throws {
        let rule: KeyValuePairs<RuleKind, String> = [.unordered: "request.body.a"]
        #expect(try matches(#"{"a":[{"k":1},{"k":2},3]}"#, #"{"a":[3,{"k":2},{"k":1}]}"#, under: rule))
        #expect(try !matches(#"{"a":[1,1,2]}"#, #"{"a":[1,2,2]}"#, under: rule))
        #expect(try !matches(#"{"a":[[1,2],[3]]}"#, #"{"a":[[2,1],[3]]}"#, under: rule))
    }

    @Test func theLayoutOfAGraphQLDocumentDoesNotCount() throws {
        let recorded: Bytes = #"{"query":"query A { a(x: \"1  2\") b }"}"#
        #expect(try matches(recorded, #"{"query":"query A{ # all\n  a(x:\"1  2\"),\n  b\n}"}"#))
        #expect(try !matches(recorded, #"{"query":"query A { a(x: \"1 2\") b }"}"#))
    }

    @Test(
        arguments: [
            ("POST /a#Login", [:], #"{"query":"mutation Login { a }"}"#),
            ("#tools/*", [:], #"{"jsonrpc":"2.0","id":1,"method":"tools/call"}"#),
            ("POST #GetItem", ["X-Amz-Target": "DynamoDB_20120810.GetItem"], "{}"),
            ("/a#Add", ["SOAPAction": "\"http://example.com/calc/Add\""], "<a/>"),
            ("/a#urn:Add", ["Content-Type": "application/soap+xml; action=\"urn:Add\""], "<a/>"),
        ] as [(String, Headers, String)])
    func aPatternNamesAnOperation(pattern: String, headers: Headers, body: String) throws {
        #expect(try RequestPattern(parsing: pattern).matches(request("POST /a", headers, Bytes(body))))
        #expect(
            try !RequestPattern(parsing: pattern).matches(request("POST /a", [:], #"{"query":"query Other { a }"}"#)))
    }

    @Test(arguments: ["X-Amz-Target", "SOAPAction", "x-ms-range", "X-HTTP-Method-Override"])
    func aHeaderThatNamesTheOperationCounts(name: String) throws {
        let client = try CassetteFixture([exchange("POST /a", Headers([Header(name, "Get")]), "{}", gives: .json("{}"))]
        ).client()
        let miss = client.failure("POST /a", Headers([Header(name, "Delete")]), "{}")
        #expect(miss.includes("next: record it"), "\(miss)")
        #expect(client.failure("POST /a", Headers([Header(name, "Get")]), "{}") == "answered")
    }

    @Test func aRecordingWithNoHeadersAnswersAnyOperation() throws {
        let client = try CassetteFixture([exchange("POST /a", [:], "{}", gives: .json("{}"))]).client()
        #expect(client.failure("POST /a", ["X-Amz-Target": "S.Get"], "{}") == "answered")
    }

    @Test func aCredentialCountsOnceItHasBeenHandedOut() throws {
        let bearer: Headers = ["Authorization": "Bearer REDACTED_TOKEN", "Cookie": "sid=REDACTED_SID; _ga=REDACTED_GA"]
        let cookies: Headers = ["Set-Cookie": "sid=REDACTED_SID", "Set-Cookie": "_ga=REDACTED_GA"]
        let client = try CassetteFixture([
            exchange("POST /login", gives: .json(#"{"token":"REDACTED_TOKEN"}"#, headers: cookies)),
            exchange("GET /me", bearer, gives: .json("{}")),
        ]).client()
        #expect(client.failure("GET /me").includes("send a credential; any value will do"))
        #expect(client.failure("GET /me", ["Authorization": "Bearer cached", "Cookie": "sid=cached"]) == "answered")
        try client.send("POST /login")
        for wrong: Headers in [
            ["Cookie": "sid=REDACTED_SID"], ["Authorization": "Bearer stale0123456789", "Cookie": "sid=REDACTED_SID"],
        ] {
            #expect(
                client.failure("GET /me", wrong).includes("request.header.Authorization: it must carry REDACTED_TOKEN"))
        }
        #expect(
            client.failure("GET /me", bearer.removing("Cookie")).includes(
                "request.cookie.sid: it must carry REDACTED_SID"))
        #expect(
            client.failure("GET /me", ["Authorization": "Bearer REDACTED_TOKEN", "Cookie": "sid=REDACTED_SID"])
                == "answered")
    }

    @Test(arguments: [
        (
            #"{"p":"It is 2026-01-01T10:00:00Z. Spell a"}"#, #"{"p":"It is 2026-01-02T10:00:00Z. Spell a"}"#,
            "add --ignore 'request.body.p ~ time'."
        ),
        (#"{"p":"Spell the word a"}"#, #"{"p":"Spell the word b"}"#, "next: record it"),
        (#"{"ids":[1,2,3]}"#, #"{"ids":[3,1,2]}"#, "add --unordered request.body.ids."),
        (#"{"ids":[1,2,3]}"#, #"{"ids":[1,2,4]}"#, "next: record it"),
        (
            #"{"a":"\#(uuid)","n":1}"#, #"{"a":"\#(other)","n":2}"#,
            "add --ignore request.body.n --ignore 'request.body.a ~ uuid'."
        ),
    ])
    func aMissAdvisesTheNarrowestRule(recorded: String, sent: String, advice: String) throws {
        let fixture = try CassetteFixture([exchange("POST /a", jsonType, Bytes(recorded), gives: .json("{}"))])
        let miss = try fixture.client().failure("POST /a", jsonType, Bytes(sent))
        #expect(miss.includes(advice), "\(miss)")
    }

    @Test func noAdviceMakesTwoRecordingsEqual() throws {
        let client = try CassetteFixture([1, 2].map { try exchange("GET /a?page=\($0)", gives: .json("[\($0)]")) })
            .client()
        #expect(client.failure("GET /a?page=3").includes("next: record it"))
        #expect(client.failure("GET https://other.example.com/a?page=1").includes("add --ignore request.origin."))
    }

    @Test func aDroppedHeaderIsNotStored() throws {
        let fixture = try CassetteFixture()
        let api = FakeAPI(["/a": .json("{}", headers: ["X-Edge": "pop-7"])])
        try fixture.run(.record, api) { try $0.send("GET /a", ["X-Trace": "1"]) }
        #expect(fixture.text.includes("pop-7"))
        let drop = try rules([.drop: "response.header.x-edge", .drop: "request.header.X-Trace"])
        try fixture.run(.record, api, options: { $0.rules = drop }) { try $0.send("GET /a", ["X-Trace": "1"]) }
        #expect(!fixture.text.includes("pop-7"))
        #expect(fixture.interactions.first?.request.headers == [:])
    }

    @Test func aWarmCacheKeepsTheWholeResponse() throws {
        let fixture = try CassetteFixture()
        let api = FakeAPI { $0.isConditional ? HTTPResponse(status: 304) : .json("[1]") }
        let warning = try fixture.run(.record, api) { try $0.send("GET /a", ["If-None-Match": "e"]) }.notes
        #expect(warning.contains { $0.includes("got only a 304") })
        try fixture.run(.record, api) { try $0.send("GET /a") }
        try fixture.run(.record, api) { try $0.send("GET /a", ["If-None-Match": "e"]) }
        #expect(try fixture.client().send("GET /a").text == "[1]")
        #expect(try fixture.client().send("GET /a", ["If-None-Match": "e"]).status == 304)
    }

    @Test func timesBesideATokenMoveForward() throws {
        let body =
            #"{"auth":{"token":"REDACTED_T","expires_at":"2026-01-01T01:00:00.5+00:00","expiresOn":1767229200000,"created_at":1500000000},"plan":{"expires_at":1767229200}}"#
        let fixture = try CassetteFixture([
            exchange("GET /a", gives: .json(body, headers: ["Date": "Thu, 01 Jan 2026 00:00:00 GMT"]))
        ])
        let answer = try fixture.client { $0.clock = { 1_767_225_600 + 86400 } }.send("GET /a")
        #expect(
            answer.text == body.replacing("01-01T", with: "01-02T").replacing("1767229200000", with: "1767315600000"))
    }
}
