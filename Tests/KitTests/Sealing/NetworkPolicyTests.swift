import CassetteCore
import CassetteTesting
import TestSupport

@Suite(.enabled(if: ChildTests.canRun)) struct NetworkPolicyTests {
    let folder: Folder
    let origin: Origin
    let deny = ["CASSETTE_NETWORK": "deny"]

    init() throws {
        folder = try Folder()
        origin = try Origin { _ in .json("{}") }
    }

    @Test(arguments: ChildTests.allCases, ["WithoutCassette", "AfterCassette"])
    func aSwallowedRequestOutsideACassetteFailsTheRun(child: ChildTests, test: String) throws {
        let (passed, log) = try child.run(test, api: origin.url, in: folder, deny)
        #expect(!passed, "\(log)")
        #expect(log.includes("1 request came outside any cassette:\n  GET to 127.0.0.1:\(origin.port)"), "\(log)")
        #expect(try origin.settledConnectionCount() == 0)
    }

    @Test(arguments: ChildTests.allCases, ["WithoutCassette", "AfterCassette"])
    func byDefaultItIsRefusedButTheRunPasses(child: ChildTests, test: String) throws {
        let (passed, log) = try child.run(test, api: origin.url, in: folder)
        #expect(passed && log.includes("refused a GET to 127.0.0.1:\(origin.port): no cassette is in use"), "\(log)")
        #expect(try origin.settledConnectionCount() == 0)
    }

    @Test(arguments: ChildTests.allCases) func allowOpensTheNetwork(child: ChildTests) throws {
        #expect(try child.run("WithoutCassette", api: origin.url, in: folder, ["CASSETTE_NETWORK": "allow"]).passed)
        #expect(origin.requests.count == 1)
    }

    @Test(arguments: ChildTests.allCases) func recordingPassingThroughAndServingAreAllowed(child: ChildTests) throws {
        for variables in [Variables.record, [:]] {
            let (passed, log) = try child.run("Serving", api: origin.url, in: folder, deny.merging(variables) { $1 })
            #expect(passed, "\(log)")
        }
        #expect(origin.requests.map(\.url.path) == ["/price", "/live", "/live"])
    }

    @Test func underXcodeTheProcessEndsDuringTheTest() throws {
        let variables = deny.merging(["XCTestConfigurationFilePath": ""]) { $1 }
        let result = try ChildTests.xctest.start("WithoutCassette", api: origin.url, in: folder, variables).wait()
        #expect(result.status == 1)
        #expect(result.errors.includes("the run fails"))
        #expect(!result.output.includes("passed"))
    }

    @Test func aMisspeltValueStopsTheRun() throws {
        let variables = ["CASSETTE_NETWORK": "denied"]
        let result = try ChildTests.xctest.start("WithoutCassette", api: origin.url, in: folder, variables).wait()
        #expect(result.status == 1)
        #expect(result.errors == "cassette: error: CASSETTE_NETWORK is allow or deny, not 'denied'\n")
        #expect(origin.requests.isEmpty)
    }
}
