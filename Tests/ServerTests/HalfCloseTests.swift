import CassetteCore
import TestSupport
import Testing

@Suite struct HalfCloseTests {
    /// Sends a request and closes the writing half. If the system allows it, both travel in one packet.
    private func sendAndHalfClose(_ served: ServerFixture, _ request: Bytes) throws -> Bytes {
        let wire = try RawConnection(port: served.server.port)
        #if os(Linux)
            var on: Int32 = 1
            setsockopt(wire.descriptor, Int32(IPPROTO_TCP), TCP_CORK, &on, 4)
        #endif
        wire.write(request)
        shutdown(wire.descriptor, Int32(SHUT_WR))
        return wire.readToEnd()
    }

    @Test(
        arguments: ["GET /a HTTP/1.0\r\n\r\n", "GET /a HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"]
            as [Bytes])
    func aClientThatOnlyStopsWritingGetsALateAnswer(request: Bytes) throws {
        let origin = try Origin { _ in
            usleep(600_000)
            return .json("[1]")
        }
        let recorder = try ServerFixture(recording: origin.url)
        #expect(try sendAndHalfClose(recorder, request).hasSuffix("[1]"))
        #expect(try sendAndHalfClose(ServerFixture(recorder.finish(), timed: true), request).hasSuffix("[1]"))
    }
}
