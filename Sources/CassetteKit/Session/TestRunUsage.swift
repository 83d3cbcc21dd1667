import CassetteCore
import CassetteEngine

/// Tells the usage log whether this process has run all of its tests, and whether they have passed.
enum TestRunUsage {
    private struct State {
        var run: LoggedRun?
        var hasFailedSession: Bool = false
    }

    private static let state: Locked<State> = Locked(State())

    static var isInExitTest: Bool { getenv("SWT_EXIT_TEST_ID") != nil }

    static func start() {
        // The child process of an exit test is no run of its own, and is meant to end badly.
        guard !isInExitTest, let path = getenv(UsageLog.variable) else { return }
        let run = LoggedRun(logPath: String(cString: path))
        state.withLock { $0.run = run }
        #if canImport(Glibc)
            // Swift Testing ends with EX_UNAVAILABLE in a package that has only XCTest's tests.
            on_exit({ status, _ in TestRunUsage.end(hasPassed: status == 0 || status == EX_UNAVAILABLE) }, nil)
        #else
            // The exit status cannot be seen here, so only the tests that have a session count.
            atexit { TestRunUsage.end(hasPassed: !TestRunUsage.state.withLock { $0.hasFailedSession }) }
        #endif
    }

    static func noteFailure() {
        state.withLock { $0.hasFailedSession = true }
    }

    private static func end(hasPassed: Bool) {
        guard let run = state.withLock({ $0.run }) else { return }
        guard hasPassed else { return run.note(.failed) }
        run.note(stateAfterPassing(with: Array(CommandLine.arguments.dropFirst())))
    }

    static func stateAfterPassing(with arguments: [String]) -> LoggedRun.State {
        if leavesTestsOut(arguments) { return .filtered }
        if arguments.contains("--testing-library") { return .swiftTestingPassed }
        // Xcode runs both frameworks in one process.
        return arguments.contains("-XCTest") ? .passed : .xcTestPassed
    }

    private static func leavesTestsOut(_ arguments: [String]) -> Bool {
        // SwiftPM hands its own arguments to Swift Testing.
        if arguments.contains("--testing-library") { return !TestOptions.keepAllTests(arguments) }
        // XCTest is given the names of its tests after `-XCTest` on Apple platforms, and as its first argument on Linux.
        if let flag = arguments.firstIndex(of: "-XCTest") { return arguments.dropFirst(flag + 1).first != "All" }
        guard let first = arguments.first else { return false }
        return !first.hasPrefix("-") && !first.hasSuffix(".xctest")
    }
}
