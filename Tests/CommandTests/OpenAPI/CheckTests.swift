import CassetteCore
import TestSupport
import Testing

@Suite struct CheckTests {
    static let models = #"""
        {"Pull": {"keys": "snakeCase", "fields": {"number": "Int32", "state": "State", "link": "URL", "body": "String or null or absent",
          "head": "Head", "parent": "Pull or null or absent", "events": "[Event]"}},
         "State": {"type": "String", "values": ["open", "closed"]}, "Head": {"fields": {"repo": "object"}},
         "Event": {"type": "object", "branches": [
           {"fields": {"type": {"type": "String", "testedValues": ["push"]}, "sha": "String"}},
           {"fields": {"type": {"type": "String", "testedValues": ["note"]}, "text": "String"}}]}}
        """#
    static let body = #"{"number":7,"state":"open","link":"https://a.test","body":"a","head":{"repo":{}},"events":[]}"#
    static let spec = """
        openapi: 3.0.3
        servers: [{url: "https://api.test/v1"}]
        paths:
          /pulls/{number}:
            get:
              parameters: [{name: page, in: query}]
              responses:
                200: {content: {application/json: {schema: {$ref: "#/components/schemas/Pull"}}}}
          /pulls/mine:
            get: {responses: {}}
        components:
          schemas:
            Pull:
              type: object
              required: [number, state, link, head, events]
              properties:
                number: {type: integer}
                state: {type: string, enum: [open, closed]}
                link: {type: string}
                body: {type: string, nullable: true}
                head: {type: object, required: [repo], properties: {repo: {type: object}}}
                parent: {$ref: "#/components/schemas/Pull"}
                events:
                  type: array
                  items:
                    oneOf: [{$ref: "#/components/schemas/push"}, {$ref: "#/components/schemas/note"}]
                    discriminator: {propertyName: type}
            push: {type: object, required: [type, sha], properties: {type: {type: string}, sha: {type: string}}}
            note: {type: object, required: [type, text], properties: {type: {type: string}, text: {type: string}}}

