import CassetteCore
import CassetteEngine
import TestSupport
import Testing

@Suite struct ExplanationTests {
    /// Returns the explanations that a run gives.
    func explanations(
        _ mode: Mode, _ fixture: CassetteFixture, _ api: FakeAPI? = nil, explains: Bool = true, succeeds: Bool = true,
        options adjust: (inout RunOptions) throws -> Void = { _ in }, flow: (Client) throws -> Void
    ) throws -> [String] {
        let said = Locked<[String]>([])
        func configure(_ options: inout RunOptions) throws {
            options.explains = explains
            options.observer = { message in
                if message.kind == .explanation { said.withLock { $0.append(message.text) } }
            }
            try adjust(&options)
        }
        try fixture.run(mode, api, options: configure, succeeds: succeeds, flow: flow)
        return said.withLock { $0 }
    }

    @Test(arguments: [
        (
            #"{"api_key":"k-91aa77bc"}"#,
            "api_key is hidden as REDACTED_API_KEY, because 'api_key' is the name of a secret"
        ),
        (#"{"pin":"4821"}"#, "pin is hidden as REDACTED_PIN, because the rule 'redact response.body.pin' names it"),
        (#"{"team":"blue-herons"}"#, "team is hidden as REDACTED_TEAM, because it holds the named secret TEAM"),
        (
            #"{"log":"used sk_test_91aa77bc91aa"}"#,
            "log is hidden as REDACTED_STRIPE_KEY, because it fits the pattern STRIPE_KEY"
        ),
        (
            #"{"name":"DB_PASSWORD","value":"hunter22x"}"#,
            "value is hidden as REDACTED_DB_PASSWORD, because a value beside it calls it 'DB_PASSWORD'"
        ),
        (#"{"secret":"open-to-all"}"#, "secret is not hidden, because the rule 'keep response.body.secret' names it"),
        (
            #"{"next_page_token":"c-91aa77bc"}"#,
            "next_page_token is not hidden, because its name is that of a cursor or an idempotency token"
        ),
        (#"{"password":"required"}"#, "password is not hidden, because its value only describes a setting"),
    ])
    func recordingSaysWhyAValueIsHiddenOrLeft(body: String, expected: String) throws {
        func configure(_ options: inout RunOptions) throws {
            try options.rules.add(.redact, "response.body.pin")
            try options.rules.add(.keep, "response.body.secret")
            options.secrets = NamedSecrets(environment: ["CASSETTE_SECRET_TEAM": "blue-herons"])
        }
        let api = FakeAPI(["/a": .json(body)])
        let said = try explanations(.record, CassetteFixture(), api, options: configure) { try $0.send("GET /a") }
        #expect(said == ["GET /a: response.body." + expected])
    }

    @Test(arguments: [true, false]) func eachFieldAndReasonIsGivenOnceAndNoSecretIsPrinted(succeeds: Bool) throws {
        let api = FakeAPI { request in
            let key = request.headers["X-Api-Key"] ?? ""
            return .json(#"{"\#(key)":[{"password":"first-91aa"},{"password":"other-77bc"}]}"#)
        }
        let said = try explanations(.record, CassetteFixture(), api, succeeds: succeeds) { client in
            for page in 1...3 { try client.send("GET /keys/tk_91aa77bc?page=\(page)", ["X-Api-Key": "tk_91aa77bc"]) }
        }
        let route = "GET /keys/REDACTED_X_API_KEY: "
        let reason = "'X-Api-Key' is the name of a secret"
        let repeated = "is hidden as REDACTED_X_API_KEY, because it repeats a secret from request.header.X-Api-Key: "
        #expect(
            said == [
                "\(route)request.path[1] \(repeated)\(reason)",
                "\(route)request.header.X-Api-Key is hidden as REDACTED_X_API_KEY, because \(reason)",
                "\(route)response.body.REDACTED_X_API_KEY[*].password is hidden as REDACTED_PASSWORD, because "
                    + "'password' is the name of a secret",
                "\(route)response \(repeated)\(reason)",
            ])
    }

    @Test func aPlaceholderIsExplainedOnReplayAndOnRecordingAgain() throws {
        let fixture = try CassetteFixture([exchange("GET /a", gives: .json(#"{"v":"REDACTED_V"}"#))])
        func flow(_ client: Client) throws {
            try client.send("GET /a")
        }
        let start = "GET /a: response.body.v is hidden as REDACTED_V"
        #expect(try explanations(.replay, fixture, flow: flow) == [start + " in the recording"])
        #expect(try explanations(.replay, fixture, explains: false, flow: flow) == [])
        #expect(
            try explanations(.record, fixture, FakeAPI(["/a": .json(#"{"v":"plain"}"#)]), flow: flow) == [
                start + ", because an earlier recording has a placeholder there"
            ])
    }

    @Test func aWarningIsRedactedAndEscaped() throws {
        let secrets = SecretSet(named: NamedSecrets(environment: ["CASSETTE_SECRET_KEY": "tk_91aa77bc"]))
        let event = RunEvent.warning(.notPassedThrough(reason: "tk_91aa77bc\n\u{1b}[2J"))
        #expect(
            RunRenderer(hiding: secrets).message(for: event).line
                == #"warning: could not pass through: REDACTED_KEY\n\u001b[2J"#)
    }
}
