import CassetteCore
import CassetteDrift
import TestSupport
import Testing

/// The table of evidence in docs/refresh.md, row by row.
@Suite struct DriftEvidenceTests {
    /// The findings that are worse than `values`.
    func findings(_ old: HTTPResponse, _ new: HTTPResponse) throws -> [String] {
        try DriftTests().lines(old, new).filter { !$0.hasPrefix("values") }.map {
            $0.cut(at: UInt8(ascii: "("))?.before.trimmed ?? $0
        }
    }

    static func stream(_ events: [String]) -> HTTPResponse {
        let text = events.map { "data: \($0)\n\n" }.joined()
        return HTTPResponse(status: 200, headers: ["Content-Type": "text/event-stream"], body: Body(Bytes(text)))
    }

    static func rows(_ count: Int) -> String { (0..<count).map { #"{"id":\#($0),"x":1}"# }.joined(separator: ",") }

    static let links = ["a", "b", "c", "d", "e"].map { #""\#($0)":{"href":"/"}"# }.joined(separator: ",")

    @Test(
        arguments: [
            ("[\(rows(2))]", #"[{"id":0,"x":1},{"id":1}]"#, ["breaking response.body[*].x missing"]),
            (
                "[\(rows(2))]", #"[{"id":0,"x":1},{"id":1,"x":null}]"#,
                ["breaking response.body[*].x null, was always number"]
            ),
            ("[\(rows(2))]", #"[{"id":7},{"id":8}]"#, ["breaking response.body[*].x removed, was 1"]),
            (#"[{"a":1,"x":1},{"a":2,"x":1}]"#, #"[{"a":1},{"a":2,"x":1}]"#, ["breaking response.body[*].x missing"]),
            ("[\(rows(19))]", #"[\#(rows(19)),{"id":99}]"#, ["additive response.body[*].x may be absent"]),
            ("[\(rows(20))]", #"[\#(rows(20)),{"id":99}]"#, ["breaking response.body[*].x missing"]),
            ("[\(rows(1))]", #"[\#(rows(1)),{"id":99,"x":null}]"#, ["additive response.body[*].x may be null"]),
            (#"[{"id":1,"x":1},{"id":2}]"#, #"[{"id":2},{"id":3}]"#, []),
            (#"[{"id":1,"x":1},{"id":2}]"#, #"[{"id":1},{"id":2,"x":1}]"#, []),
            (#"{"a":1,"b":null}"#, #"{"a":1}"#, []),
            (
                #"[{"n":[{"type":"a","s":1},{"type":"b","t":1}]}]"#, #"[{"n":[{"type":"b"},{"type":"a","s":2}]}]"#,
                ["breaking response.body[*].n[*].t removed, was 1"]
            ),
            (
                #"[{"type":"text","text":"a"}]"#, #"[{"type":"call","name":"f"}]"#,
                [#"additive response.body[*] added: elements of type "call""#]
            ),
            (#"[{"type":"a","x":1}]"#, #"[{"type":"b"}]"#, ["breaking response.body[*].x removed, was 1"]),
            (#"[{"type":"a","x":1}]"#, #"[{"x":1}]"#, [#"breaking response.body[*].type removed, was "a""#]),
            ("{\(links)}", #"{\#(links),"f":[]}"#, ["additive response.body.f added: []"]),
            ("{\(links)}", #"{\#(links),"f":{"other":1}}"#, [#"additive response.body.f added: {"other": 1}"#]),
            ("{\(links)}", "{\(links.replacing("\"a\"", with: "\"x\"").replacing("\"b\"", with: "\"y\""))}", []),
            ("{\(links)}", "{\(links.dropFirst(17))}", [#"breaking response.body.a removed, was {"href": "/"}"#]),
            (
                #"{"role":"model","parts":[{"text":"a","thoughtSignature":"b"}]}"#,
                #"{"role":"model","parts":[{"functionCall":{}}]}"#,
                ["additive response.body.parts[*].functionCall added: {}"]
            ),
            (
                #"{"role":"user","reasoning":"b"}"#, #"{"role":"user"}"#,
                [#"breaking response.body.reasoning removed, was "b""#]
            ),
            (
                #"{"role":"assistant","reasoning":"b"}"#, #"{"role":"assistant","thinking":"c"}"#,
                [#"breaking response.body.reasoning removed, was "b""#, #"additive response.body.thinking added: "c""#]
            ),
            (
                #"{"id":"a"}"#, #"{"id_token":"b"}"#,
                [#"breaking response.body.id removed, was "a""#, #"additive response.body.id_token added: "b""#]
            ),
            (
                #"{"a":0}"#, #"{"b":0}"#,
                ["breaking response.body.a removed, was 0", "additive response.body.b added: 0"]
            ),
            (#"{"a":{"x":1,"y":2}}"#, #"{"b":{"x":3,"y":4}}"#, ["breaking response.body.a renamed to b"]),
            (
                #"[{"type":"text","id":"a1","text":"hi"}]"#, #"[{"type":"out","id":"a1","content":"ho"}]"#,
                [#"breaking response.body[*] renamed to type "out", from "text""#]
            ),
            (
                #"[{"type":"text","text":"hi"}]"#, #"[{"type":"out","content":"hi"}]"#,
                [#"breaking response.body[*] renamed to type "out", from "text""#]
            ),
            (
                #"[{"type":"text","id":1,"text":"hi","n":0}]"#, #"[{"type":"call","id":1,"name":"f","at":0}]"#,
                [#"additive response.body[*] added: elements of type "call""#]
            ),
            (
                #"{"role":"assistant","content":"a","reasoning":"b","reasoning_details":[1]}"#,
                #"{"role":"assistant","content":"c","reasoning":null}"#, []
            ),
            (
                #"{"role":"assistant","content":"a"}"#, #"{"role":"assistant","content":null,"tool_calls":[1]}"#,
                ["additive response.body.tool_calls added: [1]"]
            ),
            (
                #"{"role":"assistant","content":"a"}"#, #"{"role":"assistant","content":null}"#,
                ["breaking response.body.content null, was always string"]
            ),
            (
                #"{"role":"assistant","content":"a","reasoning":"b"}"#, #"{"role":"assistant","content":"a"}"#, []
            ),
            (#"{"call":"{\"arguments\":{\"a\":1}}"}"#, #"{"call":"{\"arguments\":{\"b\":2}}"}"#, []),
        ] as [(String, String, [String])])
    func elements(old: String, new: String, expected: [String]) throws {
        #expect(try findings(.json(old), .json(new)) == expected)
    }

    @Test(
        arguments: [
            ([#"{"t":"ab","end":1}"#], [#"{"t":"a"}"#, #"{"t":"b","end":1}"#], []),
            ([#"{"t":"a"}"#, #"{"t":"b","end":1}"#], [#"{"t":"ab","end":1}"#], []),
            (
                [#"{"c":[{"id":"c1","args":"{}"}]}"#],
                [#"{"c":[{"id":"c1","args":"{"}]}"#, #"{"c":[{"id":null,"args":"}"}]}"#], []
            ),
            (
                [#"{"t":"a"}"#, #"{"t":"b","end":1}"#], [#"{"t":"x"}"#, #"{"t":"y"}"#, #"{"t":"z"}"#],
                ["breaking response.events[*].end removed, was 1"]
            ),
            (
                [#"{"d":{}}"#, #"{"d":{"content":"a"}}"#], [#"{"d":{}}"#, #"{"d":{"text":"a"}}"#],
                ["breaking response.events[*].d.content renamed to text"]
            ),
            (
                [#"{"d":{"type":"a","v":1}}"#, #"{"d":{"type":"b","v":1}}"#],
                [#"{"d":{"type":"a","v":1}}"#, #"{"d":{"type":"b"}}"#],
                ["breaking response.events[*].d.v removed, was 1"]
            ),
            (
                [#"{"type":"a","v":1}"#, #"{"type":"end"}"#], [#"{"type":"b","v":1}"#, #"{"type":"end"}"#],
                [#"breaking response.events renamed to type "b", from "a""#]
            ),
            (
                [#"{"type":"a"}"#, "[DONE]"], ["{}", "[DONE]"],
                [
                    #"breaking response.events removed, was events of type "a""#,
                    "additive response.events added: events with no type",
                ]
            ),
            ([#"{"type":"a"}"#], [#"{"type":"a"}"#, #"{"type":"ping"}"#], []),
            (Array(repeating: #"{"id":"c"}"#, count: 30), Array(repeating: #"{"id":"c"}"#, count: 30) + ["{}"], []),
            ([#"{"m":{}}"#, #"{"m":{"a":{"v":1},"b":{"v":2}}}"#], [#"{"m":{}}"#], []),
            ([#"{"m":{}}"#, #"{"m":{"a":1}}"#], [#"{"m":{}}"#], ["breaking response.events[*].m.a removed, was 1"]),
            (["{}", "[DONE]"], ["{}"], [#"breaking response.events removed, was events of type "text""#]),
            (
                [#"{"type":"a"}"#, #"{"type":"stop"}"#], [#"{"type":"a"}"#],
                [#"breaking response.events removed, was events of type "stop""#]
            ),
            (
                [#"{"type":"a"}"#, #"{"type":"stop"}"#, "[DONE]"], [#"{"type":"a"}"#, "[DONE]"],
                [#"breaking response.events removed, was events of type "stop""#]
            ),
            ([#"{"type":"a"}"#, #"{"type":"call"}"#, "[DONE]"], [#"{"type":"a"}"#, "[DONE]"], []),
            (
                [#"{"type":"delta","text":"ab"}"#, #"{"type":"end"}"#],
                [#"{"type":"chunk","content":"a"}"#, #"{"type":"chunk","content":"b"}"#, #"{"type":"end"}"#],
                [#"breaking response.events renamed to type "chunk", from "delta""#]
            ),
            (
                [#"{"d":{"type":"text","text":"a"}}"#], [#"{"d":{"type":"out","value":"a"}}"#],
                [#"breaking response.events[*].d renamed to type "out", from "text""#]
            ),
            (
                [#"{"d":{"type":"text","text":""}}"#], [#"{"d":{"type":"thinking","thinking":""}}"#],
                [#"additive response.events[*].d added: elements of type "thinking""#]
            ),
            ([#"{"type":"run.completed"}"#, #"{"type":"limits"}"#], [#"{"type":"run.completed"}"#], []),
            (["{}", "ping", ""], ["{}"], []), (["{}"], ["{}", "ping", ""], []),
        ] as [([String], [String], [String])])
    func streams(old: [String], new: [String], expected: [String]) throws {
        #expect(try findings(Self.stream(old), Self.stream(new)) == expected)
    }

    @Test func anErrorThatMovesIntoTheBodyIsNoRecovery() throws {
        let refusal = #"{"message":"Bad key"}"#
        for live in [refusal, #"{"ok":false}"#, #"{"error":{"code":401}}"#] {
            #expect(try findings(.json(refusal, status: 401), .json(live)) == ["breaking response.status 401 → 200"])
        }
        #expect(
            try findings(.json(refusal, status: 401), .json(#"{"error":null}"#)) == [
                "additive response.status 401 → 200"
            ])
    }

    static func call(_ messages: [String], type: String = "application/grpc+json", status: String? = "0")
        -> HTTPResponse
    {
        var response = HTTPResponse(
            status: 200, headers: ["Content-Type": type],
            body: Body(Bytes(joining: messages.map { GRPC.frame(Bytes($0)) })))
        response.trailers["grpc-status"] = status
        return response
    }

    @Test(arguments: [
        ([#"{"a":1}"#], call([#"{"a":1}"#], status: nil), Severity.breaking),
        ([#"{"a":1}"#, #"{"a":2}"#], call([]), .values),
        ([#"{"a":1}"#], call([]), .breaking),
        ([#"{"name":"a","unread":3}"#], call([#"{"name":"a"}"#]), .values),
        ([#"{"name":"a","unread":300}"#], call([#"{"name":"a","unseen":300}"#]), .breaking),
    ])
    func calls(recorded: [String], live: HTTPResponse, expected: Severity) throws {
        let old = try exchange("POST /S/M", gives: Self.call(recorded))
        #expect(
            try Comparison(old: old, new: exchange("POST /S/M", gives: live), rules: Rules()).differences.severity
                == expected)
    }

    @Test(arguments: [
        ("GET /servers/8", #"{"id":8,"ip":null}"#, #"{"id":7,"ip":null}"#, Severity.values),
        ("GET /servers/8", #"{"id":8}"#, #"{"id":7}"#, .values),
        ("GET /servers/8", #"{"id":8}"#, #"{"id":7,"ip":null}"#, .breaking),
        ("GET /servers/8", #"{"other":8}"#, #"{"id":7}"#, .breaking),
        ("GET /servers/8", #"{"id":8,"type":"pool"}"#, #"{"id":7}"#, .breaking),
        ("GET /servers/8", #"{"id":8,"ip":null}"#, #"{"id":7,"ip":null,"errors":["denied"]}"#, .breaking),
        ("GET /volumes/8", #"{"id":8,"ip":null}"#, #"{"id":7,"ip":null}"#, .breaking),
    ])
    func anotherRecordingOfTheRouteIsEvidence(request: String, other: String, live: String, expected: Severity) throws {
        let old = try exchange("GET /servers/7", gives: .json(#"{"id":7,"ip":"10.0.0.4"}"#))
        var entry = try Report.Entry(.changed, old: old, new: exchange("GET /servers/7", gives: .json(live)))
        entry.differences = try Comparison(old: old, new: #require(entry.new), rules: Rules()).differences
        let recordings = [old, try exchange(request, gives: .json(other))]
        OtherRecordings { recordings }.weigh(&entry)
        #expect(entry.severity == expected)
    }

    @Test func theEventsOfOneStreamAreNoEvidenceForEachOther() throws {
        let old = try exchange("GET /a", gives: Self.stream([#"{"t":"a"}"#, #"{"t":"b","end":1}"#]))
        let new = try exchange("GET /a", gives: Self.stream([#"{"t":"a"}"#, #"{"t":"b"}"#]))
        for (recordings, expected) in [([old], Severity.breaking), ([old, new], .values)] {
            var entry = Report.Entry(.changed, old: old, new: new)
            entry.differences = Comparison(old: old, new: new, rules: Rules()).differences
            OtherRecordings { recordings }.weigh(&entry)
            #expect(entry.severity == expected)
        }
    }

    @Test func aStreamThatWasCutHasNotLostItsEnd() throws {
        let old = try exchange("GET /a", gives: Self.stream(["{}", "[DONE]"]))
        var cut = try exchange("GET /a", gives: Self.stream(["{}"]))
        cut.isOpen = true
        #expect(Comparison(old: old, new: cut, rules: Rules()).differences.severity == .values)
    }

    @Test func eventsArePairedWithinTheirType() throws {
        let old = Self.stream([#"{"type":"delta","t":"a"}"#, #"{"type":"done","n":1}"#])
        let new = Self.stream([#"{"type":"delta","t":"b"}"#, #"{"type":"delta","t":"c"}"#, #"{"type":"done","n":2}"#])
        #expect(
            try DriftTests().lines(old, new) == [
                #"values response.events[0].t "a" → "b""#,
                #"values response.events[1] added: {"type": "delta", "t": "c"}"#, "values response.events[2].n 1 → 2",
            ])
    }

    @Test(arguments: ["application/vnd.api+json", "application/x-amz-json-1.1"])
    func bodiesAreComparedAcrossJSONMediaTypes(type: String) throws {
        let new = HTTPResponse(status: 200, headers: ["Content-Type": type], body: Body("{}"))
        #expect(try findings(.json(#"{"a":1}"#), new).last == "breaking response.body.a removed, was 1")
    }

    @Test func whatNoClientReadsIsNotBreaking() throws {
        let empty = ["text/plain", "text/html"].map { HTTPResponse(status: 204, headers: ["Content-Type": $0]) }
        #expect(try findings(empty[0], empty[1]) == [])
        #expect(try findings(empty[0], HTTPResponse(status: 204)) == [])
        #expect(try findings(.json("{}", status: 429), .json("[]")) == ["additive response.status 429 → 200"])
        #expect(try findings(.json("{}", status: 404), .json("[]")) == ["breaking response.status 404 → 200"])
        #expect(try DriftTests().lines(.json("{}"), .json("{}", headers: ["Set-Cookie": "__cf_bm=1"])) == [])
    }
}
