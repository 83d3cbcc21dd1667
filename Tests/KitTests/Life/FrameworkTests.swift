import CassetteCore
import CassetteTesting
import TestSupport

/// Checks what each test framework reports, by running its tests in another process.
@Suite(.enabled(if: ChildTests.canRun)) struct FrameworkTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
    }

    @Test(arguments: ChildTests.allCases) func aSwallowedMissFailsTheTestAtItsLine(child: ChildTests) throws {
        let origin = try Origin { _ in .json("{}") }
        try folder.write(child.cassette(of: "Swallowing"), answering: [origin.url + "/price": "{}"])
        #expect(try child.run("Swallowing", api: origin.url, in: folder).passed)

        let (passed, log) = try child.run("Swallowing", api: origin.url + "/v2", in: folder)

        let source = try Disk.read(Folder.repository + "/Tests/KitTests/Support/Subjects.swift").string
        let marks = source.components(separatedBy: "\n").enumerated().filter { $1.includes("A miss is shown here") }
        #expect(!passed, "\(log)")
        #expect(log.includes("No recording answers GET \(origin.url)/v2/price"), "\(log)")
        #expect(log.includes("Subjects.swift:\(marks[child == .xctest ? 0 : 1].offset + 1):"), "\(log)")
        #expect(origin.connectionCount == 0)
    }

    @Test(arguments: ChildTests.allCases) func recordsReplaysAndRefreshesByTheVariables(child: ChildTests) throws {
        let price = Locked("5")
        let origin = try Origin { _ in .json("{\"price\":\(price.withLock { $0 })}") }
        let absent = try child.run("Asserting", api: origin.url, in: folder)
        #expect(!absent.passed, "\(absent.log)")
        #expect(absent.log.includes("run the test with CASSETTE_RECORD=1"), "\(absent.log)")

        #expect(try child.run("Asserting", api: origin.url, in: folder, .record).passed)
        #expect(try folder.recorded(in: child.cassette(of: "Asserting")) == ["GET /price 200"])
        price.withLock { $0 = "\"5\"" }
        #expect(try child.run("Asserting", api: origin.url, in: folder).passed)
        #expect(origin.requests.count == 1)

        let (passed, log) = try child.run("Asserting", api: origin.url, in: folder, .check)
        #expect(!passed, "\(log)")
        #expect(log.includes("breaking    response.body.price"), "\(log)")
    }

    @Test(arguments: ChildTests.allCases) func takesRulesSecretsAndResendAsArguments(child: ChildTests) throws {
        let origin = try Origin { _ in .json("{}") }
        for variables in [Variables.record, [:], .check] {
            let (passed, log) = try child.run("SigningIn", api: origin.url, in: folder, variables)
            #expect(passed, "\(log)")
            #expect(!log.includes("plain-looking-word"), "\(log)")
        }
        #expect(try folder.recorded(in: child.cassette(of: "SigningIn")) == ["POST /REDACTED_TENANT/login 200"])
        #expect(origin.requests.map(\.url.path) == ["/plain-looking-word/login", "/plain-looking-word/login"])
    }

    @Test(arguments: ChildTests.allCases, ["Asserting", "Throwing", "Skipping"])
    func anUnfinishedTestNeverReplacesAGoodCassette(child: ChildTests, test: String) throws {
        #if compiler(<6.3)
            // A running test cannot be cancelled in this version of Swift Testing.
            if child == .swiftTesting, test == "Skipping" { return }
        #endif
        let origin = try Origin { _ in .json(#"{"price":6}"#) }
        let name = child.cassette(of: test)
        try folder.write(name, answering: [origin.url + "/price": #"{"price":5}"#])
        let good = try folder.read(name)

        for variables in [Variables.record, .refresh] {
            let (passed, log) = try child.run(test, api: origin.url, in: folder, variables)
            #expect(passed == (test == "Skipping"), "\(log)")
            #expect(try folder.read(name) == good, "\(log)")
        }
        #expect(origin.requests.count == 2)
    }

    @Test(arguments: ChildTests.allCases) func recordingPointsOutAClientThatIsNotCaught(child: ChildTests) throws {
        let origin = try Origin { _ in .json("{}") }
        let (_, log) = try child.run("Uncaught", api: origin.url, in: folder, .record)
        #expect(log.includes("Uncaught.json was not written"), "\(log)")
        #expect(log.includes("its client is not caught"), "\(log)")
    }

    @Test func processesThatShareACassetteKeepEachOthersInteractions() throws {
        let origin = try Origin { .json("[\"\($0.url.path)\"]") }
        let children = try (0..<6).map {
            try ChildTests.allCases[$0 % 2].start("Sharing", api: origin.url + "/\($0)", in: folder, .record)
        }
        #expect(try children.map { try $0.wait().status } == [0, 0, 0, 0, 0, 0])
        #expect(try folder.recorded(in: "shared.json").sorted() == (0..<6).map { "GET /\($0) 200" })
    }

    @Test(arguments: ChildTests.allCases) func strictFailsOnWhatWasNotPlayed(child: ChildTests) throws {
        try folder.write("shared.json", answering: ["https://shop.test/cart": "[]"])
        let (passed, log) = try child.run("Strict", api: "https://shop.test", in: folder)
        #expect(!passed, "\(log)")
        #expect(log.includes("never played"), "\(log)")
        #expect(log.includes("GET https://shop.test/cart"), "\(log)")
    }

    @Test(arguments: ChildTests.allCases) func forEachFailureNamesTheFailureThatBrokeIt(child: ChildTests) throws {
        let (passed, log) = try child.run("Failures", api: "https://shop.test", in: folder)
        #expect(!passed)
        #expect([StubFailure].common.filter { log.includes("under \($0):") } == [.status(403), .offline])

        let idle = try child.run("FailuresOfNothing", api: "https://shop.test", in: folder)
        #expect(!idle.passed, "\(idle.log)")
        #expect(idle.log.includes(#"under timeout: no request matched .path("/never")"#), "\(idle.log)")
    }
}
