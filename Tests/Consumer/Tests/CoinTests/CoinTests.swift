import CassetteXCTest

final class CoinTests: XCTestCase {
    func testBitcoin() async throws {
        let replay = try useCassette()  // cassettes/CoinTests/testBitcoin.json
        replay.expect(Coin.self, from: .path("/coins/*"), decoder: JSONDecoder())
        let coin = try await CoinClient(session: replay.urlSession).coin("BTC")
        XCTAssertEqual(coin.name, "Bitcoin")
    }
}
