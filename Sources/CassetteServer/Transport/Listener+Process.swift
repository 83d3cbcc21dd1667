import CassetteCore

extension Listener {
    /// The addresses with that port on which any code of this process listens.
    package static func addressesOfProcess(onPort port: Int) -> [SocketAddress] {
        let descriptors = Paths.names(in: "/dev/fd").compactMap { Int32($0) }
        let addresses = descriptors.filter(isListening).map(SocketAddress.init(ofDescriptor:))
        return addresses.filter { port != 0 && $0.port == port }
    }

    private static func isListening(_ descriptor: Int32) -> Bool {
        #if canImport(Darwin)
            // Darwin cannot be asked whether a socket listens, so any stream socket with no peer counts.
            var peer = sockaddr()
            var length = socklen_t(MemoryLayout<sockaddr>.size)
            return option(SO_TYPE, of: descriptor) == SOCK_STREAM && getpeername(descriptor, &peer, &length) != 0
        #else
            return option(SO_ACCEPTCONN, of: descriptor) == 1
        #endif
    }

    /// Returns nil if the descriptor is not a socket's.
    private static func option(_ name: Int32, of descriptor: Int32) -> Int32? {
        var value: Int32 = 0
        var length = socklen_t(MemoryLayout<Int32>.size)
        guard getsockopt(descriptor, SOL_SOCKET, name, &value, &length) == 0 else { return nil }
        return value
    }
}

extension SocketAddress {
    package init?(numericHost host: String, port: Int) {
        let isBareIPv6 = host.includes(":") && !host.hasPrefix("[")
        guard Self.isLiteral(isBareIPv6 ? "[\(host)]" : host) else { return nil }
        try? self.init(host: host, port: port)
    }
}
