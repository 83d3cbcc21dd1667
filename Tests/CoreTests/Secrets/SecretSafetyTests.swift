import CassetteCore
import CassetteEngine
import TestSupport
import Testing

@Suite struct SecretSafetyTests {
    func redacted(_ sent: Bytes = "", _ response: HTTPResponse) throws -> Interaction {
        Redaction(of: [try exchange("POST /a", jsonType, sent, gives: response)], rules: Rules()).interactions[0]
    }

    @Test(
        arguments: [
            (#"[{"v":"REDACTED_V"}]"#, #"[{"v":"one"},{"v":"two"}]"#, ["one", "two"], []),
            (#"[{"v":"REDACTED_V"},{"v":"plain"}]"#, #"[{"v":"plain"},{"v":"shifted"}]"#, ["shifted"], ["plain"]),
            (#"[{"v":"REDACTED_V"},{"v":"plain"}]"#, #"[{"v":"again"},{"v":"other"}]"#, ["again"], ["other"]),
            (#"{"v":"REDACTED_V"}"#, #"{"v":482913}"#, ["482913"], []),
        ] as [(String, String, [String], [String])], [true, false])
    func aPlaceholderIsNeverReplacedByAPlainValue(
        sample: (old: String, live: String, hidden: [String], shown: [String]), isRefresh: Bool
    ) throws {
        let fixture = try CassetteFixture([exchange("GET /a", gives: .json(sample.old))])
        let api = FakeAPI(["/a": .json(sample.live)])
        let said =
            try isRefresh
            ? fixture.refresh(api).text : fixture.run(.record, api) { try $0.send("GET /a") }.notes.joined()
        for value in sample.hidden { #expect(!(fixture.text + said).includes(value)) }
        for value in sample.shown { #expect(fixture.text.includes(value)) }
    }

    @Test func aFailedRunAndItsMessagesHideWhatTheCassetteHides() throws {
        let fixture = try CassetteFixture([exchange("GET /botREDACTED_BOT/me", gives: .json("{}"))])
        let client = try fixture.client(.record, api: FakeAPI { _ in .json("{}") })
        try client.send("GET /bot99887766ab/me?x=1")
        #expect(try client.engine.redacted(request("GET /bot11223344cd/me")).title.hasSuffix("/botREDACTED_BOT_2/me"))
        _ = client.engine.finish(succeeded: false)
        #expect(try fixture.folder.read("c.json.partial").includes("/botREDACTED_BOT/me?x=1"))
    }

    @Test func aRedactRuleFromCodeIsSavedAndNoOtherRule() throws {
        let fixture = try CassetteFixture()
        func fromCode(_ options: inout RunOptions) throws {
            options.savesRules = false
            options.rules = try rules([.redact: "response.body.pin", .ignore: "request.query.a"])
        }
        try fixture.run(.record, FakeAPI(["/a": .json(#"{"pin":482913}"#)]), options: fromCode) {
            try $0.send("GET /a")
        }
        #expect(try CassetteFile.load(fixture.path).rules == rules([.redact: "response.body.pin"]))
    }

    @Test func nothingIsWrittenIfASecretCannotBeRemoved() throws {
        let fixture = try CassetteFixture()
        let api = FakeAPI(["/a": .json("{}", headers: ["X-Seen-tk_91aa77bc": "1"])])
        let report = try fixture.run(.record, api) { try $0.send("GET /a", ["X-Api-Key": "tk_91aa77bc"]) }
        #expect(
            report.problems.first?.includes(
                "X_API_KEY could not be removed from a header's name in the response of interaction 1") == true)
        #expect(Paths.names(in: fixture.folder.path).isEmpty)
    }

    @Test(arguments: [
        #"{"logprobs":{"content":[{"token":"information"},{"token":"1234abcd"}]}}"#,
        #"{"password":"required","secret":"********"}"#,
        #"{"emoji":{"secret":"https://a.test/3299aa77bc01.png?v8"}}"#,
        #"{"boarding_pass":"A12345678","first_pass":"approved"}"#,
        #"{"text":"client = Client(\n  api_key=os.environ)"}"#, #"{"tags":[{"name":"colour","value":"a1b2c3d4e5"}]}"#,
    ])
    func ordinaryDataIsLeftAlone(body: String) throws {
        #expect(try redacted("", .json(body)).response?.text == body)
    }

    @Test func aNameUnderAWeakHeaderDoesNotSpread() throws {
        let body = #"{"model":"Llama-9-Example-17B-128E-FP8"}"#
        #expect(
            try redacted("", .json(body, headers: ["X-Model-Key": "Llama-9-Example-17B-128E-FP8"])).response?.text
                == body)
    }

    @Test(arguments: ["required", "abc1", "letmein"]) func aPasswordThatWasSentIsSecretAndSoIsItsEcho(password: String)
        throws
    {
        let stored = try redacted(
            #"{"password":"\#(password)"}"#, .json(#"{"password":"\#(password)","got":"\#(password)"}"#))
        #expect(stored.request.text == #"{"password":"REDACTED_PASSWORD"}"#)
        #expect(stored.response?.text == #"{"password":"REDACTED_PASSWORD","got":"REDACTED_PASSWORD"}"#)
    }

    @Test func aPasswordThatIsANumberIsStoredAsZeroAndStillMatches() throws {
        let stored = try redacted(#"{"password":482913}"#, .json("{}"))
        #expect(stored.request.text == #"{"password":0}"#)
        #expect(
            try CassetteFixture([stored]).client().failure("POST /a", jsonType, #"{"password":482913}"#) == "answered")
    }

    @Test func aSecretThatIsADocumentStillParses() throws {
        let stored = try redacted("", .json(#"{"SecretString":"{\"user\":\"app\",\"port\":5432}"}"#))
        #expect(stored.response?["SecretString"] == #"{"user":"REDACTED_USER","port":5432}"#)
    }

    @Test(
        arguments: [
            (#"{"a":1}"#, [.redact: "response.body.b"], "the rule 'redact response.body.b' matched nothing"),
            (#"{"shared_key":"Zq7f3K9aB2mX81LpW0dE4r"}"#, [:], nil),
            (#"{"shared_key":"Zq7f3K9aB2mX81LpW0dE4r"}"#, [.keep: "response.body.shared_key"], nil),
            (#"{"public_key":"Zq7f3K9aB2mX81LpW0dE4r"}"#, [:], nil), ("PK\u{3}\u{4}\u{0}", [:], "that is an archive"),
            (#"{"x":NaN,"b":"c"}"#, [.redact: "response.body..b"], nil),
        ] as [(String, [RuleKind: String], String?)])
    func recordingSaysWhereItCouldNotLook(body: String, given: [RuleKind: String], warning: String?) throws {
        let fixture = try CassetteFixture()
        let added = try Rules(given.map { try Rule($0.key, parsing: $0.value) })
        let report = try fixture.run(.record, FakeAPI(["/a": .json(body)]), options: { $0.rules = added }) {
            try $0.send("GET /a")
        }
        let warnings = report.notes.filter { $0.hasPrefix("warning") }
        #expect(warnings.map { $0.includes(warning ?? "") } == (warning == nil ? [] : [true]))
    }

    @Test func aRuleThatIsAddedDuringARecordingHoldsForItsSave() throws {
        let fixture = try CassetteFixture([exchange("GET /old", gives: .json("{}"))])
        try fixture.run(.record, FakeAPI { _ in .json(#"{"holder":"Holder 1234"}"#) }) {
            try $0.send("GET /a")
            try fixture.folder.write(".cassette.json", #"{"redact": ["response.body.holder"]}"#)
        }
        #expect(fixture.interactions.map { $0.response?["holder"] } == ["REDACTED_HOLDER"])
    }
}
