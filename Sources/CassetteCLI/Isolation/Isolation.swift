import CassetteCore
import CassetteEngine
import CassetteServer

/// Starts the wrapped command, in a network namespace of its own if it should and can have one.
///
/// The server stays outside, where it can still pass requests through and refresh.
struct Isolation {
    enum Policy {
        case off, wherePossible, required
    }

    /// The system does not allow a step of the isolation. The command has not been run.
    struct Refusal: Error {
        let reason: String
    }

    static let adviceAfterFailure: String =
        "the command ran isolated from the network; if it needs a server, such as a database, name that with "
        + "--pass-through HOST:PORT, or use --no-isolate"

    let policy: Policy
    let server: Server
    /// Where the server listens.
    let address: SocketAddress
    let passedThrough: [(host: String, port: Int)]
    let reporter: RunReporter
    /// It gets the command's network before the command runs, and stays empty if the command is not isolated.
    let network: Locked<IsolatedNetwork?>

    func start(_ words: [String], environment: [String: String]) throws -> WrappedCommand {
        do {
            if policy != .off { return try startIsolated(words, environment: environment) }
        } catch let refusal as Refusal {
            guard policy == .wherePossible else {
                throw CassetteError(.badInput, "cannot isolate the command, so it was not run: \(refusal.reason)")
            }
            reporter.warn(.notIsolated(reason: refusal.reason))
        }
        return try WrappedCommand(words, environment: environment)
    }

    #if os(Linux)
        private func startIsolated(_ words: [String], environment: [String: String]) throws -> WrappedCommand {
            let servers = passedThrough.compactMap(resolve)
            let launcher = try Launcher(words, environment: environment)
            do {
                let inside = try launcher.enterNamespace(hostsLines: servers.flatMap(\.hostsLines))
                inside.addAddressesOfThisMachine()
                let listener = try inside.listener(at: SocketAddress(host: address.localHost, port: address.port))
                inside.forward(servers) { [reporter] in reporter.warn(.notPassedThrough(reason: $0)) }
                try server.serve(alsoOn: listener)
                network.withLock { $0 = inside }
                return try launcher.runCommand()
            } catch {
                launcher.process.discard()
                throw error
            }
        }

        private func resolve(host: String, port: Int) -> OutsideServer? {
            let (addresses, code) = SocketAddress.resolve(host: host, port: port)
            guard addresses.isEmpty else { return OutsideServer(host: host, port: port, addresses: addresses) }
            reporter.warn(.notPassedThrough(reason: "\(host): \(String(cString: gai_strerror(code)))"))
            return nil
        }
    #else
        private func startIsolated(_: [String], environment _: [String: String]) throws -> WrappedCommand {
            throw Refusal(reason: "that needs network namespaces, which only Linux has")
        }
    #endif
}

extension Isolation.Refusal {
    /// - Parameter action: What the system did not let us do.
    init(to action: String, code: Int32 = errno) {
        // The system's words for ENOSPC speak of a full disk.
        let cause = code == ENOSPC ? "its limit of namespaces is reached" : systemMessage(code)
        reason =
            "the system does not let us \(action) (\(cause)). Allow unprivileged user namespaces, "
            + "or run with CAP_SYS_ADMIN and CAP_NET_ADMIN"
    }
}
