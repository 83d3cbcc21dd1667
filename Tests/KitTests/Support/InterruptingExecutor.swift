#if os(Linux)
    import CassetteCore
    import Dispatch

    /// Runs a task on a queue of its own, and calls a closure with the number of each turn before the task gets it.
    final class InterruptingExecutor: TaskExecutor {
        private let queue = DispatchQueue(label: "interrupting")
        private let turnCount = Locked(0)
        private let beforeTurn: @Sendable (Int) -> Void

        init(beforeTurn: @escaping @Sendable (Int) -> Void) {
            self.beforeTurn = beforeTurn
        }

        func enqueue(_ job: consuming ExecutorJob) {
            let job = UnownedJob(job)
            queue.async { [self] in
                turnCount.withLock { $0 += 1 }
                beforeTurn(turnCount.withLock { $0 })
                job.runSynchronously(on: asUnownedTaskExecutor())
            }
        }
    }
#endif
