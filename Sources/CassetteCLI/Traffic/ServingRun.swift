import CassetteCore
import CassetteEngine
import CassetteNetwork
import CassetteServer

/// Serves a port for as long as a command runs, or until a signal comes.
struct ServingRun {
    let arguments: Arguments
    let reporter: RunReporter
    var isolation: Isolation.Policy = .off

    /// How many of the latest requests remote control can list.
    private static let requestLogLimit: Int = 1000

    /// - Parameter folders: Where remote control may switch to another cassette.
    func serve(_ paths: [String], options given: RunOptions, switchingWithin folders: [String]) throws -> ExitStatus {
        let command = arguments.rest
        guard command?.isEmpty != true else { throw arguments.usageError("a command must follow --") }
        guard command != nil || isolation != .required else {
            throw arguments.usageError("--isolate needs a command after --")
        }
        let rewritesBodies = try arguments.choice(on: .rewriteURLs, off: .noRewriteURLs) ?? true
        let listener = try Listener(
            host: arguments.value(.host) ?? "127.0.0.1", port: arguments.integer(.port, in: 0...65535) ?? 0)
        let network: Locked<IsolatedNetwork?> = Locked(nil)
        let upstream = try arguments.upstream(ownAddress: listener.address) { address in
            network.withLock { $0 }?.socket(reachingCommandAt: address)
        }
        var runOptions = given
        runOptions.upstream = upstream
        runOptions.requestLogLimit = Self.requestLogLimit
        let signals = Signals(forCommand: command != nil)
        Self.raiseDescriptorLimit()
        let loggedRun = LoggedRun(logPath: given.usageLogPath)
        let engines = try EngineSeries(paths: paths, options: runOptions)

        let home = CertificateAuthority.home(environment: Console.environment)
        var options = Server.Options()
        options.token = try token(isLoopback: listener.address.isLoopback)
        options.target = given.target
        options.maxBody = given.maxBody
        options.tls = OpenSSLTerminator(home: home)
        options.dialer = upstream
        options.http2 = Nghttp2Handler()
        options.rewritesBodies = rewritesBodies
        options.control = RemoteControl(folders: folders, load: engines.load, retire: engines.retire)
        let server = try Server(engine: engines.first, listener: listener, options: options)

        var ending = (status: ExitStatus.success, wasInterrupted: false)
        if let command {
            let environment = CommandEnvironment(
                url: server.url, address: listener.address, token: options.token, home: home,
                trusted: arguments.value(.cacert))
            let isolated = Isolation(
                policy: isolation, server: server, address: listener.address,
                passedThrough: engines.first.cassettes.serversPassedThrough, reporter: reporter, network: network)
            ending = try isolated.start(command, environment: environment.variables(for: command))
                .wait(forwarding: signals)
        } else {
            Console.print("listening on \(server.url)")
            _ = signals.next()
        }
        server.stop()
        network.withLock { $0 }?.stop()
        for host in server.hostsWithUnusedTunnels { reporter.warn(.unusedTunnel(host: host)) }
        let isRecording = given.mode.fileAccess == .create
        let wasBypassed =
            command != nil && ending.status == .success && !server.wasReached && (isRecording || server.hasRecordings)
        if wasBypassed {
            engines.first.note(problem: server.hasPassedThrough ? .onlyPassedThrough : .noRequestCame)
        }

        // Verifying can take long, so an interrupt may end it. Saving a recording is never interrupted.
        let succeeded = ending.status == .success && !wasBypassed
        let reports = engines.finish(succeeded: succeeded, willVerify: signals.release)
        let ours = reporter.close(reports)
        loggedRun?.note(succeeded && ours == .success ? .passed : .failed)
        if ending.wasInterrupted { Signals.die(of: SIGINT) }
        guard ending.status == .success else {
            let wasIsolated = network.withLock { $0 != nil }
            let isExplainedByMiss = reports.contains { $0.missCount > 0 }
            if wasIsolated, !isExplainedByMiss { adviseOnIsolation(from: engines.first.cassettes) }
            return ending.status
        }
        return wasBypassed && !isRecording ? .findings : ours
    }

    private func adviseOnIsolation(from cassettes: CassetteSet) {
        Console.note(Isolation.adviceAfterFailure)
        for (server, rule) in cassettes.serversPartlyBlocked {
            let advice =
                "\(server) was reachable only through the proxy, so that the block rule '\(rule)' holds; "
                + "if that rule is for another host, name the host in it"
            Console.note(advice.printable)
        }
    }

    /// A server that others can reach always has a token, so one is made if none was given.
    private func token(isLoopback: Bool) throws -> String? {
        guard arguments.value(.token) != "" else { throw arguments.usageError("--token cannot be empty") }
        guard arguments.value(.token) == nil, !isLoopback else { return arguments.value(.token) }
        if let inherited = Console.environment["CASSETTE_TOKEN"], !inherited.isEmpty { return inherited }
        let token = Token.random()
        Console.note("the token for remote control is \(token)")
        return token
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
