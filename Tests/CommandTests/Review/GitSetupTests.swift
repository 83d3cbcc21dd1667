import CassetteCore
import TestSupport
import Testing

@Suite struct GitSetupTests {
    let folder: Folder

    init() throws {
        folder = try .newRepository()
    }

    func hasDriver(_ path: String) throws -> Bool {
        try folder.git("check-attr", "merge", path).output.hasSuffix(": cassette\n")
    }

    @Test func itSaysWhatItChangedAndCanRunTwice() throws {
        try folder.write(".gitattributes", "*.png binary")
        let first = try folder.cassette("git-setup")
        #expect(first.status == 0)
        #expect(first.output.includes("set merge.cassette.driver"))
        #expect(first.output.includes(".gitattributes: added"))
        let files = try [".gitattributes", ".git/config"].map(folder.read)
        #expect(files[0] == "*.png binary\n**/cassettes/**/[!.]*.json diff=cassette merge=cassette\n")
        #expect(try folder.cassette("git-setup").output == "already set up: nothing changed\n")
        #expect(try [".gitattributes", ".git/config"].map(folder.read) == files)
        #expect(
            try ["cassettes/a.json", "app/cassettes/x/a.json", "cassettes/.cassette.json", "a.json"].map(hasDriver) == [
                true, true, false, false,
            ])
    }

    @Test func aFolderMayHaveAnyName() throws {
        try folder.write("app/mes [données]/a.json", cassetteText())
        #expect(try Child.run([Child.cassette, "git-setup", "mes [données]"], in: folder["app"]).status == 0)
        #expect(try ["app/mes [données]/a.json", "app/mes d/a.json"].map(hasDriver) == [true, false])
        #expect(try folder.cassette("git-setup", "nowhere").errors.includes("nowhere is not a folder"))
    }

    @Test func gitDiffThenShowsMeaning() throws {
        try folder.cassette("git-setup")
        let many = (0..<9).map { call("/\($0)") }
        try folder.commit([
            "cassettes/a é.json": cassetteText(call("/a", #"{"n": 1}"#)),
            "cassettes/b.json": cassetteText(call("/x"), call("/y")),
            "cassettes/broken.json": cassetteText(), "cassettes/c.json": cassetteText(many),
        ])
        try folder.git("mv", "cassettes/c.json", "cassettes/d.json")
        try folder.commit([
            "cassettes/a é.json": cassetteText(call("/a", #"{"n": 2}"#)),
            "cassettes/b.json": cassetteText(call("/y"), call("/x")),
            "cassettes/broken.json": "[]", "cassettes/e.json": cassetteText(call("/new", method: "POST")),
        ])
        let result = try folder.git("diff", "HEAD~")
        #expect(result.status == 0)
        #expect(
            result.output == """
                cassettes/a é.json
                  GET https://api.example.com/a
                    values      response.body.n  1 → 2
                cassettes/b.json: only order, formatting or what does not count has changed
                cassettes/broken.json
                  error       cassettes/broken.json:1:1: this is not a cassette: it has no "interactions". 'git diff --no-ext-diff' shows the lines
                cassettes/d.json (renamed from cassettes/c.json)
                cassettes/e.json (added)
                  POST https://api.example.com/new
                    additive    new interaction: 200

                """)
    }

    @Test func aFreshCloneKeepsTheCommittedFolders() throws {
        let committed: Bytes = "/Recordings/**/[!.]*.json diff=cassette merge=cassette\n"
        try folder.write(".gitattributes", committed)
        #expect(try folder.cassette("git-setup").output.includes("set merge.cassette.driver"))
        #expect(try folder.read(".gitattributes") == committed.string)
    }

    @Test func otherJSONAmongCassettesIsShownByLines() throws {
        let path = "cassettes/a.files/user.json"
        try folder.cassette("git-setup")
        try folder.commit([path: "{\"n\": 1}\n"])
        try folder.write(path, "{\"n\": 2}\n")
        #expect(
            try folder.git("diff").output == "--- a/\(path)\n+++ b/\(path)\n@@ -1 +1 @@\n-{\"n\": 1}\n+{\"n\": 2}\n")
    }

    @Test func theDriverTakesANewNameWithoutAMessage() throws {
        try folder.write("a", cassetteText(call("/a")))
        let result = try folder.cassette("diff", "--driver", "--", "a", "a", ".", "100644", "a", ".", "100755", "b")
        #expect(result.output == "b (renamed from a)\n")
    }
}
