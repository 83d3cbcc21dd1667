import CassetteCore
import TestSupport
import Testing

@Suite struct UsageTests {
    @Test(
        arguments: [
            (["refersh"], "there is no command 'refersh'. Did you mean 'refresh'?"),
            (["refresh", "--chek"], "'refresh' has no option --chek. Did you mean --check?"),
            (["refresh", "-check"], "Did you mean --check?"),
            (["refresh", "--check=yes"], "--check takes no value"),
            (["refresh", "--target"], "--target needs a value: URL"),
            (["refresh", "--target", "example.com"], "--target takes a whole URL"),
            (["refresh", "--fail-on", "big"], "--fail-on takes values, additive, breaking, never, not 'big'"),
            (["refresh", "--jobs", "0"], "--jobs takes a number from 1 to 64"),
            (["refresh", "--max-body", "lots"], "--max-body takes a size"),
            (["refresh", "--ignore", "body.id"], "--ignore: 'body.id' is not a field"),
            (["refresh", "nowhere"], "cannot read nowhere: No such file or directory"),
            ([], "Usage: cassette COMMAND"),
        ] as [([String], String)])
    func badUsageIsExplainedWithStatus2(arguments: [String], message: String) throws {
        let folder = try Folder()
        let result = try withExtendedLifetime(folder) { try folder.start(arguments).wait() }
        #expect(result.status == 2)
        #expect(result.output.isEmpty)
        #expect(result.errors.includes(message), "\(result.errors)")
    }

    @Test func everyCommandHasHelpWithExamples() throws {
        let folder = try Folder()
        let listing = try folder.cassette("--help").output.split(separator: "\n").prefix { $0 != "Examples:" }
        let names = listing.filter { $0.hasPrefix("  ") }.compactMap { $0.split(separator: " ").first }
        #expect(names.count == 13)
        for name in names.map(String.init) {
            let result = try folder.cassette(name, "--help")
            #expect(result.status == 0)
            #expect(result.output.includes("Usage: cassette \(name)"))
            #expect(result.output.includes("Examples:\n  # "))
        }
    }

    @Test(arguments: [
        (["--help"], ["Record, replay and refresh:\n  record ", "Review changes:\n  diff ", "Set up:\n  git-setup "]),
        (["refresh", "--help"], ["Options:\n  --check ", "Examples:", "Rules:\n  --ignore ", "  --cacert "]),
        (["record", "--help"], ["Options:\n  --target ", "Examples:", "Rules:\n  --ignore ", "NODE_EXTRA_CA_CERTS"]),
    ])
    func helpPutsWhatMostPeopleNeedFirst(arguments: [String], pieces: [String]) throws {
        let folder = try Folder()
        var rest = try withExtendedLifetime(folder) { try folder.start(arguments).wait().output[...] }
        for piece in pieces {
            let found = try #require(rest.firstRange(of: piece), "\(piece) is missing or out of order")
            rest = rest[found.upperBound...]
        }
    }

    @Test(arguments: [
        ("cassette refr", "refresh"), ("cassette refresh --keep-", "--keep-values"),
        ("cassette refresh --format m", "markdown"), ("cassette replay --iso", "--isolate"),
        ("cassette record --pro", "--proto"), ("cassette diff --format ju", "junit"),
    ])
    func bashCompletes(line: String, expected: String) throws {
        let script =
            #"source <("$0" completions bash); COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _cassette; echo "${COMPREPLY[@]}""#
        #expect(try Child.run(["bash", "-c", script, Child.cassette, line]).output == expected + "\n")
    }
}
