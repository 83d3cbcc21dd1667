import CassetteCore
import TestSupport
import Testing

@Suite struct MergeTests {
    let folder: Folder
    let path = "cassettes/mon café's.json"

    init() throws {
        folder = try .newRepository()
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

    @Test func aConflictOverRepeatKeepsBothAndTheLineEnds() throws {
        let ours = cassetteText(call("/a", "[2]"), rules: #"{"repeat": "never"}"#).replacingAll("\n", with: "\r\n")
        let (result, text) = try merge(
            calls("a1"), ours, cassetteText(call("/a", "[3]"), rules: #"{"repeat": "always"}"#))
        #expect(result.status == 1)
        #expect(result.errors.includes("conflict in the rule repeat"))
        #expect(text.includes("=======\r\n"))
        #expect(resolved(text, ours: true).includes("never"))
        #expect(resolved(text, ours: false).includes("always"))
        #expect(try shorthand(of: resolved(text, ours: true)) == "a2")
        #expect(try shorthand(of: resolved(text, ours: false)) == "a3")
    }

    @Test func byHandAFileThatDoesNotLoadChangesNothing() throws {
        let (result, text) = try merge(calls("a1"), calls("a2"), "{")
        #expect(result.status == 2)
        #expect(result.errors.includes("theirs:1:"))
        #expect(Bytes(text) == calls("a2"))
    }

    @Test(arguments: [true, false]) func gitMergesBranchesThatAddDifferentInteractions(hasBase: Bool) throws {
        let result = try mergeBranches(hasBase ? calls("a1") : nil, calls("a1 b1"), calls("a1 c1"))
        #expect(result.status == 0, "\(result.errors)")
        #expect(try shorthand(of: folder.read(path)) == "a1 b1 c1", "\(result.errors)")
    }

    @Test func gitReportsATrueConflictByInteraction() throws {
        let result = try mergeBranches(calls("a1 b1"), calls("a2 b1"), calls("a3 b2"))
        #expect(result.status == 1)
        #expect(
            result.errors
                == "cassette: \(path): conflict in GET https://api.example.com/a: both sides changed it\n")
        let text = try folder.read(path)
        #expect(try shorthand(of: resolved(text, ours: true)) == "a2 b2")
        #expect(try shorthand(of: resolved(text, ours: false)) == "a3 b2")
        #expect(try folder.git("diff", "--cached").status == 0)
    }

    @Test func underGitAFileThatDoesNotLoadIsMergedByLines() throws {
        let result = try mergeBranches(calls("a1"), calls("a2"), "broken\n")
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
        #expect(try shorthand(of: merged(adding: second).text) == "p2")
        #expect(try merged(adding: call("/p?n=2", "[3]")).result.errors.includes("both sides added it"))
    }

    @Test func anEmptiedSideRemovesNothing() throws {
        let (result, text) = try merge(calls("a1"), calls("a1 b1"), "")
        #expect(result.status == 2)
        #expect(Bytes(text) == calls("a1 b1"))
    }

    @Test func withTwoCommonAncestorsARemovalStays() throws {
        #expect(try mergeBranches(calls("a1"), calls("a1 x1"), calls("y1 a1")).status == 0)
        try folder.git("checkout", "-q", "feature")
        #expect(try folder.git("merge", "--no-edit", "main^").status == 0)
        try folder.commit([path: calls("y1 a2 x1")])
        try folder.git("checkout", "-q", "main")
        try folder.commit([path: calls("y1 a1")])
        #expect(try folder.git("merge", "--no-edit", "feature").status == 0)
        #expect(try shorthand(of: folder.read(path)) == "y1 a2")
    }

    @Test func whereGitCannotFindTheProgramBothSidesAreMarked() throws {
        try folder.cassette("git-setup", environment: ["PATH": Child.products + ":/usr/bin:/bin"])
        let driver = try folder.git("config", "merge.cassette.driver").output.trimmed
        try folder.git("config", "merge.cassette.driver", Bytes(driver).replacingAll("cassette", with: "absent").string)
        try folder.commit([path: calls("a1")])
        try folder.git("checkout", "-q", "-b", "feature")
        try folder.commit([path: calls("a3")])
        try folder.git("checkout", "-q", "main")
        try folder.commit([path: calls("a2")])
        #expect(try folder.git("merge", "feature").status == 1)
        let text = try folder.read(path)
        #expect(try shorthand(of: resolved(text, ours: true)) == "a2")
        #expect(try shorthand(of: resolved(text, ours: false)) == "a3")
    }
}
