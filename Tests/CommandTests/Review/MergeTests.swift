import CassetteCore
import TestSupport
import Testing

@Suite struct MergeTests {
    let folder: Folder
    let path = "cassettes/mon café's.json"

    init() throws {
        folder = try .newRepository()
    }

    /// Builds a cassette from shorthand. In "a1 b2", /a is answered with [1] and /b with [2].
    static func calls(_ short: String) -> Bytes {
        cassetteText(short.split(separator: " ").map { call("/\($0.prefix(1))", "[\($0.dropFirst())]") })
    }

    func short(_ text: String) throws -> String {
        try CassetteReader.read(Bytes(text), path: "merged") { _ in "" }.interactions.map {
            "\($0.request.url.path.slice(from: 1))\($0.response?.body.bytes.string.dropFirst().dropLast() ?? "")"
        }.joined(separator: " ")
    }

    /// The text with one side of each conflict chosen.
    func resolved(_ text: String, ours: Bool) -> String {
        var isKept = true
        return Bytes(text).ranges(separatedBy: .lineFeed).map { Bytes(text).slice($0).string }.filter { line in
            guard let next = ["<<<<<<< ours": ours, "=======": !ours, ">>>>>>> theirs": true][line.trimmed] else {
                return isKept
            }
            isKept = next
            return false
        }.joined(separator: "\n")
    }

    func merge(_ base: Bytes, _ ours: Bytes, _ theirs: Bytes) throws -> (result: Child.Result, text: String) {
        for (name, text) in [("base", base), ("ours", ours), ("theirs", theirs)] { try folder.write(name, text) }
        return (try folder.cassette("merge", "base", "ours", "theirs"), try folder.read("ours"))
    }

    func mergeBranches(_ base: Bytes?, _ ours: Bytes, _ theirs: Bytes) throws -> Child.Result {
        try folder.cassette("git-setup")
        try folder.commit(base.map { [path: $0] } ?? [:])
        try folder.git("checkout", "-q", "-b", "feature")
        try folder.commit([path: theirs])
        try folder.git("checkout", "-q", "main")
        try folder.commit([path: ours])
        return try folder.git("merge", "--no-edit", "feature")
    }

