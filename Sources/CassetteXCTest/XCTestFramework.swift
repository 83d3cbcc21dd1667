import CassetteCore

/// Tells CassetteKit about the tests of XCTest. CassetteKit finds this class by its name.
package final class XCTestFramework: NSObject, XCTestObservation, TestFramework {
    /// The test is read only while it runs.
    private struct RunningTest: @unchecked Sendable {
        let test: XCTestCase
        let storages: StorageSnapshot
    }

    private static let running: Locked<RunningTest?> = Locked(nil)

    package static func start() {
        XCTestObservationCenter.shared.addTestObserver(XCTestFramework())
    }

    package func testCaseWillStart(_ testCase: XCTestCase) {
        let test = RunningTest(test: testCase, storages: StorageSnapshot())
        Self.running.withLock { $0 = test }
    }

    package func testCaseDidFinish(_: XCTestCase) {
        Self.storagesAtStart?.removeCookiesOfTest()
        Self.running.withLock { $0 = nil }
    }

    package static var isRunningTest: Bool { running.withLock { $0 != nil } }

    package static var runsTestsInTasks: Bool { false }

    package static var currentTest: String? { running.withLock { $0?.test.name } }

    /// A cookie that `setUp` stores before it calls `useCassette` is the test's own.
    package static var storagesAtStart: StorageSnapshot? { running.withLock { $0?.storages } }

    package static func hasFailures(during body: () -> Void) -> Bool {
        let before = failureCount
        body()
        return failureCount > before
    }

    package static func hasFailures(isolation: isolated (any Actor)?, during body: () async -> Void) async -> Bool {
        let before = failureCount
        await body()
        return failureCount > before
    }

    private static var failureCount: Int { running.withLock { $0?.test.testRun.failuresSoFar } ?? 0 }
}

extension XCTestRun? {
    var failuresSoFar: Int { self?.totalFailureCount ?? 0 }
}
