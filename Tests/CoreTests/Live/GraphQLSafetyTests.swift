import CassetteCore
import TestSupport
import Testing

/// A POST is sent without `--resend` only if it is a GraphQL query.
@Suite struct GraphQLSafetyTests {
    func isSent(_ asked: HTTPRequest) throws -> Bool {
        let api = FakeAPI { _ in .json("{}") }
        try CassetteFixture([Interaction(request: asked, response: .json("{}"))]).refresh(api)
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
        "fragment F on T @x { a } { ...F ... on T { a } ... @include(if: true) { b } }",
    ])
    func aQueryIsSent(document: String) throws {
        #expect(try isSent(document: document))
    }

    @Test(arguments: [
        "", "{}", #"{"status":"old"}"#, #"{app="shop"}"#, "{status: old}", "{a: true, b: c}", "{age: 3}", "{a: {b: c}}",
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
            [Interaction(request: recorded, response: .json("{}"))], rules: rules([.ignore: "request.body.query"]))
        let api = FakeAPI { _ in .json("{}") }
        try fixture.run(.check, api) { try $0.send("POST /gql", [:], #"{"query":"mutation { a }"}"#) }
        #expect(api.requests.isEmpty)
    }
}
