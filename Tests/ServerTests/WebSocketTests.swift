import CassetteCore
import CassetteEngine
import CassetteServer
import TestSupport
import Testing

extension Interaction {
    /// A conversation from lines such as "> ask" for the client and "< answer" for the server. It stays open.
    static func webSocket(_ lines: String..., subprotocol: String? = nil) throws -> Interaction {
        try webSocket(lines, subprotocol: subprotocol)
    }

    static func webSocket(_ lines: [String], subprotocol: String? = nil) throws -> Interaction {
        var interaction = try of("GET http://a.test/ws", HTTPResponse(status: 101))
        interaction.request.headers["Sec-WebSocket-Version"] = "13"
        interaction.request.headers["Sec-WebSocket-Protocol"] = subprotocol
        interaction.isOpen = true
        for line in lines {
            var message = Message(.text, Bytes(line).slice(from: 2))
            message.turn = line.hasPrefix(">") ? 0 : interaction.request.messages.count
            if line.hasPrefix(">") {
                interaction.request.messages.append(message)
            } else {
                interaction.response?.messages.append(message)
            }
        }
        return interaction
    }
}

extension ServerFixture {
    func connect(_ headers: String...) throws -> WebSocketPeer {
        try WebSocketPeer(port: server.port, headers: headers)
    }

    /// Replays `interactions` under more rules.
    convenience init(_ interactions: [Interaction], ignoring field: String) throws {
        let folder = try Folder()
        try CassetteFile.overwrite(
            folder["c.json"], with: Cassette(rules: Rules([Rule(.ignore, parsing: field)]), interactions: interactions))
        try self.init(in: folder, RunOptions()) { _ in }
    }
}

@Suite struct WebSocketTests {
    @Test func everyKindOfFrameIsRecordedAndReplayed() throws {
        let heard = Locked<[String?]>([])
        let origin = try Origin(raw: { request, wire in
            let peer = WebSocketPeer(accepting: request, on: wire)
            peer.send("{\"hi\":", first: 0x01)
            peer.send("1}", first: 0x80)
            peer.send("p", first: 0x89)
            let frames = (0..<3).map { _ in peer.read() }
            heard.withLock { $0 = frames }
            peer.send(Bytes([0, 1]), first: 0x82)
            peer.close(4001, "bye")
            return peer.read() == nil
        })
        func converse(_ served: ServerFixture) throws {
            let peer = try served.connect(
                "Sec-WebSocket-Protocol: chat", "Sec-WebSocket-Extensions: permessage-deflate")
            #expect(peer.head.includes("Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n"))
            #expect(peer.head.includes("Sec-WebSocket-Protocol: chat\r\n"))
            #expect([peer.read(), peer.read()] == ["{\"hi\":1}", "ping p"])
            peer.send("q", first: 0x89)
            #expect(peer.read() == "pong q")
            peer.send("a", first: 0x02)
            peer.send("b", first: 0x80)
            #expect([peer.read(), peer.read()] == ["binary \0\u{1}", "close 4001 bye"])
            peer.close(4001)
            #expect(peer.read() == nil)
        }
        let recording = try ServerFixture(recording: origin.url)
        try converse(recording)
        let saved = try recording.finish()
        #expect(heard.withLock { $0 } == ["pong p", "ping q", "binary ab"])
        #expect(origin.requests.first?.headers["Sec-WebSocket-Extensions"] == nil)
        #expect(try recording.folder.read("c.json").includes("\"json\": {\n            \"hi\": 1\n"))
        #expect(try recording.folder.read("c.json").includes("\"cassette\": 3"))
        origin.stop()
        try converse(ServerFixture(saved))
    }

    @Test func aServerMessageWaitsForItsTurn() throws {
        let served = try ServerFixture([.webSocket("< hello", "> a", "> b", "< both")])
        let peer = try served.connect()
        #expect(peer.read() == "hello")
        peer.send("a")
        peer.send("still", first: 0x89)
        #expect(peer.read() == "pong still")
        #expect(peer.ask("b") == "both")
        #expect(peer.leave() == "close 1000")
        #expect(served.engine.misses.isEmpty)
    }

