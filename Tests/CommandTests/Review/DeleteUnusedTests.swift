import CassetteCore
import TestSupport
import Testing

@Suite struct DeleteUnusedTests {
    let folder: Folder

    init() throws {
        folder = try Folder.newRepository()
        try folder.commit([
            "cassettes/used.json": cassetteText(call("/a")), "cassettes/old.json": cassetteText(call("/b")),
        ])
    }

    private func replay(_ place: String = "cassettes", then script: String = "true") throws {
        try folder.cassette(
            "replay", place, "--", "sh", "-c", "curl -s $CASSETTE_URL/a; " + script,
            environment: ["CASSETTE_USAGE_LOG": folder["usage.log"]])
    }

    private func delete() throws -> Child.Result {
        try folder.cassette("lint", "--usage", "usage.log", "--delete-unused")
    }

    private func append(toLog line: String) throws { try Disk.append(Bytes(line + "\n"), to: folder["usage.log"]) }

    @Test(arguments: ["cassettes", "cassettes/used.json"]) func onlyTheFlagDeletes(place: String) throws {
        try replay(place)
        try folder.cassette("lint", "--usage", "usage.log", "--fix")
        #expect(folder.has("cassettes/old.json"))
        try folder.git("checkout", "cassettes")
        try replay(place)
        let result = try delete()
        #expect(result.status == 0, "\(result.errors)")
        #expect(
            result.output.lines == [
                "cassettes/old.json: deleted: no run used it", "deleted 1 unused file, kept 0",
                "1 cassette, 0 findings",
            ])
        #expect(Paths.names(in: folder["cassettes"]) == ["used.json"])
    }

    @Test func whatGitCannotBringBackIsKept() throws {
        try folder.commit(["cassettes/broken.json": "{", "cassettes/hidden.json": cassetteText(call("/c"))])
        try folder.git("update-index", "--assume-unchanged", "cassettes/hidden.json")
        for name in ["old", "hidden", "new", "staged"] {
            try folder.write("cassettes/\(name).json", cassetteText(call("/d")))
        }
        try folder.git("add", "cassettes/staged.json")
        try replay("cassettes/used.json")
        #expect(
            try delete().output.lines.prefix(6) == [
                "cassettes/broken.json: kept: it does not load as a cassette",
                "cassettes/hidden.json: kept: it differs from its last commit",
                "cassettes/new.json: kept: it is not committed to git",
                "cassettes/old.json: kept: it differs from its last commit",
                "cassettes/staged.json: kept: it is not committed to git", "deleted 0 unused files, kept 5",
            ])
        #expect(Paths.names(in: folder["cassettes"]).count == 6)
    }

    @Test func whatTheRunNeedsOrCannotHaveSeenIsKept() throws {
        try folder.commit([
            "cassettes/login.json": cassetteText(call("/c")), "cassettes/opened.json": cassetteText(call("/d")),
        ])
        try replay("cassettes/used.json")
        try append(toLog: #"{"login": "\#(folder["cassettes/login.json"])"}"#)
        try append(toLog: #"{"cassette": "\#(folder["cassettes/opened.json"])", "count": 1, "played": []}"#)
        try Child.run(["touch", "-t", "209901010000", folder["cassettes/old.json"]])
        #expect(try delete().output.lines.first == "cassettes/old.json: kept: it is newer than the usage log")
        #expect(Paths.names(in: folder["cassettes"]).count == 4)
    }

    @Test(arguments: [false, true]) func aSideFileGoesWithTheLastCassetteThatNamesIt(isShared: Bool) throws {
        let picture = HTTPResponse(status: 200, body: Body(Bytes([UInt8](repeating: 0xFE, count: 300_000))))
        let request = HTTPRequest(url: try #require(HTTPURL("https://api.example.com/picture")))
        try CassetteFile.overwrite(
            folder["cassettes/old.json"],
            with: Cassette(interactions: [Interaction(request: request, response: picture)]))
        let text = try Disk.read(folder["cassettes/old.json"])
        try folder.commit(["cassettes/copy.json": text])
        if isShared { try folder.write("cassettes/new.json", text) }
        try replay("cassettes/used.json")
        let output = try delete().output
        #expect(
            output.includes(isShared ? ".bin: kept: another cassette names it" : ".bin: deleted: only deleted"),
            "\(output)")
        #expect(folder.has("cassettes/old.files") == isShared)
        #expect(!folder.has("cassettes/old.json") && !folder.has("cassettes/copy.json"))
    }

    @Test(arguments: [("false", "has failed"), ("curl -s $CASSETTE_URL/miss", "has failed")])
    func aFailedRunDeletesNothing(script: String, reason: String) throws {
        try replay(then: script)
        try replay()
        let result = try delete()
        #expect(result.status == 2 && result.errors.includes(reason), "\(result.errors)")
        #expect(folder.has("cassettes/old.json"))
    }

    @Test(arguments: [("started", "has crashed"), ("filtered", "has left tests out")])
    func norDoesAPartialOne(state: String, reason: String) throws {
        try replay()
        try append(toLog: #"{"run": "1", "state": "\#(state)"}"#)
        let result = try delete()
        #expect(result.status == 2 && result.errors.includes(reason), "\(result.errors)")
        #expect(folder.has("cassettes/old.json"))
    }

    @Test func itNeedsALog() throws {
        #expect(try folder.cassette("lint", "--delete-unused").errors.includes("--delete-unused needs --usage LOG"))
    }

    @Test func halfOfARunDeletesNothing() throws {
        try replay()
        try append(toLog: #"{"run": "a", "state": "xcTestPassed"}"#)
        #expect(try delete().errors.includes("--disable-swift-testing"))
        #expect(folder.has("cassettes/old.json"))
        try append(toLog: #"{"run": "b", "state": "swiftTestingPassed"}"#)
        #expect(try delete().status == 0)
        #expect(!folder.has("cassettes/old.json"))
    }
}
