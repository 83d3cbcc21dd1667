import CassetteCore
import CassetteDrift
import CassetteEngine
import CassetteLive
import TestSupport
import Testing

/// An API in memory, for checking what the engine sends and where it sends it.
final class FakeAPI: Upstream {
    private let respond: @Sendable (HTTPRequest) throws -> HTTPResponse
    private let log = Locked<[HTTPRequest]>([])

    init(_ respond: @escaping @Sendable (HTTPRequest) throws -> HTTPResponse) {
        self.respond = respond
    }

    /// Answers by `METHOD /path`, or by the path alone, and 404 otherwise.
    convenience init(_ routes: [String: HTTPResponse]) {
        self.init { routes["\($0.method) \($0.url.path)"] ?? routes[$0.url.path.string] ?? HTTPResponse(status: 404) }
    }

    var requests: [HTTPRequest] { log.withLock { $0 } }
    var lines: [String] { requests.map { "\($0.method) \($0.url.target)" } }

    func send(_ request: HTTPRequest, to stream: any PartStream) throws(RequestFailure) {
        log.withLock { $0.append(request) }
        do {
            let response = try respond(request)
            stream.send(.head(HTTPResponse(status: response.status, headers: response.headers)))
            stream.send(.data(response.body.bytes))
            stream.send(.end(trailers: [:]))
        } catch {
            throw error as? RequestFailure ?? RequestFailure.refused("\(error)")
        }
    }
}

/// Makes a request from a line such as `POST /login`. A path goes to api.example.com, and a whole URL works too.
func request(_ line: String, _ headers: Headers = [:], _ body: Bytes = "") throws -> HTTPRequest {
    let method = line.cut(at: .space)?.before ?? "GET"
    let target = line.cut(at: .space)?.after ?? line
    let url = try #require(HTTPURL(target.hasPrefix("/") ? "https://api.example.com" + target : target))
    return HTTPRequest(method: method, url: url, headers: headers, body: Body(body))
}

func rules(_ pairs: KeyValuePairs<RuleKind, String>) throws -> Rules {
    try pairs.reduce(into: Rules()) { try $0.add($1.key, $1.value) }
}

extension HTTPResponse {
    var text: String { body.bytes.string }

    subscript(key: String) -> String { JSONValue(container: body.bytes)?[key]?.content.string ?? "" }
}

extension HTTPRequest {
    var text: String { body.bytes.string }
}

/// A minimal front end, which sends requests to an engine and collects its answers.
final class Client: PartStream {
    struct Failure: Error, CustomStringConvertible {
        let description: String
    }

    let engine: Engine
    private var response = HTTPResponse(status: 0)

    init(_ engine: Engine) {
        self.engine = engine
    }

    @discardableResult
    func send(_ line: String, _ headers: Headers = [:], _ body: Bytes = "") throws -> HTTPResponse {
        let answer = engine.answer(try request(line, headers, body))
        do { try answer.send(to: self) } catch { throw Failure(description: error.message) }
        if case .reply(let reply) = answer { return reply.response }
        return response
    }

    /// Returns the reason why the request failed, or "answered" if it did not.
    func failure(_ line: String, _ headers: Headers = [:], _ body: Bytes = "") -> String {
        do { try send(line, headers, body) } catch { return "\(error)" }
        return "answered"
    }

    var isCancelled: Bool { false }

    func send(_ part: MessagePart) {
        if case .head(let head) = part { response = head }
        if case .data(let bytes) = part { response.body = Body(Bytes(joining: [response.body.bytes, bytes])) }
    }
}

/// One cassette in a scratch folder, and the runs that use it.
final class CassetteFixture {
    let folder: Folder
    let path: String

    init(_ interactions: [Interaction]? = nil, rules: Rules = Rules()) throws {
        folder = try Folder()
        path = folder["c.json"]
        if let interactions {
            try CassetteFile.overwrite(path, with: Cassette(rules: rules, interactions: interactions))
        }
    }

    /// Reading a file that is missing fails the test, so that a check for what it lacks cannot pass by accident.
    var text: String { orFailing(with: "") { try folder.read("c.json") } }
    var interactions: [Interaction] { orFailing(with: []) { try CassetteFile.load(path).cassette.interactions } }
    var hasFile: Bool { Paths.exists(path) }

    private func orFailing<Value>(with fallback: Value, _ read: () throws -> Value) -> Value {
        do {
            return try read()
        } catch {
            Issue.record(error)
            return fallback
        }
    }

    func client(
        _ mode: Mode = .replay, api: FakeAPI? = nil, _ adjust: (inout RunOptions) throws -> Void = { _ in }
    ) throws -> Client {
        var options = RunOptions()
        options.reportsUnplayed = true
        options.mode = mode
        if let api { options.upstream = api }
        options.dropsUnrequested = true
        options.savesRules = true
        try adjust(&options)
        return Client(try Engine(paths: [path], options: options))
    }

    @discardableResult
    func run(
        _ mode: Mode, _ api: FakeAPI? = nil, options: (inout RunOptions) throws -> Void = { _ in },
        succeeds: Bool = true, flow: (Client) throws -> Void
    ) throws -> RunReport {
        let client = try client(mode, api: api, options)
        try flow(client)
        return client.engine.finish(succeeded: succeeds)
    }

    @discardableResult
    func refresh(_ api: FakeAPI, learns: Bool = false, _ adjust: (inout RunOptions) throws -> Void = { _ in })
        throws -> Report.File
    {
        var options = RunOptions()
        options.pause = { _ in }
        options.upstream = api
        try adjust(&options)
        let refresher = Refresher(try .load(path), options: options)
        refresher.verifyAll(twice: learns)
        return refresher.finish(saving: .always)
    }

    /// The lines of the file that `old` did not have, without their indentation.
    func newLines(since old: String) -> [String] {
        text.split(separator: "\n").difference(from: old.split(separator: "\n")).insertions.map {
            if case .insert(_, let line, _) = $0 { String(line).trimmed } else { "" }
        }
    }
}

extension Report.File {
    var text: String { TextReport(Report(refreshing: [self])).text }
    var wasRewritten: Bool { status == .updated }
}
