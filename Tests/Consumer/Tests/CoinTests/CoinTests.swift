import CassetteXCTest

final class CoinTests: XCTestCase {
    func testBitcoin() async throws {
        let replay = try useCassette()  // cassettes/CoinTests/testBitcoin.json
        let coin = try await CoinClient(session: replay.urlSession).coin("BTC")
        XCTAssertEqual(coin.name, "Bitcoin")
    }
}
