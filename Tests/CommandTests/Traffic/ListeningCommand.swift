import CassetteCore
import TestSupport
import Testing

/// A `cassette record` or `replay` with no command, once it is listening.
struct ListeningCommand {
    let child: Child
    let url: String
    let port: Int

    init(_ arguments: String..., in folder: Folder, environment: [String: String] = [:]) throws {
        try self.init(folder.start(arguments, environment: environment))
    }

    init(_ child: Child) throws {
        self.child = child
        let line = try child.waitFor("\n").trimmed
        try #require(line.hasPrefix("listening on http://"))
        url = String(line.dropFirst("listening on ".count))
        port = try #require(HTTPURL(url)).port
    }

    /// Sends a GET and returns the response's body. Unless a connection is given, the request opens its own.
    @discardableResult
    func get(_ target: String, on wire: RawConnection? = nil) throws -> Bytes? {
        let wire = try wire ?? RawConnection(port: port)
        wire.write("GET \(target) HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
        return wire.readMessage()?.body
    }

    @discardableResult
    func stop(_ signal: Int32 = SIGINT) throws -> Child.Result {
        child.send(signal)
        return try child.wait()
    }
}

extension Folder {
    /// Describes each interaction of a cassette in the form "GET /path 200".
    func outcomes(in name: String = "c.json") throws -> [String] {
        try CassetteFile.load(self[name]).cassette.interactions.map {
            "\($0.request.method) \($0.request.url.target) \($0.outcome)"
        }
    }

    /// Writes `c.json` with a 200 for each URL, whose body is the URL's path.
    func writeEchoes(_ urls: [String], to name: String = "c.json") throws {
        let interactions = try urls.map { text in
            let url = try #require(HTTPURL(text))
            return Interaction(request: HTTPRequest(url: url), response: .json("[\"\(url.path)\"]"))
        }
        try CassetteFile.overwrite(self[name], with: Cassette(interactions: interactions))
    }
}

extension Origin {
    /// Makes an origin whose responses are the same as those that `writeEchoes` records.
    static func echoingPaths() throws -> Origin { try Origin { .json("[\"\($0.url.path)\"]") } }
}
