import CassetteCore
import CassetteEngine
import TestSupport
import Testing

@Suite struct RecordingTests {
    @Test func aSideFileThatACopyStillNamesIsKept() throws {
        func image(_ byte: UInt8) throws -> [Interaction] {
            let body = Body(Bytes([0] + [UInt8](repeating: byte, count: 300_000)))
            return [Interaction(request: try request("/a"), response: HTTPResponse(status: 200, body: body))]
        }
        let fixture = try CassetteFixture(image(1))
        let copy = try fixture.folder.write("copy.json", Bytes(fixture.text))
        try CassetteFile.overwrite(fixture.path, with: Cassette(interactions: image(2)))
        #expect(try CassetteFile.load(copy).cassette.interactions == image(1))
    }

    /// Makes an API whose volatile headers differ on every call.
    func api(_ body: String, etag: String = "a") -> FakeAPI {
        FakeAPI { _ in
            let noise = String(Int.random(in: 0..<1 << 40))
            return .json(
                body,
                headers: [
                    "Date": HTTPDate.format(Int(noise.prefix(9)) ?? 0), "X-Request-Id": noise, "ETag": etag,
                    "Set-Cookie": "sid=\(noise)abc",
                ])
        }
    }

    @Test func anUnchangedAPILeavesTheFileUntouched() throws {
        let fixture = try CassetteFixture()
        func record(_ body: String, _ paths: [String]) throws -> RunReport {
            try fixture.run(.record, api(body), options: { $0.rules = try rules([.ignore: "response.body.at"]) }) {
                client in
                for path in paths { try client.send(path, ["X-Request-Id": "\(Int.random(in: 0..<1000))"]) }
            }
        }
        #expect(
            try record(#"{"a":1.0,"b":2,"at":1}"#, ["/x", "/y"]).notes == [
                "recorded 2 interactions in \(fixture.path) (2 added)", "redacted: SID, SID_2",
            ])
        let edited = Bytes(fixture.text).replacingAll("\n  ", with: "\n")
        try fixture.folder.write("c.json", edited)
        #expect(try record(#"{"b":2, "at":2, "a":1.00}"#, ["/y", "/x"]).notes.first?.hasSuffix("(unchanged)") == true)
        #expect(Bytes(fixture.text) == edited)
    }

    @Test func oneChangedFieldIsOneLineAndTheETag() throws {
        let fixture = try CassetteFixture([], rules: rules([.ignore: "response.body.items[*].at"]))
        try fixture.run(.record, api(#"{"price":5,"items":[{"id":1,"at":"a"},{"id":2,"at":"b"}],"z":0}"#)) {
            try $0.send("/x")
        }
        let before = fixture.text
        try fixture.run(.record, api(#"{"z":0,"items":[{"at":"c","id":1},{"id":2,"at":"d"}],"price":6}"#, etag: "b")) {
            try $0.send("/x")
        }
        #expect(fixture.newLines(since: before) == [#""ETag: b","#, #""price": 6,"#])
    }

    @Test func anIgnoredValueThatALaterRequestUsesIsKeptInBoth() throws {
        let fixture = try CassetteFixture(
            [], rules: rules([.ignore: "response.body.cursor", .ignore: "response.body.at"]))
        func flow(_ client: Client) throws { try client.send("/next?c=" + client.send("/list")["cursor"]) }
        for (cursor, time) in [("cursor-0001", 1), ("cursor-0002", 2)] {
            try fixture.run(
                .record, FakeAPI(["/list": .json(#"{"cursor":"\#(cursor)","at":\#(time)}"#), "/next": .json("[]")]),
                flow: flow)
        }
        #expect(fixture.interactions.map { $0.response?.text } == [#"{"cursor":"cursor-0001","at":1}"#, "[]"])
        #expect(try fixture.run(.replay, flow: flow).unplayed.isEmpty)
    }

    @Test func aChangedRequestChangesOnlyItsOwnLine() throws {
        let fixture = try CassetteFixture([], rules: rules([.ignore: "request.body.nonce"]))
        try fixture.run(.record, api("{}")) { try $0.send("POST /a", ["Accept": "a"], #"{"nonce":"n1","qty":1}"#) }
        let before = fixture.text
        try fixture.run(.record, api("{}")) { try $0.send("POST /a", ["Accept": "b"], #"{"nonce":"n2","qty":2}"#) }
        #expect(fixture.newLines(since: before) == [#""Accept: b""#, #""qty": 2"#])
    }

    @Test func unrequestedInteractionsAreDroppedButPinnedOnesPlayAndStay() throws {
        let fixture = try CassetteFixture([
            Interaction(request: request("/old"), response: .json("1")),
            Interaction(request: request("/kept"), response: .json("2"), note: "why"),
            Interaction(request: request("/boom"), response: HTTPResponse(status: 500), isPinned: true),
            Interaction(request: request("/unasked"), response: .json("3"), isPinned: true),
        ])
        let api = FakeAPI { _ in .json("9") }
        try fixture.run(.record, api) {
            try $0.send("/kept")
            try $0.send("/new")
            #expect(try $0.send("/boom").status == 500)
        }
        #expect(api.lines == ["GET /kept", "GET /new"])
        #expect(
            fixture.interactions.map { "\($0.request.url.path) \($0.outcome) \($0.note ?? "")" } == [
                "/kept 200 why", "/new 200 ", "/boom 500 ", "/unasked 200 ",
            ])
    }

    @Test func aSharedCassetteKeepsWhatOtherTestsRecorded() throws {
        let fixture = try CassetteFixture()
        let api = FakeAPI { .json("[\"\($0.headers["Accept-Language"] ?? "")\"]") }
        for (path, language) in [("/a", "en"), ("/b", "en"), ("/a", "fr"), ("/a", "en")] {
            try fixture.run(.record, api, options: { $0.dropsUnrequested = false }) {
                try $0.send(path, ["Accept-Language": language])
            }
        }
        #expect(
            fixture.interactions.map { "\($0.request.url.path) \($0.response?.text ?? "")" } == [
                #"/a ["en"]"#, #"/b ["en"]"#, #"/a ["fr"]"#,
            ])
    }

    @Test func missingReplaysWhatMatchesAndAppendsTheRest() throws {
        let fixture = try CassetteFixture([
            Interaction(request: request("/a"), response: .json("1")),
            Interaction(request: request("/b"), response: .json("2")),
        ])
        let api = FakeAPI { _ in .json("9") }
        try fixture.run(.recordMissing, api) {
            let answers = try [$0.send("/a").text, $0.send("/c").text]
            #expect(answers == ["1", "9"])
        }
        #expect(api.lines == ["GET /c"])
        #expect(fixture.interactions.map { $0.response?.text } == ["1", "2", "9"])
    }

    @Test func missingDoesNotSendAPlaceholderToTheLiveAPI() throws {
        let fixture = try CassetteFixture([
            Interaction(request: request("POST /login"), response: .json(#"{"token":"REDACTED_TOKEN"}"#))
        ])
        let api = FakeAPI { _ in .json("9") }
        func flow(_ client: Client) throws {
            _ = client.failure("/me", ["Authorization": "Bearer " + (try client.send("POST /login")["token"])])
        }
        #expect(
            try fixture.run(.recordMissing, api, flow: flow).problems.first?.includes("set CASSETTE_SECRET_TOKEN")
                == true)
        try fixture.run(
            .recordMissing, api,
            options: { $0.secrets = NamedSecrets(environment: ["CASSETTE_SECRET_TOKEN": "live-token-1"]) }, flow: flow)
        #expect(api.requests.map { $0.headers["Authorization"] } == ["Bearer live-token-1"])
        #expect(fixture.interactions.last?.request.headers["Authorization"] == "Bearer REDACTED_TOKEN")
    }

    @Test func aFailedRunLeavesTheCassetteAndAPartialFile() throws {
        let fixture = try CassetteFixture([Interaction(request: request("/a"), response: .json("1"))])
        let before = fixture.text
        let report = try fixture.run(.record, FakeAPI(["/a": .json(#"{"token":"abcd12345678"}"#)]), succeeds: false) {
            try $0.send("/a")
        }
        #expect(fixture.text == before)
        #expect(report.notes.last == "what it captured is in \(fixture.path).partial")
        #expect(
            try CassetteFile.load(fixture.path + ".partial").cassette.interactions.first?.response?["token"]
                == "REDACTED_TOKEN")
    }

    @Test(arguments: [503, 429, 401, 0]) func anOutageNeverReplacesARecording(status: Int) throws {
        let fixture = try CassetteFixture(
            ["/ok", "/a", "/b"].map { Interaction(request: try request($0), response: .json("1")) })
        let before = fixture.text
        let api = FakeAPI { asked in
            if asked.url.path == "/ok" { return .json("1") }
            guard status > 0 else { throw RequestFailure.live(.offline, "cannot connect") }
            return HTTPResponse(status: status)
        }
        let report = try fixture.run(.record, api) { _ = ($0.failure("/ok"), $0.failure("/a")) }
        #expect(fixture.text == before)
        #expect(report.problems.last?.includes("so its recorded 200 was kept") == true)
    }

    @Test func aTimeoutIsStoredBesideWhatAnswered() throws {
        let fixture = try CassetteFixture()
        let api = FakeAPI {
            if $0.url.path == "/ok" { .json("1") } else { throw RequestFailure.live(.timeout, "silent") }
        }
        #expect(try fixture.run(.record, api) { _ = $0.failure("/slow") }.problems == ["silent"])
        #expect(!fixture.folder.has("c.json"))
        try fixture.run(.record, api) { _ = ($0.failure("/ok"), $0.failure("/slow")) }
        #expect(try [fixture.client().failure("/ok"), fixture.client().failure("/slow")] == ["answered", "timeout"])
    }

    @Test func aPartialFileThatWasCutLoadsItsWholeInteractions() throws {
        let fixture = try CassetteFixture(
            ["/a", "/b"].map { Interaction(request: try request($0), response: .json("{}")) })
        let path = try fixture.folder.write("c.json.partial", Bytes(String(fixture.text.dropLast(30))))
        #expect(try CassetteFile.load(path).cassette.interactions.map(\.request.url.path) == ["/a"])
    }

    @Test func cookiesAndTokensDoNotExpire() throws {
        let recorded = 1_600_000_000
        let claims = Bytes(#"{"sub":"7","exp":\#(recorded + 3600)}"#).base64URLEncoded
        let headers: Headers = [
            "Date": HTTPDate.format(recorded), "Set-Cookie": "a=1; Expires=\(HTTPDate.format(recorded + 60)); Path=/",
        ]
        let fixture = try CassetteFixture([
            Interaction(
                request: request("/"),
                response: .json(#"{"t":"eyJhbGciOiJIUzI1NiJ9.\#(claims).REDACTED_T"}"#, headers: headers))
        ])
        let start = time(nil)
        let response = try fixture.client().send("/")
        let now = start...time(nil)

        let moved = try JSONValue(
            parsing: #require(Bytes(String(response["t"].split(separator: ".")[1])).base64Decoded))
        #expect(moved["sub"]?.string == "7")
        #expect(now.contains((moved["exp"]?.integer ?? 0) - 3600))
        let expires = response.headers["Set-Cookie"]?.split(separator: ";")[1].dropFirst(" Expires=".count)
        #expect(now.contains((HTTPDate.parse(String(expires ?? "")) ?? 0) - 60))
        #expect(HTTPDate.format(recorded) == "Sun, 13 Sep 2020 12:26:40 GMT")
    }

    @Test func aCookieIsStillFreshAfterHoursOfReplay() throws {
        func cookie(at time: Int) -> String { "a=1; Expires=\(HTTPDate.format(time + 60))" }
        let headers: Headers = ["Date": HTTPDate.format(1000), "Set-Cookie": cookie(at: 1000)]
        let fixture = try CassetteFixture([Interaction(request: request("/"), response: .json("[]", headers: headers))])
        let now = Locked(0)
        let client = try fixture.client { $0.clock = { now.withLock { $0 } } }
        for time in [1000, 1000, 1000, 1001, 5000, 20_000] {
            now.withLock { $0 = time }
            #expect(try client.send("/").headers["Set-Cookie"] == cookie(at: time))
        }
    }
}
