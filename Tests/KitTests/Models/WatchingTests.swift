import CassetteCore
import CassetteTesting
import TestSupport

/// Checks what a test learns by watching the decoder, and when it saves that.
@Suite(.takesTurns, .watchesDecoder) struct WatchingTests {
    struct Name: Decodable { let name: String }

    enum Grown {
        struct Name: Decodable { let name: String, volume: Int }
    }

    let coin = ModelFixture.decoding(Coin.self)
    let name = ModelFixture.decoding(Name.self)
    let own = Settings.Source.own("c", test: "A.c")
    let off = ["CASSETTE_WATCH_DECODER": "0"]

    @Test(arguments: [Variables.record, .learn, .refresh]) func savesEachTypeOnce(mode: Variables) async throws {
        let api = try await ModelFixture(Coin.json) { (_: Data) in }
        #expect(await api.read(mode, source: own, with: coin) == "")
        let start = """
            {'Coin': {'keys': 'snakeCase', 'fields': {'name': 'String', 'market_rank': 'Int', 'kind': 'Kind', \
            'listed_at': 'Date', 'logo': 'String or null or absent'}}, 'Date': {'type': 'String', 'layouts': [
            """
        #expect(
            api.savedModels.hasPrefix(start)
                && api.savedModels.hasSuffix("'Kind': {'type': 'String', 'values': ['coin', 'token']}}"),
            "\(api.savedModels)")
        let saved = try api.folder.read("c.json")
        #expect(saved.includes(#""readBy": ["Coin"]"#))
        #expect(await api.read(mode, source: own, with: coin) == "")
        #expect(try api.folder.read("c.json") == saved)
    }

    @Test func theAppsModelRunsOnceAndThrowsItsOwnError() async throws {
        struct Counted: Decodable {
            struct Refusal: Error {}
            static let runs = Locked(0)
            init(from decoder: any Decoder) throws {
                if Self.runs.withLock({ runs in
                    runs += 1
                    return runs
                }) > 2 {
                    throw Refusal()
                }
            }
        }
        let api = try await ModelFixture(Coin.json, recordedReading: ModelFixture.decoding(Counted.self))
        #expect(await api.read(with: ModelFixture.decoding(Counted.self)) == "")
        #expect(Counted.runs.withLock { $0 } == 2)
        _ = await api.read { body in
            #expect(throws: Counted.Refusal.self) { try JSONDecoder().decode(Counted.self, from: body) }
        }
    }

    @Test func aDecodeThatThrewSavesNothing() async throws {
        let api = try await ModelFixture(Coin.json) { (body: Data) in
            _ = try? JSONDecoder().decode([Name].self, from: body)
        }
        #expect(api.savedModels == "")
    }

    @Test func aChangedModelIsReportedAndFailsNoReplay() async throws {
        let api = try await ModelFixture(Coin.json, recordedReading: name)
        let grown = ModelFixture.decoding(Grown.Name.self)
        #expect(await api.read(source: own, with: name) == "")
        #expect(OutdatedModels.take(of: api.folder["c.json"]) == [])
        #expect(await api.read(source: own, with: grown) == "")
        #expect(OutdatedModels.take(of: api.folder["c.json"]) == ["Name"])
        #expect(await api.read(.learn, source: own, with: grown) == "")
        #expect(await api.read(source: own, with: grown) == "")
        #expect(OutdatedModels.take(of: api.folder["c.json"]) == [])
    }

    @Test func onlyARunThatWatchesDropsAWatchedModel() async throws {
        let api = try await ModelFixture(Coin.json, recordedReading: coin)
        let saved = api.savedModels
        for mode in [Variables(), .learn, .record] {
            #expect(await api.read(mode.merging(off) { $1 }, source: own, with: name) == "")
            #expect(api.savedModels == saved)
        }
        #expect(await api.read(.learn, source: own, with: name) == "")
        #expect(api.savedModels == "{'Name': {'keys': 'snakeCase', 'fields': {'name': 'String'}}}")
    }

    @Test func equalBodiesKeepTheirOwnModels() async throws {
        let origin = try Origin { _ in .json("[]") }
        let folder = try Folder()
        try await folder.session(.record) { replay in
            func body(_ path: String) async throws -> Data {
                try await replay.urlSession.data(from: #require(URL(string: origin.url + path))).0
            }
            replay.stub(.path("/stubbed"), with: .text("[]"))
            _ = try JSONDecoder().decode([Name].self, from: await body("/names"))
            _ = try JSONDecoder().decode([Int].self, from: await body("/numbers"))
            _ = try JSONDecoder().decode([Bool].self, from: await body("/stubbed"))
            let together = [try await body("/a"), try await body("/b")]
            _ = try JSONDecoder().decode([Name].self, from: together[0])
            _ = try JSONDecoder().decode([Int].self, from: together[1])
        }
        let readers = try CassetteFile.load(folder["c.json"]).cassette.interactions.map { interaction in
            interaction.models.map { $0.key + ($0.value.isTentative ? "?" : "") }.sorted()
        }
        #expect(readers == [["[Name]"], ["[Int]"], ["[Int]?", "[Name]?"], ["[Int]?", "[Name]?"]])
    }

    @Test func requestsToOneURLAreRivalsIfTheirBodiesDiffer() async throws {
        let origin = try Origin { _ in .json("[]") }
        let folder = try Folder()
        try await folder.session(.record) { replay in
            var answers: [Data] = []
            for query in ["names", "numbers"] {
                var request = URLRequest(url: try #require(URL(string: origin.url + "/search")))
                request.httpMethod = "POST"
                request.httpBody = Data(query.utf8)
                answers.append(try await replay.urlSession.data(for: request).0)
            }
            _ = try JSONDecoder().decode([Name].self, from: answers[0])
            _ = try JSONDecoder().decode([Int].self, from: answers[1])
        }
        let readers = try CassetteFile.load(folder["c.json"]).cassette.interactions.map { interaction in
            interaction.models.filter(\.value.isTentative).keys.sorted()
        }
        #expect(readers == [["[Int]", "[Name]"], ["[Int]", "[Name]"]])
    }

    @Test func aResponseWithASecretIsLearnedFromWhatIsStored() async throws {
        struct Login: Decodable { let accessToken: UUID }
        let token = "3f2b8c1e-9d4a-4e7b-8a55-0c6d1e2f3a4b"
        let api = try await ModelFixture(
            #"{"access_token":"\#(token)"}"#, recordedReading: ModelFixture.decoding(Login.self))
        #expect(api.savedModels.includes("'access_token': 'UUID'"))
        #expect(try api.check(against: #"{"access_token":"a\#(token.dropFirst())"}"#).status == 0)
    }

    @Test func aTestSettlesWhatTheSavedModelCannotTell() async throws {
        struct Ticket: Decodable {
            init(from decoder: any Decoder) throws {
                guard try String(from: decoder).hasPrefix("T-") else { throw CancellationError() }
            }
        }
        let reading = ModelFixture.decoding([Ticket].self)
        let api = try await ModelFixture(#"["T-1"]"#, recordedReading: reading)
        let recorded = try api.folder.read("c.json")
        api.serve(#"["T-2"]"#)
        let refresh = try api.folder.cassette("refresh", "c.json")
        let advice =
            "run the test KitTests.WatchingTests/aTestSettlesWhatTheSavedModelCannotTell with CASSETTE_REFRESH=check"
        #expect(refresh.status == 3 && refresh.output.includes(advice), "\(refresh.output)")
        #expect(try api.folder.read("c.json") == recorded)
        try api.folder.write("new.json", Bytes(recorded.replacingOccurrences(of: "\"T-1\"\n", with: "\"T-2\"\n")))
        #expect(try api.folder.cassette("diff", "--fail-on", "breaking", "c.json", "new.json").status == 3)

        #expect(await api.read(.check, with: reading) == "")
        #expect(await api.read(.refresh, with: reading) == "")
        #expect(try api.check(against: #"["T-2"]"#).status == 0)
        api.serve(#"["X-3"]"#)
        #expect(await api.read(.check, with: reading).includes("breaks [Ticket]"))
    }

    @Test func twoTestsMayKnowDifferentTypesByOneName() async throws {
        let origin = try Origin { _ in .json(Coin.json) }
        let folder = try Folder()
        for (path, reading) in [("/a", name), ("/b", ModelFixture.decoding(Grown.Name.self))] {
            try await folder.session(.record) {
                try reading(await $0.urlSession.data(from: #require(URL(string: origin.url + path))).0)
            }
        }
        let text = try folder.read("c.json")
        let roots = try CassetteFile.load(folder["c.json"]).cassette.interactions.map {
            $0.models["Name"]?.root.children.count
        }
        #expect(roots == [1, 2] && text.includes("Name#2"), "\(text)")
    }

    @Test(arguments: [
        "[]", #"{"B": "String"}"#, #"{"A": "Thing"}"#, #"{"A": "[Int"}"#, #"{"A": {"fields": []}}"#,
        #"{"A": {"otherwise": "x"}}"#,
        #"{"A": {"minCount": 2, "maxCount": 1}}"#, #"{"A": {"positions": {"x": "Int"}}}"#, #"{"A": 1}"#,
    ])
    func aMalformedModelIsAnErrorAtItsPlace(models: String) async throws {
        let folder = try Folder()
        let exchange = #""request": {"method": "GET", "url": "https://a.test"}, "response": {"status": 200}"#
        try folder.write("c.json", Bytes(#"{"interactions": [{\#(exchange), "readBy": ["A"]}], "models": \#(models)}"#))
        #expect(await errorMessage { try await folder.session { _ in } }.includes("c.json:1:"))
    }
}
