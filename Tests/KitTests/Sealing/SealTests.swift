import CassetteCore
import CassetteTesting
import TestSupport

/// What a test process may reach. Each check runs in a child, to which this process's origin is a live API.
@Suite(.enabled(if: ChildTests.canRun)) struct SealTests {
    let folder: Folder
    let origin: Origin
    var paths: [String] { origin.requests.map(\.url.path.string) }

    init() throws {
        folder = try Folder()
        origin = try Origin { _ in .json("{}") }
    }

    @Test func aRequestOutsideAnyCassetteIsRefusedAndPrintedOnce() throws {
        let (passed, log) = try ChildTests.runAll("SealSubject/refused", api: origin.url, in: folder)
        #expect(passed, "\(log)")
        // There is one line for the requests from the test's task, and one for the request from a queue.
        #expect(log.components(separatedBy: "cassette: refused a GET to 127.0.0.1:\(origin.port): ").count == 3)
        #expect(try origin.settledConnectionCount() == 0)
    }

    @Test(arguments: [[:], ["CASSETTE_NETWORK": "deny"]]) func liveTestsUseTheNetwork(variables: Variables) throws {
        let (passed, log) = try ChildTests.runAll("SealSubject/live", api: origin.url, in: folder, variables)
        #expect(passed, "\(log)")
        #expect(origin.requests.map(\.method) == ["GET", "GET", "GET"])
    }

    @Test func theRulesOfStubsApplyToALiveTestThatHasNoStub() throws {
        let (passed, log) = try ChildTests.runAll("SealSubject/rulesBesideLive", api: origin.url, in: folder)
        #expect(passed, "\(log)")
        #expect(paths == ["/open"])
    }

    @Test func useLiveNetworkLastsForOneTestAndKeepsItsStubs() throws {
        let (passed, log) = try ChildTests.runAll(xctest: "XCTestSealSubject", api: origin.url, in: folder)
        #expect(passed, "\(log)")
        #expect(paths == ["/live", "/unstubbed"])
    }

    @Test func whatIsNoLiveAPIStaysOpen() throws {
        try folder.write(".cassette.json", #"{"passThrough": ["/passed"], "block": ["DELETE /passed"]}"#)
        let (passed, log) = try ChildTests.runAll("SealSubject/open", api: origin.url, in: folder)
        #expect(passed, "\(log)")
        #expect(paths == ["/_cassette/health", "/passed"])
    }

    @Test func aTestsOwnServerCannotRedirectItToALiveAPI() throws {
        let (passed, log) = try ChildTests.runAll("SealSubject/redirected", api: origin.url, in: folder)
        #expect(passed && log.includes("refused a connection to 127.0.0.1:\(origin.port)"), "\(log)")
        #expect(try origin.settledConnectionCount() == 0)
    }

    @Test func aWorkerAndAQueueServeEachTestInTurn() throws {
        for variables in [Variables.record, [:], [:]] {
            let (passed, log) = try ChildTests.runAll("WorkerSubject/", api: origin.url, in: folder, variables)
            #expect(passed, "\(log)")
        }
        #expect(try folder.recorded(in: "WorkerSubject/sends/b.json") == ["GET /b 200", "GET /queue/b 200"])
        #expect(origin.requests.count == 6)
    }

    @Test func aTaskOfATestWithOnlyStubsIsNeverRecorded() throws {
        let (passed, log) = try ChildTests.runAll("StubsThenRecordingSubject/", api: origin.url, in: folder, .record)
        #expect(passed && log.includes("its test has ended"), "\(log)")
        #expect(try origin.settledConnectionCount() == 0)
    }

    @Test func aSynchronousSessionBesideALiveTestSendsNothing() throws {
        let (passed, log) = try ChildTests.runAll("BesideLiveSubject/(holds|synchronous)", api: origin.url, in: folder)
        #expect(!passed && log.includes("2 cassettes are in use"), "\(log)")
        #expect(try origin.settledConnectionCount() == 0)
    }

    @Test func stubsInADetachedTaskDoNotAddUpWithTheTestWhoseTurnItIs() throws {
        let (passed, log) = try ChildTests.runAll("BesideLiveSubject/(holds|detached)", api: origin.url, in: folder)
        #expect(passed, "\(log)")
        #expect(try origin.settledConnectionCount() == 0)
    }

    @Test func aTaskThatOutlivesItsTestNeverGoesLive() throws {
        let (passed, log) = try ChildTests.runAll("WorkerThenLiveSubject/", api: origin.url, in: folder)
        #expect(passed && log.includes("its test has ended"), "\(log)")
        #expect(try origin.settledConnectionCount() == 0)
    }
}
