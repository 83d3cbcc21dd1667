import CassetteCore

/// The command after `--`. It shares our standard streams and our terminal.
struct WrappedCommand {
    private(set) var id: pid_t = 0

    init(_ words: [String], environment: [String: String]) throws {
        #if canImport(Darwin)
            var attributes: posix_spawnattr_t?
        #else
            var attributes = posix_spawnattr_t()
        #endif
        posix_spawnattr_init(&attributes)
        defer { posix_spawnattr_destroy(&attributes) }
        // The command would inherit the signals that we block or ignore, so they are reset.
        var signals = sigset_t()
        sigemptyset(&signals)
        posix_spawnattr_setsigmask(&attributes, &signals)
        for number in [SIGPIPE, SIGXFSZ] { sigaddset(&signals, number) }
        posix_spawnattr_setsigdefault(&attributes, &signals)
        posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK))

        let arguments = words.map { strdup($0) } + [nil]
        let shell = ["sh", "-c", "exec \"$0\" \"$@\""].map { (word: String) in strdup(word) }
        let variables = environment.map { strdup("\($0)=\($1)") } + [nil]
        defer { for text in shell + arguments + variables { free(text) } }
        var code = posix_spawnp(&id, words[0], nil, &attributes, arguments, variables)
        // A script with no #! line is run by the shell, as env and xargs do it.
        if code == ENOEXEC { code = posix_spawn(&id, "/bin/sh", nil, &attributes, shell + arguments, variables) }
        guard code == 0 else { throw Self.failure(toRun: words[0], code: code) }
    }

    /// Becomes the command. It returns only by throwing.
    static func replaceThisProcess(with words: [String]) throws -> Never {
        execvp(words[0], words.map { strdup($0) } + [nil])
        throw failure(toRun: words[0], code: errno)
    }

    private static func failure(toRun program: String, code: Int32) -> CassetteError {
        CassetteError(.badInput, "cannot run \(program.printable.shellQuoted): \(systemMessage(code))")
    }

    /// Ends a launcher that will not become the command.
    func discard() {
        kill(id, SIGKILL)
        waitpid(id, nil, 0)
    }

    /// Passes our signals on until the command ends.
    /// - Returns: Its status, or 128 plus the signal that ended it, and whether that was SIGINT.
    func wait(forwarding signals: Signals) -> (status: ExitStatus, wasInterrupted: Bool) {
        var status: Int32 = 0
        while waitpid(id, &status, WNOHANG) == 0 {
            let (number, isFromTerminal) = signals.next()
            if number != SIGCHLD, !isFromTerminal { kill(id, number) }
        }
        let signalNumber = status & 0x7F
        return (ExitStatus(code: signalNumber == 0 ? (status >> 8) & 0xFF : 128 + signalNumber), signalNumber == SIGINT)
    }
}
