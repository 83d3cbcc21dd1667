import CassetteCore
import CassetteDrift
import CassetteEngine
import TestSupport
import Testing

/// Refresh must leave a cassette that replays its own flow, and that holds only what the API said.
@Suite struct RefreshFlowTests {
    static func orders(_ ids: [Int], extra: String = "") -> FakeAPI {
        FakeAPI { asked in
            guard asked.url.path != "/orders" else {
                return .json("[" + ids.map { #"{"id":\#($0)\#(extra)}"# }.joined(separator: ",") + "]")
            }
            return .json(#"{"id":\#(asked.url.path.slice(from: 8)),"name":"n\#(asked.url.path.slice(from: 8))"}"#)
        }
    }

    static func readOrders(_ client: Client, atMost count: Int) throws {
        for order in try JSONValue(parsing: client.send("/orders").body.bytes).elements.prefix(count) {
            let id = try #require(order["id"]).raw
            #expect(try client.send("/orders/\(id)")["name"] == "n\(id)")
        }
    }

    @Test(arguments: [
        ([], 1, false), ([6, 5], 1, false), ([7, 6, 5, 4], 9, false), ([6, 5], 9, false), ([7, 6, 5, 4], 1, true),
    ])
    func aListIsRewrittenOnlyIfItsReadsStillFollow(live: [Int], reads: Int, isRewritten: Bool) throws {
        let fixture = try CassetteFixture()
        try fixture.run(.record, Self.orders([7, 6, 5])) { try Self.readOrders($0, atMost: reads) }
        let result = try fixture.refresh(Self.orders(live))
        #expect(result.wasRewritten == isRewritten)
        #expect(result.entries[0].verdict == .changed)
        #expect(isRewritten || result.text.includes("later requests would no longer follow from it; record it again"))
        #expect(try fixture.run(.replay) { try Self.readOrders($0, atMost: reads) }.unplayed.isEmpty)
    }

    @Test(arguments: [
        (
            HTTPResponse(status: 302, headers: ["Location": "/v1/b"]),
            HTTPResponse(status: 302, headers: ["Location": "/v2/b"])
        ),
        (.json("{}"), HTTPResponse(status: 301, headers: ["Location": "/moved"])),
        (.json(#"{"next":"/v1/b"}"#), .json(#"{"next":"/v2/b"}"#)),
        (.json(#"{"next":"/v1/b"}"#), .json(#"{"next":null}"#)),
        (.json("[]", headers: ["Link": "</v1/b>; rel=next"]), .json("[]", headers: ["Link": "</v2/b>; rel=next"])),
    ])
    func aLinkThatTheClientFollowsIsNotRewritten(recorded: HTTPResponse, live: HTTPResponse) throws {
        let fixture = try CassetteFixture([
            Interaction(request: request("/a"), response: recorded),
            Interaction(request: request("/v1/b"), response: .json("1")),
        ])
        let result = try fixture.refresh(FakeAPI(["/a": live, "/v1/b": .json("1")]))
        #expect(result.entries.map(\.verdict) == [.changed, .unchanged])
        #expect(!result.wasRewritten)
    }

    @Test func aLastPageThatGainsACursorIsNotRewritten() throws {
        let fixture = try CassetteFixture([
            Interaction(request: request("/l"), response: .json(#"{"next":"cursor-0001"}"#)),
            Interaction(request: request("/l?after=cursor-0001"), response: .json(#"{"next":null}"#)),
        ])
        let result = try fixture.refresh(FakeAPI { .json(#"{"next":"cursor-000\#($0.url.query == nil ? 1 : 2)"}"#) })
        #expect(result.entries.map(\.verdict) == [.unchanged, .changed])
        #expect(!result.wasRewritten)
    }

    @Test func aValueThatIsEqualByChanceIsNotMappedBack() throws {
        func api(id: Int, day: Int) -> FakeAPI {
            FakeAPI {
                $0.method == "POST"
                    ? .json(#"{"id":\#(id),"day":"2026-12-\#(day)"}"#)
                    : .json(#"{"id":\#(id),"items":[{"id":8}],"holidays":["2026-12-26"]}"#)
            }
        }
        let fixture = try CassetteFixture()
        try fixture.run(.record, api(id: 7, day: 25)) { client in
            let made = try client.send("POST /orders")
            try client.send("/orders/\(made["id"])?on=\(made["day"])")
        }
        let live = api(id: 8, day: 26)
        let result = try fixture.refresh(live) { $0.resend = [try RequestPattern(parsing: "POST")] }
        #expect(live.lines.last == "GET /orders/8?on=2026-12-26")
        #expect(result.count(.unchanged) == 2)
    }

    @Test func aShortETagAndAFormsTokenAreLinked() throws {
        func api(_ run: Int) -> FakeAPI {
            FakeAPI { asked in
                let page = HTTPResponse(
                    status: 200, headers: ["Content-Type": "text/html", "ETag": "\"v\(run)\""],
                    body: Body(#"<input name="csrf_token" value="csrf-000\#(run)">"#))
                if asked.method == "POST" { return HTTPResponse(status: asked.text.hasSuffix("\(run)") ? 204 : 403) }
                return asked.headers["If-None-Match"] == page.headers["ETag"] ? HTTPResponse(status: 304) : page
            }
        }
        let fixture = try CassetteFixture()
        try fixture.run(.record, api(1)) { client in
            try client.send("/form", ["If-None-Match": client.send("/form").headers["ETag"] ?? ""])
            try client.send("POST /send", [:], "csrf_token=csrf-0001")
        }
        let result = try fixture.refresh(api(2)) { $0.resend = [try RequestPattern(parsing: "POST")] }
        #expect(result.count(.unchanged) == 3, "\(result.text)")
    }

    @Test(arguments: [
        ("DELETE /notes/7", "/notes/7", HTTPResponse(status: 404), Report.Verdict.skipped),
        ("PUT /notes/7", "/notes/7", .json(#"{"n":"new"}"#), .unchanged),
        ("PUT /notes/7", "/notes", .json(#"{"n":"new"}"#), .unchanged),
        ("PUT /notes/7", "/notes/7", .json(#"{"n":1}"#), .changed),
    ])
    func aReadAfterASkippedWriteIsCheckedForShapeOnly(
        write: String, read: String, recorded: HTTPResponse, verdict: Report.Verdict
    ) throws {
        let fixture = try CassetteFixture([
            Interaction(request: request(write), response: HTTPResponse(status: 204)),
            Interaction(request: request(read), response: recorded),
        ])
        let result = try fixture.refresh(FakeAPI { _ in .json(#"{"n":"old"}"#) })
        #expect(result.entries.map(\.verdict) == [.skipped, verdict])
        #expect(!result.wasRewritten)
    }

    @Test(arguments: [
        (HTTPResponse(status: 302, headers: ["Location": "/users/sign_in"]), "302 to a login"),
        (.json(#"{"error":"API key expired"}"#, status: 400), "400 about its credentials"),
        (.json(#"{"data":null,"errors":[{"type":"RATE_LIMITED"}]}"#), "200 with errors and no data"),
        (.json(#"{"errors":[{"message":"Cannot query field me"}]}"#), nil), (HTTPResponse(status: 404), nil),
    ])
    func aRefusalUnderAnOrdinaryStatusReplacesNothing(live: HTTPResponse, words: String?) throws {
        let query: Bytes = #"{"id":"Me","query":"query Me { me }"}"#
        let recording = [
            Interaction(request: try request("POST /graphql", [:], query), response: .json(#"{"data":{"me":1}}"#))
        ]
        let result = try CassetteFixture(recording).refresh(FakeAPI { _ in live })
        #expect(result.entries[0].verdict == (words == nil ? .changed : .unverified))
        #expect(result.wasRewritten == (words == nil))
        let report = try CassetteFixture(recording).run(.record, FakeAPI { _ in live }) {
            try $0.send("POST /graphql", [:], query)
        }
        #expect(report.problems.count == (words == nil ? 0 : 1))
        guard let words else { return }
        #expect(result.text.includes(words))
        #expect(report.problems.joined().includes(words))
    }

    @Test func aCookieThatEchoesTheRequestIsLinkedAndAUserAgentIsSent() throws {
        let api = FakeAPI {
            .json("1", headers: $0.url.query.map { ["Set-Cookie": "session=\($0.slice(from: 2))"] } ?? [:])
        }
        func flow(_ client: Client) throws {
            let cookie = try client.send("/set?v=abcdef0123456789").headers["Set-Cookie"] ?? ""
            try client.send("/me", ["Cookie": cookie])
        }
        let fixture = try CassetteFixture()
        try fixture.run(.record, api, flow: flow)
        #expect(try fixture.run(.check, api, flow: flow).refreshes.first?.count(.unchanged) == 2)
        try CassetteFixture([Interaction(request: request("/a"), response: .json("1"))]).refresh(api)
        #expect(api.requests.last?.headers["User-Agent"] == "cassette")
    }

    @Test func aVariableMayHoldTheSchemeToo() throws {
        let asked = try request("http://localhost/me", ["Authorization": "Bearer REDACTED_AUTHORIZATION"])
        let api = FakeAPI { _ in .json("1") }
        try CassetteFixture([Interaction(request: asked, response: .json("1"))]).refresh(api) {
            $0.secrets = NamedSecrets(environment: ["CASSETTE_SECRET_AUTHORIZATION": "Bearer abc12345678"])
        }
        #expect(api.requests.map { $0.headers["Authorization"] } == ["Bearer abc12345678"])
    }

    @Test func aLongSeriesOfReadsKeepsItsOrder() throws {
        let lines = (0..<1200).map { "GET /\($0)" }
        let fixture = try CassetteFixture(lines.map { try exchange($0, gives: .json("{}")) })
        let api = FakeAPI { _ in .json("{}") }
        try fixture.refresh(api)
        #expect(api.lines == lines)
    }
}
