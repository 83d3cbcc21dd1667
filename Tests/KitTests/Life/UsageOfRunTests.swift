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
        ("", "xcTestPassed"), ("--skip-build --testing-library swift-testing", "swiftTestingPassed"),
        ("/a/B.xctest", "xcTestPassed"), ("-XCTest All /a/B.xctest", "passed"), ("--dump-tests-json", "xcTestPassed"),
        ("A.B/testC", "filtered"), ("-XCTest A.B /a/B.xctest", "filtered"),
        ("--skip=A --testing-library swift-testing", "filtered"),
        ("-s A.B --testing-library swift-testing", "filtered"),
        ("--list-tests --testing-library swift-testing", "filtered"),
        ("--disable-default-traits --testing-library swift-testing", "filtered"),
        ("--option-of-tomorrow --testing-library swift-testing", "filtered"),
        ("-Xswiftc=-DCI -s A --testing-library swift-testing", "filtered"),
        ("-Xswiftc=-DCI --testing-library swift-testing", "swiftTestingPassed"),
        ("-Xswiftc -DCI --filter A --testing-library swift-testing", "filtered"),
        ("-c release -Xswiftc -enable-testing --sanitize=thread --testing-library swift-testing", "swiftTestingPassed"),
    ])
    func theArgumentsShowWhetherTestsWereLeftOut(line: String, state: String) {
        #expect(TestRunUsage.stateAfterPassing(with: line.split(separator: " ").map(String.init)).rawValue == state)
    }

    @Test(arguments: ChildTests.allCases) func aSessionThatNeverEndsIsLoggedToo(child: ChildTests) throws {
        let folder = try Folder()
        try folder.write("shared.json", answering: ["https://shop.test/price": "{}"])
        try child.run("Demo", api: "https://shop.test", in: folder, ["CASSETTE_USAGE_LOG": folder["log"]])
        let opened = try Disk.read(folder["log"]).lines.compactMap { JSONValue(container: $0)?["cassette"]?.string }
        #expect(opened.contains(folder["shared.json"]))
    }
}
