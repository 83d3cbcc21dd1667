import CassetteCore
import CassetteTesting
import TestSupport

/// Changes recorded bodies at random, and compares the command's verdict with what the decoder does.
@Suite(.takesTurns, .watchesDecoder) struct ModelPropertyTests {
    static let bodyCount = 60
    static let roundCount = 5

    @Test(arguments: ModelSubject.all, SeededRandom.seeds(1)) func whatTheCommandPassesDecodes(
        subject: ModelSubject, seed: Int
    ) async throws {
        var random = SeededRandom(seed: seed)
        let live = Locked([String](repeating: subject.body, count: Self.bodyCount))
        let folder = try Folder()
        let origin = try Origin { request in .json(live.withLock { $0[Int(request.url.path.string.dropFirst()) ?? 0] })
        }
        try await folder.session(.record) { replay in
            for index in 0..<Self.bodyCount {
                try subject.reading(
                    await replay.urlSession.data(from: #require(URL(string: "\(origin.url)/\(index)"))).0)
            }
        }
        let recorded = try JSONValue(parsing: Bytes(subject.body))
        var counts = (passed: 0, decoded: 0, thrown: 0)
        for _ in 0..<Self.roundCount {
            let bodies = (0..<Self.bodyCount).map { _ in random.changing(recorded) }
            live.withLock { $0 = bodies }
            let output = try folder.cassette("refresh", "--check", "--format", "json", "c.json").output
            let entries = try JSONValue(parsing: Bytes(output)).descendants.filter { $0["differences"] != nil }
            for (index, body) in bodies.enumerated() {
                let entry = entries.first { $0["url"]?.string == "\(origin.url)/\(index)" }
                let passes = entry?["severity"]?.string != "breaking" && entry?["verdict"]?.string != "unverified"
                let decodes = (try? subject.reading(Data(body.utf8))) != nil
                try #require(decodes || !passes, "passed, but does not decode: \(body)")

                let saysItThrows = entry?.raw.string.includes("\"modelBreaks\"") == true
                try #require(!decodes || !saysItThrows, "decodes: \(body)\n\(entry?.raw.string ?? "")")
                counts.passed += passes ? 1 : 0
                counts.decoded += decodes ? 1 : 0
                counts.thrown += decodes ? 0 : 1
            }
        }
        #expect(
            counts.thrown >= 30 && counts.passed >= 30 && counts.passed * 2 >= counts.decoded,
            "both outcomes must be common: \(counts)")
    }
}

extension JSONValue {
    fileprivate var descendants: [JSONValue] { (elements + members.map(\.value)).flatMap { [$0] + $0.descendants } }
}

extension SeededRandom {
    private static let values = [
        "null", "null", "true", "false", "0", "-1", "3", "300", "2.5", "2.0", "1e3", "9223372036854775808", #""""#,
        #""3""#, #""word""#,
        #""2021-12-31T23:59:59+02:00""#, #""2021-12-31""#, #""2021-12-31T23:59:59.123Z""#,
        #""0f8fad5b-d9cb-469f-a165-70867728950e""#,
        #""transfer""#, #""image""#, #""token""#, #""failed""#, "[]", "[1]", #"["a"]"#, "[null]", "[{}]", "{}",
        #"{"a":1}"#,
    ]
    /// The keys that some model reads and its body does not have.
    private static let absentKeys = [
        "nick_name", "nickName", "iban", "fee", "url", "error", "until", "NextPage", "parent", "unknown",
    ]

    /// Removes, renames, adds or replaces one or two values. A new value may be one from elsewhere in the body.
    fileprivate mutating func changing(_ root: JSONValue) -> String {
        let all = root.descendants
        let members = ([root] + all).flatMap(\.members)
        var replaced: [Range<Int>: String] = [:]
        var newKeys: [Range<Int>: String] = [:]
        var added: [Range<Int>: String] = [:]
        for _ in 1...int(1...2) {
            let value = oneIn(3) ? pick(all).raw.string : pick(Self.values)
            let member = pick(members)
            switch int(0...6) {
            case 0: newKeys[member.key.range] = ""
            case 1:
                newKeys[member.key.range] =
                    "\"\(pick([member.name + "_v2", member.name.uppercased(), member.name.replacing("_", with: "")]))\""
            case 2:
                let container = pick(([root] + all).filter(\.isContainer))
                let key = pick(Self.absentKeys)
                if container[key] == nil {
                    added[container.range] = container.kind == .object ? "\"\(key)\":\(value)" : value
                }
            case 3: replaced[member.value.range] = pick(all.filter { $0.kind == member.value.kind }).raw.string
            default: replaced[pick(all).range] = value
            }
        }
        func text(of value: JSONValue) -> String {
            if let other = replaced[value.range] { return other }
            guard value.isContainer else { return value.raw.string }
            let kept = value.members.filter { newKeys[$0.key.range] != "" }
            let lines = kept.map { "\(newKeys[$0.key.range] ?? $0.key.raw.string):\(text(of: $0.value))" }
            let inner = (lines + value.elements.map(text(of:)) + [added[value.range]].compactMap { $0 }).joined(
                separator: ",")
            return value.kind == .array ? "[\(inner)]" : "{\(inner)}"
        }
        return text(of: root)
    }
}
