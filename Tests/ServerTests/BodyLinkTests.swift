import CassetteCore
import CassetteEngine
import CassetteServer
import TestSupport
import Testing

private let host = "Host: localhost:1"

/// Each text as the API sends it, and as the client gets it.
private let links: [(String, String)] = [
    (#"{"a":"https://api.test/a?b=1"}"#, #"{"a":"http://localhost:1/a?b=1"}"#),
    (#"https:\/\/api.test\/a"#, #"http:\/\/localhost:1\/a"#),
    (#"https:\\\/\\\/api.test\\\/a"#, #"http:\\\/\\\/localhost:1\\\/a"#),
    (#"https:\u002F\u002Fapi.test\u002Fa"#, #"http:\u002F\u002Flocalhost:1\u002Fa"#),
    ("?next=https%3A%2F%2Fapi.test%2Fa", "?next=http%3A%2F%2Flocalhost%3A1%2Fa"),
    ("?next=https%3a//api.test/a", "?next=http%3a//localhost%3a1/a"),
    ("https%253A%252F%252Fapi.test%252Fa", "http%253A%252F%252Flocalhost%253A1%252Fa"),
    ("<a href='https:&#x2F;&#x2F;api.test&#x2F;a'>", "<a href='http:&#x2F;&#x2F;localhost:1&#x2F;a'>"),
    ("https&#58;&#47;&#47;api&#46;test", "http&#58;&#47;&#47;localhost&#58;1"),
    ("HTTPS://Api.Test:443/A", "http://localhost:1/A"),
    (#"<img src="//api.test/a">"#, #"<img src="//localhost:1/a">"#),
    ("wss://api.test/ws", "ws://localhost:1/ws"),
    ("https://ann@api.test/a", "http://ann@localhost:1/a"),
    ("See https://api.test. Or [https://api.test]", "See http://localhost:1. Or [http://localhost:1]"),
]

private let otherTexts: [String] = [
    "https://api.test.example/", "https://api.test-b.example/", "https://api.testing/", "https://api.test:4430/",
    "https://api.test:44/", "https://myapi.test/", "https://api.test@b.test/", "http://api.test/", "ftp://api.test/",
    "https://b.test/a//api.test/", "https%3A%2F%2Fapi.test%3A8%2F", "ann@api.test", "// \\ %2 &# &#x; https://",
    #"<a xmlns="https://api.test/ns" xmlns:b="https://api.test/b"/>"#,
]

@Suite struct BodyLinkTests {
    private func serving(_ response: HTTPResponse, target: String = "https://api.test") throws -> ServerFixture {
        try ServerFixture([.of("GET \(target)/a", response)]) { $0.target = HTTPURL(target) }
    }

    @Test(arguments: links + otherTexts.map { ($0, $0) })
    func onlyLinksToTheTargetAreRewrittenWholeOrByteByByte(text: String, expected: String) throws {
        let served = try serving(.json(text))
        #expect(try served.ask("GET /a", [host]).body.string == expected)

        _ = served.engine.stubs.add(
            Stub { _, _ in
                .stream { client throws(RequestFailure) in
                    client.send(.head(HTTPResponse(status: 200, headers: ["Content-Type": "text/plain"])))
                    for byte in text.utf8 { client.send(.data(Bytes([byte]))) }
                    client.send(.end(trailers: [:]))
                }
            })
        #expect(try served.ask("GET /a", [host]).body.string == expected)
    }

    @Test func aTargetsPathIsMatchedInWholeSegments() throws {
        let served = try serving(
            .json(#"https://api.test/v1/b https:\/\/api.test\/v12"#), target: "https://api.test/v1")
        let expected = #"http://localhost:1/b http:\/\/localhost:1\/_cassette\/origin\/v12"#
        #expect(try served.ask("GET /a", [host]).body.string == expected)
    }

    @Test(
        arguments: [
            ["Content-Type": "application/octet-stream"], ["Content-Type": "application/grpc-web+json"],
            ["Content-Type": "application/vnd.openxmlformats-officedocument.wordprocessingml.document"],
            ["Content-Type": "text/plain", "Content-Range": "bytes 0-17/99"],
        ] as [Headers])
    func aBodyThatIsNotWholeTextIsLeft(headers: Headers) throws {
        let served = try serving(HTTPResponse(status: 200, headers: headers, body: Body("https://api.test/b")))
        #expect(try served.ask("GET /a", [host]).body == "https://api.test/b")
    }

    @Test func aBinaryBodyThatIsCalledTextIsLeft() throws {
        #expect(try serving(.json("\0 https://api.test/b")).ask("GET /a", [host]).body == "\0 https://api.test/b")
    }

    @Test(arguments: [false, true]) func lengthsAndChecksumsStayTrueWhileRecording(hasLink: Bool) throws {
        let origin = try Origin { request in
            let text = hasLink ? "[\"\(request.url.origin)/b\"]" : "[]"
            return .json(text, headers: ["Content-MD5": Digest.md5.of(Bytes(text)).base64Encoded.string])
        }
        let answer = try ServerFixture(recording: origin.url).ask("GET /a", [host])
        #expect(answer.body == (hasLink ? #"["http://localhost:1/b"]"# : "[]"))
        #expect(answer.headers["Content-Length"] == "\(answer.body.count)")
        #expect(answer.headers["Content-MD5"] == Digest.md5.of(answer.body).base64Encoded.string)
    }

    @Test func aLiveBodyThatStallsIsRelayedAsFarAsItCame() throws {
        let origin = try Origin(raw: { _, wire in
            wire.write("HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 99\r\n\r\nfirst")
            wire.readToEnd()
            return false
        })
        let served = try ServerFixture(recording: origin.url)
        #expect(try served.send("GET /a").read(through: "first") != nil)
    }

    @Test func aLinkThatTheClientSendsBackIsRealAgain() throws {
        let origin = try Origin { _ in .json("[]") }
        let served = try ServerFixture(recording: origin.url + "/v1")
        _ = try served.ask(
            "POST /a?next=http%3A%2F%2Flocalhost%3A1%2Fb", [host, "Content-Type: application/x-www-form-urlencoded"],
            body: "a=http%3A%2F%2Flocalhost%3A1%2F_cassette%2Forigin%2Fc&b=http://localhost:12/")
        let real = Bytes(origin.url).percentEncoded()
        #expect(origin.requests.first?.url.query == "next=\(real)%2Fv1%2Fb")
        #expect(origin.requests.first?.body.bytes == "a=\(real)%2Fc&b=http://localhost:12/")
    }

    @Test func aClientThatSendsTheTargetsHostGetsLinksToThisServer() throws {
        let served = try serving(.json("https://api.test/b"))
        #expect(try served.ask("GET /a", ["Host: api.test"]).body == "http://\(served.host)/b")
    }

    @Test func theMessagesOfAWebSocketAreRewrittenBothWays() throws {
        let heard = Locked("")
        let origin = try Origin(raw: { request, wire in
            let peer = WebSocketPeer(accepting: request, on: wire)
            let text = peer.read() ?? ""
            heard.withLock { $0 = text }
            peer.send(Bytes(text))
            _ = peer.read()
            return false
        })
        let served = try ServerFixture(recording: origin.url)
        let link = "ws://\(served.host)/room"
        #expect(try WebSocketPeer(port: served.server.port).ask(link) == link)
        #expect(heard.withLock { $0 } == "ws://127.0.0.1:\(origin.port)/room")
    }

    @Test(
        arguments: [
            (["Content-Type": "application/json"], nil), (["Content-Type": "image/png"], "40"),
            (["Content-Type": "text/plain"], "40"),
            (["Content-Type": "text/csv", "Accept-Ranges": "bytes"], "40"),
        ] as [(Headers, String?)])
    func aHEADStatesNoLengthThatRewritingMayChange(headers: Headers, length: String?) throws {
        let answer = HTTPResponse(status: 200, headers: Headers(headers.all + [Header("Content-Length", "40")]))
        let api = try Origin { _ in answer }
        let recording = try ServerFixture(recording: api.url)
        #expect(try recording.ask("HEAD /a").headers["Content-Length"] == length)
        let interactions = try recording.finish()
        #expect(try ServerFixture(interactions).ask("HEAD /a").headers["Content-Length"] == length)
        let exact = try ServerFixture(interactions) { $0.rewritesBodies = false }
        #expect(try exact.ask("HEAD /a").headers["Content-Length"] == "40")
    }
}
