import CassetteCore
import TestSupport
import Testing

/// What the formats' own specifications call equal, and what they do not.
@Suite struct SpecificationTests {
    static func part(_ lines: String) -> Bytes {
        "--b\r\nContent-Disposition: form-data; name=\"f\"\(lines)\r\n\r\nx\r\n--b--\r\n"
    }

    static let pairs: [(type: String, recorded: Bytes, sent: Bytes, matches: Bool)] = [
        ("text/xml", "<a>x\r\ny</a>", "<a>x\ny</a>", true),
        ("text/xml", "<a xml:space='preserve'>\n x</a>", "<a xml:space='preserve'>\n  x</a>", false),
        ("multipart/form-data; boundary=b", part("; filename*=UTF-8''a"), part("; filename*=UTF-8''b"), false),
        (
            "multipart/form-data; boundary=b", part("\r\nContent-Type: image/png"), part("\r\nContent-Type: image/gif"),
            false
        ),
        ("multipart/form-data; boundary=b", part("\r\nContent-Type: text/plain"), part(""), true),
        ("application/msgpack", Bytes([0x81, 1, 5]), Bytes([0x81, 0xA1, 0x31, 5]), false),
        ("application/x-protobuf", Bytes([10, 4, 8, 1, 16, 2]), Bytes([10, 4, 16, 2, 8, 1]), false),
        // These are {"a": 1.5} with a half float, and with a double in a map of no stated length.
        (
            "application/cbor", Bytes([0xA1, 0x61, 0x61, 0xF9, 0x3E, 0]),
            Bytes([0xBF, 0x61, 0x61, 0xFB, 0x3F, 0xF8, 0, 0, 0, 0, 0, 0, 0xFF]), true
        ),
        ("application/cbor", Bytes([0x81, 0xC1, 5]), Bytes([0x81, 5]), false),
        ("application/json-seq", "\u{1E}{\"a\":1,\n\"b\":2}\n", "\u{1E}{\"b\":2,\"a\":1}\n", true),
        (
            "text/xml", "<plist><dict><key>a</key><true/><key>b</key><real>1.0</real></dict></plist>",
            "<plist><dict><key>b</key><real>1</real><key>a</key><true/></dict></plist>", true
        ),
        ("text/xml", "<plist><integer>1</integer></plist>", "<plist><string>1</string></plist>", false),
    ]

    @Test(arguments: pairs) func matchingFollowsTheFormat(type: String, recorded: Bytes, sent: Bytes, matches: Bool)
        throws
    {
        let headers = BodyFormat.type(type)
        let client = try CassetteFixture([exchange("POST /a", headers, recorded, gives: .json("{}"))]).client()
        #expect((client.failure("POST /a", headers, sent) == "answered") == matches)
    }

    @Test func aLastEventThatLosesItsBlankLineIsNotUnchanged() throws {
        func stream(_ text: Bytes) -> HTTPResponse {
            HTTPResponse(status: 200, headers: BodyFormat.type("text/event-stream"), body: Body(text))
        }
        let drift = try stream("data: {\"a\":1}\n\n").drift(to: stream("data: {\"a\":1}\n"))
        #expect(drift.contains { $0.hasPrefix("breaking") }, "\(drift)")
    }

    @Test(arguments: [
        "Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:37 1994",
        "November 6, 1994 8:49:37",
    ])
    func eachFormOfADateIsRead(text: String) {
        #expect(HTTPDate.parse(text) == 784_111_777)
    }

