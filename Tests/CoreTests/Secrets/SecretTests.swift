import CassetteCore
import CassetteEngine
import TestSupport
import Testing

@Suite struct SecretTests {
    static let jwt = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI3In0."

    func redacted(_ body: String, type: String = "application/json", rules: Rules = Rules()) throws -> String {
        let response = HTTPResponse(status: 200, headers: ["Content-Type": type], body: Body(Bytes(body)))
        return try Redaction(of: [Interaction(request: request("/"), response: response)], rules: rules).interactions[0]
            .response?.text ?? ""
    }

    @Test(arguments: [
        ("Authorization", "Bearer abc", "Bearer REDACTED_AUTHORIZATION"),
        ("authorization", "rawkey123", "REDACTED_AUTHORIZATION"),
        ("Authorization", "Basic dTpw", "Basic REDACTED_AUTHORIZATION"), ("X-Api-Key", "k1", "REDACTED_X_API_KEY"),
        ("Authorization", "Bearer \(jwt)c2lnbmF0dXJl", "Bearer \(jwt)REDACTED_AUTHORIZATION"),
        (
            "Cookie", "theme=dark; sid=a1; tz=Europe/London; _x=\"0123456789\"",
            "theme=dark; sid=REDACTED_SID; tz=Europe/London; _x=\"REDACTED_X\""
        ),
        ("Referer", "https://a.test/?access_token=t1&b=2", "https://a.test/?access_token=REDACTED_ACCESS_TOKEN&b=2"),
        ("X-Mashape-Key", "0123456789abcdef0123", "REDACTED_X_MASHAPE_KEY"), ("X-Auth", "a", "REDACTED_X_AUTH"),
        ("Authentication", "Bearer 0123456789abcdef", "Bearer REDACTED_AUTHENTICATION"),
        ("X-Idempotency-Key", "0123456789abcdef0123", "0123456789abcdef0123"),
        ("Idempotency-Key", "0123456789abcdef0123", "0123456789abcdef0123"), ("Accept", "*/*", "*/*"),
    ])
    func headers(name: String, value: String, expected: String) throws {
        let asked = Interaction(request: try request("/", Headers([Header(name, value)])), response: nil)
        #expect(Redaction(of: [asked], rules: Rules()).interactions[0].request.headers[name] == expected)
    }

