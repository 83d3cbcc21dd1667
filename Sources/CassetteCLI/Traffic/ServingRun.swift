import CassetteCore
import CassetteNetwork
import CassetteServer

/// An open port, for as long as a command runs or until a signal comes.
struct ServingRun {
    private let command: [String]?
    private let reporter: RunReporter
    private let listener: Listener
    private let home: String = CertificateAuthority.home(environment: Console.environment)
    private let trusted: String?
    private let isTokenNew: Bool
    private var engineOptions: RunOptions
    private var serverOptions: Server.Options = Server.Options()

    /// How many of the latest requests remote control can list.
    private static let requestLogLimit: Int = 1000

    init(_ arguments: Arguments, engineOptions: RunOptions, reporter: RunReporter) throws {
        guard arguments.rest?.isEmpty != true else { throw arguments.usageError("a command must follow --") }
        command = arguments.rest
        trusted = arguments.value(.cacert)
        self.reporter = reporter
        listener = try Listener(
            host: arguments.value(.host) ?? "127.0.0.1", port: arguments.integer(.port, in: 0...65535) ?? 0)
        let upstream = try arguments.upstream(ownAddress: listener.address)
        self.engineOptions = engineOptions
        self.engineOptions.upstream = upstream
        self.engineOptions.requestLogLimit = Self.requestLogLimit

        let inherited = Console.environment["CASSETTE_TOKEN"].flatMap { $0.isEmpty ? nil : $0 }
        let token = arguments.value(.token) ?? (listener.address.isLoopback ? nil : inherited)
        guard token?.isEmpty != true else { throw arguments.usageError("--token cannot be empty") }
        isTokenNew = token == nil && !listener.address.isLoopback
        serverOptions.token = isTokenNew ? Token.random() : token
        serverOptions.target = engineOptions.target
        serverOptions.maxBody = engineOptions.maxBody
        serverOptions.tls = OpenSSLTerminator(home: home)
        serverOptions.dialer = upstream
        serverOptions.rewritesBodies = arguments.has(.rewriteURLs)
    }

    /// - Parameter folders: Where remote control may switch to another cassette.
    func serve(_ paths: [String], switchingWithin folders: [String]) throws -> ExitStatus {
        let signals = Signals(forCommand: command != nil)
        Self.raiseDescriptorLimit()
        let engines = try EngineSeries(paths: paths, options: engineOptions)
        var options = serverOptions
        options.control = RemoteControl(
            folders: folders, load: { try engines.load($0) }, retire: { engines.retire($0) })
        let server = try Server(engine: engines.first, listener: listener, options: options)
        if isTokenNew, let token = options.token { Console.note("the token for remote control is \(token)") }

        var own = ExitStatus.success
        var wasInterrupted = false
        if let command {
            let environment = CommandEnvironment(url: server.url, token: options.token, home: home, trusted: trusted)
            (own, wasInterrupted) = try WrappedCommand(command, environment: environment.variables()).wait(
                forwarding: signals)
        } else {
            Console.print("listening on \(server.url)")
            _ = signals.next()
        }
        server.stop()
        for host in server.unaskedHosts.map(\.printable) {
            reporter.tell(
                .warning(
                    "a client opened HTTPS to \(host) and sent no request. If it pins certificates, use --target or "
                        + "--pass-through \(host.shellQuoted)"))
        }
        // Verifying can take long and may be interrupted. A recording is saved whatever comes.
        let ours = reporter.close(engines.finish(succeeded: own == .success, willVerify: signals.release))
        if wasInterrupted { Signals.die(of: SIGINT) }
        return own == .success ? ours : own
    }

    /// A connection that is being recorded holds up to four descriptors, and shells start with room for 256 or 1,024.
    private static func raiseDescriptorLimit() {
        #if canImport(Glibc)
            let resource = __rlimit_resource_t(RLIMIT_NOFILE.rawValue)
        #else
            let resource = RLIMIT_NOFILE
        #endif
        var limit = rlimit()
        guard getrlimit(resource, &limit) == 0 else { return }
        limit.rlim_cur = max(limit.rlim_cur, min(limit.rlim_max, rlim_t(Limits.connections * 8)))
        setrlimit(resource, &limit)
    }
}
