import CassetteCore
import TestSupport
import Testing

/// A refresh that has not checked something says so, and it always ends.
@Suite struct UnverifiedRefreshTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
    }

    func store(_ interactions: [(HTTPRequest, HTTPResponse)], as name: String = "cassettes/a.json") throws {
        let all = interactions.map { Interaction(request: $0, response: $1) }
        try CassetteFile.overwrite(folder[name], with: Cassette(interactions: all))
    }

    func request(_ method: String, _ url: String, _ headers: Headers = [:], _ body: Bytes = "") throws -> HTTPRequest {
        HTTPRequest(method: method, url: try #require(HTTPURL(url)), headers: headers, body: Body(body))
    }

    @Test func readsBehindAnUnsentLoginAreUnverified() throws {
        let origin = try Origin { _ in .json(#"{"token":"live-token-123"}"#) }
        let token = HTTPResponse.json(#"{"token":"REDACTED_TOKEN"}"#)
        try store([
            (request("POST", origin.url + "/graphql", [:], #"{"query":"mutation Login { token }"}"#), token),
            (request("GET", origin.url + "/me", ["Authorization": "Bearer REDACTED_TOKEN"]), token),
        ])
        let result = try folder.cassette("refresh")
        #expect(result.status == 3)
        #expect(
            result.output.includes(
                "comes from POST /graphql#Login, which was skipped; to send it, add --resend 'POST /graphql#Login'"))
        #expect(try folder.cassette("refresh", "--resend", "POST /graphql#Login").status == 0)
    }

    @Test(
        arguments: [("/gone", [], 3), ("/here", [], 1), ("/gone", ["--accept-errors"], 1)]
            as [(String, [String], Int32)])
    func onlyARunOfNothingBut404sIsUnverified(second: String, flags: [String], status: Int32) throws {
        let origin = try Origin { $0.url.path == "/here" ? .json("{}") : HTTPResponse(status: 404) }
        try store([(request("GET", origin.url + "/a"), .json("{}"))])
        try store([(request("GET", origin.url + second), .json("{}"))], as: "cassettes/b.json")
        let before = try folder.read("cassettes/a.json")
        #expect(try folder.start(["refresh"] + flags).wait().status == status)
        #expect(try (folder.read("cassettes/a.json") == before) == (status == 3))
    }

    @Test(
        arguments: [("", 0), (": ping\n\n", 0), ("data: 1\n\n", 3)] as [(Bytes, Int32)],
        [": ping\n\n", ":\n", "event: ping\ndata: {}\n\n", "data: ping\n\n", "data:\n\n"] as [Bytes])
    func aStreamOfKeepAlivesEnds(recorded: (body: Bytes, status: Int32), keepAlive: Bytes) throws {
        let origin = try Origin(raw: { _, wire in
            wire.write("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n")
            for _ in 0..<2400 {
                guard wire.write(keepAlive) else { return false }
                sleep(milliseconds: 50)
            }
            // A refresh that were still reading would report this event.
            wire.write("event: late\ndata: {}\n\n")
            return false
        })
        let response = HTTPResponse(
            status: 200, headers: ["Content-Type": "text/event-stream"], body: Body(recorded.body))
        try store([(request("GET", origin.url), response)])
        let result = try folder.cassette("refresh", "--timeout", "3", "--fail-on", "values")
        #expect(result.status == recorded.status, "\(result.output)")
    }

    @Test func learningSaysWhatItDidNotAskTwice() throws {
        let origin = try Origin { _ in .json("{}") }
        try store([(request("POST", origin.url), .json("{}"))])
        let result = try folder.cassette("refresh", "--learn", "--resend", "POST")
        #expect(result.errors.includes("--learn did not learn from 1 request"))
        #expect(origin.requests.count == 1)
    }

    @Test func theHintForASignedRequestNamesTheCommand() throws {
        let origin = try Origin { _ in .json("{}") }
        try store([(request("PUT", origin.url + "/a", ["X-Signature": "REDACTED_SIGNATURE"]), .json("{}"))])
        #expect(
            try folder.cassette("refresh").output.includes(
                "cassette replay --refresh --resend 'PUT /a' FILE -- COMMAND"))
    }
}
