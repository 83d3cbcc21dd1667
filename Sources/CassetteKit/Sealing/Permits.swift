import CassetteCore

/// Remembers where URLSession requests have been let through to the network.
///
/// Such a request is judged before it starts. Its connection is made later and on another thread, where nothing shows
/// whose it is, so `SocketGuard` looks it up here.
enum Permits {
    private struct State {
        var hosts: Set<String> = []
        var ports: Set<Int> = []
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
            state.ports.insert(url.port)
            if forParallelTest { state.hostsOfParallelTests.insert(url.host) }
        }
    }

    static func contains(host: String) -> Bool {
        state.withLock { $0.hosts.contains(host) }
    }

    static func contains(port: Int) -> Bool {
        state.withLock { $0.ports.contains(port) }
    }
}
