import CassetteCore
import CassetteEngine
import TestSupport
import Testing

/// Past its first values, a very large body is matched in one piece.
@Suite struct LargeRequestTests {
    /// The values before `last` use up a key's room sooner, because they are deeply nested.
    static func body(last: String) -> String {
        let filler = String(repeating: "0,", count: 14_000) + "0"
        return #"{"a":\#(String(repeating: "[", count: 100))\#(filler)\#(String(repeating: "]", count: 100)),"#
            + #""z":\#(last)}"#
    }

    @Test(arguments: [
        (#"{"b":1.5,"c":"x"}"#, #"{"c":"x","b":1.50}"#, true), (#"{"b":1}"#, #"{"b":2}"#, false),
        (#"{"b":1}"#, #"{"c":1}"#, false), (#"{"b":true}"#, #"{"b":"true"}"#, false), ("[1,2]", "[2,1]", false),
        (#"["a\nb","c"]"#, #"["a","b\nc"]"#, false), (#"{"p":"REDACTED_P","q":1}"#, #"{"p":"x","q":1}"#, true),
        (#"{"p":"REDACTED_P"}"#, #"{"p":"x","q":1}"#, false),
        (#"{"p":"REDACTED_P","q":1}"#, #"{"p":"x","q":2}"#, false),
        ("[1700000000]", "[1700000000.0]", true), ("[1700000000]", "[1700000000.5]", false),
        (#"{"trace":1,"q":1}"#, #"{"trace":2,"q":1}"#, true),
    ])
    func eachOfItsValuesStillCounts(recorded: String, asked: String, matches: Bool) throws {
        func key(_ last: String) throws -> MatchKey {
            let url = try #require(HTTPURL("https://a.test/"))
            let request = HTTPRequest(method: "POST", url: url, body: Body(Bytes(Self.body(last: last))))
            return MatchKey(request, rules: Rules([try Rule(.ignore, parsing: "request.body.z.trace")]))
        }
        let recordedKey = try key(recorded)
        try #require(recordedKey.terms.count < 14_000)
        #expect(try recordedKey.mismatches(with: key(asked)).isEmpty == matches)
    }

    @Test(
        arguments: [
            ("application/msgpack", [0xDD, 0, 3, 0, 0], [1]), ("application/cbor", [0x9A, 0, 3, 0, 0], [1]),
            ("application/x-protobuf", [], [8, 1]), ("application/x-ndjson", [], Array("1\n".utf8)),
            ("application/x-www-form-urlencoded", [], Array("=&".utf8)), ("text/xml", [], Array("<a/>".utf8)),
        ] as [(String, [UInt8], [UInt8])])
    func aBodyWithTooManyValuesForItsSizeIsNotReadByField(type: String, start: [UInt8], value: [UInt8]) {
        func isReadByField(count: Int) -> Bool {
            var head = start
            if !head.isEmpty { head[2] = UInt8(count >> 16) }
            var bytes = head + [UInt8](repeatElement(value, count: count).joined())
            if type == "text/xml" { bytes = Array("<r>".utf8) + bytes + Array("</r>".utf8) }
            return ParsedBody(Bytes(bytes), headers: ["Content-Type": type], side: .request).codec.hasFields
        }
        #expect(isReadByField(count: 1 << 16))
        #expect(!isReadByField(count: 18 << 16))
    }

    @Test(arguments: [("", nil, true), ("\u{A8}password", nil, false), ("\u{A8}password", "response.body", true)])
    func aBodyThatWasNotSearchedIsWrittenOnlyIfItHoldsNoWord(end: String, kept: String?, isWritten: Bool) throws {
        let bytes = [UInt8](repeating: 1, count: 700_000) + end.unicodeScalars.map { UInt8($0.value) }
        let response = HTTPResponse(
            status: 200, headers: ["Content-Type": "application/msgpack"], body: Body(Bytes(bytes)))
        let rules = try Rules([kept].compactMap { $0 }.map { try Rule(.keep, parsing: $0) })
        let redaction = Redaction(of: [Interaction(request: try request("/"), response: response)], rules: rules)
        #expect(((try? redaction.cassette(rules: rules, for: "c.json")) != nil) == isWritten)
    }
}
