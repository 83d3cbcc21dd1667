import CassetteCore
import CassetteEngine
import CassetteLive
import CassetteServer
import TestSupport
import Testing

@Suite struct RemoteControlTests {
    let root: Folder
    let served: ServerFixture

    init() throws {
        root = try Folder()
        for name in ["inside/sub/other.json", "outside.json"] {
            try CassetteFile.overwrite(
                root[name], with: Cassette(interactions: [.of("GET http://b.test/job", .json("[\"other\"]"))]))
        }
        try root.write("inside/broken.json", "{")
        symlink(root["outside.json"], root["inside/link.json"])
        let folder = try Folder()
        let jobs = try ["[\"queued\"]", "[\"done\"]"].map { try Interaction.of("GET http://a.test/job", .json($0)) }
        try CassetteFile.overwrite(folder["c.json"], with: Cassette(interactions: jobs))
        var options = RunOptions()
        options.requestLogLimit = 10
        served = try ServerFixture(in: folder, options) { [root, options] in
            $0.control = RemoteControl(folders: [root["inside"]]) {
                try Engine(paths: [$0], options: options)
            } retire: { _ in
            }
        }
    }

    /// Makes a call, and returns the status followed by a space and the response as compact JSON.
    @discardableResult
    func control(_ line: String, _ body: Bytes = "", headers: [String] = []) throws -> String {
        let answer = try served.ask(line.replacing(" ", with: " /_cassette/"), headers, body: body)
        _ = try JSONValue(parsing: answer.body)
        return "\(answer.line.dropFirst(9).prefix(3)) \(JSONOutput.tokens(answer.body).rendered(.compact))"
    }

    func job() throws -> Bytes { try served.ask("GET /job").body }

