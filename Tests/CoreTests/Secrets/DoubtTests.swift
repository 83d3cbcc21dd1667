import CassetteCore
import CassetteEngine
import TestSupport
import Testing

@Suite struct DoubtTests {
    static let token = "q7Xv2LmZ9rTb4KcW8nYd3HsJ6fPa"
    static let hex = "9f3c1a7e5b2d48c6a0e1f7b3d5c9a2e4b6d8f0a1"
    static let uuid = "3f2a9c1e-7b4d-4e8a-9c6f-1d2e3f4a5b6c"

    func recorded(_ line: String, _ response: HTTPResponse) throws -> CassetteFixture {
        let fixture = try CassetteFixture()
        try fixture.run(.record, FakeAPI { _ in response }) { try $0.send(line) }
        return fixture
    }

    /// A route, a body with `@` for the value, the value, and whether it is hidden.
    static let judgements: [(String, String, String, Bool)] = [
        ("/a", #"{"thing": "@"}"#, token, true), ("/a", #"{"thing": "@"}"#, hex, true),
        ("/a", #"{"order_id": "@"}"#, token, false), ("/a", #"{"sha": "@"}"#, hex, false),
        ("/a", #"{"next_cursor": "@"}"#, token, false), ("/a", #"{"thing": "@"}"#, uuid, false),
        ("/a", #"{"thing": "@"}"#, "cus_NffrFeUfNV2Hib7xQ2", false),
        ("/a", #"{"thing": "@"}"#, "ThisIsTheNameOfOneLongClass", false),
        ("/a", #"{"thing": "@", "url": "https://a.test/things/@"}"#, token, false),
        ("/a", #"{"secret_id": "@"}"#, uuid, true), ("POST /users/ann/tokens", #"{"sha1": "@"}"#, hex, true),
        ("/secrets/db", #"{"data": {"user": "@"}}"#, "correct horse", true),
        ("/a", #"{"note": "Your new key is @. Keep it safe."}"#, token, true),
        ("/a", #"{"note": "Fixed in @."}"#, hex, false),
        ("/a", #"{"link": "https://a.test/reset-password/@"}"#, token, true),
        ("/a", #"{"card": {"number": "@"}}"#, "4539578763621486", true),
        ("/a", #"{"card": {"number": "@"}}"#, "4242424242424242", false),
        ("/a", #"{"memo": "Pay to @"}"#, "NL02ABNA0457180536", true),
        ("/a", #"{"owner": "@"}"#, "ann.lee@mailbox.org", true), ("/a", #"{"owner": "@"}"#, "ann@example.com", false),
        ("/a", #"{"clone": "@:ann/shop.git"}"#, "git@github.com", false),
        ("/a", #"{"phone": "@"}"#, "+44 7911 204816", true),
        ("/a", #"{"phones": [{"number": "@"}]}"#, "4158675312", true),
        ("/a", #"{"phone_verified_at": "@"}"#, "1700000000", false),
        ("/a", #"{"by": {"@": {"role": "admin"}}}"#, "josé.garcía@mailbox.org", true),
        ("/a", #"{"order_number": "@"}"#, "4539148803436467", false), ("/a", #"{"routing_key": "@"}"#, token, true),
        ("/a", #"{"public_key": "@"}"#, token, false), ("/a", #"{"psk": "@"}"#, "u7Hq2Lx9Pz4V", true),
        ("/a", #"{"url": "https://hooks.a.test/T1/B2/@"}"#, token, true),
        ("/a", #"{"link": "https://a.test/do?oobCode=@"}"#, token, true),
        ("/a", #"{"link": "https://a.test/do?v=@"}"#, token, false),
        ("/a", #"{"log": "curl -u deploy:@ a.test"}"#, token, true),
        ("/a", #"{"sql": "CREATE USER a IDENTIFIED BY '@'"}"#, "u7Hq2Lx9Pz4V", true),
        ("/a", #"{"sensitive": true, "value": "@"}"#, "tulip-4417", true),
        ("/a", #"{"sensitive": false, "value": "@"}"#, "tulip-4417", false),
        ("/a", #"{"columns": ["user", "password"], "rows": [["app", "@"]]}"#, "u7Hq2Lx9Pz4V", true),
    ]

    @Test(arguments: judgements) func aValueIsHiddenUnlessItIsShownToBePublic(
        line: String, body: String, value: String, isHidden: Bool
    ) throws {
        let json = Bytes(body).replacingAll("@", with: Bytes(value))
        let fixture = try recorded(line, .json(json.string))
        #expect(fixture.text.includes(value) != isHidden)
        let served = try fixture.client().send(line).text
        #expect(served.includes(value) != isHidden && !served.includes("REDACTED_"))
    }

    @Test(arguments: [
        (hex, "[0-9a-f]{40}"), ("0x" + hex, "0x[0-9a-f]{40}"), ("536-90-4399", #"\d{3}-\d\d-\d{4}"#),
        ("sk_live_" + token, "sk_live_[0-9A-Za-z]{28}"),
        ("JBSWY3DPEHPK3PXP2Z7Q", "[A-Z2-7]{20}"), ("pi_3Nq8Lm2_secret_" + token, "pi_3Nq8Lm2_secret_.{28}"),
    ])
    func aStandInHasTheFormOfItsSecret(secret: String, form: String) throws {
        let fixture = try recorded("/a", .json(#"{"client_secret": "\#(secret)"}"#))
        let standIn = try fixture.client().send("/a")["client_secret"]
        #expect(try standIn != secret && Regex(form).wholeMatch(in: standIn) != nil)
    }

    @Test(arguments: [("/v3/", true), ("/reset-password/", true), ("/v3/commits/", false)])
    func aPathMayHoldAKey(start: String, isHidden: Bool) throws {
        let fixture = try recorded(start + Self.hex, .json("{}"))
        #expect(fixture.text.includes(Self.hex) != isHidden)
        #expect(try fixture.client().failure(start + Self.hex) == "answered")
    }

    @Test func noWordOfAPasswordIsInItsShape() throws {
        #expect(try !recorded("/a", .json(#"{"password": "summer-rain-9f3c1a7e5b2d48c6"}"#)).text.includes("summer"))
    }

    @Test func theStandInsOfACardAndAnIBANPassTheirChecks() throws {
        let body = #"{"card": {"number": "4539578763621486"}, "memo": "NL02ABNA0457180536"}"#
        let served = try recorded("/a", .json(body)).client().send("/a")
        #expect(served.text != body && served.text.includes(#""45"#) && served["memo"].hasPrefix("NL"))
        // Only a valid number is hidden under these names.
        #expect(try recorded("/a", .json(served.text)).interactions[0].response?.shapes.count == 2)
    }

    @Test func aNewElementDoesNotShareTheFakeOfAnOldOne() throws {
        let (ann, zed) = (#"{"id":1,"email":"ann@mailbox.org"}"#, #"{"id":2,"email":"zed@mailbox.org"}"#)
        let fixture = try recorded("/a", .json("[\(ann)]"))
        try fixture.run(.record, FakeAPI { _ in .json("[\(zed),\(ann)]") }) { try $0.send("/a") }
        let served = try JSONValue(container: fixture.client().send("/a").body.bytes)?.elements ?? []
        #expect(Set(served.map { $0["email"]?.content }).count == 2)
    }

    @Test func base64IsOpenedAndStillDecodes() throws {
        let wrapped = Bytes(#"{"user": "ann", "password": "tulip-4417"}"#).base64Encoded
        let fixture = try recorded("/a", .json(#"{"config": "\#(wrapped)"}"#))
        #expect(!fixture.text.includes(wrapped.string))
        let served = try #require(Bytes(try fixture.client().send("/a")["config"]).base64Decoded)
        #expect(JSONValue(container: served)?["user"]?.content == "ann" && served.find("tulip") == nil)
    }

    @Test func aScriptKeepsItsCodeAndItsRandomLiterals() throws {
        let script = #"var token=function(){};o={password:e.password,h:"\#(Self.token)",by:"ann@mailbox.org"}"#
        let response = HTTPResponse(
            status: 200, headers: ["Content-Type": "text/javascript"], body: Body(Bytes(script)))
        #expect(try recorded("/app.js", response).client().send("/app.js").text == script)
    }

    @Test func aClientThatKnewAHiddenValueStillReplaysAndAnotherValueMisses() throws {
        let fixture = try CassetteFixture()
        try fixture.run(.record, FakeAPI { _ in .json(#"{"thing": "\#(Self.token)"}"#) }) {
            try $0.send("/a")
            try $0.send("/b?thing=" + Self.token)
        }
        #expect(!fixture.text.includes(Self.token))
        for (sent, matches) in [(Self.token, true), (nil, true), (String(Self.token.reversed()), false)] {
            let client = try fixture.client()
            let standIn = try client.send("/a")["thing"]
            #expect((client.failure("/b?thing=" + (sent ?? standIn)) == "answered") == matches)
        }
    }

    @Test func anAddressThatTheTestSentStays() throws {
        let fixture = try recorded(
            "/users?q=ann@mailbox.org", .json(#"{"mine": "ann@mailbox.org", "other": "bob@mailbox.org"}"#))
        let served = try fixture.client().send("/users?q=ann@mailbox.org")
        #expect(served["mine"] == "ann@mailbox.org" && served["other"] == "redacted.email@example.com")
    }

    @Test func recordingAndAFailedReplayNameTheRuleThatUndoesADoubt() throws {
        let api = FakeAPI { _ in .json(#"{"thing": "\#(Self.token)"}"#) }
        let fixture = try CassetteFixture()
        let recording = try fixture.run(.record, api) { try $0.send("/a") }
        let failed = try fixture.run(.replay, succeeds: false) { try $0.send("/a") }
        let passed = try fixture.run(.replay) { try $0.send("/a") }
        let namesRule = [recording, failed, passed].map { $0.notes.contains { $0.includes("response.body.thing") } }
        #expect(namesRule == [true, true, false])

        let kept = try CassetteFixture([], rules: rules([.keep: "response.body.thing"]))
        try kept.run(.record, api) { try $0.send("/a") }
        #expect(kept.text.includes(Self.token))
    }

    /// A value in which nothing was found is not searched again in the next message, unless something else differs.
    @Test(arguments: [
        ("/notes", #"{"data":{"a":"hunter2hunter2"}}"#, "/secrets/db", #"{"data":{"a":"hunter2hunter2"}}"#),
        ("/notes", #"{"title":"hunter2hunter2"}"#, "/notes", #"{"password":"hunter2hunter2"}"#),
        ("/notes", #"{"password":""}"#, "/notes", #"{"password":"hunter2hunter2"}"#),
        ("/notes", #"{"title":"hunter2hunter2"}"#, "/ruled", #"{"title":"hunter2hunter2"}"#),
        (
            "/notes", #"{"name":"A","value":"hunter2hunter2"}"#, "/notes",
            #"{"name":"PASSWORD","value":"hunter2hunter2"}"#
        ),
    ])
    func aValueThatWasPlainBeforeIsFoundWhereItIsSecret(path: String, body: String, laterPath: String, later: String)
        throws
    {
        let rules = Rules([try Rule(.redact, parsing: "GET /ruled response.body.title")])
        let first = Interaction(request: try request(path), response: .json(body))
        let second = Interaction(request: try request(laterPath), response: .json(later))
        #expect(Redaction(of: [first, first], rules: rules).interactions[1] == first)
        let stored = try #require(Redaction(of: [first, second], rules: rules).interactions[1].response)
        #expect(stored.body.bytes.find("hunter2") == nil)
    }

    @Test(arguments: ["9f86d081884c7d659a2feaa0c55ad015", "correct-horse-battery", "ghx_Zk3v9QwLm2Xr8TnB5yHc7J"])
    func aSecretThatIsAKeyStaysOutOfPlaceholderNames(secret: String) throws {
        let body =
            #"{"sessions":{"\#(secret)":"Xr4Tn8Bq2Lm7Vc9Kd3Hs6Wp1Zz8Yy7Qq"},"\#(secret)_password":"Hh7Jk2Lm9Np4"}"#
        let live = Interaction(request: try request("/", ["Authorization": "Bearer " + secret]), response: .json(body))
        let redaction = Redaction(of: [live], rules: Rules())
        #expect(redaction.placeholders.contains { $0.hasSuffix("VALUE_PASSWORD") }, "\(redaction.placeholders)")
        let stored = try #require(redaction.interactions[0].response).body.bytes.string
        #expect(!Words.folded(stored).includes(Words.folded(secret)))
    }
}
