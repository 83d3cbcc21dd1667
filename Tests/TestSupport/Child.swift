import CassetteCore
import Foundation

/// A child process with its output collected. It is killed, with its own children, when the last reference goes.
package final class Child: Sendable {
    package struct Result: Sendable {
        /// The exit status, or 128 plus the signal.
        package let status: Int32
        package let bytes: Bytes
        package let errors: String

        package var output: String { bytes.string }
    }

    private struct State {
        var output: [UInt8] = []
        var errors: [UInt8] = []
        var openStreams = 2
        var status: Int32?
    }

    package let id: pid_t
    private let state = Locked(State())

    /// The folder of the built products.
    package static let products: String = {
        let bundle = CommandLine.arguments.first { $0.contains(".xctest") } ?? CommandLine.arguments[0]
        let real = Paths.resolved(bundle) ?? bundle
        return Paths.folder(of: real.components(separatedBy: ".xctest")[0])
    }()
    package static let cassette = products + "/cassette"

    /// The child inherits no proxy, git, CI or `CASSETTE_` variable.
    package init(_ arguments: [String], in folder: String? = nil, environment: [String: String] = [:]) throws {
        let inherited = ProcessInfo.processInfo.environment.filter { name, _ in
            !name.lowercased().hasSuffix("_proxy") && !["CASSETTE_", "GIT_", "GITHUB_"].contains(where: name.hasPrefix)
        }
        let variables = inherited.merging(environment) { $1 }.map { "\($0)=\($1)" }
        let command = ["/bin/sh", "-c", "cd \"$0\" && exec \"$@\" </dev/null", folder ?? "."] + arguments
        var readers: [Int32] = []
        id = try Self.spawn(command, variables, readers: &readers)
        for (isErrors, reader) in zip([false, true], readers) {
            try startThread { [state] in
                var buffer = [UInt8](repeating: 0, count: 1 << 16)
                while case let count = read(reader, &buffer, buffer.count), count > 0 || count < 0 && errno == EINTR {
                    let piece = buffer[..<max(0, count)]
                    state.signal { if isErrors { $0.errors += piece } else { $0.output += piece } }
                }
                close(reader)
                state.signal { $0.openStreams -= 1 }
            }
        }
        try startThread { [state, id] in
            var status: Int32 = 0
            while waitpid(id, &status, 0) < 0, errno == EINTR {}
            state.signal { $0.status = status & 0x7F == 0 ? status >> 8 & 0xFF : 128 + status & 0x7F }
        }
    }

    deinit {
        if state.withLock({ $0.status == nil || $0.openStreams > 0 }) { kill(-id, SIGKILL) }
    }

    @discardableResult
    package static func run(_ arguments: [String], in folder: String? = nil, environment: [String: String] = [:]) throws
        -> Result
    {
        try Child(arguments, in: folder, environment: environment).wait()
    }

    package func send(_ signal: Int32) {
        state.withLock { if $0.status == nil { kill(id, signal) } }
    }

    @discardableResult
    package func wait(seconds: Int = 180) throws -> Result {
        let ended = state.wait(milliseconds: seconds * 1000) { $0.status != nil && $0.openStreams == 0 }
        let last = state.withLock { $0 }
        guard ended, let status = last.status else {
            throw CassetteError(.couldNotRun, "the child hangs: \(Bytes(last.errors))")
        }
        return Result(status: status, bytes: Bytes(last.output), errors: Bytes(last.errors).string)
    }

    /// Waits until the child has printed `text`, and returns all that it has printed there.
    @discardableResult
    package func waitFor(_ text: String, onErrors: Bool = false) throws -> String {
        func printed(in state: State) -> Bytes { Bytes(onErrors ? state.errors : state.output) }
        state.wait(milliseconds: 180_000) { printed(in: $0).find(Bytes(text)) != nil || $0.openStreams == 0 }
        let last = state.withLock { $0 }
        guard printed(in: last).find(Bytes(text)) != nil else {
            throw CassetteError(.couldNotRun, "no '\(text)' in \([Bytes(last.output), Bytes(last.errors)])")
        }
        return printed(in: last).string
    }

    /// This lock is held while descriptors exist that are not yet close-on-exec, so that no other child inherits them.
    static let spawning = Locked(0)

    private static func spawn(_ command: [String], _ variables: [String], readers: inout [Int32]) throws -> pid_t {
        #if canImport(Darwin)
            var actions: posix_spawn_file_actions_t?
            var attributes: posix_spawnattr_t?
        #else
            var actions = posix_spawn_file_actions_t()
            var attributes = posix_spawnattr_t()
        #endif
        posix_spawn_file_actions_init(&actions)
        posix_spawnattr_init(&attributes)
        var all = sigset_t()
        var none = sigset_t()
        sigfillset(&all)
        sigemptyset(&none)
        posix_spawnattr_setsigdefault(&attributes, &all)
        posix_spawnattr_setsigmask(&attributes, &none)
        posix_spawnattr_setflags(
            &attributes, Int16(POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK))
        let argv = command.map { strdup($0) } + [nil]
        let envp = variables.map { strdup($0) } + [nil]
        defer {
            posix_spawn_file_actions_destroy(&actions)
            posix_spawnattr_destroy(&attributes)
            for text in argv + envp { free(text) }
        }
        return try spawning.withLock { _ in
            var writers: [Int32] = []
            defer { for writer in writers { close(writer) } }
            for target in [STDOUT_FILENO, STDERR_FILENO] {
                var ends: [Int32] = [0, 0]
                guard pipe(&ends) == 0 else { throw CassetteError(.couldNotRun, systemMessage()) }
                for end in ends { _ = fcntl(end, F_SETFD, FD_CLOEXEC) }
                posix_spawn_file_actions_adddup2(&actions, ends[1], target)
                readers.append(ends[0])
                writers.append(ends[1])
            }
            var id: pid_t = 0
            let code = posix_spawn(&id, command[0], &actions, &attributes, argv, envp)
            guard code == 0 else { throw CassetteError(.couldNotRun, systemMessage(code)) }
            return id
        }
    }
}

extension Folder {
    /// Runs the built `cassette` in this folder, with a CA of the folder's own.
    @discardableResult
    package func cassette(_ arguments: String..., environment: [String: String] = [:]) throws -> Child.Result {
        try start(arguments, environment: environment).wait()
    }

    package func start(_ arguments: [String], environment: [String: String] = [:]) throws -> Child {
        let variables = environment.merging(["CASSETTE_HOME": self[".home"]]) { given, _ in given }
        return try Child([Child.cassette] + arguments, in: path, environment: variables)
    }

    /// Runs git in this folder, without the user's settings and with `cassette` on the path.
    @discardableResult
    package func git(_ arguments: String...) throws -> Child.Result {
        let settings = ["user.name=Test", "user.email=test@example.com", "init.defaultBranch=main"]
        let search = Child.products + ":" + (ProcessInfo.processInfo.environment["PATH"] ?? "")
        return try Child.run(
            ["git"] + settings.flatMap { ["-c", $0] } + arguments, in: path,
            environment: ["GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1", "PATH": search])
    }
}
