import CassetteCore
import TestSupport
import Testing

/// Tests diff and lint in unusual repositories, such as sparse checkouts, linked worktrees and those with Git LFS.
@Suite struct CheckoutTests {
    let folder: Folder
    let path = "cassettes/a.json"
    let leaky = cassetteText(call("/a?password=abc"))

    init() throws {
        folder = try .newRepository()
    }

    @Test func whatASparseCheckoutLeavesOutIsNotDeleted() throws {
        try folder.commit([path: cassetteText(call("/a", "[1]")), "app/main.swift": ""])
        try folder.commit([path: cassetteText(call("/a", "[2]"))])
        try folder.git("sparse-checkout", "set", "app")
        try #require(!folder.has(path))
        #expect(try folder.cassette("diff", "HEAD~").output.lines.last == "1 changed, 0 added, 0 removed (1 values)")
    }

    @Test func aCassetteBehindAnLFSPointerIsRead() throws {
        // This filter acts as Git LFS does, but stores the content in git's own objects.
        try folder.git("config", "filter.lfs.clean", "echo version https://git-lfs; git hash-object -w --stdin")
        try folder.git("config", "filter.lfs.smudge", "git cat-file blob $(tail -n 1)")
        try folder.commit([".gitattributes": "*.json filter=lfs\n", path: cassetteText(call("/a", "[1]"))])
        try #require(try folder.git("show", "HEAD:" + path).output.hasPrefix("version"))
        try folder.write(path, cassetteText(call("/a", "[22]")))
        #expect(try folder.cassette("diff").output.includes("1 → 22"))
        #expect(try folder.cassette("lint", "--staged").output == "1 cassette, 0 findings\n")
    }

    @Test func theChangeThatMendsABrokenFilePasses() throws {
        try folder.commit([path: "{\n<<<<<<< HEAD", "cassettes/b.json": "{", "app/.cassette.json": "{"])
        unlink(folder["cassettes/b.json"])
        try folder.commit([path: cassetteText(call("/a")), "app/.cassette.json": "{}"])
        let result = try folder.cassette("diff", "HEAD~..", "--fail-on", "breaking")
        #expect(result.status == 0)
        #expect(result.output.lines.count { $0.includes("old version does not load") } == 3)
        #expect(result.output.includes("cassettes/b.json (deleted)"))
        #expect(result.output.includes("new interaction"))
    }

    @Test func aValueThatANewRuleKeepsIsNotSaidToBeFoundByLint() throws {
        let kept = cassetteText(call("/a?password=abc"), rules: #"{"keep": ["request.query.password"]}"#)
        let output = try folder.diff(cassetteText(), kept).output
        #expect(output.includes("secret by the old rules"))
        #expect(!output.includes("lint"))
        #expect(!output.includes("abc"))
    }

    @Test func stagedCassettesAreCheckedInAnyFolder() throws {
        try folder.write("package.json", "{}")
        try folder.git("add", "-A")
        #expect(try folder.cassette("lint", "--staged").output == "0 cassettes, 0 findings\n")
        for name in ["app/cassettes/a.json", "Recordings/b.json"] { try folder.write(name, leaky) }
        try folder.git("add", "-A")
        let result = try folder.cassette("lint", "--staged")
        #expect(result.status == 1)
        #expect(result.output.hasSuffix("2 cassettes, 2 findings\n"))
    }

    @Test func aHookOfALinkedWorktreeMayMoveToASubfolder() throws {
        try folder.commit(["app/" + path: cassetteText()])
        try folder.git("worktree", "add", "-q", "linked")
        let hook: Bytes = "#!/bin/sh\ncd app && exec cassette lint --staged cassettes\n"
        try folder.writeScript(".git/hooks/pre-commit", hook)
        try folder.write("linked/app/" + path, leaky)
        let refused = try folder.git("-C", "linked", "commit", "-a", "-m", "Leak")
        #expect(refused.status == 1)
        #expect(refused.errors.includes("app/cassettes/a.json:2: secret"))
    }

    @Test func aProjectMayLieInAFolderNamedLikeASideFolder() throws {
        try folder.write("my.files/" + path, cassetteText(call("/a")))
        #expect(try folder.cassette("lint", "my.files/cassettes").output == "1 cassette, 0 findings\n")
        #expect(try folder.cassette("diff").output.includes("a.json (added)"))
    }
}