    @Test(arguments: [
        ([#"{"qty":3}"#], "request.body.qty: recorded 2, asked 3"),
        ([#"{ "qty": 2.0 }"#, "more"], "nearest: the client sent no more"),
    ])
    func aWrongMessageIsAMissWithACloseCode(sent: [String], explanation: String) throws {
        let served = try ServerFixture([.webSocket(#"> {"qty":2}"#)])
        let peer = try served.connect()
        for text in sent { peer.send(Bytes(text)) }
        #expect(
            peer.read() == "close 1008 cassette: no recording answers message \(sent.count) of GET http://a.test/ws")
        #expect(served.engine.misses.first?.description.includes(explanation) == true)
    }

    @Test func aWrongMessageIsAMissEvenIfTheClientLeavesAtOnce() throws {
        let served = try ServerFixture([.webSocket("> a")])
        try served.connect().send("b")
        served.server.stop()
        #expect(served.engine.misses.count == 1)
    }

    @Test func anotherSubprotocolAPlainRequestAndASecondConnectionAreMisses() throws {
        let served = try ServerFixture([.webSocket("< hello", subprotocol: "v1")])
        #expect(try served.connect("Sec-WebSocket-Protocol: v2").head.hasPrefix("HTTP/1.1 501"))
        #expect(try served.ask("GET /ws").line.hasPrefix("HTTP/1.1 501"))
        #expect(try served.connect("Sec-WebSocket-Protocol: v1").read() == "hello")
        #expect(try served.connect("Sec-WebSocket-Protocol: v1").head.hasPrefix("HTTP/1.1 501"))
    }

    @Test func connectionsFindTheirOwnRecordingAndTheirOwnIDs() throws {
        func call(_ method: String, _ id: Int) -> String { #"{"jsonrpc":"2.0","id":\#(id),"method":"\#(method)"}"# }
        func result(_ value: String, _ id: Int) -> String { #"{"jsonrpc":"2.0","id":\#(id),"result":"\#(value)"}"# }
        let served = try ServerFixture(
            ["a", "b", "c"].map { try .webSocket("> " + call($0, 1), "> go", "< " + result($0, 1)) })
        let peers = try (0..<3).map { _ in try served.connect() }
        peers[0].send(Bytes(call("b", 7)))
        peers[1].send(Bytes(call("a", 8)))
        #expect(peers[0].ask("go") == result("b", 7))
        #expect(peers[1].ask("go") == result("a", 8))
        #expect(peers[2].ask(call("b", 9))?.hasPrefix("close 1008") == true)
    }

    @Test func aClientThatWasRefusedCannotGoOnWithAnotherRecording() throws {
        let served = try ServerFixture([.webSocket("> login", "< no"), .webSocket("> login", "< yes", "> get", "< it")])
        let peer = try served.connect()
        #expect(peer.ask("login") == "no")
        #expect(peer.ask("get")?.hasPrefix("close 1008") == true)
    }

    @Test func ignoredIDsAreEchoed() throws {
        let recording = try Interaction.webSocket(
            #"> {"ref":1}"#, #"> {"ref":2}"#, #"< {"ref":1,"n":1}"#, #"< {"ref":2,"n":2}"#)
        let served = try ServerFixture([recording], ignoring: "request.body.ref")
        let peer = try served.connect()
        peer.send(#"{"ref":2}"#)
        #expect([peer.ask(#"{"ref":3}"#), peer.read()] == [#"{"ref":2,"n":1}"#, #"{"ref":3,"n":2}"#])
    }

    @Test func aGraphQLSubscriptionNeedsNoRule() throws {
        let served = try ServerFixture([
            .webSocket(
                #"> {"id":"1","type":"subscribe"}"#, #"< {"id":"1","type":"next"}"#, subprotocol: "graphql-transport-ws"
            )
        ])
        let peer = try served.connect("Sec-WebSocket-Protocol: graphql-transport-ws")
        #expect(peer.ask(#"{"id":"9c1f27e4-55aa","type":"subscribe"}"#) == #"{"id":"9c1f27e4-55aa","type":"next"}"#)
    }

    @Test(arguments: [("7", 0), ("1", 1), ("other", 1)])
    func aGraphQLClientMustEndTheSubscriptionThatItBegan(id: String, missCount: Int) throws {
        let lines = [#"> {"id":"1","type":"subscribe"}"#, #"> {"id":"1","type":"complete"}"#, "< bye"]
        let served = try ServerFixture([.webSocket(lines, subprotocol: "graphql-transport-ws")])
        let peer = try served.connect("Sec-WebSocket-Protocol: graphql-transport-ws")
        peer.send(#"{"id":"7","type":"subscribe"}"#)
        _ = peer.ask(#"{"id":"\#(id)","type":"complete"}"#)
        #expect(served.engine.misses.count == missCount)
        for miss in served.engine.misses {
            #expect(miss.description.includes("its id is not that of the subscription"))
            #expect(miss.description.hasSuffix("look for a fault in the client"))
        }
    }

    @Test(arguments: [#"{"password":"a","room":"qtok1234xyzzy"}"#, #"{"room":"a","password":"Hunter2-xyzzy"#])
    func theMissOfAMessageShowsNoSecretOfItsURLOrOfADamagedMessage(message: String) throws {
        var recording = try Interaction.webSocket(#"> {"password":"REDACTED_PASSWORD","room":"a"}"#, "< ok")
        recording.request.url = try #require(HTTPURL("http://a.test/ws?token=REDACTED_TOKEN"))
        let served = try ServerFixture([recording])
        _ = try WebSocketPeer(port: served.server.port, target: "/ws?token=qtok1234xyzzy").ask(message)
        let miss = try #require(served.engine.misses.first).description
        #expect(miss.includes("request.body.room") && !miss.includes("xyzzy"), "\(miss)")
    }

    @Test(arguments: 0...2) func aConversationIsPlayedOnlyOnceTheClientHasSaidAll(count: Int) throws {
        var recording = try Interaction.webSocket("> a", "< A", "> b", "< B")
        recording.request.messages.append(Message(.close, closeCode: 1000))
        let served = try ServerFixture([recording])
        let peer = try served.connect()
        for word in ["a", "b"].prefix(count) { #expect(peer.ask(word) == word.uppercased()) }
        served.server.stop()
        let unfinished = ["GET http://a.test/ws (the client sent \(count) of 2 messages)"]
        #expect(served.engine.cassettes.unplayed == (count == 2 ? [] : unfinished))
    }

    @Test(arguments: [
        "access_token, @", "@, v1.chat", "base64url.bearer.authorization.k8s.io.@, v4.channel.k8s.io",
        "realtime, openai-insecure-api-key.@, openai-beta.realtime-v1",
    ])
    func aTokenAmongTheSubprotocolsIsRedacted(offer: String) throws {
        let origin = try Origin.webSocket { [$0] }
        let recording = try ServerFixture(recording: origin.url)
        let token = "Sub9f8e7d6c5b4a3zQ1w2e3r4"
        try recording.connect("Sec-WebSocket-Protocol: " + offer.replacing("@", with: token)).leave()
        let saved = try recording.finish()
        #expect(try !recording.folder.read("c.json").includes(token))
        let stored = try #require(saved.first?.request.headers["Sec-WebSocket-Protocol"])
        #expect(stored.replacing(#/REDACTED_\w+/#, with: "@") == offer)

        // The origin has chosen the first, and a client accepts only one that it has offered.
        let own = offer.replacing("@", with: "dummy")
        let head = try ServerFixture(saved).connect("Sec-WebSocket-Protocol: " + own).head
        #expect(head.includes("Sec-WebSocket-Protocol: \(own.cut(at: .comma)?.before ?? "")\r\n"))
    }

    @Test(arguments: [("REDACTED_TOKEN", "in"), ("another", "close 1008")])
    func aTokenThatTheServerHandedOutMustComeBack(token: String, answer: String) throws {
        let served = try ServerFixture([
            .webSocket(#"< {"token":"REDACTED_TOKEN"}"#, #"> {"token":"REDACTED_TOKEN"}"#, "< in")
        ])
        let peer = try served.connect()
        _ = peer.read()
        #expect(peer.ask(#"{"token":"\#(token)"}"#)?.hasPrefix(answer) == true)
    }

    @Test(arguments: [
        "Content-Length: 2\r\n\r\nno", "Transfer-Encoding: chunked\r\n\r\n2\r\nno\r\n0\r\n\r\n", "\r\nno",
    ])
    func aRefusedHandshakeIsAnOrdinaryResponse(rest: String) throws {
        let origin = try Origin(raw: { _, wire in !wire.write("HTTP/1.1 403 Forbidden\r\n\(rest)") })
        let recording = try ServerFixture(recording: origin.url)
        let upgrade = ["Connection: Upgrade", "Upgrade: websocket"]
        #expect(try recording.ask("GET /ws", upgrade).body == "no")
        let played = try ServerFixture(recording.finish()).ask("GET /ws", upgrade)
        #expect("\(played.line) \(played.body)" == "HTTP/1.1 403 Forbidden no")
    }

    @Test(arguments: [true, false]) func aCutConnectionLosesNothing(isByServer: Bool) throws {
        let origin = try Origin.webSocket { [$0.uppercased()] }
        let recording = try ServerFixture(recording: origin.url)
        let live = try recording.connect()
        #expect(live.ask("a") == "A")
        if isByServer { origin.stop() } else { live.wire.hangUp() }
        #expect(live.read() == nil)

        let served = try ServerFixture(recording.finish())
        let peer = try served.connect()
        #expect(peer.ask("a") == "A")
        #expect((isByServer ? peer.read() : peer.leave()) == (isByServer ? nil : "close 1000"))
    }

    @Test func aBrokenOrLargeFrameEndsOnlyItsOwnConnection() throws {
        let served = try ServerFixture([.webSocket("> a", "< b"), .webSocket(), .webSocket()]) { $0.maxBody = 1000 }
        let peers = try (0..<3).map { _ in try served.connect() }
        peers[1].wire.write(Bytes([0x81, 0x01, 0x61]))
        #expect(peers[1].read() == "close 1002 cassette: a client's frame is not masked")
        peers[2].wire.write(Bytes([0x82, 0xFE, 0x10, 0x00]))
        #expect(peers[2].read()?.hasPrefix("close 1009") == true)
        #expect(peers[0].ask("a") == "b")
    }

    @Test func aFaultCutsAConversationBetweenMessages() throws {
        let served = try ServerFixture([.webSocket("< one", "< two", "< three")])
        served.engine.stubs.add(Stub { _, fallbacks in fallbacks.rest().cut(afterBytes: 5, with: .connectionLost) })
        let peer = try served.connect()
        #expect([peer.read(), peer.read()] == ["one", nil])
    }
}
