import CassetteKit

struct Coin: Decodable {
    enum Kind: String, Decodable {
        case coin, token
    }

    let name: String
    let price: Double
    let rank: Int?
    let kind: Kind
}

struct CoinClient {
    let session: URLSession

    func coin(_ symbol: String) async throws -> Coin {
        guard let api = ProcessInfo.processInfo.environment["COIN_API"], let url = URL(string: "\(api)/\(symbol)")
        else {
            throw URLError(.badURL)
        }
        return try JSONDecoder().decode(Coin.self, from: await session.data(from: url).0)
    }
}
