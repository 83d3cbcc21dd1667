import CassetteCore

/// Passes each connection of a listener on to another server, byte for byte.
package final class PortForwarder: Sendable {
    private let listener: Listener

    /// Forwards until `stop`.
    /// - Parameters:
    ///   - addresses: The server's addresses, in the order to try them.
    ///   - onFailure: Is called with the cause when none of them takes a connection.
    package init(
        from listener: Listener, to addresses: [SocketAddress], onFailure: @escaping @Sendable (String) -> Void
    ) throws {
        self.listener = listener
        try listener.start(
            limit: Limits.connections,
            serve: { client in
                var cause = ""
                for address in addresses {
                    if let remote = Socket(family: address.family), address.connect(remote) {
                        return Self.relay(client, remote, until: listener)
                    }
                    cause = systemMessage()
                }
                onFailure(cause)
                client.resetOnClose()
            },
            reject: { $0.resetOnClose() })
    }

    package func stop() {
        listener.stop()
    }

    /// Either side may end its writing and still read, so the relay lasts until both have ended.
    private static func relay(_ client: Socket, _ remote: Socket, until listener: Listener) {
        defer { remote.hangUp() }
        remote.set(TCP_NODELAY, level: Int32(IPPROTO_TCP), to: Int32(1))
        let hasRemoteEnded = Locked(false)
        do {
            try startThread {
                copy(from: remote, to: client)
                hasRemoteEnded.signal { $0 = true }
            }
        } catch {
            return client.resetOnClose()
        }
        copy(from: client, to: remote)
        while !listener.isStopping, !hasRemoteEnded.wait(milliseconds: 100, until: { $0 }) {}
    }

    private static func copy(from source: Socket, to destination: Socket) {
        let buffer = ReadBuffer()
        while case .bytes(let count) = source.read(into: buffer.memory, deadline: nil),
            destination.write(buffer.first(count))
        {}
        destination.endWriting()
    }
}
