import CassetteCore
import TestSupport
import Testing

/// Links, pipes, closed streams and killed writes lose nothing, and never pass for success.
@Suite struct StressFaultTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
    }

    func shell(_ script: String) throws -> Child.Result {
        try Child.run(
            ["sh", "-c", script, Child.cassette], in: folder.path, environment: ["CASSETTE_HOME": folder["home"]])
    }

    func largeBody() throws -> Origin {
        try Origin { _ in HTTPResponse(status: 200, body: Body(Bytes([UInt8](repeating: 0, count: 300_000)))) }
    }

    @Test func recordingThroughALinkPutsSideFilesBesideTheRealCassette() throws {
        let origin = try largeBody()
        try folder.write("common/c.json", #"{"interactions":[]}"#)
        #expect(
            try shell("mkdir app && ln -s ../common/c.json app/link.json && $0 record app/link.json \(origin.url)")
                .status == 0)
        #expect(Paths.names(in: folder["app"]) == ["link.json"])
        for path in ["common/c.json", "app/link.json"] {
            #expect(
                try CassetteFile.load(folder[path]).cassette.interactions.first?.response?.body.bytes.count == 300_000)
        }
    }

    @Test func recordingThroughALinkToNothingMakesItsTarget() throws {
        let origin = try largeBody()
        #expect(
            try shell(
                "mkdir app real && ln -s ../real/c.json app/l.json && $0 record app/l.json \(origin.url) && test -L app/l.json"
            ).status == 0)
        #expect(Paths.names(in: folder["real"]).sorted() == ["c.files", "c.json"])
    }

    @Test(arguments: ["cp c.json d.json", "sed 's|c.files|./c.files|' c.json >d.json"])
    func aSideFileStaysWhileAnotherCassetteNamesIt(copy: String) throws {
        let origin = try largeBody()
        let other = try Origin.echoingPaths()
        #expect(
            try shell("$0 record c.json \(origin.url) && \(copy) && $0 record c.json -- curl -s \(other.url)").status
                == 0)
        #expect(try !folder.read("c.json").includes("c.files"))
        #expect(try CassetteFile.load(folder["d.json"]).cassette.interactions.count == 1)
    }

    @Test(arguments: [".c.json.tmp", "new.files/.a.png.tmp"]) func lintFindsWhatAKilledFirstWriteLeft(name: String)
        throws
    {
        try folder.write("cassettes/" + name, "x")
        try folder.write("cassettes/other.json", #"{"interactions":[]}"#)
        #expect(try folder.cassette("lint").output.includes("left by a write that was killed"))
    }

    @Test func aSignalDuringTheLastURLSavesNothing() throws {
        let arrivals = Locked(0)
        let origin = try Origin { request in
            guard request.url.path == "/slow" else { return .json("{}") }
            arrivals.signal { $0 += 1 }
            arrivals.wait { $0 > 1 }
            return .json("{}")
        }
        defer { arrivals.signal { $0 += 1 } }
        let child = try folder.start(["record", "c.json", origin.url + "/a", origin.url + "/slow"])
        arrivals.wait { $0 > 0 }
        child.send(SIGTERM)
        #expect(try child.wait().status == 3)
        #expect(!folder.has("c.json"))
    }

    @Test func aLinkedIDIsFoundAfterManyOtherCassettesHaveAnswered() throws {
        func cassette(_ pairs: [(request: String, body: String)], rules: String = "{}") -> Bytes {
            let interactions = pairs.map {
                #"{"request":{\#($0.request)},"response":{"status":200,"json":\#($0.body)}}"#
            }
            return Bytes(#"{"rules":\#(rules),"interactions":[\#(interactions.joined(separator: ","))]}"#)
        }
        let old = "0b9f3c1e-7a52-4d86-9c41-5e2f8a6d7b30"
        let new = "6d1e4f2a-8b63-4e97-8d52-6f3a9b7e8c41"
        let todos = [
            (#""method":"POST","url":"http://a.test/todos","json":{"id":"\#(old)"}"#, #"{"id":"\#(old)"}"#),
            (#""method":"GET","url":"http://a.test/todos/\#(old)""#, "[1]"),
        ]
        try folder.write("all/todos.json", cassette(todos, rules: #"{"ignore":["request.body.id"]}"#))
        for number in 1...40 {
            try folder.write(
                "all/\(number).json", cassette([(#""method":"GET","url":"http://a.test/\#(number)""#, "{}")]))
        }
        let script =
            #"curl -s --json '{"id":"\#(new)"}' http://a.test/todos; curl -s 'http://a.test/[1-40]' http://a.test/todos/\#(new)"#
        #expect(try folder.cassette("replay", "all", "--", "sh", "-c", script).output.hasSuffix("[1]"))
    }

    @Test func aKilledWriteIsReportedAndThenCleared() throws {
        let origin = try largeBody()
        #expect(try folder.cassette("record", "c.json", origin.url).status == 0)
        try folder.write("c.files/.0123456789abcdef.bin.tmp", "x")
        #expect(try folder.cassette("lint", "c.json").output.includes("left by a write that was killed"))
        #expect(try folder.cassette("record", "c.json", origin.url + "/b").status == 0)
        #expect(try folder.cassette("lint", "c.json").status == 0)
    }

    @Test func exportWritesIntoAPipeAndListsCookies() throws {
        let headers = #""headers":["Set-Cookie: a=b=c; Path=/; Expires=Wed, 01 Jan 2098 00:00:00 GMT; HttpOnly"]"#
        try folder.write(
            "c.json",
            #"{"interactions":[{"request":{"method":"GET","url":"http://a/","headers":["Cookie: x=1; y=2"]},"response":{"status":200,\#(headers)}}]}"#
        )
        let result = try shell("mkfifo pipe; cat pipe & $0 export c.json pipe --force && test -p pipe && wait")
        #expect(result.status == 0)
        let entry = try #require(JSONValue(container: Bytes(result.output))?["log"]?["entries"]?.elements.first)
        func cookies(_ side: String) -> String? {
            entry[side]?["cookies"].map { JSONLayout.compact.render($0.raw).string }
        }
        #expect(cookies("request") == #"[{"name":"x","value":"1"},{"name":"y","value":"2"}]"#)
        #expect(
            cookies("response")
                == #"[{"name":"a","value":"b=c","path":"/","expires":"2098-01-01T00:00:00Z","httpOnly":true}]"#)
    }

    @Test func aReportThatCannotBeWrittenFailsTheRun() throws {
        let origin = try Origin.echoingPaths()
        #expect(try folder.cassette("record", "c.json", origin.url).status == 0)
        let result = try shell("$0 refresh c.json >&-")
        #expect(result.status == 3)
        #expect(result.errors.includes("cannot write the output"))
    }

    @Test func aResponseWithTwoLengthsIsRefused() throws {
        let origin = try Origin(raw: { _, wire in
            wire.write("HTTP/1.1 200 OK\r\nContent-Length: 2\r\ncontent-length: 4\r\n\r\nabcd")
        })
        let result = try folder.cassette("record", "c.json", origin.url)
        #expect(result.status == 3)
        #expect(result.errors.includes("Content-Length values that differ"))
        #expect(!folder.has("c.json"))
    }

    @Test func aSignalBeforeTheLastURLFailsTheRun() throws {
        let arrivals = Locked(0)
        let origin = try Origin(raw: { _, wire in
            wire.write("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: 1\n\n")
            arrivals.signal { $0 += 1 }
            arrivals.wait { $0 > 1 }
            return false
        })
        defer { arrivals.signal { $0 += 1 } }
        let child = try folder.start(["record", "c.json", origin.url + "/a", origin.url + "/b"])
        arrivals.wait { $0 > 0 }
        child.send(SIGINT)
        let result = try child.wait()
        #expect(result.status == 3)
        #expect(result.errors.includes("a signal stopped the run before its last URL"))
    }

    @Test func aMissSpellsOutControlCharactersInAFileName() throws {
        try folder.write("a\u{1B}[2J.json", #"{"interactions":[]}"#)
        let result = try folder.cassette("replay", "a\u{1B}[2J.json", "--", "curl", "-s", "http://a.test/")
        #expect(result.errors.includes("a\\u001b[2J.json"))
        #expect(!result.errors.includes("\u{1B}"))
        let origin = try Origin.echoingPaths()
        #expect(try folder.cassette("record", "a\u{1B}[2J.json", origin.url).errors.includes("in a\\u001b[2J.json"))
    }

    @Test(arguments: ["\r", "\n", "\r\n"], [1, 100]) func anEventStreamMayEndItsLinesInAnyWay(
        end: String, readSize: Int
    ) throws {
        let events = ["event: a\(end)data: {\"password\":\"p\"}\(end)\(end)", "data: 2\(end)\(end)"].map { Bytes($0) }
        let whole = Bytes(joining: events)
        let headers: Headers = ["Content-Type": "text/event-stream"]
        var splitter = EventSplitter(headers: headers)
        for start in stride(from: 0, to: whole.count, by: readSize) {
            splitter.append(whole.slice(start..<min(start + readSize, whole.count)), at: 0)
        }
        #expect(splitter.chunks.map(\.bytes) == events)
        let request = HTTPRequest(url: try #require(HTTPURL("http://a.test/")))
        let live = Interaction(
            request: request, response: HTTPResponse(status: 200, headers: headers, body: splitter.body))
        let stored = try Redaction(of: [live], rules: Rules([Rule(.redact, parsing: "response.events[0].password")]))
            .interactions
        #expect(stored[0].response?.body.bytes == whole.replacingAll("\"p\"", with: "\"REDACTED_PASSWORD\""))
    }
}
