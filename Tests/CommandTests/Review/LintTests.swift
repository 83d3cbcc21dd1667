import CassetteCore
import TestSupport
import Testing

@Suite struct LintTests {
    let folder: Folder
    let leaky = cassetteText(
        call("/a?password=abc"), call("/b", "{\"ok\": true,\n\"log\": \"used \(leakedKey)\"}"),
        call("/c", "{\"blob\": \"\(Bytes(leakedKey).base64Encoded)\"}"), call("/d?password=abc"))

    init() throws {
        folder = try .newRepository()
    }

    func withFile(_ name: String) -> String {
        #"{"request": {"method": "GET", "url": "https://api.example.com/"}, "response": {"status": 200, "file": "\#(name)"}}"#
    }

    @Test func theProjectsOwnCassettesAreClean() throws {
        let result = try Child.run([Child.cassette, "lint"], in: Folder.repository)
        #expect(result.status == 0, "\(result.output)")
        #expect(result.output.hasSuffix(" cassettes, 0 findings\n"), "\(result.output)")
    }

    @Test func secretsAreFoundByLineAndNeverPrinted() throws {
        try folder.write("cassettes/é a.json", leaky)
        let result = try folder.cassette("lint")
        #expect(result.status == 1)
        #expect(
            result.output == """
                cassettes/é a.json:2: secret: PASSWORD (the value of request.query.password) is not redacted
                cassettes/é a.json:4: secret: GITHUB_TOKEN (the value of response.body.log) is not redacted
                cassettes/é a.json:5: secret: a secret is not redacted
                cassettes/é a.json:6: secret: PASSWORD (the value of request.query.password) is not redacted
                1 cassette, 4 findings

                """)
    }

    @Test func aNamedSecretAndOneInANoteAreFound() throws {
        try folder.write(
            "a.json", cassetteText(call("/a/plain-looking"), call("/b", extra: #""note": "try \#(leakedKey)", "#)))
        let output = try folder.cassette("lint", "a.json", environment: ["CASSETTE_SECRET_TEAM": "plain-looking"])
            .output
        #expect(
            output.lines.prefix(2) == [
                "a.json:2: secret: TEAM is not redacted", "a.json:3: secret: GITHUB_TOKEN is not redacted",
            ])
    }

    @Test func fixRedactsAndReformatsAndDeletesNothing() throws {
        try folder.write("cassettes/a.json", leaky)
        let leftovers = ["cassettes/a.json.partial", "cassettes/a.files/0123456789abcdef.png"]
        for name in leftovers { try folder.write(name, "x") }
        let result = try folder.cassette("lint", "--fix")
        #expect(result.output.hasPrefix("cassettes/a.json: fixed: redacted secrets in 4 places\n"))
        #expect(!result.output.includes(": secret:"))
        let fixed = try folder.read("cassettes/a.json")
        #expect(!fixed.includes(leakedKey))
        #expect(!fixed.includes("=abc"))
        #expect(fixed.hasPrefix("{\n  \"cassette\": \(Cassette.version),\n"))
        #expect(try CassetteFile.load(folder["cassettes/a.json"]).cassette.interactions.count == 4)
        for name in leftovers { #expect(unlink(folder[name]) == 0) }
        #expect(try folder.cassette("lint", "--fix").output == "1 cassette, 0 findings\n")
    }

    @Test(arguments: ["cassettes", "./cassettes/", "cassettes/a.json"]) func unusedAndMissingFilesAreFound(path: String)
        throws
    {
        try folder.write("cassettes/a.json", cassetteText(withFile("a.files/used.bin"), withFile("a.files/lost.bin")))
        for name in ["a.files/used.bin", "a.files/spare.bin", "a.json.partial"] {
            try folder.write("cassettes/" + name, "x")
        }
        let result = try folder.cassette("lint", path)
        let starts = [
            "a.files/spare.bin: unused-side-file", "a.json:3: missing-side-file", "a.json.partial: partial",
            "1 cassette, 3 findings",
        ]
        #expect(result.status == 1, "\(result.output)")
        #expect(result.output.lines.elementsEqual(starts) { $0.includes($1) }, "\(result.output)")
    }

    @Test func aFileThatDoesNotLoadIsReportedAndLeftAlone() throws {
        try folder.write("cassettes/a.json", "{\n<<<<<<< HEAD")
        try folder.write("cassettes/a.files/x.bin", "x")
        try folder.write("cassettes/sub/.cassette.json", #"{"ignor": []}"#)
        for name in ["b", "c"] { try folder.write("cassettes/sub/\(name).json", cassetteText()) }
        let result = try folder.cassette("lint", "--fix")
        #expect(result.status == 2)
        #expect(result.output.includes("cassettes/a.json:2: unreadable: found a merge marker"))
        #expect(result.output.includes(".cassette.json:1: unreadable: unknown key"))
        #expect(result.output.hasSuffix("2 findings\n"))
        #expect(try folder.read("cassettes/a.json") == "{\n<<<<<<< HEAD")
    }

    @Test(arguments: [
        ("getUser.json", "getuser.json"), ("Users/a.json", "users/b.json"), ("cafe\u{301}.json", "caf\u{E9}.json"),
    ])
    func namesThatClashAreReportedOnEveryFileSystem(first: String, second: String) throws {
        // Git's index can hold both names even where the disk cannot.
        let id = try folder.git("hash-object", "-w", folder.write("blob", cassetteText())).output.trimmed
        for name in [first, second] {
            try folder.write("cassettes/" + name, cassetteText())
            try folder.git(
                "-c", "core.ignoreCase=false", "-c", "core.precomposeUnicode=false", "update-index", "--add",
                "--cacheinfo", "100644,\(id),cassettes/\(name)")
        }
        for words in [["lint"], ["lint", "--staged"]] {
            let result = try folder.start(words).wait()
            #expect(result.status == 1, "\(result.output)")
            #expect(result.output.lines.count { $0.includes(": name-clash: ") } == 1, "\(result.output)")
        }
    }

    @Test func whatNoRunUsesIsReportedAndNeverPruned() throws {
        let text = cassetteText(call("/a"), call("/b"), call("/c"))
        for name in ["used", "forgotten"] { try folder.write("cassettes/\(name).json", text) }
        for path in ["a", "c"] {
            try folder.cassette(
                "replay", "cassettes/used.json", "--", "sh", "-c", "curl -s \"$CASSETTE_URL/\(path)\"",
                environment: ["CASSETTE_USAGE_LOG": folder["usage.log"]])
        }
        #expect(
            try folder.cassette("lint", "--usage", "usage.log").output == """
                cassettes/forgotten.json: unused: no run in the usage log opened this cassette
                cassettes/used.json:3: unused: no run played interaction 2, GET https://api.example.com/b
                2 cassettes, 2 findings

                """)
        #expect(try folder.cassette("lint", "--usage", "usage.log", "--fix").status == 1)
        for name in ["used", "forgotten"] {
            #expect(try CassetteFile.load(folder["cassettes/\(name).json"]).cassette.interactions.count == 3)
        }
        try folder.write("cassettes/used.json", cassetteText(call("/a")))
        #expect(
            try folder.cassette("lint", "--usage", "usage.log").output.includes(
                "changed since the usage log was written"))
    }

    @Test(
        arguments: [
            ("", "names no cassette that is here"), ("\nnonsense", "usage.log:2:1: this is not a line of a usage log"),
        ] as [(Bytes, String)])
    func aUselessLogIsRefused(log: Bytes, message: String) throws {
        try folder.write("usage.log", log)
        let result = try folder.cassette("lint", ".", "--usage", "usage.log")
        #expect(result.status == 2)
        #expect(result.errors.includes(message))
    }

    @Test func gitHubGetsAnnotationsWithPathsFromItsWorkspace() throws {
        try folder.write("app/cassettes/a,b:100%.json", cassetteText(call("/a?password=abc")))
        let variables = ["GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": folder.path]
        let lines = try Child.run([Child.cassette, "lint"], in: folder["app"], environment: variables).output.lines
        #expect(
            lines[1].hasPrefix("::error file=app/cassettes/a%2Cb%3A100%25.json,line=2,title=cassette secret::PASSWORD"))
    }

    @Test func asAHookItChecksWhatIsStaged() throws {
        try folder.writeScript(".git/hooks/pre-commit", "#!/bin/sh\nexec cassette lint --staged\n")
        try folder.write("cassettes/a.json", leaky)
        try folder.git("add", "-A")
        #expect(try folder.cassette("lint", "--fix").status == 0)
        let refused = try folder.git("commit", "-m", "Leak")
        #expect(refused.status == 1)
        #expect(refused.errors.includes("cassettes/a.json:2: secret"))
        #expect(try folder.git("commit", "-a", "-m", "Clean").status == 0)
    }

    @Test func fixLeavesNoSecretInASideFile() throws {
        try folder.write("cassettes/a.json", cassetteText(withFile("bodies/log.txt")))
        try folder.write("cassettes/bodies/log.txt", Bytes("used \(leakedKey)"))
        #expect(try folder.cassette("lint", "--fix").status == 0)
        #expect(try folder.read("cassettes/bodies/log.txt") == "used REDACTED_GITHUB_TOKEN")
    }

    @Test(arguments: [["cassettes/a.files"], ["cassettes/a.files/x.bin"], ["--staged", "cassettes/a.files"]])
    func aSideFileOfARenamedCassetteIsUsed(words: [String]) throws {
        try folder.commit(["cassettes/b.json": cassetteText(withFile("a.files/x.bin")), "cassettes/a.files/x.bin": "x"])
        let result = try folder.start(["lint"] + words).wait()
        #expect(result.status == 0, "\(result.output)")
    }
}
