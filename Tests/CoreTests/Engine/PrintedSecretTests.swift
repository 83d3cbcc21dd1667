import CassetteCore
import CassetteEngine
import TestSupport
import Testing

/// A cassette that was edited or converted by other means may still hold secrets. No message spreads them.
@Suite struct PrintedSecretTests {
    @Test(arguments: ["/files/@", "/other?u=@", "/files/x?u=@", "POST /files"])
    func aMissHidesATokenThatAnotherInteractionHolds(line: String) throws {
        let token = "opensesame-swordfish"
        let client = try CassetteFixture([
            exchange("POST /login", gives: .json(#"{"access_token":"\#(token)"}"#)),
            exchange("/files/\(token)/1", gives: .json("{}")),
            exchange("POST /files", jsonType, #"{"u":"a"}"#, gives: .json("{}")),
        ]).client()
        let body: Bytes = line.hasPrefix("POST") ? #"{"u":"\#(token)"}"# : ""
        let failure = client.failure(line.replacing("@", with: token), body.isEmpty ? [:] : jsonType, body)
        #expect(failure.includes("REDACTED_ACCESS_TOKEN") && !failure.includes("swordfish"), "\(failure)")
        #expect(client.engine.redacted(try request("/a/\(token)")).url.path == "/a/REDACTED_ACCESS_TOKEN")
    }
}
