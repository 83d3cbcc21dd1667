import CassetteXCTest

final class OrderUITests: XCTestCase {
    func testSecondOrderFails() throws {
        let replay = try useStubs()
        let order = RequestPredicate.method("POST") && .path("/orders") && .query("coupon", "c2F2ZQ==")
        replay.stub(order, with: .sequence(.json(["id": 1]), .status(500)))

        let screen = try launchApp(environment: ["API_URL": replay.serve(target: "https://pizza.test").absoluteString])

        XCTAssertEqual(screen, "Order placed\nSomething went wrong (500)\n")
        XCTAssertEqual(replay.requests(matching: order && .json("item", equals: "pizza")).count, 2)
        XCTAssertEqual(replay.requests.first?.url, url("https://pizza.test/orders?coupon=c2F2ZQ==&filter=size=large"))
    }

    /// Stands in for `XCUIApplication`: runs Tests/ExampleApp, and returns what it showed.
    private func launchApp(environment: [String: String]) throws -> String {
        #if os(Linux) || os(macOS)
            let tests = Bundle(for: Self.self).bundleURL
            let products = tests.pathExtension == "xctest" ? tests.deletingLastPathComponent() : tests
            let app = Process()
            let screen = Pipe()
            app.executableURL = products.appendingPathComponent("ExampleApp")
            app.environment = environment
            app.standardOutput = screen
            try app.run()
            defer { app.waitUntilExit() }
            return String(decoding: screen.fileHandleForReading.readDataToEndOfFile(), as: UTF8.self)
        #else
            throw XCTSkip("this platform has no Process")
        #endif
    }
}
