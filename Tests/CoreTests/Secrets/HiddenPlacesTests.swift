import CassetteCore
import CassetteEngine
import TestSupport
import Testing

private let secret = "Qv7mKx29LpZt4Rw8Nc3b"

/// Secrets in places that are easy to miss are hidden, stay hidden, and leave a cassette that works.
@Suite struct HiddenPlacesTests {
    func response(_ type: String, _ body: String) -> HTTPResponse {
        HTTPResponse(
            status: 200, headers: ["Content-Type": type], body: Body(Bytes(body.replacing("S!", with: secret))))
    }

    /// The response as it is stored when its request has the secret as an API key.
    func stored(_ response: HTTPResponse, rules: Rules = Rules()) throws -> Bytes? {
        let live = try exchange("GET /a", ["X-Api-Key": secret], gives: response)
        return Redaction(of: [live], rules: rules).interactions[0].response?.body.bytes
    }

    @Test(
        arguments: [
            ("application/json", #"{"v":"https://h/d/S!?t=1"}"#, #"{"v":"https://h/d/S!?t=2"}"#),
            ("application/json", #"{"v":"S!, once"}"#, #"{"v":"now S! twice"}"#),
            ("application/json", #"{"v":"S!"}"#, #"{"v":["S!"]}"#),
            ("application/json", #"{"S!":1}"#, #"{"S!":2}"#),
            ("application/json", #"{"v":"\#(Bytes("hello " + secret).base64Encoded)"}"#, ""),
            ("text/plain", "id 1\nv S!", "id 2\nv S!"),
            ("text/xml", "<r><v>S!</v></r>", "<r><v>S!</v><v>z</v></r>"),
            ("text/xml", "<r><v>S!</v><v>z</v></r>", "<r><v>S!</v></r>"),
            ("text/event-stream", "data: {\"d\":\"Qv7mKx29L\"}\n\ndata: {\"d\":\"pZt4Rw8Nc3b\"}\n\n", ""),
        ], [true, false])
    func aRedactionSurvivesAChangeAroundIt(sample: (type: String, old: String, live: String), isRefresh: Bool) throws {
        var old = response(sample.type, sample.old)
        old.body = Body(try #require(try stored(old)))
        let fixture = try CassetteFixture([exchange("GET /a", gives: old)])
        let api = FakeAPI(["/a": response(sample.type, sample.live.isEmpty ? sample.old : sample.live)])
        let said =
            try isRefresh
            ? fixture.refresh(api).text : fixture.run(.record, api) { try $0.send("GET /a") }.notes.joined()
        #expect(!(fixture.text + said).includes("Rw8Nc3b"))
        #expect(!(fixture.text + said).includes(Bytes("hello " + secret).base64Encoded.string))
    }

    @Test(arguments: [
        ("text/plain", "Server=x;Password=a$S!;Db=1"), ("text/plain", "Driver={x};Pwd={S!};Db=1"),
        ("text/plain", "[default]\naws_secret_access_key = S!\n"), ("application/yaml", "password: S!\n"),
        ("text/xml", "<member><name>password</name><value><string>S!</string></value></member>"),
        ("application/json", #"[{"key":"password","value":{"stringValue":"S!"}}]"#),
        ("application/json", #"[{"name":"password","values":["S!"]}]"#),
        ("application/json", #"{"password":{"first":"S!"}}"#),
        ("text/html", #"<input type="password" name="p1" value="S!">"#),
    ])
    func aNamedSecretIsFoundAndItsRequestReplays(type: String, text: String) throws {
        let body = response(type, text).body.bytes
        let fixture = try CassetteFixture()
        try fixture.run(.record, FakeAPI { _ in .json("{}") }) { try $0.send("POST /a", ["Content-Type": type], body) }
        #expect(!fixture.text.includes(secret))
        #expect(try fixture.client().failure("POST /a", ["Content-Type": type], body) == "answered")
    }

    @Test(arguments: [
        ("cb=/x?access_token=S!", "&delete=true"), ("password=S!", "\nrole=admin"), ("a=1;password=S!", ";admin=1"),
    ])
    func aPlaceholderDoesNotStandForFurtherFields(recorded: String, further: String) throws {
        let type: Headers = ["Content-Type": "text/plain"]
        let fixture = try CassetteFixture([
            exchange("POST /a", type, Bytes(recorded.replacing("S!", with: "REDACTED_A")), gives: .json("{}"))
        ])
        #expect(try fixture.client().failure("POST /a", type, Bytes(recorded)) == "answered")
        #expect(try fixture.client().failure("POST /a", type, Bytes(recorded + further)).includes("request.body"))
    }

    @Test(arguments: [Mode.replay, .learn, .recordMissing, .check, .refresh])
    func aSecretInAKeyFindsItsRecording(mode: Mode) throws {
        let fixture = try CassetteFixture()
        let body: Bytes = "{\"\(secret)\":1}"
        let api = FakeAPI { _ in .json("{}") }
        try fixture.run(.record, api) { try $0.send("GET /a", ["X-Api-Key": secret], body) }
        let before = fixture.text

        let report = try fixture.run(mode, api) { try $0.send("GET /a", ["X-Api-Key": secret], body) }

        #expect(report.problems == [])
        #expect(fixture.text == before)
        #expect(api.requests.map(\.body.bytes) == (mode == .check || mode == .refresh ? [body, body] : [body]))
    }

    @Test(arguments: ["/a", "/b"]) func aNumberedSecretInAKeyFindsItsRecording(secondPath: String) throws {
        let fixture = try CassetteFixture()
        let other = "tk_55zz11ddRw07KnYq"
        try fixture.run(.record, FakeAPI { _ in .json("{}") }) {
            try $0.send("POST /a", ["X-Api-Key": secret], "{\"\(secret)\":1}")
            try $0.send("POST \(secondPath)", ["X-Api-Key": other], "{\"\(other)\":2}")
        }
        #expect(fixture.text.includes("\"REDACTED_X_API_KEY_2\": 2"))

        let client = try fixture.client()
        #expect(client.failure("POST \(secondPath)", ["X-Api-Key": secret], "{\"\(other)\":2}") != "answered")
        #expect(client.failure("POST \(secondPath)", ["X-Api-Key": other], "{\"\(other)\":2}") == "answered")
    }

    @Test func aNamedSecretInAKeyFindsItsRecording() throws {
        let fixture = try CassetteFixture()
        let named = NamedSecrets(environment: ["CASSETTE_SECRET_DEVICE": secret])
        let body: Bytes = "{\"\(secret)\":1}"
        try fixture.run(.record, FakeAPI { _ in .json("{}") }) {
            $0.secrets = named
        } flow: {
            try $0.send("POST /a", [:], body)
        }
        #expect(fixture.text.includes("\"REDACTED_DEVICE\": 1"))

        let client = try fixture.client { $0.secrets = named }
        #expect(client.failure("POST /a", [:], "{\"tk_55zz11ddRw07KnYq\":1}") != "answered")
        #expect(client.failure("POST /a", [:], body) == "answered")
    }

    @Test(arguments: ["code=%2Fx%2FS!%2F", "code=a1-S!-b"])
    func aPlaceholderDoesNotMakeTheValueAroundItSecret(template: String) throws {
        let headers: Headers = ["Content-Type": "application/x-www-form-urlencoded"]
        let live = try ["Ab3dEf7h", "Zy9xWv8u"].map {
            let body = Bytes("client_secret=\($0)&" + template.replacing("S!", with: $0))
            return try exchange("POST /a", headers, body, gives: .json("{}"))
        }
        let stored = Redaction(of: live, rules: Rules()).interactions
        #expect(
            stored[1].request.body.bytes.hasSuffix(Bytes(template.replacing("S!", with: "REDACTED_CLIENT_SECRET_2"))))
        #expect(Redaction(of: stored, rules: Rules()).interactions == stored)
    }

    @Test func learningOnAllCoresNumbersTheSecretsInTheirOrder() throws {
        let interactions = try (0..<1200).map { number in
            try exchange("GET /\(number)", gives: .json("{\"token\":\"\(secret)\(1000 + number % 700)\"}"))
        }
        let tokens = Redaction(of: interactions, rules: Rules()).interactions.map { $0.response?["token"] }
        #expect(tokens == (0..<1200).map { $0 % 700 == 0 ? "REDACTED_TOKEN" : "REDACTED_TOKEN_\($0 % 700 + 1)" })
    }

    @Test func aSecretThatADamagedBodySpreadsOverSeveralValuesIsReplacedAtItsLength() throws {
        // A list of three: a string whose length is two bytes short, and those two bytes as numbers.
        let body = Bytes([0x93, 0xA9] + "tk_91aa77bc".utf8)
        let answer = HTTPResponse(status: 200, headers: ["Content-Type": "application/msgpack"], body: Body(body))
        let live = try exchange("GET /a", ["X-Api-Key": "tk_91aa77bc"], gives: answer)
        let redaction = Redaction(of: [live], rules: Rules())
        #expect(redaction.interactions[0].response?.body.bytes == Bytes([0x93, 0xA9] + "REDACTED_X_".utf8))
        #expect(redaction.warnings.count == 1)
        #expect(throws: CassetteError.self) {
            try redaction.secrets.check(Cassette(interactions: [live]), for: "c.json")
        }
    }

    @Test func textThatReadsAsAProtobufMessageIsStillSearched() throws {
        let token = "b0" + String(repeating: secret, count: 3).prefix(48)
        let body = Bytes([0x0A, 50] + token.utf8)
        let answer = HTTPResponse(status: 200, headers: ["Content-Type": "application/x-protobuf"], body: Body(body))
        let live = try exchange("GET /a", ["X-Api-Key": token], gives: answer)
        #expect(Redaction(of: [live], rules: Rules()).interactions[0].response?.text == "\n\u{12}REDACTED_X_API_KEY")
    }

    @Test func whatStandsAroundASecretInXMLKeepsItsReferences() throws {
        let clean = try stored(response("text/xml", "<r>Jos&#233; &co; S! &#233;</r>"))
        #expect(clean == "<r>Jos&#233; &co; REDACTED_X_API_KEY &#233;</r>")
    }

    @Test func binaryValuesKeepTheirLengths() throws {
        let cbor = Bytes([0xA1, 0x61, 0x61, 0x74] + secret.utf8)
        #expect(
            try stored(HTTPResponse(status: 200, headers: ["Content-Type": "application/bson"], body: Body(cbor)))?
                .count == cbor.count)
        let time = HTTPResponse(
            status: 200, headers: ["Content-Type": "application/msgpack"],
            body: Body(Bytes([0x81, 0xA1, 0x61, 0xD6, 0xFF, 1, 2, 3, 4])))
        #expect(
            try stored(time, rules: rules([.redact: "response.body.a"]))
                == Bytes([0x81, 0xA1, 0x61, 0xD6, 0xFF, 0, 0, 0, 0]))
    }
}
