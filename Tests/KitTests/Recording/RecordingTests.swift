import CassetteCore
import CassetteTesting
import TestSupport

@Suite(.takesTurns) struct RecordingFromTestsTests {
    let folder: Folder
    let origin: Origin
    let own = Settings.Source.own("c", test: "test")

    init() throws {
        folder = try Folder()
        origin = try Origin {
            .json(#"{"path":"\#($0.url.path)","price":5}"#, status: $0.url.path == "/down" ? 503 : 200)
        }
    }

    private func ask(_ paths: String..., under variables: Variables, source: Settings.Source = .named("c")) async throws
    {
        try await folder.session(variables, source: source) {
            for path in paths { await $0.urlSession.get(origin.url + path) }
        }
    }

    @Test func aSharedCassetteNeverDropsAndATestsOwnDoes() async throws {
        try await ask("/a", "/b", under: .record)
        try await ask("/c", "/b", under: .record)
        #expect(try folder.recorded() == ["GET /a 200", "GET /b 200", "GET /c 200"])
        try await ask("/b", under: .record, source: own)
        #expect(try folder.recorded() == ["GET /b 200"])
    }

    @Test func sessionsThatRecordAtOnceKeepEachOthersInteractions() async throws {
        try await withThrowingTaskGroup { group in
            for number in 10..<30 { group.addTask { try await ask("/\(number)", under: .record) } }
            try await group.waitForAll()
        }
        #expect(try folder.recorded().sorted() == (10..<30).map { "GET /\($0) 200" })
    }

    @Test func missingSendsOnlyWhatIsNew() async throws {
        try await ask("/a", "/b", under: .missing, source: own)
        try await ask("/a", "/c", under: .missing, source: own)
        #expect(origin.requests.map(\.url.path) == ["/a", "/b", "/c"])
        #expect(try folder.recorded() == ["GET /a 200", "GET /b 200", "GET /c 200"])
    }

    @Test func recordingAnUnchangedAPIAgainLeavesTheFileAlone() async throws {
        try await ask("/a", under: .record)
        let edited = try folder.read("c.json") + "\n\n"
        try folder.write("c.json", Bytes(edited))
        try await ask("/a", under: .record)
        #expect(try folder.read("c.json") == edited)
        #expect(origin.requests.count == 2)
    }

    @Test(arguments: [Variables.record, .missing])
    func aTestThatSendsNothingWritesNoCassetteAndErasesNone(variables: Variables) async throws {
        try await ask(under: variables)
        _ = await errorMessage { try await folder.session(variables, source: own) { _ in throw CancellationError() } }
        #expect(!folder.has("c.json"))

        for variables in [variables, [:], .check, .refresh] { try await ask(under: variables, source: own) }
        #expect(!folder.has("c.json"))
        #expect(await errorMessage { try await ask("/a", under: [:], source: own) }.includes("there is no cassette"))

        try await ask("/a", under: variables, source: own)
        try await ask(under: variables, source: own)
        #expect(try folder.recorded() == ["GET /a 200"])
    }

    @Test func theAdviceForARepeatedPostIsSwift() async throws {
        func post(times: Int, _ variables: Variables = [:], rules: [ReplayRule] = []) async throws {
            try await folder.session(variables, rules: rules) {
                for _ in 1...times { await $0.urlSession.post(origin.url) }
            }
        }
        try await post(times: 1, .record)
        #expect(await errorMessage { try await post(times: 2) }.hasSuffix("rules: [.repeat(.always)]"))
        try await post(times: 2, rules: [.repeat(.always)])
    }

    @Test func anOutageNeverReplacesAGoodCassette() async throws {
        try folder.write(answering: [origin.url + "/down": "{}"])
        let good = try folder.read("c.json")
        #expect(
            await errorMessage { try await ask("/down", under: .record) }.includes(
                "got 503, so its recorded 200 was kept")
        )
        origin.stop()
        #expect(await errorMessage { try await ask("/down", under: .record) }.includes("cannot reach 127.0.0.1"))
        #expect(try folder.read("c.json") == good)
    }

