import CassetteCore
import TestSupport
import Testing

/// A wrapped command that sends cassette nothing has probably talked to the live API.
@Suite struct BypassedRunTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
        try folder.writeEchoes(["http://shop.test/a"])
    }

    private func run(_ words: [String], script: String) throws -> Child.Result {
        try folder.start(words + ["c.json", "--", "sh", "-c", script]).wait()
    }

    @Test(arguments: [
        (["replay"], 1), (["replay", "--no-isolate"], 1), (["replay", "--learn"], 1), (["replay", "--refresh"], 1),
        (["record"], 3), (["record", "--missing"], 3),
    ])
    func itFailsAndTheCassetteStays(words: [String], status: Int) throws {
        let before = try folder.read("c.json")
        let result = try run(words, script: #"curl -fs "$CASSETTE_URL/_cassette/health""#)
        #expect(Int(result.status) == status)
        #expect(result.errors.includes("error: no request reached cassette; if the client sent a request, it ignored"))
        #expect(try folder.read("c.json") == before)
        #expect(!folder.has("c.json.partial"))
    }

    @Test func aReplayWithNothingToPlayPasses() throws {
        try folder.writeEchoes([])
        #expect(try run(["replay"], script: "true").status == 0)
    }

    @Test func theCommandsOwnFailureWins() throws {
        #expect(try run(["replay"], script: "exit 9").status == 9)
    }

    @Test(arguments: [
        "curl -s http://shop.test/a", "curl -s http://ads.test/; true", "curl -s https://ads.test/; true",
        #"curl -s http://shop.test/a; curl -s -X POST "$CASSETTE_URL/_cassette/reset""#,
    ])
    func anyRequestCounts(script: String) throws {
        let result = try run(["replay", "--block", "ads.test"], script: script)
        #expect(result.status == 0, "\(result.errors)")
    }

    @Test(arguments: [([], true), (["--rewrite-urls"], true), (["--no-rewrite-urls"], false)])
    func linksStayOnTheBaseURLUnlessThatIsTurnedOff(flags: [String], isRewritten: Bool) throws {
        try folder.writeEchoes(["http://shop.test/=http://shop.test/b"])
        let result = try run(["replay"] + flags, script: #"curl -s "$CASSETTE_URL/=http://shop.test/b""#)
        #expect(result.output.includes("shop.test") != isRewritten)
        #expect(result.status == 0)
    }

    @Test(arguments: [("replay", "-s", 1), ("replay", "-sp", 1), ("record", "-s", 3)])
    func whatIsPassedThroughDoesNotCount(command: String, curlFlags: String, status: Int) throws {
        let health = try Origin.echoingPaths()
        let result = try run([command, "--pass-through", "127.0.0.1"], script: "curl \(curlFlags) \(health.url)/up")
        #expect(result.output == #"["/up"]"#)
        #expect(Int(result.status) == status)
        #expect(result.errors.includes("no request reached cassette, except those that were passed through"))
    }
}
