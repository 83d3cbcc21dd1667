import CassetteCore
import CassetteDrift
import CassetteEngine
import TestSupport
import Testing

/// A refresh of an API that has not changed raises no alarm, whatever state its data is in.
@Suite struct UnattendedRefreshTests {
    /// A request is a line and then any body. An answer is a status and then a body.
    static func fixture(_ steps: [(String, String)], rules: Rules = Rules()) throws -> CassetteFixture {
        let interactions = try steps.map { line, answer in
            let words = line.split(separator: " ", maxSplits: 2).map(String.init)
            let asked = try request("\(words[0]) \(words[1])", [:], Bytes(words.dropFirst(2).joined()))
            return Interaction(request: asked, response: ResentWriteTests.response(answer))
        }
        return try CassetteFixture(interactions, rules: rules)
    }

    /// Gives the answers in turn, and then the last one for good.
    static func api(_ answers: [String]) -> FakeAPI {
        let left = Locked(answers[...])
        return FakeAPI { _ in
            ResentWriteTests.response(left.withLock { $0.count > 1 ? $0.removeFirst() : $0[$0.startIndex] })
        }
    }

    static let start = ("POST /jobs", #"202 {"id":7}"#)
    static let running = #"200 {"state":"running","result":null}"#
    static let done = #"200 {"state":"done","result":{"rows":3}}"#

    @Test(arguments: [
        ([running, done], [running, running, running, done]), ([done], [running, running, done]),
        ([running, done], [#"200 {"state":"queued"}"#, running, done]),
        ([running, running, done], [done, done, done]),
        (
            [#"200 {"url":null}"#, #"200 {"url":"/f/1"}"#],
            Array(repeating: #"200 {"url":null}"#, count: 3) + [#"200 {"url":"/f/1"}"#]
        ),
        (["404 {}", done], ["404 {}", "404 {}", done]), ([done], ["202 {}", done]),
        ([done], [#"200 {"state":"IN_QUEUE"}"#, done]),
        ([running, done], [running, #"200 {"state":"warming"}"#, done]),
    ])
    func aJobIsPolledUntilItsRecordedEnd(recorded: [String], live: [String]) throws {
        let fixture = try Self.fixture([Self.start] + recorded.map { ("GET /jobs/7", $0) } + [("GET /rows", "200 [1]")])
        let api = Self.api([Self.start.1] + live + ["200 [1]"])
        let result = try fixture.refresh(api, ResentWriteTests.allowAll)
        #expect(api.lines == ["POST /jobs"] + live.map { _ in "GET /jobs/7" } + ["GET /rows"])
        #expect(result.entries.allSatisfy { $0.verdict == .unchanged }, "\(result.text)")
    }

    @Test func aJobThatNeverEndsIsUnverifiedAndSoIsWhatThenFails() throws {
        let fixture = try Self.fixture([Self.start, ("GET /jobs/7", Self.done), ("GET /rows", "200 [1]")])
        let api = FakeAPI { asked in
            ResentWriteTests.response(
                ["/jobs": Self.start.1, "/rows": "400 {}"][asked.url.path.string] ?? Self.running)
        }
        let result = try fixture.refresh(api, ResentWriteTests.allowAll)
        #expect(result.entries.map(\.verdict) == [.unchanged, .unverified, .unverified])
        #expect(result.text.includes("the job did not reach its recorded end"))
        #expect(api.requests.count < 50 && !result.wasRewritten)
    }

    @Test func aFinishedJobThatLostItsResultIsBreaking() throws {
        let waiting = #"200 {"state":"running"}"#
        let fixture = try Self.fixture([Self.start, ("GET /jobs/7", waiting), ("GET /jobs/7", Self.done)])
        let api = Self.api([Self.start.1, waiting, #"200 {"state":"done"}"#])
        #expect(try fixture.refresh(api, ResentWriteTests.allowAll).severity == .breaking)
    }

    @Test(arguments: [
        ("GET /index/teapot", "200 [1]", "404 {}", Report.Verdict.skipped),
        ("GET /index/other", "200 [1]", "404 {}", .unverified),
        ("GET /files/f81d4fae7dec", "200 [1]", "404 {}", .skipped),
        ("GET /index", #"200 {"all":["teapot"]}"#, #"200 {"all":[]}"#, .skipped),
        ("GET /index", #"200 {"all":["other"],"v":1}"#, #"200 {"all":[],"v":1}"#, .unverified),
        ("GET /index", #"200 {"all":["teapot","base"]}"#, #"200 {"all":["base"]}"#, .unchanged),
        ("GET /latest", #"200 {"v":1,"last":{"name":"teapot"}}"#, #"200 {"v":1,"last":null}"#, .unverified),
        ("GET /me", #"200 {"v":1,"likes":"teapot"}"#, #"200 {"v":1}"#, .changed),
        ("GET /config", #"200 {"name":"teapot"}"#, "410 {}", .unverified),
        ("GET /latest", #"200 {"v":1,"last":"f81d4fae7dec"}"#, #"200 {"v":1,"last":null}"#, .skipped),
        ("GET /index", #"200 {"all":["teapot"],"v":1}"#, #"200 {"all":[],"v":"1"}"#, .changed),
    ])
    func aReadAfterAnUnsentWriteKeepsItsRecording(read: String, recorded: String, live: String, verdict: Report.Verdict)
        throws
    {
        let upload = (#"POST /upload {"name":"teapot"}"#, #"200 {"file":"f81d4fae7dec"}"#)
        let result = try Self.fixture([upload, (read, recorded)]).refresh(Self.api([live]))
        #expect(result.entries.map(\.verdict) == [.skipped, verdict], "\(result.text)")
        #expect(!result.wasRewritten)
    }

    @Test(arguments: [
        ("POST /tags", "201 {}", "409 {}", false), ("PUT /tags/a", "201 {}", "200 {}", false),
        ("POST /tags", "201 {}", #"400 {"name":["tag with this name already exists."]}"#, false),
        ("POST /gql", #"200 {"data":1}"#, #"200 {"errors":[{"message":"duplicate key"}]}"#, false),
        ("DELETE /tags/a", "200 {}", "404 {}", false), ("POST /tags", "400 {}", "422 {}", true),
        ("POST /tags", "201 {}", #"400 {"code":"DuplicateKey"}"#, false),
        ("POST /tags", "201 {}", #"400 {"error":"name must be unique"}"#, false),
        ("POST /tags", "201 {}", #"400 {"error":"unique_id is required"}"#, true),
        ("POST /tags", "201 {}", #"422 {"error":"Username is taken"}"#, true),
        ("POST /tags", "201 {}", #"400 {"colour":["required"]}"#, true), ("POST /tags", "201 {}", "200 {}", true),
    ])
    func aWriteThatMeetsAnEarlierRunIsUnverified(write: String, recorded: String, live: String, isBreaking: Bool) throws
    {
        let result = try Self.fixture([(write, recorded)]).refresh(Self.api([live]), ResentWriteTests.allowAll)
        #expect(result.entries[0].verdict == (isBreaking ? .changed : .unverified))
        #expect(result.wasRewritten == (isBreaking && live.hasPrefix("2")))
    }

    @Test func aThingThatAnEarlierRunLeftIsNoChange() throws {
        let fixture = try Self.fixture([("GET /tags/tea", "404 {}"), (#"POST /tags {"name":"tea"}"#, "201 {}")])
        #expect(try fixture.refresh(Self.api(["200 [1]"])).entries.map(\.verdict) == [.skipped, .skipped])
    }

    @Test(arguments: [
        (["200 <h1>Back soon</h1>"], true), ([#"200 {"message":"maintenance"}"#], true),
        (["200 <h1>a</h1>", "200 <h1>b</h1>"], false), (["410 {}"], false),
    ])
    func onePageForEveryRequestIsAnOutage(live: [String], isOutage: Bool) throws {
        let fixture = try Self.fixture([("GET /a", #"200 {"a":1}"#), ("GET /b", #"200 {"b":1}"#)])
        let report = try fixture.run(.check, Self.api(live)) { client in
            try client.send("/a")
            try client.send("/b")
        }
        #expect(report.refreshes.map { $0.count(.unverified) } == [isOutage ? 2 : 0])
    }

    @Test(arguments: [
        (ResentWriteTests.uuid, "request.body.id ~ uuid"), (ResentWriteTests.uuid.uppercased(), "request ~ uuid"),
        ("user-48213", "request.body.id ~ /[0-9]{5}/"),
    ])
    func aValueThatTheClientMadeUpIsNewEachNight(id: String, rule: String) throws {
        let record = #"{"id":"\#(id)"}"#
        let fixture = try Self.fixture(
            [
                ("POST /users " + record, "201 " + record), ("GET /users/\(id)", "200 " + record),
                ("DELETE /users/\(id)", "200 {}"),
            ],
            rules: rules([.ignore: rule]))
        let api = FakeAPI { asked in
            if asked.method == "POST" { return .json(asked.text, status: 201) }
            return .json(asked.method == "GET" ? #"{"id":"\#(asked.url.path.slice(from: 7))"}"# : "{}")
        }
        for _ in 1...2 { #expect(try fixture.refresh(api, ResentWriteTests.allowAll).count(.unchanged) == 3) }
        let sent = api.requests.compactMap { JSONValue(container: $0.body.bytes)?["id"]?.string }
        #expect(Set(sent + [id]).count == 3 && sent.allSatisfy { $0.count == id.count })
        #expect(api.lines == sent.flatMap { ["POST /users", "GET /users/\($0)", "DELETE /users/\($0)"] })
    }

    @Test func aRetryKeepsItsNewIdempotencyKey() throws {
        let keys = [ResentWriteTests.uuid, ResentWriteTests.uuid, ResentWriteTests.otherUUID]
        let fixture = try CassetteFixture(
            keys.map { Interaction(request: try request("POST /pay", ["Idempotency-Key": $0]), response: .json("{}")) })
        let api = Self.api(["200 {}"])
        try fixture.refresh(api, ResentWriteTests.allowAll)
        let sent = api.requests.compactMap { $0.headers["Idempotency-Key"] }
        #expect(sent.count == 3 && sent[0] == sent[1] && Set(sent + keys).count == 4)
    }

    @Test(arguments: [([1, 2], [1]), ([1], [1, 2]), ([1, 3], [1, 2])])
    func theLatestCookieIsSentWheneverTheServerRenewsIt(recorded: [Int], live: [Int]) throws {
        func api(renewingAt steps: [Int], run: String) -> FakeAPI {
            let current = Locked<String?>(nil)
            return FakeAPI { asked in
                current.withLock { current in
                    guard asked.headers["Cookie"] == current else { return HTTPResponse(status: 401) }
                    guard steps.contains(where: { asked.url.path == "/\($0)" }) else { return .json("{}") }
                    current = "session=\(run)9f8e7d6c5b4a\(asked.url.path.slice(from: 1))"
                    return .json("{}", headers: ["Set-Cookie": current ?? ""])
                }
            }
        }
        let fixture = try CassetteFixture()
        try fixture.run(.record, api(renewingAt: recorded, run: "a1")) { client in
            var headers = Headers()
            for step in 1...4 {
                if let cookie = try client.send("/\(step)", headers).headers["Set-Cookie"] {
                    headers["Cookie"] = cookie
                }
            }
        }
        let result = try fixture.refresh(api(renewingAt: live, run: "b2"))
        #expect(result.count(.skipped) + result.count(.unverified) == 0, "\(result.text)")
    }

    @Test func theRunEndsWithAllThatWouldCheckTheRest() throws {
        let token: Headers = ["Authorization": "Bearer REDACTED_TOKEN"]
        let fixture = try CassetteFixture(
            [
                Interaction(
                    request: request("POST /login", [:], "password=REDACTED_PASSWORD"),
                    response: .json(#"{"token":"REDACTED_TOKEN"}"#)),
                Interaction(request: request("DELETE /notes/a", token), response: .json("{}")),
                Interaction(request: request("POST /confirm", [:], "otp=REDACTED_OTP"), response: .json("{}")),
                Interaction(request: request("POST /pay"), response: .json("{}")),
            ], rules: rules([.skip: "/pay"]))
        let lines = try fixture.refresh(Self.api(["200 {}"])).text.split(separator: "\n").suffix(6).map(String.init)
        #expect(
            lines == [
                "0 unchanged, 0 changed, 4 skipped, 0 unverified; checked 0 of 4", Report.Remedies.variablesHeading,
                "  CASSETTE_SECRET_PASSWORD", Report.Remedies.flagsHeading,
                "  --resend 'POST /login' --resend 'DELETE /notes/a'", "  --secret PASSWORD@api.example.com",
            ])
    }

    @Test(arguments: [("a", "PUT", true), ("a", "DELETE", false), ("a7", "PUT", false)])
    func aWriteTakesNoNameFromTheWatchThatReportsIt(key: String, method: String, isSent: Bool) throws {
        let ready = #"{"ready":true}"# + "\n"
        var watch = Interaction(request: try request("/watch"), response: .json(ready + #"{"key":"\#(key)"}"# + "\n"))
        watch.isOpen = true
        let fixture = try CassetteFixture([
            watch, Interaction(request: request("\(method) /kv/\(key)"), response: .json("{}")),
        ])
        let api = Self.api(["200 " + ready, "200 {}"])
        try fixture.refresh(api, ResentWriteTests.allowAll)
        #expect(api.requests.count == (isSent ? 2 : 1))
    }

    @Test func aClockValueKeepsItsDistanceFromThePresent() throws {
        let api = FakeAPI { .json(#"{"asked":"\#($0.url.query?.percentDecoded().string ?? "")"}"#) }
        let fixture = try CassetteFixture()
        // This is 2026-03-02T10:00:00Z.
        let then = 1_772_445_600
        try fixture.run(.record, api, options: { $0.clock = { then } }) { client in
            try client.send("/sales?from=2026-03-02T09%3A00%3A00Z&to=\(then)&opened=2019-05-17T08%3A13%3A41Z")
        }
        let later = then + 10 * 86_400
        let result = try fixture.refresh(api) { $0.clock = { later } }
        let sent = api.requests.last?.url.query?.percentDecoded()
        #expect(sent == "from=2026-03-12T09:00:00Z&to=\(later)&opened=2019-05-17T08:13:41Z")
        #expect(result.count(.unchanged) == 1)
    }

    @Test func onlyARandomHeaderThatDiffersBetweenRequestsIsNew() throws {
        let ids = [ResentWriteTests.uuid, ResentWriteTests.otherUUID]
        let tenant = "b7Kq20xZ91mPa4Tc"
        let fixture = try CassetteFixture(
            ids.map {
                Interaction(request: try request("/a", ["X-Call": $0, "X-Shop": tenant]), response: .json("{}"))
            })
        let api = Self.api(["200 {}"])
        try fixture.refresh(api)
        #expect(Set(api.requests.compactMap { $0.headers["X-Call"] } + ids).count == 4)
        #expect(api.requests.map { $0.headers["X-Shop"] } == [tenant, tenant])
    }

    @Test func aCheckNeverEditsASignedRequest() throws {
        let signed: Headers = ["Authorization": "AWS4-HMAC-SHA256 Credential=a, Signature=0f1e2d3c4b5a69788796"]
        func flow(_ client: Client) throws {
            try client.send("PUT /big?uploadId=\(client.send("POST /big?uploads", signed)["UploadId"])", signed)
        }
        let fixture = try CassetteFixture()
        try fixture.run(.record, Self.api([#"200 {"UploadId":"\#(ResentWriteTests.uuid)"}"#]), flow: flow)
        for (mode, count) in [(Mode.check, 1), (.refresh, 2)] {
            let api = Self.api([#"200 {"UploadId":"\#(ResentWriteTests.otherUUID)"}"#])
            try fixture.run(mode, api, options: ResentWriteTests.allowAll, flow: flow)
            #expect(api.requests.count == count)
        }
    }

    @Test func aLongPollIsAnsweredByTheWriteAfterIt() throws {
        let message = #"{"text":"hello"}"#
        let fixture = try Self.fixture([("GET /next", "200 " + message), ("POST /say " + message, "200 {}")])
        let wasSaid = Locked(false)
        let api = FakeAPI { asked in
            if asked.method == "POST" {
                wasSaid.signal { $0 = true }
                return .json("{}")
            }
            return wasSaid.wait(milliseconds: 60_000) { $0 } ? .json(message) : HTTPResponse(status: 408)
        }
        #expect(try fixture.refresh(api, ResentWriteTests.allowAll).count(.unchanged) == 2)
    }

    @Test func aLoginGetsANewPKCEPair() throws {
        let fixture = try Self.fixture([
            (
                "GET /authorize?response_type=code&code_challenge=\(String(repeating: "aB3", count: 14))x&code_challenge_method=S256",
                "200 {}"
            ),
            ("POST /token code_verifier=REDACTED_CODE_VERIFIER", "200 {}"),
        ])
        let api = Self.api(["200 {}"])
        #expect(try fixture.refresh(api, ResentWriteTests.allowAll).count(.unchanged) == 2)
        let verifier = try #require(api.requests.last?.text.cut(at: .equals)?.after)
        let challenge = Digest.sha256.of(Bytes(verifier)).base64URLEncoded
        #expect(verifier.count >= 43 && api.lines[0].includes("code_challenge=\(challenge)&"))
    }
}
