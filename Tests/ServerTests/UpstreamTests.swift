import CassetteCore
import CassetteNetwork
import CassetteServer
import TestSupport
import Testing

@Suite struct UpstreamTests {
    @Test func theOriginSeesExactlyTheClientsRequest() throws {
        let origin = try Origin { _ in .json("{}") }
        let body = Bytes([0xFF, 0x3D, 0x00, 0x26, 0xFE])
        let headers: Headers = [
            "X-B": "1", "X-Empty": "", "x-b": "2", "Connection": "X-Hop", "X-Hop": "1", "Expect": "100-continue",
        ]
        let upstream = CurlUpstream.plain()
        try ResponseCollector().fetch(
            origin.url + "/a/../é%2f?q=[1]", method: "QUERY", headers: headers, body: body, by: upstream)
        try ResponseCollector().fetch(origin.url, by: upstream)
        try ResponseCollector().fetch(origin.url, method: "POST", by: upstream)
        let host = "Host: 127.0.0.1:\(origin.port)"
        let seen = origin.requests.map { ["\($0.method) \($0.url.target)"] + $0.headers.all.map(\.line) }
        #expect(
            seen == [
                ["QUERY /a/../é%2f?q=[1]", host, "X-B: 1", "X-Empty:", "x-b: 2", "Content-Length: 5"], ["GET /", host],
                ["POST /", host, "Content-Length: 0"],
            ])
        #expect(origin.requests.first?.body.bytes == body)
        #expect(origin.connectionCount == 1)
    }

    @Test func interimResponsesAreSkippedAndRedirectsAreLeftAlone() throws {
        let origin = try Origin(raw: { _, wire in
            wire.write(
                "HTTP/1.1 100 Continue\r\nX-Hop: 1\r\n\r\nHTTP/1.1 302 Found\r\nLocation: /b\r\nX-Long: a\r\n b\r\n")
            return wire.write("Transfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\nX-Trailer: 1\r\n\r\n")
        })
        let got = try ResponseCollector().fetch(origin.url)
        #expect(got.head?.status == 302)
        #expect(got.body == "hi")
        #expect(origin.requests.count == 1)
        #expect(got.head?.headers.endToEnd == ["Location": "/b", "X-Long": "a b"])
    }

    @Test func realNginxOverTLSWithHTTP2AndGzip() throws {
        let nginx = try Nginx()
        let text = Bytes("[" + (0..<50_000).map(String.init).joined(separator: ",") + "]")
        try nginx.put("a.json", text)
        let url: String = nginx.secureURL + "/a.json"
        let gzip: Headers = ["Accept-Encoding": "gzip"]
        let refused = try ResponseCollector().fetch(url).failure
        #expect(refused?.transportError == .tls)
        #expect(refused?.message.includes("--cacert") == true)
        #expect(try ResponseCollector().fetch(url, by: .plain { $0.isInsecure = true }).body == text)
        let got = try ResponseCollector().fetch(url, headers: gzip, by: .plain { $0.caFile = nginx.certificate })
        #expect(got.body == text)
        #expect(got.head?.headers["Content-Encoding"] == nil)
        #expect(got.head?.headers["Content-Length"] == nil)
        let head = try ResponseCollector().fetch(
            url, method: "HEAD", by: .plain { $0.environment["CURL_CA_BUNDLE"] = nginx.certificate })
        #expect(head.head?.headers["Content-Length"] == String(text.count))
        #expect(head.failure == nil)
        nginx.stop()
        #expect(
            nginx.log == [
                "HTTP/2.0 GET /a.json 200 plain", "HTTP/2.0 GET /a.json 200 gzip", "HTTP/2.0 HEAD /a.json 200 plain",
            ])
    }

    @Test func eachFailureHasItsKindAndNamesNoSecret() throws {
        let origin = try Origin(raw: { request, wire in
            if request.url.path == "/cut" { wire.write("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nabc") }
            if request.url.path == "/large" { wire.write("HTTP/1.1 200 OK\r\nContent-Length: 2000\r\n\r\n") }
            if request.url.path == "/head" {
                wire.write("HTTP/1.1 200 OK\r\nA: \(String(repeating: "a", count: 120_000))\r\n\r\n")
            }
            if request.url.path == "/slow" { wire.readToEnd() }
            return false
        })
        let closed = try RawConnection.bound()
        let cases: [(String, TransportError?, String)] = [
            ("http://127.0.0.1:\(closed.port)/", .offline, "cannot reach 127.0.0.1:\(closed.port)"),
            (origin.url + "/nothing", .connectionLost, "was lost"), (origin.url + "/cut", .connectionLost, "was lost"),
            (origin.url + "/slow", .timeout, "silent for the limit of 300 ms; to wait longer, raise --timeout"),
            (origin.url + "/large", nil, "larger than the limit of 1 KiB; raise --max-body"),
            (origin.url + "/head", nil, "larger than libcurl's limit of 100 KiB"),
        ]
        for (url, kind, words) in cases {
            let upstream = CurlUpstream.plain {
                $0.maxBody = 1024
                if kind == .timeout { $0.silenceMilliseconds = 300 }
            }
            let got = try ResponseCollector().fetch(url + "?key=hunter22", by: upstream)
            let failure = try #require(got.failure)
            #expect(failure.transportError == kind, "\(failure)")
            #expect(failure.message.includes(words), "\(failure)")
            #expect(!failure.message.includes("hunter22"), "\(failure)")
        }
        withExtendedLifetime(closed) {}
    }

    @Test func cancellingEndsASilentStreamWithNoError() throws {
        let origin = try Origin(raw: { _, wire in wire.write("HTTP/1.1 200 OK\r\n\r\ndata: 1\n\n") })
        let stream = ResponseCollector()
        stream.cancelsAfterFirstPiece = true
        try stream.fetch(origin.url)
        #expect(stream.failure == nil)
        #expect(stream.body == "data: 1\n\n")
    }

    @Test func theUsersProxyIsHonouredUnlessExceptedOrOurOwn() throws {
        let origin = try Origin { _ in .json("[\"direct\"]") }
        let proxy = try Origin { .json("[\"\($0.url)\"]") }
        func fetch(_ environment: [String: String], own: Int = 0) throws -> Bytes {
            let address = try SocketAddress(host: "127.0.0.1", port: own)
            return try ResponseCollector().fetch(
                origin.url + "/a?b",
                by: .plain {
                    $0.environment = environment
                    $0.ownAddress = address
                }
            ).body
        }
        #expect(try fetch(["http_proxy": proxy.url]) == "[\"\(origin.url)/a?b\"]")
        #expect(try fetch(["https_proxy": proxy.url]) == "[\"direct\"]")
        #expect(try fetch(["http_proxy": proxy.url, "no_proxy": "", "NO_PROXY": "127.0.0.1"]) == "[\"direct\"]")
        #expect(try fetch(["ALL_PROXY": "localhost:\(proxy.port)"], own: proxy.port) == "[\"direct\"]")
        #expect(proxy.requests.count == 1)
    }

    @Test(arguments: ["127.0.0.1", "localhost", "127.1"])
    func noSpellingOfOurOwnAddressIsConnectedTo(host: String) throws {
        let own = try Origin { _ in .json("{}") }
        let address = try SocketAddress(host: "127.0.0.1", port: own.port)
        let failure = try ResponseCollector().fetch(
            "http://\(host):\(own.port)/", by: .plain { $0.ownAddress = address }
        )
        .failure
        #expect(failure?.message.includes("leads back to this proxy") == true)
        #expect(own.connectionCount == 0)
    }
}
