import CassetteCore

/// Holds signals back, so that the main thread takes them in turn. Make it before any other thread starts.
struct Signals {
    private var held: sigset_t = sigset_t()

    init(forCommand: Bool) {
        sigemptyset(&held)
        var numbers = [SIGINT, SIGTERM] + (forCommand ? [SIGQUIT, SIGUSR1, SIGUSR2, SIGCHLD] : [])
        // If SIGHUP is already ignored, as under nohup, it stays ignored.
        if unsafeBitCast(signal(SIGHUP, SIG_IGN), to: Int.self) != unsafeBitCast(SIG_IGN, to: Int.self) {
            numbers.append(SIGHUP)
        }
        for number in numbers { sigaddset(&held, number) }
        pthread_sigmask(SIG_BLOCK, &held, nil)
        // Each signal gets an empty handler, because an ignored signal may be discarded, and a shell starts background
        // jobs with SIGINT ignored.
        for number in numbers { signal(number) { _ in } }
    }

    /// Waits for the next signal. One from the terminal has reached the wrapped command too, and must not be forwarded.
    func next() -> (number: Int32, isFromTerminal: Bool) {
        var held = held
        #if canImport(Darwin)
            var number: Int32 = 0
            // When it is interrupted, Darwin's sigwait succeeds with no signal.
            while number == 0 { sigwait(&held, &number) }
            let isFromKernel = tcgetpgrp(STDIN_FILENO) == getpgrp()
        #else
            var details: siginfo_t = siginfo_t()
            var number: Int32 = -1
            while number < 0 { number = sigwaitinfo(&held, &details) }
            let isFromKernel = details.si_code > 0
        #endif
        return (number, isFromKernel && (number == SIGINT || number == SIGQUIT))
    }

    /// Ends the process by that signal. A shell stops its script only if a child dies by the signal, and not if it
    /// merely exits with 130.
    static func die(of number: Int32) -> Never {
        var only = sigset_t()
        sigemptyset(&only)
        sigaddset(&only, number)
        signal(number, SIG_DFL)
        pthread_sigmask(SIG_UNBLOCK, &only, nil)
        raise(number)
        // The first process of a container is not ended by its own signal.
        _exit(128 + number)
    }

    /// Restores the default handling, so that an interrupt ends the process.
    func release() {
        var held = held
        for number in [SIGINT, SIGTERM] { signal(number, SIG_DFL) }
        pthread_sigmask(SIG_UNBLOCK, &held, nil)
    }
}
