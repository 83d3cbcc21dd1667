import CassetteCore
import CassetteInterchange
import TestSupport
import Testing

@Suite struct HARExportTests {
    private func exported(_ interactions: Interaction...) -> Bytes {
        HARExport.text(of: Cassette(interactions: interactions), toolVersion: "1.2.3")
    }

    private func post(_ body: Bytes, _ headers: Headers = [:]) throws -> HTTPRequest {
        let url = try #require(HTTPURL("https://api.example.com/a?dish=pea%20soup"))
        return HTTPRequest(method: "POST", url: url, headers: headers, body: Body(body))
    }

    @Test(arguments: [#"{"price":1.50, "a":"\u00e9"}"#, "crêpe\r\n", Bytes([0xFF, 0, 0xFE]), "/wD+"] as [Bytes])
    func bodiesComeBackByteForByte(body: Bytes) throws {
        let response = HTTPResponse(status: 201, body: Body(body))
        let back = try importing(exported(Interaction(request: post(body), response: response))).interactions
        #expect(back.map(\.request.body.bytes) == [body])
        #expect(back.map(\.response?.body.bytes) == [body])
    }

    @Test func whatHARHasNoFieldForComesBackToo() throws {
        let lost = Interaction(request: try post("a"), response: nil, error: .timeout, isPinned: true, note: "Slow.")
        let back = try #require(try importing(exported(lost)).interactions.first)
        #expect(back.error == .timeout)
        #expect(back.isPinned)
        #expect(back.note == "Slow.")
    }

    @Test func otherToolsFindTheQueryAndTheCookiesAsLists() throws {
        let interaction = Interaction(request: try post("", ["Cookie": "theme=dark"]), response: .json("{}"))
        let log = try #require(JSONValue(container: exported(interaction))?["log"])
        let request = try #require(log["entries"]?.elements.first?["request"])
        func pairs(_ key: String) -> [String]? {
            request[key]?.elements.map { "\($0["name"]?.string ?? "")=\($0["value"]?.string ?? "")" }
        }
        #expect(log["creator"]?["version"]?.string == "1.2.3")
        #expect(pairs("queryString") == ["dish=pea soup"])
        #expect(pairs("cookies") == ["theme=dark"])
    }
}
