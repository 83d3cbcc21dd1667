import CassetteCore
import CassetteTesting
import TestSupport

/// Checks that neither the saved lists nor the messages of a test show a secret.
@Suite(.takesTurns) struct ModelSecretTests {
    /// It refuses some words, so the recorded one is saved as tested.
    struct Tenant: Decodable {
        init(from decoder: any Decoder) throws {
            if try [String: String](from: decoder)["kind"]?.includes(" ") == true { throw CancellationError() }
        }
    }

    let secret = "plain-looking-word"
    let coin = ModelFixture.expecting(Coin.self)

    @Test(arguments: [false, true]) func aModelGoesWithAValueThatTurnsOutToBeSecret(recordsAgain: Bool) async throws {
        let tenant = ModelFixture.expecting(Tenant.self)
        let api = try await ModelFixture(#"{"kind":"\#(secret)"}"#, recordedExpecting: tenant)
        try #require(api.savedModels.includes(secret))
        let variables = ["CASSETTE_SECRET_TENANT": secret]
        if recordsAgain {
            #expect(await api.run(variables.merging(Variables.record) { $1 }) { _ in } == "")
        } else {
            _ = try api.folder.cassette("lint", "--fix", "c.json", environment: variables)
        }

        #expect(try !api.folder.read("c.json").includes(secret))
        #expect(await api.run([:], tenant) == "")
    }

    @Test func predicatesAndTheErrorsOfStubsAreRedacted() async throws {
        let origin = try Origin { _ in .json("{}") }
        let folder = try Folder()
        try folder.write(answering: [origin.url + "/a": "{}"])
        let unused = RequestPredicate.url("\(origin.url)/bot\(secret)/send")
        let steps: [(ReplaySession) async throws -> Void] = [
            { $0.expect(Coin.self, from: unused) },
            { $0.stub(unused, with: .status(7)) },
            { _ = try $0.recordedBody(for: unused) },
            { try await $0.waitForRequest(matching: unused, timeout: .zero) },
            { replay in
                replay.stub(unused, with: .status(200))
                await replay.urlSession.get(origin.url + "/b")
            },
            { replay in
                replay.stub(.any) { throw URLError(.badURL, userInfo: ["url": $0.url]) }
                await replay.urlSession.get("\(origin.url)/\(secret)")
            },
        ]
        for step in steps {
            let message = await errorMessage {
                try await folder.session(secrets: [.secret("TENANT", value: secret)], step)
            }
            #expect(message.includes("REDACTED_TENANT") && !message.includes(secret), "\(message)")
        }
    }
}
