import CassetteCore
import CassetteTesting
import TestSupport

/// The subjects have `record: true`, and say that their source is this folder's `Source.swift`.
@Suite(.enabled(if: ChildTests.canRun)) struct RecordingFromCodeTests {
    let folder: Folder
    let origin: Origin

    init() throws {
        folder = try Folder()
        origin = try Origin { _ in .json("{}") }
        try folder.write("Source.swift", "record: false")
        try folder.git("init", "-q")
        try folder.git("add", "-A")
        try folder.write("Source.swift", "record: true")
    }

    private func run(_ child: ChildTests, _ variables: Variables = [:], in place: String? = nil) throws -> String {
        let desk = ["PWD": place ?? folder.path, "CI": "", "JENKINS_URL": ""]
        let (passed, log) = try child.run(
            "RecordingFromCode", api: origin.url, in: folder, desk.merging(variables) { $1 })
        #expect(!passed, "\(log)")
        return log
    }

    @Test(arguments: ChildTests.allCases) func recordsAndThenFails(child: ChildTests) throws {
        #expect(try run(child).includes("has used the live API and cannot pass. Remove the argument"))
        #expect(try folder.recorded(in: child.cassette(of: "RecordingFromCode")) == ["GET /price 200"])
    }

    @Test(arguments: [
        (["CI": "true"], "CI is set"), (["JENKINS_URL": "x"], "JENKINS_URL is set"),
        (Variables.check, "CASSETTE_REFRESH or CASSETTE_LEARN is set"),
    ])
    func sendsNothingUnattended(variables: Variables, reason: String) throws {
        #expect(try run(.swiftTesting, variables).includes("nothing was sent, because " + reason))
        #expect(origin.connectionCount == 0)
    }

    @Test(arguments: ChildTests.allCases) func sendsNothingOnceItIsCommitted(child: ChildTests) throws {
        try folder.git("commit", "-qam", "Leave it in")
        try folder.git("worktree", "add", "-q", "linked")
        for place in [folder.path, folder["linked"]] {
            #expect(try run(child, in: place).includes("Source.swift has been committed or staged with it"))
        }
        #expect(try run(child, in: folder[".git"]).includes("Source.swift is not on this machine"))
        #expect(origin.connectionCount == 0)

        #expect(try run(child, ["CI": "1", "CASSETTE_RECORD": "1"]).includes("cannot pass"))
        #expect(origin.requests.count == 1)
    }

    @Test(arguments: ChildTests.allCases) func aFirstRecordingOfAnOutageGetsAWarning(child: ChildTests) throws {
        let down = try Origin { _ in .json("{}", status: 503) }
        let (passed, log) = try child.run("Swallowing", api: down.url, in: folder, .record)
        #expect(passed && log.includes("warning: GET \(down.url)/price got 503, which looks like an outage"), "\(log)")
    }
}
