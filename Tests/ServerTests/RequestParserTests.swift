import CassetteCore
import CassetteServer
import TestSupport
import Testing

@Suite struct RequestParserTests {
    /// Returns one line for each event that the parser gives, followed by its error if there is one.
    static func parse(_ pieces: [Bytes], maxBody: Int = 1000) -> [String] {
        var parser = RequestParser(maxBody: maxBody)
        var seen: [String] = []
        do {
            for piece in pieces {
                parser.append(piece)
                while let event = try parser.next() {
                    guard case .request(let head, let body) = event else {
                        seen.append("continue")
                        continue
                    }
                    seen.append(
                        "\(head.method) \(head.target) [\(head.headers.all.map(\.line).joined(separator: "|"))] \(body)"
                    )
                }
            }
        } catch {
            seen.append("\(error.status) \(error.message)")
        }
        return seen
    }

    static func bytewise(_ text: Bytes) -> [Bytes] { text.indices.map { text.slice($0..<$0 + 1) } }

    static let post = "POST / HTTP/1.1\r\nHost: a\r\n"
    static let chunked = post + "Transfer-Encoding: chunked\r\n\r\n"
    static let accepted: [(String, [String])] = [
        ("GET /a?b=1 HTTP/1.1\r\nHost: a\r\n\r\n", ["GET /a?b=1 [Host: a] "]),
        ("\r\n\r\nGET / HTTP/1.0\r\n\r\n", ["GET / [] "]),
        ("GET / HTTP/1.1\nHost: [::1]:8\nX:\t 1 \nX:\n\n", ["GET / [Host: [::1]:8|X: 1|X:] "]),
        ("M-SEARCH http://a/é HTTP/1.1\r\nHost: a\r\n\r\n", ["M-SEARCH http://a/é [Host: a] "]),
        (
            "QUERY / HTTP/1.1\r\nHost: a\r\nContent-Length: 2, 2\r\n\r\nhi",
            ["QUERY / [Host: a|Content-Length: 2, 2] hi"]
        ),
        (
            chunked + "2;x=y\r\nhi\r\n00A\r\n0123\r\n6789\r\n0\r\nSum: 1\r\n\r\n",
            ["POST / [Host: a|Transfer-Encoding: chunked] hi0123\r\n6789"]
        ),
        (
            post + "Expect: 100-Continue\r\nContent-Length: 1\r\n\r\nxGET /2 HTTP/1.0\r\n\r\n",
            ["continue", "POST / [Host: a|Expect: 100-Continue|Content-Length: 1] x", "GET /2 [] "]
        ),
        (post + "Content-Length: 5\r\n\r\nabc", []),
    ]

