import CassetteCore
import CassetteEngine

/// Serves one port as both a forward proxy and a base URL, and sends each client the engine's answer.
package final class Server: Sendable {
    package struct Options: Sendable {
        /// The URL that the base URL stands for. With nil, it stands for the recorded origins.
        package var target: HTTPURL?
        /// Whether the target's URLs in text bodies are rewritten to the base URL too.
        package var rewritesBodies: Bool = true
        package var maxBody: Int = Limits.body
        package var connectionLimit: Int = Limits.connections
        package var headMilliseconds: Int = Limits.requestHeadSeconds * 1000
        /// Terminates TLS for the proxy. Without it, HTTPS through the proxy is refused.
        package var tls: (any TLSTerminator)?
        /// Opens connections to hosts that are passed through. Without it, nothing is tunnelled.
        package var dialer: (any TunnelDialer)?
        /// Serves clients that speak HTTP/2. Without it, they are refused.
        package var http2: (any HTTP2Handler)?
        /// Answers the calls under `/_cassette/`. Without it, that is a path like any other.
        package var control: RemoteControl?
        /// The token that remote control requires. The proxy requires it too, for hosts other than the target and the
        /// recorded ones.
        package var token: String?

        package init() {}
    }

    /// An engine with its recorded origins. They are computed once, because every request to the base URL needs them.
    struct Source: Sendable {
        let engine: Engine
        /// The origins by their hosts.
        let origins: [String: [Target]]
        /// The origins that the base URL may stand for. Finding them reads bodies, so it waits until they are needed.
        let targets: Lazy<RecordedTargets>
        private let knownHeaderNames: Locked<[String: Set<String>]> = Locked([:])

        init(_ engine: Engine) {
            self.engine = engine
            let all = engine.cassettes.origins.map(Target.init)
            origins = Dictionary(grouping: all, by: \.url.host)
            targets = Lazy { RecordedTargets(among: all, in: engine.cassettes) }
        }

        /// The names, in lower case, of the headers that the recorded requests to an origin carry.
        func headerNames(recordedFor origin: String) -> Set<String> {
            knownHeaderNames.withLock { known in
                if let names = known[origin] { return names }
                let requests = engine.cassettes.files.flatMap(\.cassette.interactions).map(\.request)
                let headers = requests.filter { $0.url.origin == origin }.flatMap(\.headers.all)
                let names = Set(headers.map { $0.name.lowercased() })
                known[origin] = names
                return names
            }
        }
    }

    let options: Options
    let target: Target?
    let listener: Listener
    /// The host and port by which a client on this machine reaches the server.
    let authority: String
    let destinations: Destinations = Destinations()
    let eventLoop: EventLoop = EventLoop()
    private let otherListeners: Locked<[Listener]> = Locked([])
    let source: Locked<Source>
    /// For each host whose TLS we terminated, whether any of its tunnels carried a request.
    private let tunnels: Locked<[String: Bool]> = Locked([:])
    private let hasHadRequest: Locked<Bool> = Locked(false)
    private let hasHadPassThrough: Locked<Bool> = Locked(false)

    private static let tunnelHostLimit: Int = 4096

    package var port: Int { listener.address.port }
    /// The base URL, in the form `http://127.0.0.1:PORT`.
    package var url: String { "http://" + authority }
    /// Whether a client has sent a request for an API. Calls to remote control do not count, and neither does
    /// what is passed through.
    package var wasReached: Bool { hasHadRequest.withLock { $0 } }
    /// Whether the cassettes that are being served hold any interaction.
    package var hasRecordings: Bool { !source.withLock { $0.origins.isEmpty } }

    /// Serves until `stop`.
    package init(engine: Engine, listener: Listener, options: Options) throws {
        guard listener.address.isLoopback || options.token != nil else {
            throw CassetteError(.badInput, "listening beyond loopback needs a token; give one with --token")
        }
        self.options = options
        self.listener = listener
        authority = "\(listener.address.localHost):\(listener.address.port)"
        target = options.target.map(Target.init)
        source = Locked(Source(engine))
        try accept(from: listener)
    }

    /// Also serves a listener that has the same address in another network namespace.
    package func serve(alsoOn other: Listener) throws {
        otherListeners.withLock { $0.append(other) }
        try accept(from: other)
    }

    private func accept(from listener: Listener) throws {
        let full = HTTPError(503, "the limit of \(counted(options.connectionLimit, "open connection")) is reached")
        try listener.start(
            limit: options.connectionLimit,
            serve: { Connection(socket: $0, server: self).run() },
            reject: { _ = HTTP1Stream.send(full.answer, for: nil, on: $0, of: $0) })
    }

    /// Frees the port, hangs up on every client, and waits for their threads. Call it before the engine's `finish`,
    /// which would wait for a live request that is writing to a client that does not read.
    package func stop() {
        listener.stop()
        for other in otherListeners.withLock({ $0 }) { other.stop() }
    }

    /// Whether the URL names this server, as it does when a client sends the base URL through the proxy.
    package static func isOwn(_ url: HTTPURL, listening address: SocketAddress) -> Bool {
        guard url.port == address.port, !url.isSecure else { return false }
        return url.host == address.localHost || url.host == address.host || url.host == "localhost"
    }

    /// The hosts whose tunnels all ended after the handshake, with no request. It is complete after `stop`.
    ///
    /// A client that pins certificates does that, but so does one that connects ahead of need, so it is no miss.
    package var hostsWithUnusedTunnels: [String] { tunnels.withLock { $0.filter { !$0.value }.keys.sorted() } }

    /// Whether a request or a tunnel has been passed through.
    package var hasPassedThrough: Bool { hasHadPassThrough.withLock { $0 } }

    func note(_ request: HTTPRequest, for engine: Engine) {
        guard !wasReached else { return }
        let isPassedThrough = engine.applies(.passThrough, to: request) && !engine.applies(.block, to: request)
        if isPassedThrough { notePassThrough() } else { noteRequest() }
    }

    func notePassThrough() {
        hasHadPassThrough.withLock { $0 = true }
    }

    func noteRequest() {
        hasHadRequest.withLock { $0 = true }
    }

    func noteTunnel(to origin: HTTPURL, wasUsed: Bool) {
        tunnels.withLock {
            guard $0.count < Self.tunnelHostLimit || $0[origin.host] != nil else { return }
            $0[origin.host] = wasUsed || $0[origin.host] == true
        }
    }

    /// Refuses a client, and tells the engine so that the run reports it even if the client swallows the error.
    func refuse(_ title: String, _ reason: String) -> Answer {
        noteRequest()
        let miss = Miss(title: title, description: "\(title): \(reason)")
        source.withLock { $0.engine }.note(refusal: miss)
        return .failure(.miss(miss))
    }
}