        """

    static func cassette(_ path: String = "/v1/pulls/7", hasModel: Bool = true) -> Bytes {
        let exchange =
            #""request": {"method": "GET", "url": "https://api.test\#(path)"}, "response": {"status": 200, "json": \#(body)}"#
        return Bytes(
            #"{"cassette": 3, "interactions": [{\#(exchange)\#(hasModel ? #", "readBy": ["Pull"]"# : "")}], "models": \#(models)}"#
        )
    }

    func check(_ old: String = "openapi", _ new: String = "openapi", flags: [String] = []) throws -> Child.Result {
        try #require(Self.spec.includes(old))
        let folder = try Folder()
        for name in ["a", "b"] { try folder.write("cassettes/\(name).json", Self.cassette()) }
        try folder.write("spec.yaml", Bytes(Self.spec.replacing(old, with: new)))
        return try folder.start(["check", "--openapi", "spec.yaml"] + flags).wait()
    }

    @Test func aSpecThatTheModelCoversHasNoFinding() throws {
        let result = try check()
        #expect(
            result.status == 0 && result.output == "1 of 2 operations recorded; 0 responses had no model to judge\n")
    }

    @Test(arguments: [
        (
            "repo: {type: object}", "repo: {type: object, nullable: true}", 1,
            "response.body.head.repo  may be null; Pull needs an object"
        ),
        ("repo: {type: object}", "repo: {type: [object, 'null']}", 1, "head.repo  may be null"),
        (
            "[open, closed]", "[open, draft, held]", 1,
            #"response.body.state  may be "draft" or "held"; Pull does not know it"#
        ),
        ("{type: integer}", "{type: number}", 1, "number  may have a fraction"),
        ("{type: integer}", "{type: integer, format: int64}", 1, "number  may have 64 bits"),
        (
            "{type: integer}", "{anyOf: [{type: integer}, {type: string}]}", 1,
            "number  may be a string; Pull needs a number"
        ),
        ("[number, state,", "[number,", 1, "state  may be absent; Pull needs it"),
        ("link: {type: string}", "link: {type: string, writeOnly: true}", 1, "link  is not in the spec"),
        ("[type, text]", "[type]", 1, "events[*].text  may be absent"),
        (
            "required: [repo], ", "", 0,
            "warning     response.body.head.repo  may be absent, as its object has no required list"
        ),
        (", enum: [open, closed]", "", 0, "1 of 2"),
        (
            "[number, state,", "[number, node_id, state,", 0,
            "warning     response.body.node_id  required, but not recorded"
        ),
        ("in: query", "in: query, required: true", 0, "request.query.page  required, but not sent"),
        ("      parameters", "      deprecated: true\n      parameters", 0, "1 of 2 operations recorded; 1 deprecated"),
        (
            "{propertyName: type}", "{propertyName: type, mapping: {comment: note}}", 0,
            #"may be "comment"; not tested with Pull"#
        ),
        (
            "required: [repo], ", "patternProperties: {}, ", 3,
            "unverified  response.body.head  the spec uses patternProperties"
        ),
        ("/pulls/{number}", "/issues/{number}", 3, "2 requests are not in the spec"),
    ])
    func findings(old: String, new: String, status: Int, words: String) throws {
        let result = try check(old, new)
        #expect(result.status == status && result.output.ranges(of: words).count == 1, "\(result.output)")
    }

    @Test(arguments: [
        ("[number, state,", "[number,", "specBreaks"), ("required: [repo], ", "", "specRequiresNothing"),
        ("{propertyName: type}", "{propertyName: type, mapping: {comment: note}}", "specUntested"),
        ("in: query", "in: query, required: true", "specDisagrees"),
    ])
    func aFindingCarriesItsEvidence(old: String, new: String, evidence: String) throws {
        let output = try check(old, new, flags: ["--format", "json"]).output
        #expect(output.includes(#""evidence": "\#(evidence)""#), "\(output)")
    }

    @Test func theReportPrintsTheRuleThatAcceptsAFinding() throws {
        let rule = "GET /pulls/{number} response.body.state"
        for format in ["text", "json", "markdown", "html", "junit"] {
            let output = try check("closed]", "draft]", flags: ["--format", format]).output
            #expect(output.includes(rule) && output.includes("GET /pulls/{number}  (2 cassettes)"), "\(output)")
        }
        let accepted = try check("closed]", "draft]", flags: ["--accept", rule])
        #expect(accepted.status == 0 && accepted.output.hasSuffix("1 finding accepted\n"))
    }

    @Test(arguments: [
        ("GET /pulls/{number}", "1 finding accepted"), ("GET /pulls/{number}/base", "1 finding accepted"),
        ("POST /pulls/{number}", "no model to judge"), ("GET /v1/pulls/*", "3 findings accepted"),
    ])
    func theNameOfAnOperationAcceptsNoOther(pattern: String, ending: String) throws {
        let folder = try Folder()
        for (index, path) in ["7", "7/base", "first"].enumerated() {
            try folder.write("cassettes/\(index).json", Self.cassette("/v1/pulls/" + path))
        }
        let others = ["/pulls/{number}/base", "/pulls/first"].map { "  \($0): {$ref: '#/paths/~1pulls~1{number}'}\n" }
        let spec = Self.spec.replacing("closed]", with: "draft]").replacing(
            "paths:\n", with: "paths:\n" + others.joined())
        try folder.write("spec.yaml", Bytes(spec))
        let result = try folder.cassette(
            "check", "--openapi", "spec.yaml", "--accept", pattern + " response.body.state")
        #expect(result.output.hasSuffix(ending + "\n"), "\(result.output)\(result.errors)")
    }

    @Test(arguments: [
        ("3.0.3", "4.0.0", "this is not Swagger 2.0"), ("paths:", "paths: [", "spec.yaml:"),
        ("#/components/schemas/push", "https://specs.invalid/push.json", "check uses no network"),
        ("#/components/schemas/push", "#/components/schemas/none", "leads to nothing"),
        ("#/components/schemas/push", "none.yaml", "none.yaml"),
        ("push: {", "push: {$ref: '#/components/schemas/push', ", "leads only to itself"),
        ("link: {type: string}", "link: 5", "a schema must be an object"),
    ])
    func aBadSpecIsAnError(old: String, new: String, words: String) throws {
        let result = try check(old, new)
        #expect(result.status == 2 && result.errors.includes(words), "\(result.errors)")
    }

    @Test func readsSwaggerInSeveralFilesThatTheRuleFileNames() throws {
        let folder = try Folder()
        try folder.write("cassettes/a.json", Self.cassette("/v1/files/a/b.txt?beta=true"))
        try folder.write(".cassette.json", #"{"openapi": ["api/spec.json"]}"#)
        let operation = #"{"get": {"responses": {"default": {"schema": {"$ref": "parts/../parts/pull.yaml#/a~1b"}}}}}"#
        try folder.write(
            "api/spec.json",
            Bytes(
                #"{"swagger": "2.0", "basePath": "/v1", "paths": {"/files/{path}": {"get": {}}, "/files/{path}?beta=true": \#(operation)}}"#
            ))
        try folder.write("api/parts/pull.yaml", "a/b: {properties: {link: {type: string, x-nullable: true}}}")
        let result = try folder.cassette("check")
        #expect(result.status == 1 && result.output.includes("link  may be null"), "\(result.output)\(result.errors)")
    }

    @Test(arguments: [
        (true, "openapi", "openapi", 0, "1 of 2"),
        (true, "draft]", "draft, held]", 1, #"state  may be "held"; Pull"#),
        (true, "body: {", "text: {", 1, "body  is not in the spec; Pull reads it"),
        (true, "/pulls/{number}", "/issues/{number}", 1, "the operation is gone from the spec"),
        (false, "link: {", "link: {nullable: true, ", 1, "link  may be null; the recording needs a string"),
        (false, "draft]", "draft, held]", 0, #"warning     response.body.state  may be "held""#),
        (false, "sha: {", "sha: {nullable: true, ", 0, "1 response had no model"),
    ])
    func sinceReportsOnlyWhatHasChanged(hasModel: Bool, old: String, new: String, status: Int, words: String) throws {
        let folder = try Folder.newRepository()
        let before = Self.spec.replacing("closed]", with: "draft]")
        try folder.commit(["cassettes/a.json": Self.cassette(hasModel: hasModel), "spec.yaml": Bytes(before)])
        try folder.write("spec.yaml", Bytes(before.replacing(old, with: new)))
        let result = try folder.cassette("check", "--openapi", "spec.yaml", "--since", "HEAD")
        #expect(
            result.status == status && result.output.includes(words) && !result.output.includes("\"draft\""),
            "\(result.output)")
    }

    @Test func atReadsTheCassettesOfARelease() throws {
        let folder = try Folder.newRepository()
        try folder.commit(["cassettes/a.json": Self.cassette()])
        try folder.git("tag", "v3.2")
        try folder.commit([
            "cassettes/a.json": Self.cassette(hasModel: false),
            "spec.yaml": Bytes(Self.spec.replacing("closed]", with: "draft]")),
        ])
        #expect(try folder.cassette("check", "--openapi", "spec.yaml").status == 0)
        #expect(try folder.cassette("check", "--openapi", "spec.yaml", "--at", "v3.2").status == 1)
        #expect(
            try folder.cassette("check", "--openapi", "spec.yaml", "--at", "v9").errors.includes(
                "git knows no commit 'v9'"))

        let origin = try Origin { _ in .json(Self.body.replacing("open", with: "draft")) }
        #expect(try folder.cassette("refresh", "--check", "--target", origin.url).status == 0)
        let old = try folder.cassette("refresh", "--check", "--target", origin.url, "--at", "v3.2")
        #expect(old.status == 1 && old.output.hasPrefix("v3.2:cassettes/a.json"), "\(old.output)")
        #expect(try folder.cassette("refresh", "--at", "v3.2").errors.includes("needs --check"))
    }
}
