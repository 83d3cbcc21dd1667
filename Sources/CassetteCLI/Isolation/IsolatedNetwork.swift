import CNamespace
import CassetteCore
import CassetteServer

#if os(Linux)
    /// The command's network, as we work on it from outside. A socket belongs to the namespace that it was made in, so
    /// a small process inside makes ours.
    final class IsolatedNetwork: Sendable {
        private struct State {
            var forwarders: [PortForwarder] = []
            var isStopped: Bool = false
        }

        /// How often we look for a server of this machine that did not listen when the command started.
        private static let watchMilliseconds: Int = 100

        private let socketMaker: Locked<Socket>
        /// The socket maker's process, which is our child.
        private let process: pid_t
        private let state: Locked<State> = Locked(State())

        init(socketMaker: Socket, process: pid_t) {
            self.socketMaker = Locked(socketMaker)
            self.process = process
        }

        /// Lets the command's own servers listen at the address of the machine's name, as they can outside.
        func addAddressesOfThisMachine() {
            var list: UnsafeMutablePointer<ifaddrs>?
            guard getifaddrs(&list) == 0, let list else { return }
            defer { freeifaddrs(list) }
            for interface in sequence(first: list.pointee, next: { $0.ifa_next?.pointee }) {
                guard let address = interface.ifa_addr else { continue }
                // Most commands need none of them, so an address that is refused is no reason to give up.
                switch Int32(address.pointee.sa_family) {
                case AF_INET: _ = add(SocketAddress(address, length: socklen_t(MemoryLayout<sockaddr_in>.size)))
                case AF_INET6: _ = add(SocketAddress(address, length: socklen_t(MemoryLayout<sockaddr_in6>.size)))
                default: break
                }
            }
        }

        /// Returns a listener that takes the command's connections to an address.
        func listener(at address: SocketAddress) throws -> Listener {
            guard add(address), let socket = makeSocket(family: address.family), Listener.open(socket, at: address)
            else {
                throw Isolation.Refusal(
                    reason: "cannot open \(address.host):\(address.port) for it: \(systemMessage())")
            }
            return Listener(listening: socket)
        }

        /// Makes servers outside reachable at their own addresses.
        ///
        /// A port of this machine is taken only once something listens there outside. Until then, the rule may be
        /// meant for a server that the command starts itself.
        func forward(_ servers: [OutsideServer], onFailure: @escaping @Sendable (String) -> Void) {
            let routes = servers.flatMap { server in server.addresses.map { (server: server, address: $0) } }
                .distinct { "\($0.address.host):\($0.address.port)" }
            let waiting = routes.filter { !openIfReady($0.address, of: $0.server, onFailure: onFailure) }
            guard !waiting.isEmpty else { return }
            try? startThread { [self] in
                var rest = waiting
                while !rest.isEmpty, !state.wait(milliseconds: Self.watchMilliseconds, until: { $0.isStopped }) {
                    rest.removeAll { openIfReady($0.address, of: $0.server, onFailure: onFailure) }
                }
            }
        }

        func stop() {
            let forwarders = state.signal { state in
                state.isStopped = true
                return state.forwarders
            }
            for forwarder in forwarders { forwarder.stop() }
            kill(process, SIGKILL)
            waitpid(process, nil, 0)
        }

        /// Returns a socket of the command's network if a server listens at that address there, and otherwise nil.
        /// So a request that is passed through the proxy reaches a server that the command has started.
        func socket(reachingCommandAt address: SocketAddress) -> Int32? {
            guard address.isOfThisMachine, Self.isListening(at: address, in: "\(process)", probe: makeSocket),
                let socket = makeSocket(family: address.family)
            else { return nil }
            return fcntl(socket.descriptor, F_DUPFD_CLOEXEC, 0)
        }

        /// - Returns: Whether the address needs no further try.
        private func openIfReady(
            _ address: SocketAddress, of server: OutsideServer, onFailure: @escaping @Sendable (String) -> Void
        ) -> Bool {
            if address.isOfThisMachine, !Self.isListening(at: address, in: "self", probe: Socket.init(family:)) {
                return false
            }
            let name = "\(server.host):\(server.port)"
            let destinations = ([address] + server.addresses).distinct(by: \.host)
            do {
                let forwarder = try PortForwarder(from: listener(at: address), to: destinations) {
                    onFailure("\(name): \($0)")
                }
                state.withLock { $0.forwarders.append(forwarder) }
            } catch {
                onFailure("\(name): \((error as? Isolation.Refusal)?.reason ?? "\(error)")")
            }
            return true
        }

        /// Whether a server listens at the address in a process's network. It makes no connection, since a database
        /// may count one that says nothing as an error.
        private static func isListening(at address: SocketAddress, in process: String, probe: (Int32) -> Socket?)
            -> Bool
        {
            let listeningState: Substring = "0A"
            let tables = ["tcp", "tcp6"].compactMap { try? Disk.read("/proc/\(process)/net/\($0)") }
            let hasListenerOnPort = tables.flatMap(\.lines).contains { line in
                let columns = line.string.split(separator: " ")
                guard columns.count > 3, columns[3] == listeningState else { return false }
                return Int(columns[1].suffix(4), radix: 16) == address.port
            }
            // That listener may have another address. It has this one if nobody else can take it.
            guard hasListenerOnPort, let socket = probe(address.family) else { return false }
            return !address.assign(to: socket)
        }

        private func add(_ address: SocketAddress) -> Bool {
            if address.isLoopback { return true }
            guard let netlink = makeSocket(family: AF_NETLINK) else { return false }
            return address.withPointer { pointer, _ in cassette_add_address(netlink.descriptor, pointer) == 0 }
        }

        private func makeSocket(family: Int32) -> Socket? {
            Socket(owning: socketMaker.withLock { cassette_request_socket($0.descriptor, family) })
        }
    }
#else
    /// Only Linux can isolate a command, so there is never one of these.
    final class IsolatedNetwork: Sendable {
        func stop() {}
        func socket(reachingCommandAt _: SocketAddress) -> Int32? { nil }
    }
#endif
