import CassetteCore
import CassetteTesting
import TestSupport

/// Checks what the command line makes of the models that tests have saved.
@Suite(.takesTurns, .startsTheCommand) struct ModelVerdictTests {
    let coin = ModelFixture.expecting(Coin.self)

    @Test(arguments: [
        (":9", #":"9""#, 0, "number → string; not read by Coin"), (#","volume":9"#, "", 0, "; not read by Coin"),
        (#""b.png""#, "null", 0, "; accepted by Coin"), (#""b.png""#, "5", 1, "string → number; breaks Coin"),
        (#""Bitcoin""#, "null", 1, "null, was always string; breaks Coin"),
        ("market_rank", "rank", 1, "; breaks Coin"),
    ])
    func refreshAndDiffNameTheModel(old: String, new: String, status: Int, words: String) async throws {
        let api = try await ModelFixture(Coin.json, recordedExpecting: coin)
        let refresh = try api.check(against: Coin.json(old, new))
        #expect(refresh.status == status && refresh.output.includes(words), "\(refresh.output)")

        try api.folder.write("old.json", Bytes(try api.folder.read("c.json")))
        #expect(await api.run(.record) { _ in } == "")
        let diff = try api.folder.cassette("diff", "--fail-on", "breaking", "old.json", "c.json")
        #expect(diff.status == status && diff.output.includes(words), "\(diff.output)")
    }

    @Test func aHiddenValueIsHeldToTheModelsFormat() async throws {
        struct Login: Decodable { let sessionId: UUID }
        let api = try await ModelFixture(
            #"{"session_id":"3f2b8c1e-9d4a-4e7b-8a55-0c6d1e2f3a4b"}"#,
            recordedExpecting: ModelFixture.expecting(Login.self))
        #expect(try api.check(against: #"{"session_id":"7a1c8c1e-9d4a-4e7b-8a55-0c6d1e2f3a4c"}"#).status == 0)
        let result = try api.check(against: #"{"session_id":"9f86d081884c7d659a2feaa0c55ad015"}"#)
        #expect(result.status == 1 && result.output.includes("it needs a UUID"), "\(result.output)")
    }

    @Test func aHiddenValueIsNotTakenForACaseOfAnEnum() async throws {
        let api = try await ModelFixture(Coin.json, recordedExpecting: coin)
        let result = try api.check(against: Coin.json(#""coin""#, #""9f86d081884c7d659a2feaa0c55ad015""#))
        #expect([1, 3].contains(result.status), "\(result.output)")
    }

    @Test func aNullBesideALongerNameIsNoMove() async throws {
        let api = try await ModelFixture(Coin.json, recordedExpecting: coin)
        let result = try api.check(against: Coin.json(#""b.png""#, #"null,"logo_color":"red""#))
        #expect(result.status == 0 && !result.output.includes("lost to"), "\(result.output)")
    }

    @Test func everyFormatHasTheVerdicts() async throws {
        let api = try await ModelFixture(Coin.json, recordedExpecting: coin)
        let live = Coin.json(#""b.png","volume":9"#, #"5,"volume":"9""#)
        for format in ["text", "json", "markdown", "html", "junit"] {
            let output = try api.check(against: live, format: format).output
            #expect(output.includes("breaks Coin") && output.includes("not read by Coin"), "\(output)")
        }
    }

    @Test func severalModelsAddUp() async throws {
        struct Trade: Decodable { let volume: Int }
        let api = try await ModelFixture(Coin.json, recordedExpecting: coin)
        #expect(await api.run(.learn, ModelFixture.expecting(Trade.self)) == "")
        let output = try api.check(
            against: Coin.json(#""Bitcoin""#, "null").replacingOccurrences(of: ":9", with: ":null")
        )
        .output
        #expect(output.includes("string; breaks Coin") && output.includes("number; breaks Trade"), "\(output)")
    }

    @Test func eachCaseOfAnEnumHasItsOwnNeeds() async throws {
        func page(card: String, transfer: String) -> String {
            #"{"items":[{"via":"card",\#(card)},{"via":"transfer",\#(transfer)}]}"#
        }
        let both = #""number":"1","iban":"DE1""#
        let api = try await ModelFixture(
            page(card: both, transfer: both), recordedExpecting: ModelFixture.expecting(Page<Payment>.self))
        let harmless = try api.check(against: page(card: #""number":"1""#, transfer: #""iban":"DE1""#))
        let harmful = try api.check(against: page(card: #""iban":"DE1""#, transfer: both))
        #expect(harmless.status == 0, "\(harmless.output)")
        #expect(harmful.status == 1 && harmful.output.includes("breaks Page<Payment>"), "\(harmful.output)")
    }

    @Test(.watchesDecoder, arguments: [(#"{"name":"a"}"#, true), (#"{"name":5}"#, false), ("5", false)])
    func aModelMayReadAContainerAfterATypeHasFailed(choice: String, decodes: Bool) async throws {
        enum Choice: Decodable {
            struct Tool: Decodable { let name: String }

            case mode(String), tool(Tool)

            init(from decoder: any Decoder) throws {
                if let mode = try? decoder.singleValueContainer().decode(String.self) {
                    self = .mode(mode)
                } else {
                    self = .tool(try Tool(from: decoder))
                }
            }
        }
        let api = try await ModelFixture(
            #"{"choice":"auto"}"#, recordedExpecting: ModelFixture.expecting([String: Choice].self))
        let result = try api.check(against: #"{"choice":\#(choice)}"#)
        #expect((result.status == 0) == decodes, "\(result.output)\(api.savedModels)")
    }

    @Test func valuesThatAModelMakesUpAreNotTakenForFields() async throws {
        struct Row: Decodable {
            enum CodingKeys: CodingKey { case name, logo }

            var id = UUID()
            var fetched = Date()
            var data = Data(repeating: 1, count: 99)
            let name: String
            let logo: URL
        }
        let api = try await ModelFixture(Coin.json, recordedExpecting: ModelFixture.expecting(Row.self))
        #expect(api.savedModels == "{'Row': {'keys': 'snakeCase', 'fields': {'name': 'String', 'logo': 'URL'}}}")
    }

    /// In each of these changes the app loses something, though a simple experiment shows no need of it.
    @Test(arguments: [
        (ModelFixture.expecting(Fallback.self), #"{"title":"a","name":"b","x":1}"#, #"{"x":1}"#),
        (ModelFixture.expecting(Fallback.self), #"{"title":"a","name":"b"}"#, #"{"title":null,"name":5}"#),
        (ModelFixture.expecting([Lenient<Coin>].self), "[\(Coin.json)]", "[\(Coin.json(#""Bitcoin""#, "null"))]"),
        (
            ModelFixture.expecting(Payment.self), #"{"via":"card","number":"1","iban":"DE1"}"#,
            #"{"via":"transfer","number":"1"}"#
        ),
        (
            ModelFixture.expecting(InnerFallback.self), #"{"value":{"title":"a","x":1},"name":"b"}"#,
            #"{"value":{"x":1}}"#
        ),
        (ModelFixture.expecting(Problem.self), #"{"code":1,"text":"x"}"#, #"{"code":1}"#),
        (ModelFixture.expecting(Presence.self), #"{"on":true,"x":1}"#, #"{"x":1}"#),
        (ModelFixture.expecting([CGPoint].self), "[[1,2],[3,4]]", "[[1],[3]]"),
        (ModelFixture.expecting(Flag.self), #"{"on":false}"#, #"{"on":"yes"}"#),
        (ModelFixture.expecting(Amount.self), #"{"amount":5}"#, #"{"amount":"five"}"#),
        (ModelFixture.expecting(Rates.self), #"{"usd":1,"eur":2}"#, #"{"eur":2}"#),
        (
            ModelFixture.expecting(Reply.self), #"{"type":"a","text":"x","code":1}"#, #"{"type":"b","text":"x"}"#
        ),
        (
            ModelFixture.expecting([Outcome].self), #"[{"ok":true,"id":1,"value":2},{"ok":false,"id":2}]"#,
            #"[{"ok":true,"id":1},{"ok":false,"id":2}]"#
        ),
    ])
    func neverPassesWhenInDoubt(model: ModelFixture.Expecting, recorded: String, live: String) async throws {
        let api = try await ModelFixture(recorded, recordedExpecting: model)
        #expect(await api.run([:], model) == "")
        let result = try api.check(against: live)
        #expect([1, 3].contains(result.status), "\(result.output)\n\(api.savedModels)")
    }
}

private enum Key: CodingKey {
    case title, name, on, amount, type, text, code, ok, id, value
}

private struct Fallback: Decodable {
    let title: String

    init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: Key.self)
        title = try fields.decodeIfPresent(String.self, forKey: .title) ?? fields.decode(String.self, forKey: .name)
    }
}

private struct InnerFallback: Decodable {
    let title: String

    init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: Key.self)
        let inner = try fields.nestedContainer(keyedBy: Key.self, forKey: .value)
        title = try inner.decodeIfPresent(String.self, forKey: .title) ?? fields.decode(String.self, forKey: .name)
    }
}

/// It needs a text only if there is a code.
private struct Problem: Decodable {
    let text: String?

    init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: Key.self)
        let code = try fields.decodeIfPresent(Int.self, forKey: .code)
        text = code == nil ? nil : try fields.decode(String.self, forKey: .text)
    }
}

private struct Presence: Decodable {
    let isOn: Bool

    init(from decoder: any Decoder) throws {
        isOn = try decoder.container(keyedBy: Key.self).contains(.on)
    }
}

private struct Flag: Decodable {
    let isOn: Bool

    init(from decoder: any Decoder) throws {
        isOn = (try? decoder.container(keyedBy: Key.self).decode(Bool.self, forKey: .on)) ?? false
    }
}

private struct Amount: Decodable {
    let amount: Int

    init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: Key.self)
        let text = try? fields.decode(String.self, forKey: .amount)
        amount = try text.flatMap { Int($0) } ?? fields.decode(Int.self, forKey: .amount)
    }
}

private struct Rates: Decodable {
    let dollar: Double

    init(from decoder: any Decoder) throws {
        guard let dollar = try [String: Double](from: decoder)["usd"] else { throw CancellationError() }
        self.dollar = dollar
    }
}

private enum Reply: Decodable {
    case text(String)
    case code(Int)

    init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: Key.self)
        let isText = try fields.decode(String.self, forKey: .type) == "a"
        self =
            try isText
            ? .text(fields.decode(String.self, forKey: .text)) : .code(fields.decode(Int.self, forKey: .code))
    }
}

private struct Outcome: Decodable {
    let value: Int?

    init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: Key.self)
        value = try fields.decode(Bool.self, forKey: .ok) ? fields.decode(Int.self, forKey: .value) : nil
    }
}
