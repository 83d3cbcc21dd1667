import CassetteCore

#if os(Linux)
    if CommandLine.arguments.dropFirst().first == Launcher.word {
        Launcher.run(Array(CommandLine.arguments.dropFirst(2)))
    }
#endif

// A reader that goes away must show as a failed write, not end the process in the middle of a save.
signal(SIGPIPE, SIG_IGN)
// The same goes for a write past the system's limit on the size of files.
signal(SIGXFSZ, SIG_IGN)
// The next file or socket would take the number of a closed stream, and get our output. Writes must fail instead.
for stream in [STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO] where fcntl(stream, F_GETFD) < 0 {
    _ = open("/dev/null", O_RDONLY)
}
exit(Program.run(Array(CommandLine.arguments.dropFirst())).code)
