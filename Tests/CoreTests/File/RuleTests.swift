import CassetteCore
import Testing

@Suite struct RuleTests {
    static let fields = [
        "request.query.ts", "request.header.X-Tenant", "request.path[1]", "request.body.user.id",
        "response.body.items[*].updatedAt",
        "response.body.Data.*.Url", "response.body..id", #"response.body["odd.key"]"#, "response.events[*].delta",
        "GET /users/* request.path[1]", "POST api.example.com/a response.cookie.sid", #"response.body..["a b"][0]"#,
    ]

    @Test(arguments: fields) func aFieldPrintsAsItWasWritten(text: String) throws {
        #expect(try Rule(.ignore, parsing: text).description == text)
    }

    @Test(arguments: [
        ("body.id", "must start with 'request.' or 'response.'"), ("request.headers.A", "did you mean request.header?"),
        ("response.query.a", "comes one of header, cookie, body, events"), ("request.path.id", "numbered from 0"),
        ("response.body.a[", "at character 16"), ("request.query.a.b", #"request.query["a.b"]"#),
        ("GET /a /b request.body", "is not a request pattern"),
    ])
    func aBadFieldSaysHowToWriteIt(text: String, advice: String) {
        let error = #expect(throws: CassetteError.self) { try Rule(.ignore, parsing: text) }
        #expect(error?.message.includes(advice) == true, "\(error?.message ?? "")")
    }

    @Test(arguments: [
        ("response.body..id", "response.body.a[3].b.id", true), ("response.body..id", "response.body.id", true),
        ("response.body..id", "response.body.ids", false), ("response.body.a", "response.body.a[0].b", true),
        ("response.body.*.b", "response.body.x.b", true), ("response.body.*.b", "response.body[0].b", false),
        ("response.header.etag", "response.header.ETag", true), ("response.body.ID", "response.body.id", false),
        ("request.body.a", "response.body.a", false), ("POST /a response.body.a", "response.body.a", false),
    ])
    func aRuleCoversItsFields(rule: String, field: String, expected: Bool) throws {
        #expect(
            try FieldSet([Rule(.ignore, parsing: rule)], for: request("/a")).covers(FieldPath(parsing: field))
                == expected)
    }

    @Test(arguments: [
        ("*.example.com", true), ("example.com", false), ("API.example.com:443", true), ("post /users/*", true),
        ("GET /users/*", false),
        ("/users", false), ("POST", true), ("*", true), ("https://api.example.com/*/7/*", true),
    ])
    func aPatternMatchesItsRequests(pattern: String, expected: Bool) throws {
        #expect(try RequestPattern(parsing: pattern).matches(request("POST /users/7/posts?a=1")) == expected)
    }
}
