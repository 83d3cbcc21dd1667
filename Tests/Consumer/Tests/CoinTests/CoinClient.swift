import CassetteKit

struct CoinClient {
    struct Coin: Decodable {
        let name: String
    }

    let session: URLSession

    func coin(_ symbol: String) async throws -> Coin {
        guard let api = ProcessInfo.processInfo.environment["COIN_API"], let url = URL(string: "\(api)/\(symbol)")
        else {
            throw URLError(.badURL)
        }
        return try JSONDecoder().decode(Coin.self, from: await session.data(from: url).0)
    }
}
