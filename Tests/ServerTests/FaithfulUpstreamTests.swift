import CassetteCore
import CassetteNetwork
import TestSupport
import Testing

/// The API gets each request once, and only what the API itself said comes back as its answer.
@Suite struct FaithfulUpstreamTests {
    @Test(arguments: ["POST", "PUT", "PATCH", "DELETE"])
    func anUnsafeRequestIsNotSentAgainWhenItsConnectionDrops(method: String) throws {
        let origin = try Origin(raw: { request, wire in
            request.url.path == "/ok" && wire.write(HTTPResponse.json("[]").wire())
        })
        let upstream = CurlUpstream.plain()
        try ResponseCollector().fetch(origin.url + "/ok", by: upstream)
        let got = try ResponseCollector().fetch(origin.url + "/drop", method: method, body: "pay=1", by: upstream)
        #expect(got.failure?.transportError == .connectionLost)
        #expect(origin.requests.map(\.method) == ["GET", method])
        #expect(try ResponseCollector().fetch(origin.url + "/ok", method: method, by: upstream).body == "[]")
    }

    @Test(arguments: [("http", 407), ("https", 407), ("https", 403), ("https", 502)])
    func aRefusalByTheUsersProxyIsNotTheAPIs(scheme: String, status: Int) throws {
        let proxy = try Origin { _ in HTTPResponse(status: status) }
        let far = try RawConnection.bound()
        let got = try ResponseCollector().fetch(
            "\(scheme)://127.0.0.1:\(far.port)/", by: .plain { $0.environment["\(scheme)_proxy"] = proxy.url })
        let failure = try #require(got.failure)
        #expect(got.head == nil)
        #expect(failure.transportError == nil)
        #expect(
            failure.message.hasPrefix(
                "the proxy in \(scheme)_proxy refused the way to 127.0.0.1:\(far.port) with \(status)"))
    }

    @Test func withNoProxyA407IsTheAPIsOwn() throws {
        let origin = try Origin { _ in HTTPResponse(status: 407) }
        #expect(try ResponseCollector().fetch(origin.url).head?.status == 407)
    }

    @Test func aFolderOfCertificatesIsTrusted() throws {
        let nginx = try Nginx()
        try nginx.put("a.json", "[1]")
        try nginx.folder.write("trusted/a.pem", Disk.read(nginx.certificate))
        try Child.run(["openssl", "rehash", nginx.folder["trusted"]])
        let upstream = CurlUpstream.plain { $0.environment["SSL_CERT_DIR"] = nginx.folder["trusted"] }
        #expect(try ResponseCollector().fetch(nginx.secureURL + "/a.json", by: upstream).body == "[1]")
    }

    @Test func aTransferCodingIsUndoneOrRefused() throws {
        let gzip = try Child.run(["sh", "-c", "printf hello | gzip"]).bytes
        let origin = try Origin(raw: { request, wire in
            let coding = request.url.path == "/other" ? "compress" : "gzip"
            let body = request.url.path == "/cut" ? gzip.slice(from: 0, to: gzip.count - 9) : gzip
            wire.write("HTTP/1.1 200 OK\r\nTransfer-Encoding: \(coding), chunked\r\n\r\n")
            return wire.write(Bytes(joining: [Bytes(String(body.count, radix: 16)), "\r\n", body, "\r\n0\r\n\r\n"]))
        })
        let known = try ResponseCollector().fetch(origin.url + "/gzip")
        #expect(known.body == "hello" && known.failure == nil)
        #expect(try ResponseCollector().fetch(origin.url + "/cut").failure?.message.includes("is cut short") == true)
        let unknown = try ResponseCollector().fetch(origin.url + "/other")
        #expect(try #require(unknown.failure).transportError == nil)
        #expect(unknown.body.isEmpty)
    }

    @Test(
        arguments: ["chunked", "identity, chunked"],
        ["2\r\nab\r\n", "5\r\nab", "2\r\nab\r\n0\r\n", "2\r\nabc\r\n0\r\n\r\n", "x\r\n", "FFFFFFFFFFFFFFFFF\r\n"])
    func chunksThatAreCutOrMalformedAreNoWholeBody(coding: String, chunks: String) throws {
        let origin = try Origin(raw: { _, wire in
            wire.write("HTTP/1.1 200 OK\r\nTransfer-Encoding: \(coding)\r\n\r\n\(chunks)")
            return false
        })
        #expect(try ResponseCollector().fetch(origin.url).failure?.transportError == .connectionLost)
    }

    @Test func aChunkedAnswerLeavesItsConnectionOpen() throws {
        let origin = try Origin(raw: { _, wire in
            wire.write("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n")
        })
        let upstream = CurlUpstream.plain()
        for _ in 1...2 { #expect(try ResponseCollector().fetch(origin.url, by: upstream).body == "ab") }
        #expect(origin.connectionCount == 1)
    }

    @Test(arguments: [1, 100]) func chunksMayArriveInPiecesOfAnySize(size: Int) {
        let wire: Bytes = "2;x=y\r\nab\r\nA\n0123456789\n0\r\nSum: 1\r\n\r\n"
        var decoder = ChunkDecoder()
        var text = ""
        for start in stride(from: 0, to: wire.count, by: size) {
            #expect(!decoder.isComplete)
            decoder.append(wire.slice(from: start, to: min(start + size, wire.count)))
            while let event = decoder.next() {
                if case .data(let bytes) = event { text += bytes.string } else { #expect(event == .trailer("Sum: 1")) }
            }
        }
        #expect(text == "ab0123456789" && decoder.isComplete)
    }

    @Test(arguments: [
        ("GZIP;q=1.0,deflate", "GZIP;q=1.0,deflate"), ("dcb, gzip ;q=0.5, sdch, *", "gzip ;q=0.5"),
        ("compress", "identity"),
    ])
    func onlyCodingsThatCanBeUndoneAreOffered(offer: String, sent: String) throws {
        let origin = try Origin { _ in .json("[]") }
        try ResponseCollector().fetch(origin.url, headers: ["Accept-Encoding": offer])
        #expect(origin.requests.first?.headers["Accept-Encoding"] == sent)
    }
}
