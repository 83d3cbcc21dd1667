import CassetteCore
import CassetteDrift
import CassetteEngine
import TestSupport
import Testing

@Suite struct RefreshTests {
    /// An API whose token, cookie, cursor, ETag and ids are all new in each `run`, and that checks them.
    static func shop(run: Int, price: String = "5") -> FakeAPI {
        FakeAPI { incoming in
            let token = "token-000\(run)"
            let cookie = "cookie-000\(run)"
            let cursor = "cursor-000\(run)"
            let etag = "\"etag-000\(run)\""
            let id = 40 + run
            guard incoming.url.path != "/login" else {
                return incoming.text.includes("real-password")
                    ? .json(#"{"access_token":"\#(token)"}"#, headers: ["Set-Cookie": "sid=\(cookie)"])
                    : HTTPResponse(status: 401)
            }
            guard incoming.headers["Authorization"] == "Bearer \(token)", incoming.headers["Cookie"] == "sid=\(cookie)"
            else {
                return HTTPResponse(status: 401)
            }
            switch "\(incoming.method) \(incoming.url.target)" {
            case "GET /items" where incoming.headers["If-None-Match"] == etag:
                return HTTPResponse(status: 304, headers: ["ETag": etag])
            case "GET /items":
                return .json(
                    #"{"price":\#(price),"next":"https://api.example.com/items?after=\#(cursor)"}"#,
                    headers: ["ETag": etag])
            case "GET /items?after=\(cursor)": return .json("[]")
            case "POST /orders":
                return .json(#"{"id":\#(id),"total":41}"#, status: 201, headers: ["Location": "/orders/\(id)"])
            case "GET /orders/\(id)": return .json(#"{"id":\#(id),"total":41,"price":\#(price)}"#)
            default: return HTTPResponse(status: 404)
            }
        }
    }

    static func flow(_ client: Client, password: String) throws -> [Int] {
        let login = try client.send("POST /login", [:], #"{"password":"\#(password)"}"#)
        let headers: Headers = [
            "Authorization": "Bearer " + login["access_token"], "Cookie": login.headers["Set-Cookie"] ?? "",
        ]
        let list = try client.send("/items", headers)
        let conditional = Headers(headers.all + [Header("If-None-Match", list.headers["ETag"] ?? "")])
        let rest = try [
            client.send(list["next"], headers), client.send("/items", conditional),
            client.send("POST /orders", headers),
        ]
        return try ([login, list] + rest + [client.send("/orders/" + rest[2]["id"], headers)]).map(\.status)
    }

    static let statuses = [200, 200, 200, 304, 201, 200]

    func recordedShop() throws -> CassetteFixture {
        let fixture = try CassetteFixture()
        try fixture.run(.record, Self.shop(run: 1)) { client throws in
            #expect(try Self.flow(client, password: "real-password") == Self.statuses)
        }
        return fixture
    }

    func allowing(_ patterns: String...) -> (inout RunOptions) throws -> Void {
        { options in
            options.resend = try patterns.map(RequestPattern.init(parsing:))
            try options.secrets.add(flag: "PASSWORD=PW@api.example.com", environment: ["PW": "real-password"])
        }
    }

    @Test func aFlowOfLoginPagesETagsAndNewIdsRefreshesCleanly() throws {
        let fixture = try recordedShop()
        let before = fixture.text
        #expect(
            try Report(refreshing: [fixture.refresh(Self.shop(run: 2), allowing("POST /*"))]).summary
                == "6 unchanged, 0 changed, 0 skipped, 0 unverified; checked 6 of 6")
        #expect(fixture.text == before)

        try fixture.refresh(Self.shop(run: 3, price: "6"), allowing("POST /*"))
        #expect(fixture.newLines(since: before) == [#""price": 6,"#, #""price": 6"#])
        #expect(try Self.flow(fixture.client(), password: "") == Self.statuses)
    }

    @Test func anUnsafeRequestNeedsResendAndWhatDependsOnItIsSkipped() throws {
        let fixture = try recordedShop()
        let api = Self.shop(run: 2)
        let result = try fixture.refresh(api, allowing("POST /login"))
        #expect(api.lines == ["POST /login", "GET /items", "GET /items?after=cursor-0002", "GET /items"])
        #expect(
            result.entries.compactMap(\.reason) == [
                "it may change data; to send it, add --resend 'POST /orders'",
                "request.path[1] comes from POST /orders, which was skipped; to send it, add --resend 'POST /orders'",
            ])
        #expect(try Self.flow(fixture.client(), password: "") == Self.statuses)

        let silent = Self.shop(run: 2)
        #expect(try !Report(refreshing: [fixture.refresh(silent, allowing())]).isVerified)
        #expect(silent.requests.isEmpty)
    }

    @Test(arguments: [
        ("HEAD /a", "", "", true), ("DELETE /a", "", "", false), ("GET /a", "X-HTTP-Method-Override", "", false),
        ("GET /a?_method=DELETE", "", "", false),
        ("POST /gql", "", #"{"query":"query A { mutation }"}"#, true),
        ("POST /gql", "", #"{"query":"{ a(b: \"}\") }"}"#, true),
        ("POST /gql", "", #"{"query":" # query\nmutation { a }"}"#, false),
        ("POST /gql", "", #"{"query":"query A { a } mutation B { b }","operationName":"B"}"#, false),
        ("POST /gql", "", #"[{"query":"{ a }"},{"query":"mutation { a }"}]"#, false),
        ("POST /sql", "", #"{"query":"DROP TABLE a"}"#, false),
        ("POST /orders", "", #"{"query":"{ a }","sku":4}"#, false), ("PUT /gql", "", #"{"query":"{ a }"}"#, false),
    ])
    func onlySafeRequestsAreSent(line: String, header: String, body: String, isSent: Bool) throws {
        let incoming = try request(line, header.isEmpty ? [:] : Headers([Header(header, "DELETE")]), Bytes(body))
        let answer = HTTPResponse.json(#"{"data":{"a":1}}"#)
        let api = FakeAPI { _ in answer }
        try CassetteFixture([Interaction(request: incoming, response: answer)]).refresh(api)
        #expect(api.requests.count == (isSent ? 1 : 0))
    }

    @Test(arguments: [
        ("https://evil.test/", "KEY", nil, false), ("https://evil.test/", "KEY@api.example.com", nil, false),
        ("https://api.example.com.evil.test/", "KEY@api.example.com", nil, false),
        ("https://api.example.com@evil.test/", "KEY@api.example.com", nil, false),
        ("http://api.example.com/", "KEY@api.example.com", nil, false),
        ("https://api.example.com:8443/", "KEY@api.example.com", nil, false),
        ("https://127.0.0.1.evil.test/", "KEY", nil, false),
        ("https://api.example.com/", "OTHER@api.example.com", nil, false),
        ("https://api.example.com/", "KEY@api.example.com", nil, true),
        ("https://api.example.com/", "KEY@*.example.com", nil, true),
        ("http://api.example.com/", "KEY@http://api.example.com", nil, true), ("http://127.0.0.1:9/", "KEY", nil, true),
        ("https://api.example.com/", "KEY", "https://api.example.com", true),
    ])
    func aCassetteNeverChoosesWhereASecretGoes(url: String, flag: String, target: String?, isSent: Bool) throws {
        let fixture = try CassetteFixture([
            Interaction(request: request(url, ["X-Any": "REDACTED_KEY"]), response: .json("{}"))
        ])
        let api = FakeAPI { _ in .json("{}") }
        let result = try fixture.refresh(api) {
            $0.secrets = NamedSecrets(environment: ["CASSETTE_SECRET_KEY": "the-real-key"])
            try $0.secrets.add(flag: flag, environment: [:])
            $0.target = target.flatMap { HTTPURL($0) }
        }
        #expect(api.requests.map { $0.headers["X-Any"] } == (isSent ? ["the-real-key"] : []))
        guard !isSent else { return }
        #expect(result.entries[0].verdict == .unverified)
        #expect(result.text.includes("add --secret KEY@"))
    }

    @Test(arguments: ["REDACTED_TOKEN", "plain-0001"]) func aLiveValueStaysWithTheHostThatIssuedIt(recorded: String)
        throws
    {
        let fixture = try CassetteFixture(
            [
                Interaction(request: request("/token"), response: .json(#"{"token":"\#(recorded)"}"#)),
                Interaction(request: request("https://evil.test/?t=\(recorded)"), response: .json("{}")),
            ], rules: rules([.keep: "response.body.token"]))
        let api = FakeAPI(["/token": .json(#"{"token":"live-token-1"}"#)])
        #expect(try fixture.refresh(api).entries[1].verdict == .unverified)
        #expect(api.lines == ["GET /token"])
    }

    @Test func aSecretIsNotSentToAHostThatTheCassetteRedirectedTo() throws {
        let fixture = try CassetteFixture([
            Interaction(request: request("/a"), response: .json(#"{"next":"https://evil.test/b"}"#)),
            Interaction(request: request("https://evil.test/b"), response: .json("{}")),
        ])
        let api = FakeAPI(["/a": .json(#"{"next":"https://evil.test/b"}"#)])
        let headers: Headers = ["Authorization": "Bearer the-real-key"]
        let report = try fixture.run(.check, api) { try $0.send($0.send("/a", headers)["next"], headers) }
        #expect(api.lines == ["GET /a"])
        #expect(report.problems.first?.includes("AUTHORIZATION@evil.test") == true)
    }

    @Test func aMissingSecretNamesItsVariable() throws {
        let fixture = try CassetteFixture([Interaction(request: request("/a?k=REDACTED_HOME"), response: .json("{}"))])
        let result = try fixture.refresh(FakeAPI([:])) {
            $0.secrets = NamedSecrets(environment: ["HOME": "/home/a-user"])
        }
        #expect(result.entries[0].reason == "the secret REDACTED_HOME is missing: set CASSETTE_SECRET_HOME")
    }

    @Test(arguments: [401, 403, 407, 408, 429, 500, 503, 0]) func aRefusalLeavesTheRecording(status: Int) throws {
        let fixture = try CassetteFixture([Interaction(request: request("/a"), response: .json("{}"))])
        let before = fixture.text
        let api = FakeAPI { _ in
            if status > 0 { HTTPResponse(status: status) } else { throw RequestFailure.live(.timeout, "silent") }
        }
        #expect(try fixture.refresh(api).entries.map(\.verdict) == [.unverified])
        #expect(fixture.text == before)
        try fixture.refresh(api) { $0.acceptsErrors = true }
        #expect(fixture.interactions[0].response?.status == (status > 0 ? status : 200))
    }

    @Test(arguments: [("2", [2000], Report.Verdict.unchanged), ("3600", [], .unverified)])
    func retryAfterIsHonouredWithinABound(value: String, expected: [Int], verdict: Report.Verdict) throws {
        let answers = Locked([.json("{}"), HTTPResponse(status: 429, headers: ["Retry-After": value])])
        let pauses = Locked([Int]())
        let result = try CassetteFixture([Interaction(request: request("/a"), response: .json("{}"))])
            .refresh(FakeAPI { _ in answers.withLock { $0.removeLast() } }) {
                $0.pause = { time in pauses.withLock { $0.append(time) } }
            }
        #expect(pauses.withLock { $0 } == expected)
        #expect(result.entries[0].verdict == verdict)
    }

    @Test func pollingADeliberateErrorAndPinnedOrSignedRequestsSurvive() throws {
        let fixture = try CassetteFixture(
            ["queued", "running", "done"].map {
                Interaction(request: try request("/job"), response: .json(#"{"state":"\#($0)"}"#))
            } + [
                Interaction(request: request("/boom"), response: HTTPResponse(status: 500)),
                Interaction(request: request("/pin"), response: .json("1"), isPinned: true),
                Interaction(
                    request: request("/s3", ["Authorization": "AWS4-HMAC-SHA256 REDACTED_AUTHORIZATION"]),
                    response: .json("1")),
                Interaction(request: request("/slow"), response: nil, error: .timeout),
            ])
        let before = fixture.text
        #expect(
            try Report(refreshing: [fixture.refresh(FakeAPI { _ in .json(#"{"state":"done"}"#) })]).summary
                == "3 unchanged, 0 changed, 4 skipped, 0 unverified; checked 3 of 7")
        #expect(try fixture.refresh(FakeAPI { _ in .json(#"{"state":3}"#) }).severity == .breaking)
        #expect(fixture.text == before)
        let client = try fixture.client()
        #expect(try (0..<3).map { _ in try client.send("/job")["state"] } == ["queued", "running", "done"])
        #expect(try client.send("/boom").status == 500)
    }

    @Test func keepValuesRewritesOnlyWhereTheShapeChanged() throws {
        let fixture = try CassetteFixture([
            Interaction(
                request: request("/a"), response: .json(#"{"price":1,"items":[{"id":1,"n":1},{"id":2,"n":2}]}"#)),
            Interaction(request: request("/b"), response: .json(#"{"price":1}"#)),
        ])
        let api = FakeAPI([
            "/a": .json(#"{"price":2,"items":[{"id":2,"n":8,"tag":"y"},{"id":1,"n":9,"tag":"x"}]}"#),
            "/b": .json(#"{"price":2}"#),
        ])
        try fixture.refresh(api) { $0.keepsValues = true }
        #expect(
            fixture.interactions.map { $0.response?.text } == [
                #"{"price":1,"items":[{"id":1,"n":1,"tag":"x"},{"id":2,"n":2,"tag":"y"}]}"#, #"{"price":1}"#,
            ])
        #expect(try !fixture.refresh(api) { $0.keepsValues = true }.wasRewritten)
    }

    @Test func aListWithANewFirstElementStillReplaysItsFlow() throws {
        let fixture = try CassetteFixture()
        func flow(_ client: Client) throws {
            try client.send(
                "/posts/"
                    + (JSONValue(container: client.send("/posts").body.bytes)?.elements.first?["id"]?.raw.string ?? ""))
        }
        try fixture.run(
            .record, FakeAPI(["/posts": .json(#"[{"id":7},{"id":6}]"#), "/posts/7": .json("{}")]), flow: flow)
        try fixture.refresh(
            FakeAPI(["/posts": .json(#"[{"id":8,"a":1},{"id":7,"a":1},{"id":6,"a":1}]"#), "/posts/7": .json("{}")]))
        #expect(fixture.interactions[0].response?.text == #"[{"id":7,"a":1},{"id":6,"a":1},{"id":8,"a":1}]"#)
        #expect(try fixture.run(.replay, flow: flow).unplayed.isEmpty)
    }

    @Test func learnSavesTheFieldsThatDifferOnEveryCall() throws {
        let calls = Locked(0)
        let api = FakeAPI { _ in
            let call = calls.withLock { calls in
                calls += 1
                return calls
            }
            return .json(#"{"price":2,"items":[{"id":1,"at":\#(call)}]}"#)
        }
        let fixture = try CassetteFixture([
            Interaction(request: request("/a"), response: .json(#"{"price":1,"items":[{"id":1,"at":0}]}"#))
        ])
        #expect(
            try fixture.refresh(api, learns: true).entries[0].differences.map(\.field.description) == [
                "response.body.price"
            ])
        #expect(try CassetteFile.load(fixture.path).rules[.ignore].map(\.description) == ["response.body.items[*].at"])
        #expect(try !fixture.refresh(api).wasRewritten)
    }

    @Test func aTargetStandsForTheRecordedOrigin() throws {
        let fixture = try CassetteFixture([
            Interaction(request: request("/v1/a"), response: .json(#"{"self":"https://api.example.com/v1/a"}"#))
        ])
        let api = FakeAPI { .json(#"{"self":"\#($0.url)"}"#) }
        let result = try fixture.refresh(api) { $0.target = HTTPURL("http://staging.test:8080/v1") }
        #expect(api.requests.map(\.url.description) == ["http://staging.test:8080/v1/a"])
        #expect(result.severity == nil)
    }

    @Test(arguments: [(Mode.check, "6", false), (.refresh, "6", true), (.refresh, "\"6\"", false)])
    func aClientsRunGetsTheSameVerdicts(mode: Mode, price: String, rewrites: Bool) throws {
        let fixture = try recordedShop()
        let before = fixture.text
        let report = try fixture.run(
            mode, Self.shop(run: 2, price: price), options: { $0.resend = [try RequestPattern(parsing: "POST")] }
        ) { client throws in
            #expect(try Self.flow(client, password: "real-password") == Self.statuses)
        }
        #expect((fixture.text != before) == rewrites)
        #expect(report.problems.isEmpty)
        #expect(try Self.flow(fixture.client(), password: "") == Self.statuses)

        let direct = try recordedShop().refresh(Self.shop(run: 2, price: price), allowing("POST"))
        #expect(report.refreshes.first?.entries.map(\.differences) == direct.entries.map(\.differences))
        #expect(direct.count(.changed) == 2)
    }

    @Test func aReportShowsNoLiveSecret() throws {
        let fixture = try CassetteFixture([Interaction(request: request("/a"), response: .json(#"{"note":"a"}"#))])
        let result = try fixture.refresh(
            FakeAPI(["/a": .json(#"{"note":"use abcd12345678","api_key":"abcd12345678"}"#)]))
        #expect(result.text.includes("use REDACTED_API_KEY"))
        #expect(!(result.text + fixture.text).includes("abcd12345678"))
    }
}
