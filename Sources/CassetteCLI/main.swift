import CassetteCore

#if os(Linux)
    if CommandLine.arguments.dropFirst().first == Isolation.launcherWord {
        Isolation.launch(Array(CommandLine.arguments.dropFirst(2)))
    }
#endif

// A reader that goes away must show as a failed write, not end the process in the middle of a save.
signal(SIGPIPE, SIG_IGN)
exit(Program.run(Array(CommandLine.arguments.dropFirst())).code)
