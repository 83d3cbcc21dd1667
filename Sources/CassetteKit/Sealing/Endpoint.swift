import CassetteCore

/// Where a client with its own sockets wants to connect.
struct Endpoint {
    /// The names that have been resolved to the address, and then the address itself.
    let hosts: [String]
    let port: Int

    private static let webPorts: Set<Int> = [80, 443]
    private static let proxyVariables: Set<String> = ["http_proxy", "https_proxy", "all_proxy"]

    /// The proxies that the environment names. A `cassette` command is left out, since it does not lead to the network.
    static let proxies: [HTTPURL] = Settings.variables.compactMap { name, value in
        guard proxyVariables.contains(name.lowercased()) else { return nil }
        let authority = value.components(separatedBy: "://").last ?? value
        guard let proxy = HTTPURL("http://" + authority) else { return nil }
        return proxy.authority == OpenDestinations.wrappingCommand?.authority ? nil : proxy
    }

    var title: String { "\((hosts.first ?? "a host").printable):\(port)" }

    var isProxy: Bool { Self.proxies.contains(where: isOrigin(of:)) }

    /// Whether HTTP is the only likely use of the connection, whatever the host is.
    var isForWeb: Bool { Self.webPorts.contains(port) || isProxy }

    /// The origin to name in advice. A port that is not the one of plain HTTP is taken to need TLS.
    var likelyOrigin: String {
        let host = (hosts.first ?? "HOST").printable
        if port == 80 { return "http://" + host }
        return port == 443 ? "https://" + host : "https://\(host):\(port)"
    }

    func isOrigin(of url: HTTPURL) -> Bool {
        guard url.port == port else { return false }
        return hosts.contains(url.host) || (Self.isLocal(url.host) && hosts.contains(where: Self.isLocal))
    }

    /// Whether the host is one of the many spellings of this machine.
    static func isLocal(_ host: String) -> Bool {
        HTTPURL.isLoopback(host: host) || host.hasSuffix(".localhost") || host == "0.0.0.0" || host == "[::]"
    }
}
