import CassetteCore
import TestSupport
import Testing

/// Files that can be read in two ways are read in the right one, or with a warning.
@Suite struct ImportAmbiguityTests {
    let folder: Folder
    let url = "https://api.example.com/a"

    init() throws {
        folder = try Folder()
    }

    private func utf16(_ text: String) -> Bytes { Bytes([0xFF, 0xFE] + text.utf8.flatMap { [$0, UInt8(0)] }) }

    @Test func ourOwnExportKeepsItsOrder() throws {
        let request = HTTPRequest(url: try #require(HTTPURL(url)))
        let interactions = [9, 1].map {
            Interaction(request: request, response: .json("[\($0)]", headers: ["Date": HTTPDate.format($0)]))
        }
        try CassetteFile.overwrite(folder["a.json"], with: Cassette(interactions: interactions))
        try folder.importing(folder.cassette("export", "a.json", "-").bytes)
        #expect(try folder.exchanges() == ["GET /a 200 [9]", "GET /a 200 [1]"])
    }

    @Test func aUTF16FixtureIsABodyButAUTF16ResponseIsNot() throws {
        #expect(
            try folder.importing(utf16("HTTP/1.1 200 OK\n\n"), "--url", url).errors.includes("save the file as UTF-8"))
        #expect(try folder.importing(utf16("a,b\n"), as: "a.csv", "--url", url).errors.includes("not scanned"))
        #expect(try folder.imported()[0].response?.body.bytes == utf16("a,b\n"))
    }

    @Test func inAFolderOnlyARecordingThatCannotBeReadIsAnError() throws {
        try folder.write("old/a.har", har())
        try folder.write("old/Localizable.strings", utf16(#""a" = "b";"#))
        try folder.write("old/tsconfig.json", "// strict\n{}")
        try folder.write("old/README.md", "Recorded interactions: these: are old")
        #expect(try folder.cassette("import", "old", "new").status == 0)
        #expect(folder.has("new/a.json"))
        for text in [utf16(har().string), har().slice(0..<70), "http_interactions:\n\t- a"] {
            try folder.write("old/b.json", text)
            #expect(try folder.cassette("import", "old", "other").status == 2)
            #expect(!folder.has("other"))
        }
    }

    @Test func aCassetteIsNoFixtureAndNoSourceIsReplaced() throws {
        #expect(
            try folder.importing(cassetteText(call("/a")), "--url", url).errors.includes("this is a cassette already"))
        let result = try folder.importing("[1]", as: "./c.json", "--url", url, "--force")
        #expect(result.errors.includes("would replace its own source"))
        #expect(try folder.read("c.json") == "[1]")
    }
}
