import CassetteCore
import TestSupport
import Testing

@Suite struct ImportCommandTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
    }

    @Test func aFileIsReplacedOnlyWithForce() throws {
        try folder.write("c.json", "mine")
        let result = try folder.importing(har())
        #expect(result.status == 2)
        #expect(result.errors.includes("c.json is already there; give --force"))
        #expect(try folder.read("c.json") == "mine")
        try folder.importing(har(), "--force")
        #expect(try folder.outcomes() == ["GET /a 204"])
    }

    @Test func filtersKeepOnlyTheAPI() throws {
        let result = try folder.importing(
            Folder.fixture("browser.har"), "--only", "api.example.com", "--except", "GET /*o*")
        #expect(try folder.outcomes() == ["GET /menu?api_key=REDACTED_API_KEY 200", "POST /orders 201"])
        #expect(result.errors.includes("not matched by --only\n  entry 4: GET https://cdn.example.com/logo.png\n"))
    }

    @Test func aTokenFromALoginThatIsLeftOutIsStillRedacted() throws {
        let text = try Folder.fixture("vcr.yml").replacingAll("/menu", with: "/menu/t0ken-0f-the-cafe")
        try folder.importing(text, "--only", "GET")
        #expect(try folder.outcomes() == ["GET /menu/REDACTED_ACCESS_TOKEN 200"])
    }

    @Test func theRuleFileAboveTheCassetteHolds() throws {
        try folder.write(".cassette.json", #"{"redact": ["response.body.dish"], "block": ["/word"]}"#)
        try folder.importing(Folder.fixture("dvr.json"))
        #expect(try folder.exchanges()[0] == #"GET /menu 200 {"dish":"REDACTED_DISH"}"#)
        #expect(try folder.outcomes().count == 3)
    }

    @Test func aFolderImportsToAFolder() throws {
        try folder.write("old/menu/a.yml", Folder.fixture("vcr.yml"))
        try folder.write("old/b.har", har())
        try folder.write("old/empty.yml", "")
        try folder.write("old/README.md", "Fixtures: these: are old")
        let result = try folder.cassette("import", "old", "new")
        #expect(try Paths.files(under: folder["new"]) == [folder["new/b.json"], folder["new/menu/a.json"]])
        #expect(result.status == 0)
        #expect(result.errors.includes("skipped old/empty.yml: the file is empty"))
        #expect(result.errors.includes("skipped old/README.md: this is no HAR"))
    }

    @Test func inAFolderOfFixturesEachPathExtendsTheURL() throws {
        try folder.write("old/users/zoë.json", "[]")
        try folder.cassette("import", "old/", "new", "--url", "https://api.example.com/v1/")
        #expect(try folder.outcomes(in: "new/users/zoë.json") == ["GET /v1/users/zo%C3%AB 200"])
    }

    @Test(arguments: [("z.har", "{\"log\": {", "old/z.har:1:10"), ("A.yml", "", "would both become")])
    func oneBadFileStopsAFolder(name: String, text: String, message: String) throws {
        try folder.write("old/a.har", har())
        try folder.write("old/" + name, text.isEmpty ? har() : Bytes(text))
        let result = try folder.cassette("import", "old", "new")
        #expect(result.status == 2, "\(result.errors)")
        #expect(result.errors.includes(message), "\(result.errors)")
        #expect(!folder.has("new"), "\(result.errors)")
    }

    static let aliasBomb: Bytes = Bytes(
        "a0: &a0 [x]\n" + (1...40).map { "a\($0): &a\($0) [*a\($0 - 1), *a\($0 - 1)]\n" }.joined())

    @Test(
        arguments: [
            ("", "in.yml:1:1: the file is empty"),
            ("\n{\"name\": 1}", "in.yml:2:1: this is no HAR, DVR, VCR, vcrpy, go-vcr or OkReplay file"),
            ("{\"log\": {\"entries\": [\n{\"req", "in.yml:2:6: the text ends too early"),
            (#"{"cassette": 1, "interactions": []}"#, "this is a cassette already"),
            ("HTTP/1.1 200 OK\n\n", "say what it answers with --url"),
            (Bytes([0xFF, 0xFE, 0x7B, 0]), "the text is UTF-16"),
            ("// by hand\n{}", "in.yml:1:1: found a comment"), ("{\"log\": 1,\n}", "in.yml:2:1: a comma stands before"),
            ("a: 1\nb:\u{A0}2\nc: 3\n", "a no-break space follows a colon"),
            ("interactions:\n\t- a", "; indent with spaces, not tabs"),
            (Bytes(joining: ["a: b\nc: ", Bytes([0xFF])]), "in.yml:2:4: this is not YAML text in UTF-8"),
            ("interactions: []\ninteractions: []", "in.yml:2:15: \"interactions\" stands twice"),
            ("interactions: []\n---\ninteractions: []", "in.yml:3:1: a second YAML document"),
            ("interactions: &a [*a]", "in.yml:1:19: this alias names no anchor"),
            (aliasBomb, "the aliases expand past the limit of 64 MiB"),
            (Bytes("a: " + String(repeating: "[", count: 100_000)), "nesting is deeper than the limit of 512"),
            (har(response: #""status": 20"#), "a status must be a number of three digits"),
            (har(response: #""status": 200, "content": {"text": "?", "encoding": "base64"}"#), "should be base64"),
        ] as [(Bytes, String)])
    func badInputIsOneErrorWithItsPlace(text: Bytes, message: String) throws {
        let result = try folder.importing(text, as: "in.yml")
        #expect(result.status == 2)
        #expect(!folder.has("c.json"))
        #expect(result.errors.includes(message), "\(result.errors)")
        #expect(result.errors.count { $0 == "\n" } == 1, "\(result.errors)")
    }

    /// The last line is not tested, because a file that is cut there has lost nothing of its interactions.
    @Test(arguments: ["vcr.yml", "vcr1.yml", "vcrpy.yaml", "go-vcr.yaml"])
    func truncatedYAMLGetsAnErrorOrAWarning(name: String) throws {
        let text = try Folder.fixture(name)
        let lastLine = try #require(text.dropLast().lastIndex(of: .lineFeed))
        for end in stride(from: lastLine, to: 0, by: -37) {
            let result = try folder.importing(text.slice(0..<end), as: "in.yml")
            if !result.errors.includes("may be cut short") {
                #expect(result.status == 2, "\(end)")
                #expect(!folder.has("c.json"), "\(end)")
            }
            unlink(folder["c.json"])
        }
    }

    @Test(
        arguments: [
            ("HTTP/1.1 200 OK\rServer: x\r\rbody", "a.json:1:1: the lines end with CR alone"),
            ("HTTP/1.1 200 OK\nServ", "a.json:2:1: a header must read Name: value"),
            ("HTTP/1.1 2", "a.json:1:1: a status line must read"),
            ("{\"a\": [1", "a.json:1:9: the text ends too early"),
        ] as [(Bytes, String)])
    func aDamagedResponseIsAnError(text: Bytes, message: String) throws {
        let result = try folder.importing(text, as: "a.json", "--url", "https://api.example.com/a")
        #expect(result.status == 2, "\(result.errors)")
        #expect(result.errors.includes(message), "\(result.errors)")
        #expect(!folder.has("c.json"), "\(result.errors)")
    }

    @Test func spacesAroundAMethodAndAURLDoNotCount() throws {
        try folder.importing(har(request: #""Method": " get ""#))
        let spaced = try Bytes(folder.read("c.json")).replacingAll("\"GET\"", with: "\" get \"")
        try folder.write("c.json", spaced.replacingAll("/a\"", with: "/a \""))
        #expect(try folder.outcomes() == ["GET /a 204"])
    }

    @Test func compressedBodiesAreBoundedAndMustBeWhole() throws {
        let gzip = try Child.run(["sh", "-c", "head -c 1000000 /dev/zero | gzip"]).bytes
        func capture(_ body: Bytes) -> Bytes {
            let content = #""content": {"encoding": "base64", "text": "\#(body.base64Encoded)"}"#
            return har(response: #""status": 200, "headers": {"Content-Encoding": "gzip"}, "# + content)
        }
        #expect(
            try folder.importing(capture(gzip), "--max-body", "64K").errors.includes("limit of 64 KiB (--max-body)"))
        #expect(try folder.importing(capture(gzip.slice(0..<99))).errors.includes("does not decode as gzip"))
        #expect(!folder.has("c.json"))
        try folder.importing(capture(gzip))
        #expect(try folder.imported()[0].response?.body.bytes == Bytes([UInt8](repeating: 0, count: 1_000_000)))
    }

    @Test(
        arguments: [
            (["-X", "PUT"], "-X goes with --url"), (["extra"], "takes two paths"),
            (["--url", "https://api.example.com"], "this HAR file names its own requests; leave out --url"),
            (["--only", "example.org"], "holds nothing to import"),
        ] as [([String], String)])
    func badUsageWritesNothing(options: [String], message: String) throws {
        try folder.write("a.har", har())
        let result = try folder.start(["import", "a.har", "c.json"] + options).wait()
        #expect(result.status == 2, "\(result.errors)")
        #expect(result.errors.includes(message), "\(result.errors)")
        #expect(!folder.has("c.json"), "\(result.errors)")
    }
}
