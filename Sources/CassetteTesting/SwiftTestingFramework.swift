import CassetteCore

/// Tells CassetteKit about the tests of Swift Testing. CassetteKit finds this class by its name.
package final class SwiftTestingFramework: TestFramework {
    package static func start() {}

    package static var isRunningTest: Bool { Test.current != nil }

    package static var runsTestsInTasks: Bool { true }

    /// The cases of a parameterised test share its id, and are told apart as their cassettes are.
    package static var currentTest: String? {
        guard let test = Test.current else { return nil }
        guard let testCase = Test.Case.current, testCase.isParameterized else { return "\(test.id)" }
        return "\(test.id)/\((try? testCase.cassetteName()) ?? "")"
    }

    package static var storagesAtStart: StorageSnapshot? { nil }

    // `withKnownIssue` shows every issue of the body to its matcher. Ours only observes, so all are still reported.

    package static func hasFailures(during body: () -> Void) -> Bool {
        let hasFailed = Locked(false)
        withKnownIssue(isIntermittent: true, body, matching: observer(setting: hasFailed))
        return hasFailed.withLock { $0 }
    }

    package static func hasFailures(isolation: isolated (any Actor)?, during body: () async -> Void) async -> Bool {
        let hasFailed = Locked(false)
        await withKnownIssue(isIntermittent: true, isolation: isolation, body, matching: observer(setting: hasFailed))
        return hasFailed.withLock { $0 }
    }

    private static func observer(setting hasFailed: Locked<Bool>) -> KnownIssueMatcher {
        { issue in
            #if compiler(>=6.3)
                guard issue.severity >= .error else { return false }
            #endif
            hasFailed.withLock { $0 = true }
            return false
        }
    }
}
