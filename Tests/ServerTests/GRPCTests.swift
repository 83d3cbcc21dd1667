import CassetteCore
import CassetteDrift
import CassetteEngine
import CassetteLive
import CassetteNetwork
import CassetteServer
import TestSupport
import Testing

/// Where these record, the API is a second server that replays. `scripts/real-clients` has grpcio at both ends.
@Suite struct GRPCTests {
    static let type: Headers = ["content-type": "application/grpc"]

    /// A protobuf message with one string, after its prefix.
    static func message(_ text: String) -> Bytes { GRPC.frame(Bytes([0x0A, UInt8(text.utf8.count)] + text.utf8)) }

    static func call(_ name: String, _ sent: [String], answer: [String]) throws -> Interaction {
        var interaction = try Interaction.of("POST http://a.test/S/\(name)", HTTPResponse(status: 200, headers: type))
        interaction.request.headers = type
        interaction.request.body = Body(Bytes(joining: sent.map(message)))
        interaction.response?.body = Body(Bytes(joining: answer.map(message)))
        interaction.response?.trailers = ["grpc-status": "0"]
        return interaction
    }

    /// A call in which the server answers each word in upper case.
    static func chat(_ words: String...) throws -> Interaction {
        var interaction = try call("Chat", [], answer: [])
        interaction.request.messages = words.map { Message(.binary, message($0)) } + [Message(.end)]
        interaction.response?.messages = words.enumerated().map { index, word in
            var answer = Message(.binary, message(word.uppercased()))
            answer.turn = index + 1
            return answer
        }
        return interaction
    }

    static func api() throws -> [Interaction] {
        var failed = try call("Get", ["gone"], answer: [])
        failed.response = HTTPResponse(status: 200, headers: Headers(type.all + [Header("grpc-status", "5")]))
        return try [
            call("Get", ["a"], answer: ["A"]), failed, call("List", ["a", "b"], answer: ["A", "B"]), chat("a", "b"),
        ]
    }

