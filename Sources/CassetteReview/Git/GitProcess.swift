import CassetteCore

/// A running `git`, with pipes to its input and from its output.
final class GitProcess {
    private var id: pid_t = 0
    private let input: UnsafeMutablePointer<FILE>
    private let output: UnsafeMutablePointer<FILE>
    /// Standard error goes to a file, because a pipe could fill up and block git while we wait for its output.
    private let errors: UnsafeMutablePointer<FILE>

    /// - Parameter unset: A variable of the environment that git is not to see.
    init(_ words: [String], without unset: String? = nil) throws {
        var down: [Int32] = [0, 0]
        var up: [Int32] = [0, 0]
        guard pipe(&down) == 0, pipe(&up) == 0, let input = fdopen(down[1], "w"), let output = fdopen(up[0], "r"),
            let errors = tmpfile()
        else { throw CassetteError(.couldNotRun, "cannot run git: \(systemMessage())") }
        self.input = input
        self.output = output
        self.errors = errors
        for end in down + up + [fileno(errors)] { _ = fcntl(end, F_SETFD, FD_CLOEXEC) }
        #if canImport(Darwin)
            var actions: posix_spawn_file_actions_t?
        #else
            var actions = posix_spawn_file_actions_t()
        #endif
        posix_spawn_file_actions_init(&actions)
        for (target, source) in [down[0], up[1], fileno(errors)].enumerated() {
            posix_spawn_file_actions_adddup2(&actions, source, Int32(target))
        }
        let variables = Console.environment.filter { $0.key != unset }.map { "\($0)=\($1)" }
        let lists = [["git"] + words, variables].map { $0.map { strdup($0) } + [nil] }
        let code = posix_spawnp(&id, "git", &actions, nil, lists[0], lists[1])
        posix_spawn_file_actions_destroy(&actions)
        for text in lists.joined() { free(text) }
        for end in [down[0], up[1]] { close(end) }
        guard code == 0 else { throw CassetteError(.badInput, "cannot run git: \(systemMessage(code))") }
    }

    deinit {
        for stream in [input, output, errors] { fclose(stream) }
        if id > 0 { waitpid(id, nil, 0) }
    }

    func send(line: String) {
        fputs(line + "\n", input)
        fflush(input)
    }

    func readLine() -> String {
        var line: [UInt8] = []
        while case let byte = fgetc(output), byte != EOF, byte != UInt8.lineFeed { line.append(UInt8(byte)) }
        return Bytes(line).string
    }

    /// Reads that many bytes. It returns fewer only at the end of the output.
    func read(_ count: Int) -> Bytes {
        Self.read(count, from: output)
    }

    /// Reads the rest of the output, and waits for git to exit.
    /// - Returns: The outcome, in which `errorMessage` is the first line that git wrote to standard error.
    func finish() -> (succeeded: Bool, output: Bytes, errorMessage: String) {
        var blocks: [Bytes] = []
        while case let block = read(1 << 16), !block.isEmpty { blocks.append(block) }
        var status: Int32 = 0
        while waitpid(id, &status, 0) < 0, errno == EINTR {}
        id = 0
        rewind(errors)
        return (status == 0, Bytes(joining: blocks), Self.read(4096, from: errors).lines.first?.string.printable ?? "")
    }

    private static func read(_ count: Int, from stream: UnsafeMutablePointer<FILE>) -> Bytes {
        Bytes(
            [UInt8](unsafeUninitializedCapacity: count) { buffer, filled in
                filled = buffer.baseAddress.map { Int(fread($0, 1, count, stream)) } ?? 0
            })
    }
}
