import CassetteCore
import TestSupport
import Testing

@testable import CassetteReview

@Suite struct CassetteMergeTests {
    func merge(_ base: Bytes, _ ours: Bytes, _ theirs: Bytes) throws -> (isClean: Bool, text: String) {
        let merge = try CassetteMerge(base: read(base), ours: read(ours), theirs: read(theirs), rules: read(base).rules)
        return (!merge.hasConflict, try MergedText.text(of: merge, like: read(ours)).string)
    }

    @Test(arguments: [
        ("a1", "a1 b1", "a1 c1", "a1 b1 c1"), ("a1 b1", "a2 b1", "a1 b2", "a2 b2"), ("a1 b1", "a1", "a2 b1", "a2"),
        ("a1", "a2 b1", "a2 b1", "a2 b1"), ("a1 c1", "a1 c1 d1", "a1 b1 c1", "a1 b1 c1 d1"),
        ("a1 b1", "a2 b1", "b1 a1", "b1 a2"), ("a1 a2", "a1 a1 a2", "a1 a2 b1", "a1 a1 a2 b1"),
        ("x1 a1 a2 y1", "x2 a2 y2", "x1 a2 y1", "x2 a2 y2"), ("x1 a1 a2 y1", "x2 a2 y2", "x1 a1 a3 y1", "x2 a3 y2"),
    ])
    func differentInteractionsMergeCleanly(base: String, ours: String, theirs: String, expected: String) throws {
        let (isClean, text) = try merge(calls(base), calls(ours), calls(theirs))
        #expect(isClean, "\(text)")
        #expect(try shorthand(of: text) == expected, "\(text)")
    }

    @Test func eitherSideOfAnyConflictIsAWholeCassetteAndNothingIsLost() throws {
        for seed in SeededRandom.seeds(40) {
            var random = SeededRandom(seed: seed)
            // Each of four requests gets an answer in the base, ours and theirs. 0 means that the side lacks the
            // request.
            let rows = "abcd".map { name in (name, [random.int(0...1), random.int(0...3), random.int(0...3)]) }
            func spelled(_ pick: ([Int]) -> Int) -> String {
                rows.filter { pick($0.1) > 0 }.map { "\($0.0)\(pick($0.1))" }.joined(separator: " ")
            }
            let sides = (0...2).map { side in calls(spelled { $0[side] }) }
            let (isClean, text) = try merge(sides[0], sides[1], sides[2])
            #expect(isClean == rows.allSatisfy { Set($0.1).count < 3 }, "seed \(seed)")
            for (mine, other) in [(1, 2), (2, 1)] {
                let merged = try shorthand(of: resolved(text, ours: mine == 1)).split(separator: " ").sorted().joined(
                    separator: " ")
                #expect(merged == spelled { $0[mine] == $0[0] ? $0[other] : $0[mine] }, "seed \(seed)")
            }
        }
    }

    @Test func aVolatileChangeLosesTheMergeButAnEditedHeaderDoesNot() throws {
        func answer(_ header: String, _ number: Int) -> Bytes {
            cassetteText(
                #"{"request": {"method": "GET", "url": "https://api.example.com/a"}, "response": {"status": 200, "headers": ["\#(header)"], "json": [\#(number)]}}"#
            )
        }
        #expect(try shorthand(of: merge(answer("Date: 1", 1), answer("Date: 2", 1), answer("Date: 3", 2)).text) == "a2")
        #expect(try !merge(answer("Vary: a", 1), answer("Vary: b", 1), answer("Vary: a", 2)).isClean)
    }

    @Test func notesRulesAndOtherQueriesMergeByThemselves() throws {
        let (isClean, text) = try merge(
            cassetteText(call("/a", "[1]"), rules: #"{"ignore": ["response.body.x", "response.body.y"]}"#),
            cassetteText(
                call("/a", "[1]", extra: #""note": "why", "#), call("/p?n=1"),
                rules: #"{"ignore": ["response.body.y"]}"#),
            cassetteText(
                call("/a", "[2]"), call("/p?n=2"),
                rules: #"{"ignore": ["response.body.x", "response.body.y", "response.body.z"]}"#))
        let merged = try read(Bytes(text))
        #expect(isClean)
        #expect(merged.rules[.ignore].map(\.description) == ["response.body.y", "response.body.z"])
        #expect(merged.interactions.count == 3)
        #expect(merged.interactions[0].note == "why")
        #expect(merged.interactions[0].response?.body.bytes == "[2]")
    }
}
