import CassetteCore
import CassetteEngine
import CassetteNetwork
import CassetteServer
import TestSupport
import Testing

@Suite struct HTTP2Tests {
    static func frame(type: UInt8, flags: UInt8 = 0, stream: Int, _ payload: [UInt8]) -> [UInt8] {
        func number(_ value: Int, _ size: Int) -> [UInt8] {
            (0..<size).reversed().map { UInt8(truncatingIfNeeded: value >> (8 * $0)) }
        }
        return number(payload.count, 3) + [type, flags] + number(stream, 4) + payload
    }

    static let preface = Array("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".utf8) + frame(type: 4, stream: 0, [])

    /// The head of `GET /a`, which leaves its stream open.
    static func head(stream: Int) -> [UInt8] {
        frame(type: 1, flags: 4, stream: stream, [0x82, 0x86, 0x04, 2] + "/a".utf8 + [0x01, 9] + "localhost".utf8)
    }

    /// Sends raw frames and then ends, and returns the frames that come back.
    static func exchange(_ bytes: [UInt8], with served: ServerFixture) throws -> [(type: UInt8, payload: Bytes)] {
        let wire = try RawConnection(port: served.server.port)
        wire.write(Bytes(preface + bytes))
        shutdown(wire.descriptor, Int32(SHUT_WR))
        var frames: [(type: UInt8, payload: Bytes)] = []
        while let head = wire.read(count: 9),
            let payload = wire.read(count: head.prefix(3).reduce(0) { $0 << 8 | Int($1) })
        {
            frames.append((head[3], payload))
        }
        return frames
    }

    @Test(arguments: [("--http1.1", "--http2-prior-knowledge"), ("--http2-prior-knowledge", "--http1.1")])
    func whatWasRecordedOverOneVersionReplaysOverTheOther(first: String, second: String) throws {
        let origin = try Origin(raw: { request, wire in
            wire.write(
                "HTTP/1.1 200 OK\r\nTrailer: X-Outcome\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n\(request.body.bytes)\r\n"
            )
            return wire.write("0\r\nX-Outcome: failed\r\nX-Auth-Token: tk_3f9a1c77e2b04d58\r\n\r\n")
        })
        func fetch(_ version: String, _ served: ServerFixture) throws -> String {
            try Child.run(["curl", "-sS", "-D-", version, "-d", "hi", served.server.url + "/a"]).output.lowercased()
        }
        let recording = try ServerFixture(recording: origin.url)
        #expect(try fetch(first, recording).includes("x-outcome: failed\r\nx-auth-token: tk_3f9a1c77e2b04d58\r\n"))
        let played = try fetch(second, ServerFixture(recording.finish()))
        #expect(played.hasPrefix(second == "--http1.1" ? "http/1.1 200" : "http/2 200"))
        #expect(played.includes("hi"))
        #expect(played.includes("x-outcome: failed\r\nx-auth-token: tk_") && !played.includes("3f9a1c77"))
        #expect(try recording.folder.read("c.json").includes("\"cassette\": 3"))
    }

    @Test func trailersAfterAKnownLengthComeThroughByALPN() throws {
        let nginx = try Nginx(locations: "add_trailer X-Outcome done;")
        try nginx.put("a.json", "[1]")
        let folder = try Folder()
        var options = RunOptions()
        options.mode = .record
        options.upstream = CurlUpstream.plain { $0.caFile = nginx.certificate }
        let served = try ServerFixture(in: folder, options) { $0.tls = OpenSSLTerminator(home: folder["home"]) }
        let trust = try CertificateAuthority(home: folder["home"]).certificatePath
        for (version, line) in [("--http2", "HTTP/2 200"), ("--http1.1", "HTTP/1.1 200 OK")] {
            let flags = ["-sS", "-D-", version, "-H", "TE: trailers", "--cacert", trust, "-x", served.server.url]
            let output = try Child.run(["curl"] + flags + [nginx.secureURL + "/a.json"]).output
            #expect(output.includes(line))
            #expect(output.includes("x-outcome: done"))
        }
        #expect(try served.finish().map(\.response?.trailers) == [["x-outcome": "done"], ["x-outcome": "done"]])
    }