    @Test func allKindsOfCallAreRecordedAndReplayed() throws {
        func converse(_ served: ServerFixture) throws {
            let client = try HTTP2Client(served)
            let timed = Headers(Self.type.all + [Header("grpc-timeout", "100S")])
            let unary = client.ask("POST /S/Get", timed, body: Self.message("a"))
            #expect(Bytes(unary.body) == Self.message("A"))
            #expect(unary.blocks.last == ["grpc-status": "0"])
            #expect(
                client.ask("POST /S/Get", Self.type, body: Self.message("gone")).blocks.map { $0["grpc-status"] } == [
                    "5"
                ])
            let list = client.ask("POST /S/List", Self.type, body: Bytes(joining: ["a", "b"].map(Self.message)))
            #expect(Bytes(list.body) == Bytes(joining: ["A", "B"].map(Self.message)))

            let chat = client.open("POST /S/Chat", Self.type, body: nil)
            for (index, word) in ["a", "b"].enumerated() {
                client.send(Self.message(word), on: chat)
                let body = client.response(chat) { $0.body.count > 8 * index || $0.closeCode != nil }.body
                #expect(Bytes(body).hasSuffix(Self.message(word.uppercased())))
            }
            client.send("", on: chat, isLast: true)
            #expect(client.response(chat)["grpc-status"] == "0")
        }
        let api = try ServerFixture(Self.api())
        let recording = try ServerFixture(recording: api.server.url)
        try converse(recording)
        let saved = try recording.finish()
        api.server.stop()
        #expect(try !recording.folder.read("c.json").includes("grpc-timeout"))
        #expect(saved.last?.allMessages.map(\.side) == [.request, .response, .request, .response, .request])
        try converse(ServerFixture(saved))
    }

    @Test func aSlowCallThatEndsBeforeItsAnswerIsAnOrdinaryRequest() throws {
        let api = try ServerFixture(Self.api())
        var options = RunOptions()
        options.mode = .record
        options.upstream = CurlUpstream.plain()
        options.requestLogLimit = 1
        let recording = try ServerFixture(in: Folder(), options) { $0.target = HTTPURL(api.server.url) }
        let client = try HTTP2Client(recording)
        let stream = client.open("POST /S/List", Self.type, body: nil)
        client.send(Self.message("a"), on: stream)
        // The engine has stopped reading ahead once it logs the request.
        #expect(recording.engine.waitForRequest(milliseconds: 120_000) { _ in true } != nil)
        client.send(Self.message("b"), on: stream, isLast: true)
        #expect(client.response(stream)["grpc-status"] == "0")
        let saved = try #require(recording.finish().first)
        #expect(try saved.request.body == Self.api()[2].request.body)
        #expect(saved.response?.body.chunks?.map(\.bytes) == ["A", "B"].map(Self.message))
    }

    @Test func aConversationAlsoAnswersAClientThatDoesNotWait() throws {
        let served = try ServerFixture([Self.chat("x"), Self.chat("a", "b")])
        let answer = try HTTP2Client(served).ask(
            "POST /S/Chat", Self.type, body: Bytes(joining: ["a", "b"].map(Self.message)))
        #expect(Bytes(answer.body) == Bytes(joining: ["A", "B"].map(Self.message)))
        served.server.stop()
        #expect(served.engine.cassettes.unplayed.count == 1)
    }

    @Test(arguments: [("Get", ["b"], true), ("Chat", ["a", "c"], false), ("Chat", ["a"], true), ("New", ["a"], false)])
    func aMissIsAStatusThatExplainsIt(name: String, words: [String], ends: Bool) throws {
        let served = try ServerFixture(Self.api())
        let client = try HTTP2Client(served)
        let stream = client.open("POST /S/\(name)", Self.type, body: nil)
        client.send(Bytes(joining: words.map(Self.message)), on: stream, isLast: ends)
        let answer = client.response(stream)
        #expect(answer["grpc-status"] == "12")
        #expect(
            served.engine.misses.map(\.description) == [Bytes(answer["grpc-message"] ?? "").percentDecoded().string])
    }

    @Test func aBinaryCredentialIsRedactedAndServedAsBase64() throws {
        let secrets = ["QUJpbjlmOGU3ZDZjNWI0YQ", "S0JpbjlmOGU3ZDZjNWI0YQ", "VEJpbjlmOGU3ZDZjNWI0YTN6"]
        var call = try Self.call("Get", ["a"], answer: ["KBin9f8e7d6c5b4a"])
        call.request.headers["authorization-bin"] = secrets[0]
        call.request.headers["api-key-bin"] = secrets[1]
        call.response?.trailers["session-token-bin"] = secrets[2]
        let redacted = Redaction(of: [call], rules: Rules()).interactions
        #expect(redacted[0].response?.body.bytes == Self.message("REDACTED_API_KEY"))
        let served = try ServerFixture(redacted)
        let text = try served.folder.read("c.json")
        #expect(!secrets.contains(where: text.includes))
        let headers = Headers(
            Self.type.all + [Header("authorization-bin", "ZHVtbXk"), Header("api-key-bin", "b3RoZXI")])
        let answer = try HTTP2Client(served).ask("POST /S/Get", headers, body: Self.message("a"))
        #expect(answer["session-token-bin"]?.wholeMatch(of: #/([A-Za-z0-9+\/]{4})+/#) != nil)
    }

    @Test func aCompressedMessageMatchesAPlainOne() throws {
        let folder = try Folder()
        let packed = try Child.run(["gzip", "-c", folder.write("message", Self.message("a").slice(from: 5))]).bytes
        let frame = Bytes(joining: [Bytes([1]), GRPC.frame(packed).slice(from: 1)])
        let served = try ServerFixture(Self.api())
        let answer = try HTTP2Client(served).ask(
            "POST /S/Get", Headers(Self.type.all + [Header("grpc-encoding", "gzip")]), body: frame)
        #expect(Bytes(answer.body) == Self.message("A"))
    }

    @Test(arguments: [(Bytes([0, 0, 1, 0, 0]), false, "8"), (Bytes([0, 0, 0, 0, 9, 1]), true, "13")])
    func aLargeOrBrokenMessageEndsItsCall(data: Bytes, ends: Bool, status: String) throws {
        let served = try ServerFixture(Self.api()) { $0.maxBody = 1000 }
        let client = try HTTP2Client(served)
        let stream = client.open("POST /S/Get", Self.type, body: nil)
        client.send(data, on: stream, isLast: ends)
        #expect(client.response(stream)["grpc-status"] == status)
        #expect(client.ask("POST /S/Get", Self.type, body: Self.message("a"))["grpc-status"] == "0")
    }

    @Test func anAPIThatIsDownIsUnavailable() throws {
        let closed = try RawConnection.bound()
        let served = try ServerFixture(recording: "http://127.0.0.1:\(closed.port)")
        #expect(try HTTP2Client(served).ask("POST /S/Get", Self.type, body: Self.message("a"))["grpc-status"] == "14")
    }

    @Test(arguments: [true, false]) func theAPIsCertificateIsChecked(isTrusted: Bool) throws {
        let nginx = try Nginx(
            locations: "location /S { default_type application/grpc; add_header grpc-status 7; return 200; }")
        let got = try ResponseCollector().fetch(
            nginx.secureURL + "/S/Get", method: "POST", headers: Self.type, body: Self.message("a"),
            by: .plain { $0.caFile = isTrusted ? nginx.certificate : nil })
        #expect(got.head?.headers["grpc-status"] == (isTrusted ? "7" : nil))
        #expect(got.failure?.transportError == (isTrusted ? nil : .tls))
    }

    @Test func aRefreshSendsEveryKindOfCallAgain() throws {
        let api = try ServerFixture(Self.api().dropLast() + [Self.chat("a", "b")])
        var old = try Self.api()
        old[3].response?.messages[1].bytes = Self.message("old")
        let stale = try ServerFixture(old)
        var options = RunOptions()
        options.upstream = CurlUpstream.plain()
        options.target = HTTPURL(api.server.url)
        options.resend = [try RequestPattern(parsing: "POST /S/*")]
        let refresher = Refresher(try CassetteFile.load(stale.folder["c.json"]), options: options)
        refresher.verifyAll()
        let entries = refresher.finish(saving: .always).entries
        #expect(entries.map(\.differences.count) == [0, 0, 0, 1])
        #expect(try CassetteFile.load(stale.folder["c.json"]).cassette.interactions[3] == Self.chat("a", "b"))
    }
}
