import CassetteTesting

@Suite(.takesTurns) struct PredicateTests {
    static let order = URLRequest(
        "POST", "https://api.shop.test:8443/users/7/caf%C3%A9?tag=a&tag=b+c&key=c2F2ZQ==&flag",
        body: #"{"user":{"id":7.0},"items":[{"sku":"x"},{"sku":"y"}]}"#, headers: ["X-Tenant": "blue"])

    static var table: [(RequestPredicate, Bool)] {
        [
            (.any, true), (.method("post"), true), (.method("GET"), false), (.scheme("https"), true),
            (.scheme("http"), false), (.host("API.shop.test"), true), (.host("*.shop.test"), true),
            (.host("api.shop.test:8443"), true), (.host("api.shop.test:443"), false), (.host("shop.test"), false),
            (.path("/users/7/café"), true), (.path("/users/7/caf%c3%a9"), true), (.path("/users/*/café"), true),
            (.path("/users/*"), true), (.path("/users/7"), false), (.path(matching: #//users/\d+/.*/#), true),
            (.path(matching: #//users/\d+/#), false), (.query("tag", "a"), true), (.query("tag", "b c"), true),
            (.query("tag", "b+c"), true), (.query("key", "c2F2ZQ=="), true), (.query("flag"), true),
            (.query("tag", "z"), false), (.query("ta"), false), (.header("x-tenant", "blue"), true),
            (.header("X-Tenant"), true), (.header("X-Tenant", "red"), false), (.json("user.id", equals: 7), true),
            (.json("request.body.items[*].sku", equals: "y"), true), (.json("user", equals: ["id": 7]), true),
            (.json("..sku", equals: "x"), true), (.json("user.id", equals: "7"), false),
            (.json("items[0].sku", equals: "y"), false), (.form("user"), false),
            (.matching { $0.text.contains("sku") }, true), (.matching { $0.body.isEmpty }, false),
            (.method("POST") && .query("flag"), true), (.method("POST") && .query("none"), false),
            (.method("GET") || .query("flag"), true), (.method("GET") || .query("none"), false),
            (!.method("GET"), true), (!.any, false),
        ]
    }

    @Test(.stubs) func stubsAndSpyingPickTheSameRequests() async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .status(404))
        for (row, (predicate, matches)) in Self.table.enumerated() {
            let stub = replay.stub(predicate, with: .status(200))
            #expect(await replay.urlSession.send(Self.order) == (matches ? "200" : "404"), "row \(row)")
            #expect(replay.requests(matching: predicate).count == (matches ? row + 1 : 0), "row \(row)")
            stub.remove()
        }
    }

    @Test(.stubs) func formFields() async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .status(403))
        replay.stub(.form("user", "ann lee") && .form("pin"), with: .status(200))
        for (body, answer) in [
            ("pin=1&user=ann+lee", "200"), ("user=ann%20lee&pin=", "200"), ("user=ann&pin=1", "403"),
        ] {
            #expect(await replay.urlSession.send(URLRequest("POST", "https://shop.test/login", body: body)) == answer)
        }
    }

    @Test(arguments: [
        (RequestPredicate.path("/a?key=secret"), "a path has no query"), (.path("users"), "a path starts with /"),
        (!.host("https://shop.test"), "give the host alone"), (.any && .json("a[", equals: 1), #".json("a[")"#),
    ])
    func oneThatCanNeverMatchFailsTheTest(predicate: RequestPredicate, reason: String) async {
        let message = await errorMessage { _ = try withStubs { $0.stub(predicate, with: .status(200)) } }
        #expect(message.contains(reason))
        #expect(!message.contains("secret"))
    }
}
