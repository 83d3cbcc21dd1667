import CassetteCore
import CassetteTesting
import TestSupport

@Suite(.enabled(if: ChildTests.canRun)) struct SuiteLoginTests {
    let folder: Folder
    let origin: Origin

    init() throws {
        folder = try Folder()
        origin = try Origin { request in
            .json(request.url.path == "/token" ? #"{"access_token":"tk\#(UUID().uuidString.prefix(23))"}"# : "{}")
        }
    }

    private func run(_ tests: String, _ variables: Variables = [:]) throws -> (passed: Bool, log: String) {
        try ChildTests.runAll("\\.LoginSubject/" + tests, api: origin.url, in: folder, variables)
    }

    @Test func testsThatShareATokenPassAloneAndTogether() throws {
        #expect(try run("", .record).passed)
        #expect(origin.requests.count(where: { $0.method == "POST" }) == 1)
        origin.stop()
        for tests in ["", "orders", "profile"] {
            let (passed, log) = try run(tests)
            #expect(passed, "\(log)")
        }
    }

    @Test func soDoTestsWithNamedCassettesInEitherOrder() throws {
        func run(_ tests: String, _ variables: Variables = [:]) throws -> (passed: Bool, log: String) {
            try ChildTests.runAll(xctest: "XCTestLoginSubject" + tests, api: origin.url, in: folder, variables)
        }
        #expect(try run("", .record).passed)
        #expect(try folder.recorded(in: "profile.json") == ["GET /profile 200"])
        for tests in ["", "/testOrders", "/testProfile"] {
            let (passed, log) = try run(tests)
            #expect(passed, "\(log)")
        }

        // Lint must not delete the cassette that lends the login.
        #expect(try run("/testProfile", ["CASSETTE_USAGE_LOG": folder["usage.log"]]).passed)
        #expect(try folder.read("usage.log").includes(#"{"login": "\#(folder["orders.json"])"}"#))

        // Now the login stands only in the cassette of the test that runs last.
        let orders = try folder.read("orders.json")
        try folder.write("orders.json", Bytes(folder.read("profile.json").replacing("/profile", with: "/orders")))
        try folder.write("profile.json", Bytes(orders.replacing("/orders", with: "/profile")))
        let (passed, log) = try run("")
        #expect(passed, "\(log)")
    }

    @Test func recordingTogetherKeepsALoginThatATestNeedsAlone() throws {
        for test in ["orders", "profile"] { #expect(try run(test, .record).passed) }
        #expect(try run("", .record).passed)
        for test in ["orders", "profile"] {
            #expect(try folder.recorded(in: "LoginSubject/\(test).json").first == "POST /token 200")
        }
        #expect(try run("").passed)
    }

    @Test(arguments: ["orders", "profile"]) func aClientThatLogsInTwiceStillFails(test: String) throws {
        #expect(try run("", .record).passed)
        let (passed, log) = try run(test, ["FORGET_TOKEN": "1"])
        #expect(!passed && log.includes("No recording answers POST \(origin.url)/token"), "\(log)")
    }

    @Test func nothingButALoginOfTheSuiteIsShared() throws {
        #expect(try run("orders", .record).passed)
        let orders = try folder.read("LoginSubject/orders.json")
        try folder.write("LoginSubject/orders.json", Bytes(orders.replacing("/orders", with: "/profile")))
        let other = try run("profile")
        #expect(!other.passed && other.log.includes("No recording answers GET \(origin.url)/profile"), "\(other.log)")

        try FileManager.default.moveItem(atPath: folder["LoginSubject"], toPath: folder["OtherSuite"])
        #expect(try run("profile").log.includes("No recording answers POST \(origin.url)/token"))
    }
}
