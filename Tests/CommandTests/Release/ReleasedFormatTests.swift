import CassetteCore
import TestSupport
import Testing

/// The first release wrote `version1.json`, which has every key of format version 1. Never write it again.
@Suite struct ReleasedFormatTests {
    let folder: Folder
    let original: String
    let sideFile = "version1.files/468c3027660f3625.png"

    init() throws {
        folder = try Folder()
        for name in ["version1.json", sideFile] {
            try folder.write(name, Disk.read(Folder.repository + "/Tests/CommandTests/Fixtures/Released/" + name))
        }
        original = try folder.read("version1.json")
    }

    @Test func itOpensWhole() throws {
        let cassette = try CassetteFile.load(folder["version1.json"]).cassette
        #expect(
            cassette.rules.output?.rendered(.compact) == """
                {"ignore":["response.body.generatedAt"],"watch":["request.header.X-Tenant"],\
                "redact":["request.body.pin"],"keep":["response.body.code"],"maps":["response.body.rates"],\
                "optional":["response.body.next"],"passThrough":["live.example.com"],"block":["ads.example.com"],\
                "repeat":"always"}
                """)
        let outcomes = Array(repeating: "200", count: 8) + ["200, then connectionLost", "connectionLost", "404", "200"]
        #expect(cassette.interactions.map(\.outcome) == outcomes)
        #expect(cassette.interactions.first?.milliseconds == 5)
        #expect(cassette.interactions.filter(\.isPinned).map(\.note) == ["The coin was removed."])
        #expect(cassette.interactions[7].response?.body.chunks?.map(\.milliseconds) == [0, 21])
    }

    @Test func itReplaysTheSameBytes() throws {
        let server = try ListeningCommand("replay", "version1.json", in: folder)
        let bodies: [String: Bytes] = [
            "/json": #"{"price":64000.10,"name":"Bit\u00e9","name":1e3}"#,
            "/indented": "{\r\n    \"a\": [\r\n        1\r\n    ]\r\n}\r\n",
            "/line": "one line",
            "/lines": "first\nsecond é\n",
            "/xml": #"<r><a k="1">x</a><b/></r>"#,
            "/bytes": Bytes([0, 1, 255]),
            "/large": Bytes((0..<256 * 1025).map { UInt8($0 % 256) }),
            "/events": "data: {\"n\":1}\n\ndata: {\"n\":2}\n\n",
            "/pinned": "",
        ]
        for (path, body) in bodies { #expect(try server.get(path) == body, "\(path)") }
        #expect(try Child.run(["curl", "-sN", server.url + "/cut"]).output == "half")
        #expect(try server.get("/lost") == nil)
        let login = try Child.run(["curl", "-s", "--json", #"{"user":"ann","pin":"1"}"#, server.url + "/login"])
        #expect(login.output == #"{"access_token":"REDACTED_ACCESS_TOKEN"}"#)
        #expect(try server.stop().status == 0)
    }

    /// `version2.json` has each key that version 2 added. Never write it again either.
    @Test func version2OpensAndIsWrittenBackWhole() throws {
        let path = Folder.repository + "/Tests/CommandTests/Fixtures/Released/version2.json"
        let cassette = try CassetteFile.load(path).cassette
        #expect(cassette.interactions.map(\.outcome) == ["200", "200", "cancelled", "200", "101"])
        var writer = CassetteWriter(sideFolder: nil)
        let written = writer.text(of: cassette.reformatted)
        #expect(try JSONLayout.compact.render(written) == JSONLayout.compact.render(Disk.read(path)))
    }

    @Test func theFieldsOfAModelMayStandInAnyOrder() throws {
        let models = #""models":{"A":{"response.body.a":"string","response.body":"object"}}"#
        let path = try folder.write(
            "c.json",
            Bytes(#"{"interactions":[{\#(models),"request":{"method":"GET","url":"http://a/"},"error":"tls"}]}"#))
        #expect(try CassetteFile.load(path).cassette.interactions.first?.models.keys.first == "A")
    }

    @Test func itIsNotRewrittenWithoutNeed() throws {
        #expect(try !CassetteFile.update(folder["version1.json"]) { $0.cassette })
        #expect(try folder.cassette("record", "version1.json", "--missing", "http://api.example.com/xml").status == 0)
        #expect(try folder.read("version1.json") == original)
        #expect(folder.has(sideFile))
    }

    @Test func anAdditionKeepsTheVersionAndEveryOldLine() throws {
        let origin = try Origin.echoingPaths()
        #expect(try folder.cassette("record", "version1.json", origin.url + "/new").status == 0)
        let closingBrackets = "\n  ]\n}\n"
        #expect(try folder.read("version1.json").hasPrefix(original.dropLast(closingBrackets.count) + ","))
        #expect(folder.has(sideFile))
    }
}
