import CassetteCore
import CassetteServer

/// Remembers where URLSession requests have been let through to the network.
///
/// Such a request is judged before it starts. Its connection is made later and on another thread, where nothing shows
/// whose it is, so `SocketGuard` looks it up here.
enum Permits {
    private struct State {
        var hosts: Set<String> = []
        /// One URL for each origin.
        var origins: [String: HTTPURL] = [:]
        var hostsLookedUp: Set<String> = []
        var hostsOfParallelTests: Set<String> = []
    }

    /// Whether the running code makes a connection of our own to the live API.
    @TaskLocal static var isOwnConnection: Bool = false

    private static let state: Locked<State> = Locked(State())

    static var isEmpty: Bool { state.withLock { $0.hosts.isEmpty } }

    /// The hosts that tests with no cassette have reached while other tests may be running.
    static var hostsOfParallelTests: Set<String> { state.withLock { $0.hostsOfParallelTests } }

    static func add(_ url: HTTPURL, forParallelTest: Bool = false) {
        state.withLock { state in
            state.hosts.insert(url.host)
            state.origins[url.origin] = url
            if forParallelTest { state.hostsOfParallelTests.insert(url.host) }
        }
    }

    static func contains(host: String) -> Bool {
        state.withLock { $0.hosts.contains(host) }
    }

    static func noteLookUp(of host: String) {
        state.withLock { _ = $0.hostsLookedUp.insert(host) }
    }

    /// Whether a request has been let through to the endpoint's host and port.
    ///
    /// A libcurl with a resolver of its own never shows which address a name has. Only the port can tell then.
    static func contains(_ endpoint: Endpoint) -> Bool {
        let permits = state.withLock { $0 }
        return permits.origins.values.contains { url in
            guard url.port == endpoint.port else { return false }
            let isAddress = Endpoint.isLocal(url.host) || SocketAddress.isLiteral(url.host)
            let hasUnknownAddress = !isAddress && !permits.hostsLookedUp.contains(url.host)
            return hasUnknownAddress || endpoint.isOrigin(of: url)
        }
    }
}
