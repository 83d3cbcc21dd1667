import CassetteCore
import CassetteEngine
import CassetteServer

/// Stops the clients that have their own sockets, such as AsyncHTTPClient and libcurl, from reaching a live API.
///
/// On Linux, CTestProcess asks it before every `connect` and `getaddrinfo` of a test process.
enum SocketGuard {
    /// The host names that have been resolved to each address.
    private static let namesByAddress: Locked<[String: [String]]> = Locked([:])

    /// The starts of the labels of the queues on which Foundation's URLSession connects.
    private static let urlSessionQueues: [String] = ["URLSession", "org.swift.URLSession", "MultiHandle."]

    static func mayConnect(to address: SocketAddress, onQueue queue: String) -> Bool {
        guard !Permits.isOwnConnection else { return true }
        let names = namesByAddress.withLock { $0[address.host] } ?? []
        let endpoint = Endpoint(hosts: names + [address.host], port: address.port)
        let isURLSession = urlSessionQueues.contains { queue.hasPrefix($0) }
        let refusal = isURLSession ? refusalOfURLSession(to: endpoint) : refusal(of: endpoint)
        guard let refusal, !OpenDestinations.isOwnPort(host: address.host, port: address.port) else { return true }
        refusal.report()
        return false
    }

    /// A name is refused before it is resolved. The question would itself reach the network, and with no network it
    /// would fail in a way that an app may swallow.
    /// - Parameter port: It is nil if the client does not say which port it will connect to.
    static func mayResolve(_ host: String, port: Int?) -> Bool {
        Permits.noteLookUp(of: host)
        let needsNoNetwork = Endpoint.isLocal(host) || SocketAddress(numericHost: host, port: 0) != nil
        // libcurl resolves on a thread of its own, where a request of URLSession looks like any other.
        let mayBeURLSessions =
            Permits.contains(host: host) || SessionRegistry.hasLiveNetworkTest
            || (!Permits.isEmpty && Endpoint.proxies.contains { $0.host == host })
        guard !needsNoNetwork, !mayBeURLSessions, let port = port ?? recordedPort(of: host) else { return true }
        guard let refusal = refusal(of: Endpoint(hosts: [host], port: port)) else { return true }
        refusal.report()
        return false
    }

    static func didResolve(_ host: String, to addresses: [SocketAddress]) {
        namesByAddress.withLock { namesByAddress in
            for address in addresses where address.host != host {
                let others = namesByAddress[address.host, default: []].filter { $0 != host }
                namesByAddress[address.host] = [host] + others
            }
        }
    }

    private static func recordedPort(of host: String) -> Int? {
        let origins = SessionRegistry.current.sessions.flatMap(\.engine.answering.cassettes.origins)
        return origins.first { $0.host == host }?.port
    }

    /// URLSession's requests have been judged already. But Foundation follows a redirect without asking any protocol,
    /// so a test's own server could lead it to a live API.
    private static func refusalOfURLSession(to endpoint: Endpoint) -> Refusal? {
        guard NetworkPolicy.isSealed, !SessionRegistry.hasLiveNetworkTest, !isPassedThroughByProject(endpoint) else {
            return nil
        }
        let isPermitted = Permits.contains(endpoint) || (endpoint.isProxy && !Permits.isEmpty)
        return isPermitted ? nil : Refusal("connection to \(endpoint.title)", because: Refusal.noCassette)
    }

    private static func refusal(of endpoint: Endpoint) -> Refusal? {
        let title = "connection to \(endpoint.title)"
        let destination = SessionRegistry.current
        if case .outside(let reason) = destination {
            guard NetworkPolicy.isSealed, endpoint.isForWeb, !isPassedThroughByProject(endpoint) else { return nil }
            return Refusal(title, because: reason)
        }

        let sessions = destination.sessions.filter { $0.keepsOffNetwork(endpoint) }
        guard let first = sessions.first else { return nil }
        if sessions.allSatisfy({ $0.applies(.block, to: endpoint) }) { return Refusal(blocking: title) }
        let origin = first.engine.answering.cassettes.origins.first(where: endpoint.isOrigin(of:))?.origin
        let target = origin ?? (endpoint.isProxy ? "https://HOST" : endpoint.likelyOrigin)
        var reason =
            "its client does not use URLSession, so it would reach the live API. "
            + "Give the client the base URL from replay.serve(target: \"\(target.printable)\")"
        if destination.isGuess { reason += ". " + Refusal.mayBeAnotherTests }
        return Refusal(title, because: reason, failing: sessions)
    }

    private static func isPassedThroughByProject(_ endpoint: Endpoint) -> Bool {
        endpoint.hosts.contains { OpenDestinations.isPassedThrough(host: $0, port: endpoint.port) }
    }
}

extension ReplaySession {
    /// Whether a connection would bypass this session on its way to an API. A test that records may go there.
    fileprivate func keepsOffNetwork(_ endpoint: Endpoint) -> Bool {
        if applies(.block, to: endpoint) { return true }
        let answering = engine.answering
        guard answering.options.mode.fileAccess != .create, !applies(.passThrough, to: endpoint) else { return false }
        return endpoint.isForWeb || answering.cassettes.origins.contains(where: endpoint.isOrigin(of:))
    }

    fileprivate func applies(_ kind: RuleKind, to endpoint: Endpoint) -> Bool {
        engine.withJoined.contains { joined in
            endpoint.hosts.contains { joined.cassettes.applies(kind, toHost: $0, port: endpoint.port) }
        }
    }
}

// MARK: The functions that CTestProcess calls

@_cdecl("cassette_may_connect")
package func socketMayConnect(_ address: UnsafePointer<sockaddr>, _ length: socklen_t, _ queue: UnsafePointer<CChar>?)
    -> Bool
{
    let label = queue.map { String(cString: $0) } ?? ""
    return SocketGuard.mayConnect(to: SocketAddress(address, length: length), onQueue: label)
}

@_cdecl("cassette_may_resolve")
package func hostMayResolve(_ host: UnsafePointer<CChar>, _ service: UnsafePointer<CChar>?) -> Bool {
    let serviceName = service.map { String(cString: $0) } ?? ""
    let port = Int(serviceName) ?? ["http": 80, "https": 443][serviceName]
    return SocketGuard.mayResolve(String(cString: host).lowercased(), port: port == 0 ? nil : port)
}

@_cdecl("cassette_did_resolve")
package func hostDidResolve(_ host: UnsafePointer<CChar>, _ first: UnsafePointer<addrinfo>) {
    let entries = sequence(first: first.pointee) { $0.ai_next?.pointee }
    let addresses = entries.compactMap { entry in entry.ai_addr.map { SocketAddress($0, length: entry.ai_addrlen) } }
    SocketGuard.didResolve(String(cString: host).lowercased(), to: addresses)
}
