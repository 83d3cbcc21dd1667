import CassetteCore
import CassetteTesting
import TestSupport

typealias Variables = [String: String]

extension Variables {
    static let record = ["CASSETTE_RECORD": "1"]
    static let missing = ["CASSETTE_RECORD": "missing"]
    static let learn = ["CASSETTE_LEARN": "1"]
    static let check = ["CASSETTE_REFRESH": "check"]
    static let refresh = ["CASSETTE_REFRESH": "1"]
}

extension Folder {
    var url: URL { URL(fileURLWithPath: path) }

    /// Runs `withCassette` on this folder's `c.json`. It takes its own variables, because parallel tests share the
    /// process's.
    @discardableResult
    func session<Value>(
        _ variables: Variables = [:], source: Settings.Source = .named("c"), rules: [ReplayRule] = [],
        secrets: [ReplaySecret] = [], resend: [String] = [], strict: Bool = false, cacert: URL? = nil,
        _ body: (ReplaySession) async throws -> Value
    ) async throws -> Value {
        let settings = Settings(
            source, folder: url, rules: rules, secrets: secrets, resend: resend, isStrict: strict, caFile: cacert,
            sourceFile: "",
            environment: variables)
        return try await ReplaySession(settings, turn: .wait()).run(body)
    }

    /// Writes a cassette that answers a GET of each URL with its JSON.
    func write(_ name: String = "c.json", answering answers: KeyValuePairs<String, String>) throws {
        let interactions = try answers.map {
            Interaction(request: HTTPRequest(url: try #require(HTTPURL($0.key))), response: .json($0.value))
        }
        try CassetteFile.overwrite(self[name], with: Cassette(interactions: interactions))
    }

    /// Describes each interaction of a cassette in the form "GET /path 200".
    func recorded(in name: String = "c.json") throws -> [String] {
        try CassetteFile.load(self[name]).cassette.interactions.map {
            "\($0.request.method) \($0.request.url.target) \($0.outcome)"
        }
    }
}

/// Returns the message of the error that `body` throws, or an empty string if it throws none.
func errorMessage(of body: () async throws -> Void) async -> String {
    do {
        try await body()
        return ""
    } catch {
        return error.localizedDescription
    }
}
