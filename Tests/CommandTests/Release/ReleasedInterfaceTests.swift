import CassetteCore
import TestSupport
import Testing

/// The routes and variables that users' programs rely on.
@Suite struct ReleasedInterfaceTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
        try folder.writeEchoes(["http://api.example.com/a"], to: "cassettes/c.json")
    }

    @Test func theRemoteControlRoutesAnswer() throws {
        let server = try ListeningCommand("replay", "cassettes", in: folder)
        let shared = #""match":"GET /b","times":1,"delayMs":1,"bytesPerSecond":1000"#
        let calls: [(method: String, path: String, body: String, answerKey: String)] = [
            ("GET", "health", "", "cassettes"),
            ("POST", "cassette", #"{"name":"c"}"#, "cassettes"),
            ("POST", "stubs", #"{\#(shared),"response":{"status":503}}"#, "id"),
            ("POST", "faults", #"{\#(shared),"error":"timeout","afterBytes":1}"#, "id"),
            ("DELETE", "stubs/1", "", "removed"),
            ("DELETE", "faults/2", "", "removed"),
            ("DELETE", "stubs", "", "removed"),
            ("DELETE", "faults", "", "removed"),
            ("GET", "requests", "", "requests"),
            ("GET", "misses", "", "misses"),
            ("POST", "reset", "", "status"),
        ]
        for call in calls {
            let url = server.url + "/_cassette/" + call.path
            let answer = try Child.run(["curl", "-sf", "-X", call.method, "-d", call.body, url])
            #expect(JSONValue(container: answer.bytes)?[call.answerKey] != nil, "\(call.method) \(call.path)")
        }
        #expect(try server.get("/_cassette/origin/a") == #"["/a"]"#)
    }

    @Test func aCommandIsGivenItsVariables() throws {
        let listing = try folder.cassette("replay", "--token", "t0ken", "--", "env").output
        let pairs = listing.lines.compactMap { $0.cut(at: .equals) }.map { ($0.before, $0.after) }
        let variables = Dictionary(pairs) { first, _ in first }
        let base = try #require(variables["CASSETTE_URL"].flatMap { HTTPURL($0) })
        #expect(variables["CASSETTE_URL"] == "http://127.0.0.1:\(base.port)")
        #expect(variables["CASSETTE_TOKEN"] == "t0ken")
        #expect(variables["NODE_USE_ENV_PROXY"] == "1")
        for name in ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"] {
            #expect(variables[name] == "http://cassette:t0ken@127.0.0.1:\(base.port)", "\(name)")
        }
        let authority = try Disk.read(folder.cassette("ca").output.trimmed)
        for name in [
            "CURL_CA_BUNDLE", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO",
            "AWS_CA_BUNDLE", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
        ] {
            let bundle = try Disk.read(#require(variables[name], "\(name)"))
            #expect(bundle.find(authority) != nil, "\(name)")
        }
    }

    @Test func theVariablesOfTheCommandLineAreRead() throws {
        #expect(try folder.cassette("ca", environment: ["CASSETTE_HOME": folder["h"]]).output.hasPrefix(folder["h"]))
        try folder.cassette("replay", "--", "true", environment: ["CASSETTE_USAGE_LOG": folder["usage.log"]])
        #expect(folder.has("usage.log"))
        let shown = try folder.cassette("show", environment: ["CASSETTE_SECRET_HOST": "api.example"])
        #expect(shown.output.includes("REDACTED_HOST"))
        let open = try folder.cassette(
            "replay", "--host", "0.0.0.0", "--", "sh", "-c", "echo $http_proxy",
            environment: ["CASSETTE_TOKEN": "t0ken"])
        #expect(open.output.includes(":t0ken@"))
    }
}
