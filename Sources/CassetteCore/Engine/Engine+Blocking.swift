extension Engine {
    /// Whether every request to that host fails as offline, so that a tunnel to it can fail before any handshake.
    package func blocks(host: String, port: Int) -> Bool {
        rules.block.contains { $0.coversHost(host, port: port) }
    }
}
