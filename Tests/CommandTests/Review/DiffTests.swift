import CassetteCore
import TestSupport
import Testing

@Suite struct DiffTests {
    let folder: Folder

    init() throws {
        folder = try .newRepository()
    }

    @Test func orderAndFormattingAreNoChange() throws {
        let old = cassetteText(call("/a?x=1&y=2", #"{"a": 1, "b": 2.0}"#), call("/b"))
        let result = try folder.diff(
            old, cassetteText(call("/b"), call("/a?y=2&x=1", "{\"b\":2,\n\"a\":1}")), "--fail-on", "values")
        #expect(result.status == 0)
        #expect(result.output.isEmpty)
        #expect(result.errors == "cassette: no changes\n")
    }

    @Test(arguments: [
        (
            [call("/a?page=1")], [call("/a?page=2")], #"request.query.page  "1" → "2""#,
            "1 changed, 0 added, 0 removed (1 values)"
        ),
        (
            [call("/users/1")], [call("/users/2")], #"request.path[1]  "1" → "2""#,
            "1 changed, 0 added, 0 removed (1 values)"
        ),
        (
            [call("/a")], [call("/b")], "interaction removed, was 200",
            "0 changed, 1 added, 1 removed (1 breaking, 1 additive)"
        ),
        (
            [call("/a")], [call("/a", extra: #""pinned": true, "#)], "now pinned",
            "1 changed, 0 added, 0 removed (1 values)"
        ),
        (
            [call("/a", "[1]"), call("/a", "[2]")], [call("/a", "[2]"), call("/a", "[1]")], "response.body[0]",
            "2 changed, 0 added, 0 removed (2 values)"
        ),
        (
            [call("/a", "1"), call("/a", "2")], [call("/a", "1"), call("/a", "1"), call("/a", "2")], "new interaction",
            "0 changed, 1 added, 0 removed (1 additive)"
        ),
    ])
    func interactionsPairByMeaning(old: [String], new: [String], row: String, summary: String) throws {
        let output = try folder.diff(cassetteText(old), cassetteText(new)).output
        #expect(output.includes(row), "\(output)")
        #expect(output.lines.last == summary, "\(output)")
    }

    @Test(
        arguments: [([], 0), (["--fail-on", "breaking"], 0), (["--fail-on", "additive"], 1)] as [([String], Int32)])
    func failOnDecidesTheStatus(flags: [String], status: Int32) throws {
        try folder.write("cassettes/a.json", cassetteText(call("/a")))
        #expect(try folder.start(["diff"] + flags).wait().status == status)
    }

    @Test func beforeTheFirstCommitEveryCassetteIsNew() throws {
        try folder.write("cassettes/staged.json", cassetteText(call("/a")))
        try folder.git("add", "-A")
        try folder.write("Mes données/café crème.json", cassetteText(call("/b")))
        try folder.write("package.json", #"{"name": "other"}"#)
        try folder.write("pact.json", #"{"consumer": {}, "interactions": []}"#)
        let result = try folder.cassette("diff")
        #expect(result.status == 0)
        #expect(
            result.output.lines.filter { $0.hasSuffix("(added)") } == [
                "Mes données/café crème.json (added)", "cassettes/staged.json (added)",
            ])
    }

    @Test func theWorkingTreeIsComparedWithHEADFromAnyFolder() throws {
        let kept = [call("/1"), call("/2")]
        try folder.commit([
            "cassettes/a é.json": cassetteText(call("/a", #"{"n": 1}"#)),
            "cassettes/gone.json": cassetteText(call("/gone")),
            "cassettes/old name.json": cassetteText(kept + [call("/three", "1")]),
            "cassettes/same.json": cassetteText(call("/same")),
        ])
        try folder.write("cassettes/a é.json", cassetteText(call("/a", #"{"n": 2}"#)))
        try folder.write("cassettes/new näme.json", cassetteText(kept + [call("/three", "2"), call("/four")]))
        for name in ["gone", "old name"] { unlink(folder["cassettes/\(name).json"]) }
        let expected = """
            cassettes/gone.json (deleted)
              GET https://api.example.com/gone
                breaking    interaction removed, was 200
            cassettes/new näme.json (renamed from cassettes/old name.json)
              GET https://api.example.com/four
                additive    new interaction: 200
              GET https://api.example.com/three
                values      response.body  "1" → "2"
            cassettes/a é.json
              GET https://api.example.com/a
                values      response.body.n  1 → 2
            2 changed, 1 added, 1 removed (1 breaking, 1 additive, 2 values)

            """
        #expect(try folder.cassette("diff").output == expected)
        #expect(try Child.run([Child.cassette, "diff"], in: folder["cassettes"]).output == expected)
        for words in [["--", "a é.json"], ["a é.json"], ["HEAD", "a é.json"]] {
            let one = try Child.run([Child.cassette, "diff"] + words, in: folder["cassettes"])
            #expect(one.output.lines.first == "cassettes/a é.json", "\(words)")
            #expect(one.output.lines.count == 4, "\(words)")
        }
    }

    @Test func threeDotsShowOnlyWhatTheBranchDid() throws {
        try folder.commit([
            "cassettes/a.json": cassetteText(call("/a")), "cassettes/b.json": cassetteText(call("/b", "1")),
        ])
        try folder.git("branch", "feature")
        try folder.commit(["cassettes/b.json": cassetteText(call("/b", "2"))])
        try folder.git("checkout", "-q", "feature")
        try folder.git("mv", "cassettes/a.json", "cassettes/é.json")
        try folder.commit()
        try folder.write("cassettes/uncommitted.json", cassetteText(call("/c")))
        #expect(
            try folder.cassette("diff", "main...HEAD").output
                == "cassettes/é.json (renamed from cassettes/a.json)\n0 changed, 0 added, 0 removed\n")
        for words in [["main.."], ["main", "feature"]] {
            #expect(
                try folder.start(["diff"] + words).wait().output.lines.last
                    == "1 changed, 0 added, 0 removed (1 values)")
        }
        #expect(try folder.cassette("diff", "main").output.includes("uncommitted.json (added)"))
    }

    @Test func aChangeCannotHideBehindItsOwnRules() throws {
        try folder.commit([
            ".cassette.json": #"{"ignore": ["response.body.at"]}"#,
            "cassettes/a.json": cassetteText(call("/a", #"{"at": 1, "price": 1, "tax": 1}"#)),
        ])
        try folder.commit([
            "cassettes/.cassette.json": #"{"ignore": ["response.body.price"]}"#,
            "cassettes/a.json": cassetteText(
                call("/a", #"{"at": 2, "price": 2}"#), rules: #"{"optional": ["response.body.tax"]}"#),
        ])
        let result = try folder.cassette("diff", "HEAD~..HEAD", "--fail-on", "breaking", "--", "cassettes/a.json")
        #expect(result.status == 1)
        #expect(
            result.output == """
                cassettes/a.json
                  GET https://api.example.com/a
                    breaking    response.body.tax  removed, was 1
                    values      response.body.price  1 → 2
                  rules       added: optional response.body.tax
                cassettes/.cassette.json
                  rules       removed: ignore response.body.at
                  rules       added: ignore response.body.price
                1 changed, 0 added, 0 removed (1 breaking), 3 rule changes

                """)
    }

    @Test func anEditedSideFileIsAChangeOfItsCassette() throws {
        let picture =
            #"{"request": {"method": "GET", "url": "https://api.example.com/p"}, "response": {"status": 200, "file": "img/p.bin"}}"#
        try folder.commit(["cassettes/a.json": cassetteText(picture), "cassettes/img/p.bin": "\u{0}one"])
        try folder.write("cassettes/img/p.bin", "\u{0}other")
        #expect(try folder.cassette("diff").output.includes("response.body  4 bytes"))
    }

    @Test func oneBrokenCassetteDoesNotHideTheOthers() throws {
        try folder.commit(["x/a.json": cassetteText(call("/a")), "x/b.json": cassetteText(call("/b"))])
        try folder.write("x/a.json", "{\n<<<<<<< HEAD")
        try folder.write("x/b.json", cassetteText(call("/b", #"{"n": 1}"#)))
        let result = try folder.cassette("diff")
        #expect(result.status == 2)
        #expect(result.output.includes("x/a.json:2:1: found a merge marker"))
        #expect(result.output.includes("response.body.n"))
    }

    @Test(arguments: [
        (["nope"], "there is no revision or file 'nope'"), (["main...nope"], "there is no revision or file 'nope'"),
        (["main..--all"], "there is no revision or file '--all'"),
        (["main...alone"], "main and alone have no common ancestor"),
        (["--", "nowhere"], "there is no nowhere in HEAD or in working tree"),
        (["--", ".."], ".. is outside the repository"),
        (["a.json", "b.json"], "cannot read b.json"), (["a", "b", "c"], "give two files"),
        (["../nowhere"], "there is no revision or file '../nowhere'"),
    ])
    func aBadOperandIsNamed(words: [String], message: String) throws {
        try folder.commit(["a.json": cassetteText(call("/a"))])
        try folder.git("checkout", "-q", "--orphan", "alone")
        try folder.commit(["other": ""])
        let result = try folder.start(["diff"] + words).wait()
        #expect(result.status == 2, "\(result.errors)")
        #expect(result.errors.includes(message), "\(result.errors)")
    }

    @Test(arguments: [["diff"], ["git-setup"], ["lint", "--staged"]]) func outsideARepositoryItSaysSo(words: [String])
        throws
    {
        let plain = try Folder()
        let result = try plain.start(words, environment: ["GIT_CEILING_DIRECTORIES": Paths.folder(of: plain.path)])
            .wait()
        #expect(result.status == 2)
        #expect(result.errors.includes("not inside a git working tree"))
        #expect(!plain.has(".gitattributes"))
    }

    @Test func manyFilesTakeNoMoreGitProcessesThanOne() throws {
        func runs(changing count: Int) throws -> Int {
            for number in 0..<count { try folder.write("cassettes/\(number).json", cassetteText(call("/a", "[2]"))) }
            let trace = folder[".git/trace-\(count)"]
            let output = try folder.cassette("diff", environment: ["GIT_TRACE": trace]).output
            #expect(output.lines.last?.hasPrefix("\(count) changed") == true)
            return try Disk.read(trace).string.lines.count { $0.includes("built-in: git") }
        }
        try folder.commit(
            Dictionary(
                uniqueKeysWithValues: (0..<100).map { ("cassettes/\($0).json", cassetteText(call("/a", "[1]"))) }))
        let one = try runs(changing: 1)
        #expect(one > 0)
        #expect(try runs(changing: 100) == one)
    }

    @Test func oneFieldOfTwentyMegabytesIsAFewLines() throws {
        let padding = String(repeating: "x", count: 2000)
        func big(_ price: Int) -> Bytes {
            let items = (0..<10_000).map {
                #"{"id": \#($0), "price": \#($0 == 7777 ? price : 1), "text": "\#(padding)"}"#
            }
            return cassetteText(call("/a", "[" + items.joined(separator: ",\n") + "]"))
        }
        let old = big(1)
        let new = big(2)
        let output = try folder.diff(old, new).output
        #expect(old.count > 20_000_000)
        #expect(output.lines.count == 4)
        #expect(output.includes("response.body[7777].price  1 → 2"))
    }
}
