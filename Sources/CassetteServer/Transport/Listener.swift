import CassetteCore

/// A bound port that gives each connection a thread of its own.
package final class Listener: Sendable {
    private struct State {
        var socket: Socket?
        var isAccepting: Bool = false
        var isStopping: Bool = false
        var connections: [Int32: Socket] = [:]
    }

    package let address: SocketAddress
    private let state: Locked<State>

    /// Binds the port now, so that a port in use is reported before anything else starts. Port 0 chooses a free one.
    package convenience init(host: String = "127.0.0.1", port: Int = 0) throws {
        self.init(listening: try Self.listeningSocket(host: host, port: port))
    }

    package init(listening socket: Socket) {
        socket.setBlocking(false)
        address = SocketAddress(ofDescriptor: socket.descriptor)
        state = Locked(State(socket: socket))
    }

    /// Makes a socket listen at an address. If it returns false, `errno` has the cause.
    package static func open(_ socket: Socket, at address: SocketAddress) -> Bool {
        socket.set(SO_REUSEADDR, to: Int32(1))
        return address.assign(to: socket) && listen(socket.descriptor, Int32(Limits.connections)) == 0
    }

    private static func listeningSocket(host: String, port: Int) throws -> Socket {
        let wanted = try SocketAddress(host: host, port: port)
        guard let socket = Socket(family: wanted.family), open(socket, at: wanted) else {
            let code = errno
            let advice =
                code == EADDRNOTAVAIL
                ? "give --host an address of this machine" : "choose another --port, or leave it out to get a free one"
            throw CassetteError(.badInput, "cannot listen on \(wanted.host):\(port): \(systemMessage(code)); \(advice)")
        }
        return socket
    }

    var isStopping: Bool { state.withLock { $0.isStopping } }

    /// - Parameter reject: Is called with a connection that there is no room for. It must not block.
    func start(
        limit: Int, serve: @escaping @Sendable (Socket) -> Void, reject: @escaping @Sendable (Socket) -> Void
    ) throws {
        try state.withLock { current in
            try startThread { [self] in
                while let socket = state.withLock({ $0.isStopping ? nil : $0.socket }) {
                    guard let connection = nextConnection(on: socket) else { continue }
                    if !adopt(connection, limit: limit, serve: serve) { reject(connection) }
                }
                state.signal { $0.isAccepting = false }
            }
            current.isAccepting = true
        }
    }

    /// Frees the port, hangs up on every client, and waits for their threads.
    func stop() {
        state.withLock {
            $0.isStopping = true
            $0.socket?.hangUp()
            $0.socket = nil
            for connection in $0.connections.values { connection.hangUp() }
        }
        // The wait has a limit, because a thread may be inside a user's stub or a name look-up, which nothing can
        // interrupt.
        state.wait(milliseconds: 5000) { !$0.isAccepting && $0.connections.isEmpty }
    }

    private func nextConnection(on socket: Socket) -> Socket? {
        // On Darwin a shutdown does not wake a listening socket, so the wait has to end by itself.
        guard Socket.wait(on: socket.descriptor, for: Int16(POLLIN), until: uptimeMilliseconds() + 250) else {
            return nil
        }
        guard let connection = Socket(owning: accept(socket.descriptor, nil, nil)) else {
            if errno == EMFILE || errno == ENFILE { usleep(20_000) }
            return nil
        }
        connection.setBlocking(true)
        connection.set(TCP_NODELAY, level: Int32(IPPROTO_TCP), to: Int32(1))
        return connection
    }

    private func adopt(_ connection: Socket, limit: Int, serve: @escaping @Sendable (Socket) -> Void) -> Bool {
        let key = connection.descriptor
        let hasRoom = state.withLock {
            guard !$0.isStopping, $0.connections.count < limit else { return false }
            $0.connections[key] = connection
            return true
        }
        guard hasRoom else { return false }
        do {
            try startThread { [state] in
                serve(connection)
                state.signal { $0.connections[key] = nil }
            }
            return true
        } catch {
            state.signal { $0.connections[key] = nil }
            return false
        }
    }
}
