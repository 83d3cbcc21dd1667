import CassetteCore
import CassetteEngine
import TestSupport
import Testing

@Suite struct MatchingTests {
    func fixture(_ pairs: (HTTPRequest, String)..., rules: Rules = Rules()) throws -> CassetteFixture {
        try CassetteFixture(pairs.map { Interaction(request: $0, response: .json($1)) }, rules: rules)
    }

    @Test(arguments: [
        ("/a?size=5&page=2", "/a?page=2&size=5", true), ("/a?t=1&t=2", "/a?t=2&t=1", false),
        ("/a?q=a%20b", "/a?q=a+b", true),
        ("/caf%C3%A9", "/caf%c3%a9", true), ("/café", "/caf%C3%A9", true), ("/a%2Fb", "/a/b", false),
        ("/a", "/a/", false),
        ("https://API.example.com:443", "https://api.example.com/", true), ("https://a.test/", "http://a.test/", false),
        ("https://a.test/", "https://a.test:8443/", false), ("http://127.0.0.1:1/a", "http://127.0.0.1:2/a", true),
        ("/a?k=REDACTED_K", "/a?k=anything", true), ("/a?k=REDACTED_K", "/a?k=", true),
        ("/a?k=REDACTED_K", "/a", false),
        ("/a?k=REDACTED_K", "/a?k=REDACTED_K_2", false), ("/u/REDACTED_K/a", "/u/7/a", true),
        ("/u/REDACTED_K", "/u/7/a", false),
        ("/a?cb=x-REDACTED_K-y", "/a?cb=x-1-y", true), ("/a?cb=x-REDACTED_K-y", "/a?cb=z-1-y", false),
        ("/f?X-Amz-Date=1&X-Amz-Signature=REDACTED_S", "/f?X-Amz-Date=2&X-Amz-Signature=ab", true),
        ("/f?Expires=1", "/f?Expires=2", false),
        ("/f?X_Amz_Date=1&X-Amz-Signature=REDACTED_S", "/f?X_Amz_Date=2&X-Amz-Signature=ab", false),
    ])
    func urlsMatchByMeaning(recorded: String, asked: String, matches: Bool) throws {
        #expect(try (fixture((request(recorded), "{}")).client().failure(asked) == "answered") == matches)
    }

    static func multipart(_ boundary: String, _ title: String) -> String {
        "--\(boundary)\r\nContent-Disposition: form-data; name=\"title\"\r\n\r\n\(title)\r\n--\(boundary)--\r\n"
    }

