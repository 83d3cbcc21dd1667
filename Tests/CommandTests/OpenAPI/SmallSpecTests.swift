import CassetteCore
import TestSupport
import Testing

/// Holds a model of one or two fields against a spec of one response.
@Suite struct SmallSpecTests {
    static let text = #"{"fields": {"a": "String"}}"#
    static let pair = #"{"fields": {"p": "T", "q": "T"}}, "T": {"fields": {"a": "String"}}"#
    static let required = "{required: [a], properties: {a: {type: string}}}"
    static let nullable = "{type: object, properties: {a: {type: string, nullable: true}}}"
    static let reference = "{$ref: '#/components/schemas/T'}"

    static func response(_ schema: String, status: Int = 200) -> String {
        "\(status): {content: {application/json: {schema: \(schema)}}}"
    }

    static func both(_ first: String, _ second: String) -> String {
        response("{properties: {p: \(first), q: \(second)}}")
    }

    func check(_ response: String, since old: String? = nil, model: String = text, flags: [String] = []) throws
        -> Child.Result
    {
        func spec(_ response: String) -> Bytes {
            Bytes(
                "openapi: 3.1.0\npaths: {/x: {get: {responses: {\(response)}}}}\ncomponents: {schemas: {T: \(Self.nullable)}}\n"
            )
        }
        let exchange =
            #""request": {"method": "GET", "url": "https://api.test/x"}, "response": {"status": 200, "json": {"a":"x"}}"#
        let cassette =
            #"{"cassette": 3, "interactions": [{\#(exchange), "readBy": ["M"]}], "models": {"M": \#(model)}}"#
        let folder = try Folder.newRepository()
        try folder.commit(["cassettes/a.json": Bytes(cassette), "spec.yaml": spec(old ?? response)])
        try folder.write("spec.yaml", spec(response))
        return try folder.start(["check", "--openapi", "spec.yaml"] + flags + (old == nil ? [] : ["--since", "HEAD"]))
            .wait()
    }

    @Test(arguments: [
        "200: {description: a}", "204: {description: a}", response(required, status: 201),
        response("{type: object, properties: {}, additionalProperties: false}"),
    ])
    func aResponseThatIsGoneIsBreaking(new: String) throws {
        let result = try check(new, since: Self.response(Self.required))
        #expect(result.status == 1, "\(result.output)\(result.errors)")
    }

    @Test func aResponseWithNoSchemaIsCounted() throws {
        #expect(try check("200: {description: a}").output.includes("1 response had no schema to judge"))
    }

    @Test func eachPlaceOfASharedSchemaCountsByItself() throws {
        let shared = Self.both(Self.reference, Self.reference)
        #expect(try check(Self.both(Self.nullable, Self.nullable), since: shared, model: Self.pair).status == 0)
        let changed = try check(shared, since: Self.both(Self.reference, Self.required), model: Self.pair)
        #expect(changed.status == 1 && changed.output.includes("q.a  may be null"), "\(changed.output)")
        #expect(try check(shared, model: Self.pair).output.ranges(of: "may be null").count == 1)
        let accepted = try check(shared, model: Self.pair, flags: ["--accept", "response.body.p.a"])
        #expect(accepted.status == 1 && accepted.output.includes("q.a  may be null"), "\(accepted.output)")
    }

    @Test(arguments: [
        (required, "{properties: {a: {type: string}}}", 1),
        ("{properties: {a: {type: string}}}", "{required: [b], properties: {a: {type: string}}}", 0),
        ("{}", "{properties: {a: {type: string}}}", 0),
    ])
    func onlyAFieldThatWasRequiredBecomesOptional(old: String, new: String, status: Int) throws {
        let result = try check(Self.response(new), since: Self.response(old))
        #expect(result.status == status, "\(result.output)\(result.errors)")
    }

    @Test(arguments: [
        ("{required: [], properties: {a: {type: string}}}", 1),
        ("{type: object, unevaluatedProperties: {type: [string, 'null']}}", 3),
        ("{properties: {a: {type: string}}, unevaluatedProperties: false}", 0),
        ("{type: array, unevaluatedItems: {type: string}}", 3),
        ("{properties: {a: {}}, if: {required: [z]}, else: {properties: {a: {type: 'null'}}}}", 3),
        ("{properties: {a: {type: string}}, if: {required: [z]}, then: {properties: {a: {const: x}}}}", 0),
        ("{properties: [{a: {type: integer}}]}", 2),
    ])
    func noKeywordThatMattersIsPassedOver(schema: String, status: Int) throws {
        let result = try check(Self.response(schema))
        #expect(result.status == status, "\(result.output)\(result.errors)")
    }

    @Test(arguments: [
        ("integer, format: uint32", "Int32", 1), ("integer, format: uint64", "Int", 1),
        ("integer, minimum: -5", "UInt", 1), ("integer, maximum: 1000000000000", "Int32", 1),
        ("integer, format: int64, maximum: 100", "Int32", 0), ("number, format: int32", "Int", 0),
        ("integer, exclusiveMaximum: 256", "UInt8", 0), ("integer, format: int64", "Int", 0),
    ])
    func anIntegerMustHoldTheStatedRange(schema: String, type: String, status: Int) throws {
        let result = try check(
            Self.response("{properties: {a: {type: \(schema)}}}"), model: Self.text.replacing("String", with: type))
        #expect(result.status == status, "\(result.output)\(result.errors)")
    }

    @Test(arguments: [("required: [p], ", true), ("", false)])
    func anObjectWithNoRequiredListIsWarnedOfInsideOneThatHasIt(list: String, warns: Bool) throws {
        let schema = "{\(list)properties: {p: {properties: {a: {type: string}}}}}"
        let model = Self.pair.replacing(#", "q": "T""#, with: "")
        let result = try check(Self.response(schema), model: model)
        #expect(result.status == 0 && result.output.includes("p.a  may be absent") == warns, "\(result.output)")
    }

    @Test func anAlternativeWithNoRequiredListHidesNoOther() throws {
        let schema = "{anyOf: [{properties: {a: {type: string}}}, {required: [], properties: {a: {type: string}}}]}"
        #expect(try check(Self.response(schema)).status == 1)
    }

    /// Each of 12 levels holds the next twice, so 4,096 paths lead to one nullable field.
    @Test(arguments: [(false, 0), (true, 3)])
    func aChangeAmongTooManyFindingsIsUnverified(changes: Bool, status: Int) throws {
        let levels = 0..<12
        func schema(secondOfLast: String) -> String {
            func reference(_ level: Int) -> String {
                "{$ref: '#/paths/~1x/get/responses/200/content/application~1json/schema/$defs/L\(level)'}"
            }
            let definitions = levels.map { level in
                let isLast = level == levels.last
                let first = isLast ? Self.reference : reference(level + 1)
                return "L\(level): {required: [p, q], properties: {p: \(first), q: \(isLast ? secondOfLast : first)}}"
            }
            return Self.response("{allOf: [\(reference(0))], $defs: {\(definitions.joined(separator: ", "))}}")
        }
        let types = levels.map { #"{"fields": {"p": "L\#($0)", "q": "L\#($0)"}}, "L\#($0)": "# }
        let model = types.joined() + #"{"fields": {"a": "String or absent"}}"#
        let new = schema(secondOfLast: Self.reference)
        let result = try check(new, since: changes ? schema(secondOfLast: Self.required) : new, model: model)
        #expect(result.status == status, "\(result.output.prefix(600))\(result.errors)")
        #expect(result.output.includes("has over 2,000 findings") == changes)
    }
}
