import CassetteCore
import TestSupport
import Testing

@Suite struct RequestBodyTests {
    static let schema = """
        {required: [id, owner, name, pin], properties: {id: {readOnly: true}, owner: {allOf: [{readOnly: true}]}, \
        name: {type: string}, pin: {writeOnly: true}, tags: {items: {required: [label]}}}}
        """
    static let specs = [
        "openapi: 3.0.3\npaths: {/x: {post: {requestBody: {content: {application/json: {schema: \(schema)}}}}}}",
        "swagger: '2.0'\npaths: {/x: {post: {parameters: [{in: body, name: b, schema: \(schema)}]}}}",
    ]

    @Test(
        arguments: specs,
        [
            (#"{"name":"a","pin":1}"#, 200, [String]()), (#"{"name":5,"pin":1}"#, 200, []), ("{}", 422, []),
            ("{}", 200, ["request.body.name", "request.body.pin"]),
            (#"{"name":"a","pin":1,"tags":[{},{}]}"#, 200, ["request.body.tags[*].label"]),
        ])
    func aRequiredFieldThatIsNotSentIsAWarning(spec: String, sent: (body: String, status: Int, missing: [String]))
        throws
    {
        let folder = try Folder()
        let request = #"{"method": "POST", "url": "https://api.test/x", "json": \#(sent.body)}"#
        let exchange = #"{"request": \#(request), "response": {"status": \#(sent.status)}}"#
        try folder.write("cassettes/a.json", Bytes(#"{"cassette": 3, "interactions": [\#(exchange)]}"#))
        try folder.write("spec.yaml", Bytes(spec))
        let result = try folder.cassette("check", "--openapi", "spec.yaml")
        let lines = result.output.split(separator: "\n").filter { $0.hasSuffix("required, but not sent") }
        #expect(result.status == 0, "\(result.errors)")
        #expect(lines.map { String($0.split(separator: " ")[1]) } == sent.missing)
    }
}