    @Test(arguments: [
        "eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..48V1_ALb6US04U3b.5eym8TW_c8SuK0ltJ3rpYI.XFBoMYUZodetZdvTiFvSkQ",
        "ewogICJhbGciOiAiSFMyNTYiCn0.ewogICJzdWIiOiAiMSIKfQ.XFBoMYUZodetZdvTiFvSkQ",
    ])
    func anEncryptedOrIndentedTokenIsFoundByShape(token: String) throws {
        let live = try exchange("/a", gives: .json(#"{"id": "see \#(token) now"}"#))
        let stored = Redaction(of: [live], rules: Rules()).interactions[0]
        #expect(stored.response?.text.includes("XFBoMYUZ") == false)
    }

    static func plist(_ element: String) -> Bytes { "<plist><dict><key>a</key>\(element)</dict></plist>" }

    static func chunk(_ json: String) -> Bytes {
        BodyFormat.awsEvent(#"{"bytes":"\#(Bytes(json).base64Encoded)","p":"abc"}"#)
    }

    static let awsType = "application/vnd.amazon.eventstream"
    static let twoEvents = Bytes(joining: [BodyFormat.awsEvent(#"{"t":1}"#), BodyFormat.awsEvent(#"{"t":2}"#)])

    static let changes: [(type: String, old: Bytes, new: Bytes, breaking: [String])] = [
        // These are {"a": 5} with the tag 1, and then with the tag 2, with none, and with another number or null.
        (
            "application/cbor", Bytes([0xA1, 0x61, 0x61, 0xC1, 5]), Bytes([0xA1, 0x61, 0x61, 0xC2, 5]),
            ["retyped response.body.a"]
        ),
        (
            "application/cbor", Bytes([0xA1, 0x61, 0x61, 0xC1, 5]), Bytes([0xA1, 0x61, 0x61, 5]),
            ["retyped response.body.a"]
        ),
        ("application/cbor", Bytes([0xA1, 0x61, 0x61, 0xC1, 5]), Bytes([0xA1, 0x61, 0x61, 0xC1, 6]), []),
        ("application/cbor", Bytes([0x82, 0xC1, 5, 0xF6]), Bytes([0x82, 0xF6, 0xC1, 6]), []),
        ("application/cbor", Bytes([0x81, 0xC1, 5]), Bytes([0x81, 5]), ["retyped response.body[*]"]),
        ("application/cbor", Bytes([0xC1, 5]), Bytes([5]), ["retyped response.body"]),
        (
            "text/xml", plist("<date>2020-01-02T00:00:00Z</date>"), plist("<string>2020-01-02T00:00:00Z</string>"),
            ["retyped response.body.a"]
        ),
        ("text/xml", plist("<date>2020-01-02T00:00:00Z</date>"), plist("<date>2021-01-02T00:00:00Z</date>"), []),
        (awsType, twoEvents, twoEvents.slice(from: 0, to: twoEvents.count - 3), ["changed response.events"]),
        (
            awsType, chunk(#"{"n":1,"text":"a"}"#), chunk(#"{"n":"1","text":"a"}"#),
            ["retyped response.events[*].bytes.n"]
        ),
        (awsType, chunk(#"{"n":1,"text":"a"}"#), chunk(#"{"n":2,"text":"b"}"#), []),
    ]

    @Test(arguments: changes) func driftFollowsTheFormat(type: String, old: Bytes, new: Bytes, breaking: [String])
        throws
    {
        let responses = [old, new].map { HTTPResponse(status: 200, headers: BodyFormat.type(type), body: Body($0)) }
        let drift = try responses[0].drift(to: responses[1])
        #expect(!drift.isEmpty)
        #expect(drift.filter { $0.hasPrefix("breaking") } == breaking.map { "breaking " + $0 }, "\(drift)")
    }

    @Test func aSecretInsideBedrocksBase64IsHiddenInAWholeEvent() throws {
        let body = Body(Self.chunk(#"{"password":"pw-bed-1239871"}"#))
        let live = try exchange(
            "/a", gives: HTTPResponse(status: 200, headers: BodyFormat.type(Self.awsType), body: body))
        let stored = Redaction(of: [live], rules: Rules()).interactions[0]
        #expect(stored.response?.body.bytes == Self.chunk(#"{"password":"REDACTED_PASSWORD"}"#))
    }

    @Test func aKeyThatIsNotUTF8SurvivesTheRedactionOfItsPropertyList() throws {
        let encoder = PropertyListEncoder()
        encoder.outputFormat = .binary
        let plist = Bytes(try encoder.encode(["a#b": "x", "password": "pw-made-up-7741x"]))
        let body = plist.replacingAll("a#b", with: Bytes([0x61, 0xFF, 0x62]))
        let headers = BodyFormat.type("application/x-plist")
        let fixture = try CassetteFixture()
        try fixture.run(.record, FakeAPI { _ in .json("{}") }) { try $0.send("POST /a", headers, body) }
        #expect(fixture.interactions[0].request.body.bytes.find("7741x") == nil)
        #expect(try fixture.client().failure("POST /a", headers, body) == "answered")
    }
}
