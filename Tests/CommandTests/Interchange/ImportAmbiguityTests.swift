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

    @Test func entriesPlayInTheOrderOfSendingAndKeepTheirNumbers() throws {
        let times = ["00:00:05Z", "01:00:01.5000001+01:00", "", "00:00:01.25Z", "00:00:05Z", "00:00:00Z"]
        let entries = times.enumerated().map { index, time in
            """
            {"startedDateTime": "2024-01-01T\(time)", "request": {"method": "GET", "url": "\(url)\(index + 1)"},
            "response": {"status": \(index == 5 ? 0 : 204)}}
            """
        }
        let result = try folder.importing(Bytes(#"{"log": {"entries": [\#(entries.joined(separator: ","))]}}"#))
        #expect(try folder.outcomes() == [4, 2, 3, 1, 5].map { "GET /a\($0) 204" })
        #expect(result.errors.includes("entry 6: GET \(url)6"))
    }

    @Test func ourOwnExportKeepsItsOrder() throws {
        let request = HTTPRequest(url: try #require(HTTPURL(url)))
        let interactions = [9, 1].map {
            Interaction(request: request, response: .json("[\($0)]", headers: ["Date": HTTPDate.format($0)]))
        }
        try CassetteFile.overwrite(folder["a.json"], with: Cassette(interactions: interactions))
        try folder.importing(folder.cassette("export", "a.json", "-").bytes)
        #expect(try folder.exchanges() == ["GET /a 200 [9]", "GET /a 200 [1]"])
    }

    @Test(arguments: [
        ("a%40b", 7, "q=a%40b", false), ("a%40b", 9, "q=a%2540b", false), ("a%40b", -1, "q=a%40b", true),
        ("a+b", 5, "q=a+b", false), ("a+b", -1, "q=a%2Bb", true), ("5% off", -1, "q=5%25%20off", false),
    ])
    func formParametersAreEncodedOnce(value: String, size: Int, body: String, warns: Bool) throws {
        let post =
            #""method": "POST", "bodySize": \#(size), "postData": {"params": [{"name": "q", "value": "\#(value)"}]}"#
        #expect(try folder.importing(har(request: post)).errors.includes("they were taken as") == warns)
        #expect(try folder.imported()[0].request.body.bytes.string == body)
    }

    @Test(arguments: [
        ("INCOMPLETE_CHUNKED_ENCODING", true), ("CONNECTION_RESET", true), ("FAILED", false), ("ABORTED", false),
    ])
    func anErrorBesideAStatus(name: String, breaksOff: Bool) throws {
        let text = har(response: #""status": 200, "content": {"text": "par"}, "_error": "net::ERR_\#(name)""#)
        #expect(try folder.importing(text).errors.includes(breaksOff ? "broke off" : "may be cut short"))
        #expect(try folder.imported()[0].error == (breaksOff ? .connectionLost : nil))
    }

    @Test func anUnknownCodingKeepsItsHeader() throws {
        let content = #""content": {"encoding": "base64", "text": "AQL/AHg="}"#
        let text = har(response: #""status": 200, "headers": {"Content-Encoding": "aes128gcm"}, "# + content)
        #expect(try folder.importing(text).errors.includes("not scanned for secrets"))
        #expect(try folder.imported()[0].response?.headers["Content-Encoding"] == "aes128gcm")
    }

    @Test(arguments: [
        ("2;x=1\r\nab\r\n1\r\nc\r\n0\r\nX-Sum: 1\r\n\r\n", "abc", false), ("3\nabc\n0\n\n", "abc", false),
        ("0\r\n\r\n", "", false), ("0\n", "0\n", false), ("12\n13\n", "12\n13\n", false),
        ("9\r\nabc", "9\r\nabc", true), ("3 \nabc \n0 \n\n", "3 \nabc \n0 \n\n", true),
    ])
    func theChunksOfCurlRawAreJoined(text: String, body: String, warns: Bool) throws {
        let response = Bytes("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + text)
        #expect(try folder.importing(response, "--url", url).errors.includes("is not whole") == warns)
        #expect(try folder.imported()[0].response?.body.bytes == Bytes(body))
    }

    @Test func marksMayHoldSpacesAndDots() throws {
        let text = try Folder.fixture("go-vcr.yaml").replacingAll(
            "/orders", with: "/orders?t=<ACCESS TOKEN>&u=<USER.NAME>")
        try folder.importing(text)
        #expect(try folder.outcomes() == ["PUT /orders?t=REDACTED_ACCESS_TOKEN&u=REDACTED_USER_NAME 201"])
    }

    @Test(arguments: [(#"Caf\xC3\xA9"#, true), (#"Caf\xE9"#, false)])
    func escapesThatMayBeBytesGetAWarning(text: String, warns: Bool) throws {
        let result = try folder.importing(
            """
            http_interactions:
            - request: {method: get, uri: "\(url)"}
              response: {status: 200, body: {string: "\(text)"}}
            recorded_with: VCR 2.0.0
            """)
        #expect(result.status == 0, "\(result.errors)")
        #expect(result.errors.includes("may be garbled") == warns, "\(result.errors)")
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
