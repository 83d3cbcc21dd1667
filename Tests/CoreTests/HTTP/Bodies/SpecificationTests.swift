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
}
