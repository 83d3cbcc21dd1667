import CassetteCore
import TestSupport
import Testing

@Suite struct ImportFormatTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
    }

    static let fixtures: [(String, String, [String])] = [
        (
            "browser.har", "HAR",
            [
                #"GET /menu?api_key=REDACTED_API_KEY 200 {"dish":"crêpe"}"#, #"POST /orders 201 {"id":7}"#,
                "GET /hours 304", "GET /logo.png 200", "GET /slow timeout",
            ]
        ),
        (
            "dvr.json", "DVR",
            [
                #"GET /menu 200 {"dish":"crêpe"}"#, "GET /word 200 soup", #"GET /problem 200 {"title":"closed"}"#,
                "GET /lower 200 tea",
            ]
        ),
        (
            "vcr.yml", "VCR",
            [
                #"POST /login?client=REDACTED_CLIENT_ID 200 {"access_token":"REDACTED_ACCESS_TOKEN"}"#,
                "GET /menu 200 crêpe",
            ]
        ),
        ("vcr.json", "VCR", ["GET /menu 200 pea soup"]),
        ("vcr1.yml", "VCR 1", ["GET /menu 404 closed"]),
        ("vcrpy.yaml", "vcrpy", ["GET /events 200 data: 1\n\ndata: 2", "GET /menu 202 null"]),
        ("go-vcr.yaml", "go-vcr", ["PUT /orders 201 one soup\ncoming up"]),
    ]

    @Test(arguments: fixtures)
    func eachFormatIsKnownByItsContent(name: String, format: String, expected: [String]) throws {
        let result = try folder.importing(Folder.fixture(name))
        #expect(result.status == 0, "\(result.errors)")
        #expect(result.errors.includes("from input (\(format)) into c.json"), "\(result.errors)")
        #expect(try folder.exchanges() == expected)
        let text = try folder.read("c.json").lowercased()
        for gone in ["0f-the-cafe", "content-encoding", "content-length", "transfer-encoding", ":authority"] {
            #expect(!text.includes(gone))
        }
    }

    @Test(arguments: fixtures.map(\.0))
    func aFileSavedOnWindowsGivesTheSameCassette(name: String) throws {
        try folder.importing(Folder.fixture(name))
        try folder.write(
            "Café ü.TXT", Bytes(joining: ["\u{FEFF}", Folder.fixture(name).replacingAll("\n", with: "\r\n")]))
        try folder.cassette("import", "Café ü.TXT", "déjà/c.json")
        #expect(try folder.read("déjà/c.json") == folder.read("c.json"))
    }

    @Test func everyEntryOfACaptureIsKeptOrNamed() throws {
        let errors = try folder.importing(Folder.fixture("browser.har")).errors
        for part in [
            "imported 5 interactions from input (HAR) into c.json, and skipped 4",
            "no response was captured\n  entry 6: GET https://api.example.com/left?password=REDACTED_PASSWORD\n",
            "a CONNECT tunnel, whose content was not captured\n  entry 7\n",
            "a data: URL, which is not HTTP\n  entry 8", "no final answer\n  entry 9: GET",
            "so it replays empty\n  entry 4: GET https://cdn.example.com/logo.png", "cache off\n  entry 3",
            "redacted: API_KEY, SESSION\n",
        ] {
            #expect(errors.includes(part), "\(errors)")
        }
        let interactions = try folder.imported()
        #expect(interactions[0].response?.headers.values("Set-Cookie") == ["theme=dark", "session=REDACTED_SESSION"])
        #expect(interactions[0].milliseconds == 13)
        #expect(interactions[3].response?.headers.mediaType == "image/png")
        #expect(try folder.replaying("/orders", "-d", "n=2&dish=pea+soup") == #"{"id":7}"#)
    }

    @Test func theMarksOfVCRMatchAnyValue() throws {
        try folder.importing(Folder.fixture("vcr.yml"))
        #expect(try folder.imported()[0].request.body.bytes == #"{"user":"REDACTED_USER","tag":"<br>"}"#)
        let answer = try folder.replaying("/login?client=7", "-d", #"{"user":"ada","tag":"<br>"}"#)
        #expect(answer == #"{"access_token":"3h9nnvlj6yz85bnsy"}"#)
    }

    @Test func replaysOwnHeaderGoesAndItsUploadsCanBeIgnored() throws {
        let headers = """
            "method": "PUT", "headers": [{"name": "X-Replay-Playback-Context", "value": "1"},
            {"name": "Content-Type", "value": "text/plain"}, {"name": "X-Shop", "value": "[FILTERED]"}]
            """
        let text = har(request: headers, response: #""status": 200, "content": {"text": "ok"}"#, creator: "Replay")
        #expect(try folder.importing(text, "--ignore", "request.body").errors.includes("lacks the request's body"))
        #expect(
            try folder.imported()[0].request.headers == ["Content-Type": "text/plain", "X-Shop": "REDACTED_X_SHOP"])
        #expect(try folder.replaying("/a", "-X", "PUT", "-d", "anything") == "ok")
    }

    @Test func aMultipartFormIsBuiltFromItsParameters() throws {
        let post = #"{"mimeType": "multipart/form-data", "params": [{"name": "dish", "value": "soup"}]}"#
        try folder.importing(
            har(
                request: #""method": "POST", "postData": \#(post)"#,
                response: #""status": 200, "content": {"text": "ok"}"#))
        #expect(try folder.replaying("/a", "-F", "dish=soup") == "ok")
    }

    @Test func aBareFixtureAnswersTheRequestThatTheFlagsDescribe() throws {
        let text: Bytes = "\u{FEFF}{\"interactions\": 3}\n"
        try folder.importing(text, as: "a.JSON", "--url", "https://api.example.com/a", "-d", "n=1", "--status", "422")
        #expect(
            try folder.replaying("/a", "-d", "n=1", "-w", "%{http_code} %{content_type}")
                == "{\"interactions\": 3}\n422 application/json")
    }
}
