import CassetteKit
import XCTest

/// Runs the recipe for previews. It uses XCTest, so that no other test runs while its session answers the process.
final class DemoTests: XCTestCase {
    func testTheDemoAnswersFromItsStubAndItsCassette() async throws {
        let replay = try startDemo()
        let coin = try await CoinClient().coin("BTC")
        XCTAssertEqual(coin.price, 1)
        try await TodoClient().add(Todo(id: UUID(), title: "Buy tea", createdAt: .now))
        try replay.end()
    }
}
