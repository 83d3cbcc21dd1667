import CassetteCore
import CassetteNetwork
import TestSupport
import Testing

@Suite struct HTTP2ResetTests {
    /// It sends a body of unknown length and then resets the stream with no error. Only its first body has an end.
    private static let server = """
        import socket, ssl
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain("certificate.pem", "key.pem")
        context.set_alpn_protocols(["h2"])
        listener = socket.create_server(("127.0.0.1", 0))
        print(listener.getsockname()[1], "is the port", flush=True)
        wire = context.wrap_socket(listener.accept()[0], server_side=True)
        def frame(kind, flags, stream, payload):
            return len(payload).to_bytes(3, "big") + bytes([kind, flags]) + stream + payload
        reader = wire.makefile("rb")
        reader.read(24)
        wire.sendall(frame(4, 0, bytes(4), b""))
        ends = 1
        while head := reader.read(9):
            reader.read(int.from_bytes(head[:3], "big"))
            if head[3] == 1:
                stream = head[5:]
                wire.sendall(frame(1, 4, stream, b"\\x88") + frame(0, ends, stream, b"part") + frame(3, 0, stream, bytes(4)))
                ends = 0
        """

    /// The libcurl of macOS has the trace that shows a reset. That of an older Linux does not.
    @Test(.enabled(if: hasLibcurlOfMacOS)) func aResetBeforeTheEndIsNoWholeBody() throws {
        let folder = try Folder()
        let authority = try TestCA()
        try authority.issue(for: "localhost", into: folder)
        let api = try Child(["python3", "-c", Self.server], in: folder.path)
        let address = try "https://localhost:" + api.waitFor("is the port").prefix { $0 != " " }
        let upstream = CurlUpstream.plain { $0.caFile = authority.certificate }

        let whole = try ResponseCollector().fetch(address, by: upstream)
        #expect(whole.body == "part" && whole.failure == nil)
        #expect(try ResponseCollector().fetch(address, by: upstream).failure?.transportError == .connectionLost)
        withExtendedLifetime((api, authority)) {}
    }
}
