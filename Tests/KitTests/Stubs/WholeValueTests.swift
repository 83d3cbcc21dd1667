import CassetteCore
import CassetteTesting
import TestSupport

/// Checks the replies and predicates that take a whole URL, JSON value or error.
@Suite(.stubs) struct WholeValueTests {
    struct Order: Encodable {
        let item = "tea"
        let count = 2
    }

    enum PaymentError: Error, Equatable {
        case declined(code: Int)
    }

    let shop = "https://shop.test"

    @Test func aMixedLiteralKeepsItsOrderAndOthersKeepTheirMeaning() async throws {
        let replay = try ReplaySession.current
        let replies: [(StubReply, String)] = [
            (.json(["name": "a\"n", "id": 1]), #"{"name":"a\"n","id":1}"#),
            (.json(["z": [1.5, nil, true], "a": ["b": "\(1)"]]), #"{"z":[1.5,null,true],"a":{"b":"1"}}"#),
            (.json(["z": JSONLiteral(Order()), "a": 1]), #"{"z":{"count":2,"item":"tea"},"a":1}"#),
            (.json(["b": 1, "a": 2]), #"{"a":2,"b":1}"#), (.json("[ 1 ]"), "[ 1 ]"), (.json(["tea"]), #"["tea"]"#),
        ]
        for (reply, body) in replies {
            replay.stub(.any, with: reply)
            #expect(await replay.urlSession.get(shop) == "200 " + body)
        }
    }

    @Test(arguments: [
        ("/a%20b?x=1&q=t%20a", true), ("/a%20b?q=t+a&x=1", true), ("/a%20b?q=t%20a", false),
        ("/a%20b?q=t%20a&x=1&y=2", false), ("/a?q=t%20a&x=1", false), (":8443/a%20b?q=t%20a&x=1", false),
    ])
    func aURLMatchesAsAWhole(target: String, matches: Bool) async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .status(200))
        await replay.urlSession.get(shop + target)
        for predicate in [RequestPredicate.url(shop + "/a%20b?q=t%20a&x=1"), .url(url(shop + "/a%20b?x=1&q=t%20a"))] {
            #expect(replay.requests(matching: predicate).isEmpty != matches)
        }
    }

    @Test(arguments: [
        (#"{ "count": 2.0, "item": "tea" }"#, true), (#"{"item":"tea"}"#, false),
        (#"{"item":"tea","count":"2"}"#, false), (#"{"item":"tea","count":2,"x":1}"#, false), ("tea", false),
    ])
    func aJSONBodyMatchesAsAWhole(body: String, matches: Bool) async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .status(200))
        await replay.urlSession.post(shop, json: body)
        let predicates: [RequestPredicate] = [
            .json(#"{"item":"tea","count":2}"#), .json(Order()), .json(["item": "tea", "count": 2]),
        ]
        for predicate in predicates { #expect(replay.requests(matching: predicate).isEmpty != matches) }
    }

    @Test(arguments: [(RequestPredicate.url("/cart"), "give a whole URL"), (.json("item"), "the text is not JSON")])
    func aBadPredicateFailsTheTestWithAReplayError(predicate: RequestPredicate, words: String) {
        let error = #expect(throws: ReplayError.self) {
            try withStubs { _ = $0.stub(predicate, with: .status(200)) }
        }
        #expect(error?.failures.map { $0.includes(words) } == [true])
    }

    @Test func theAppGetsItsOwnError() async throws {
        let replay = try ReplaySession.current
        let declined = StubReply.error(PaymentError.declined(code: 51))
        for reply in [declined, declined.delayed(by: .milliseconds(1))] {
            replay.stub(.any, with: reply)
            await #expect(throws: PaymentError.declined(code: 51)) { try await replay.urlSession.data(from: url(shop)) }
            let events = await Observer().watch(replay.configure(.ephemeral)) { $0.dataTask(with: url(shop)) }
            #expect(events == ["end declined(code: 51)"])
        }
    }
}
