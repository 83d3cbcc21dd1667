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

    @Test func aRecordingIsNamedWithoutItsTokenWhenItIsUnplayedOrAwaited() throws {
        let path = "/feeds/opensesame-swordfish"
        let client = try CassetteFixture(
            [
                exchange("POST /login", gives: .json(#"{"access_token":"opensesame-swordfish"}"#)),
                exchange("/feeds", gives: .json("[]")), exchange("POST " + path, gives: .json("{}")),
                exchange("/feeds", gives: .json("[1]")),
            ], rules: rules([.repeat: "never"])
        ).client()
        try client.send("/feeds")
        let texts = [client.failure("/feeds"), client.engine.cassettes.unplayed.joined()]
        for text in texts {
            #expect(text.includes("/feeds/REDACTED_ACCESS_TOKEN") && !text.includes("swordfish"), "\(text)")
        }
    }

    @Test(arguments: [
        #"{"user":"ann","pw2":"Hunter2-xyzzy"}"#, #"["user","ann","x","Hunter2-xyzzy"]"#,
        #"{"user":"ann","Hunter2-xyzzy":1}"#,
    ])
    func aMissShowsNoNewValueOfABodyThatHasLostItsSecret(body: String) throws {
        let recorded: Bytes = #"{"user":"ann","password":"REDACTED_PASSWORD"}"#
        let client = try CassetteFixture([exchange("POST /account", jsonType, recorded, gives: .json("{}"))]).client()
        let failure = client.failure("POST /account", jsonType, Bytes(body))
        #expect(
            failure.includes("request.body.password") && failure.includes("not shown") && !failure.includes("xyzzy"),
            "\(failure)")
        let withSecret = client.failure(
            "POST /account", jsonType, #"{"user":"ann","password":"Hunter2-xyzzy","age":31}"#)
        #expect(withSecret.includes("request.body.age: recorded nothing, asked 31") && !withSecret.includes("xyzzy"))
    }
}
