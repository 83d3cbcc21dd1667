import CassetteCore
import CassetteTesting
import TestSupport

/// Runs one of the `Subject` tests in a process of its own, where it may fail and has its own variables.
enum ChildTests: CaseIterable, Sendable {
    case xctest, swiftTesting

    /// Only on Linux is the test bundle a program that can be started again.
    #if os(Linux)
        static let canRun = true
    #else
        static let canRun = false
    #endif

    /// The API that the subject tests use. It is set only in a child process.
    static let api = ProcessInfo.processInfo.environment["SUBJECT_API"]

    /// Returns the name of a subject test's own cassette.
    func cassette(of test: String) -> String {
        self == .xctest ? "XCTestSubject/test\(test).json" : "TestingSubject/run\(test).json"
    }

    func start(_ test: String, api: String, in folder: Folder, _ variables: Variables = [:]) throws -> Child {
        let filter =
            self == .xctest
            ? ["KitTests.XCTestSubject/test\(test)"]
            : ["--testing-library", "swift-testing", "--filter", "TestingSubject/run\(test)\\("]
        return try Child(
            [CommandLine.arguments[0]] + filter,
            environment: variables.merging(["SUBJECT_API": api, "CASSETTE_DIR": folder.path]) { $1 })
    }

    /// - Returns: Whether the one test passed, and all that was printed.
    @discardableResult
    func run(_ test: String, api: String, in folder: Folder, _ variables: Variables = [:]) throws -> (
        passed: Bool, log: String
    ) {
        let result = try start(test, api: api, in: folder, variables).wait()
        let log = result.output + result.errors
        try #require(result.status <= 1, "\(log)")
        try #require(log.includes(self == .xctest ? "Executed 1 test," : "with 1 test "), "\(log)")
        return (result.status == 0, log)
    }
}
