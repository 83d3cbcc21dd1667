import CassetteCore
import TestSupport
import Testing

/// Checks that problems which do not stop a recording are reported, each with its real cause.
@Suite struct TrafficWarningTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
        try folder.writeEchoes([])
    }

    @Test func anEncodedRequestBodyIsNamedInRecordingAndInLint() throws {
        let origin = try Origin.echoingPaths()
        let script =
            "echo password=hunter22 | gzip | curl -s \(origin.url) -H 'Content-Encoding: compress' --data-binary @-"
        let words = "a request body with Content-Encoding compress was stored as it came, and not scanned for secrets"
        #expect(try folder.cassette("record", "c.json", "--", "sh", "-c", script).errors.includes("warning: " + words))
        let lint = try folder.cassette("lint", "c.json")
        #expect(lint.status == 0, "\(lint.errors)")
        #expect(lint.errors.includes("warning: c.json: " + words), "\(lint.errors)")
    }

    @Test func aResponseThatIsRefusedIsTheReasonForNotWriting() throws {
        let origin = try Origin.echoingPaths()
        let script = "curl -s \(origin.url)/a \(origin.url)/far-too-long; true"
        let result = try folder.cassette("record", "c.json", "--max-body", "10", "--", "sh", "-c", script)
        #expect(result.status == 3)
        #expect(result.errors.includes("a request could not be recorded, so c.json was not written"))
        #expect(try folder.outcomes().isEmpty)
        #expect(try folder.outcomes(in: "c.json.partial") == ["GET /a 200"])
    }

    @Test(arguments: [false, true]) func aHostWhoseTunnelsAllStayEmptyGetsAHint(asksLater: Bool) throws {
        let closed = try RawConnection.bound()
        let url = "https://localhost:\(closed.port)/a"
        try folder.writeEchoes([url])
        let pinned = "curl -s --pinnedpubkey sha256//\(String(repeating: "A", count: 43))= \(url); "
        let result = try folder.cassette(
            "replay", "c.json", "--", "sh", "-c", pinned + (asksLater ? "curl -s \(url)" : "true"))
        let hint =
            "HTTPS to localhost and sent no request. If it pins certificates, use --target or --pass-through localhost"
        #expect(result.status == (asksLater ? 0 : 1), "\(result.errors)")
        #expect(result.errors.includes(hint) != asksLater, "\(result.errors)")
        withExtendedLifetime(closed) {}
    }

    @Test(arguments: ["http", "https"]) func aPassThroughThatFailsIsExplained(scheme: String) throws {
        let closed = try RawConnection.bound()
        let script = "curl -s \(scheme)://127.0.0.1:\(closed.port); true"
        let result = try folder.cassette("replay", "c.json", "--pass-through", "127.0.0.1", "--", "sh", "-c", script)
        #expect(result.status == 0)
        #expect(result.errors.includes("could not pass through: cannot reach 127.0.0.1:\(closed.port)"))
        withExtendedLifetime(closed) {}
    }

    @Test(arguments: ["127.0.0.1", "/ws"]) func aBlockedWebSocketIsNoMiss(pattern: String) throws {
        let origin = try Origin.echoingPaths()
        let script = "curl -s \(origin.url)/ws -H 'Upgrade: websocket' -H 'Connection: Upgrade'; echo $?"
        let result = try folder.cassette("replay", "c.json", "--block", pattern, "--", "sh", "-c", script)
        #expect(result.status == 0, "\(result.errors)")
        #expect(result.output == "56\n", "\(result.errors)")
        #expect(result.errors.isEmpty, "\(result.errors)")
    }

    @Test(
        arguments: [
            ([503], [], "/0 got 503, which looks like an outage"), ([200, 429], [], "/1 got 429"),
            ([503], ["--accept-errors"], nil), ([404], [], nil),
        ] as [([Int], [String], String?)])
    func aFirstRecordingOfAnOutageIsStoredWithAWarning(statuses: [Int], flags: [String], words: String?) throws {
        let origin = try Origin { .json("{}", status: statuses[Int($0.url.path.string.dropFirst()) ?? 0]) }
        let arguments = ["record", "new.json"] + statuses.indices.map { "\(origin.url)/\($0)" } + flags
        let first = try folder.start(arguments).wait()
        #expect(first.status == 0)
        #expect(first.errors.includes(words ?? "warning") == (words != nil), "\(first.errors)")
        #expect(try folder.outcomes(in: "new.json").count == statuses.count)
        #expect(try !folder.start(arguments).wait().errors.includes("warning"))
    }

    @Test func aRefusalThatTheClientOvercomesIsNoOutage() throws {
        let origin = try Origin { .json("{}", status: $0.headers["X-Try"] == nil ? 503 : 200) }
        let script = "curl -s \(origin.url)/a; curl -s \(origin.url)/a -H 'X-Try: 2'"
        let result = try folder.cassette("record", "new.json", "--", "sh", "-c", script)
        #expect(result.status == 0 && !result.errors.includes("outage"), "\(result.errors)")
    }

    @Test func oneWebPageForEveryRouteIsAnOutage() throws {
        let page = HTTPResponse(status: 200, headers: ["Content-Type": "text/html"], body: Body("<p>Back soon</p>"))
        let origin = try Origin { _ in page }
        let result = try folder.cassette("record", "new.json", origin.url + "/coins", origin.url + "/orders")
        #expect(result.errors.includes("every request to \(origin.url) got the same web page"), "\(result.errors)")
    }
}
