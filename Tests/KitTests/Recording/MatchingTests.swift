import CassetteCore
import CassetteTesting
import TestSupport

@Suite(.takesTurns) struct MatchingInTestsTests {
    let folder: Folder
    let origin: Origin

    /// Each response holds the number of its request, which shows which recording was played.
    init() throws {
        folder = try Folder()
        let count = Locked(0)
        origin = try Origin { _ in
            count.withLock { count in
                count += 1
                return .json("[\(count)]")
            }
        }
    }

    private static func json(_ body: String) -> [String] { ["/a", "application/json", body] }

    private static func multipart(_ title: String, _ mark: String) -> [String] {
        let part = "--\(mark)\r\nContent-Disposition: form-data; name=\"title\"\r\n\r\n\(title)\r\n--\(mark)--\r\n"
        return ["/a", "multipart/form-data; boundary=\(mark)", part]
    }

    /// - Parameter parts: The path and, for a POST, the type and the body.
    private func request(_ parts: [String]) -> URLRequest {
        parts.count == 1
            ? URLRequest("GET", origin.url + parts[0])
            : URLRequest("POST", origin.url + parts[0], body: parts[2], headers: ["Content-Type": parts[1]])
    }

    @Test(arguments: [
        (multipart("kiwi", "AAA"), multipart("kiwi", "BBBB"), ""),
        (multipart("kiwi", "AAA"), multipart("plum", "AAA"), "request.body.title"),
        (["/a?size=5&page=2"], ["/a?page=2&size=5"], ""),
        (json(#"{"a":1.5,"b":[1,2]}"#), json(#"{ "b":[1,2], "a":1.500 }"#), ""),
        (json(#"{"a":1.5,"b":[1,2]}"#), json(#"{"a":1.5,"b":[2,1]}"#), "request.body.b"),
        (json(#"{"a":1.5}"#), json(#"{"a":"1.5"}"#), "request.body.a"),
        (json(#"{"qty":2}"#), json(#"{"qty":3}"#), "request.body.qty: recorded 2, asked 3"),
        (json(#"{"nonce":"n1"}"#), json(#"{"nonce":"n2"}"#), #"rules: [.ignore("request.body.nonce")]"#),
        (["/geo?api_key=first-key-123&q=pier"], ["/geo?api_key=other-key-456&q=pier"], ""),
        (
            ["/geo?api_key=first-key-123&q=pier"], ["/geo?api_key=other-key-456&q=dock"],
            "api_key=REDACTED_API_KEY&q=dock"
        ),
    ])
    func matchesByMeaning(recorded: [String], incoming: [String], miss: String) async throws {
        try await folder.session(.record) { await $0.urlSession.send(request(recorded)) }
        let message = await errorMessage {
            try await folder.session {
                #expect(await $0.urlSession.send(request(incoming)) == (miss == "" ? "200 [1]" : "refused"))
            }
        }
        #expect(miss.isEmpty ? message.isEmpty : message.includes(miss), "\(message)")
        #expect(!message.includes("-key-"), "\(message)")
    }

    @Test func rulesComeFromCode() async throws {
        let address = origin.url + "/orders"
        try await folder.session(.record) { await $0.urlSession.post(address, json: #"{"nonce":"n1","sku":4}"#) }
        try await folder.session(rules: [.ignore("request.body.nonce"), .repeat(.always)]) { replay in
            for nonce in 2...3 {
                #expect(await replay.urlSession.post(address, json: #"{"nonce":"n\#(nonce)","sku":4}"#) == "200 [1]")
            }
        }
        #expect(await errorMessage { try await folder.session(rules: [.ignore("nonce")]) { _ in } }.includes("nonce"))
    }

    @Test func rulesSayWhatIsSecretWhatCountsAndWhatRepeats() async throws {
        func ask(_ tenant: String) -> URLRequest {
            URLRequest("GET", origin.url + "/a?pin=1234&api_key=demo", headers: ["X-Tenant": tenant])
        }
        try await folder.session(.record, rules: [.redact("request.query.pin"), .keep("request.query.api_key")]) {
            await $0.urlSession.send(ask("blue"))
        }
        #expect(try folder.recorded() == ["GET /a?pin=REDACTED_PIN&api_key=demo 200"])
        let message = await errorMessage {
            try await folder.session(rules: [.watch("request.header.X-Tenant"), .repeat(.never)]) { replay in
                for (tenant, answer) in [("red", "refused"), ("blue", "200 [1]"), ("blue", "refused")] {
                    #expect(await replay.urlSession.send(ask(tenant)) == answer)
                }
            }
        }
        #expect(message.lowercased().includes("request.header.x-tenant"), "\(message)")
        #expect(message.includes("recorded 1, asked 2"), "\(message)")
    }

    @Test func answersComeInOrderAndOnlyASafeOneRepeats() async throws {
        try await folder.session(.record) { replay in
            for _ in 1...3 { await replay.urlSession.get(origin.url + "/job") }
            await replay.urlSession.post(origin.url + "/job")
        }
        let message = await errorMessage {
            try await folder.session { replay in
                for number in [1, 2, 3, 3] {
                    #expect(await replay.urlSession.get(origin.url + "/job") == "200 [\(number)]")
                }
                for answer in ["200 [4]", "refused"] {
                    #expect(await replay.urlSession.post(origin.url + "/job") == answer)
                }
            }
        }
        #expect(message.includes("recorded 1, asked 2"))
    }

    @Test func graphQLOperationsGetTheirOwnAnswers() async throws {
        func ask(_ replay: ReplaySession, _ name: String, id: Int = 1) async -> String {
            let body = #"{"operationName":"\#(name)","query":"query \#(name) { a }","variables":{"id":\#(id)}}"#
            return await replay.urlSession.post(origin.url + "/graphql", json: body)
        }
        try await folder.session(.record) { for name in ["User", "Cart"] { _ = await ask($0, name) } }
        let message = await errorMessage {
            try await folder.session {
                #expect(
                    await [ask($0, "Cart"), ask($0, "User"), ask($0, "User", id: 2)] == [
                        "200 [2]", "200 [1]", "refused",
                    ])
            }
        }
        #expect(message.includes("graphql#User"))
        #expect(message.includes("request.body.variables.id"))
    }

    @Test func aBodyIsTheSameHoweverItIsGiven() async throws {
        let body = Data([0xFF, 0x3D, 0x00, 0x26, 0xFE])
        let bare = URLRequest("POST", origin.url + "/a", headers: ["Content-Type": "application/octet-stream"])
        var inline = bare
        var streamed = bare
        inline.httpBody = body
        streamed.httpBodyStream = InputStream(data: body)
        let file = URL(fileURLWithPath: try folder.write("body.bin", Bytes(body)))
        try await folder.session(.record) { await $0.urlSession.send(inline) }

        try await folder.session(rules: [.repeat(.always)]) { replay in
            await replay.urlSession.send(inline)
            await replay.urlSession.send(streamed)
            _ = try await replay.urlSession.upload(for: bare, from: body)
            _ = try await replay.urlSession.upload(for: bare, fromFile: file)
            #expect(replay.requests.map(\.body) == [body, body, body, body])
        }
        #expect(origin.requests.map(\.body.bytes.data) == [body])
    }
}
