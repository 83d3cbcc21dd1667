import CassetteCore

// A reader that goes away must show as a failed write, not end the process in the middle of a save.
signal(SIGPIPE, SIG_IGN)
exit(Program.run(Array(CommandLine.arguments.dropFirst())).code)
