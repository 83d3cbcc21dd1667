import CassetteCore
import CassetteNetwork
import TestSupport
import Testing

@Suite struct GRPCResetTests {
    private static let settings: UInt8 = 4
    private static let reset: UInt8 = 3
    private static let headers: UInt8 = 1

    private static func frame(_ type: UInt8, stream: UInt8, _ payload: [UInt8] = []) -> Bytes {
        Bytes([0, 0, UInt8(payload.count), type, 0, 0, 0, 0, stream] + payload)
    }

    /// An API that speaks just enough HTTP/2 to reset each call.
    private static func listener(resettingWith code: UInt8) throws -> (socket: RawConnection, port: Int) {
        let bound = try RawConnection.bound()
        listen(bound.socket.descriptor, 1)
        try startThread {
            let wire = RawConnection(owning: accept(bound.socket.descriptor, nil, nil))
            _ = wire.read(through: "SM\r\n\r\n")
            wire.write(frame(settings, stream: 0))
            while let head = wire.read(count: 9), wire.read(count: Int(head[1]) << 8 | Int(head[2])) != nil {
                if head[3] == headers { wire.write(frame(reset, stream: head[8], [0, 0, 0, code])) }
            }
        }
        return bound
    }

    /// The error codes of HTTP/2, and the statuses that gRPC's PROTOCOL-HTTP2.md gives them. A refused stream has
    /// never reached the API, so it gets none.
    @Test(arguments: [(0, "13"), (1, "13"), (2, "13"), (7, nil), (8, "1"), (11, "8"), (12, "7")] as [(UInt8, String?)])
    func aResetBecomesTheStatusThatAClientWouldRead(code: UInt8, status: String?) throws {
        let api = try Self.listener(resettingWith: code)
        let got = try ResponseCollector().fetch(
            "http://127.0.0.1:\(api.port)/S/Get", method: "POST", headers: GRPCTests.type, body: GRPCTests.message("a"))
        #expect(got.head?.headers["grpc-status"] == status)
        #expect(got.failure?.transportError == (status == nil ? .connectionLost : nil))
    }
}