    @Test func streamsRunAtOnceAndAreCancelledAlone() throws {
        var endless = try Interaction.of("GET http://a.test/events", HTTPResponse(status: 200, body: Body("a")))
        endless.isOpen = true
        let large = Bytes([UInt8](repeating: 0x61, count: 3 << 20))
        let served = try ServerFixture([
            endless, .of("POST http://a.test/large", HTTPResponse(status: 200, body: Body(large))),
        ])
        let client = try HTTP2Client(served)
        let streams = [client.open("GET /events"), client.open("GET /events")]
        #expect(streams.map { client.response($0) { !$0.body.isEmpty }.body } == [[0x61], [0x61]])
        client.session.cancel(streams[0])
        // The body is larger than the stream's window.
        #expect(Bytes(client.ask("POST /large").body) == large)
        #expect(client.response(streams[1]) { _ in true }.closeCode == nil)
    }

    @Test func largeBodiesAndSplitCookiesReachTheAPI() throws {
        let origin = try Origin { HTTPResponse(status: 200, body: $0.body) }
        let served = try ServerFixture(recording: origin.url)
        let large = Bytes([UInt8](repeating: 0x61, count: 3 << 20))
        #expect(
            try Bytes(HTTP2Client(served).ask("PUT /a", ["cookie": "a=1", "cookie": "b=2"], body: large).body) == large)
        #expect(origin.requests.first?.headers.values("Cookie") == ["a=1; b=2"])
    }

    @Test func missesFailuresAndLimitsEndOnlyTheirStream() throws {
        let served = try ServerFixture([
            .of("GET http://a.test/a", .json("[1]")),
            .of("HEAD http://a.test/a", HTTPResponse(status: 200, headers: ["Content-Length": "3"])),
            .of("GET http://a.test/cut", .json("[1"), error: .connectionLost),
            .of("GET http://a.test/down", nil, error: .offline),
        ]) { $0.maxBody = 1000 }
        let client = try HTTP2Client(served)
        #expect(client.ask("GET /b")["cassette-miss"] == "1")
        #expect(client.ask("GET /down").closeCode == 2)
        let cut = client.ask("GET /cut")
        #expect(Bytes(cut.body) == "[1")
        #expect(cut.closeCode == 2)
        #expect(client.ask("PUT /a", body: Bytes([UInt8](repeating: 0, count: 1001)))[":status"] == "413")
        #expect(client.ask("GET /a", Headers((0..<300).map { Header("x-\($0)", "1") }))[":status"] == "431")
        #expect(client.ask("HEAD /a")["content-length"] == "3")
        #expect(Bytes(client.ask("GET /a").body) == "[1]")
    }

    @Test func aStreamPastTheLimitIsRefused() throws {
        let served = try ServerFixture([.of("GET http://a.test/a", .json("[1]"))])
        let frames = try Self.exchange((0...Limits.streams).flatMap { Self.head(stream: 2 * $0 + 1) }, with: served)
        #expect(frames.filter { $0.type == 3 }.map(\.payload) == [Bytes([0, 0, 0, 7])])
    }

    @Test(arguments: [(Limits.streams, false), (10 * Limits.streamResets, true)])
    func tooManyResetsEndTheConnection(count: Int, isEnded: Bool) throws {
        let served = try ServerFixture([.of("GET http://a.test/a", .json("[1]"))])
        let resets = (0..<count).flatMap {
            Self.head(stream: 2 * $0 + 1) + Self.frame(type: 3, stream: 2 * $0 + 1, [0, 0, 0, 8])
        }
        let last = Self.head(stream: 2 * count + 1) + Self.frame(type: 0, flags: 1, stream: 2 * count + 1, [])
        #expect(try Self.exchange(resets + last, with: served).contains { $0.payload == "[1]" } == !isEnded)
    }

    @Test func frameMutationsHarmNoOtherConnection() throws {
        let served = try ServerFixture([.of("GET http://a.test/a", .json("[1]"))])
        let bystander = try HTTP2Client(served)
        let sample =
            Self.head(stream: 1) + Self.frame(type: 0, flags: 1, stream: 1, [1, 2]) + Self.head(stream: 3)
            + Self.frame(type: 8, stream: 3, [0, 0, 1, 0]) + Self.frame(type: 3, stream: 3, [0, 0, 0, 8])
        for seed in SeededRandom.seeds(150) {
            var random = SeededRandom(seed: seed)
            _ = try Self.exchange(random.mutate(sample), with: served)
            #expect(Bytes(bystander.ask("GET /a").body) == "[1]", "seed \(seed)")
        }
    }

    @Test func aServerWithoutHTTP2SaysSo() throws {
        let served = try ServerFixture { $0.http2 = nil }
        let wire = try RawConnection(port: served.server.port)
        wire.write(Bytes(Self.preface))
        #expect(wire.readMessage()?.line == "HTTP/1.1 505 HTTP Version Not Supported")
    }
}
