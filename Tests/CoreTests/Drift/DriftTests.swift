import CassetteCore
import CassetteDrift
import TestSupport
import Testing

@Suite struct DriftTests {
    func lines(_ old: HTTPResponse, _ new: HTTPResponse, rules: Rules = Rules()) throws -> [String] {
        let asked = try request("/")
        let comparison = Comparison(
            old: Interaction(request: asked, response: old), new: Interaction(request: asked, response: new),
            rules: rules)
        return comparison.differences.map { "\($0.severity) \($0.field) \($0.summary)" }
    }

    @Test(
        arguments: [
            (
                #"{"price":5,"at":"10:00"}"#, #"{"price":"5","at":"10:07","tax":1}"#,
                [
                    "breaking response.body.price number → string", "additive response.body.tax added: 1",
                    #"values response.body.at "10:00" → "10:07""#,
                ]
            ),
            (#"{"a":1.0,"b":"é"}"#, #"{"b":"\u00e9","a":1}"#, []),
            (#"{"a":1,"b":2}"#, #"{"b":2}"#, ["breaking response.body.a removed, was 1"]),
            (#"{"a":1}"#, #"{"a":null}"#, ["breaking response.body.a null, was always number"]),
            (#"{"a":null}"#, #"{"a":1}"#, ["additive response.body.a number, was always null"]),
            (#"[{"a":1},{"a":null}]"#, #"[{"a":null},{"a":null}]"#, ["values response.body[0].a 1 → null"]),
            (
                #"[{"id":1,"x":1},{"id":2}]"#, #"[{"id":1},{"id":2}]"#,
                ["breaking response.body[*].x removed, was 1 (at response.body[0].x)"]
            ),
            (#"{"a":[]}"#, #"{"a":[{"b":1}]}"#, [#"values response.body.a[0] added: {"b": 1}"#]),
            (#"{"a":[{"b":1}]}"#, #"{"a":[]}"#, [#"values response.body.a[0] removed, was {"b": 1}"#]),
            (
                #"[{"id":1,"v":1},{"id":2,"v":2}]"#, #"[{"id":0,"v":0},{"id":1,"v":1},{"id":2,"v":2}]"#,
                [#"values response.body[0] added: {"id": 0, "v": 0}"#]
            ),
            (#"["a","b","c"]"#, #"["a","x","b","c"]"#, [#"values response.body[1] added: "x""#]),
            (#"[{"id":1},{"id":2}]"#, #"[{"id":2},{"id":1}]"#, ["values response.body reordered"]),
            (#"{"USD":1,"EUR":2}"#, #"{"USD":1}"#, ["values response.body.EUR removed, was 2"]),
            (#"{"PRICE":1,"OPEN":2,"LOW":3}"#, #"{"OPEN":2,"LOW":3}"#, ["breaking response.body.PRICE removed, was 1"]),
            (#"{"2026-01-01":"a"}"#, #"{}"#, [#"values response.body.2026-01-01 removed, was "a""#]),
            (
                #"{"billing":{"zip":1},"shipping":{"zip":2}}"#, #"{"billing":{"zip":1}}"#,
                [#"breaking response.body.shipping removed, was {"zip": 2}"#]
            ),
            (#"{"price":1}"#, #"{"price_usd":1}"#, ["breaking response.body.price renamed to price_usd"]),
            (#"{"t":"REDACTED_A"}"#, #"{"t":"REDACTED_A_2"}"#, []),
            ("{}", "[]", ["breaking response.body object → array"]),
            ("{}", "oops", ["breaking response.body JSON → text"]),
        ] as [(String, String, [String])])
    func json(old: String, new: String, expected: [String]) throws {
        #expect(try lines(.json(old), .json(new)) == expected)
    }

    @Test(arguments: [
        (RuleKind.ignore, #"{"a":{"x":1}}"#, #"{"a":{"x":2}}"#, nil),
        (.ignore, #"{"a":1}"#, #"{"a":"1"}"#, Severity.breaking),
        (.optional, #"{"a":1}"#, "{}", .values), (.optional, #"{"a":1}"#, #"{"a":null}"#, .values),
        (.optional, "{}", #"{"a":1}"#, .values), (.optional, #"{"a":1}"#, #"{"a":"1"}"#, .breaking),
        (.maps, #"{"a":{"x":1,"y":2}}"#, #"{"a":{"z":1}}"#, .values),
        (.maps, #"{"a":{"x":1}}"#, #"{"a":{"z":"1"}}"#, .breaking),
    ])
    func aRuleOnAField(name: RuleKind, old: String, new: String, expected: Severity?) throws {
        let found = try lines(.json(old), .json(new), rules: rules([name: "response.body.a"]))
        #expect(found.first?.cut(at: .space)?.before == expected?.rawValue)
    }

    @Test(
        arguments: [
            ("text/plain", "a\nb\nc", "a\nB\nc", [#"values response.body line 2: "b" → "B""#]),
            ("application/x-www-form-urlencoded", "a=1&b=2", "b=2&a=1", []),
            (
                "application/x-www-form-urlencoded", "a=1&b=2", "a=3",
                [#"breaking response.body.b removed, was "2""#, #"values response.body.a "1" → "3""#]
            ),
            (
                "text/event-stream", "event: a\ndata: 1\n\nevent: done\ndata: 1\n\n",
                "event: a\ndata: 1\n\nevent: end\ndata: 1\n\n",
                [
                    #"breaking response.events removed, was events of type "done""#,
                    #"additive response.events added: events of type "end""#,
                ]
            ),
            ("image/png", "\0a", "\0bc", ["values response.body 2 bytes (b4eb37da) → 3 bytes (6bad358c)"]),
            (
                "text/event-stream", "event: a\ndata: {\"x\":1}\n\nevent: b\ndata: {\"y\":1}\n\n",
                ": ping\n\nevent: a\ndata: {\"x\":2}\n\nevent: b\ndata: {\"y\":1}\n\n",
                ["values response.events[0].x 1 → 2"]
            ),
            (
                "application/x-ndjson", "{\"type\":\"a\",\"x\":1}\n{\"type\":\"b\"}\n",
                "{\"type\":\"a\"}\n{\"type\":\"b\"}\n",
                ["breaking response.events[*].x removed, was 1 (at response.events[0].x)"]
            ),
        ] as [(String, String, String, [String])])
    func otherBodies(type: String, old: String, new: String, expected: [String]) throws {
        let responses = [old, new].map {
            HTTPResponse(status: 200, headers: ["Content-Type": type], body: Body(Bytes($0)))
        }
        #expect(try lines(responses[0], responses[1]) == expected)
    }

    @Test func statusAndHeaders() throws {
        #expect(try lines(.json("{}"), .json("[]", status: 201)) == ["breaking response.status 200 → 201"])
        #expect(
            try lines(.json("{}"), HTTPResponse(status: 200, headers: ["Content-Type": "text/html"])) == [
                "breaking response.header.Content-Type application/json → text/html"
            ])
        #expect(
            try lines(.json("{}"), .json("{}", headers: ["sunset": "soon", "Date": "x", "X-V": "2"])) == [
                "additive response.header.Sunset added: soon"
            ])
        #expect(
            try lines(
                .json("{}", headers: ["Set-Cookie": "a=1"]),
                .json("{}", headers: ["Set-Cookie": "a=2", "Set-Cookie": "b=1"])) == [
                    "additive response.cookie.b added: a cookie"
                ])
        #expect(
            try lines(
                .json("{}", headers: ["X-V": "1"]), .json("{}", headers: ["X-V": "2"]),
                rules: rules([.watch: "response.header.x-v"])) == ["values response.header.X-V 1 → 2"])
    }

    /// Makes JSON with coins that are keyed by their symbols. The first coin has no image.
    static func coins(_ range: Range<Int> = 0..<3000, _ edit: (Int, String) -> String = { $1 }) -> HTTPResponse {
        let entries = range.map { number in
            let symbol = String(number + 36 * 36 * 10, radix: 36).uppercased()
            let image = number == 0 ? "" : #","ImageUrl":"/\#(number).png""#
            return edit(
                number, #""\#(symbol)":{"Name":"Coin \#(number)","Price":\#(number).5,"Rank":\#(number)\#(image)}"#)
        }
        return .json(#"{"Response":"Success","Data":{\#(entries.joined(separator: ","))}}"#)
    }

    @Test func threeThousandCoins() throws {
        func drift(_ old: Bytes, _ new: Bytes, only: Int? = nil) throws -> [String] {
            try lines(
                Self.coins(), Self.coins { only ?? $0 == $0 ? Bytes($1).replacingAll(old, with: new).string : $1 })
        }
        #expect(
            try drift(".5", ".75") == [
                "values response.body.Data.*.Price 0.5 → 0.75 (3,000 places, first at response.body.Data.A00.Price)"
            ])
        #expect(
            try lines(Self.coins(), Self.coins(2..<3005)).map { $0.prefix(34) } == [
                "values response.body.Data.* added:", "values response.body.Data.* remove",
            ])
        #expect(
            try drift("{", #"{"Algo":"x","#) == [
                #"additive response.body.Data.*.Algo added: "x" (3,000 places, first at response.body.Data.A00.Algo)"#
            ])
        #expect(
            try drift("\"Name\"", "\"Title\"") == ["breaking response.body.Data.*.Name renamed to Title (3,000 places)"]
        )
        #expect(
            try drift("\"Rank\":7,", "\"Rank\":\"7\",") == [
                "breaking response.body.Data.*.Rank number → string (at response.body.Data.A07.Rank)"
            ])
        #expect(
            try drift("\"Rank\":9,", "", only: 9) == [
                "breaking response.body.Data.*.Rank missing (at response.body.Data.A09.Rank)"
            ])
    }

    /// A generated shape, which can be filled with values and changed at a known place.
    indirect enum Shape {
        case number, string, boolean, null
        case record([(String, Shape)])
        case list(Shape), map(Shape)

        static func random(_ random: inout SeededRandom, depth: Int) -> Shape {
            switch depth == 0 ? random.int(0...2) : random.int(0...6) {
            case 0: .number
            case 1: .string
            case 2: .boolean
            case 3: .list(.random(&random, depth: depth - 1))
            case 4: .map(.random(&random, depth: depth - 1))
            default: record(&random, depth: depth)
            }
        }

        static func record(_ random: inout SeededRandom, depth: Int) -> Shape {
            let names = ["id", "title", "owner", "price", "tags", "state"].shuffled(using: &random).prefix(
                random.int(1...4))
            return .record(names.map { ($0, .random(&random, depth: depth - 1)) })
        }

        func filled(_ random: inout SeededRandom, least: Int) -> String {
            switch self {
            case .number: return "\(random.int(0...99))" + random.pick(["", ".5"])
            case .string: return "\"\(random.text(4))\""
            case .boolean: return random.pick(["true", "false"])
            case .null: return "null"
            case .list(let shape):
                return "["
                    + (0..<random.int(least...4)).map { _ in shape.filled(&random, least: least) }.joined(
                        separator: ",") + "]"
            case .map(let shape):
                let keys = (1000...1009).shuffled(using: &random).prefix(random.int(least...4))
                return "{" + keys.map { "\"\($0)\":" + shape.filled(&random, least: least) }.joined(separator: ",")
                    + "}"
            case .record(let fields):
                return "{"
                    + fields.shuffled(using: &random).map { "\"\($0)\":" + $1.filled(&random, least: least) }.joined(
                        separator: ",") + "}"
            }
        }

        /// Returns the shape with the fields of one record changed, or nil if it holds no record.
        func changed(_ random: inout SeededRandom, _ change: ([(String, Shape)]) -> [(String, Shape)]) -> Shape? {
            switch self {
            case .list(let shape): return shape.changed(&random, change).map(Shape.list)
            case .map(let shape): return shape.changed(&random, change).map(Shape.map)
            case .record(var fields):
                let at = random.int(0...fields.count - 1)
                guard let deeper = fields[at].1.changed(&random, change) else { return .record(change(fields)) }
                fields[at].1 = deeper
                return .record(fields)
            default: return nil
            }
        }
    }

    @Test func knownChangesGetTheirSeverityAndValuesAreNeverWorse() throws {
        let changes: [(Severity, ([(String, Shape)]) -> [(String, Shape)])] = [
            (.additive, { $0 + [("extra", .string)] }), (.breaking, { Array($0.dropFirst()) }),
            (.breaking, { [("other", $0[0].1)] + $0.dropFirst() }),
            (.breaking, { [($0[0].0, .null)] + $0.dropFirst() }),
            (
                .breaking,
                { fields in
                    let isString = if case .string = fields[0].1 { true } else { false }
                    return [(fields[0].0, isString ? .number : .string)] + fields.dropFirst()
                }
            ),
        ]
        for seed in SeededRandom.seeds(200) {
            var random = SeededRandom(seed: seed)
            let shape = Shape.record(&random, depth: 4)
            let old = shape.filled(&random, least: 0)
            let new = shape.filled(&random, least: 0)
            #expect(
                try lines(.json(old), .json(new)).allSatisfy { $0.hasPrefix("values") }, "seed \(seed): \(old) \(new)")

            let (severity, change) = random.pick(changes)
            let before = shape.filled(&random, least: 1)
            let after = try #require(shape.changed(&random, change)).filled(&random, least: 1)
            #expect(
                try lines(.json(before), .json(after)).first?.hasPrefix(severity.rawValue) == true,
                "seed \(seed): \(before) \(after)")

            let asked = try request("/")
            let merged = Comparison(
                old: Interaction(request: asked, response: .json(before)),
                new: Interaction(request: asked, response: .json(after)), rules: Rules()
            ).merged
            #expect(
                try JSONValue(parsing: merged.response?.body.bytes ?? "").canonical
                    == JSONValue(parsing: Bytes(after)).canonical, "seed \(seed)")
        }
    }
}
