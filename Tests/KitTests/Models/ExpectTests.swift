import CassetteCore
import CassetteTesting
import TestSupport

/// Checks what `expect` does inside a test.
@Suite(.takesTurns) struct ExpectTests {
    struct Name: Decodable {
        let name: String
    }

    let coin = ModelFixture.expecting(Coin.self)

    @Test(arguments: [Variables.record, .learn, .refresh]) func savesWhatTheModelReads(mode: Variables) async throws {
        let api = try await ModelFixture(Coin.json) { _ in }
        let bare = try api.folder.read("c.json")
        #expect(await api.run([:], coin) == "")
        #expect(await api.run(.check, coin) == "")
        #expect(try api.folder.read("c.json") == bare)

        #expect(await api.run(mode, coin) == "")

        #expect(
            api.savedModels.hasPrefix(
                #"{'Coin': {'keys': 'snakeCase', 'fields': {'name': 'String', 'market_rank': 'Int', "#))

        let saved = try api.folder.read("c.json")
        #expect(await api.run([:], coin) == "")
        #expect(await api.run(mode, coin) == "")
        #expect(try api.folder.read("c.json") == saved)
    }

    @Test(arguments: [
        (#""market_rank":1,"#, "", "response.body.marketRank: it is missing"),
        (#""Bitcoin""#, "null", "response.body.name: it has no value"),
        (":1,", #":"1","#, "response.body.market_rank: Expected to decode Int"),
        (":1,", ":1.5,", "response.body.market_rank: the number does not fit its type"),
    ])
    func aRecordingThatDoesNotDecodeFailsWithItsField(old: String, new: String, cause: String) async throws {
        let api = try await ModelFixture(Coin.json(old, new)) { _ in }
        let message = await api.run([:], coin)
        #expect(message.includes("/coins/1 does not decode as Coin: " + cause), "\(message)")
    }

    @Test func aResponseThatDoesNotDecodeNeverReplacesAGoodOne() async throws {
        let api = try await ModelFixture(Coin.json, recordedExpecting: coin)
        let good = try api.folder.read("c.json")
        api.serve(Coin.json(#""coin""#, #""nft""#))
        #expect(await api.run(.record, coin).includes("does not decode as Coin: response.body.kind"))
        #expect(try api.folder.read("c.json") == good)
    }

    @Test(arguments: [Variables(), .record, .check]) func anExpectationMustMatchAResponse(mode: Variables) async throws
    {
        let api = try await ModelFixture(Coin.json) { _ in }
        let message = await api.run(mode) { $0.expect(Coin.self, from: .path("/coin")) }
        #expect(message.hasPrefix(#"expect(Coin.self, from: .path("/coin")) matches no recorded"#), "\(message)")
        #expect(await errorMessage { try withStubs { $0.expect(Coin.self) } }.includes("has no cassette"))
    }

    @Test(
        arguments: [
            (#""coin""#, #""nft""#, "kind"), ("2020-01-02T03:04:05Z", "2 Jan 2020", "listed_at"),
            (":1,", ":1.5,", "market_rank"),
        ], [Variables.check, .refresh])
    func aRefreshDecodesTheLiveResponse(change: (old: String, new: String, field: String), mode: Variables) async throws
    {
        let api = try await ModelFixture(Coin.json, recordedExpecting: coin)
        let good = try api.folder.read("c.json")
        api.serve(Coin.json(change.old, change.new))

        let message = await api.run(mode, coin)

        let findings = message.components(separatedBy: "\n").filter { $0.includes("; breaks Coin: ") }
        #expect(findings.count == 1 && findings[0].includes("response.body.\(change.field) "), "\(message)")
        #expect(try api.folder.read("c.json") == good)
    }

    @Test func aRefreshTakesAChangeThatTheModelSurvives() async throws {
        let api = try await ModelFixture(Coin.json, recordedExpecting: coin)
        api.serve(Coin.json(#""b.png","volume":9"#, "null"))
        #expect(await api.run(.refresh, coin) == "")
        #expect(try api.folder.read("c.json").includes(#""logo": null"#))
        #expect(await api.run([:], coin) == "")
    }

    enum ReadsMore {
        struct Coin: Decodable { let volume: Int? }
    }

    enum NeedsMore {
        struct Coin: Decodable { let logo: String }
    }

    enum TriesMore {
        struct Coin: Decodable { let volume: Lenient<Int> }
    }

    @Test(arguments: [
        (ModelFixture.expecting(ReadsMore.Coin.self), "Coin needs more of response.body.volume than the cassette says"),
        (ModelFixture.expecting(NeedsMore.Coin.self), "Coin needs more of response.body.logo than the cassette says"),
        (ModelFixture.expecting(TriesMore.Coin.self), "Coin needs more of response.body.volume than the cassette says"),
        (ModelFixture.expecting(Name.self), "the cassette does not say what Name reads"),
    ])
    func replayFailsOnAStaleList(grown: ModelFixture.Expecting, start: String) async throws {
        let api = try await ModelFixture(Coin.json, recordedExpecting: coin)
        let message = await api.run([:], grown)
        #expect(message.hasPrefix(start) && message.hasSuffix("with CASSETTE_LEARN=1"), "\(message)")
        #expect(await api.run(.learn, grown) == "")
        #expect(await api.run([:], grown) == "")
    }

    @Test func aTestsOwnCassetteKeepsNoListThatItDoesNotCheck() async throws {
        let api = try await ModelFixture(Coin.json, recordedExpecting: coin)
        let own = Settings.Source.own("c", test: "A.c")
        #expect(await api.run { _ in } == "")
        #expect(await api.run(source: own) { _ in }.hasPrefix("the test no longer expects Coin"))
        #expect(await api.run(.learn, source: own) { _ in } == "")
        #expect(api.savedModels == "")
    }

    @Test func itAppliesToTheEventsThatItDecodes() async throws {
        let api = try ModelFixture("data: {\"name\":\"a\"}\n\ndata: [DONE]\n\n", type: "text/event-stream")
        #expect(await api.run(.record, ModelFixture.expecting(Name.self)) == "")
        #expect(await api.run([:], ModelFixture.expecting(Name.self)) == "")
        #expect(try api.check(against: "data: {\"name\":null}\n\ndata: [DONE]\n\n").output.includes("breaks Name"))
        #expect(await api.run([:], coin).includes("does not decode as Coin"))
    }

    @Test func aRedactedValueDecodesAsItsStandIn() async throws {
        struct Login: Decodable { let accessToken: UUID }
        let token = "3f2b8c1e-9d4a-4e7b-8a55-0c6d1e2f3a4b"
        let login = ModelFixture.expecting(Login.self)
        let api = try await ModelFixture(#"{"access_token":"\#(token)"}"#, recordedExpecting: login)
        #expect(try !api.folder.read("c.json").includes(token))
        #expect(await api.run([:], login) == "")
        #expect(await api.run(.check, login) == "")
    }

    @Test(arguments: [
        "[]", #"{"A": {}}"#, #"{"A": {"response.body": "thing"}}"#, #"{"A": {"response.body": "absent"}}"#,
        #"{"A": {"response.body": "object", "response.body.a.b": "string"}}"#,
        #"{"A": {"response.body": {"types": "object", "cases": []}}}"#,
    ])
    func aMalformedListOfVersion2IsAnErrorAtItsPlace(models: String) async throws {
        let folder = try Folder()
        let exchange = #""request": {"method": "GET", "url": "https://a.test"}, "response": {"status": 200}"#
        try folder.write("c.json", Bytes(#"{"cassette": 2, "interactions": [{\#(exchange), "models": \#(models)}]}"#))
        #expect(await errorMessage { try await folder.session { _ in } }.includes("c.json:1:"))
    }
}

/// A value that is nil if it does not decode.
struct Lenient<Value: Decodable>: Decodable {
    let value: Value?

    init(from decoder: any Decoder) {
        value = try? Value(from: decoder)
    }
}
