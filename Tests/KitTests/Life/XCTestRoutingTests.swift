import CassetteXCTest
import TestSupport

/// XCTest has one test at a time, so a request from any thread has only one session to go to.
final class XCTestRoutingTests: XCTestCase {
    private static let singleton = URLSession(configuration: .default)

    func testRequestsFromADispatchQueue() throws {
        let replay = try useStubs()
        replay.stub(.any, with: .status(201))
        for session in [URLSession.shared, Self.singleton] {
            let done = expectation(description: "the answer")
            DispatchQueue.global().async {
                session.dataTask(with: url("https://shop.test")) {
                    XCTAssertEqual(outcome($0, $1, $2), "201")
                    done.fulfill()
                }.resume()
            }
            wait(for: [done], timeout: 300)
        }
        XCTAssertTrue(try ReplaySession.current === replay)
    }

    func testTheLatestSessionOfATestIsCurrent() async throws {
        try useStubs().stub(.any, with: .status(201))
        try useStubs().stub(.any, with: .status(202))
        let session = Self.singleton
        func ask() async -> String { await Task.detached { await session.get("https://shop.test") }.value }

        var answers = [await ask()]
        try await forEachFailure([.offline]) { _, _ in answers.append(await ask()) }
        answers.append(await ask())
        XCTAssertEqual(answers, ["202", "offline", "202"])
    }

    func testForEachFailureTakesRules() async throws {
        try await forEachFailure([.status(500)], of: .path("/cart"), rules: [.block("crashes.test")]) { replay, _ in
            let answers = await [
                replay.urlSession.get("https://crashes.test"), replay.urlSession.get("https://shop.test/cart"),
            ]
            XCTAssertEqual(answers, ["offline", "500"])
        }
    }

    func testWithNoSessionOnlyTheProcesssOwnPortsAreOpen() async throws {
        let origin = try Origin.site()
        try withStubs { _ in }
        let answers = await [Self.singleton.get("http://127.0.0.1:0"), Self.singleton.get(origin.url + "/hello")]
        XCTAssertEqual(answers, ["refused", "200 hello"])
    }

    func testWithCassetteNeedsNoFramework() throws {
        struct Question: Decodable { let text: String }
        let questions = try withCassette("trivia") { replay in
            try replay.decode([Question].self)
        }
        XCTAssertEqual(questions.count, 3)
    }

    func testWithCassettePassesItsBodysErrorOn() {
        XCTAssertThrowsError(try withCassette("trivia") { _ in throw CancellationError() }) {
            XCTAssertTrue($0 is CancellationError)
        }
    }
}
