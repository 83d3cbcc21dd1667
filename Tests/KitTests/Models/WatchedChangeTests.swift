import CassetteCore
import CassetteTesting
import TestSupport

/// Changes to the API, judged by the command alone from a model that was only watched.
@Suite(.takesTurns, .startsTheCommand, .watchesDecoder) struct WatchedChangeTests {
    /// The exit statuses of `cassette refresh`.
    enum Verdict: Int {
        case passes = 0
        case breaks = 1
        case unverified = 3
    }

    /// A piece of the recorded body, what replaces it, and the verdict.
    typealias Edit = (old: String, new: String, verdict: Verdict)

    func judge(_ reading: ModelFixture.Reading, _ recorded: String, type: String = "application/json", _ edits: [Edit])
        async throws
    {
        let api = try await ModelFixture(recorded, type: type, recordedReading: reading)
        for (old, new, verdict) in edits {
            try #require(recorded.includes(old))
            let live = recorded.replacingOccurrences(of: old, with: new)
            let result = try api.check(against: live)
            #expect(result.status == verdict.rawValue, "\(old) → \(new)\n\(result.output)\n\(api.savedModels)")
            if verdict == .passes { #expect(throws: Never.self) { try reading(Data(live.utf8)) } }
        }
    }

    @Test func plainValues() async throws {
        struct Values: Decodable {
            let id: UUID, count: Int, small: UInt8, ratio: Float, price: Decimal, at: Date, link: URL, blob: Data
        }
        let recorded = #"""
            {"id":"7c9e6679-7425-40de-944b-e07fc1f90ae7","count":2,"small":9,"ratio":0.5,"price":1.25,\#
            "at":"2024-05-01T10:00:00Z","link":"https://a.test/x","blob":"aGk="}
            """#
        try await judge(
            ModelFixture.decoding(Values.self), recorded,
            [
                ("7c9e6679-7425-40de-944b-e07fc1f90ae7", "01HZX3K9QW8E5T7YB2N4M6P0RS", .breaks),
                ("7c9e", "AAAA", .passes),
                (":2,", ":2.5,", .breaks), (":2,", ":2.0,", .passes), (":2,", ":9223372036854775808,", .breaks),
                (":9,", ":256,", .breaks), (":9,", ":-1,", .breaks), (":9,", ":255,", .passes),
                (":0.5,", ":1e60,", .breaks),
                (":1.25,", ":7,", .passes), ("01T10", "01 10", .breaks), ("00Z", "00", .breaks),
                ("00Z", "00-05:00", .passes),
                ("2024-05", "2024-15", .breaks), ("https://a.test/x", "", .breaks), ("aGk=", "a-k_", .breaks),
            ])
    }

    @Test func enums() async throws {
        struct Order: Decodable {
            enum State: String, Decodable {
                case open
                case onHold = "on_hold"
            }
            enum Level: Int, Decodable { case low = 1, high = 5 }
            enum Open: String, Decodable {
                case known, unknown
                init(from decoder: any Decoder) throws { self = Open(rawValue: try String(from: decoder)) ?? .unknown }
            }
            let state: State, level: Level, other: Open, next: State?
        }
        try await judge(
            ModelFixture.decoding(Order.self), #"{"state":"open","level":1,"other":"known"}"#,
            [
                ("open", "on_hold", .passes), ("open", "onHold", .breaks), (":1,", ":5,", .passes),
                (":1,", ":2,", .breaks),
                ("known", "brand new", .passes), ("}", #","next":"open"}"#, .passes),
                ("}", #","next":"lost"}"#, .breaks),
            ])
    }

    @Test func whatTheRecordingNeverHad() async throws {
        struct Basket: Decodable {
            struct Line: Decodable { let sku: String, unitPrice: Int }
            let id: Int, lines: [Line], gift: Line?, extraNote: String?, byDay: [Int: Double]
        }
        let line = #"{"sku":"a","unit_price":1}"#
        try await judge(
            ModelFixture.decoding(Basket.self), #"{"id":1,"lines":[],"gift":null,"by_day":{}}"#,
            [
                ("[]", "[\(line)]", .passes), ("[]", #"[{"sku":"a"}]"#, .breaks), ("[]", "[1]", .breaks),
                ("null", line, .passes),
                ("null", #""a""#, .breaks), (":1,", #":1,"extra_note":"a","#, .passes),
                (":1,", #":1,"extraNote":{},"#, .breaks),
                ("by_day", "byDay", .passes), (":{}", #":{"1":2}"#, .passes), (":{}", #":{"mon":2}"#, .breaks),
            ])
    }

    @Test func aTagThatTheRecordingDidNotHave() async throws {
        let card = #""via":"card","number":"1""#
        try await judge(
            ModelFixture.decoding(Page<Payment>.self), #"{"items":[{\#(card)}]}"#,
            [
                (card, #""via":"transfer","iban":"DE1""#, .passes), (card, #""via":"transfer","number":"1""#, .breaks),
                (card, #""via":"crypto","number":"1""#, .unverified), (#""1""#, "1", .breaks),
            ])
    }

    @Test func aCaseWhoseTagNoTrialCanGuess() async throws {
        enum Item: Decodable {
            struct Message: Decodable {
                enum Tag: String, Decodable { case message }
                let type: Tag, text: String
            }
            enum Key: CodingKey { case type }
            case message(Message), tool(Lenient<Int>)
            init(from decoder: any Decoder) throws {
                switch try decoder.container(keyedBy: Key.self).decode(String.self, forKey: .type) {
                case "message": self = .message(try Message(from: decoder))
                case "function_call": self = .tool(Lenient(from: decoder))
                default: throw CancellationError()
                }
            }
        }
        try await judge(
            ModelFixture.decoding([Item].self), #"[{"type":"message","text":"a"}]"#,
            [
                ("}]", #"},{"type":"function_call"}]"#, .unverified), (#""a""#, "1", .breaks),
                (#""a""#, #""b""#, .passes),
            ])
    }

    @Test func aFieldThatIsReadForSomeValuesOfAnother() async throws {
        struct Job: Decodable {
            enum Key: CodingKey { case state, error, name }
            let name: String, error: Int?
            init(from decoder: any Decoder) throws {
                let fields = try decoder.container(keyedBy: Key.self)
                name = try fields.decode(String.self, forKey: .name)
                error =
                    try fields.decode(String.self, forKey: .state) == "lost"
                    ? fields.decode(Int.self, forKey: .error) : nil
            }
        }
        try await judge(
            ModelFixture.decoding(Job.self), #"{"name":"Job 1","state":"done"}"#,
            [("done", "lost", .unverified), ("Job 1", "Job 2", .passes)])
    }

    @Test func stringsThatTheModelParses() async throws {
        struct Quote: Decodable {
            enum Key: CodingKey { case price, day, id }
            let price: Double, id: String
            init(from decoder: any Decoder) throws {
                let fields = try decoder.container(keyedBy: Key.self)
                let day = try fields.decode(String.self, forKey: .day)
                guard let price = Double(try fields.decode(String.self, forKey: .price)),
                    day.wholeMatch(of: #/\d{4}-\d\d-\d\d/#) != nil
                else { throw CancellationError() }
                self.price = price
                id = try (try? fields.decode(String.self, forKey: .id)) ?? String(fields.decode(Int.self, forKey: .id))
            }
        }
        try await judge(
            ModelFixture.decoding(Quote.self), #"{"price":"12.5","day":"2024-05-01","id":7}"#,
            [
                ("12.5", "13", .passes), ("12.5", "12,5", .breaks), ("2024-05-01", "2025-01-09", .passes),
                ("2024-05-01", "01/05/2024", .breaks), (":7", #":"7a""#, .passes), (":7", ":true", .breaks),
            ])
    }

    @Test func valuesThatTheAppLosesThoughItDecodes() async throws {
        struct Profile: Decodable { let login: String?, total: Double?, bio: String? }
        let recorded = #"{"login":"ann","total":19.5,"bio":"Hi","ms":3}"#
        try await judge(
            ModelFixture.decoding(Profile.self), recorded,
            [
                (#""total":19.5"#, #""grand_total":20"#, .breaks), (#""total":19.5"#, #""sums":{"total":20}"#, .breaks),
                (#""total":19.5"#, #""total":null,"amount":19.5"#, .breaks),
                (recorded, #"{"message":"Gone"}"#, .breaks),
                (#""bio":"Hi""#, #""errors":[{"message":"No bio"}]"#, .breaks), (#""Hi""#, "null", .passes),
                (#""bio":"Hi","#, "", .passes), (#""ms""#, #""took""#, .passes),
            ])
    }

    @Test func aListThatSkipsWhatItCannotRead() async throws {
        struct Coins: Decodable {
            struct Skipped: Decodable {}
            var coins: [Coin] = []
            init(from decoder: any Decoder) throws {
                var list = try decoder.unkeyedContainer()
                while !list.isAtEnd {
                    if let coin = try? list.decode(Coin.self) {
                        coins.append(coin)
                    } else {
                        _ = try? list.decode(Skipped.self)
                    }
                }
            }
        }
        try await judge(
            ModelFixture.decoding(Coins.self), "[\(Coin.json)]",
            [(#""coin""#, #""nft""#, .passes), ("T03:04:05Z", "", .breaks), (#","volume":9"#, "", .passes)])
    }

    @Test func aModelThatTrapsIsLearned() async throws {
        struct Release: Decodable {
            enum Channel: String, Decodable {
                case old, new
                init(from decoder: any Decoder) throws {
                    guard let known = Channel(rawValue: try String(from: decoder)) else {
                        fatalError("unknown channel")
                    }
                    self = known
                }
            }
            let channel: Channel
        }
        let reading = ModelFixture.decoding(Release.self)
        try await judge(reading, #"{"channel":"old"}"#, [("old", "new", .passes), ("old", "beta", .breaks)])
        let api = try await ModelFixture(#"{"channel":"old"}"#, recordedReading: reading)
        api.serve(#"{"channel":"beta"}"#)
        #expect(await api.read(.check, with: reading).includes("breaks Release"))
    }

    @Test func eachEventOfAStream() async throws {
        struct Delta: Decodable { let text: String, index: Int }
        let reading: ModelFixture.Reading = { body in
            for line in String(decoding: body, as: UTF8.self).split(separator: "\n") where line.contains("delta") {
                _ = try JSONDecoder().decode(Delta.self, from: Data(line.dropFirst("data:".count).utf8))
            }
        }
        let events = [#"{"type":"start","id":"a"}"#, #"{"type":"delta","text":"Hi","index":0,"pad":"x"}"#, "[DONE]"]
        try await judge(
            reading, events.map { "data: \($0)\n\n" }.joined(), type: "text/event-stream",
            [(":0,", ":0.5,", .breaks), (#","pad":"x""#, "", .passes), (#","id":"a""#, "", .breaks)])
    }
}
