import CassetteCore

/// An IPv4 or IPv6 address and a port.
package struct SocketAddress: Sendable {
    private var storage: sockaddr_storage = sockaddr_storage()
    private let length: socklen_t
    /// The numeric host as a URL spells it. An IPv6 address has brackets, unless it only wraps an IPv4 address.
    package private(set) var host: String = ""
    package private(set) var port: Int = 0

    package init(_ address: UnsafePointer<sockaddr>, length: socklen_t) {
        self.length = min(length, socklen_t(MemoryLayout<sockaddr_storage>.size))
        memcpy(&storage, address, Int(self.length))
        var name = [CChar](repeating: 0, count: 128)
        var service = [CChar](repeating: 0, count: 16)
        getnameinfo(address, length, &name, 128, &service, 16, NI_NUMERICHOST | NI_NUMERICSERV)
        let text = Bytes(copying: name, count: strlen(name)).string
        let isWrapped = text.hasPrefix("::ffff:") && text.includes(".")
        host = isWrapped ? String(text.dropFirst(7)) : text.includes(":") ? "[\(text)]" : text
        port = Int(atoi(service))
    }

    /// Resolves a host name. If it has several addresses, an IPv4 one is preferred.
    package init(host: String, port: Int) throws {
        let (all, code) = Self.resolve(host: host, port: port)
        guard let chosen = all.first(where: { $0.family == AF_INET }) ?? all.first else {
            let cause = String(cString: gai_strerror(code))
            throw CassetteError(.badInput, "cannot listen on '\(host.printable)': \(cause); check --host")
        }
        self = chosen
    }

    /// Returns every address of a host, and the status of `getaddrinfo`.
    package static func resolve(host: String, port: Int) -> (addresses: [SocketAddress], code: Int32) {
        var list: UnsafeMutablePointer<addrinfo>?
        let code = getaddrinfo(host.filter { $0 != "[" && $0 != "]" }, String(port), nil, &list)
        guard let list else { return ([], code) }
        defer { freeaddrinfo(list) }
        let entries = sequence(first: list.pointee) { $0.ai_next?.pointee }
        let addresses = entries.compactMap { entry in entry.ai_addr.map { SocketAddress($0, length: entry.ai_addrlen) }
        }
        return (addresses.distinct(by: \.host), code)
    }

    /// Whether a host, as a URL spells it, is an IP address.
    package static func isLiteral(_ host: String) -> Bool {
        var address = in6_addr()
        guard host.hasPrefix("[") else { return inet_pton(AF_INET, host, &address) == 1 }
        return inet_pton(AF_INET6, String(host.dropFirst().dropLast()), &address) == 1
    }

    /// Reads the address that the socket is bound to.
    init(ofDescriptor descriptor: Int32) {
        var storage = sockaddr_storage()
        var length = socklen_t(MemoryLayout<sockaddr_storage>.size)
        self = withUnsafeMutablePointer(to: &storage) {
            $0.withMemoryRebound(to: sockaddr.self, capacity: 1) {
                getsockname(descriptor, $0, &length)
                return SocketAddress($0, length: length)
            }
        }
    }

    package var family: Int32 { Int32(storage.ss_family) }
    package var isLoopback: Bool { HTTPURL.isLoopback(host: host) }
    var isWildcard: Bool { host == "0.0.0.0" || host == "[::]" }
    /// The host that a client on this machine connects to.
    package var localHost: String { !isWildcard ? host : family == AF_INET ? "127.0.0.1" : "[::1]" }

    /// Whether a connection to this address would arrive at a listener on `listening`.
    package func reaches(_ listening: SocketAddress) -> Bool {
        guard port == listening.port else { return false }
        guard listening.isWildcard else { return localHost == listening.host }
        // A wildcard listener gets connections to every address of this machine.
        return isOfThisMachine
    }

    /// Whether the host is an address of this machine. Only those can be bound.
    package var isOfThisMachine: Bool {
        guard let anyPort = try? SocketAddress(host: host, port: 0), let probe = Socket(family: anyPort.family) else {
            return false
        }
        return anyPort.assign(to: probe)
    }

    /// Binds the socket to this address. If it returns false, `errno` has the cause.
    package func assign(to socket: Socket) -> Bool {
        withPointer { bind(socket.descriptor, $0, $1) == 0 }
    }

    /// Connects the socket to this address. If it returns false, `errno` has the cause.
    func connect(_ socket: Socket) -> Bool {
        withPointer { systemConnect(socket.descriptor, $0, $1) == 0 }
    }

    package func withPointer<Result>(_ body: (UnsafePointer<sockaddr>, socklen_t) -> Result) -> Result {
        withUnsafePointer(to: storage) {
            $0.withMemoryRebound(to: sockaddr.self, capacity: 1) { body($0, length) }
        }
    }
}

/// Inside `SocketAddress`, the name `connect` means its own method.
private func systemConnect(_ descriptor: Int32, _ address: UnsafePointer<sockaddr>, _ length: socklen_t) -> Int32 {
    connect(descriptor, address, length)
}
