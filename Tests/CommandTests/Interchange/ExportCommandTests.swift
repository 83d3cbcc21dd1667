import CassetteCore
import TestSupport
import Testing

@Suite struct ExportCommandTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
        try folder.write(
            "c.json",
            #"""
            {"rules": {"ignore": ["request.query.ts"]}, "interactions": [
              {"note": "by hand", "pinned": true, "ms": 42,
               "request": {"method": "POST", "url": "https://api.example.com/a?q=pea+soup&b", "base64": "/wD+"},
               "response": {"status": 200, "layout": "spaced", "json": {"price": 1.10}, "headers": [
                 "Date: Sun, 01 Mar 2026 10:00:00 GMT", "Set-Cookie: a=1", "Set-Cookie: b=2", "X-Empty:"]}},
              {"request": {"method": "GET", "url": "https://api.example.com/events"}, "error": "connectionLost",
               "response": {"status": 200, "chunks": [{"ms": 5, "text": "é"}, {"ms": 7, "text": "b"}]}},
              {"request": {"method": "GET", "url": "https://api.example.com/down"}, "error": "tls"},
              {"request": {"method": "HEAD", "url": "https://api.example.com/a"},
               "response": {"status": 200, "headers": ["Content-Length: 9"]}},
              {"request": {"method": "GET", "url": "https://api.example.com/old"},
               "response": {"status": 200, "headers": ["Content-Type: text/plain; charset=latin1"], "text": "é"}},
              {"request": {"method": "GET", "url": "https://api.example.com/packed"},
               "response": {"status": 200, "headers": ["Content-Encoding: compress"], "base64": "H50A"}}
            ]}
            """#)
    }

    @Test func exportThenImportGivesTheSameCassette() throws {
        try folder.cassette("export", "c.json", "c.har")
        try folder.cassette("import", "c.har", "back.json")
        let before = try CassetteFile.load(folder["c.json"])
        let after = try CassetteFile.load(folder["back.json"])
        #expect(after.cassette.interactions == before.cassette.interactions)
        #expect(after.rules == before.rules)
        #expect(after.cassette.interactions[1].response?.body.chunks?.map(\.milliseconds) == [5, 7])
    }

    @Test(arguments: ["coins.json", "trivia.json"])
    func aRecordedCassetteComesBackByteForByte(name: String) throws {
        let original = Folder.repository + "/cassettes/" + name
        try folder.cassette("export", original, "c.har")
        try folder.cassette("import", "c.har", "back.json")
        #expect(try Disk.read(folder["back.json"]) == Disk.read(original))
    }

    @Test func itHasTheFieldsThatHARRequires() throws {
        let log = try #require(JSONValue(parsing: folder.cassette("export", "c.json", "-").bytes)["log"])
        let entries = try #require(log["entries"]).elements
        #expect(log["version"]?.string == "1.2")
        #expect(entries.count == 6)
        let shared = ["httpVersion", "cookies", "headers", "headersSize", "bodySize"]
        for entry in entries {
            #expect(["time", "cache", "timings"].allSatisfy { entry[$0] != nil })
            #expect((shared + ["method", "url", "queryString"]).allSatisfy { entry["request"]?[$0] != nil })
            #expect((shared + ["statusText", "content", "redirectURL"]).allSatisfy { entry["response"]?[$0] != nil })
        }
        #expect(entries[0]["startedDateTime"]?.string == "2026-03-01T10:00:00.000Z")
        #expect(entries[0]["request"]?["queryString"]?.elements.map { $0["value"]?.string } == ["pea soup", ""])
        #expect(entries[0]["response"]?["content"]?["text"]?.string == #"{"price": 1.10}"#)
        let encodings = entries.map { $0["response"]?["content"]?["encoding"]?.string }
        #expect(encodings == [nil, "base64", nil, nil, "base64", "base64"])
        #expect(entries.map { $0["response"]?["status"]?.integer } == [200, 200, 0, 200, 200, 200])
    }

    @Test func itReplacesAFileOnlyWithForceAndNeverTheCassette() throws {
        try folder.write("c.har", "mine")
        #expect(try folder.cassette("export", "c.json", "c.har").status == 2)
        #expect(try folder.read("c.har") == "mine")
        #expect(try folder.cassette("export", "c.json", "c.har", "--force").status == 0)
        #expect(try folder.read("c.har").includes("\"entries\""))
        #expect(try folder.cassette("export", "c.json", "./c.json", "--force").status == 2)
        #expect(try folder.imported().count == 6)
    }
}