    @Test(arguments: [
        ("https://a.test/geo?api_key=k%2B1&q=pier", "https://a.test/geo?api_key=REDACTED_API_KEY&q=pier"),
        ("https://bob:pw@a.test/", "https://bob:REDACTED_PASSWORD@a.test/"),
        ("https://a.test/a;jsessionid=A1?b=1", "https://a.test/a;jsessionid=REDACTED_JSESSIONID?b=1"),
        ("https://a.test/?token=BTC&key=reports/2024/q1.pdf", "https://a.test/?token=BTC&key=reports/2024/q1.pdf"),
        ("https://tok@a.test/", "https://REDACTED_TOKEN@a.test/"),
        (
            "https://a.test/f?X-Amz-Date=1&X-Amz-Signature=ab",
            "https://a.test/f?X-Amz-Date=1&X-Amz-Signature=REDACTED_X_AMZ_SIGNATURE"
        ),
        (
            "https://a.test/?key=title&page_token=abcdef123456&code=US",
            "https://a.test/?key=title&page_token=abcdef123456&code=US"
        ),
    ])
    func urls(url: String, expected: String) throws {
        #expect(
            try Redaction(of: [Interaction(request: request(url), response: nil)], rules: Rules()).interactions[0]
                .request
                .url.description == expected)
    }

    @Test(arguments: [
        (
            "application/json", #"{"a":{"clientSecret":"s\/1"},"n":1.50}"#,
            #"{"a":{"clientSecret":"REDACTED_CLIENT_SECRET"},"n":1.50}"#
        ),
        (
            "application/json", #"{ "password" :"password",  "b":"password"}"#,
            #"{ "password" :"REDACTED_PASSWORD",  "b":"password"}"#
        ),
        (
            "application/json", #"[{"token":"aaaa1111"},{"token":"bbbb2222"},"aaaa1111"]"#,
            #"[{"token":"REDACTED_TOKEN"},{"token":"REDACTED_TOKEN_2"},"REDACTED_TOKEN"]"#
        ),
        (
            "application/json", #"{"u":"https:\/\/a.test\/?a=1\u0026sig=xy"}"#,
            #"{"u":"https://a.test/?a=1&sig=REDACTED_SIG"}"#
        ),
        (
            "application/json", #"{"data":"{\"password\": \"pw\"}"}"#,
            #"{"data":"{\"password\": \"REDACTED_PASSWORD\"}"}"#
        ),
        ("application/json", #"{"access_token":"cut-off-1","expi"#, #"{"access_token":"REDACTED_ACCESS_TOKEN","expi"#),
        ("application/json", #"{"secret":"12345678","n":12345678}"#, #"{"secret":"REDACTED_SECRET","n":0}"#),
        ("application/json", #"{"token":"abcd1234","abcd1234":1}"#, #"{"token":"REDACTED_TOKEN","REDACTED_TOKEN":1}"#),
        ("application/x-www-form-urlencoded", "access_token=a+b&scope=x", "access_token=REDACTED_ACCESS_TOKEN&scope=x"),
        (
            "text/xml", "<r><n:SecretAccessKey>a&amp;b</n:SecretAccessKey><u apiKey='k'/></r>",
            "<r><n:SecretAccessKey>REDACTED_SECRET_ACCESS_KEY</n:SecretAccessKey><u apiKey='REDACTED_API_KEY'/></r>"
        ),
        (
            "application/json", #"{"secret":"12345678","a":1.12345678,"b":9123456789,"c":12345678.5}"#,
            #"{"secret":"REDACTED_SECRET","a":1.12345678,"b":9123456789,"c":12345678.5}"#
        ),
        (
            "application/json", #"{"secret":"operator","operator":"operators","a":"by operator"}"#,
            #"{"secret":"REDACTED_SECRET","operator":"operators","a":"by operator"}"#
        ),
        ("application/json", #"{"token":"ethereum","id":"ethereum"}"#, #"{"token":"ethereum","id":"ethereum"}"#),
        (
            "application/json", #"{"token":"ethereum","id":"ethereum","api_key":"ethereum"}"#,
            #"{"token":"ethereum","id":"ethereum","api_key":"REDACTED_API_KEY"}"#
        ),
        (
            "application/json",
            #"{"access_token":{"value":"a"},"api_key_2":"b","refresh":"0123456789abcdef","h":"Bearer 0123456789abcdeg"}"#,
            #"{"access_token":{"value":"REDACTED_ACCESS_TOKEN"},"api_key_2":"REDACTED_API_KEY_2","refresh":"REDACTED_REFRESH","h":"Bearer REDACTED_BEARER_TOKEN"}"#
        ),
        (
            "application/x-www-form-urlencoded", "password2=a&code=0123456789abcdef",
            "password2=REDACTED_PASSWORD2&code=REDACTED_CODE"
        ),
        (
            "text/html",
            #"<meta name="csrf-token" content="a1"><input name="q" value="b"><input name="authenticity_token" value="c">"#,
            #"<meta name="csrf-token" content="REDACTED_CSRF_TOKEN"><input name="q" value="b"><input name="authenticity_token" value="REDACTED_AUTHENTICITY_TOKEN">"#
        ),
        ("text/html", "<a href=\"/x?a=1&amp;token=t1x9k2q\">", "<a href=\"/x?a=1&amp;token=REDACTED_TOKEN\">"),
        ("application/json", #"{"user":"ann","password":"Hunter2-xy"#, #"{"user":"ann","password":"REDACTED_PASSWORD"#),
        ("application/json", #"{"password":"p","name":"An"#, #"{"password":"REDACTED_PASSWORD","name":"An"#),
        ("text/event-stream", "data: {\"password\":\"p\"}\n\n", "data: {\"password\":\"REDACTED_PASSWORD\"}\n\n"),
        (
            "multipart/form-data", "--B\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\np\r\n--B--",
            "--B\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\nREDACTED_PASSWORD\r\n--B--"
        ),
        ("text/plain", "key " + "ghp_" + String(repeating: "a1", count: 18) + ".", "key REDACTED_GITHUB_TOKEN."),
        ("text/plain", "id " + jwt + "c2lnbmF0dXJl", "id " + jwt + "REDACTED_JWT"),
        (
            "application/json",
            #"["-----BEGIN RSA PRIVATE KEY-----\nnot+a+real+key+1\nnot+a+real+key+2\n-----END RSA PRIVATE KEY-----"]"#,
            #"["-----BEGIN RSA PRIVATE KEY-----\nREDACTED_PRIVATE_KEY\n-----END RSA PRIVATE KEY-----"]"#
        ),
    ])
    func bodies(type: String, body: String, expected: String) throws {
        #expect(try redacted(body, type: type) == expected)
        #expect(try redacted(expected, type: type) == expected)
    }

    @Test func ordinaryFieldsAreLeftAlone() throws {
        let body = """
            {"token_type":"Bearer","max_tokens":"100","nextPageToken":"abcdef123456","id":"0123456789ab","name":"n","token":"BTC",\
            "baseToken":"USDC","forgot_password":"Forgot your password?","access":"read","password":null,"secret":true,"key":"cache-entry-2024-march","slug":"sk-hynix-quarterly-results-2024","errors":{"password":["is short"]}}
            """
        #expect(try redacted(body) == body)
    }

    @Test func rulesNameSecretsAndKeepOthersAndTypesStay() throws {
        let body = #"{"card":{"no":4242,"holder":"Al","ok":true},"token":"abcd1234"}"#
        let rules = try rules([.redact: "response.body.card", .keep: "response.body.token"])
        #expect(
            try redacted(body, rules: rules)
                == #"{"card":{"no":0,"holder":"REDACTED_HOLDER","ok":true},"token":"abcd1234"}"#)
    }

    @Test func base64InAResponseStillDecodes() throws {
        let blob = Bytes(#"{"u":"bob","k":"abcd12345678"}"#).base64Encoded
        let clean = HTTPResponse.json(try redacted(#"{"token":"abcd12345678","blob":"\#(blob)"}"#))
        #expect(Data(base64Encoded: clean["blob"]).map { Bytes($0) } == #"{"u":"bob","k":"REDACTED_TOKEN"}"#)
    }

    func login(_ client: Client, secret: String) throws -> String {
        let token = try client.send("POST /token", [:], "grant_type=x&client_secret=\(secret)")["access_token"]
        return try client.send("/me", ["Authorization": "Bearer \(token)"]).text + client.send("/session/\(token)").text
    }

    func issuing(_ token: String) -> FakeAPI {
        FakeAPI { $0.method == "POST" ? .json(#"{"access_token":"\#(token)","token_type":"Bearer"}"#) : .json("[]") }
    }

    @Test(arguments: [
        ("tk_91aa77bc", "tk_00000002"), (jwt + "c2lnbmF0dXJlMQ", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI4In0.c2lnbmF0dXJlMg"),
    ])
    func aLoginFlowReplaysWithoutCredentialsAndRecordsAgainUnchanged(first: String, second: String) throws {
        let fixture = try CassetteFixture()
        let api = issuing(first)
        let report = try fixture.run(.record, api) { _ = try login($0, secret: "cs_live_secret") }
        #expect(api.requests[1].headers["Authorization"] == "Bearer \(first)")
        #expect(report.notes.last == "redacted: ACCESS_TOKEN, CLIENT_SECRET")
        #expect(!fixture.text.includes(String(first.suffix(8))))
        #expect(!fixture.text.includes("cs_live_secret"))
        #expect(fixture.interactions[2].request.url.path.hasSuffix("REDACTED_ACCESS_TOKEN"))
        #expect(try login(fixture.client(), secret: "") == "[][]")

        let before = fixture.text
        try fixture.run(.record, issuing(second)) { _ = try login($0, secret: "cs_other_secret") }
        #expect(fixture.text == before)
    }

    @Test func twoUsersKeepTheirPlaceholdersInWhateverOrderTheyCome() throws {
        let fixture = try CassetteFixture()
        func record(_ users: [String], run: Int) throws {
            let api = FakeAPI {
                $0.method == "POST"
                    ? .json(#"{"token":"token-\#(run)-\#($0.text)"}"#)
                    : .json("[\"\($0.headers["X-Auth-Token"]?.suffix(3) ?? "")\"]")
            }
            try fixture.run(.record, api) { client in
                for token in try users.map({ try client.send("POST /login", [:], Bytes($0))["token"] }) {
                    try client.send("/me", ["X-Auth-Token": token])
                }
            }
        }
        try record(["ann", "bob"], run: 1)
        let before = fixture.text
        try record(["bob", "ann"], run: 2)
        #expect(fixture.text == before)
        #expect(try fixture.client().send("/me", ["X-Auth-Token": "REDACTED_TOKEN_2"]).text == #"["bob"]"#)
    }

    @Test func aMissShowsOnlyThePlaceholder() throws {
        let fixture = try CassetteFixture()
        try fixture.run(.record, FakeAPI { _ in .json("1") }) { try $0.send("/geo?api_key=first-key&q=pier") }
        #expect(try fixture.client().send("/geo?api_key=other-key&q=pier").text == "1")
        let miss = try fixture.client().failure("/geo?api_key=other-key&q=dock")
        #expect(miss.includes("api_key=REDACTED_API_KEY&q=dock"))
        #expect(!miss.includes("other-key"))
    }

    @Test func whatTheFileHasRedactedStaysRedactedWhenNothingElseKnowsIt() throws {
        let fixture = try CassetteFixture()
        let api = FakeAPI { .json(#"{"echo":"\#($0.url.path.slice(from: 5))"}"#) }
        let named = NamedSecrets(environment: ["CASSETTE_SECRET_BOT": "bot-99887766", "OTHER": "x"])
        try fixture.run(.record, api, options: { $0.secrets = named }) { try $0.send("/bot/bot-99887766") }
        let before = fixture.text
        #expect(fixture.interactions[0].response?.text == #"{"echo":"REDACTED_BOT"}"#)
        try fixture.run(.record, api) { try $0.send("/bot/bot-11223344") }
        #expect(fixture.text == before)
        #expect(try !fixture.client().failure("/bot/bot-11223344?x=1").includes("11223344"))
    }

    @Test func aCookieThatIsOrdinaryDataIsReplacedOnlyInTheCookie() throws {
        let body: Bytes = #"{"plan":"enterprise","seen":1735689600}"#
        let cookies: Headers = ["Set-Cookie": "plan=enterprise", "Set-Cookie": "seen=1735689600"]
        let asked = Interaction(
            request: try request("/"), response: HTTPResponse(status: 200, headers: cookies, body: Body(body)))
        let clean = Redaction(of: [asked], rules: Rules()).interactions[0].response
        #expect(clean?.headers.values("Set-Cookie") == ["plan=REDACTED_PLAN", "seen=REDACTED_SEEN"])
        #expect(clean?.body.bytes == body)
    }

    @Test func theValueInsideACredentialIsKnownToo() throws {
        let fixture = try CassetteFixture()
        try fixture.run(.record, FakeAPI { _ in .json(#"["k9k9aaaa1111"]"#) }) {
            try $0.send("/a", ["Authorization": #"Token token="k9k9aaaa1111""#])
        }
        #expect(fixture.interactions[0].response?.text == #"["REDACTED_TOKEN"]"#)
    }

    @Test func aNewRuleReachesWhatTheFileAlreadyHolds() throws {
        let fixture = try CassetteFixture()
        func record(_ run: Int, _ added: Rules) throws {
            let api = FakeAPI { _ in
                .json(#"{"secret":"ethereum","id":"ethereum"}"#, headers: ["X-Odd": "odd-value-\(run)"])
            }
            try fixture.run(.record, api, options: { $0.rules = added }) { try $0.send("/a") }
        }
        try record(1, Rules())
        let hiding = try rules([.redact: "response.header.X-Odd", .keep: "response.body.secret"])
        let checked = try fixture.refresh(FakeAPI { _ in HTTPResponse(status: 503) }) { $0.rules = hiding }
        #expect(checked.text.includes("warning     it holds a secret; 'cassette lint --fix' redacts it"))
        try record(2, hiding)
        #expect(fixture.interactions[0].response?.text == #"{"secret":"ethereum","id":"ethereum"}"#)
        #expect(!fixture.text.includes("odd-value"))
    }

    @Test func aSecretGivenInPlaceOfAVariableIsNotPrinted() {
        var secrets = NamedSecrets()
        let error = #expect(throws: CassetteError.self) { try secrets.add(flag: "KEY=hunter2", environment: [:]) }
        #expect(error?.message == "in --secret KEY=VARIABLE, give the name of a variable that is set, not a value")
    }

    @Test func plantedSecretsReachNoFileAndTheFlowStillReplays() throws {
        for seed in SeededRandom.seeds(40) {
            var random = SeededRandom(seed: seed)
            let marks = (0..<3).map { _ in random.text(12, from: "ABCDEFGHJKMNPQRSTVWXYZabcdefghjkmnpqrstvwxyz23456789")
            }
            let secrets = marks.map {
                random.text(random.int(0...3), from: "/+=&é\"a") + $0 + random.text(random.int(0...3), from: "/+=%\\a")
            }
            var steps: [(line: String, headers: Headers, body: Bytes, response: HTTPResponse)] = []
            for number in 0..<8 {
                let sent = Self.spelled(random.pick(secrets), &random)
                let echoed = Self.spelled(random.pick(secrets), &random)
                let responses: [HTTPResponse] = [
                    .json(#"{"n":\#(number),"a":[{"b":\#(JSONString.quote("x \(echoed) y"))}]}"#),
                    .json("{}", headers: ["X-Echo": echoed.string]),
                    HTTPResponse(status: 200, body: Body("line\n\(echoed)\n")),
                    HTTPResponse(
                        status: 200, headers: ["Content-Type": "text/event-stream"],
                        body: Body("data: 1\n\nid: \(echoed)\n\n")),
                    HTTPResponse(
                        status: 200,
                        body: Body(
                            Bytes(joining: [Bytes([UInt8](repeating: 0, count: random.oneIn(8) ? 270_000 : 3)), echoed])
                        )),
                ]
                let requests: [(String, Headers, Bytes)] = [
                    ("/p\(number)/\(sent.percentEncoded())", [:], ""),
                    ("/q\(number)?v=\(sent.percentEncoded())", [:], ""),
                    ("/h\(number)", ["X-Thing": sent.string], ""),
                    ("POST /j\(number)", [:], #"{"v":\#(JSONString.quote(sent))}"#),
                    ("POST /f\(number)", [:], "a=1&v=\(sent.percentEncoded())"),
                    ("POST /t\(number)", [:], "some \(sent) text"),
                ]
                let (line, headers, body) = random.pick(requests)
                steps.append((line, headers, body, random.pick(responses)))
            }
            // Each secret is recognised in a different way. Two of them may be recognised only after they have been
            // used.
            steps.insert(
                ("/login", [:], "", .json(#"{"refresh_token":\#(JSONString.quote(Bytes(secrets[0])))}"#)),
                at: random.int(0...8))
            steps.insert(("/key", ["X-Api-Key": secrets[1]], "", .json("{}")), at: random.int(0...9))
            let answers = Locked(steps.map(\.response)[...])
            let api = FakeAPI { _ in answers.withLock { $0.popFirst() } ?? HTTPResponse(status: 500) }
            func flow(_ client: Client) throws {
                for step in steps { try client.send(step.line, step.headers, step.body) }
            }

            let fixture = try CassetteFixture()
            let succeeds = !random.oneIn(4)
            let named = NamedSecrets(environment: ["CASSETTE_SECRET_MINE": secrets[2]])
            let report = try fixture.run(.record, api, options: { $0.secrets = named }, succeeds: succeeds, flow: flow)
            if !succeeds { rename(fixture.path + ".partial", fixture.path) }

            let bodies: [Bytes] = fixture.interactions.flatMap {
                [$0.request.body.bytes, $0.response?.body.bytes ?? ""]
            }
            let written: [Bytes] =
                try Paths.files(under: fixture.folder.path).map { try Disk.read($0) } + bodies + [
                    Bytes(report.notes.joined())
                ]
            for (mark, text) in marks.flatMap({ mark in written.map { (mark, $0) } }) {
                #expect(!Self.shows(Bytes(mark), in: text), "seed \(seed): \(mark)")
            }
            // Each request has a run of its own, because this client does not use the tokens that replay hands out.
            for step in steps {
                #expect(try fixture.client().failure(step.line, step.headers, step.body) == "answered", "seed \(seed)")
            }
        }
    }

    private static func spelled(_ secret: String, _ random: inout SeededRandom) -> Bytes {
        let plain = Bytes(secret)
        let inBlob = Bytes(random.text(random.int(0...4)) + secret + random.text(random.int(0...4)))
        let escaped = Bytes(secret.utf16.map { "\\u" + String(0x10000 + Int($0), radix: 16).dropFirst() }.joined())
        return random.pick([
            plain, plain.percentEncoded(), plain.percentEncoded { _ in false }, escaped, plain.base64Encoded,
            inBlob.base64Encoded, inBlob.base64URLEncoded,
        ])
    }

    /// Searches without redaction's own code for the mark itself, in hex escapes, and in base64 at each offset.
    private static func shows(_ mark: Bytes, in text: Bytes) -> Bool {
        let flat = text.replacingAll("%25", with: "%").replacingAll("%5C", with: "\\").replacingAll("\\\\", with: "\\")
            .replacingAll("\\u00", with: "%").percentDecoded()
        let forms =
            [mark]
            + (0..<3).map { mark.slice(from: $0, to: $0 + 9) }.flatMap { [$0.base64Encoded, $0.base64URLEncoded] }
        return forms.contains { flat.find($0) != nil || text.find($0) != nil }
    }
}
