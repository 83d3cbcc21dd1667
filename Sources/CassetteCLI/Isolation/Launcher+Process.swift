#if os(Linux)
    import CNamespace
    import CassetteCore
    import CassetteServer

    extension Launcher {
        /// Is the whole life of the launcher.
        /// - Parameter arguments: The channel to the server, the channel for the socket maker, and then the command.
        static func run(_ arguments: [String]) -> Never {
            guard arguments.count > 2, let channel = Int32(arguments[0]).flatMap(Socket.init(owning:)),
                let sockets = Int32(arguments[1])
            else { exit(ExitStatus.badInput.code) }
            do {
                let hostsLines = waitForTurn(on: channel)
                try makeNamespace(channel: channel)
                if !hostsLines.isEmpty { try addToHostsFile(hostsLines) }
                let socketMaker = cassette_start_socket_maker(sockets, channel.descriptor)
                guard socketMaker > 0 else {
                    throw Isolation.Refusal(reason: "cannot start a process: \(systemMessage())")
                }
                close(sockets)
                send(.isInside, String(socketMaker), on: channel)
                waitForTurn(on: channel)
                try WrappedCommand.replaceThisProcess(with: Array(arguments.dropFirst(2)))
            } catch let refusal as Isolation.Refusal {
                send(.refused, refusal.reason, on: channel)
            } catch {
                send(.cannotRun, "\(error)", on: channel)
            }
            exit(ExitStatus.badInput.code)
        }

        /// - Returns: The text that the server has sent.
        @discardableResult
        private static func waitForTurn(on channel: Socket) -> String {
            guard case (.proceed, let text)? = receive(on: channel) else { exit(ExitStatus.couldNotRun.code) }
            return text
        }

        private static func makeNamespace(channel: Socket) throws {
            // With the privilege to do without a user namespace, the command keeps all its rights.
            if cassette_unshare(CLONE_NEWNET) == 0, bringUpLoopback() { return }
            guard cassette_unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0 else {
                throw Isolation.Refusal(to: "make a network namespace")
            }
            send(.needsUserMaps, on: channel)
            waitForTurn(on: channel)
            guard bringUpLoopback() else { throw Isolation.Refusal(to: "start the namespace's loopback") }
        }

        private static func bringUpLoopback() -> Bool {
            cassette_bring_up_loopback(socket(AF_INET, Int32(SOCK_DGRAM.rawValue | SOCK_CLOEXEC.rawValue), 0)) == 0
        }

        /// Gives the command a hosts file of its own. The system's is not changed.
        private static func addToHostsFile(_ lines: String) throws {
            let original = (try? Disk.read(OutsideServer.hostsFile)) ?? ""
            var template = Array(Paths.join(Console.environment["TMPDIR"] ?? "/tmp", "cassette-XXXXXX").utf8CString)
            let file = mkstemp(&template)
            guard file >= 0 else { throw Isolation.Refusal(reason: "cannot write a hosts file: \(systemMessage())") }
            defer {
                close(file)
                unlink(template)
            }
            guard fchmod(file, 0o644) == 0, Disk.write(Bytes(joining: [original, "\n\(lines)\n"]), to: file, at: 0),
                cassette_replace_file(OutsideServer.hostsFile, template) == 0
            else { throw Isolation.Refusal(to: "give the command the names of --pass-through") }
        }
    }
#endif
