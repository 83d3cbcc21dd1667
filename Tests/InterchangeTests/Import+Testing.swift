import CassetteCore
import CassetteEngine
import CassetteInterchange
import CassetteLive
import CassetteNetwork
import TestSupport
import Testing

/// - Parameter url: The request that a response or a bare fixture answers.
func importing(_ text: Bytes, as name: String = "input", url: String? = nil) throws -> Import {
    let folder = try Folder()
    defer { withExtendedLifetime(folder) {} }
    var options = Import.Options(RunOptions(), decode: BodyDecoder.decode(whole:codings:limit:))
    if let url { options.request = HTTPRequest(url: try #require(HTTPURL(url))) }
    return try Import(path: folder.write(name, text), options: options)
}

extension Import {
    var interactions: [Interaction] { cassette.interactions }

    /// Describes each interaction in the form "GET /path 200".
    var outcomes: [String] { interactions.map { "\($0.request.method) \($0.request.url.target) \($0.outcome)" } }

    /// Describes each interaction in the form "GET /path 200 body".
    var exchanges: [String] { zip(outcomes, interactions).map { "\($0) \($1.response?.body.bytes ?? "")".trimmed } }

    func warns(_ words: String) -> Bool {
        (fileWarnings + warnings.map(\.text)).contains { $0.includes(words) }
    }

    /// The body with which the saved cassette answers a POST, or nil if that is a miss.
    func replaying(_ url: String, json: Bytes = "") throws -> String? {
        let folder = try Folder()
        defer { withExtendedLifetime(folder) {} }
        try CassetteFile.overwrite(folder["c.json"], with: cassette)
        let engine = try Engine(paths: [folder["c.json"]], options: RunOptions())
        let request = HTTPRequest(method: "POST", url: try #require(HTTPURL(url)), body: Body(json))
        guard case .reply(let reply) = engine.answer(request) else { return nil }
        return reply.response.body.bytes.string
    }
}
