import CassetteCore
import CassetteEngine
import CassetteServer
import TestSupport
import Testing

@Suite struct ReplayServerTests {
    static let events = HTTPResponse(
        status: 200, headers: ["Content-Type": "text/event-stream"],
        body: Body(chunks: [
            .init(milliseconds: 0, bytes: "data: 1\n\n"), .init(milliseconds: 3_600_000, bytes: "data: 2\n\n"),
        ]))

    @Test(arguments: ["/coins?a=1", "https://api.test/coins?a=1", "http://SELF/coins?a=1"])
    func servesExactlyWhatTheFileHolds(target: String) throws {
        let response = HTTPResponse.json(#"{"a":3.10}"#, headers: ["X-B": "2", "X-Empty": ""])
        let served = try ServerFixture([.of("GET https://api.test/coins?a=1", response)])
        let wire = try served.send("GET " + target.replacing("SELF", with: served.host), ["Connection: close"])
        #expect(
            wire.readToEnd().string
                == "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nX-B: 2\r\nX-Empty: \r\n"
                + "Content-Length: 10\r\nConnection: close\r\n\r\n{\"a\":3.10}")
    }

    @Test func pipelinedRequestsAreAnsweredInOrderWithNoStrayBody() throws {
        let served = try ServerFixture([
            .of("HEAD http://a.test/1", HTTPResponse(status: 200, headers: ["Content-Length": "5"])),
            .of("DELETE http://a.test/2", HTTPResponse(status: 204)), .of("PURGE http://a.test/3", .json("[3]")),
        ])
        let wire = try RawConnection(port: served.server.port)
        wire.write(
            Bytes(["HEAD /1", "DELETE /2", "PURGE /3"].map { "\($0) HTTP/1.1\r\nHost: localhost\r\n\r\n" }.joined()))
        #expect(wire.read(through: "\r\n\r\n") == "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n")
        #expect(wire.read(through: "\r\n\r\n") == "HTTP/1.1 204 No Content\r\n\r\n")
        #expect(wire.readMessage()?.body == "[3]")
    }

    @Test func aMissIs501WithTheExplanation() throws {
        let served = try ServerFixture([.of("GET http://a.test/coins?page=1", .json("[]"))])
        let answer = try served.ask("GET /coins?page=2")
        #expect(answer.line == "HTTP/1.1 501 Not Implemented")
        #expect(answer.headers["Cassette-Miss"] == "1")
        #expect(answer.body.string.includes("request.query.page"))
        #expect(served.engine.misses.count == 1)
    }

    @Test func theBaseURLFindsTheOriginThatAnswers() throws {
        let served = try ServerFixture([
            .of("GET https://a.test/a", .json("[1]")), .of("GET https://b.test/b", .json("[2]")),
        ])
        #expect(try served.ask("GET /b").body == "[2]")
        #expect(try served.ask("GET /a").body == "[1]")
        #expect(try ServerFixture().ask("GET /a").body.string.includes("name one with --target"))
    }

    @Test func http10KeepsAliveOnlyWhenAskedAndGetsNoChunks() throws {
        let served = try ServerFixture([
            .of("GET http://a.test/a", .json("[1]")), .of("GET http://a.test/s", Self.events),
        ])
        let wire = try RawConnection(port: served.server.port)
        wire.write("GET /a HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\nGET /s HTTP/1.0\r\nConnection: keep-alive\r\n\r\n")
        #expect(wire.readMessage()?.headers["Connection"] == "keep-alive")
        #expect(wire.readToEnd().hasSuffix("Connection: close\r\n\r\ndata: 1\n\ndata: 2\n\n"))
    }

    @Test func aStreamIsReplayedPieceByPieceAndAtOnce() throws {
        let served = try ServerFixture([.of("GET http://a.test/s", Self.events)])
        let text = try served.send("GET /s", ["Connection: close"]).readToEnd()
        #expect(text.hasSuffix("\r\n\r\n9\r\ndata: 1\n\n\r\n9\r\ndata: 2\n\n\r\n0\r\n\r\n"))
    }

    @Test func timingHoldsBackALaterEventUntilTheServerStops() throws {
        let served = try ServerFixture([.of("GET http://a.test/s", Self.events)], timed: true)
        let wire = try served.send("GET /s")
        #expect(wire.read(through: "data: 1\n\n\r\n") != nil)
        served.server.stop()
        #expect(wire.readToEnd().isEmpty)
    }

    @Test func aBrokenStreamHasNoLastChunk() throws {
        let served = try ServerFixture([.of("GET http://a.test/s", Self.events, error: .connectionLost)])
        #expect(try served.send("GET /s").readToEnd().hasSuffix("data: 2\n\n\r\n"))
    }

