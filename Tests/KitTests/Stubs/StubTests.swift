import CassetteTesting
import TestSupport

@Suite(.takesTurns) struct StubTests {
    let cart = "https://shop.test/cart"

    @Test(.stubs) func theLatestStubWinsUntilItIsRemoved() async throws {
        let replay = try ReplaySession.current
        replay.stub(.host("shop.test"), with: .json(["total": 12]))
        let outage = replay.stub(.method("GET") && .path("/cart"), with: .status(503))

        #expect(await replay.urlSession.get(cart) == "503")
        outage.remove()
        #expect(await replay.urlSession.get(cart) == #"200 {"total":12}"#)
        #expect(outage.callCount == 1)
    }

    @Test func theCassetteAnswersWhatNoStubDoes() async throws {
        let folder = try Folder()
        try folder.write(answering: [cart: "[1]", cart: "[2]"])
        try await folder.session { replay in
            replay.stub(.any, with: .sequence(.offline, .recorded, .status(500)))
            for answer in ["offline", "200 [1]", "500", "500"] { #expect(await replay.urlSession.get(cart) == answer) }
            replay.removeAllStubs()
            #expect(await replay.urlSession.get(cart) == "200 [2]")
        }
    }

    @Test(.stubs) func everyKindOfBody() async throws {
        struct Item: Encodable { let unitPrice = 3 }
        let replay = try ReplaySession.current
        let folder = try Folder()
        let encoder = JSONEncoder()
        encoder.keyEncodingStrategy = .convertToSnakeCase
        let file = URL(fileURLWithPath: try folder.write("page.html", "<p>"))
        let table: [(StubReply, String, String?)] = [
            (.status(204), "204", nil), (.text("é", status: 418), "418 é", "text/plain"),
            (.json(#"{ "a": 1.10 }"#), #"200 { "a": 1.10 }"#, "application/json"),
            (.json(Data("[1]".utf8)), "200 [1]", "application/json"),
            (.json([Item()]), #"200 [{"unitPrice":3}]"#, "application/json"),
            (.json(Item(), encoder: encoder), #"200 {"unit_price":3}"#, "application/json"),
            (.data(Data("x".utf8), headers: ["content-type": "image/png"]), "200 x", "image/png"),
            (.file(file), "200 <p>", "text/html"), (.stream(["a", "b"]), "200 ab", "text/event-stream"),
        ]
        for (reply, answer, type) in table {
            replay.stub(.any, with: reply)
            let (body, response) = try await replay.urlSession.data(from: url(cart))
            #expect(outcome(body, response, nil) == answer)
            #expect(response.mimeType == type)
        }
    }

    @Test(.stubs) func aClosureSeesTheRequest() async throws {
        let replay = try ReplaySession.current
        replay.stub(.path("/greet")) { request in
            .text("Hello, \(request.query("name") ?? "stranger")")
        }

        #expect(await replay.urlSession.get("https://shop.test/greet?name=Zo%C3%AB") == "200 Hello, Zoë")
    }

    @Test(.stubs) func aClosureMayUseURLSessionAndTheSessionItself() async throws {
        let replay = try ReplaySession.current
        replay.stub(.any) { _ in
            URLSession(configuration: .ephemeral).dataTask(with: url("unknown:")).cancel()
            return .json(replay.requests.count)
        }
        #expect(await replay.urlSession.get(cart) == "200 1")
    }

    @Test(arguments: [
        (StubReply.recorded.setting("total", to: 0), #"{"total":0,"items":[{"a":1,"b":2},{"a":3}]}"#),
        (
            .recorded.setting("items[*].b", to: Int?.none),
            #"{"total":1.50,"items":[{"a":1,"b":null},{"a":3,"b":null}]}"#
        ),
        (.recorded.setting("response.body.items[1]", to: "x"), #"{"total":1.50,"items":[{"a":1,"b":2},"x"]}"#),
        (.recorded.setting("..a", to: true), #"{"total":1.50,"items":[{"a":true,"b":2},{"a":true}]}"#),
        (.recorded.removing("total"), #"{"items":[{"a":1,"b":2},{"a":3}]}"#),
        (.recorded.removing("items"), #"{"total":1.50}"#),
        (.recorded.removing("items[*].a"), #"{"total":1.50,"items":[{"b":2},{}]}"#),
        (.recorded.removing("items[*]").setting("new", to: [1]), #"{"total":1.50,"items":[],"new":[1]}"#),
    ])
    func changesOneFieldOfTheRecording(reply: StubReply, body: String) async throws {
        let folder = try Folder()
        try folder.write(answering: [cart: #"{"total":1.50,"items":[{"a":1,"b":2},{"a":3}]}"#])
        try await folder.session { replay in
            replay.stub(.any, with: reply)
            #expect(await replay.urlSession.get(cart) == "200 " + body)
        }
    }

    @Test(arguments: [
        (StubReply.status(42), "from 200 to 999, not 42"), (.status(200, headers: ["A": "b\r\nC: d"]), "a line break"),
        (.file(URL(fileURLWithPath: "/no/such.json")), "/no/such.json"),
        (.json(Double.nan), "cannot encode this Double"),
        (.json("{}").removing("a"), "the response has no response.body.a"),
        (.json("{}").setting("a.b", to: 1), "has no response.body.a.b"),
        (.text("x").removing("a"), "has no response.body.a"),
        (.sequence(.status(0), .status(200)).delayed(by: .zero), "not 0"), (.recorded, "No recording answers"),
        (.text("x").throttled(bytesPerSecond: 0), "1 byte a second or more, not 0"),
    ])
    func aReplyThatCannotBeGivenFailsTheRequestAndTheTest(reply: StubReply, reason: String) async {
        let message = await errorMessage {
            try await withStubs { replay in
                replay.stub(.any, with: reply)
                #expect(await replay.urlSession.get(cart) == "refused")
            }
        }
        #expect(message.contains(reason))
    }

    @Test func aMissComesAfterItsCauseAndNamesTheStubsThatMatchedNothing() async {
        let message = await errorMessage {
            try await withStubs { replay in
                for path in ["/cart/", "/menu", "cart"] { replay.stub(.path(path), with: .status(200)) }
                for address in ["https://shop.test/menu", cart] { await replay.urlSession.get(address) }
            }
        }
        #expect(message.hasPrefix(".path(\"cart\"): a path starts with /\n\nNo recording answers GET \(cart)"))
        #expect(message.hasSuffix("Stubs that matched no request:\n  .path(\"/cart/\")\n  .path(\"cart\")"))
    }

    @Test(.stubs(rules: [.block("*.crashes.test")])) func aBlockedHostIsOfflineAndNoMiss() async throws {
        let replay = try ReplaySession.current
        #expect(await replay.urlSession.post("https://eu.crashes.test/report") == "offline")
    }

    @Test func aHostThatIsPassedThroughIsLiveAndNeverStored() async throws {
        let folder = try Folder()
        let origin = try Origin.site()
        for variables in [Variables.record, [:]] {
            try await folder.session(variables, rules: [.passThrough("/hello")]) { replay in
                #expect(await replay.urlSession.get(origin.url + "/hello") == "200 hello")
                #expect(await replay.urlSession.get(origin.url + "/echo") == "200 GET")
            }
        }
        #expect(try folder.recorded() == ["GET /echo 200"])
        #expect(origin.requests.map(\.url.path) == ["/hello", "/echo", "/hello"])
    }
}
