import CassetteXCTest

struct CoinClient {
    struct Coin: Decodable {
        let name: String
        let imageURL: String?
    }

    struct CoinList: Decodable {
        let data: [String: Coin]
    }

    enum Failure: Error, Equatable {
        case server(status: Int)
    }

    var session = URLSession.shared
    var baseURL = exampleAPI

    func fetchCoins() async throws -> [String: Coin] {
        let (body, response) = try await session.data(from: baseURL.appendingPathComponent("data/all/coinlist"))
        let status = (response as? HTTPURLResponse)?.statusCode ?? 0
        guard status == 200 else { throw Failure.server(status: status) }
        return try JSONDecoder().decode(CoinList.self, from: body).data
    }
}

final class CoinListTests: XCTestCase {
    func testCoinList() async throws {
        let replay = try useCassette("coins")
        // With this, `cassette refresh` calls a change breaking only if it breaks the model.
        replay.expect(CoinClient.CoinList.self, from: .path("/data/all/coinlist"))

        let coins = try await CoinClient(session: replay.urlSession).fetchCoins()

        XCTAssertEqual(coins.count, 3000)
        XCTAssertEqual(coins["BTC"]?.name, "Bitcoin")
        XCTAssertEqual(coins.filter { $0.value.imageURL == nil }.map(\.key), ["ETH"])
        XCTAssertEqual(replay.requests.map(\.url.path), ["/data/all/coinlist"])
    }

    func testCoinLosesItsImage() async throws {
        let replay = try useCassette("coins")
        replay.stub(.path("/data/all/coinlist"), with: .recorded.removing("data.BTC.imageURL"))

        let coins = try await CoinClient().fetchCoins()

        XCTAssertEqual(coins["BTC"]?.name, "Bitcoin")
        XCTAssertNil(coins["BTC"]?.imageURL)
    }

    func testServerError() async throws {
        let replay = try useCassette("coins")
        replay.stub(.path("/data/all/coinlist"), with: .status(500))

        do {
            _ = try await CoinClient().fetchCoins()
            XCTFail("the stub should win over the cassette")
        } catch {
            XCTAssertEqual(error as? CoinClient.Failure, .server(status: 500))
        }
    }

    /// XCTest runs tests in the order of their names, so this one follows the 500.
    func testServerErrorIsGoneInTheNextTest() async throws {
        let replay = try useCassette("coins")
        XCTAssertEqual(replay.requests.count, 0)

        let coins = try await CoinClient().fetchCoins()

        XCTAssertEqual(coins.count, 3000)
    }

    /// Under `useCassette` this miss would fail the test. `withCassette` throws it, so that it can be looked at.
    func testUnrecordedRequestIsAMiss() async throws {
        do {
            try await withCassette("coins") { replay in
                let client = CoinClient(session: replay.urlSession, baseURL: exampleAPI.appendingPathComponent("v2"))
                _ = try? await client.fetchCoins()
            }
            XCTFail("the miss should be reported, though the app swallowed its error")
        } catch {
            XCTAssertTrue("\(error)".contains("GET http://127.0.0.1:8745/v2/data/all/coinlist"), "\(error)")
        }
    }
}
