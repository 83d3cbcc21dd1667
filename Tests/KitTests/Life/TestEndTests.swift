import CassetteCore
import CassetteTesting
import TestSupport

@Suite(.enabled(if: ChildTests.canRun)) struct TestEndTests {
    let folder: Folder
    let origin: Origin
    let price = Locked(5)

    init() throws {
        folder = try Folder()
        origin = try Origin { [price] _ in .json("[\(price.withLock { $0 })]") }
    }

    private func runTearDown(_ variables: Variables = [:]) throws -> (passed: Bool, log: String) {
        try ChildTests.runAll(xctest: "TearDownSubject", api: origin.url, in: folder, variables)
    }

    @Test func aCassetteLastsThroughTearDown() throws {
        #expect(try runTearDown(.record).passed)
        #expect(try folder.recorded(in: "TearDownSubject/testPrice.json") == ["GET /price 200", "DELETE /project 200"])
        #expect(try runTearDown().passed)

        let (passed, log) = try runTearDown(["CLEAN_UP": "/other"])
        #expect(!passed && log.includes("No recording answers DELETE \(origin.url)/other"), "\(log)")
        #expect(log.includes("testPrice' failed"), "\(log)")
        #expect(origin.requests.count == 2)
    }

    @Test func aFailureInTearDownKeepsTheCassette() throws {
        #expect(try runTearDown(.record).passed)
        let good = try folder.read("TearDownSubject/testPrice.json")
        price.withLock { $0 = 6 }
        #expect(try !runTearDown(.record).passed)
        #expect(try folder.read("TearDownSubject/testPrice.json") == good)
    }

    @Test func aCancelledTestSavesNoCassette() throws {
        _ = try ChildTests.runAll("CancelledSubject/", api: origin.url, in: folder, .record)
        #expect(Paths.names(in: folder.path).sorted() == ["closure.json.partial", "trait.json.partial"])
    }

    @Test func norDoesOneWhoseEarlierStubsWillFailIt() throws {
        #expect(try !ChildTests.runAll(xctest: "StubMistakeSubject", api: origin.url, in: folder, .record).passed)
        #expect(Paths.names(in: folder.path) == ["mistake.json.partial"])
    }

    @Test(arguments: ChildTests.allCases) func aFailureInsideWithCassetteKeepsTheCassette(child: ChildTests) throws {
        func record() throws -> Bool {
            if child == .xctest {
                return try ChildTests.runAll(xctest: "XCTestClosureSubject", api: origin.url, in: folder, .record)
                    .passed
            }
            return try ChildTests.runAll("TestingClosureSubject/", api: origin.url, in: folder, .record).passed
        }
        let names = ["asynchronous.json", "synchronous.json"]
        #expect(try record())
        let good = try names.map(folder.read)
        price.withLock { $0 = 6 }
        #expect(try !record())
        #expect(try names.map(folder.read) == good)
    }
}
