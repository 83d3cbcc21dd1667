import CassetteCore

/// Runs the app's code in a copy of the process. A trap then ends only the copy, and no side effect on memory reaches
/// the test.
enum Sandbox {
    /// One run of a type's `init(from:)` on one sample. A new copy that does the same work gives it the same numbers.
    struct Trial: Hashable {
        var type: Int = 0
        var sample: Int = 0
    }

    enum Outcome {
        case finished(Bytes)
        /// The trial is the one that was running, if any was.
        case trapped(Trial?)
        /// The copy made no progress. The trial may never end, or another thread held a lock when the copy was made.
        case stalled(Trial?)
        /// This platform cannot copy a process, or has refused to.
        case unavailable
    }

    /// What the copy shares with the test.
    private struct Status {
        var progress: Int = 0
        var trial: Trial?
    }

    /// It is set only in the copy, which has a single thread.
    nonisolated(unsafe) private static var status: UnsafeMutablePointer<Status>?

    static func noteProgress() { status?.pointee.progress &+= 1 }

    static func note(_ trial: Trial?) {
        status?.pointee.trial = trial
        noteProgress()
    }

    #if canImport(Glibc)
        /// Decoding one plain value takes microseconds, so this long without one is no slow machine.
        private static let stallMilliseconds: Int32 = 3000
        /// A copy ends itself after this long, in case the test is no longer there to end it.
        private static let lifetimeSeconds: UInt32 = 300
        private static let outputDescriptor: Int32 = 3
        /// Where the C library has no `closefrom`, the descriptors up to this one are closed.
        private static let highestDescriptor: Int32 = 4096
        /// It follows a whole output.
        private static let endMark: Bytes = "\0"

        static func run(_ work: () -> Bytes) -> Outcome {
            // Swift marks `fork` as unavailable, so it is looked up.
            let fork = unsafeBitCast(dlsym(nil, "fork"), to: (@convention(c) () -> pid_t)?.self)
            let closeFrom = unsafeBitCast(dlsym(nil, "closefrom"), to: (@convention(c) (Int32) -> Void)?.self)
            let size = MemoryLayout<Status>.stride
            guard let fork, let memory = mmap(nil, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
                memory != MAP_FAILED
            else { return .unavailable }
            defer { munmap(memory, size) }
            let shared = memory.initializeMemory(as: Status.self, to: Status())
            var ends: [Int32] = [0, 0]
            guard socketpair(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0, &ends) == 0 else {
                return .unavailable
            }
            defer { close(ends[0]) }

            let child = fork()
            if child == 0 {
                status = shared
                detach(keeping: ends[1], closeFrom: closeFrom)
                _exit(writeAll(Bytes(joining: [work(), endMark]), to: outputDescriptor))
            }
            close(ends[1])
            guard child > 0 else { return .unavailable }
            let output = readAll(from: ends[0], watching: shared)
            if output == nil { kill(child, SIGKILL) }
            while waitpid(child, nil, 0) < 0, errno == EINTR {}
            guard let output else { return .stalled(shared.pointee.trial) }
            guard output.hasSuffix(endMark) else { return .trapped(shared.pointee.trial) }
            return .finished(output.slice(from: 0, to: output.count - endMark.count))
        }

        /// Lets go of the test's files, sockets and output, and makes a trap end the copy at once and in silence.
        private static func detach(keeping output: Int32, closeFrom: (@convention(c) (Int32) -> Void)?) {
            dup2(output, outputDescriptor)
            let nowhere = open("/dev/null", O_RDWR)
            for standard in [STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO] { dup2(nowhere, standard) }
            if let closeFrom {
                closeFrom(outputDescriptor + 1)
            } else {
                for descriptor in outputDescriptor + 1...highestDescriptor { close(descriptor) }
            }
            for fault in [SIGILL, SIGTRAP, SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGALRM] {
                signal(fault) { _ in _exit(1) }
            }
            var noCore = rlimit()
            setrlimit(__rlimit_resource_t(RLIMIT_CORE.rawValue), &noCore)
            alarm(lifetimeSeconds)
        }

        /// Returns nil if the copy stalls.
        private static func readAll(from descriptor: Int32, watching shared: UnsafeMutablePointer<Status>) -> Bytes? {
            var output: [UInt8] = []
            var buffer = [UInt8](repeating: 0, count: 1 << 16)
            while true {
                let progress = shared.pointee.progress
                var waiting = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
                let readyCount = poll(&waiting, 1, stallMilliseconds)
                if readyCount == 0, shared.pointee.progress == progress { return nil }
                guard readyCount > 0 else { continue }
                let count = read(descriptor, &buffer, buffer.count)
                if count == 0 || count < 0 && errno != EINTR { return Bytes(output) }
                output += buffer.prefix(max(0, count))
            }
        }
    #else
        /// Apple's frameworks do not work in a copy of a process.
        static func run(_: () -> Bytes) -> Outcome { .unavailable }
    #endif
}
