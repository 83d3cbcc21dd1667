import CassetteCore
import CassetteEngine
import TestSupport
import Testing

/// A POST is sent without `--resend` only if it is a GraphQL query.
@Suite struct GraphQLSafetyTests {
    static let result = HTTPResponse.json(#"{"data":{"a":1}}"#)

    func isSent(_ asked: HTTPRequest, answered answer: HTTPResponse = result) throws -> Bool {
        let api = FakeAPI { _ in answer }
        try CassetteFixture([Interaction(request: asked, response: answer)]).refresh(api)
        return !api.requests.isEmpty
    }

    func isSent(document: String) throws -> Bool {
        let inJSON = try isSent(request("POST /gql", [:], #"{"query":\#(JSONString.quote(Bytes(document)))}"#))
        #expect(try isSent(request("POST /gql", ["Content-Type": "application/graphql"], Bytes(document))) == inJSON)
        return inJSON
    }

    @Test(arguments: [
        "{ a }", "query{a}", "\u{FEFF}# mutation\r{ a, b }", "{ me: user { id } }", "query query { mutation on }",
        #"query Q($a: [Int!]! = [1, -2.5e+3] @x, $b: In = {c: {}, d: []}) @live { a(b: $a, c: "\"}\u00e9") }"#,
        #"{ a(b: """ } \""" mutation { c """) }"#,
        "{ a: count }", #""Loads me" query Me("Who" $a: ID) { ...F } "Part" fragment F on T { a }"#,
        "fragment F on T @x { a } { ...F ... on T { a } ... @include(if: true) { b } }",
    ])
    func aQueryIsSent(document: String) throws {
        #expect(try isSent(document: document))
    }

    @Test(arguments: [
        "", "{}", #"{"status":"old"}"#, #"{app="shop"}"#, "{status: old}", "{b: true, a: c}", #""Loads me" { a }"#,
        "{age: 3}", "{a: {b: c}}",
        "{app=~shop}", "{a-b}", "{a.b}", "{ a } | delete", "DELETE FROM a", "query", "red shoes", "{{ name }}",
        "{ a(b: 01) }", "{ a() }", "{ a(b: 'c') }", #"{ a(b: "c) }"#, #"{ a(b: "\x") }"#, "{ a", "{ a } }", "{ ... }",
        "fragment F on T { a }", "type T { a: Int }", "subscription { a }", "# query\rmutation { a }",
        ##"{ a(b: "#") } mutation { c }"##, #"{ a(b: """\\""") } mutation { c }"#, #"{ a(b: "\\") } mutation { c }"#,
    ])
    func otherTextIsNot(document: String) throws {
        #expect(try !isSent(document: document))
    }

    @Test(arguments: [
        ("POST /gql", #"{"query":"query A { a } mutation B { b }","operationName":"A"}"#, true),
        ("POST /gql?operationName=B", #"{"query":"query A { a } mutation B { b }","operationName":"A"}"#, false),
        ("POST /gql", #"{"query":"query A { a } mutation A { b }","operationName":"A"}"#, false),
        ("POST /gql", #"{"query":"query A { a } mutation B { b }","operationName":"C"}"#, false),
        ("POST /gql", #"[{"query":"{ a }"},{"query":"{ b }"}]"#, true), ("POST /gql", "[]", false),
        ("POST /gql", #"[{"query":"{ a #"},{"query":"mutation { b } }"}]"#, false),
        ("POST /gql", #"[{"query":"{ a }"},{"id":"abc"}]"#, false),
        ("POST /gql", #"{"operationName":"A","extensions":{"persistedQuery":{"sha256Hash":"ab"}}}"#, false),
        ("POST /gql", #"{"query":"{ a }","query":"mutation { b }"}"#, false),
        ("POST /gql?query=mutation%7Bb%7D", #"{"query":"{ a }"}"#, false),
        ("GET /gql?query=mutation%7Bb%7D", "", false), ("GET /find?query=mutation", "", true),
        ("GET /gql?query=mutation+M()+%7Bb%7D", "", false), ("GET /gql?query=%22Wipes%22mutation%7Bb%7D", "", false),
        ("GET /gql?query=%7Ba%7D&query=mutation%7Bb%7D", "", false), ("GET /gql?query=%7Bmutation%7Ba%7D%7D", "", true),
        ("GET /a?_method=DELETE", "", false), ("GET /a?_METHOD=DELETE", "", false),
    ])
    func theWholeRequestDecides(line: String, body: String, expected: Bool) throws {
        #expect(try isSent(request(line, [:], Bytes(body))) == expected)
    }

    @Test(arguments: [("", "{a"), ("{a(b:", "["), ("{a(b:", "{c:"), ("query($a:", "[")])
    func deepNestingDoesNotTrap(start: String, opener: String) throws {
        #expect(try !isSent(document: start + String(repeating: opener, count: 20_000)))
    }

    @Test func aDamagedMutationNeverTraps() throws {
        var random = SeededRandom(seed: 1)
        let document = Array(#"mutation M($a: [Int!] = [1.5e3]) { b(c: "\n", d: """e""") { ...F } } # f"#.utf8)
        for _ in SeededRandom.seeds(2000) {
            let damaged = Bytes(random.mutate(document))
            let operation = GraphQLOperation(try request("POST /gql", ["Content-Type": "application/graphql"], damaged))
            #expect(operation == nil || damaged.find("{") != nil)
        }
    }

    @Test func aMutationThatARuleLetsMatchAQueryIsNotSent() throws {
        let recorded = try request("POST /gql", [:], #"{"query":"{ a }"}"#)
        let fixture = try CassetteFixture(
            [Interaction(request: recorded, response: Self.result)], rules: rules([.ignore: "request.body.query"]))
        let api = FakeAPI { _ in .json("{}") }
        try fixture.run(.check, api) { try $0.send("POST /gql", [:], #"{"query":"mutation { a }"}"#) }
        #expect(api.requests.isEmpty)
    }

    @Test(arguments: [
        ("{status: in progress}", #"{"deleted":3}"#, false), ("{spam promotions}", #"{"data":{"deleted":3}}"#, false),
        ("{from:amy newsletter}", #"{"deleted":3,"errors":[]}"#, false), ("{spam}", "", false),
        ("{ n: count }", #"{"data":{"n":3}}"#, true), ("{ a { b } }", #"{"deleted":3,"errors":[]}"#, false),
        ("{ a { b } }", #"{"errors":[{"message":"no a"}]}"#, true), ("{ a { b } }", #"[{"data":{"a":null}}]"#, true),
        ("{ a { b } }", "event: next\r\ndata: {\"data\":{\"a\":null}}\r\n\r\n", true),
    ])
    func theRecordedAnswerMustBeGraphQLs(document: String, answer: String, expected: Bool) throws {
        let asked = try request("POST /messages/delete", [:], #"{"query":"\#(document)"}"#)
        #expect(try isSent(asked, answered: .json(answer)) == expected)
    }

    @Test(arguments: [(77_001, 1), (77_002, 0)])
    func aResentFilterIsAWriteAndSoNeedsTheSameID(liveID: Int, writeCount: Int) throws {
        let filter = try request("POST /folders/77001/purge", [:], #"{"query":"{spam promotions}"}"#)
        let fixture = try CassetteFixture([
            Interaction(request: request("GET /folders"), response: .json(#"[{"id":77001}]"#)),
            Interaction(request: filter, response: .json(#"{"deleted":3}"#)),
        ])
        let api = FakeAPI { .json($0.method == "GET" ? #"[{"id":\#(liveID)}]"# : #"{"deleted":3}"#) }
        try fixture.refresh(api, learns: true) { $0.resend = [try RequestPattern(parsing: "POST")] }
        #expect(api.requests.filter { $0.method == "POST" }.count == writeCount)
    }
}
