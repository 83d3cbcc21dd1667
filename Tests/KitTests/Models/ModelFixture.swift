import CassetteCore
import CassetteTesting
import TestSupport

/// An API with one response, a cassette of it, and an app that reads it.
struct ModelFixture {
    typealias Expecting = @Sendable (ReplaySession) -> Void
    /// What the app does with the body.
    typealias Reading = @Sendable (Data) throws -> Void

    let folder: Folder
    private let origin: Origin
    private let live: Locked<String>

    init(_ body: String, type: String = "application/json") throws {
        folder = try Folder()
        live = Locked(body)
        origin = try Origin { [live] _ in
            HTTPResponse(status: 200, headers: ["Content-Type": type], body: Body(Bytes(live.withLock { $0 })))
        }
    }

    init(_ body: String, recordedExpecting expecting: Expecting) async throws {
        try self.init(body)
        let failure = await run(.record, expecting)
        try #require(failure == "")
    }

    init(_ body: String, type: String = "application/json", recordedReading reading: Reading) async throws {
        try self.init(body, type: type)
        let failure = await read(.record, with: reading)
        try #require(failure == "")
    }

    static func expecting<Value: Decodable & SendableMetatype>(_ type: Value.Type) -> Expecting {
        { $0.expect(Value.self, from: .path("/coins/*"), decoder: .api) }
    }

    static func decoding<Value: Decodable & SendableMetatype>(_ type: Value.Type) -> Reading {
        { _ = try JSONDecoder.api.decode(Value.self, from: $0) }
    }

    /// The cassette's models, on one line and without their fingerprints.
    var savedModels: String {
        guard let models = try? JSONValue(parsing: Disk.read(folder["c.json"]))["models"] else { return "" }
        return JSONOutput.tokens(models.raw).rendered(JSONLayout("spaced") ?? .standard).string.replacing(
            #/"fingerprint": "\w+", /#, with: ""
        )
        .replacingOccurrences(of: "\"", with: "'")
    }

    func serve(_ body: String) {
        live.withLock { $0 = body }
    }

    /// Runs a test that only names its models, and returns its failures.
    func run(_ variables: Variables = [:], source: Settings.Source = .named("c"), _ expecting: Expecting) async
        -> String
    {
        await read(variables, source: source, expecting: expecting) { _ in }
    }

    /// Runs a test whose app reads the response, and returns its failures.
    func read(
        _ variables: Variables = [:], source: Settings.Source = .named("c"), expecting: Expecting = { _ in },
        with reading: Reading
    ) async -> String {
        await errorMessage {
            try await folder.session(variables, source: source) { replay in
                expecting(replay)
                try reading(await replay.urlSession.data(from: #require(URL(string: origin.url + "/coins/1"))).0)
            }
        }
    }

    /// Runs `cassette refresh --check` against an API that now gives this body.
    func check(against body: String, format: String = "text") throws -> Child.Result {
        serve(body)
        return try folder.cassette("refresh", "--check", "--format", format, "c.json")
    }
}
extension JSONDecoder {
    static var api: JSONDecoder {
        let decoder = JSONDecoder()
        decoder.keyDecodingStrategy = .convertFromSnakeCase
        decoder.dateDecodingStrategy = .iso8601
        return decoder
    }
}

struct Coin: Decodable {
    enum Kind: String, Decodable {
        case coin, token
    }

    static let json =
        #"{"name":"Bitcoin","market_rank":1,"kind":"coin","listed_at":"2020-01-02T03:04:05Z","logo":"b.png","volume":9}"#

    let name: String
    let marketRank: Int
    let kind: Kind
    let listedAt: Date
    let logo: String?

    /// The usual response with one piece of its text replaced.
    static func json(_ old: String, _ new: String) -> String { json.replacingOccurrences(of: old, with: new) }
}

struct Page<Item: Decodable>: Decodable {
    let items: [Item]
}

/// An enum whose case is named by a tag.
enum Payment: Decodable {
    case card(number: String)
    case transfer(iban: String, fee: Double?)

    private enum Key: CodingKey {
        case via, number, iban, fee
    }

    init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: Key.self)
        switch try fields.decode(String.self, forKey: .via) {
        case "card": self = .card(number: try fields.decode(String.self, forKey: .number))
        case "transfer":
            self = .transfer(
                iban: try fields.decode(String.self, forKey: .iban),
                fee: try fields.decodeIfPresent(Double.self, forKey: .fee))
        default: throw DecodingError.dataCorruptedError(forKey: .via, in: fields, debugDescription: "no such payment")
        }
    }
}
