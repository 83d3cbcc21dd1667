import CassetteCore
import CassetteEngine
import CassetteNetwork
import CassetteServer
import TestSupport
import Testing

@Suite struct TunnelTests {
    static func passing(
        _ host: String, blocking: String? = nil, target: String? = nil, by upstream: CurlUpstream = .plain()
    ) throws
        -> ServerFixture
    {
        let folder = try Folder()
        try CassetteFile.overwrite(folder["c.json"], with: Cassette())
        var options = RunOptions()
        try options.rules.add(.passThrough, host)
        if let blocking { try options.rules.add(.block, blocking) }
        options.upstream = upstream
        return try ServerFixture(in: folder, options) {
            $0.dialer = upstream
            $0.tls = OpenSSLTerminator(home: folder["home"])
            $0.target = target.flatMap { HTTPURL($0) }
        }
    }

    /// Makes an origin that answers the first request with `head`, and then echoes each line.
    static func echo(after head: Bytes) throws -> Origin {
        try Origin(raw: { _, wire in
            wire.write(head)
            while let line = wire.read(through: "\n") { wire.write(line) }
            return false
        })
    }

    @Test func aHostThatIsPassedThroughShowsItsOwnCertificate() throws {
        let nginx = try Nginx()
        let text = Bytes(String(repeating: "0123456789", count: 200_000))
        try nginx.put("a.txt", text)
        let served = try Self.passing("localhost")
        let result = try Child.run([
            "curl", "-sS", "-x", served.server.url, "--cacert", nginx.certificate, nginx.secureURL + "/a.txt",
        ])
        #expect(result.bytes == text, "\(result.errors)")
        #expect(!served.folder.has("home"))
        #expect(served.engine.misses.isEmpty)
    }

    @Test func aTunnelGoesThroughTheUsersProxy() throws {
        let proxy = try Self.echo(after: "HTTP/1.1 200 OK\r\n\r\n")
        let far = try RawConnection.bound()
        let served = try Self.passing("127.0.0.1", by: .plain { $0.environment["https_proxy"] = proxy.url })
        let wire = try served.send("CONNECT 127.0.0.1:\(far.port)")
        wire.write("early\n")
        #expect(wire.read(through: "early\n") == "HTTP/1.1 200 Connection Established\r\n\r\nearly\n")
        #expect(proxy.requests.map { "\($0.method) \($0.url.port)" } == ["CONNECT \(far.port)"])
        served.server.stop()
        #expect(wire.readToEnd().isEmpty)
    }

    @Test func aWebSocketGoesLiveOnlyToAHostThatIsPassedThrough() throws {
        let origin = try Self.echo(after: "HTTP/1.1 101 Switching Protocols\r\n\r\n")
        let upgrade = ["Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13"]
        let refusal = try Self.passing("other.test", target: origin.url).ask("GET /ws", upgrade)
        #expect(refusal.headers["Cassette-Miss"] == "1")
        #expect(origin.connectionCount == 0)

        let served = try Self.passing("127.0.0.1", target: origin.url)
        let wire = try served.send("GET /ws", upgrade)
        #expect(wire.read(through: "\r\n\r\n") == "HTTP/1.1 101 Switching Protocols\r\n\r\n")
        wire.write("ping\n")
        #expect(wire.read(through: "\n") == "ping\n")
        #expect(origin.requests.first?.headers["Upgrade"] == "websocket")
        #expect(served.engine.misses.isEmpty)
    }

    @Test(arguments: [("a.test:80", "a.test"), ("[::1]:80", "[::1]"), ("::1:80", "[::1]")])
    func plainHTTPInsideConnectIsReplayed(target: String, host: String) throws {
        let served = try ServerFixture([.of("GET http://\(host)/a", .json("[1]"))]) {
            $0.tls = OpenSSLTerminator(home: "/dev/null/unused")
        }
        let wire = try served.send("CONNECT \(target)")
        #expect(wire.read(through: "\r\n\r\n") != nil)
        wire.request("GET /a", ["Host: \(host)"])
        #expect(wire.readMessage()?.body == "[1]")
    }

    @Test(arguments: [
        ("api.example.test", "-verify_hostname", "DNS:api.example.test"),
        ("127.0.0.2", "-verify_ip", "IP Address:127.0.0.2"),
        ("[::1]", "-verify_ip", "IP Address:0:0:0:0:0:0:0:1"),
        (String(repeating: "long-label.", count: 9) + "test", "-verify_hostname", "DNS:long-label."),
    ])
    func certificatesPassAStrictVerifierAndApplesRules(host: String, check: String, name: String) throws {
        let home = try Folder()
        let authority = try CertificateAuthority(home: home.path)
        let served = try ServerFixture { $0.tls = OpenSSLTerminator(home: home.path) }
        let bare = host.filter { $0 != "[" && $0 != "]" }
        func connect() throws -> String {
            let options = [
                "-CAfile", authority.certificatePath, "-x509_strict", "-purpose", "sslserver", "-verify_return_error",
            ]
            let result = try Child.run(
                ["openssl", "s_client", "-proxy", served.host, "-connect", host + ":443", check, bare] + options)
            #expect(result.status == 0, "\(result.errors)")
            #expect(result.output.includes("Verification: OK"), "\(result.errors)")
            return try Child.run(["openssl", "x509", "-noout", "-text", "-in", home.write("leaf.pem", result.bytes)])
                .output
        }
        let text = try connect()
        #expect(
            [name, "TLS Web Server Authentication", "ecdsa-with-SHA256", "CA:FALSE"].allSatisfy(text.includes),
            "\(text)")
        #expect(
            try Child.run(["openssl", "x509", "-checkend", String(396 * 86400), "-in", home["leaf.pem"]]).output
                .includes("will expire"))
        #expect(try connect() == text, "the second connection gets the cached certificate")
    }

    @Test(arguments: ["DELETE 127.0.0.1/*", "DELETE"])
    func aBlockRuleHoldsInsideATunnelToAHostThatIsPassedThrough(rule: String) throws {
        let origin = try Origin { _ in .json("[1]") }
        let served = try Self.passing("127.0.0.1", blocking: rule)
        for method in ["DELETE", "GET"] {
            _ = try Child.run([
                "curl", "-s", "--noproxy", "", "-px", served.server.url, "-X", method, origin.url + "/a",
            ])
        }
        #expect(origin.requests.map(\.method) == ["GET"])
    }
}
