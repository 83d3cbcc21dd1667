import CassetteCore
import CassetteEngine
import TestSupport
import Testing

private let first = "3f2b8c1e-9d4a-4e7b-8a55-0c6f1d2e3a4b"
private let second = "a81c5e02-77b3-4f19-b6d0-5e9f8c7a6b21"
private let third = "0d9e4f6a-1b2c-4d3e-9f80-7a6b5c4d3e2f"

/// What replay allows a right client must not let a wrong one pass.
@Suite struct WrongClientTests {
    func isMiss(_ failure: String) -> Bool { failure.hasPrefix("No recording") }

    func login(_ name: String) throws -> Interaction {
        try exchange("POST /token", gives: .json(#"{"access_token":"REDACTED_\#(name)"}"#))
    }

    @Test func aWrongHeaderDoesNotRenameWhatTheAPIIssued() throws {
        let order = HTTPResponse.json(#"{"id":"ord_1111aaaa"}"#)
        let client = try CassetteFixture([
            exchange("POST /orders", gives: order), exchange("GET /status", ["X-Order": "ord_1111aaaa"], gives: order),
            exchange("DELETE /orders/ord_1111aaaa", gives: order),
        ]).client()
        try client.send("POST /orders")
        #expect(client.failure("GET /status", ["X-Order": "ord_2222bbbb"]).includes("an earlier response handed out"))
        #expect(isMiss(client.failure("DELETE /orders/ord_2222bbbb")))
    }

    @Test(arguments: [("If-None-Match", "abc123def456", "zzz999zzz999"), ("Api-Version", "2024-06-20", "2025-01-01")])
    func validatorsAndDatesAreNotEchoed(name: String, recorded: String, sent: String) throws {
        let response = HTTPResponse.json(#"{"a":"\#(recorded)"}"#)
        let client = try CassetteFixture(
            [exchange("GET /a", [name: recorded], gives: response)], rules: Rules([.excusingHeaders])
        ).client()
        #expect(try client.send("GET /a", [name: sent]).text == response.text)
    }

    @Test func theRecordedIDMissesOnceTheClientHasMadeItsOwn() throws {
        let client = try CassetteFixture(
            [
                exchange("POST /orders", jsonType, #"{"id":7}"#, gives: .json(#"{"id":7}"#)),
                exchange("DELETE /orders/7", gives: .json("{}")),
            ],
            rules: rules([.ignore: "request.body.id"])
        ).client()
        try client.send("POST /orders", jsonType, #"{"id":8}"#)
        #expect(client.failure("DELETE /orders/7").includes("an earlier request has sent a new one"))
        #expect(client.failure("DELETE /orders/8") == "answered")
    }

    @Test(arguments: ["Bearer REDACTED_A", "REDACTED_B", "Bearer Optional(REDACTED_B)", "Basic REDACTED_B"])
    func aStaleOrGarbledTokenDoesNotGetAnEarlierAnswer(sent: String) throws {
        let client = try CassetteFixture([
            login("A"), exchange("GET /me", ["Authorization": "Bearer REDACTED_A"], gives: .json("1")),
            login("B"), exchange("GET /me", ["Authorization": "Bearer REDACTED_B"], gives: .json("2")),
        ]).client()
        try client.send("POST /token")
        try client.send("GET /me", ["Authorization": "Bearer REDACTED_A"])
        try client.send("POST /token")
        #expect(client.failure("GET /me", ["Authorization": sent]).includes("REDACTED_B"))
        #expect(try client.send("GET /me", ["Authorization": "bearer REDACTED_B"]).text == "2")
    }

    @Test func aTimeMustKeepItsForm() throws {
        let client = try CassetteFixture(
            [exchange("GET /a?t=1767000000", gives: .json("{}"))], rules: rules([.ignore: "request.query.t ~ time"])
        ).client()
        #expect(isMiss(client.failure("GET /a?t=1767000099000")))
        #expect(isMiss(client.failure("GET /a?t=2026-01-01")))
        #expect(client.failure("GET /a?t=1767000099") == "answered")
    }

    @Test func aClockValueFreesNoFixedTimeInItsField() throws {
        let fixture = try CassetteFixture()
        try fixture.run(
            .record, FakeAPI { .json(#"{"for":"\#($0.url.target)"}"#) }, options: { $0.clock = { 1_767_000_001 } }
        ) {
            try $0.send("GET /a?at=1767000001")
            try $0.send("GET /a?at=1500000000")
        }
        let client = try fixture.client { $0.clock = { 1_800_000_000 } }
        #expect(try client.send("GET /a?at=1500000000")["for"] == "/a?at=1500000000")
        #expect(try client.send("GET /a?at=1800000003")["for"] == "/a?at=1800000003")
        #expect(isMiss(client.failure("GET /a?at=1500000001")))
    }

    @Test func learningRefusesWhatTheClientDidNotMakeUp() throws {
        let date: Headers = ["Date": "Mon, 29 Dec 2025 09:20:00 GMT"]
        let client = try CassetteFixture([
            exchange(
                "GET /a",
                gives: .json(#"{"next":"/i?c=Zk3%2B9aQ1xT7%2FbC4mN8%3D","created":1767000000}"#, headers: date)),
            exchange("GET /i?c=Zk3%2B9aQ1xT7%2FbC4mN8%3D", gives: .json("{}")),
            exchange("POST /todos", jsonType, #"{"id":"\#(first)"}"#, gives: .json("{}")),
            exchange("DELETE /todos/\(first)", gives: .json("{}")),
            exchange("GET /sms?to=2025550123", gives: .json("{}", headers: date)),
            exchange("GET /event?at=1767000000", gives: .json("{}", headers: date)),
        ]).client(.learn)
        try client.send("GET /a")
        #expect(client.failure("GET /i?c=Qp7%2B2zL5yU1%2FhD6kR3%3D").includes("look for a fault in the client"))
        try client.send("POST /todos", jsonType, #"{"id":"\#(second)"}"#)
        #expect(isMiss(client.failure("DELETE /todos/\(third)")))
        #expect(isMiss(client.failure("GET /sms?to=3105550199")))
        #expect(client.failure("GET /event?at=1767000900") == "answered")
    }

    @Test func theSOAPActionCountsInAnyCase() throws {
        func type(_ action: String) -> Headers { ["Content-Type": "application/soap+xml; Action=\"\(action)\""] }
        let client = try CassetteFixture([exchange("POST /s", type("Get"), "<a/>", gives: .json("{}"))]).client()
        #expect(isMiss(client.failure("POST /s", type("Delete"), "<a/>")))
    }

    @Test func learningExcusesNoIssuedUUIDThatWasSentBackInCapitals() throws {
        let fixture = try CassetteFixture([
            exchange("POST /orders", gives: .json(#"{"id":"\#(first)"}"#)),
            exchange("GET /orders/\(first.uppercased())", gives: .json("{}")),
        ])
        let client = try fixture.client(.learn)
        try client.send("POST /orders")
        #expect(client.failure("GET /orders/\(second.uppercased())").includes("an earlier response handed out"))
    }

    @Test func aRepeatedRequestIsStillHeldToItsHeadersItsBodyAndItsPlace() throws {
        let key: Headers = ["X-Tenant": "north"]
        let client = try CassetteFixture([
            exchange("GET /count", key, gives: .json("1")), exchange("POST /count", key, gives: .json("{}")),
            exchange("GET /count", key, gives: .json("2")),
        ]).client()
        for _ in 0..<4 { #expect(try client.send("GET /count", key).text == "1") }
        try client.send("POST /count", key)
        for _ in 0..<4 { #expect(try client.send("GET /count", key).text == "2") }
        #expect(isMiss(client.failure("GET /count", ["X-Tenant": "south"])) && isMiss(client.failure("GET /count")))
        #expect(isMiss(client.failure("GET /count", key, "a")) && isMiss(client.failure("DELETE /count", key)))
        client.engine.reset()
        #expect(try client.send("GET /count", key).text == "1")
    }
}

/// A client that does nothing wrong replays, whatever it makes up.
@Suite struct RightClientTests {
    @Test(arguments: [("abcdefghijkABCDE", "kjihgfedcbaEDCBA"), ("xyz", "abc")])
    func stateComesBackAfterALoginPage(recorded: String, sent: String) throws {
        let client = try CassetteFixture([
            exchange("GET /auth?response_type=code&state=\(recorded)", gives: HTTPResponse(status: 200)),
            exchange("POST /login", gives: HTTPResponse(status: 302, headers: ["Location": "/cb?state=\(recorded)"])),
        ]).client()
        try client.send("GET /auth?response_type=code&state=\(sent)")
        #expect(try client.send("POST /login").headers["Location"] == "/cb?state=\(sent)")
    }

    @Test func aMovedExpiryMayBeSentBack() throws {
        let token = HTTPResponse.json(
            #"{"token":"REDACTED_TOKEN","expires_at":1767003600}"#, headers: ["Date": "Mon, 29 Dec 2025 09:20:00 GMT"])
        let client = try CassetteFixture([
            exchange("POST /token", gives: token),
            exchange("POST /use", jsonType, token.body.bytes, gives: .json("{}")),
        ]).client { $0.clock = { 1_767_000_500 } }
        let served = try client.send("POST /token")
        #expect(served["expires_at"] == "1767004100")
        #expect(client.failure("POST /use", jsonType, served.body.bytes) == "answered")
    }

    @Test func aDestinationOnLoopbackMayHaveAnotherPort() throws {
        let client = try CassetteFixture([
            exchange("MOVE /a", ["Destination": "http://127.0.0.1:5001/b"], gives: .json("{}"))
        ]).client()
        #expect(client.failure("MOVE /a", ["Destination": "http://127.0.0.1:5002/c"]).hasPrefix("No recording"))
        #expect(client.failure("MOVE /a", ["Destination": "http://127.0.0.1:5002/b"]) == "answered")
    }

    @Test func anEchoedLineBreakStaysInsideItsEvent() throws {
        let stream = HTTPResponse(
            status: 200, headers: ["Content-Type": "text/event-stream"], body: Body("data: req-12345678\n\n"))
        let client = try CassetteFixture(
            [exchange("GET /s?r=req-12345678", gives: stream)], rules: rules([.ignore: "request.query.r"])
        ).client()
        #expect(try client.send("GET /s?r=a%0A%0Ab").text == "data: a\ndata: \ndata: b\n\n")
    }

    @Test func aSecretInTheReasonPhraseIsRedacted() throws {
        var response = HTTPResponse(status: 401)
        response.reason = "Bad key tk_91aa77bc"
        let redacted = Redaction(
            of: [
                try exchange("GET /a", ["Authorization": "Bearer tk_91aa77bc"], gives: response)
            ], rules: Rules()
        ).interactions
        #expect(redacted[0].response?.reason == "Bad key REDACTED_AUTHORIZATION")
    }
}