    @Test(arguments: TransportError.allCases) func aTransportErrorEndsTheConnection(error: TransportError) throws {
        let served = try ServerFixture([.of("GET http://a.test/a", nil, error: error)])
        #expect(try served.send("GET /a").readToEnd().isEmpty)
        #expect(served.engine.misses.isEmpty)
    }

    @Test func noHeaderCanSplitAResponse() throws {
        let served = try ServerFixture([.of("GET http://a.test/a", .json("[]"))])
        let headers: Headers = ["X-A": "1\r\nEvil: 1\r\n\r\nbody", "Bad\r\nName": "2", "": "3"]
        served.engine.stubs.add(Stub { _, _ in .reply(Reply(HTTPResponse(status: 200, headers: headers))) })
        #expect(try served.ask("GET /a").headers == ["X-A": "1  Evil: 1    body", "Content-Length": "0"])
    }

    @Test func anOversizedBodyIsRefusedBeforeItIsSentAndIsAMiss() throws {
        let served = try ServerFixture { $0.maxBody = 1024 }
        let answer = try served.ask("POST /a", ["Expect: 100-continue", "Content-Length: 1025"])
        #expect(answer.line == "HTTP/1.1 413 Content Too Large")
        #expect(answer.headers["Connection"] == "close")
        #expect(answer.body.string.includes("limit of 1 KiB; raise --max-body"))
        #expect(served.engine.misses.count == 1)
    }

    @Test func aHeadThatDoesNotArriveIsRefused() throws {
        let served = try ServerFixture { $0.headMilliseconds = 2000 }
        let wire = try RawConnection(port: served.server.port)
        wire.write("GET / HTTP/1.1\r\nHo")
        #expect(wire.readMessage()?.body == "cassette: the request's head did not arrive within the limit of 2 s\n")
    }

    @Test func aConnectionPastTheLimitIsRejected() throws {
        let served = try ServerFixture([.of("GET http://a.test/a", .json("[1]"))]) { $0.connectionLimit = 2 }
        let open = try (0..<2).map { _ in try served.send("GET /a") }
        #expect(open.allSatisfy { $0.readMessage()?.body == "[1]" })
        let refusal = try RawConnection(port: served.server.port).readMessage()
        #expect(refusal?.body == "cassette: the limit of 2 open connections is reached\n")
        open[0].request("GET /a")
        #expect(open[0].readMessage()?.body == "[1]")
    }

    @Test func aClientThatDoesNotReadHoldsUpNoOther() throws {
        let served = try ServerFixture([.of("GET http://a.test/a", .json("[1]"))])
        let large = HTTPResponse(status: 200, body: Body(Bytes([UInt8](repeating: 7, count: 32 << 20))))
        served.engine.stubs.add(Stub { request, _ in request.url.path == "/large" ? .reply(Reply(large)) : nil })
        let slow = try served.send("GET /large")
        #expect(slow.read(through: "\r\n\r\n") != nil)
        #expect(try served.ask("GET /a").body == "[1]")
        served.server.stop()
        #expect(slow.readToEnd().count < 31 << 20)
    }

    @Test func aWebSocketIsNoPlainRequestButAnOfferOfHTTP2IsIgnored() throws {
        let served = try ServerFixture([.of("GET http://a.test/a", .json("[1]"))])
        #expect(try served.ask("GET /a", ["Connection: Upgrade", "Upgrade: h2c"]).body == "[1]")
        let answer = try served.ask("GET /a", ["Connection: Upgrade", "Upgrade: websocket"])
        #expect(answer.headers["Cassette-Miss"] == "1")
        #expect(served.engine.misses.count == 1)
    }

    @Test func connectionMutationsHarmNoLaterRequest() throws {
        let served = try ServerFixture([.of("GET http://a.test/a", .json("[1]"))]) {
            $0.control = RemoteControl(folders: []) { _ in
                throw CassetteError(.badInput, "unused")
            } retire: { _ in
            }
            $0.rewritesBodies = true
        }
        let lines = [
            "GET /a", "GET http://a.test/a?b=%41", "CONNECT a.test:443", "OPTIONS *", "GET /_cassette/origin/a",
            "DELETE /_cassette/stubs/1",
        ]
        let samples =
            lines.map { "\($0) HTTP/1.1\r\nHost: localhost\r\nReferer: http://localhost/b\r\n\r\n" }
            + RequestParserTests.accepted.map(\.0)
        for seed in SeededRandom.seeds(500) {
            var random = SeededRandom(seed: seed)
            let wire = try RawConnection(port: served.server.port)
            wire.write(Bytes(random.mutate(Array(random.pick(samples).utf8))))
            shutdown(wire.descriptor, Int32(SHUT_WR))
            let answer = wire.readToEnd()
            #expect(answer.isEmpty || answer.hasPrefix("HTTP/1.1 "), "seed \(seed)")
        }
        #expect(try served.ask("GET /a").body == "[1]")
    }
}
