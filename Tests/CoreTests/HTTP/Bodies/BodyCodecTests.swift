import CassetteCore
import CassetteDrift
import TestSupport
import Testing

@Suite struct BodyCodecTests {
    static let eventHeaders: Headers = ["Content-Type": "text/event-stream"]

    func interaction(_ body: Bytes, headers: Headers = eventHeaders) throws -> Interaction {
        Interaction(request: try request("/a"), response: HTTPResponse(status: 200, headers: headers, body: Body(body)))
    }

    @Test func redactingAnEventOfSeveralLinesLeavesItsOtherBytes() throws {
        func event(_ token: String) -> Bytes {
            "data: {\r\nid: 7\r\ndata:   \"access_token\": \"\(token)\"\r\ndata: }\r\n\r\n"
        }
        let redacted = Redaction(of: [try interaction(event("abcdefgh12345678"))], rules: Rules()).interactions
        #expect(redacted.map(\.response?.body.bytes) == [event("REDACTED_ACCESS_TOKEN")])
    }

    @Test func theNameOfAnEventCountsInMatching() throws {
        let recorded = try request("POST /a", Self.eventHeaders, "event: add\ndata: 1\n\n")
        let client = try CassetteFixture([Interaction(request: recorded, response: .json("{}"))]).client()
        #expect(client.failure("POST /a", Self.eventHeaders, "event: remove\ndata: 1\n\n").hasPrefix("No recording"))
        #expect(client.failure("POST /a", Self.eventHeaders, "event: add\ndata: 1\n\n") == "answered")
    }

    @Test(
        arguments: [(eventHeaders, "event: a\n\n", "event: a\ndata: x\n\n"), ([:], "token", "dG9rZW4=")]
            as [(Headers, Bytes, Bytes)])
    func otherTextIsOnlyAChangeOfValues(headers: Headers, old: Bytes, new: Bytes) throws {
        let comparison = try Comparison(
            old: interaction(old, headers: headers), new: interaction(new, headers: headers), rules: Rules())
        #expect(comparison.differences.map(\.severity) == [.values])
    }
}
