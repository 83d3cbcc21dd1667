import CassetteCore
import CassetteServer
import TestSupport
import Testing

@Suite struct RecordingServerTests {
    static let streamHead: Bytes =
        "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"

    struct Exchange: Sendable, CustomTestStringConvertible {
        let line: String
        var headers: [String] = []
        var body: Bytes = ""
        let response: HTTPResponse

        var testDescription: String { line }
    }

    static let odd = Bytes([0xFF, 0x3D, 0x00, 0x26, 0xFE])
    static let exchanges = [
        Exchange(line: "DELETE /notes/7", response: HTTPResponse(status: 204)),
        Exchange(
            line: "GET /cached", headers: [#"If-None-Match: "v3""#],
            response: HTTPResponse(status: 304, headers: ["ETag": #""v3""#])),
        Exchange(line: "POST /bytes", body: odd, response: HTTPResponse(status: 200, body: Body(odd))),
        Exchange(
            line: "GET /cookies",
            response: .json(
                "{}", headers: ["Set-Cookie": "a=1; Expires=Wed, 01 Jan 2098 00:00:00 GMT", "Set-Cookie": "b=2"])),
        Exchange(
            line: "GET /range", headers: ["Range: bytes=1-2"],
            response: HTTPResponse(status: 206, headers: ["Content-Range": "bytes 1-2/9"], body: Body("bc"))),
        Exchange(line: "HEAD /size", response: HTTPResponse(status: 200, headers: ["Content-Length": "123"])),
        Exchange(line: "GET /numbers", response: .json(#"{"z":12345678901234567890123,"a":3.10}"#)),
        Exchange(line: "PROPFIND /dav", body: "<all/>", response: HTTPResponse(status: 207, body: Body("<one/>"))),
        Exchange(
            line: "PUT /large", body: Bytes([UInt8](repeating: 0xFE, count: 300_000)),
            response: HTTPResponse(status: 200, body: Body(Bytes([UInt8](repeating: 0xFF, count: 300_000))))),
    ]

    @Test(arguments: exchanges) func theClientGetsTheSameLiveAndReplayed(exchange: Exchange) throws {
        let origin = try Origin { _ in exchange.response }
        let recorder = try ServerFixture(recording: origin.url)
        let live = try recorder.ask(exchange.line, exchange.headers, body: exchange.body)
        #expect(live.line.hasPrefix("HTTP/1.1 \(exchange.response.status) "))
        #expect(live.body == exchange.response.body.bytes)
        #expect(Array(live.headers.all.prefix(exchange.response.headers.all.count)) == exchange.response.headers.all)
        #expect(origin.requests.map(\.body.bytes) == [exchange.body])
        let replayed = try ServerFixture(recorder.finish()).ask(exchange.line, exchange.headers, body: exchange.body)
        #expect(replayed == live)
    }

    @Test func aChunkedUploadThatExpectsContinueIsOneInteraction() throws {
        let origin = try Origin(raw: { _, wire in
            wire.write("HTTP/1.1 100 Continue\r\nX-Hop: 1\r\n\r\nHTTP/1.1 201 Created\r\nContent-Length: 0\r\n\r\n")
        })
        let served = try ServerFixture(recording: nil)
        let wire = try served.send("POST \(origin.url)/up", ["Expect: 100-continue", "Transfer-Encoding: chunked"])
        #expect(wire.read(through: "\r\n\r\n") == "HTTP/1.1 100 Continue\r\n\r\n")
        wire.write("2\r\nab\r\n1\r\nc\r\n0\r\n\r\n")
        #expect(wire.read(through: "\r\n\r\n") == "HTTP/1.1 201 Created\r\nContent-Length: 0\r\n\r\n")
        #expect(origin.requests.map(\.headers) == [["Host": "127.0.0.1:\(origin.port)", "Content-Length": "3"]])
        let saved = try served.finish()
        #expect(saved.map(\.response) == [HTTPResponse(status: 201)])
        #expect(saved.first?.request.body.bytes == "abc")
    }

    @Test func eventsArePassedOnAsTheyComeAndSavedWhenTheClientHangsUp() throws {
        let clientHasFirst = Locked(false)
        let originWasLeft = Locked(false)
        let origin = try Origin(raw: { _, wire in
            wire.write(Bytes(joining: [Self.streamHead, "b\r\ndata: 1\n\nda\r\n"]))
            clientHasFirst.wait(milliseconds: 120_000) { $0 }
            wire.write("7\r\nta: 2\n\n\r\n")
            wire.readToEnd()
            originWasLeft.signal { $0 = true }
            return false
        })
        let served = try ServerFixture(recording: origin.url)
        let wire = try served.send("GET /events")
        #expect(wire.read(through: "data: 1\n\n") != nil)
        clientHasFirst.signal { $0 = true }
        #expect(wire.read(through: "2\n\n") != nil)
        wire.hangUp()
        #expect(originWasLeft.wait(milliseconds: 120_000) { $0 })
        let saved = try served.finish()
        #expect(saved.first?.response?.body.chunks?.map(\.bytes) == ["data: 1\n\n", "data: 2\n\n"])
        #expect(saved.first?.error == nil)
    }

    @Test(arguments: [false, true]) func anOriginThatBreaksMidBodyBreaksOnlyThatResponse(resets: Bool) throws {
        let origin = try Origin(raw: { request, wire in
            guard request.url.path == "/broken" else { return wire.write(HTTPResponse.json("[1]").wire()) }
            wire.write(Bytes(joining: [Self.streamHead, "9\r\ndata: 1\n\n\r\n"]))
            if resets { wire.reset() }
            return false
        })
        let recorder = try ServerFixture(recording: origin.url)
        let other = try recorder.send("GET /ok")
        #expect(other.readMessage()?.body == "[1]")
        let live = try recorder.send("GET /broken").readToEnd()
        #expect(live.hasSuffix("9\r\ndata: 1\n\n\r\n"))
        other.request("GET /ok")
        #expect(other.readMessage()?.body == "[1]")
        let replay = try ServerFixture(recorder.finish())
        #expect(try replay.send("GET /broken").readToEnd() == live)
    }

    @Test func whatAnsweredIsKeptWhenAnotherRequestNeverDoes() throws {
        let origin = try Origin(raw: { request, wire in
            if request.url.path == "/ok" { wire.write(HTTPResponse.json("[1]").wire()) }
            if request.url.path == "/half" { wire.write("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n[1,") }
            return true
        })
        let served = try ServerFixture(recording: origin.url)
        let slow = try served.send("GET /slow")
        let half = try served.send("GET /half")
        #expect(half.read(through: "[1,") != nil)
        #expect(origin.waitForRequests(2))
        half.hangUp()
        #expect(try served.ask("GET /ok").body == "[1]")
        let outcomes = try served.finish().map { "\($0.request.url.path) \($0.outcome)" }
        #expect(outcomes.sorted() == ["/half 200, then connectionLost", "/ok 200", "/slow cancelled"])
        #expect(slow.readToEnd().isEmpty)
    }

    @Test func anUnreachableOriginIs502WithTheReason() throws {
        let closed = try RawConnection.bound()
        let answer = try ServerFixture(recording: "http://127.0.0.1:\(closed.port)").ask("GET /a")
        #expect(answer.line == "HTTP/1.1 502 Bad Gateway")
        #expect(answer.headers["Cassette-Error"] == "offline")
        #expect(answer.body.string.includes("cannot reach 127.0.0.1:\(closed.port)"))
    }

    @Test func withATokenTheProxyIsNotOpen() throws {
        let target = try Origin { _ in .json("[1]") }
        let other = try Origin { _ in .json("[2]") }
        let served = try ServerFixture(recording: target.url) { $0.token = "sesame" }
        #expect(try served.ask("GET /a").body == "[1]")
        #expect(try served.ask("GET \(target.url)/a").body == "[1]")
        let wrong = "Proxy-Authorization: Basic \(Bytes("me:sesamo").base64Encoded)"
        for line in ["GET \(other.url)/a", "CONNECT 127.0.0.1:\(other.port)"] {
            #expect(try served.ask(line).line.hasPrefix("HTTP/1.1 407"))
            #expect(try served.ask(line, [wrong]).body.string.includes("this is not an open proxy"))
        }
        #expect(try served.ask("GET /a", ["Host: 127.0.0.1:\(other.port)"]).body == "[1]")
        #expect(other.connectionCount == 0)
        #expect(
            try served.ask("GET \(other.url)/a", ["Proxy-Authorization: Basic \(Bytes("me:sesame").base64Encoded)"])
                .body == "[2]")
        #expect(other.requests.first?.headers["Proxy-Authorization"] == nil)
    }
}
