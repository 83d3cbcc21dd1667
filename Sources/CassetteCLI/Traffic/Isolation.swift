import CNamespace
import CassetteCore
import CassetteServer

/// Runs the wrapped command in a network namespace whose only listener is our server.
///
/// The server stays outside, where it can still pass requests through and refresh. Only a process with one thread can
/// enter a user namespace, so this program is started again as a launcher. The launcher enters the namespace, opens
/// our port there, sends that socket back, and becomes the command.
enum Isolation {
    /// The first argument of the launcher. It is no part of the command line.
    static let launcherWord: String = "--internal-isolate"

    private static func failure(_ reason: String) -> CassetteError {
        CassetteError(.badInput, "cannot isolate the command, so it was not run: \(reason)")
    }
}

#if os(Linux)
    extension Isolation {
        /// Starts the command, and returns once it runs.
        /// - Returns: The command, and the listener at which its connections to `address` arrive.
        static func start(_ words: [String], environment: [String: String], reaching address: SocketAddress) throws -> (
            command: WrappedCommand, listener: Listener
        ) {
            var ends: [Int32] = [0, 0]
            guard socketpair(AF_UNIX, Int32(SOCK_SEQPACKET.rawValue), 0, &ends) == 0 else {
                throw failure(systemMessage())
            }
            let channel = ends[0]
            defer { close(channel) }
            _ = fcntl(channel, F_SETFD, FD_CLOEXEC)
            let launcher = ["/proc/self/exe", launcherWord, String(ends[1]), address.localHost, String(address.port)]
            let command: WrappedCommand
            do {
                defer { close(ends[1]) }
                command = try WrappedCommand(launcher + words, environment: environment)
            } catch {
                throw failure("\(error)")
            }

            // The launcher sends the socket, and the reason if anything fails. Its end closes when the command starts.
            var descriptor: Int32 = -1
            var reason: String?
            var buffer = [UInt8](repeating: 0, count: 8192)
            while case let count = cassette_receive(channel, &buffer, buffer.count, &descriptor), count > 0 {
                if count > 1 { reason = Bytes(copying: buffer, count: count).string }
            }
            let socket = Socket(owning: descriptor)
            if let reason { throw CassetteError(.badInput, reason) }
            guard let socket else { throw failure("the launcher ended early") }
            return (command, Listener(listening: socket))
        }

        /// Is the whole life of the launcher.
        /// - Parameter arguments: The channel to the server, the server's host and port, and then the command.
        static func launch(_ arguments: [String]) -> Never {
            guard arguments.count > 3, let channel = Int32(arguments[0]), let port = Int(arguments[2]) else {
                exit(ExitStatus.badInput.code)
            }
            _ = fcntl(channel, F_SETFD, FD_CLOEXEC)
            do {
                try enterNamespace()
                try sendListener(host: arguments[1], port: port, over: channel)
                try WrappedCommand.replaceThisProcess(with: Array(arguments.dropFirst(3)))
            } catch {
                Console.write(Bytes(String(describing: error)), to: channel)
                exit(ExitStatus.badInput.code)
            }
        }

        private static func enterNamespace() throws {
            // Root needs no user namespace, and in one it would lose its rights to other users' files.
            if cassette_unshare(CLONE_NEWNET) == 0 { return }
            let maps = [
                ("setgroups", "deny"), ("uid_map", "\(geteuid()) \(geteuid()) 1"),
                ("gid_map", "\(getegid()) \(getegid()) 1"),
            ]
            guard cassette_unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0 else { throw refusal("make a network namespace") }
            for (name, content) in maps {
                let file = open("/proc/self/" + name, O_WRONLY | O_CLOEXEC)
                guard file >= 0, write(file, content, content.utf8.count) > 0 else {
                    throw refusal("keep our user in a user namespace")
                }
                close(file)
            }
        }

        private static func sendListener(host: String, port: Int, over channel: Int32) throws {
            let control = socket(AF_INET, Int32(SOCK_DGRAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
            guard cassette_bring_up_loopback(control) == 0 else { throw refusal("start the namespace's loopback") }
            guard HTTPURL.isLoopback(host: host) else {
                throw failure("it would have only a loopback interface, so it could not reach --host \(host)")
            }
            let listening = try Listener.listeningSocket(host: host, port: port)
            let result = withExtendedLifetime(listening) { cassette_send_descriptor(channel, listening.descriptor) }
            guard result == 0 else { throw failure(systemMessage()) }
        }

        private static func refusal(_ action: String, code: Int32 = errno) -> CassetteError {
            // The system's words for ENOSPC speak of a full disk.
            let cause = code == ENOSPC ? "its limit of namespaces is reached" : systemMessage(code)
            return failure(
                "the system does not let us \(action) (\(cause)). Allow unprivileged user namespaces, "
                    + "or run with CAP_SYS_ADMIN and CAP_NET_ADMIN")
        }
    }
#else
    extension Isolation {
        static func start(_ words: [String], environment: [String: String], reaching address: SocketAddress) throws -> (
            command: WrappedCommand, listener: Listener
        ) {
            throw failure("--isolate needs network namespaces, which only Linux has")
        }
    }
#endif
