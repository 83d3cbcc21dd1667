import CassetteCore
import CassetteEngine
import CassetteLive
import TestSupport
import Testing

private let first = "3f2b8c1e-9d4a-4e7b-8a55-0c6f1d2e3a4b"
private let second = "a81c5e02-77b3-4f19-b6d0-5e9f8c7a6b21"
private let third = "0d9e4f6a-1b2c-4d3e-9f80-7a6b5c4d3e2f"
private let fourth = "5c7d9e1f-2a3b-4c5d-8e6f-9a0b1c2d3e4f"
let jsonType: Headers = ["Content-Type": "application/json"]

func exchange(_ line: String, _ headers: Headers = [:], _ body: Bytes = "", gives response: HTTPResponse) throws
    -> Interaction
{
    Interaction(request: try request(line, headers, body), response: response)
}

@Suite struct EchoTests {
    @Test func anIgnoredValueIsEchoedEverywhereAndHoldsForLaterRequests() throws {
        let created = HTTPResponse.json(
            #"{"id":"\#(first)","url":"/todos/\#(first)?x=1","note":"made todo_\#(first)"}"#, status: 201,
            headers: ["Location": "/todos/\(first)"])
        let client = try CassetteFixture(
            [
                exchange("POST /todos", jsonType, #"{"id":"\#(first)"}"#, gives: created),
                exchange("GET /todos/\(first)", gives: .json(#"{"id":"\#(first)"}"#)),
                exchange("GET /todos", gives: .json(#"[{"id":"\#(first)"},{"id":"\#(third)"}]"#)),
            ], rules: rules([.ignore: "request.body.id"])
        ).client()
        let answer = try client.send("POST /todos", jsonType, #"{"id":"\#(second)"}"#)
        #expect(answer.text == created.text.replacing(first, with: second))
        #expect(answer.headers["Location"] == "/todos/\(second)")
        #expect(client.failure("GET /todos/\(fourth)").includes("No recording"))
        #expect(try client.send("GET /todos/\(second)")["id"] == second)
        #expect(try client.send("GET /todos").text == #"[{"id":"\#(second)"},{"id":"\#(third)"}]"#)
    }

    @Test func aLinkChoosesAmongRecordingsThatARuleMakesEqual() throws {
        let client = try CassetteFixture(
            [first, second].map { try exchange("POST /todos", jsonType, #"{"id":"\#($0)"}"#, gives: .json("{}")) }
                + [
                    exchange("GET /todos/\(first)", gives: .json("[1]")),
                    exchange("GET /todos/\(second)", gives: .json("[2]")),
                ],
            rules: rules([.ignore: "request ~ uuid"])
        ).client()
        for id in [third, fourth] { try client.send("POST /todos", jsonType, #"{"id":"\#(id)"}"#) }
        #expect(try [fourth, third, third].map { try client.send("GET /todos/\($0)").text } == ["[2]", "[1]", "[1]"])
    }

    @Test func aShortValueIsEchoedOnlyUnderItsOwnName() throws {
        let recorded = #"{"seq":1,"count":1,"items":[{"seq":1}],"type":"application/json","env":"production"}"#
        let client = try CassetteFixture(
            [
                exchange(
                    "POST /a", ["Accept": "application/json", "X-Stage": "production"], #"{"seq":1}"#,
                    gives: .json(recorded))
            ],
            rules: rules([.ignore: "request.body.seq", .ignore: "request.header.*"])
        ).client()
        let answer = try client.send("POST /a", ["Accept": "text/x-other", "X-Stage": "staging"], #"{"seq":2}"#)
        #expect(answer.text == recorded.replacing(#"{"seq":1,"#, with: #"{"seq":2,"#))
    }

    @Test func anEchoedValueStaysText() throws {
        let page = HTTPResponse(
            status: 302,
            headers: [
                "Content-Type": "text/html", "Location": "/next?tag=\(first)", "Set-Cookie": "tag=\(first); Path=/",
            ],
            body: Body("<p>\(first)</p>"))
        let client = try CassetteFixture(
            [exchange("GET /a?tag=\(first)", gives: page), exchange("GET /b", gives: .json(#"{"tag":"\#(first)"}"#))],
            rules: rules([.ignore: "request.query.tag"])
        ).client()
        let answer = try client.send("GET /a?tag=%3Cb%3E%22%26x%3B%0D%0AX:1")
        #expect(answer.text == "<p>&lt;b&gt;&quot;&amp;x;\r\nX:1</p>")
        #expect(answer.headers["Location"] == "/next?tag=%3Cb%3E%22%26x%3B%0D%0AX%3A1")
        #expect(answer.headers["Set-Cookie"] == "tag=<b>\"&x%3B%0D%0AX:1; Path=/")
        #expect(try client.send("GET /b")["tag"] == "<b>\"&x;\r\nX:1")
    }

    @Test func headersTheOriginAndTheClientsOwnSecretAreEchoed() throws {
        let headers: Headers = ["X-Request-Id": first, "Access-Control-Allow-Origin": "http://localhost:3000"]
        let client = try CassetteFixture([
            exchange(
                "GET /a", ["X-Request-Id": first, "Origin": "http://localhost:3000", "X-Api-Key": "REDACTED_KEY"],
                gives: .json(#"{"key":"REDACTED_KEY"}"#, headers: headers))
        ]).client()
        let answer = try client.send(
            "GET /a", ["X-Request-Id": second, "Origin": "http://localhost:4000", "X-Api-Key": "k3y-0123456789"])
        #expect(answer.headers["X-Request-Id"] == second)
        #expect(answer.headers["Access-Control-Allow-Origin"] == "http://localhost:4000")
        #expect(answer["key"] == "k3y-0123456789")
    }

    @Test func jsonRPCIDsNeedNoRule() throws {
        func call(_ id: String, _ method: String) -> String { #"{"jsonrpc":"2.0","id":\#(id),"method":"\#(method)"}"# }
        let batch = #"[{"jsonrpc":"2.0","id":2,"result":{"id":1}},{"jsonrpc":"2.0","id":1,"result":2}]"#
        let client = try CassetteFixture([
            exchange("POST /rpc", jsonType, "[\(call("1", "a")),\(call("2", "b"))]", gives: .json(batch))
        ]).client()
        #expect(
            client.failure("POST /rpc", jsonType, "[\(call("2", "a")),\(call("3", "c"))]").includes(
                "POST https://api.example.com/rpc#a,c"))
        #expect(
            client.failure("POST /rpc", jsonType, #"[{"jsonrpc":"2.0","method":"a"},\#(call("3", "b"))]"#).includes(
                "No recording"))
        let answer = try client.send("POST /rpc", jsonType, "[\(call("2", "a")),\(call("\"7\"", "b"))]")
        #expect(answer.text == #"[{"jsonrpc":"2.0","id":"7","result":{"id":1}},{"jsonrpc":"2.0","id":2,"result":2}]"#)
    }

    @Test func anOAuthFlowNeedsNoRuleAndChecksItsVerifier() throws {
        func token(nonce: String) -> String {
            "eyJhbGciOiJub25lIn0.\(Bytes(#"{"nonce":"\#(nonce)"}"#).base64URLEncoded).REDACTED_ID_TOKEN"
        }
        let form: Headers = ["Content-Type": "application/x-www-form-urlencoded"]
        let client = try CassetteFixture([
            exchange(
                "GET /authorize?response_type=code&state=xyz&nonce=\(first)&code_challenge=old",
                gives: HTTPResponse(status: 302, headers: ["Location": "app://done?code=REDACTED_CODE&state=xyz"])),
            exchange(
                "POST /token", form, "code=REDACTED_CODE&code_verifier=REDACTED_VERIFIER",
                gives: .json(#"{"id_token":"\#(token(nonce: first))"}"#)),
        ]).client()
        // The verifier and its challenge are the example of RFC 7636, appendix B.
        let challenge = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
        #expect(
            client.failure("GET /authorize?response_type=code&nonce=1&code_challenge=\(challenge)").includes(
                "request.query.state"))
        let redirect = try client.send(
            "GET /authorize?response_type=code&state=a%20b&nonce=\(second)&code_challenge=\(challenge)")
        #expect(redirect.headers["Location"] == "app://done?code=REDACTED_CODE&state=a%20b")
        #expect(
            client.failure("POST /token", form, "code=REDACTED_CODE&code_verifier=other").includes(
                "does not belong to a code_challenge"))
        let answer = try client.send(
            "POST /token", form, "code=REDACTED_CODE&code_verifier=dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk")
        #expect(answer["id_token"] == token(nonce: second))
    }

    @Test(arguments: [Mode.record, .refresh])
    func aRewriteKeepsTheEchoOfTheRequestThatItKeeps(mode: Mode) throws {
        let fixture = try CassetteFixture([], rules: rules([.ignore: "request.query.tag"]))
        func api(_ price: Int) -> FakeAPI {
            FakeAPI { .json(#"{"tag":"\#($0.url.query?.string.dropFirst(4) ?? "")","price":\#(price)}"#) }
        }
        try fixture.run(.record, api(1)) { try $0.send("GET /a?tag=\(first)") }
        let before = fixture.text
        try fixture.run(mode, api(2)) { try $0.send("GET /a?tag=\(second)") }
        #expect(fixture.newLines(since: before) == [#""price": 2"#])
        #expect(try fixture.client().send("GET /a?tag=\(third)")["tag"] == third)
    }

    @Test(arguments: [
        ("Content-MD5", "XUFAKrxLKna5cZ2REBfFkg==", "fXkwN6B2AYZXSwKC8vQ15w=="),
        ("x-amz-checksum-crc32", "NhCmhg==", "OncRQw=="),
        ("x-amz-crc32", "907060870", "980881731"),
        ("x-goog-hash", "crc32c=mnG7TA==", "crc32c=MaqBTg=="),
        ("x-amz-checksum-sha1", "qvTGHdzF6KLavt4PO0gs2a6pQ00=", "fCEUM/AgcVl3Qeb/Wo6jR4mrv0M="),
        (
            "Content-Digest", "sha-256=:LPJNul+wow4m6DsqxbninhsWHlwfp0JecwQzYpOLmCQ=:",
            "sha-256=:SG6kYiTRu0+2gPNPfJrZao8k7Ii+c+qOWmxlJg6cuKc=:"
        ),
    ])
    func aChecksumFollowsItsBody(name: String, ofHello: String, ofWorld: String) {
        var response = HTTPResponse(
            status: 200, headers: Headers([Header(name, ofHello), Header("Repr-Digest", "sha-512=:AA==:")]),
            body: Body("hello"))
        response.replaceBody(with: Body("world"))
        #expect(response.headers.all == [Header(name, ofWorld)])
    }

    @Test func theDigestsAgreeWithOtherImplementations() throws {
        #expect(Digest.crc64nvme.of("123456789") == Bytes([0xAE, 0x8B, 0x14, 0x86, 0x0A, 0x79, 0x98, 0x88]))
        let folder = try Folder()
        var random = SeededRandom(seed: 1)
        for size in [0, 55, 56, 64, 1000] {
            let bytes = Bytes(random.bytes(size))
            for (digest, name) in [(Digest.md5, "md5"), (.sha1, "sha1"), (.sha256, "sha256")] {
                #expect(
                    try Child.run(["openssl", "dgst", "-" + name, "-binary", folder.write("in", bytes)]).bytes
                        == digest.of(bytes))
            }
        }
    }

    @Test func linkedIDsFindTheirCassettesFromSeveralThreads() throws {
        let folder = try Folder()
        let type: Headers = ["Content-Type": "application/json"]
        let paths = try (0..<3).map { number in
            let interactions = [
                try exchange("POST /t\(number)", type, #"{"id":"recorded-id-1"}"#, gives: .json("{}")),
                try exchange("GET /t\(number)/recorded-id-1", gives: .json("{}")),
            ]
            let path = folder["\(number).json"]
            try CassetteFile.overwrite(
                path, with: Cassette(rules: rules([.ignore: "request.body.id"]), interactions: interactions))
            return path
        }
        let engine = try Engine(paths: paths, options: RunOptions())
        for number in 0..<3 { try Client(engine).send("POST /t\(number)", type, "{\"id\":\"current-id-\(number)\"}") }

        let finishedCount = Locked(0)
        for _ in 0..<4 {
            try startThread {
                for round in 0..<600 { _ = Client(engine).failure("GET /t\(round % 3)/current-id-\(round % 3)") }
                finishedCount.signal { $0 += 1 }
            }
        }
        finishedCount.wait { $0 == 4 }

        #expect(engine.misses.count == 0)
        #expect(engine.cassettes.unplayed == [])
    }
}