    @Test(arguments: [
        (#"{"a":1.5,"b":[1,2]}"#, #"{ "b":[1,2], "a":1.500 }"#, true),
        (#"{"a":1.5,"b":[1,2]}"#, #"{"a":1.5,"b":[2,1]}"#, false),
        (#"{"a":1.5}"#, #"{"a":"1.5"}"#, false), (#"{"a":100}"#, #"{"a":1e2}"#, true),
        (#"{"a":"\u00e9"}"#, #"{"a":"é"}"#, true),
        (#"{"a":true}"#, #"{"a":"true"}"#, false), (#"{"a":{}}"#, #"{"a":[]}"#, false), (#"{"a":null}"#, "{}", false),
        (#"{"a":12345678901234567890123}"#, #"{"a":12345678901234567890124}"#, false),
        (#"{"p":"REDACTED_P"}"#, #"{"p":"x"}"#, true),
        ("a=1&b=x+y", "b=x%20y&a=1", true), ("a=1", "a=2", false), ("some text", "some text.", false), ("", "a", false),
        ("<a><p>REDACTED_P</p></a>", "<a><p>x</p></a>", true), ("<a><b/></a>", "<a><c/></a>", false),
        (multipart("AAA", "kiwi"), multipart("BBBB", "kiwi"), true),
        (multipart("AAA", "kiwi"), multipart("BBBB", "plum"), false),
    ])
    func bodiesMatchByMeaning(recorded: String, asked: String, matches: Bool) throws {
        let client = try fixture((request("POST /a", [:], Bytes(recorded)), "{}")).client()
        #expect((client.failure("POST /a", [:], Bytes(asked)) == "answered") == matches)
    }

    @Test(arguments: ["", "\r\n--@", "\r\n--@\r\n"])
    func aFormThatIsNotClosedHidesItsSecretsAndMatchesOnlyItsLike(end: String) throws {
        func send(boundary: String, end: String, by client: Client) -> String {
            let form = "--@\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\nswordfish" + end
            let headers: Headers = ["Content-Type": "multipart/form-data; boundary=" + boundary]
            return client.failure("POST /a", headers, Bytes(form.replacing("@", with: boundary)))
        }
        let fixture = try CassetteFixture()
        try fixture.run(.record, FakeAPI { _ in .json("{}") }) { _ = send(boundary: "AAA", end: end, by: $0) }
        #expect(fixture.text.includes("REDACTED_PASSWORD") && !fixture.text.includes("swordfish"))
        #expect(try send(boundary: "BBBB", end: end, by: fixture.client()) == "answered")
        #expect(try send(boundary: "AAA", end: "\r\n--@--", by: fixture.client()).includes("@unclosed"))
    }

    @Test func bytesThatLookLikeAFormMatchExactly() throws {
        let headers: Headers = ["Content-Type": "application/x-www-form-urlencoded"]
        let client = try fixture((request("POST /a", headers, Bytes([0xFF, 0x3D, 0, 0x26, 0xFE])), "{}")).client()
        #expect(client.failure("POST /a", headers, Bytes([0xFE, 0x3D, 0, 0x26, 0xFF])) != "answered")
        #expect(client.failure("POST /a", headers, Bytes([0xFF, 0x3D, 0, 0x26, 0xFE])) == "answered")
    }

    @Test func equalRequestsAreAnsweredInOrderAndOnlySafeOnesRepeat() throws {
        let client = try fixture(
            (request("/job", ["X-Request-Id": "1"]), "1"), (request("/job", ["X-Request-Id": "2"]), "2"),
            (request("/job"), "3"),
            (request("POST /pay"), "4")
        ).client()
        #expect(try (0..<4).map { _ in try client.send("/job", ["X-Request-Id": "2"]).text } == ["1", "2", "3", "3"])
        #expect(client.engine.cassettes.unplayed == ["POST https://api.example.com/pay"])
        try client.send("POST /pay")
        #expect(client.failure("POST /pay").includes("recorded 1, asked 2"))
        #expect(client.failure("POST /pay").includes("recorded 1, asked 3"))
        client.engine.reset()
        #expect(try client.send("/job").text == "1")
    }

    @Test(arguments: [("always", "POST /a", true), ("never", "GET /a", false)])
    func theRepeatRuleDecides(rule: String, line: String, repeats: Bool) throws {
        let client = try fixture((request(line), "1"), rules: rules([.repeat: rule])).client()
        try client.send(line)
        #expect((client.failure(line) == "answered") == repeats)
    }

    @Test func headersChooseAmongRecordings() throws {
        let client = try fixture(
            (request("/a", ["Accept-Language": "en"]), "1"), (request("/a", ["Accept-Language": "fr"]), "2"),
            (request("/me", ["Authorization": "Bearer REDACTED_T"]), "3"),
            (request("/me", ["Authorization": "Bearer REDACTED_T_2"]), "4"),
            (request("/r", ["Range": "bytes=0-1"]), "5"), (request("/t", ["X-Tenant": "a"]), "6"),
            (request("http://localhost:1/p"), "7"), (request("http://localhost:2/p"), "8"),
            rules: rules([.watch: "request.header.x-tenant"])
        ).client()
        #expect(try client.send("/a", ["accept-language": "fr"]).text == "2")
        #expect(client.failure("/a", ["Accept-Language": "de"]).includes(#"recorded "en", asked "de""#))
        #expect(try client.send("/me", ["Authorization": "Bearer REDACTED_T_2"]).text == "4")
        #expect(try client.send("http://localhost:2/p").text == "8")
        #expect(
            client.failure("/r", ["Range": "bytes=2-3"]).includes(
                #"request.header.range: recorded "bytes=0-1", asked "bytes=2-3""#))
        #expect(client.failure("/t", ["X-Tenant": "b"]).includes("request.header.x-tenant"))
    }

    @Test func a304AnswersOnlyAConditionalRequest() throws {
        let conditional = try request("/a", ["If-None-Match": "\"v3\""])
        let client = try CassetteFixture([Interaction(request: conditional, response: HTTPResponse(status: 304))])
            .client()
        #expect(client.failure("/a").includes("answers only a conditional request"))
        #expect(try client.send("/a", conditional.headers).status == 304)
    }

    @Test func aMissNamesTheCassetteTheFieldAndTheNextStep() throws {
        let fixture = try fixture((request("/other"), "0"), (request("POST /cart", [:], #"{"sku":4,"qty":2}"#), "1"))
        let expected = """
            No recording answers POST https://api.example.com/cart
              cassette: \(fixture.path)
              nearest: POST https://api.example.com/cart
                request.body.qty: recorded 2, asked 3
              next: if that field changes on every run, add --ignore request.body.qty. Otherwise run cassette record \(fixture.path) --missing
            """
        #expect(try fixture.client().failure("POST /cart", [:], #"{"sku":4,"qty":3}"#) == expected)
    }

    @Test(arguments: [
        ("POST /a", #"{"nonce":"n1","sku":4}"#, "POST /a", #"{"nonce":"n2","sku":4}"#, "request.body.nonce"),
        ("GET /users/17/posts", "", "GET /users/42/posts", "", "GET /users/*/posts request.path[1]"),
        ("GET /a?ts=1", "", "GET /a", "", "request.query.ts"),
    ])
    func theRuleThatAMissPrintsMakesItMatch(
        recorded: String, body: String, asked: String, askedBody: String, rule: String
    ) throws {
        let fixture = try fixture((request(recorded, [:], Bytes(body)), "1"))
        #expect(
            try fixture.client { $0.advice = .test }.failure(asked, [:], Bytes(askedBody)).includes(
                "rules: [.ignore(\"\(rule)\")]"))
        #expect(
            try fixture.client { $0.rules = try rules([.ignore: rule]) }.send(asked, [:], Bytes(askedBody)).text == "1")
    }

    @Test func graphQLOperationsOnOneURLGetTheirOwnAnswers() throws {
        func body(_ name: String, _ id: Int) -> Bytes {
            #"{"query":"query \#(name)($id: ID) { a }","variables":{"id":\#(id)}}"#
        }
        let client = try fixture(
            (request("POST /gql", [:], body("User", 1)), "1"), (request("POST /gql", [:], body("Cart", 2)), "2")
        ).client()
        let miss = client.failure("POST /gql", [:], body("Cart", 1))
        #expect(
            miss.includes(
                "nearest: POST https://api.example.com/gql#Cart\n    request.body.variables.id: recorded 2, asked 1\n"
            ))
        #expect(try client.send("POST /gql", [:], body("Cart", 2)).text == "2")
        #expect(try client.send("POST /gql", [:], body("User", 1)).text == "1")
    }

    @Test func recordedTextCannotSendControlCodesToTheTerminal() throws {
        let client = try fixture((request("POST /a", [:], #"{"a\u001b[2J":"\u009b\u202e"}"#), "1")).client()
        let miss = client.failure("POST /a", [:], "{}")
        #expect(miss.includes(#"request.body["a\u001b[2J"]: recorded "\u009b\u202e""#))
    }

    @Test func blockedRequestsFailAndPassedOnesGoLiveWithoutBeingStored() throws {
        let fixture = try CassetteFixture([], rules: rules([.block: "*.crash.test", .passThrough: "/live"]))
        let api = FakeAPI(["/live": .json("1"), "/kept": .json("2")])
        let report = try fixture.run(.record, api) {
            #expect($0.failure("https://in.crash.test/") == "offline")
            #expect(try $0.send("/live").text == "1")
            try $0.send("/kept")
        }
        #expect(report.missCount == 0)
        #expect(api.lines == ["GET /live", "GET /kept"])
        #expect(fixture.interactions.map(\.request.url.path) == ["/kept"])
    }

    @Test(arguments: [
        ("idempotency_key", true), ("IdempotencyKey", true), ("idempotence_key", true), ("IDEMPOTENCY_TOKEN", true),
        ("idempotency_mode", false),
    ])
    func anIdempotencyKeyMayBeNewInAnySpelling(name: String, matches: Bool) throws {
        let client = try fixture((request("POST /a", [:], "{\"\(name)\":\"one\"}"), "{}")).client()
        #expect((client.failure("POST /a", [:], "{\"\(name)\":\"two\"}") == "answered") == matches)
    }
}
