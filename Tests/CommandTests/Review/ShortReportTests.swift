import CassetteCore
import TestSupport
import Testing

@Suite struct ShortReportTests {
    let folder: Folder

    init() throws {
        folder = try .newRepository()
    }

    static func object(_ count: Int, _ value: (Int) -> String) -> String {
        // Values of mixed types keep it from being taken for a map.
        let fixed = (0..<20).map { #""fixed_\#($0)":true"# }
        return "{" + (fixed + (0..<count).map { #""field_\#($0)":\#(value($0))"# }).joined(separator: ",") + "}"
    }

    /// Reads JUnit XML with Python's parser, and gives each test's name and the element inside it.
    func tests(in xml: String) throws -> [String] {
        try folder.write("report.xml", Bytes(xml))
        let script = """
            import xml.etree.ElementTree as tree
            for test in tree.parse("report.xml").iter("testcase"): print(test.get("name"), *[part.tag for part in test])
            """
        return try Child.run(["python3", "-c", script], in: folder.path).output.lines
    }

    @Test func oneValueInManyFieldsIsOneFinding() throws {
        let sides = ["repo-fdf3fe", "repo-01fdfe"].map { name in
            cassetteText(call("/a", Self.object(40) { #""/repos/\#(name)/part\#($0)""# }))
        }
        let lines = try folder.diff(sides[0], sides[1]).output.lines
        #expect(lines.count == 4)
        #expect(lines.contains { $0.hasSuffix("(40 places in 40 fields)") })
    }

    @Test func oneChangeInManyInteractionsIsOneFinding() throws {
        let paths = (1...39).map { "/users/\($0)" } + ["/me"]
        let sides = [#"{"age":1}"#, #"{"age":"1"}"#].map { json in cassetteText(paths.map { call($0, json) }) }
        #expect(
            try folder.diff(sides[0], sides[1]).output.lines.dropFirst(2) == [
                "    breaking    response.body.age  number → string; in 40 interactions, also GET /users/*, GET /me",
                "40 changed, 0 added, 0 removed (40 breaking)",
            ])
    }

    @Test(arguments: [30, 150]) func breakingFindingsComeFirstAndAreNeverCut(count: Int) throws {
        let old = cassetteText(call("/a", Self.object(201) { "\($0)" }), call("/b", Self.object(count) { _ in "1" }))
        let new = cassetteText(call("/a", Self.object(200) { "\($0 + 1)" }), call("/b", Self.object(0) { _ in "" }))
        let lines = try folder.diff(old, new).output.lines
        let labels = lines.filter { $0.hasPrefix("    ") }.map { $0.trimmed.prefix(6) }
        #expect(labels.prefix { $0 == "breaki" }.count == count + 1)
        #expect(lines.count <= max(100, count + 6))
        #expect(lines.dropLast().last?.hasPrefix("not shown: ") == true)
    }

    @Test func stagedComparesTheIndex() throws {
        try folder.commit(["cassettes/a.json": cassetteText(call("/a", #"{"a":1}"#))])
        try folder.write("cassettes/a.json", cassetteText(call("/a", #"{"a":2}"#)))
        #expect(try folder.cassette("diff", "--staged").errors == "cassette: no changes\n")
        try folder.git("add", "-A")
        try folder.write("cassettes/a.json", cassetteText(call("/a", #"{"a":3}"#)))
        #expect(try folder.cassette("diff", "--staged").output.includes("1 → 2"))
        #expect(try folder.cassette("diff", "--staged", "HEAD..HEAD").status == 2)
    }

    @Test(arguments: [("breaking", "system-out"), ("values", "failure")])
    func junitFailsFromTheChosenSeverity(level: String, element: String) throws {
        let old = cassetteText(call("/a?x=1&y=<", #"{"a":"\u0001\uffff]]>"}"#), call("/b", "[1]"))
        let new = cassetteText(call("/a?x=1&y=<"), call("/b", "[2]"))
        #expect(
            try tests(in: folder.diff(old, new, "--format", "junit", "--fail-on", level).output) == [
                "GET https://api.example.com/a?x=1&y=< failure", "GET https://api.example.com/b \(element)",
            ])
    }

    @Test func lintWritesJUnit() throws {
        try folder.write("cassettes/clean.json", cassetteText(call("/a")))
        try folder.write("cassettes/leak.json", cassetteText(call("/a", #"{"a":"\#(leakedKey)"}"#)))
        let result = try folder.cassette("lint", "--format", "junit", environment: ["GITHUB_ACTIONS": "true"])
        #expect(result.status == 1)
        #expect(try tests(in: result.output) == ["lint", "secret failure"])
    }
}