    static let refused: [(String, String)] = [
        ("GET /\r\n\r\n", "400 the request line must read METHOD TARGET HTTP/1.1"),
        ("GET  / HTTP/1.1\r\nHost: a\r\n\r\n", "400 the request line"),
        ("GET /a b HTTP/1.1\r\nHost: a\r\n\r\n", "400 the request line"),
        ("GET / http/1.1\r\nHost: a\r\n\r\n", "400 the request line"),
        ("GET / HTTP/2.0\r\n\r\n", "505 this server speaks HTTP/1.1"),
        ("\u{16}\u{3}\u{1}", "400 this port speaks plain HTTP"),
        ("GET / HTTP/1.1\r\n\r\n", "400 the request needs one Host header"),
        ("GET / HTTP/1.1\r\nHost: a/b\r\n\r\n", "400 the request needs one Host header"),
        (post + "Host: a\r\n\r\n", "400 the request has two Host headers"),
        (post + "X: 1\r\n 2\r\n\r\n", "400 a header is folded"),
        (post + "X : 1\r\n\r\n", "400 a header must read Name: value"),
        (post + "X: 1\r2\r\n\r\n", "400 a header must read"),
        (post + "X: 1\02\r\n\r\n", "400 a header must read"),
        (
            post + "Content-Length: 1\r\nContent-Length: 2\r\n\r\n",
            "400 the request has Content-Length values that differ"
        ),
        (post + "Content-Length: +1\r\n\r\n", "400 Content-Length must be a number"),
        (post + "Content-Length:\r\n\r\n", "400 Content-Length must be a number"),
        (post + "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n", "400 the request has both"),
        (post + "Transfer-Encoding: gzip\r\n\r\n", "400 Transfer-Encoding must end with chunked"),
        (post + "Transfer-Encoding:\r\n\r\n", "400 Transfer-Encoding must end with chunked"),
        (post + "Transfer-Encoding: chunked, chunked\r\n\r\n", "400 Transfer-Encoding must end with chunked"),
        (post + "Transfer-Encoding: gzip, chunked\r\n\r\n", "501 the only transfer coding"),
        ("POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n", "400 HTTP/1.0 has no Transfer-Encoding"),
        (post + "Expect: miracles\r\n\r\n", "417 the only expectation"),
        (chunked + "0x2\r\n", "400 a chunk must start with its size"),
        (chunked + "-2\r\n", "400 a chunk must start with its size"),
        (chunked + "2\nhi\n", "400 the lines of a chunked body must end with CRLF"),
        (chunked + "2\r\nhit\r\n", "400 a chunk is longer than its size says"),
        (chunked + "0\r\nGET / HTTP/1.1\r\n", "400 a trailer must read"),
        (
            post + "Expect: 100-continue\r\nContent-Length: 1001\r\n\r\n",
            "413 the request's body is larger than the limit of 1,000 bytes; raise --max-body"
        ),
        (post + "Content-Length: 99999999999999999999\r\n\r\n", "413"),
        (chunked + "1\r\nx\r\nFFFFFFFFFFFFFFFFF\r\n", "413"),
        (chunked + "1\r\nx\r\n3E8\r\n", "413"),
    ]

    @Test(arguments: accepted.indices) func readsWholeAndByteByByte(row: Int) {
        let (text, events) = Self.accepted[row]
        #expect(Self.parse([Bytes(text)]) == events)
        #expect(Self.parse(Self.bytewise(Bytes(text))) == events)
    }

    @Test(arguments: refused.indices) func refusesWholeAndByteByByte(row: Int) {
        let (text, start) = Self.refused[row]
        let whole = Self.parse([Bytes(text)])
        #expect(whole.count == 1, "\(whole)")
        #expect(whole[0].hasPrefix(start), "\(whole)")
        #expect(Self.parse(Self.bytewise(Bytes(text))) == whole)
    }

    @Test func limitsOfTheHeadAreExact() {
        func outcome(_ rest: String) -> String { Self.parse([Bytes("GET / HTTP/1.0\r\n" + rest)]).joined() }
        func padded(to size: Int) -> String { "X: " + String(repeating: "x", count: size - 23) + "\r\n\r\n" }
        #expect(outcome(padded(to: 65536)).hasPrefix("GET"))
        #expect(outcome(padded(to: 65537)) == "431 the request's head is larger than the limit of 64 KiB")
        #expect(outcome(String(repeating: "x", count: 70000)).hasPrefix("431"))
        #expect(outcome(String(repeating: "X: 1\r\n", count: 256) + "\r\n").hasPrefix("GET"))
        #expect(
            outcome(String(repeating: "X: 1\r\n", count: 257))
                == "431 the request has more than the limit of 256 headers")
    }

    @Test func requestMutationsNeverTrapAndDoNotDependOnTheReads() {
        let samples = Self.accepted.map(\.0) + Self.accepted.map(\.0) + Self.refused.map(\.0)
        var requests = 0
        for seed in SeededRandom.seeds(3000) {
            var random = SeededRandom(seed: seed)
            let sample = random.pick(samples) + random.pick(samples)
            let text = Bytes(random.mutate(Array(sample.utf8)))
            let cuts = [0] + (0..<3).map { _ in random.int(0...text.count) }.sorted() + [text.count]
            let whole = Self.parse([text])
            #expect(Self.parse(Self.bytewise(text)) == whole, "seed \(seed)")
            #expect(Self.parse(zip(cuts, cuts.dropFirst()).map { text.slice($0..<$1) }) == whole, "seed \(seed)")
            requests += whole.count { $0.includes("] ") }
        }
        #expect(requests > 200, "the mutations must leave some requests whole")
    }
}
