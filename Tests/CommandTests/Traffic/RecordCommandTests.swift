import CassetteCore
import TestSupport
import Testing

@Suite struct RecordCommandTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
    }

    @Test(arguments: ["proxy", "https proxy", "base URL"])
    func whatCurlRecordsFromNginxReplaysByteForByte(way: String) throws {
        let nginx = try Nginx()
        var random = SeededRandom(seed: 1)
        let files: [(String, Bytes)] = [
            ("coins.json", "{ \"z\":12345678901234567890123,\n\t\"a\" : 3.10 }\n"), ("notes.txt", "één\r\ntwee"),
            ("small.bin", Bytes([0xFF, 0x3D, 0x00, 0x26, 0xFE])), ("large.bin", Bytes(random.bytes(300_000))),
        ]
        for (name, content) in files { try nginx.put(name, content) }
        let base = way == "proxy" ? nginx.url : way == "base URL" ? "$CASSETTE_URL" : nginx.secureURL
        let command = [
            "--", "sh", "-c", "curl -fsS --compressed " + files.map { "\(base)/\($0.0)" }.joined(separator: " "),
        ]
        let target = way == "base URL" ? ["--target", nginx.secureURL] : []

        let live = try folder.start(["record", "c.json", "--cacert", nginx.certificate] + target + command).wait()
        #expect(live.status == 0, "\(live.errors)")
        #expect(live.errors.includes("recorded 4 interactions in c.json"), "\(live.errors)")
        #expect(live.bytes == Bytes(joining: files.map(\.1)))
        nginx.stop()
        #expect(nginx.log == files.map { "\(way == "proxy" ? "HTTP/1.1" : "HTTP/2.0") GET /\($0.0) 200 gzip" })

        let replayed = try folder.start(["replay", "c.json", "--strict"] + command).wait()
        #expect(replayed.status == 0, "\(replayed.errors)")
        #expect(replayed.bytes == live.bytes, "\(replayed.errors)")
        #expect(!folder.has("c.json.partial"))
    }

    @Test func anUnchangedAPILeavesTheFileAloneAndOneChangedFieldIsOneLine() throws {
        let nginx = try Nginx(locations: "etag off; add_header X-Request-Id $request_id;")
        try nginx.put("a.json", #"{"symbol":"BTC","price":64000.10,"tags":["a","b"]}"#)
        func record() throws {
            #expect(try folder.cassette("record", "c.json", "--", "curl", "-fs", nginx.url + "/a.json").status == 0)
        }
        func inode() -> ino_t {
            var status = stat()
            stat(folder["c.json"], &status)
            return status.st_ino
        }
        try record()
        try folder.git("init")
        try folder.git("add", "c.json")
        let before = inode()
        try record()
        #expect(inode() == before)

        try nginx.put("a.json", #"{"symbol":"BTC","price":65000.25,"tags":["a","b"]}"#)
        try record()
        #expect(try folder.git("diff", "--numstat").output == "1\t1\tc.json\n")
        #expect(try folder.git("diff").output.includes("+          \"price\": 65000.25,"))
    }

    @Test(arguments: [SIGINT, SIGTERM]) func withNoCommandItRunsUntilASignalAndSaves(signal: Int32) throws {
        let origin = try Origin.echoingPaths()
        let recorder = try ListeningCommand("record", "c.json", "--target", origin.url, in: folder)
        #expect(try recorder.get("/a") == #"["/a"]"#)
        #expect(try recorder.get(origin.url + "/b") == #"["/b"]"#)
        let result = try recorder.stop(signal)
        #expect(result.status == 0)
        #expect(result.output == "listening on http://127.0.0.1:\(recorder.port)\n")
        #expect(try folder.outcomes() == ["GET /a 200", "GET /b 200"])
    }

    @Test func eachRedirectHopIsAnInteractionAndTheClientStaysOnTheBaseURL() throws {
        let origin = try Origin {
            $0.url.path == "/a"
                ? HTTPResponse(status: 307, headers: ["Location": $0.url.origin + "/b"])
                : .json("[\"\($0.body.bytes)\"]")
        }
        let command = ["--", "sh", "-c", #"curl --noproxy '*' -fsSL -d x=1 "$CASSETTE_URL/a""#]
        #expect(try folder.start(["record", "c.json", "--target", origin.url] + command).wait().output == #"["x=1"]"#)
        #expect(try folder.outcomes() == ["POST /a 307", "POST /b 200"])
        #expect(try folder.start(["replay", "c.json"] + command).wait().output == #"["x=1"]"#)
        #expect(origin.requests.count == 2)
    }

    @Test func theProxyDropsWhatWasNotRequestedUnlessItOnlyAddsWhatIsMissing() throws {
        let origin = try Origin.echoingPaths()
        try folder.writeEchoes([origin.url + "/a", origin.url + "/b"])
        try folder.cassette("record", "c.json", "--missing", "--", "curl", "-s", origin.url + "/a", origin.url + "/c")
        #expect(try folder.outcomes() == ["GET /a 200", "GET /b 200", "GET /c 200"])
        #expect(origin.requests.map(\.url.path) == ["/c"])
        try folder.cassette("record", "c.json", "--", "curl", "-s", origin.url + "/b")
        #expect(try folder.outcomes() == ["GET /b 200"])
    }

    @Test func plainURLsUpdateAndAppend() throws {
        let other = try Origin.echoingPaths()
        let origin = try Origin {
            $0.url.path == "/old"
                ? HTTPResponse(status: 302, headers: ["Location": other.url + "/new"]) : .json("{}", status: 201)
        }
        let first = try folder.cassette("record", "c.json", origin.url + "/old", "-H", "X-Api-Key: k_91aa77bc")
        #expect(first.status == 0)
        #expect(first.output == "302 GET \(origin.url)/old\n200 GET \(other.url)/new\n")
        #expect(origin.requests[0].headers["X-Api-Key"] == "k_91aa77bc")
        #expect(other.requests[0].headers["X-Api-Key"] == nil)
        try folder.write("body.json", #"{"qty":2}"#)
        try folder.cassette("record", "c.json", origin.url + "/a", "-d", "@body.json")
        let last = try folder.cassette(
            "record", "c.json", origin.url + "/a?api_key=k_91aa77bc", "-X", "put", "-d", "a=1", "-d", "b=2")
        #expect(
            try folder.outcomes() == [
                "GET /old 302", "GET /new 200", "POST /a 201", "PUT /a?api_key=REDACTED_API_KEY 201",
            ])
        #expect(
            origin.requests.suffix(2).map { "\($0.headers.mediaType ?? "") \($0.body.bytes)" } == [
                #"application/json {"qty":2}"#, "application/x-www-form-urlencoded a=1&b=2",
            ])
        #expect(try !(folder.read("c.json") + last.output + last.errors).includes("k_91aa77bc"))
    }

    @Test func ruleFlagsAreSavedSoThatReplayNeedsNone() throws {
        let origin = try Origin.echoingPaths()
        try folder.cassette("record", "c.json", "--ignore", "request.query.ts", origin.url + "/a?ts=1")
        #expect(
            try folder.cassette("replay", "c.json", "--", "curl", "-fs", origin.url + "/a?ts=2").output == #"["/a"]"#)
    }

    @Test func aFailedCommandLeavesTheCassetteAndAPartialFileThatReplays() throws {
        let origin = try Origin.echoingPaths()
        try folder.writeEchoes([origin.url + "/old"])
        let before = try folder.read("c.json")
        let result = try folder.cassette("record", "c.json", "--", "sh", "-c", "curl -s \(origin.url)/new; exit 7")
        #expect(result.status == 7)
        #expect(result.errors.includes("c.json.partial"))
        #expect(try folder.read("c.json") == before)
        #expect(
            try folder.cassette("replay", "c.json.partial", "--", "curl", "-fs", origin.url + "/new").output
                == #"["/new"]"#)
    }

    @Test func aRunThatCapturedNothingWritesNothing() throws {
        let result = try folder.cassette("record", "c.json", "--", "true")
        #expect(result.status == 3)
        #expect(result.errors.includes("nothing was recorded"))
        #expect(!folder.has("c.json"))
        #expect(result.errors.includes("ignored the proxy variables"))

        let origin = try Origin { _ in .json("[" + String(repeating: " ", count: 2000) + "]") }
        let refused = try folder.cassette("record", "c.json", "--max-body", "1000", origin.url)
        #expect(refused.errors.includes("cannot record GET"))
        #expect(!refused.errors.includes("ignored the proxy variables"))
    }

    @Test func theUsersProxyIsUsedButNotWhenItIsThisOne() throws {
        let origin = try Origin.echoingPaths()
        let proxy = try Origin { _ in .json("[\"by proxy\"]") }
        let through = try folder.cassette(
            "record", "c.json", "--", "curl", "-s", origin.url + "/a", environment: ["http_proxy": proxy.url])
        #expect(through.output == #"["by proxy"]"#)

        let held = try RawConnection.bound()
        let own = ["http_proxy": "http://127.0.0.1:\(held.port)"]
        let direct = try folder.cassette(
            "record", "c.json", "--port", "\(held.port)", "--", "curl", "-s", origin.url + "/a", environment: own)
        #expect(direct.output == #"["/a"]"#, "\(direct.errors)")
        withExtendedLifetime(held) {}
    }
}
