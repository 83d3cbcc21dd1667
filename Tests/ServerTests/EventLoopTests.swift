import CassetteCore
import CassetteEngine
import CassetteServer
import TestSupport
import Testing

/// A connection joins the event loop after its first answer. These tests check what may come after that.
@Suite struct EventLoopTests {
    static let medium = Bytes("[\"\(String(repeating: "m", count: 30_000))\"]")
    static let large = Bytes("[\"\(String(repeating: "l", count: 20_000_000))\"]")

    static func fixture(_ more: [Interaction] = []) throws -> ServerFixture {
        let folder = try Folder()
        let plain = try Interaction.of("GET http://a.test/a", .json("[1]"))
        try CassetteFile.overwrite(folder["c.json"], with: Cassette(interactions: [plain] + more))
        var options = RunOptions()
        options.requestLogLimit = 10_000
        return try ServerFixture(in: folder, options) { _ in }
    }

    func joinedConnection(to served: ServerFixture) throws -> RawConnection {
        let wire = try RawConnection(port: served.server.port)
        for _ in 0..<3 {
            wire.request("GET /a")
            try #require(wire.readMessage()?.body == "[1]")
        }
        return wire
    }

    @Test(arguments: [
        ("GET /a HTTP/1.1\r\nHost: localhost\r\n\r\nGET /a HTTP/1.1\r\nHost: localhost\r\n\r\n", ["200", "200"]),
        ("GET /missing HTTP/1.1\r\nHost: localhost\r\n\r\n", ["501"]),
        ("POST /b HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\nhi", ["201"]),
        ("POST /b HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n", ["201"]),
        ("GET /a HTTP/1.0\r\nConnection: keep-alive\r\n\r\n", ["200"]),
    ])
    func eachRequestIsAnsweredOnceAndTheConnectionGoesOn(text: String, statuses: [String]) throws {
        var post = try Interaction.of("POST http://a.test/b", HTTPResponse(status: 201))
        post.request.body = Body("hi")
        let served = try Self.fixture([post])
        let wire = try joinedConnection(to: served)
        wire.write(Bytes(text))
        for status in statuses { #expect(wire.readMessage()?.line.split(separator: " ")[1] == status[...]) }
        wire.request("GET /a")
        #expect(wire.readMessage()?.body == "[1]")
        #expect(served.engine.requests.count == 4 + statuses.count)
    }

    @Test func aRequestThatWaitsForContinueGetsIt() throws {
        let served = try Self.fixture()
        let wire = try joinedConnection(to: served)
        wire.request("POST /b", ["Host: localhost", "Content-Length: 2", "Expect: 100-continue"])
        #expect(wire.read(through: "\r\n\r\n") == "HTTP/1.1 100 Continue\r\n\r\n")
        wire.write("hi")
        #expect(wire.readMessage()?.headers["Cassette-Miss"] == "1")
        served.server.stop()
        #expect(wire.readToEnd().isEmpty)
    }

    @Test(arguments: [
        ("GET /a HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n", "HTTP/1.1 200"),
        ("nonsense\r\n\r\n", "HTTP/1.1 400"),
    ])
    func theConnectionClosesWhenItMust(text: String, start: String) throws {
        let served = try Self.fixture()
        let wire = try joinedConnection(to: served)
        wire.write(Bytes(text))
        #expect(wire.readToEnd().hasPrefix(Bytes(start)))
        withExtendedLifetime(served) {}
    }

    @Test func aClientThatDoesNotReadHoldsUpNoOtherAndLosesNothing() throws {
        let served = try Self.fixture([.of("GET http://a.test/medium", .json(Self.medium.string))])
        let silent = try joinedConnection(to: served)
        // Each request comes alone, until the server takes no more because its answers have filled the connection.
        var sentCount = 0
        repeat {
            sentCount += 1
            silent.request("GET /medium", ["Host: localhost", "X-Number: \(sentCount)"])
        } while sentCount < 2000
            && served.engine.waitForRequest(milliseconds: 500, where: { $0.headers["X-Number"] == "\(sentCount)" })
                != nil
        try #require(sentCount < 2000)

        _ = try joinedConnection(to: served)
        #expect((0..<sentCount).allSatisfy { _ in silent.readMessage()?.body == Self.medium })
    }

    @Test func aLargeAnswerHoldsUpNoOtherClient() throws {
        let served = try Self.fixture([
            .of("GET http://a.test/large", HTTPResponse(status: 200, body: Body(Self.large)))
        ])
        let slow = try joinedConnection(to: served)
        slow.request("GET /large")
        #expect(slow.read(through: "\r\n\r\n") != nil)
        _ = try joinedConnection(to: served)
        #expect(slow.read(count: Self.large.count) == Self.large)
    }

    @Test func aStubThatBlocksHoldsUpNoOtherClient() throws {
        let served = try Self.fixture()
        let blocked = try joinedConnection(to: served)
        let other = try joinedConnection(to: served)
        let isReleased = Locked(false)
        served.engine.stubs.add(
            Stub { request, _ in
                if request.headers["X-Wait"] != nil { isReleased.wait { $0 } }
                return nil
            })
        blocked.request("GET /a", ["Host: localhost", "X-Wait: 1"])
        #expect(served.engine.waitForRequest(milliseconds: 120_000) { $0.headers["X-Wait"] != nil } != nil)
        other.request("GET /a")
        #expect(other.readMessage()?.body == "[1]")
        isReleased.signal { $0 = true }
        #expect(blocked.readMessage()?.body == "[1]")
    }
}
