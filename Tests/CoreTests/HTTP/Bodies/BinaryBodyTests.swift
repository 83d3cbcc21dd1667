import CassetteCore
import CassetteEngine
import TestSupport
import Testing

@Suite struct BinaryBodyTests {
    func response(_ bytes: Bytes, _ type: String = "application/x-protobuf") -> HTTPResponse {
        HTTPResponse(status: 200, headers: BodyFormat.type(type), body: Body(bytes))
    }

    func call(status: Int) -> HTTPResponse {
        response(BodyFormat.frame(Array("grpc-status: \(status)\r\n".utf8), flags: 128), "application/grpc-web")
    }

    @Test(
        arguments: [
            ([8, 1], [9, 1, 0, 0, 0, 0, 0, 0, 0], ["breaking retyped response.body.1"]),
            ([8, 1], [10, 1, 119], ["breaking retyped response.body.1"]),
            ([8, 1, 16, 2], [8, 1], ["values removed response.body.2"]),
            ([8, 1], [], ["values removed response.body.1"]),
            ([8, 1], [8, 1, 8, 2], ["values added response.body.1[1]"]), ([8, 1, 16, 2], [16, 2, 8, 1], []),
        ] as [([UInt8], [UInt8], [String])])
    func protobufDriftAllowsForDefaultValues(old: [UInt8], new: [UInt8], expected: [String]) throws {
        #expect(try response(Bytes(old)).drift(to: response(Bytes(new))) == expected)
    }

    @Test func aTextThatIsGoneFromManyMessagesIsBreaking() throws {
        func list(_ fields: [Int]) -> HTTPResponse {
            response(
                Bytes(
                    Document.fields((0..<6).map { index in (1, .fields(fields.map { ($0, .text("w\($0)\(index)")) })) })
                        .protobuf))
        }
        #expect(try list([1, 2]).drift(to: list([1])) == ["breaking removed response.body.1[*].2"])
    }

    @Test(arguments: [(12, true), (5, true), (14, false), (16, false)])
    func aGRPCErrorIsBreakingUnlessItMeansAnOutage(status: Int, isBreaking: Bool) throws {
        let fixture = try CassetteFixture([exchange("GET /a", gives: call(status: 0))])
        let text = try fixture.refresh(FakeAPI(["/a": call(status: status)])).text
        #expect(text.includes("grpc-status \(status)"))
        #expect(text.includes("1 unverified") == !isBreaking)
    }

    @Test func theErrorThatEndsAConnectStreamIsBreaking() throws {
        func end(_ json: String) -> HTTPResponse {
            response(BodyFormat.frame(Array(json.utf8), flags: 2), "application/connect+proto")
        }
        #expect(
            try end("{}").drift(to: end(#"{"error":{"code":"unimplemented"}}"#)) == ["breaking changed response.status"]
        )
    }

    @Test func messagePackHasTheSeveritiesOfJSON() throws {
        let old = response(Bytes([0x81, 0xA1, 0x61, 0xCD, 1, 0]), "application/msgpack")
        #expect(try old.drift(to: response(Bytes([0x81, 0xA1, 0x61, 0xD1, 1, 0]), "application/msgpack")).isEmpty)
        #expect(
            try old.drift(to: response(Bytes([0x81, 0xA1, 0x61, 0xA0]), "application/msgpack")) == [
                "breaking retyped response.body.a"
            ])
    }

    @Test func aSecretInUnknownBytesKeepsItsLengthAndStillLinks() throws {
        let token = "tk_91aa77bc91aa77bc91aa77bc91aa"
        let api = FakeAPI([
            "/login": response("\u{1}\u{0}\(token)\u{2}", "application/octet-stream"), "/me": .json("{}"),
        ])
        func flow(_ client: Client) throws {
            let bytes = try client.send("POST /login").body.bytes
            #expect(bytes.count == token.count + 3)
            try client.send("GET /me", ["Authorization": "Bearer \(bytes.slice(2..<2 + token.count))"])
        }
        let fixture = try CassetteFixture()
        #expect(try fixture.run(.record, api, flow: flow).notes.joined().includes("text of the same length"))
        #expect(fixture.interactions[0].response?.body.bytes.find(Bytes(token)) == nil)
        try fixture.run(.replay, flow: flow)
    }

    @Test(arguments: ["application/x-protobuf", "application/msgpack", "application/grpc"])
    func aBodyThatDoesNotParseIsKeptWithAWarning(type: String) throws {
        let fixture = try CassetteFixture()
        let report = try fixture.run(.record, FakeAPI(["/a": response(Bytes([0xDA, 9, 1]), type)])) {
            try $0.send("GET /a")
        }
        #expect(report.notes.joined().includes("not scanned for secrets"))
        #expect(fixture.interactions[0].response?.body.bytes == Bytes([0xDA, 9, 1]))
    }

    @Test func aFileThatIsNoDescriptorSetIsRefused() throws {
        let folder = try Folder()
        let path = try folder.write("api.proto", "syntax = \"proto3\";")
        let error = #expect(throws: CassetteError.self) { try rules([.proto: path]).loadingDescriptors(from: ".") }
        #expect(error?.description.includes("--descriptor_set_out") == true)
    }
}

@Suite struct InnerBodyTests {
    func batch(_ boundary: String, token: String, row: Int, newline: String) -> Bytes {
        let lines = [
            "--\(boundary)", "Content-Type: multipart/mixed; boundary=\(boundary)x", "", "--\(boundary)x",
            "Content-Type: application/http",
            "Content-ID: <\(boundary)>", "", "DELETE /rows/\(row) HTTP/1.1", "Authorization: Bearer \(token)", "", "",
            "--\(boundary)x--", "--\(boundary)--",
        ]
        return Bytes(lines.joined(separator: newline))
    }

    @Test(arguments: ["\r\n", "\n"]) func aBatchMatchesByItsRequestsAndHasItsHeadersRedacted(newline: String) throws {
        let fixture = try CassetteFixture()
        try fixture.run(.record, FakeAPI(["/b": .json("{}")])) {
            try $0.send("POST /b", [:], batch("a", token: "short", row: 1, newline: newline))
        }
        #expect(
            fixture.interactions[0].request.body.bytes
                == batch("a", token: "REDACTED_AUTHORIZATION", row: 1, newline: newline))
        let client = try fixture.client()
        #expect(
            client.failure("POST /b", [:], batch("c", token: "t", row: 2, newline: newline)).includes(
                "request.body.0.0.@url"))
        #expect(client.failure("POST /b", [:], batch("c", token: "t", row: 1, newline: newline)) == "answered")
    }

    @Test func jsonInAStringMatchesByMeaningButNotOutsideAString() throws {
        let client = try CassetteFixture([
            exchange("POST /a", jsonType, #"{"p":"{\"a\":1,\"b\":2}"}"#, gives: .json("{}"))
        ]).client()
        #expect(client.failure("POST /a", jsonType, #"{"p":{"a":1,"b":2}}"#).hasPrefix("No recording"))
        #expect(client.failure("POST /a", jsonType, #"{"p":"{\"b\": 2, \"a\": 1}"}"#) == "answered")
    }

    @Test(arguments: [
        ("Message", "breaking removed response.body.Message.b"), ("content", "values changed response.body.content"),
    ])
    func jsonInAStringHasAShapeUnlessItIsProse(name: String, expected: String) throws {
        let old = HTTPResponse.json(#"{"\#(name)":"{\"a\":1,\"b\":2}"}"#)
        #expect(try old.drift(to: .json(#"{"\#(name)":"{\"a\":1}"}"#)) == [expected])
    }
}
