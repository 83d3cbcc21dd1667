import CassetteCore
import TestSupport
import Testing

@Suite struct ExplainTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
    }

    @Test(arguments: [true, false]) func theFlagAndTheVariableExplainEachCommand(usesFlag: Bool) throws {
        let origin = try Origin.echoingPaths()
        func run(_ words: String...) throws -> String {
            let arguments = [words[0]] + (usesFlag ? ["--explain"] : []) + words.dropFirst()
            let result = try folder.start(arguments, environment: usesFlag ? [:] : ["CASSETTE_EXPLAIN": "1"]).wait()
            #expect(result.status == 0, "\(result.errors)")
            #expect(!result.errors.includes("tk_91aa77bc"))
            return result.errors
        }
        let url = origin.url + "/a?api_key=tk_91aa77bc"
        let start = "GET /a: request.query.api_key is hidden as REDACTED_API_KEY"
        #expect(try run("record", "c.json", url).includes("cassette: explain: \(start), because 'api_key' is the name"))
        #expect(try run("replay", "c.json", "--", "curl", "-sf", url).includes("explain: \(start) in the recording\n"))
        #expect(try run("lint", "c.json") == "cassette: explain: c.json: \(start) in the recording\n")
        #expect(try folder.cassette("lint", "c.json").errors == "")
    }

    @Test func lintSaysWhyAValueWouldBeHidden() throws {
        try folder.write("c.json", cassetteText(call("/a?password=hunter22")))
        let result = try folder.cassette("lint", "c.json", "--explain")
        #expect(result.status == 1)
        #expect(result.errors.includes("request.query.password is hidden as REDACTED_PASSWORD, because 'password' is"))
        #expect(!(result.errors + result.output).includes("hunter22"))
    }

    @Test func anotherValueOfTheVariableIsRefused() throws {
        try folder.write("c.json", cassetteText(call("/a")))
        let result = try folder.cassette("lint", "c.json", environment: ["CASSETTE_EXPLAIN": "yes"])
        #expect(result.status == 2)
        #expect(result.errors.includes("CASSETTE_EXPLAIN is 1 or 0, not 'yes'"))
    }
}
