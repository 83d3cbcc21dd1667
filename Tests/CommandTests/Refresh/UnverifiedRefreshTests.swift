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

    @Test(
        arguments: [([], 3), (["--skip", "POST /search"], 0), (["--resend", "POST /search"], 0)] as [([String], Int32)])
    func aCassetteOfWhichNothingWasCheckedFailsItsFolder(flags: [String], status: Int32) throws {
        let origin = try Origin { _ in .json("{}") }
        try store([(request("GET", origin.url + "/health"), .json("{}"))])
        try store([(request("POST", origin.url + "/search"), .json("{}"))], as: "cassettes/b.json")
        try store([(request("GET", origin.url + "/down"), HTTPResponse(status: 503))], as: "cassettes/c.json")
        let result = try folder.start(["refresh"] + flags).wait()
        #expect(result.status == status)
        #expect(result.errors.includes("cassettes/b.json: nothing was verified") == (status == 3))
    }

    @Test func aMaintenancePageIsAnOutageAcrossCassettes() throws {
        let page = HTTPResponse(status: 200, headers: ["Content-Type": "text/html"], body: Body("<h1>Back soon</h1>"))
        let origin = try Origin { _ in page }
        for name in ["a", "b"] {
            try store([(request("GET", origin.url + "/" + name), .json("{}"))], as: "cassettes/\(name).json")
        }
        let result = try folder.cassette("refresh")
        #expect(result.status == 3 && result.output.includes("2 unverified; checked 0 of 2"))
    }

    @Test(
        arguments: [
            ("application/connect+json", "\0\0\0\0\u{7}{\"a\":1}"), ("application/json", "{\"a\":1}\n"),
            ("multipart/mixed; boundary=b", "\r\n--b\r\nContent-Type: application/json\r\n\r\n{\"a\":1}"),
        ] as [(String, Bytes)])
    func aStreamOfAnyKindIsLeft(type: String, piece: Bytes) throws {
        let origin = try Origin(raw: { _, wire in
            wire.write("HTTP/1.1 200 OK\r\nContent-Type: \(type)\r\nConnection: close\r\n\r\n")
            for _ in 0..<2400 where wire.write(piece) { sleep(milliseconds: 50) }
            return false
        })
        let response = HTTPResponse(
            status: 200, headers: ["Content-Type": type], body: Body(Bytes(joining: [piece, piece])))
        var recorded = Interaction(request: try request("GET", origin.url), response: response)
        recorded.isOpen = true
        try CassetteFile.overwrite(folder["a.json"], with: Cassette(interactions: [recorded]))
        #expect(try folder.cassette("refresh", "a.json").output.includes("1 unchanged"))
    }

    /// There are more watches than a host gets requests at a time.
    @Test(arguments: [(["--resend", "PUT"], "4 unchanged"), ([], "4 skipped")])
    func aLaterWriteIsSentWhileWatchesAreOpen(flags: [String], counts: String) throws {
        let writes = Locked(0)
        let origin = try Origin(raw: { request, wire in
            guard request.method == "GET" else {
                writes.signal { $0 += 1 }
                return wire.write(HTTPResponse.json("{}").wire())
            }
            let before = writes.withLock { $0 }
            wire.write("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\ndata: ready\n\n")
            if writes.wait(milliseconds: 120_000, until: { $0 > before }) { wire.write("data: changed\n\n") }
            return false
        })
        defer { writes.signal { $0 += 1 } }
        var events = (["data: ready\n\n", "data: changed\n\n"] as [Bytes]).map {
            Body.Chunk(milliseconds: 0, bytes: $0)
        }
        events[1].awaited = AwaitedRequest(name: "PUT /a", number: 1)
        let stream = HTTPResponse(
            status: 200, headers: ["Content-Type": "text/event-stream"], body: Body(chunks: events))
        let watches = try (1...3).map { (try request("GET", origin.url + "/watch/\($0)"), stream) }
        try store(watches + [(request("PUT", origin.url + "/a"), .json("{}"))])
        let result = try folder.start(["refresh"] + flags).wait()
        #expect(result.output.includes(counts), "\(result.output)")
    }
}
