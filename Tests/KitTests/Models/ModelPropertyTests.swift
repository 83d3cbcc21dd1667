import CassetteCore
import CassetteTesting
import TestSupport

@Suite struct ModelPropertyTests {
    struct Account: Decodable {
        struct Owner: Decodable {
            let fullName: String
            let age: Int?
        }

        enum Limit: Decodable {
            case daily(amount: Int)
            case until(date: Date, note: String?)
        }

        let id: Int
        let isOpen: Bool
        let owner: Owner?
        let tags: [String]
        let partners: [String: Owner]
        let payments: [Payment]
        let limits: [Limit]
    }

    @Test(arguments: SeededRandom.seeds(4)) func theVerdictAgreesWithTheDecoder(seed: Int) async throws {
        var random = SeededRandom(seed: seed)
        let recorded = (0..<6).map { _ in #"{"items":[\#(random.list(1...4) { $0.account() })],"next":"2"}"# }
        let live = Locked(recorded)
        let folder = try Folder()
        let origin = try Origin { request in
            .json(live.withLock { $0[Int(request.url.path.string.dropFirst()) ?? 0] })
        }
        for variables in [Variables.record, [:]] {
            try await folder.session(variables) { replay in
                replay.expect(Page<Account>.self, decoder: .api)
                for index in recorded.indices { await replay.urlSession.get("\(origin.url)/\(index)") }
            }
        }

        var outcomes: [Bool] = []
        for _ in 0..<40 {
            let bodies = try recorded.map { try random.changingShape(of: $0) }
            live.withLock { $0 = bodies }
            let output = try folder.cassette("refresh", "--check", "--format", "json", "c.json").output
            let entries = try JSONValue(parsing: Bytes(output)).descendants.filter { $0["differences"] != nil }
            try #require(entries.count == bodies.count, "\(output)")
            for (index, body) in bodies.enumerated() {
                let entry = try #require(entries.first { $0["url"]?.string == "\(origin.url)/\(index)" })
                let decodes = (try? JSONDecoder.api.decode(Page<Account>.self, from: Data(body.utf8))) != nil
                try #require(
                    (entry["severity"]?.string != "breaking") == decodes,
                    "recorded: \(recorded[index])\nlive: \(body)\n\(entry.raw.string)")
                outcomes.append(decodes)
            }
        }
        #expect((30...210).contains(outcomes.count { $0 }), "both outcomes must be common")
    }
}

extension JSONValue {
    fileprivate var descendants: [JSONValue] { (elements + members.map(\.value)).flatMap { [$0] + $0.descendants } }
}

extension SeededRandom {
    fileprivate mutating func list(_ counts: ClosedRange<Int>, _ item: (inout SeededRandom) -> String) -> String {
        (0..<int(counts)).map { _ in item(&self) }.joined(separator: ",")
    }

    private mutating func owner() -> String {
        let age = pick([#""age":\#(int(18...80)),"#, #""age":null,"#, ""])
        return #"{"full_name":"\#(text(5))",\#(age)"city":"\#(text(4))"}"#
    }

    fileprivate mutating func account() -> String {
        let payments = list(0...3) {
            let fee = $0.pick([#","fee":0.5"#, #","fee":null"#, ""])
            return #"{"via":"\#($0.pick(["card", "transfer"]))","number":"\#($0.text(4))","iban":"DE1"\#(fee)}"#
        }
        let limits = list(0...2) {
            $0.pick([#"{"daily":{"amount":5,"unit":"eur"}}"#, #"{"until":{"date":"2020-01-02T03:04:05Z","note":"a"}}"#])
        }
        return """
            {"id":\(int(1...999)),"is_open":\(oneIn(2)),"owner":\(oneIn(4) ? "null" : owner()),\
            "tags":[\(list(0...2) { "\"\($0.text(3))\"" })],"partners":{\(list(0...2) { "\"\($0.text(6))\":\($0.owner())" })},\
            "payments":[\(payments)],"limits":[\(limits)],"stats":{"visits":\(int(1...9)),"days":[1,2]},"memo":"\(text(4))"}
            """
    }

    /// Removes, renames, nulls or retypes one or two fields, each in one place or wherever its name occurs.
    fileprivate mutating func changingShape(of body: String) throws -> String {
        let root = try JSONValue(parsing: Bytes(body))
        let values = root.descendants.filter { $0.kind != .null }
        let members = ([root] + values).flatMap(\.members).filter { $0.value.kind != .null }
        var replaced: [Range<Int>: String] = [:]
        var newKeys: [Range<Int>: String] = [:]
        for _ in 1...int(1...2) {
            let one = pick(members)
            let chosen = oneIn(2) ? [one] : members.filter { $0.name == one.name }
            let isRemoval = oneIn(2)
            guard oneIn(2) else {
                for member in chosen { newKeys[member.key.range] = isRemoval ? "" : "\"new_\(member.name)\"" }
                continue
            }
            let targets = oneIn(5) ? [pick(values)] : chosen.map(\.value)
            let others = try ["null", "null", "true", "3", #""3""#, "[]", "[1]", #"{"a":1}"#].filter { text in
                let kind = try JSONValue(parsing: Bytes(text)).kind
                return !targets.contains { $0.kind == kind }
            }
            let other = pick(others)
            for target in targets { replaced[target.range] = other }
        }
        func text(of value: JSONValue) -> String {
            if let other = replaced[value.range] { return other }
            if value.kind == .array { return "[\(value.elements.map(text(of:)).joined(separator: ","))]" }
            guard value.kind == .object else { return value.raw.string }
            let kept = value.members.filter { newKeys[$0.key.range] != "" }
            let lines = kept.map { "\(newKeys[$0.key.range] ?? $0.key.raw.string):\(text(of: $0.value))" }
            return "{\(lines.joined(separator: ","))}"
        }
        return text(of: root)
    }
}
