import CassetteCore
import CassetteEngine
import CassetteLive
import CassetteNetwork
import CassetteServer
import TestSupport
import Testing

/// A server in this process with its engine and its cassette. It stops with its last reference.
final class ServerFixture: Sendable {
    let folder: Folder
    let engine: Engine
    let server: Server

    /// Replays the given interactions.
    convenience init(
        _ interactions: [Interaction] = [], timed: Bool = false, _ configure: (inout Server.Options) -> Void = { _ in }
    ) throws {
        let folder = try Folder()
        try CassetteFile.overwrite(folder["c.json"], with: Cassette(interactions: interactions))
        var options = RunOptions()
        options.isTimed = timed
        try self.init(in: folder, options, configure)
    }

    /// Records into `c.json`.
    convenience init(recording target: String?, _ configure: (inout Server.Options) -> Void = { _ in }) throws {
        var options = RunOptions()
        options.mode = .record
        options.upstream = CurlUpstream.plain()
        try self.init(in: Folder(), options) {
            $0.target = target.flatMap { HTTPURL($0) }
            configure(&$0)
        }
    }

    init(in folder: Folder, _ options: RunOptions, _ configure: (inout Server.Options) -> Void) throws {
        var serving = Server.Options()
        serving.http2 = Nghttp2Handler()
        configure(&serving)
        self.folder = folder
        engine = try Engine(paths: [folder["c.json"]], options: options)
        server = try Server(engine: engine, listener: Listener(), options: serving)
    }

    deinit {
        server.stop()
    }

    var host: String { "127.0.0.1:\(server.port)" }

    /// Opens a connection, and sends one request on it.
    func send(_ line: String, _ headers: [String] = [], body: Bytes = "") throws -> RawConnection {
        let wire = try RawConnection(port: server.port)
        wire.request(
            line, headers.contains { $0.hasPrefix("Host:") } ? headers : ["Host: \(host)"] + headers, body: body)
        return wire
    }

    func ask(_ line: String, _ headers: [String] = [], body: Bytes = "") throws -> (
        line: String, headers: Headers, body: Bytes
    ) {
        let wire = try send(line, headers, body: body)
        return try #require(wire.readMessage(hasBody: !line.hasPrefix("HEAD")))
    }

    /// Ends a recording, and gives what was saved.
    func finish() throws -> [Interaction] {
        server.stop()
        _ = engine.finish(succeeded: true)
        return try CassetteFile.load(folder["c.json"]).cassette.interactions
    }
}

extension RawConnection {
    /// Ends the connection with a reset. The descriptor is pointed at another file, so that its owner can still close
    /// it.
    func reset() {
        var abort = linger(l_onoff: 1, l_linger: 0)
        setsockopt(descriptor, SOL_SOCKET, SO_LINGER, &abort, socklen_t(MemoryLayout<linger>.size))
        let nothing = open("/dev/null", O_RDONLY | O_CLOEXEC)
        dup2(nothing, descriptor)
        close(nothing)
    }

    func request(_ line: String, _ headers: [String] = ["Host: localhost"], body: Bytes = "") {
        let lines = [line + " HTTP/1.1"] + headers + (body.isEmpty ? [] : ["Content-Length: \(body.count)"])
        write(Bytes(joining: [Bytes(lines.joined(separator: "\r\n") + "\r\n\r\n"), body]))
    }
}

extension Interaction {
    static func of(_ line: String, _ response: HTTPResponse?, error: TransportError? = nil) throws -> Interaction {
        let (method, url) = try #require(line.cut(at: .space))
        return Interaction(
            request: HTTPRequest(method: method, url: try #require(HTTPURL(url))), response: response, error: error)
    }
}

extension CurlUpstream {
    /// Makes an upstream that ignores the proxy and CA variables of the test process.
    static func plain(_ configure: (inout Options) -> Void = { _ in }) -> CurlUpstream {
        var options = Options()
        options.environment = [:]
        configure(&options)
        return CurlUpstream(options: options)
    }
}
