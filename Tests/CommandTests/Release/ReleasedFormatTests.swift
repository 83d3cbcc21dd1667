import CassetteCore
import TestSupport
import Testing

/// Earlier programs wrote `version1.json` and `version2.json`, which have every key of their format version. Never
/// write them again.
@Suite struct ReleasedFormatTests {
    static let fixtures = Folder.repository + "/Tests/CommandTests/Fixtures/Released/"
    static let kindsOfVersion2: [RuleKind] = [
        .ignore, .watch, .redact, .keep, .maps, .optional, .unordered, .drop, .proto, .passThrough, .block, .repeat,
    ]

    let folder: Folder
    let original: String
    let sideFile = "version1.files/468c3027660f3625.png"

    init() throws {
        folder = try Folder()
        for name in ["version1.json", sideFile] {
            try folder.write(name, Disk.read(Self.fixtures + name))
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

    @Test func version2OpensWhole() throws {
        let cassette = try CassetteFile.load(Self.fixtures + "version2.json").cassette
        #expect(Set(cassette.rules.all.map(\.kind)) == Set(Self.kindsOfVersion2))
        let outcomes = ["200", "200", "cancelled", "200", "101", "200", "200", "200, then connectionLost"]
        try #require(cassette.interactions.map(\.outcome) == outcomes)
        #expect(cassette.interactions.map { $0.models.keys.sorted() }.filter { !$0.isEmpty } == [["Login"], ["Order"]])
        #expect(cassette.interactions[7].response?.body.bytes.count == 256 * 1025)
    }

    /// `reformatted` forgets the text that was read, so whatever the reader had dropped would be missing.
    @Test func allOfVersion2IsWrittenBack() throws {
        let file = try CassetteFile.load(Self.fixtures + "version2.json")
        var writer = CassetteWriter(sideFolder: nil)
        let written = try #require(JSONValue(container: writer.text(of: file.cassette.reformatted)))
        let stored = try #require(file.text.flatMap { JSONValue(container: $0) })
        #expect(written["cassette"]?.raw == Bytes(String(Cassette.version)))
        for key in ["rules", "interactions"] { #expect(try written[key]?.raw == #require(stored[key]).raw, "\(key)") }
    }

    @Test(arguments: [("rank", "1", "null", "accepted by Order"), ("brand", #""visa""#, "null", "breaks Order")])
    func theModelsOfVersion2StillGradeAChange(key: String, old: String, new: String, verdict: String) throws {
        let text = try Disk.read(Self.fixtures + "version2.json")
        try folder.write("version2.protoset", Disk.read(Self.fixtures + "version2.protoset"))
        let changed = text.replacingAll(#""\#(key)": \#(old)"#, with: #""\#(key)": \#(new)"#)
        let output = try folder.diff(text, changed).output
        #expect(output.includes(verdict), "\(output)")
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

    @Test func anAdditionGivesTheNewestVersionAndKeepsEveryOtherLine() throws {
        let origin = try Origin.echoingPaths()
        #expect(try folder.cassette("record", "version1.json", origin.url + "/new").status == 0)
        let closingBrackets = "\n  ]\n}\n"
        let upgraded = original.replacing(#""cassette": 1"#, with: #""cassette": \#(Cassette.version)"#)
        #expect(try folder.read("version1.json").hasPrefix(upgraded.dropLast(closingBrackets.count) + ","))
        #expect(folder.has(sideFile))
    }
}
