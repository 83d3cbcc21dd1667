import CassetteCore
import TestSupport
import Testing

@Suite struct ShowTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
        let failed =
            #"{"request": {"method": "POST", "url": "https://api.example.com/b", "text": "hi"}, "error": "timeout", "ms": 1500}"#
        try folder.write(
            "cassettes/a.json",
            cassetteText(call("/a?key=\(leakedKey)", #"{"n": 1.50}"#, extra: #""pinned": true, "#), failed))
    }

    @Test func aFolderIsListedPastABrokenFile() throws {
        try folder.write("cassettes/b.json", "{")
        try folder.write("cassettes/c é.json", cassetteText())
        let result = try folder.cassette("show")
        #expect(result.status == 2)
        #expect(result.errors.includes("cassettes/b.json:1:"))
        #expect(
            result.output == """
                cassettes/a.json: 2 interactions
                  #  STATUS   TYPE  BYTES     MS  REQUEST
                  1  200      -        10      -  GET https://api.example.com/a?key=REDACTED_KEY (pinned)
                  2  timeout  -         -  1,500  POST https://api.example.com/b

                cassettes/c é.json: 0 interactions

                """)
    }

    @Test(arguments: [
        (["-n", "1"], "# pinned\nGET https://api.example.com/a?key=REDACTED_KEY\n\n200\n\n{\n  \"n\": 1.50\n}\n"),
        (["-n", "1", "--body"], #"{"n":1.50}"#), (["-n2", "--body=request"], "hi"),
        (["-n", "1", "--curl"], "curl 'https://api.example.com/a?key=REDACTED_KEY'\n"),
    ])
    func oneInteractionIsPrinted(flags: [String], expected: String) throws {
        #expect(try folder.start(["show", "cassettes/a.json"] + flags).wait().output == expected)
    }

    @Test(arguments: [
        (["--body"], "has 2 interactions: choose one with -n"), (["-n", "3"], "takes a number from 1 to 2"),
        (["-n", "1", "--body", "--curl"], "not both"),
    ])
    func aBadChoiceIsExplained(flags: [String], message: String) throws {
        let result = try folder.start(["show", "cassettes/a.json"] + flags).wait()
        #expect(result.status == 2)
        #expect(result.errors.includes(message))
    }

    @Test func aBodyIsExactInAPipeAndHarmlessOnATerminal() throws {
        try folder.write(
            "e.json",
            cassetteText(
                #"{"request": {"method": "GET", "url": "https://api.example.com"}, "response": {"status": 200, "text": "\u001b[2J"}}"#
            ))
        #expect(try folder.cassette("show", "e.json", "--body").output == "\u{1B}[2J")
        #expect(try folder.onTerminal("show", "e.json", "--body") == "\\u001b[2J\r\n")
    }

    @Test(
        arguments: [
            ("GET", ""), ("HEAD", ""), ("DELETE", ""), ("POST", "@file 'it' $(touch made) `touch made`"),
            ("PUT", "-a\r\n100% \\n \u{1B}[2J1 é\n"), ("GET", Bytes([0, 255, 10])),
            ("POST", Bytes(String(repeating: "long ", count: 40_000))),
        ] as [(String, Bytes)])
    func theCurlCommandRepeatsTheRequest(method: String, body: Bytes) throws {
        let origin = try Origin { _ in HTTPResponse(status: 200) }
        let url = try #require(HTTPURL(origin.url + "/a/../b?q[0]={x}&r='$(id)'"))
        let headers: Headers = ["X-Odd": "it's $HOME \u{1B}[2J %s", "X-Empty": ""]
        let request = HTTPRequest(method: method, url: url, headers: headers, body: Body(body))
        try CassetteFile.overwrite(
            folder["r.json"], with: Cassette(interactions: [Interaction(request: request, response: .json("{}"))]))
        let command = try folder.cassette("show", "r.json", "--curl")
        #expect(try Child.run(["sh", folder.write("r.sh", command.bytes)], in: folder.path).status == 0)
        let sent = try #require(origin.requests.first)
        #expect(sent.method == method)
        #expect(sent.url.target == url.target)
        #expect(sent.body.bytes == body)
        #expect(sent.stored.headers.removing("User-Agent", "Accept") == headers)
        #expect(!folder.has("made"))
        #expect(!command.output.includes("\u{1B}"))
    }
}
