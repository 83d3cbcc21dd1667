import CassetteCore
import CassetteDrift
import TestSupport
import Testing

@Suite struct ConversationDriftTests {
    static func findings(_ old: Interaction, _ new: Interaction, rules: Rules = Rules()) -> [String] {
        Comparison(old: old, new: new, rules: rules).differences.map {
            "\($0.severity) \($0.field) \($0.summary.cut(at: UInt8(ascii: "("))?.before.trimmed ?? $0.summary)"
        }
    }

    static func tagged(_ type: String) -> String { #"< {"type":"\#(type)"}"# }
    static func result(_ id: Int) -> String { #"< {"jsonrpc":"2.0","id":\#(id),"result":1}"# }
    static let lostAnswer = "breaking response.events removed, was the answer to message 2"
    static let errorAnswer = "breaking response.events the answer to message 2 → an error"

    @Test(
        arguments: [
            (["> a", tagged("x"), "> b", tagged("y")], ["> a", tagged("x"), "> b"], [lostAnswer]),
            (["> a", "< ok", "> b", "< ok"], ["> a", "< ok", "> b"], [lostAnswer]),
            (
                ["> a", tagged("x"), "> b", tagged("y"), "> c", tagged("z")],
                ["> a", tagged("x"), "> b", tagged("error"), "> c", tagged("z")], [errorAnswer]
            ),
            (["> a", "> b", result(1), result(2)], ["> a", "> b", result(1)], [lostAnswer]),
            // Timing has moved an answer, a late tick has not come, or the client has asked something else.
            (["> a", "< x", "> b", "< y"], ["> a", "> b", "< x", "< y"], []),
            (["> a", "> b", "< x"], ["> a", "< x", "> b"], []),
            (["> on", "< 1", "< 2", "> off", "< 3"], ["> on", "< 1", "< 2", "> off"], []),
            (["> a", "< x", "> b", "< y"], ["> a", "< x", "> c"], []),
            (
                [#"< 42["price",{"usd":5}]"#], [#"< 42["price",{"px":5}]"#],
                ["breaking response.events[*].data[*].usd renamed to px"]
            ),
            (
                ["< {\"target\":\"p\",\"usd\":5}\u{1E}"], ["< {\"type\":6}\u{1E}{\"target\":\"p\",\"px\":5}\u{1E}"],
                ["breaking response.events[*].usd renamed to px"]
            ),
            (
                [#"< {"op":"a","v":5}"#, #"< {"op":"b","v":6}"#], [#"< {"op":"a"}"#, #"< {"op":"b","v":6}"#],
                ["breaking response.events[*].v removed, was 5"]
            ),
        ] as [([String], [String], [String])])
    func whatBreaksAClient(old: [String], new: [String], expected: [String]) throws {
        let found = try Self.findings(.webSocket(old), .webSocket(new))
        #expect(found.filter { $0.hasPrefix("breaking") } == expected)
    }

    @Test func anOptionalRuleExcusesALostAnswer() throws {
        let found = try Self.findings(
            .webSocket("> a", "< x", "> b", "< y"), .webSocket("> a", "< x", "> b"),
            rules: Rules([Rule(.optional, parsing: "response.events")]))
        #expect(found == [#"values response.events[1] removed, was "y""#])
    }

    @Test func textIsQuotedOnce() throws {
        #expect(try Self.findings(.webSocket("< a"), .webSocket("< b")) == [#"values response.events[0] "a" → "b""#])
    }

    @Test func anEarlyCloseIsBreakingAndShowsItsCode() throws {
        for lines in [["> a", "< ok"], ["> a"]] {
            var new = try Interaction.webSocket(lines)
            var close = Message(.close, closeCode: 1000)
            close.turn = 1
            new.response?.messages.append(close)
            let found = try Self.findings(.webSocket("> a", "< ok", "> b", "< ok"), new)
            #expect(found.contains("breaking response.status open for more messages → a close with code 1000"))
        }
    }

    @Test func anotherSubprotocolOrKindOfMessageIsBreakingAndIsStored() throws {
        var old = try Interaction.webSocket(#"< {"a":1}"#)
        old.response?.headers["Sec-WebSocket-Protocol"] = "v1"
        var versions = [old, old, old]
        versions[0].response?.headers["Sec-WebSocket-Protocol"] = "v2"
        versions[1].response?.headers["Sec-WebSocket-Protocol"] = nil
        versions[2].response?.messages[0].kind = .binary
        for new in versions {
            let comparison = Comparison(old: old, new: new, rules: Rules())
            #expect(comparison.differences.map(\.severity) == [.breaking])
            #expect(comparison.merged == new)
        }
    }

    static func call(_ answers: [UInt8]...) throws -> Interaction {
        var call = try GRPCTests.chat("a", "b")
        for index in answers.indices { call.response?.messages[index].bytes = GRPC.frame(Bytes(answers[index])) }
        return call
    }

    @Test func theMessagesOfACallAreComparedAsProtobuf() throws {
        let old = try Self.call([10, 1, 97, 16, 3], [10, 1, 98, 16, 3])
        #expect(
            try Self.findings(old, Self.call([10, 1, 97], [10, 1, 98])) == [
                "values response.events[*].2 removed, was 3"
            ])
        #expect(
            try Self.findings(old, Self.call([50, 1, 97, 16, 3], [50, 1, 98, 16, 3])) == [
                "breaking response.events[*].1 renamed to 6"
            ])
    }

    @Test func theMessagesOfACallHaveTheNamesOfTheirDescriptor() throws {
        func field(_ number: UInt8, _ content: [UInt8]) -> [UInt8] {
            [number << 3 | 2, UInt8(content.count)] + content
        }
        // It describes `message A { string text = 1; }` and `service S { rpc Chat(A) returns (A); }`.
        let text = field(1, Array("text".utf8)) + [24, 1, 32, 1, 40, 9]
        let method = field(1, Array("Chat".utf8)) + field(2, Array(".A".utf8)) + field(3, Array(".A".utf8))
        let file = field(4, field(1, [65]) + field(2, text)) + field(6, field(1, [83]) + field(2, method))
        let folder = try Folder()
        var rules = Rules()
        try rules.add(.proto, folder.write("s.desc", Bytes(field(1, file))))
        rules = try rules.loadingDescriptors(from: ".")
        let old = try Self.call([10, 1, 97], [10, 1, 98])
        let new = try Self.call([10, 1, 97], [10, 2, 99, 99])
        #expect(Self.findings(old, new, rules: rules) == [#"values response.events[1].text "b" → "cc""#])
        #expect(Self.findings(rules.typed(old), old, rules: rules) == [])
        try rules.add(.ignore, "response.events[*].text")
        #expect(Self.findings(old, new, rules: rules) == [])
    }
}
