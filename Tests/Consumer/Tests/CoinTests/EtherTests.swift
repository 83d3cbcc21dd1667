import CassetteTesting

@Test(.cassette("ether")) func ether() async throws {
    try ReplaySession.current.expect(Coin.self, from: .path("/coins/*"))
    let coin = try await CoinClient(session: .shared).coin("ETH")
    #expect(coin.name == "Ether")
}
