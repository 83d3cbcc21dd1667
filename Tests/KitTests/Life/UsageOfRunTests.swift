import CassetteCore
import CassetteTesting
import TestSupport

@testable import CassetteKit

@Suite(.enabled(if: ChildTests.canRun)) struct UsageOfRunTests {
    @Test(arguments: ChildTests.allCases, [("Silent", "filtered"), ("FailuresOfNothing", "failed")])
    func aProcessLogsItsStartAndItsEnd(child: ChildTests, run: (test: String, end: String)) throws {
        let folder = try Folder()
        try child.run(run.test, api: "https://shop.test", in: folder, ["CASSETTE_USAGE_LOG": folder["log"]])
        let states = try Disk.read(folder["log"]).lines.compactMap { JSONValue(container: $0)?["state"]?.string }
        #expect(states == ["started", run.end])
    }

    @Test(arguments: [
        ("", false), ("--skip-build --testing-library swift-testing", false), ("/a/B.xctest", false),
        ("-XCTest All /a/B.xctest", false), ("--dump-tests-json", false), ("A.B/testC", true),
        ("-XCTest A.B /a/B.xctest", true), ("--skip=A --testing-library swift-testing", true),
    ])
    func theArgumentsShowWhetherTestsWereLeftOut(line: String, isFiltered: Bool) {
        #expect(TestRunUsage.leavesTestsOut(line.split(separator: " ").map(String.init)) == isFiltered)
    }
}
