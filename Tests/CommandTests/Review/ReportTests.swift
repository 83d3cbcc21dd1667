import CassetteCore
import TestSupport
import Testing

@Suite struct ReportTests {
    static let fixtures = Folder.repository + "/Tests/CommandTests/Fixtures/Reports"
    static let formats = [("text", "txt"), ("markdown", "md"), ("json", "json"), ("html", "html")]
    let folder: Folder

    init() throws {
        folder = try Folder()
    }

    /// With UPDATE_GOLDEN=1 in the environment, the golden file is written first.
    func expectGolden(_ result: Child.Result, _ name: String) throws {
        let path = Self.fixtures + "/golden/" + name
        if getenv("UPDATE_GOLDEN") != nil { try Disk.write(result.bytes, to: path) }
        #expect(try result.output == Disk.read(path).string)
    }

    @Test(arguments: formats) func diffMatchesItsGoldenFile(format: String, suffix: String) throws {
        let result = try Child.run(
            [Child.cassette, "diff", "old.json", "new.json", "--format", format], in: Self.fixtures)
        #expect(result.status == 0)
        try expectGolden(result, "diff." + suffix)
    }

    @Test(arguments: formats) func refreshMatchesItsGoldenFile(format: String, suffix: String) throws {
        let origin = try Origin { request in
            switch request.url.path {
            case "/rates": .json(#"{"EUR":0.93,"GBP":0.79}"#)
            case "/coins/BTC":
                .json(#"{"symbol":"BTC","name":"Bitcoin","algorithm":"SHA-256","launched":2009,"price":64000.1}"#)
            case "/status": .json(#"{"up":true}"#)
            default: HTTPResponse(status: 500)
            }
        }
        try folder.write("coins.json", Disk.read(Self.fixtures + "/old.json"))
        let result = try folder.cassette("refresh", "coins.json", "--target", origin.url, "--format", format)
        #expect(result.status == 1)
        #expect(origin.requests.count == 4)
        try expectGolden(result, "refresh." + suffix)
    }

    @Test func everyKeyOfTheJSONReportIsDocumented() throws {
        func keys(_ value: JSONValue) -> [String] {
            value.members.flatMap { [$0.name] + keys($0.value) } + value.elements.flatMap(keys)
        }
        let page = try Disk.read(Folder.repository + "/docs/reports.md").string
        for name in ["diff", "refresh"] {
            let report = try JSONValue(parsing: Disk.read(Self.fixtures + "/golden/\(name).json"))
            #expect(Set(keys(report)).filter { !page.includes("`\($0)`") } == [])
        }
    }

    @Test func colourIsOnlyForATerminalThatWantsIt() throws {
        #expect(
            try !folder.diff(cassetteText(call("/a", "1")), cassetteText(call("/a", "2"))).output.includes("\u{1B}"))
        #expect(try folder.onTerminal("diff", "old.json", "new.json").includes("\u{1B}[36mvalues\u{1B}[0m"))
        let plain = try folder.onTerminal("diff", "old.json", "new.json", environment: ["NO_COLOR": "1"])
        #expect(plain.includes("values"))
        #expect(!plain.includes("\u{1B}"))
    }

    @Test(arguments: formats.map(\.0)) func recordedTextStaysText(format: String) throws {
        let text = #"<b>@team</b> `` | \u001b[31m\u009b\u202e"#
        let odd = """
            {"note": "\(text)\\n# @team", "request": {"method": "GET", "url": "https://api.example.com/a?<b>@team`|"},
            "response": {"status": 200, "headers": ["Link: \(text)"], "json": {"a": "\(text)", "\(text)": 1}}}
            """
        try folder.write("old.json", cassetteText(call("/a", #"{"a": ""}"#)))
        try folder.write("<b>@team`\u{1B}.json", cassetteText(odd))
        let output = try folder.cassette("diff", "old.json", "<b>@team`\u{1B}.json", "--format", format).output
        #expect(output.includes("@team"))
        #expect(!["\u{1B}", "\u{9B}", "\u{202E}"].contains(where: output.includes))
        if format == "html" {
            #expect(!output.includes("<b>@"))
            #expect(output.includes("&lt;b&gt;@team"))
        }
        if format == "json" {
            let file = try JSONValue(parsing: Bytes(output))["files"]?.elements.first
            #expect(file?["path"]?.string == "<b>@team`\u{1B}.json")
        }
        guard format == "markdown" else { return }
        let page = try Child.run([
            "cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", folder.write("r.md", Bytes(output)),
        ]).output
        let outsideCode = page.replacing(#/<code>[^<]*</code>/#, with: "")
        #expect(page.includes("&lt;b&gt;@team"), "\(page)")
        #expect(!["@", "`", "|", "<a"].contains(where: outsideCode.includes), "\(page)")
    }

    @Test(arguments: formats.map(\.0)) func aLeakedKeyIsPointedOutAndNotPrinted(format: String) throws {
        let old = cassetteText(call("/a?api_key=REDACTED_API_KEY", #"{"echo": ""}"#))
        let new = cassetteText(
            call("/a?api_key=hunter2hunter2", #"{"echo": "hunter2hunter2"}"#, extra: #""note": "\#(leakedKey)", "#),
            rules: #"{"keep": ["request.query.api_key"]}"#)
        let result = try folder.diff(old, new, "--format", format)
        #expect(result.output.includes("it holds a secret"))
        #expect(result.output.includes("response.body.echo"))
        #expect(!result.output.includes("hunter2"))
        #expect(!result.output.includes(leakedKey))
    }

    @Test func markdownFitsACommentAndSaysWhatWasCut() throws {
        let many = 0..<1500
        let result = try folder.diff(
            cassetteText(many.map { call("/items/\($0)", #"{"a_\#($0)": 1, "b": ""}"#) } + [call("/last", "1")]),
            cassetteText(many.map { call("/items/\($0)", #"{"a_\#($0)": "1", "b": ""}"#) } + [call("/last", "2")]),
            "--format",
            "markdown")
        let shown = result.output.lines.count { $0.includes("/items/") }
        #expect(result.bytes.count < 65_536)
        #expect(shown > 300)
        #expect(result.output.includes("<b>values</b> (1)"))
        #expect(result.output.includes("Cut to fit a comment: \(grouped(many.count - shown)) more"))
    }

    @Test func thePageFoldsALongBodyAroundItsChanges() throws {
        func list(_ numbers: [Int]) -> Bytes { cassetteText(call("/a", "\(numbers)")) }
        let numbers = Array(10_000..<15_000)
        let page = try folder.diff(
            list(numbers), list(numbers.filter { $0 != 11_000 }.map { $0 == 14_000 ? 77 : $0 }), "--format", "html"
        ).output
        let changed = page.lines.filter { $0.includes("<del>") || $0.includes("<ins>") }
        #expect(
            changed == [
                #"<div class="row"><del>  11000,</del><span></span></div>"#,
                #"<div class="row"><del>  <mark>14000</mark>,</del><ins>  <mark>77</mark>,</ins></div>"#,
            ])
        #expect(page.includes("2,993 unchanged lines"))
        #expect(page.utf8.count < 12_000)
    }
}
