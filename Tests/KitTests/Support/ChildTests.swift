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
        return try Self.start(filter, api: api, in: folder, variables)
    }

    /// Runs the tests of Swift Testing that match a filter.
    static func runAll(_ filter: String, api: String, in folder: Folder, _ variables: Variables = [:]) throws -> (
        passed: Bool, log: String
    ) {
        let arguments = ["--testing-library", "swift-testing", "--filter", filter]
        return try verdict(of: start(arguments, api: api, in: folder, variables), wanting: "Test run with ")
    }

    /// Runs a class of XCTest, or one of its tests.
    static func runAll(xctest name: String, api: String, in folder: Folder, _ variables: Variables = [:]) throws -> (
        passed: Bool, log: String
    ) {
        try verdict(of: start(["KitTests." + name], api: api, in: folder, variables), wanting: "Executed ")
    }

    private static func start(_ arguments: [String], api: String, in folder: Folder, _ variables: Variables) throws
        -> Child
    {
        try Child(
            [CommandLine.arguments[0]] + arguments, in: variables["PWD"],
            environment: variables.merging(["SUBJECT_API": api, "CASSETTE_DIR": folder.path]) { $1 })
    }

    /// - Parameter summary: Words of the closing line, which show that the tests really ran.
    private static func verdict(of child: Child, wanting summary: String) throws -> (passed: Bool, log: String) {
        let result = try child.wait()
        let log = result.output + result.errors
        try #require(result.status <= 1, "\(log)")
        try #require(log.includes(summary) && !log.includes(summary + "0 "), "\(log)")
        return (result.status == 0, log)
    }

    /// - Returns: Whether the one test passed, and all that was printed.
    @discardableResult
    func run(_ test: String, api: String, in folder: Folder, _ variables: Variables = [:]) throws -> (
        passed: Bool, log: String
    ) {
        let summary = self == .xctest ? "Executed 1 test," : "with 1 test "
        return try Self.verdict(of: start(test, api: api, in: folder, variables), wanting: summary)
    }
}
