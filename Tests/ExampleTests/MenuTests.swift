import CassetteTesting

struct MenuFetcher {
    struct Dish: Codable, Equatable {
        let name: String
        let price: Double
    }

    var baseURL = exampleAPI
    let session: URLSession

    func menu(for meal: String = "lunch") async throws -> [Dish] {
        var request = URLRequest(url: baseURL.appendingPathComponent("menu/\(meal)"))
        request.setValue("application/json", forHTTPHeaderField: "Accept")
        return try JSONDecoder().decode([Dish].self, from: await session.data(for: request).0)
    }
}

struct MenuTests {
    @Test(.stubs, arguments: ["https://menu.test", "https://staging.menu.test:8443/v2"])
    func requestsItsBaseURL(base: String) async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .json("[]"))

        _ = try await MenuFetcher(baseURL: url(base), session: replay.urlSession).menu()

        #expect(replay.requests.map(\.url.absoluteString) == [base + "/menu/lunch"])
        #expect(replay.requests.first?.header("Accept") == "application/json")
    }

    /// Each case has its own cassette: cassettes/MenuTests/listsDishes/lunch.json and dinner.json.
    @Test(.cassette(strict: true), arguments: ["lunch", "dinner"])
    func listsDishes(meal: String) async throws {
        let replay = try ReplaySession.current
        replay.expect([MenuFetcher.Dish].self, from: .path("/menu/*"))

        let dishes = try await MenuFetcher(session: replay.urlSession).menu(for: meal)

        #expect(dishes.first?.name == (meal == "lunch" ? "Tomato soup" : "Risotto"))
    }

    @Test func survivesOtherMenus() async throws {
        try await forEachVariation(of: .path("/menu/*"), over: "MenuTests/listsDishes/lunch") { replay, _ in
            let dishes = try await MenuFetcher(session: replay.urlSession).menu(for: "lunch")
            #expect(dishes.allSatisfy { $0.price > 0 })
        }
    }
}
