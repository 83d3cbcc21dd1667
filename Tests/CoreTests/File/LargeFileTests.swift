import CassetteCore
import TestSupport
import Testing

/// A large cassette is read in parts. That must give what reading it whole gives.
@Suite struct LargeFileTests {
    static let interactions = (0..<1500).compactMap { number in
        try? Interaction(
            request: request("https://a.test/items/\(number)"),
            response:
                .json(#"{"n":\#(number),"list":[{"a":[]},{"text":"\#(String(repeating: "words ", count: 120))"}]}"#))
    }

    static let text: Bytes = {
        var writer = CassetteWriter(sideFolder: nil)
        let rules = try? Rules([Rule(.ignore, parsing: "request.query.t")])
        return writer.text(of: Cassette(rules: rules ?? Rules(), interactions: interactions))
    }()

    func read(_ text: Bytes) throws -> Cassette {
        try CassetteReader.read(text, path: "c.json") { _ in "" }
    }

    @Test(arguments: [
        ("", ""), ("\n", "\r\n"),
        // Every line of a body now looks like the end of an interaction.
        ("\n            },", "\n    },"), ("\n          ]", "\n  ]"),
    ])
    func eachLayoutGivesTheSameInteractions(old: String, new: String) throws {
        let text = old.isEmpty ? Self.text : Self.text.replacingAll(Bytes(old), with: Bytes(new))
        try #require(text.count > 1 << 20 && (old.isEmpty || text != Self.text))
        let cassette = try read(text)
        #expect(cassette.interactions == Self.interactions)
        #expect(cassette.rules.all.count == 1)
        let last = try #require(cassette.interactions.last?.source)
        #expect(text.slice(last.range) == last.raw)
    }

    @Test(arguments: [
        (#""n": 1400,"#, #""n": 1400,,"#, "expected a key"), ("https://a.test/items/900", "items/900", "whole URL"),
        ("\n    }\n  ]", "\n    },\n  ]", "a comma stands before"),
    ])
    func aFaultIsNamedWithItsLine(old: String, new: String, words: String) throws {
        let offset = try #require(Self.text.find(Bytes(old)))
        let line = 1 + Self.text.slice(0..<offset + old.utf8.count).count { $0 == .lineFeed }
        let error = #expect(throws: CassetteError.self) {
            try read(Self.text.replacingAll(Bytes(old), with: Bytes(new)))
        }
        #expect(error?.description.includes("c.json:\(line):") == true, "\(String(describing: error))")
        #expect(error?.description.includes(words) == true)
    }

    @Test func manyDeeplyNestedValuesAreNotIndented() throws {
        let body = String(repeating: "[", count: 400) + String(repeating: "0,", count: 10_000) + "0"
        let deep = try Interaction(request: request("/"), response: .json(body + String(repeating: "]", count: 400)))
        var writer = CassetteWriter(sideFolder: nil)
        let text = writer.text(of: Cassette(interactions: [deep]))
        #expect(text.count < 2 * body.utf8.count)
        #expect(try read(text).interactions == [deep])
    }
}