    @Test func aTestThatOnlyAStubFailsSavesNothing() async throws {
        let message = await errorMessage {
            try await folder.session(.record) { replay in
                replay.stub(.path("/b")) { _ in throw CancellationError() }
                for path in ["/a", "/b"] { await replay.urlSession.get(origin.url + path) }
            }
        }
        #expect(message.includes("cannot answer GET"))
        #expect(!folder.has("c.json"))
        #expect(folder.has("c.json.partial"))
    }

    @Test func stubsAreNotRecordedButTheResponsesThatTheyChangeAre() async throws {
        for variables in [Variables.record, .record, [:]] {
            try await folder.session(variables, source: own) { replay in
                replay.stub(.path("/a"), with: .status(500))
                replay.stub(.path("/b"), with: .recorded.removing("price"))
                #expect(await replay.urlSession.get(origin.url + "/a") == "500")
                #expect(await replay.urlSession.get(origin.url + "/b") == #"200 {"path":"/b"}"#)
                await replay.urlSession.get(origin.url + "/c")
            }
            #expect(try folder.recorded() == ["GET /b 200", "GET /c 200"])
        }
        #expect(try await folder.session { await $0.urlSession.get(origin.url + "/b") }.includes("price"))
    }

    @Test func aSecretNamedInSwiftIsNeverWritten() async throws {
        let address = origin.url + "/tenants/plain-looking-word"
        try await folder.session(.record, secrets: [.secret("TENANT", value: "plain-looking-word")]) {
            #expect(await $0.urlSession.get(address).includes("plain-looking-word"))
        }
        #expect(try folder.recorded() == ["GET /tenants/REDACTED_TENANT 200"])
        #expect(try !folder.read("c.json").includes("plain-looking-word"))
        #expect(try await folder.session { await $0.urlSession.get(origin.url + "/tenants/any") }.hasPrefix("200"))
    }

    @Test func theOriginSeesTheHeadersThatItWouldSeeLive() async throws {
        let request = URLRequest(
            "PUT", origin.url + "/a?b=%2f+c", body: "signed", headers: ["X-Signature": "abc", "Accept": "text/x"])
        await URLSession(configuration: .ephemeral).send(request)
        try await folder.session(.record) { await $0.urlSession.send(request) }

        let seen = origin.requests.map { Set($0.headers.all.map(\.line) + ["\($0.url.target)", "\($0.body.bytes)"]) }
        #expect(seen.count == 2)
        #expect(seen.first == seen.last)
    }

    @Test(arguments: ["<<<<<<< HEAD\n", ""], [Variables.record, .missing, .refresh, [:]])
    func aBrokenCassetteStopsTheTestBeforeAnyRequest(marker: String, variables: Variables) async throws {
        let broken = "{\n  \"cassette\": 1,\n\(marker)  \"interactions\": ["
        try folder.write("c.json", Bytes(broken))
        #expect(await errorMessage { try await ask("/a", under: variables) }.hasPrefix(folder["c.json"] + ":3:"))
        #expect(try folder.read("c.json") == broken)
        #expect(origin.connectionCount == 0)
    }

    @Test(arguments: [
        (["CASSETTE_RECORD": "yes"], "CASSETTE_RECORD is 1 or keep-values or missing, not 'yes'"),
        (["CASSETTE_REFRESH": "all"], "CASSETTE_REFRESH is 1 or check, not 'all'"),
        (["CASSETTE_RECORD": "1", "CASSETTE_REFRESH": "1"], "are both set"),
        (["CASSETTE_RECORD": "0", "CASSETTE_REFRESH": ""], "there is no cassette c.json"),
    ])
    func aVariableIsNeverGuessedAt(variables: Variables, message: String) async {
        #expect(await errorMessage { try await ask("/a", under: variables) }.includes(message))
        #expect(origin.connectionCount == 0)
    }
}
