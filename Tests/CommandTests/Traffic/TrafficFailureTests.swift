import CassetteCore
import TestSupport
import Testing

@Suite struct TrafficFailureTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
    }

    private func expect(
        _ result: Child.Result, _ status: Int32, once words: String, at place: SourceLocation = #_sourceLocation
    ) {
        #expect(result.status == status, "\(result.errors)", sourceLocation: place)
        #expect(
            result.errors.split(separator: "\n").count { $0.contains(words) } == 1, "\(result.errors)",
            sourceLocation: place)
    }

    @Test(
        arguments: ["record", "replay"],
        ["{\n  \"cassette\": 1,\n<<<<<<< HEAD\n", "{\n  \"cassette\": 1,\n  \"interactions\": ["])
    func aBrokenCassetteIsNamedAndLeftAlone(command: String, text: String) throws {
        try folder.write("c.json", Bytes(text))
        expect(try folder.cassette(command, "c.json", "--", "touch", "ran"), 2, once: "c.json:3:")
        #expect(try folder.read("c.json") == text)
        #expect(!folder.has("ran"))
    }

    @Test(arguments: ["record", "replay"]) func aTakenPort(command: String) throws {
        let taken = try Origin.echoingPaths()
        try folder.writeEchoes([])
        let result = try folder.cassette(command, "c.json", "--port", "\(taken.port)")
        expect(
            result, 2, once: "cannot listen on 127.0.0.1:\(taken.port): Address already in use; choose another --port")
        taken.stop()
    }

    @Test(arguments: [[], ["--", "curl", "-s"]]) func anUnreachableOriginLosesNothing(client: [String]) throws {
        let closed = try RawConnection.bound()
        let url = "http://127.0.0.1:\(closed.port)/a"
        try folder.writeEchoes([url])
        let before = try folder.read("c.json")
        expect(
            try folder.start(["record", "c.json"] + client + [url]).wait(), 3,
            once: "cannot reach 127.0.0.1:\(closed.port)")
        #expect(try folder.read("c.json") == before)
        #expect(!folder.has("c.json.partial"))
        withExtendedLifetime(closed) {}
    }

    @Test func anUnwritableFolderShowsBeforeAnythingIsSent() throws {
        let origin = try Origin.echoingPaths()
        try folder.write("file", "")
        expect(try folder.cassette("record", "file/c.json", origin.url), 3, once: "cannot write file/c.json")
        #expect(origin.requests.isEmpty)
    }

    @Test func anOriginThatIsNotTrustedNamesCacert() throws {
        let nginx = try Nginx()
        expect(try folder.cassette("record", "c.json", nginx.secureURL), 3, once: "--cacert FILE")
        #expect(!folder.has("c.json"))
        #expect(try folder.cassette("record", "c.json", "--insecure", nginx.secureURL).status == 0)
    }

    @Test func anOriginThatStaysSilentIsStoredAsATimeoutBesideWhatAnswered() throws {
        let origin = try Origin(raw: { request, wire in
            request.url.path == "/slow" || wire.write(HTTPResponse.json("[]").wire())
        })
        let result = try folder.cassette("record", "c.json", "--timeout", "5", origin.url + "/ok", origin.url + "/slow")
        expect(result, 3, once: "was silent for the limit of 5 s")
        #expect(try folder.outcomes() == ["GET /ok 200", "GET /slow timeout"])
    }

    @Test func aFullDiskKeepsTheOldCassetteAndTheClientsAnswers() throws {
        let origin = try Origin { _ in .json("[\"\(String(repeating: "x", count: 100_000))\"]") }
        try folder.writeEchoes([origin.url + "/a"])
        let before = try folder.read("c.json")
        // A limit on the size of files fails a write part-way, as a full disk does.
        let limited = ["sh", "-c", "ulimit -f 16 && exec \"$@\"", "sh", Child.cassette, "record", "c.json"]
        let recorder = try ListeningCommand(Child(limited, in: folder.path))
        #expect(try recorder.get(origin.url + "/a")?.count == 100_004)
        expect(try recorder.stop(), 3, once: "cannot write c.json: File too large")
        #expect(try folder.read("c.json") == before)
        #expect(try Child.run(["ls", "-A"], in: folder.path).output == "c.json\n")
    }

    @Test(arguments: [
        (["record"], "FILE"), (["record", "c.json", "api.test/a"], "'api.test/a' is not a URL"),
        (["record", "c.json", "--target", "api.test"], "--target"),
        (["record", "c.json", "--port", "70000"], "--port"),
        (["record", "c.json", "-X", "PUT"], "-X goes with a URL"),
        (["record", "c.json", "URL", "--", "true"], "URLs or a command"),
        (["record", "c.json", "URL", "-H", "Broken"], "Name: value"), (["record", "URL"], "the cassette comes first"),
        (["record", "c.json", "--", "no-such-program"], "cannot run no-such-program"),
        (["replay", "absent.json"], "cannot read absent.json"), (["replay", "c.json", "--refresh=maybe"], "--refresh"),
    ])
    func badUsageIsStatus2(arguments: [String], words: String) throws {
        let origin = try Origin.echoingPaths()
        try folder.writeEchoes([])
        let result = try folder.start(arguments.map { $0 == "URL" ? origin.url : $0 }).wait()
        #expect(result.status == 2, "\(result.errors)")
        #expect(result.errors.includes(words), "\(result.errors)")
        #expect(result.output.isEmpty, "\(result.errors)")
        #expect(origin.requests.isEmpty)
    }
}
