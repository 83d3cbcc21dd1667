import CassetteCore
import CassetteEngine
import CassetteTesting
import TestSupport

/// The variables that users' test runs rely on.
@Suite(.takesTurns) struct ReleasedVariableTests {
    @Test func eachVariableOfATestRunIsRead() async throws {
        let folder = try Folder()
        let origin = try Origin { .json(#"{"echo":"\#($0.url.path)"}"#) }
        func post(_ paths: String..., under variables: Variables) async throws {
            let environment = variables.merging(["CASSETTE_DIR": folder.path]) { given, _ in given }
            try await ReplaySession(Settings(.named("c"), sourceFile: "", environment: environment)).run { replay in
                for path in paths { await replay.urlSession.post(origin.url + path) }
            }
        }
        try await post("/key/hunter2-value", under: ["CASSETTE_RECORD": "1", "CASSETTE_SECRET_KEY": "hunter2-value"])
        try await post("/b", under: ["CASSETTE_RECORD": "missing"])
        #expect(try folder.recorded() == ["POST /key/REDACTED_KEY 200", "POST /b 200"])

        try await post("/b", under: ["CASSETTE_REFRESH": "check", "CASSETTE_RESEND": "POST /b"])
        try await post("/b", under: ["CASSETTE_REFRESH": "1", "CASSETTE_RESEND": "POST /b"])
        #expect(origin.requests.count == 4)

        try await post("/b", under: ["CASSETTE_USAGE_LOG": folder["usage.log"]])
        #expect(folder.has("usage.log"))
    }

    @Test(arguments: ["1", "0"]) func theVariableForExplanationsIsRead(value: String) throws {
        let settings = Settings(.stubsOnly, sourceFile: "", environment: ["CASSETTE_EXPLAIN": value])
        let options = try settings.engineOptions()
        #expect(options.explains == (value == "1"))
    }
}
