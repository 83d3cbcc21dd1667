#if os(Linux)
    import CNamespace
    import CassetteCore
    import CassetteServer

    /// A second process of this program, which enters the namespaces and then becomes the command. It exists because
    /// only a process with one thread can enter a user namespace.
    ///
    /// The two processes take turns on a channel. This file has our side, and `Launcher+Process.swift` has the other.
    struct Launcher {
        /// The first byte of a message. Text may follow it.
        enum Message: UInt8 {
            /// From us: go on with the next step. The first one carries the lines to add to the hosts file.
            case proceed
            /// From the launcher: it has made a user namespace, whose users only a process outside can map in full.
            case needsUserMaps
            /// From the launcher, with the process id of the socket maker.
            case isInside
            /// From the launcher, with the reason.
            case refused, cannotRun
        }

        /// The first argument of the launcher. It is no part of the command line.
        static let word: String = "--internal-isolate"
        /// A signal may have ended it, so this is no reason to run the command without isolation.
        private static let endedEarly: CassetteError = CassetteError(
            .couldNotRun, "the command was not run, because its launcher ended early")

        let process: WrappedCommand
        private let channel: Socket
        private let socketMaker: Socket

        init(_ words: [String], environment: [String: String]) throws {
            let control = try Self.makeChannel()
            defer { close(control.theirs) }
            let sockets = try Self.makeChannel()
            defer { close(sockets.theirs) }
            channel = control.ours
            socketMaker = sockets.ours
            let launcher = ["/proc/self/exe", Self.word, String(control.theirs), String(sockets.theirs)]
            do {
                process = try WrappedCommand(launcher + words, environment: environment)
            } catch {
                throw Isolation.Refusal(reason: "\(error)")
            }
        }

        func enterNamespace(hostsLines: [String]) throws -> IsolatedNetwork {
            Self.send(.proceed, hostsLines.joined(separator: "\n"), on: channel)
            while true {
                switch Self.receive(on: channel) {
                case (.needsUserMaps, _)?:
                    try mapUsers()
                    Self.send(.proceed, on: channel)
                case (.isInside, let text)?:
                    guard let id = pid_t(text) else { throw Self.endedEarly }
                    return IsolatedNetwork(socketMaker: socketMaker, process: id)
                case (.refused, let reason)?: throw Isolation.Refusal(reason: reason)
                default: throw Self.endedEarly
                }
            }
        }

        /// Returns once the command runs, which closes the launcher's end of the channel.
        func runCommand() throws -> WrappedCommand {
            Self.send(.proceed, on: channel)
            if let (_, reason) = Self.receive(on: channel) { throw CassetteError(.badInput, reason) }
            return process
        }

        static func send(_ message: Message, _ text: String = "", on channel: Socket) {
            _ = channel.write(Bytes([message.rawValue] + text.utf8))
        }

        static func receive(on channel: Socket) -> (Message, String)? {
            let buffer = ReadBuffer(size: 64 << 10)
            guard case .bytes(let count) = channel.read(into: buffer.memory, deadline: nil),
                let message = Message(rawValue: buffer.memory[0])
            else { return nil }
            return (message, buffer.copy(count).slice(from: 1).string)
        }

        /// Keeps every user and group what it is, so that root keeps its rights to other users' files. Without the
        /// privilege for that, only our own user and group can be kept.
        private func mapUsers() throws {
            for (name, ownID) in [("uid_map", geteuid()), ("gid_map", getegid())] {
                let ranges = (try? Disk.read("/proc/self/" + name))?.lines ?? []
                let identity = ranges.map { line in
                    let numbers = line.string.split(separator: " ")
                    return (numbers.prefix(1) + numbers.prefix(1) + numbers.suffix(1)).joined(separator: " ")
                }
                if write(identity.joined(separator: "\n"), to: name) { continue }
                guard name == "uid_map" || write("deny", to: "setgroups"), write("\(ownID) \(ownID) 1", to: name) else {
                    throw Isolation.Refusal(to: "keep our user in a user namespace")
                }
            }
        }

        private func write(_ content: String, to name: String) -> Bool {
            let file = open("/proc/\(process.id)/\(name)", O_WRONLY | O_CLOEXEC)
            guard file >= 0 else { return false }
            defer { close(file) }
            return Glibc.write(file, content, content.utf8.count) > 0
        }

        /// The launcher inherits the second end.
        private static func makeChannel() throws -> (ours: Socket, theirs: Int32) {
            var ends: [Int32] = [-1, -1]
            socketpair(AF_UNIX, Int32(SOCK_SEQPACKET.rawValue), 0, &ends)
            guard let ours = Socket(owning: ends[0]) else { throw Isolation.Refusal(reason: systemMessage()) }
            return (ours, ends[1])
        }
    }
#endif
