import CassetteTesting

/// The manual quotes these. Other tests run what they show.
@Suite(.disabled("the examples are only compiled")) struct ManualExamples {
    @Test(.cassette(record: true)) func loadsPrices() async throws {
        _ = try await URLSession.shared.data(from: url("https://api.example.com/prices"))
    }

    @Test func tellsErrorsApart() async throws {
        do {
            try await withCassette("coins") { _ in try await loadsPrices() }
        } catch {
            switch ReplayError.Kind(of: error) {
            case .miss?, .missingCassette?: print("Record it again")
            default: throw error
            }
        }
    }
}
