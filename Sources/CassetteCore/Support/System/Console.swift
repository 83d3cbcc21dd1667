/// Writes to standard output for a command's results, and to standard error for its messages. Neither is buffered.
package enum Console {
    package static let environment: [String: String] = ProcessInfo.processInfo.environment

    /// The `errno` of a failed write to standard output. Its lock also keeps the lines of two threads apart.
    private static let failedWrite: Locked<Int32?> = Locked(nil)

    package static var outputError: CassetteError? {
        failedWrite.withLock { $0 }.map { CassetteError(.couldNotRun, "cannot write the output: \(systemMessage($0))") }
    }

    package static func print(_ line: String) {
        write(Bytes(line + "\n"))
    }

    /// Writes a message to standard error. It is prefixed with our name, because a wrapped command may write there too.
    package static func note(_ message: String) {
        // A message may name a file, whose name can hold any character.
        let lines = message.split(separator: "\n", omittingEmptySubsequences: false).map { String($0).printable }
        write(Bytes("cassette: " + lines.joined(separator: "\n") + "\n"), to: STDERR_FILENO)
    }

    /// Writes the bytes. A closed pipe is not an error, but any other failure of standard output is kept in
    /// `outputError`.
    package static func write(_ bytes: Bytes, to descriptor: Int32 = STDOUT_FILENO) {
        failedWrite.withLock { failure in
            let code = writeAll(bytes, to: descriptor)
            if code != 0, code != EPIPE, descriptor == STDOUT_FILENO { failure = code }
        }
    }

    package static func isTerminal(_ descriptor: Int32) -> Bool {
        isatty(descriptor) == 1 && environment["TERM"] != "dumb"
    }

    package static var usesColor: Bool { isTerminal(STDOUT_FILENO) && environment["NO_COLOR", default: ""].isEmpty }
}

/// - Returns: 0 on success, and otherwise the `errno` of the failure.
package func writeAll(_ bytes: Bytes, to descriptor: Int32) -> Int32 {
    bytes.withPointer { base, count in
        var done = 0
        while done < count {
            let written = write(descriptor, base + done, count - done)
            if written >= 0 {
                done += written
            } else if errno == EAGAIN {
                // Node and others leave a shared terminal or pipe non-blocking.
                var waiting = pollfd(fd: descriptor, events: Int16(POLLOUT), revents: 0)
                poll(&waiting, 1, -1)
            } else if errno != EINTR {
                return errno
            }
        }
        return 0
    }
}
