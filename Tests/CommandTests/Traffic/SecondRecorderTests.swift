import CassetteCore
import TestSupport
import Testing

@Suite struct SecondRecorderTests {
    @Test(arguments: ["true", "false"]) func itLeavesThePartialFileOfTheFirstAlone(ending: String) throws {
        let folder = try Folder()
        let origin = try Origin.echoingPaths()
        let script =
            "curl -s \(origin.url)/first; until [ -e c.json.partial ]; do sleep 0.02; done; echo ready; exec sleep 600"
        let first = try folder.start(["record", "c.json", "--", "sh", "-c", script])
        try first.waitFor("ready")

        let second = try folder.cassette(
            "record", "c.json", "--", "sh", "-c", "curl -s \(origin.url)/second; " + ending)
        #expect(try folder.outcomes(in: "c.json.partial") == ["GET /first 200"])
        let others = Paths.names(in: folder.path).filter { $0.hasSuffix(".partial") && $0 != "c.json.partial" }
        let saved = ending == "true" ? "c.json" : try #require(others.first)
        #expect(others.count == (ending == "true" ? 0 : 1))
        #expect(try folder.outcomes(in: saved) == ["GET /second 200"])
        #expect(second.errors.includes(saved), "\(second.errors)")
        first.send(SIGTERM)
        try first.wait()
    }
}