    @Test func resetRewindsAndForgets() throws {
        #expect(try control("GET health").hasPrefix(#"200 {"status":"ok","cassettes":[""#))
        #expect(try [job(), job()] == [#"["queued"]"#, #"["done"]"#])
        try control("POST stubs", #"{"response": {"status": 500}}"#)
        try control("POST reset")
        #expect(try control("GET requests") == #"200 {"requests":[]}"#)
        #expect(try job() == #"["queued"]"#)
    }

    @Test func requestsAndMissesAreListedWithoutSecrets() throws {
        _ = try served.ask("POST /login", ["Authorization: Bearer tk_91aa77bc"], body: #"{"user":"ann"}"#)
        #expect(
            try control("GET requests").replacing(/REDACTED_\w+/, with: "…")
                == #"200 {"requests":[{"method":"POST","url":"http://a.test/login","headers":["Authorization: Bearer …"],"json":{"user":"ann"}}]}"#
        )
        #expect(
            try control("GET misses").hasPrefix(#"200 {"misses":[{"request":"POST http://a.test/login","message":""#))
    }

    @Test(
        arguments: [("application/cbor", 0xA2, 0x60), ("application/msgpack", 0x82, 0xA0)] as [(String, UInt8, UInt8)])
    func aDamagedBinaryBodyIsListedOnlyByItsSize(type: String, mapOfTwo: UInt8, text: UInt8) throws {
        let password = Bytes([text + 8] + "password".utf8 + [text + 13] + "Hunter2-xyzzy".utf8)
        for start in [mapOfTwo, mapOfTwo - 1] {
            _ = try served.ask(
                "POST /login", ["Content-Type: " + type], body: Bytes(joining: [Bytes([start]), password]))
        }
        let listed = JSONValue(container: Bytes(try control("GET requests").replacing("200 ", with: "")))
        let requests = try #require(listed?["requests"]?.elements)
        #expect(requests[0]["unreadBytes"]?.integer == 24 && requests[0]["base64"] == nil)
        let whole = try #require(requests[1]["base64"]?.string.flatMap { Bytes($0).base64Decoded })
        #expect(whole.find("password") != nil && whole.find("xyzzy") == nil)
    }

    @Test func anArchiveIsListedOnlyByItsSize() throws {
        _ = try served.ask("POST /files", ["Content-Type: application/json"], body: Bytes([0x1F, 0x8B, 8, 0, 0]))
        #expect(try control("GET requests").hasSuffix(#""unreadBytes":5}]}"#))
    }

    @Test func aFormWhosePartsCannotBeToldApartIsListedOnlyByItsSize() throws {
        let form: Bytes = "--B\r\n\r\nann--B\r\nContent-Disposition: form-data; name=password\r\n\r\nswordfish"
        _ = try served.ask("POST /login", ["Content-Type: multipart/form-data; boundary=B"], body: form)
        #expect(try control("GET requests").hasSuffix(#""unreadBytes":\#(form.count)}]}"#))
    }

    @Test func stubsWinUntilTheyAreUsedUpOrRemoved() throws {
        #expect(
            try control("POST stubs", #"{"match": "GET /job", "response": {"status": 200, "json": [1]}}"#)
                == #"200 {"id":1}"#)
        try control("POST stubs", #"{"times": 1, "response": {"status": 503, "text": "down"}}"#)
        try control("POST stubs", #"{"match": "/other", "response": {"status": 404}}"#)
        #expect(try [job(), job()] == ["down", "[1]"])
        #expect(try served.ask("GET /job").headers.mediaType == "application/json")
        #expect(try control("DELETE faults") == #"200 {"removed":0}"#)
        #expect(try control("DELETE stubs/1") == #"200 {"removed":1}"#)
        #expect(try job() == #"["queued"]"#)
        #expect(try control("DELETE stubs") == #"200 {"removed":2}"#)
    }

    @Test func faultsDropCutAndSlowTheRecording() throws {
        try control("POST faults", #"{"error": "offline", "times": 1}"#)
        #expect(try served.send("GET /job").readToEnd().isEmpty)
        try control("POST faults", #"{"afterBytes": 4, "times": 1}"#)
        #expect(try served.send("GET /job").readToEnd().hasSuffix("\r\n\r\n4\r\n[\"qu\r\n"))
        try control("POST faults", #"{"delayMs": 100, "bytesPerSecond": 40}"#)
        let start = uptimeMilliseconds()
        #expect(try job() == #"["done"]"#)
        #expect(uptimeMilliseconds() - start >= 300, "the delay, and 8 bytes at 40 a second")
    }

    @Test func switchingServesAnotherCassetteOfTheFolder() throws {
        #expect(try control("POST cassette", #"{"name": "broken"}"#).includes("broken.json:1:"))
        #expect(try job() == #"["queued"]"#)
        #expect(try control("POST cassette", #"{"name": "sub/other"}"#).hasSuffix(#"inside/sub/other.json"]}"#))
        #expect(try job() == #"["other"]"#)
    }

    @Test(arguments: [
        "../outside", "sub/../../outside.json", "link", "ROOT/outside.json", "nothing", #"sub/other.json\u0000"#,
    ])
    func nothingOutsideTheFolderIsRead(name: String) throws {
        let answer = try control("POST cassette", #"{"name": "\#(name.replacing("ROOT", with: root.path))"}"#)
        #expect(answer.hasPrefix(#"404 {"error":"there is no cassette"#))
    }

    @Test(arguments: [
        ("POST stubs", "{", "400", "body:1:2"),
        ("POST stubs", #"{"respons": {}}"#, "400", #"did you mean \"response\"?"#),
        ("POST stubs", #"{"response": {"status": 200, "file": "c.json"}}"#, "400", "a stub cannot read a file"),
        ("POST stubs", #"{"response": {"status": 200, "headers": ["A: 1\r\nB: 2"]}}"#, "400", "on one line"),
        ("POST faults", "{}", "400", "a fault needs"),
        ("POST faults", #"{"error": "fire"}"#, "400", "must be one of timeout"),
        ("GET reset", "", "405", "reset takes POST"), ("GET nothing", "", "404", "the endpoints are health"),
        ("DELETE stubs/9", "", "404", "none of the stubs has that id"),
    ])
    func badCallsSayWhatIsWrong(line: String, body: String, status: String, words: String) throws {
        let answer = try control(line, Bytes(body))
        #expect(answer.hasPrefix(status), "\(answer)")
        #expect(answer.includes(words), "\(answer)")
    }

    @Test(arguments: [
        ("Origin: https://site.test", "403"), ("Origin: null", "403"), ("Sec-Fetch-Site: cross-site", "403"),
        ("Sec-Fetch-Site: same-site", "403"), ("Host: site.test", "403"), ("Host: 127.0.0.1.site.test", "403"),
        ("Host: localhost:1", "200"), ("Sec-Fetch-Site: none", "200"),
    ])
    func otherSitesAndForeignHostsAreRefused(header: String, status: String) throws {
        #expect(try control("POST reset", headers: [header]).hasPrefix(status))
    }

    @Test func aProxiedRequestToAnotherHostIsNoCall() throws {
        #expect(try served.ask("POST http://a.test/_cassette/reset").headers["Cassette-Miss"] == "1")
    }

    @Test func aTokenIsNeededOnceOneIsSet() throws {
        let guarded = try ServerFixture {
            $0.token = "sesame"
            $0.control = RemoteControl(folders: []) {
                try Engine(paths: [$0], options: .init())
            } retire: { _ in
            }
        }
        func status(_ headers: String...) throws -> Substring {
            try guarded.ask("GET /_cassette/health", headers).line.dropFirst(9).prefix(3)
        }
        #expect(
            try [status(), status("Authorization: Bearer sesam"), status("Authorization: Bearer sesamo")] == [
                "401", "401", "401",
            ])
        #expect(try status("Authorization: Bearer sesame", "Host: laptop.test") == "200")
    }
}
