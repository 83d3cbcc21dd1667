import CassetteCore
import CassetteNetwork
import TestSupport
import Testing

/// Whether the tests run on macOS, or with the libcurl that it ships.
#if canImport(Darwin)
    let hasLibcurlOfMacOS = true
#else
    let hasLibcurlOfMacOS = getenv("CASSETTE_TEST_MACOS_LIBCURL") != nil
#endif

@Suite struct DecodingTests {
    static let text: Bytes = #"{"access_token":"tk_91aa77bc"}"#
    /// The value of `text` in each coding, written as base64.
    static let encoded: [(String, String)] = [
        ("gzip", "H4sIAAAAAAAAA6tWSkxOTi0uji/Jz07NU7JSKsmOtzRMTDQ3T0pWqgUA/RTTTB4AAAA="),
        ("deflate", "eJyrVkpMTk4tLo4vyc9OzVOyUirJjrc0TEw0N09KVqoFAKb6Cko="),
        ("Deflate", "q1ZKTE5OLS6OL8nPTs1TslIqyY63NExMNDdPSlaqBQA="),
        ("br", "iw6AeyJhY2Nlc3NfdG9rZW4iOiJ0a185MWFhNzdiYyJ9Aw=="),
        ("zstd", "KLUv/QRY8QAAeyJhY2Nlc3NfdG9rZW4iOiJ0a185MWFhNzdiYyJ9SQOUBw=="),
        ("gzip, br", "ixiAH4sIAAAAAAAAA6tWSkxOTi0uji/Jz07NU7JSKsmOtzRMTDQ3T0pWqgUA/RTTTB4AAAAD"),
    ].filter { canDecode($0.0) }
    static let gzip = Bytes(encoded[0].1).base64Decoded ?? ""

    /// The libcurl of macOS brings neither br nor zstd. Everywhere else, a missing one is a fault.
    static func canDecode(_ coding: String) -> Bool {

        !hasLibcurlOfMacOS || !(coding.includes("br") || coding == "zstd")
    }

    static func origin(_ coding: String, _ body: Bytes, status: Int = 200) throws -> Origin {
        try Origin { _ in
            HTTPResponse(
                status: status, headers: ["Content-Type": "application/json", "Content-Encoding": coding],
                body: Body(body))
        }
    }

    static func fetch(_ coding: String, _ body: Bytes, status: Int = 200, limit: Int = Limits.body) throws
        -> ResponseCollector
    {
        let origin = try origin(coding, body, status: status)
        defer { origin.stop() }
        return try ResponseCollector().fetch(origin.url, by: .plain { $0.maxBody = limit })
    }

    @Test(arguments: encoded) func isStoredReadableAndRedacted(coding: String, base64: String) throws {
        let origin = try Self.origin(coding, #require(Bytes(base64).base64Decoded))
        let served = try ServerFixture(recording: origin.url)
        let live = try served.ask("GET /token")
        #expect(live.body == Self.text)
        #expect(live.headers["Content-Encoding"] == nil)
        let replayed = try ServerFixture(served.finish()).ask("GET /token")
        #expect(try served.folder.read("c.json").includes(#""access_token": "REDACTED_ACCESS_TOKEN""#))
        #expect(replayed.body == #"{"access_token":"3h9nnvlj6yz"}"#)
        #expect(replayed.headers == ["Content-Type": "application/json", "Content-Length": "30"])
    }

    @Test(arguments: encoded) func aBodyThatIsCutShortIsNotTakenForWhole(coding: String, base64: String) throws {
        let whole = try #require(Bytes(base64).base64Decoded)
        let failure = try Self.fetch(coding, whole.slice(0..<whole.count - 5)).failure
        #expect(failure?.transportError == .connectionLost)
        #expect(failure?.message.includes("is cut short") == true)
    }

    @Test(arguments: encoded) func arrivingByteByByteChangesNothing(coding: String, base64: String) throws {
        let chunks = try #require(Bytes(base64).base64Decoded).map { Bytes(joining: ["1\r\n", Bytes([$0]), "\r\n"]) }
        let head: Bytes = "HTTP/1.1 200 OK\r\nContent-Encoding: \(coding)\r\nTransfer-Encoding: chunked\r\n\r\n"
        let origin = try Origin(raw: { _, wire in wire.write(Bytes(joining: [head] + chunks + ["0\r\n\r\n"])) })
        let got = try ResponseCollector().fetch(origin.url)
        #expect(got.body == Self.text)
        #expect(got.failure == nil)
    }

    @Test func gzipMayHaveSeveralMembersPaddingOrNothing() throws {
        let twice = try Self.fetch("gzip", Bytes(joining: [Self.gzip, Self.gzip, "\0\0"]))
        #expect(twice.body == Bytes(joining: [Self.text, Self.text]))
        #expect(twice.failure == nil)
        #expect(try Self.fetch("gzip", "").failure == nil)
        #expect(
            try Self.fetch("gzip", "plain").failure?.message.includes("is not the gzip that its Content-Encoding says")
                == true)
    }

    @Test(arguments: [("aws-chunked", 200), ("gzip, utf-8", 200), ("gzip", 206)])
    func whatCannotBeDecodedKeepsItsBytesAndItsHeader(coding: String, status: Int) throws {
        let got = try Self.fetch(coding, Self.gzip, status: status)
        #expect(got.body == Self.gzip)
        #expect(got.failure == nil)
        #expect(got.head?.headers["Content-Encoding"] == coding)
        #expect(got.head?.headers["Content-Length"] == String(Self.gzip.count))
    }

    /// Each argument decodes to 1 MiB of zeros.
    @Test(
        .enabled(if: canDecode("br")),
        arguments: [
            ("br", "W///j38CIB4LBHLvHwA="),
            ("zstd", "KLUv/QRYVAAAEAAAAQD7/znAAgIAEAACABAAAgAQAAIAEAACABAAAgAQAAMAEADxPhbh"),
        ])
    func theLimitCountsDecodedBytes(coding: String, base64: String) throws {
        let body = try #require(Bytes(base64).base64Decoded)
        let fits = try Self.fetch(coding, body, limit: 1 << 20)
        let over = try Self.fetch(coding, body, limit: 1 << 19)
        #expect(fits.body.count == 1 << 20)
        #expect(fits.failure == nil)
        #expect(over.body.count <= 1 << 19)
        #expect(over.failure?.message.includes("limit of 512 KiB; raise --max-body") == true)
    }

    @Test func compressedBodyMutationsEndInBytesOrAMessage() throws {
        let next = Locked(HTTPResponse(status: 200))
        let origin = try Origin { _ in next.withLock { $0 } }
        let upstream = CurlUpstream.plain { $0.maxBody = 1 << 16 }
        for seed in SeededRandom.seeds(400) {
            var random = SeededRandom(seed: seed)
            let (coding, base64) = random.pick(Self.encoded)
            let body = Bytes(random.mutate(Array(Bytes(base64).base64Decoded ?? "")))
            next.withLock { $0 = HTTPResponse(status: 200, headers: ["Content-Encoding": coding], body: Body(body)) }
            let got = try ResponseCollector().fetch(origin.url, by: upstream)
            #expect(got.failure?.message.includes("body from") ?? true, "seed \(seed)")
            guard coding == "gzip", got.failure == nil else { continue }
            // A body that was cut down to nothing has nothing to decode.
            #expect(got.body == (body.isEmpty ? "" : Self.text), "seed \(seed)")
        }
    }
}
