import CassetteCore
import TestSupport
import Testing

@Suite struct FormatTests {
    static let sample = """
        {
          "cassette": \(Cassette.version),
          "rules": {
            "ignore": [
              "response.body.generatedAt"
            ]
          },
          "interactions": [
            {
              "request": {
                "method": "GET",
                "url": "https://api.example.com/coins/BTC",
                "headers": [
                  "Accept: application/json"
                ]
              },
              "response": {
                "status": 200,
                "json": {
                  "symbol": "BTC",
                  "price": 64000.10
                }
              },
              "ms": 42
            }
          ]
        }

        """

    func read(_ text: String) throws -> Cassette {
        try CassetteReader.read(Bytes(text), path: "c.json") { _ in "" }
    }

    func written(_ cassette: Cassette) -> String {
        var writer = CassetteWriter(sideFolder: nil)
        return writer.text(of: cassette).string
    }

    @Test func writesTheDocumentedLayout() throws {
        #expect(written(try read(Self.sample).reformatted) == Self.sample)
        #expect(try read(Self.sample).interactions[0].response?.text == #"{"symbol":"BTC","price":64000.10}"#)
    }

    @Test func anyResponseComesBackByteForByte() throws {
        let layouts = [
            "compact", "spaced", "indent2", "indent4 newline", "indentTab crlf newline", "indent2 wideColon",
            "spaced indent2", "newline",
        ]
        for seed in SeededRandom.seeds(30) {
            var random = SeededRandom(seed: seed)
            var bodies: [Bytes] = []
            for name in layouts { bodies.append(try #require(JSONLayout(name)).render(Bytes(random.json()))) }
            for _ in 0..<5 {
                bodies.append(
                    Bytes(random.json { $0.pick(["", "", " ", "\n", "\t", "\r\n  "]) } + random.pick(["", "\n", " "])))
                bodies.append(
                    Bytes(random.text(random.int(0...60), from: "ab \"\\\n\r\t\u{1B}\u{7F}é😀{[\u{FEFF}\u{2028}")))
                bodies.append(Bytes(random.bytes(random.int(0...60))))
            }
            let interactions = try bodies.map { body in
                let headers: Headers = [
                    "Content-Type": random.pick(["application/json", "text/event-stream", "application/x-ndjson"])
                ]
                let response = HTTPResponse(
                    status: 200, headers: headers, body: EventSplitter.body(body, headers: headers))
                return Interaction(request: try request("POST /", [:], body), response: response)
            }
            let loaded = try CassetteFixture(interactions).interactions
            #expect(loaded.map { $0.response?.body.bytes } == bodies, "seed \(seed)")
            #expect(loaded.map(\.request.body.bytes) == bodies, "seed \(seed)")
        }
    }

    @Test(arguments: [
        (#"{"z":12345678901234567890123,"a":3.10,"a":1}"#, #""z": 12345678901234567890123,"#),
        (#"{"a": 1, "b": [1, 2]}"#, #""layout": "spaced""#),
        ("{\n    \"a\": []\n}\n", #""layout": "indent4 newline""#),
        ("{\n  \"a\" : 1\n}", #""layout": "indent2 wideColon""#),
        (#"{"a":1,  "b":2}"#, #""text": "{\"a\":1,  \"b\":2}""#),
        ("one\ntwo", "\"text\": [\n          \"one\\n\",\n          \"two\"\n"),
        ("a\0b", #""base64": "YQBi""#),
        (String(repeating: "[", count: 513) + String(repeating: "]", count: 513), #""text": "[[["#),
    ])
    func picksTheMostReadableForm(body: String, expected: String) throws {
        let fixture = try CassetteFixture([Interaction(request: try request("/"), response: .json(body))])
        #expect(fixture.text.includes(expected))
        #expect(fixture.interactions.first?.response?.text == body)
    }

    @Test func largeBinaryBodiesLiveInSideFilesThatGoWithTheirInteraction() throws {
        let image = Bytes([UInt8](repeating: 0, count: 300_000))
        let response = HTTPResponse(status: 200, headers: ["Content-Type": "image/png"], body: Body(image))
        let fixture = try CassetteFixture([Interaction(request: try request("/a.png"), response: response)])
        let name = "c.files/\(image.fingerprint).png"
        #expect(fixture.text.includes(#""file": "\#(name)""#))
        #expect(fixture.interactions.first?.response?.body.bytes == image)

        try CassetteFile.update(fixture.path) { _ in Cassette() }
        #expect(!fixture.folder.has("c.files"))
    }

    @Test func aSideFileCannotLeaveTheFolder() throws {
        let folder = try Folder()
        try folder.write("private.txt", "private")
        for name in ["../private.txt", folder["private.txt"], "link"] {
            let path = try folder.write(
                "in/c.json",
                #"{"interactions": [{"request": {"method": "GET", "url": "http://a/"}, "response": {"status": 200, "file": "\#(name)"}}]}"#
            )
            symlink(folder["private.txt"], folder["in/link"])
            let error = #expect(throws: CassetteError.self) { try CassetteFile.load(path) }
            #expect(error?.message.includes("cassette's folder") == true)
        }
    }

    @Test(arguments: [
        ("\n", "\r\n"), ("  ", "\t"), ("{\n  \"cassette\"", "\u{FEFF}{\n  \"cassette\""), ("\"GET\"", "\"get\""),
        ("\n", ""),
        ("[\n          \"Accept: application/json\"\n        ]", #"{"Accept": "application/json"}"#),
    ])
    func aFileAsPeopleSaveItGivesTheSameCassette(old: String, new: String) throws {
        let edited = Bytes(Self.sample).replacingAll(Bytes(old), with: Bytes(new)).string
        #expect(edited != Self.sample)
        #expect(written(try read(edited).reformatted) == Self.sample)
    }

    @Test(arguments: [
        ("\"price\"", "<<<<<<< HEAD\n\"price\"", "c.json:21:11: found a merge marker"),
        ("\"ms\"", "\"mss\"", "c.json:24:7: unknown key \"mss\" in an interaction; did you mean \"ms\"?"),
        (
            "\"cassette\": \(Cassette.version)", "\"cassette\": 9, \"new\": 1",
            "c.json:2:15: the file has format version 9"
        ),
        ("200", "\"200\"", "c.json:18:19: \"status\" must be a whole number"),
        ("https://", "", "c.json:12:16: \"url\" must be a whole URL"),
        ("\"status\": 200,", "", "c.json:17:19: \"status\" is missing here"),
        ("\"status\": 200,", "\"status\": 200, \"text\": \"a\",", "c.json:18:32: a message has one body"),
        ("application/json", "a\\r\\nInjected: 1", "c.json:14:11: a header must read \"Name: value\", on one line"),
        (
            "response.body.", "response.bdy.",
            "c.json:5:7: 'response.bdy.generatedAt' is not a field: did you mean response.body?"
        ),
        ("64000.10", "64000.10,", "c.json:22:9: a comma stands before this '}'"),
        ("42\n    }\n  ]\n}\n", "4", "c.json:24:14: the text ends too early"),
    ])
    func aBrokenFileNamesItsFault(old: String, new: String, message: String) {
        let error = #expect(throws: CassetteError.self) {
            try read(Bytes(Self.sample).replacingAll(Bytes(old), with: Bytes(new)).string)
        }
        #expect(error?.localizedDescription.hasPrefix(message) == true, "\(error?.description ?? "")")
    }

    @Test func aFileThatDoesNotLoadIsNeverOverwritten() throws {
        let folder = try Folder()
        let path = try folder.write("c.json", "{\"cassette\": 1, \"inter")
        #expect(throws: CassetteError.self) { try CassetteFile.update(path) { _ in Cassette() } }
        #expect(try folder.read("c.json") == "{\"cassette\": 1, \"inter")
    }

    @Test func aRewriteKeepsTheFilesIndentationAndLineEnds() throws {
        let edited = Bytes(Self.sample).replacingAll("  ", with: "\t").replacingAll("\n", with: "\r\n")
        var cassette = try read(edited.string)
        cassette.interactions[0].milliseconds = 43
        #expect(Bytes(written(cassette)) == edited.replacingAll("42", with: "43"))
    }

    @Test func rulesAddUpFromTheNearestRuleFile() throws {
        let folder = try Folder()
        try folder.write(".cassette.json", #"{"block": ["far.example.com"]}"#)
        try folder.write("a/.cassette.json", "\u{FEFF}{\r\n\t\"ignore\": \"request.query.ts\"}")
        let file = try CassetteFile.load(folder.write("a/b/c.json", Bytes(Self.sample)))
        #expect(file.rules[.ignore].map(\.description) == ["request.query.ts", "response.body.generatedAt"])
        #expect(file.rules[.block].map(\.description) == [])
    }

    @Test func writersInManyThreadsLoseNothing() throws {
        let fixture = try CassetteFixture()
        let path = fixture.path
        let left = Locked(16)
        for number in 0..<16 {
            let interaction = Interaction(request: try request("/\(number)"), response: .json("{}"))
            try startThread {
                _ = try? CassetteFile.update(path) { Cassette(interactions: $0.cassette.interactions + [interaction]) }
                left.signal { $0 -= 1 }
            }
        }
        left.wait { $0 == 0 }
        #expect(Set(fixture.interactions.map(\.request.url)).count == 16)
    }
}
