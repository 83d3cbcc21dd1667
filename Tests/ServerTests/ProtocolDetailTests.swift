import CassetteCore
import TestSupport
import Testing

@Suite struct ProtocolDetailTests {
    @Test func decodingRemovesOnlyTheDigestsOfTheCodedBytes() throws {
        let headers: Headers = [
            "Content-Encoding": "gzip", "Content-MD5": "a", "X-Commit-Sha1": "b", "Docker-Content-Digest": "c",
        ]
        let origin = try Origin { _ in HTTPResponse(status: 200, headers: headers, body: Body(DecodingTests.gzip)) }
        let got = try #require(ResponseCollector().fetch(origin.url).head).headers
        #expect([got["Content-MD5"], got["X-Commit-Sha1"], got["Docker-Content-Digest"]] == [nil, "b", "c"])
    }

    @Test(arguments: ["cassette-plain.__Host-a=1", "__Host-a=1; cassette-plain.__Host-a=1"])
    func aPrefixedCookieComesBackFromAClientThatKeepsOnlyPlainOnes(sent: String) throws {
        let origin = try Origin { _ in HTTPResponse(status: 200, headers: ["Set-Cookie": "__Host-a=1; Secure; Path=/"])
        }
        let served = try ServerFixture(recording: origin.url)
        let given = try served.ask("GET /a", ["Cookie: " + sent]).headers.values("Set-Cookie")
        #expect(given == ["__Host-a=1; Secure; Path=/", "cassette-plain.__Host-a=1; Path=/"])
        #expect(origin.requests.first?.headers["Cookie"] == "__Host-a=1")
    }
}
