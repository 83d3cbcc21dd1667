import CassetteCore
import TestSupport
import Testing

@Suite struct RefreshCommandTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
    }

    @discardableResult
    func store(_ name: String, url: String, headers: Headers = [:], json: String) throws -> String {
        let request = HTTPRequest(url: try #require(HTTPURL(url)), headers: headers)
        try CassetteFile.overwrite(
            folder[name], with: Cassette(interactions: [Interaction(request: request, response: .json(json))]))
        return try folder.read(name)
    }

    @Test(
        arguments: [
            (#"{"price":5}"#, [], 0, false), (#"{"price":6}"#, [], 0, true), (#"{"price":6}"#, ["--check"], 0, false),
            (#"{"price":6}"#, ["--keep-values"], 0, false), (#"{"price":6}"#, ["--fail-on", "values"], 1, true),
            (#"{"price":6}"#, ["--ignore", "response.body.price", "--fail-on=values"], 0, false),
            (#"{"price":5,"tax":1}"#, [], 0, true),
            (#"{"price":5,"tax":1}"#, ["--fail-on", "additive", "--check"], 1, false),
            (#"{"price":"5"}"#, [], 1, true), (#"{"price":"5"}"#, ["--check"], 1, false),
            (#"{"price":"5"}"#, ["--fail-on", "never"], 0, true),
        ] as [(String, [String], Int32, Bool)])
    func driftDecidesTheStatusAndTheFile(live: String, flags: [String], status: Int32, rewrites: Bool) throws {
        let origin = try Origin { _ in .json(live) }
        let before = try store("cassettes/a.json", url: origin.url + "/a", json: #"{"price":5}"#)
        let result = try folder.start(["refresh"] + flags).wait()
        #expect(result.status == status, "\(result.output)\(result.errors)")
        #expect(try (folder.read("cassettes/a.json") != before) == rewrites)
        #expect(origin.requests.count == 1)
    }

    @Test(arguments: [401, 429, 503, 0]) func anOutageOrAnExpiredTokenExits3AndKeepsTheFile(status: Int) throws {
        let origin = try Origin { _ in HTTPResponse(status: status) }
        let before = try store(
            "a.json", url: origin.url, headers: ["Authorization": "Bearer REDACTED_TOKEN"], json: "{}")
        if status == 0 { origin.stop() }
        let result = try folder.cassette("refresh", "a.json", environment: ["CASSETTE_SECRET_TOKEN": "expired-token"])
        #expect(result.status == 3)
        #expect(result.output.includes("1 unverified"))
        #expect(origin.requests.map { $0.headers["Authorization"] } == (status == 0 ? [] : ["Bearer expired-token"]))
        #expect(try folder.read("a.json") == before)
        #expect(!(result.output + result.errors).includes("expired-token"))
    }

    @Test func oneBadFileDoesNotStopTheOthers() throws {
        let origin = try Origin { _ in .json("[2]") }
        for name in ["a", "z"] { try store("cassettes/\(name).json", url: origin.url, json: "[1]") }
        try folder.write("cassettes/m.json", "{\n<<<<<<< HEAD")
        let result = try folder.cassette("refresh")
        #expect(result.status == 2)
        #expect(result.output.includes("cassettes/m.json:2:1: found a merge marker"))
        #expect(result.errors.includes("[3/3] "))
        #expect(!result.errors.includes("\u{1B}"))
        for name in ["a", "z"] {
            #expect(
                try CassetteFile.load(folder["cassettes/\(name).json"]).cassette.interactions[0].response?.body.bytes
                    == "[2]")
        }
    }

    @Test func aFolderRefreshesInParallelWithALimitForEachHost() throws {
        // Each request waits until another is in progress, which happens only in a parallel run.
        let state = Locked((active: 0, most: 0))
        let origin = try Origin { _ in
            state.signal { $0 = ($0.active + 1, max($0.most, $0.active + 1)) }
            state.wait(milliseconds: 60_000) { $0.most >= 2 }
            state.withLock { $0.active -= 1 }
            return .json("{}")
        }
        for number in 0..<12 { try store("cassettes/\(number).json", url: origin.url, json: "{}") }
        #expect(try folder.cassette("refresh", "--jobs", "8").status == 0)
        #expect(state.withLock { $0.most } == 2)
    }

    @Test func anInterruptLeavesEveryFileWhole() throws {
        let origin = try Origin(raw: { request, wire in
            request.url.path == "/a" ? wire.write(HTTPResponse.json("[2]").wire()) : wire.readToEnd() == "never"
        })
        try store("cassettes/a.json", url: origin.url + "/a", json: "[1]")
        let before = try store("cassettes/b.json", url: origin.url + "/b", json: "[1]")
        let child = try folder.start(["refresh", "--jobs", "1"])
        #expect(origin.waitForRequests(2))
        child.send(SIGINT)
        #expect(try child.wait().status == 128 + SIGINT)
        #expect(
            try CassetteFile.load(folder["cassettes/a.json"]).cassette.interactions[0].response?.body.bytes == "[2]")
        #expect(try folder.read("cassettes/b.json") == before)
    }

    @Test func aTargetIsSentTheSecretAndLearnSavesARule() throws {
        let calls = Locked([1, 2, 3])
        let origin = try Origin { _ in .json("{\"at\":\(calls.withLock { $0.removeFirst() })}") }
        let (unused, port) = try RawConnection.bound()
        try store("a.json", url: "http://127.0.0.1:\(port)/a?key=REDACTED_KEY", json: #"{"at":0}"#)
        let result = try folder.cassette(
            "refresh", "a.json", "--learn", "--target", origin.url, "--secret", "KEY=MY_KEY",
            environment: ["MY_KEY": "a/b-12345"])
        #expect(result.status == 0)
        #expect(result.output.includes("response.body.at"))
        #expect(origin.requests.map(\.url.target) == ["/a?key=a%2Fb-12345", "/a?key=a%2Fb-12345"])
        #expect(try CassetteFile.load(folder["a.json"]).rules[.ignore].map(\.description) == ["response.body.at"])
        unused.hangUp()
    }

    @Test func verifyingNothingIsNoSuccess() throws {
        try folder.write("cassettes/empty.json", #"{"cassette": 1, "interactions": []}"#)
        let result = try folder.cassette("refresh")
        #expect(result.status == 3)
        #expect(result.errors.includes("nothing was verified"))
    }
}
