import CassetteTesting

@Test(.cassette("ether")) func ether() async throws {
    let coin = try await CoinClient(session: .shared).coin("ETH")
    #expect(coin.name == "Ether")
}
