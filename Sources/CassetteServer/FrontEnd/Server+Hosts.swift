import CassetteCore

extension Server {
    /// Docker's name for the machine that runs a container.
    private static let dockerHost: String = "host.docker.internal"

    /// Whether a `Host` header names a site that is not this server's.
    ///
    /// A web page can point its own name at loopback, and then read what the browser gets from there. It cannot do
    /// that with an address, or with a name that only this machine resolves.
    func isForeign(host header: String?) -> Bool {
        guard let header, header != authority else { return false }
        guard var name = HTTPURL.hostAndPort(Bytes(header))?.host else { return true }
        if name.hasSuffix(".") { name.removeLast() }
        if name == "localhost" || name.hasSuffix(".localhost") || name == Self.dockerHost { return false }
        if SocketAddress.isLiteral(name) || name == target?.url.host { return false }
        return source.withLock { $0.origins[name] == nil }
    }
}
