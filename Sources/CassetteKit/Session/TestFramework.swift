import CassetteCore

/// What CassetteKit asks of a test framework. CassetteXCTest and CassetteTesting each have a class that answers.
package protocol TestFramework: AnyObject, SendableMetatype {
    /// It is called once, on the main thread, when the program is loaded.
    static func start()

    /// Whether the calling code is part of one of the framework's tests.
    static var isRunningTest: Bool { get }

    /// Whether tests may run in parallel, each in a task of its own.
    static var runsTestsInTasks: Bool { get }

    /// Tells the running test, or its case, from all others.
    static var currentTest: String? { get }

    /// What the storages held when the running test began, if that was before it asked for a session.
    static var storagesAtStart: StorageSnapshot? { get }

    /// Runs `body`, and returns whether an assertion failed meanwhile. The failure is still reported.
    static func hasFailures(during body: () -> Void) -> Bool
    static func hasFailures(isolation: isolated (any Actor)?, during body: () async -> Void) async -> Bool
}

enum TestFrameworks {
    /// The adapters depend on this module, so they can be found only by name.
    static let linked: [any TestFramework.Type] = [
        "CassetteTesting.SwiftTestingFramework", "CassetteXCTest.XCTestFramework",
    ].compactMap { NSClassFromString($0) as? any TestFramework.Type }

    /// The framework whose test the calling code is part of.
    static var running: (any TestFramework.Type)? { linked.first { $0.isRunningTest } }

    /// Whether the calling task was started by a test, which may since have ended.
    static var isInsideTestTask: Bool { running?.runsTestsInTasks == true }

    /// The test that started the calling task.
    static var testOfTask: String? { isInsideTestTask ? running?.currentTest : nil }
}