    @Test(arguments: [
        ("a1", "a1 b1", "a1 c1", "a1 b1 c1"), ("a1 b1", "a2 b1", "a1 b2", "a2 b2"), ("a1 b1", "a1", "a2 b1", "a2"),
        ("a1", "a2 b1", "a2 b1", "a2 b1"), ("a1 c1", "a1 c1 d1", "a1 b1 c1", "a1 b1 c1 d1"),
        ("a1 b1", "a2 b1", "b1 a1", "b1 a2"), ("a1 a2", "a1 a1 a2", "a1 a2 b1", "a1 a1 a2 b1"),
        ("x1 a1 a2 y1", "x2 a2 y2", "x1 a2 y1", "x2 a2 y2"), ("x1 a1 a2 y1", "x2 a2 y2", "x1 a1 a3 y1", "x2 a3 y2"),
    ])
    func differentInteractionsMergeCleanly(base: String, ours: String, theirs: String, expected: String) throws {
        let (result, text) = try merge(Self.calls(base), Self.calls(ours), Self.calls(theirs))
        #expect(result.status == 0, "\(text)")
        #expect(try short(text) == expected, "\(text)")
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
            let sides = (0...2).map { side in Self.calls(spelled { $0[side] }) }
            let (result, text) = try merge(sides[0], sides[1], sides[2])
            #expect(result.status == (rows.contains { Set($0.1).count == 3 } ? 1 : 0), "seed \(seed)")
            for (mine, other) in [(1, 2), (2, 1)] {
                let merged = try short(resolved(text, ours: mine == 1)).split(separator: " ").sorted().joined(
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
        #expect(try short(merge(answer("Date: 1", 1), answer("Date: 2", 1), answer("Date: 3", 2)).text) == "a2")
        #expect(try merge(answer("Vary: a", 1), answer("Vary: b", 1), answer("Vary: a", 2)).result.status == 1)
    }

    @Test func notesRulesAndOtherQueriesMergeByThemselves() throws {
        let (result, _) = try merge(
            cassetteText(call("/a", "[1]"), rules: #"{"ignore": ["response.body.x", "response.body.y"]}"#),
            cassetteText(
                call("/a", "[1]", extra: #""note": "why", "#), call("/p?n=1"),
                rules: #"{"ignore": ["response.body.y"]}"#),
            cassetteText(
                call("/a", "[2]"), call("/p?n=2"),
                rules: #"{"ignore": ["response.body.x", "response.body.y", "response.body.z"]}"#))
        let merged = try CassetteFile.load(folder["ours"]).cassette
        #expect(result.status == 0)
        #expect(merged.rules[.ignore].map(\.description) == ["response.body.y", "response.body.z"])
        #expect(merged.interactions.count == 3)
        #expect(merged.interactions[0].note == "why")
        #expect(merged.interactions[0].response?.body.bytes == "[2]")
    }

    @Test func aConflictOverRepeatKeepsBothAndTheLineEnds() throws {
        let ours = cassetteText(call("/a", "[2]"), rules: #"{"repeat": "never"}"#).replacingAll("\n", with: "\r\n")
        let (result, text) = try merge(
            Self.calls("a1"), ours, cassetteText(call("/a", "[3]"), rules: #"{"repeat": "always"}"#))
        #expect(result.status == 1)
        #expect(result.errors.includes("conflict in the rule repeat"))
        #expect(text.includes("=======\r\n"))
        #expect(resolved(text, ours: true).includes("never"))
        #expect(resolved(text, ours: false).includes("always"))
        #expect(try short(resolved(text, ours: true)) == "a2")
        #expect(try short(resolved(text, ours: false)) == "a3")
    }

    @Test func byHandAFileThatDoesNotLoadChangesNothing() throws {
        let (result, text) = try merge(Self.calls("a1"), Self.calls("a2"), "{")
        #expect(result.status == 2)
        #expect(result.errors.includes("theirs:1:"))
        #expect(Bytes(text) == Self.calls("a2"))
    }

    @Test(arguments: [true, false]) func gitMergesBranchesThatAddDifferentInteractions(hasBase: Bool) throws {
        let result = try mergeBranches(hasBase ? Self.calls("a1") : nil, Self.calls("a1 b1"), Self.calls("a1 c1"))
        #expect(result.status == 0, "\(result.errors)")
        #expect(try short(folder.read(path)) == "a1 b1 c1", "\(result.errors)")
    }

    @Test func gitReportsATrueConflictByInteraction() throws {
        let result = try mergeBranches(Self.calls("a1 b1"), Self.calls("a2 b1"), Self.calls("a3 b2"))
        #expect(result.status == 1)
        #expect(
            result.errors
                == "cassette: \(path): conflict in GET https://api.example.com/a: both sides changed it\n")
        let text = try folder.read(path)
        #expect(try short(resolved(text, ours: true)) == "a2 b2")
        #expect(try short(resolved(text, ours: false)) == "a3 b2")
        #expect(try folder.git("diff", "--cached").status == 0)
    }

    @Test func underGitAFileThatDoesNotLoadIsMergedByLines() throws {
        let result = try mergeBranches(Self.calls("a1"), Self.calls("a2"), "broken\n")
        #expect(result.status == 1)
        #expect(result.errors.includes("merging by lines"))
        #expect(try folder.read(path).includes("broken"))
        #expect(try folder.read(path).includes("[2]"))
    }

    @Test(arguments: [true, false]) func aRequestThatOneSideEditsAndTheOtherAddsIsOne(isOursEdited: Bool) throws {
        let first = call("/p?n=1", "[1]")
        let second = call("/p?n=2", "[2]")
        func merged(adding added: String) throws -> (result: Child.Result, text: String) {
            let sides = [cassetteText(second), cassetteText(first, added)]
            return try merge(cassetteText(first), sides[isOursEdited ? 0 : 1], sides[isOursEdited ? 1 : 0])
        }
        #expect(try short(merged(adding: second).text) == "p2")
        #expect(try merged(adding: call("/p?n=2", "[3]")).result.errors.includes("both sides added it"))
    }

    @Test func anEmptiedSideRemovesNothing() throws {
        let (result, text) = try merge(Self.calls("a1"), Self.calls("a1 b1"), "")
        #expect(result.status == 2)
        #expect(Bytes(text) == Self.calls("a1 b1"))
    }

    @Test func withTwoCommonAncestorsARemovalStays() throws {
        #expect(try mergeBranches(Self.calls("a1"), Self.calls("a1 x1"), Self.calls("y1 a1")).status == 0)
        try folder.git("checkout", "-q", "feature")
        #expect(try folder.git("merge", "--no-edit", "main^").status == 0)
        try folder.commit([path: Self.calls("y1 a2 x1")])
        try folder.git("checkout", "-q", "main")
        try folder.commit([path: Self.calls("y1 a1")])
        #expect(try folder.git("merge", "--no-edit", "feature").status == 0)
        #expect(try short(folder.read(path)) == "y1 a2")
    }

    @Test func whereGitCannotFindTheProgramBothSidesAreMarked() throws {
        try folder.cassette("git-setup", environment: ["PATH": Child.products + ":/usr/bin:/bin"])
        let driver = try folder.git("config", "merge.cassette.driver").output.trimmed
        try folder.git("config", "merge.cassette.driver", Bytes(driver).replacingAll("cassette", with: "absent").string)
        try folder.commit([path: Self.calls("a1")])
        try folder.git("checkout", "-q", "-b", "feature")
        try folder.commit([path: Self.calls("a3")])
        try folder.git("checkout", "-q", "main")
        try folder.commit([path: Self.calls("a2")])
        #expect(try folder.git("merge", "feature").status == 1)
        let text = try folder.read(path)
        #expect(try short(resolved(text, ours: true)) == "a2")
        #expect(try short(resolved(text, ours: false)) == "a3")
    }
}
