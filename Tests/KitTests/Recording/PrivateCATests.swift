import CassetteCore
import CassetteTesting
import TestSupport

@Suite(.takesTurns, .startsTheCommand) struct PrivateCATests {
    let folder: Folder
    let authority: TestCA
    let nginx: Nginx

    init() throws {
        folder = try Folder()
        authority = try TestCA()
        nginx = try Nginx(signed: (authority, "localhost"))
        try nginx.put("a.json", #"{"price":5}"#)
    }

    /// Returns the app's answer, and the failures of the test.
    private func get(
        _ base: String? = nil, _ variables: Variables = .record, trusting file: String?,
        source: Settings.Source = .named("c")
    ) async -> (answer: String, failures: String) {
        var answer = ""
        let failures = await errorMessage {
            try await folder.session(variables, source: source, cacert: file.map { URL(fileURLWithPath: $0) }) {
                answer = await $0.urlSession.get((base ?? nginx.secureURL) + "/a.json")
            }
        }
        return (answer, failures)
    }

    @Test func recordsAndRefreshesOnlyWithTheCA() async throws {
        #expect(await get(trusting: nil).answer == "TLS failed")
        #expect(!folder.has("c.json"))
        #expect(await get(trusting: authority.certificate) == (#"200 {"price":5}"#, ""))
        #expect(try folder.recorded() == ["GET /a.json 200"])

        try nginx.put("a.json", #"{"price":"5"}"#)
        let variables = Variables.check.merging(["CASSETTE_CACERT": authority.certificate]) { $1 }
        let failures = await get(nil, variables, trusting: nil).failures
        #expect(failures.includes("breaking    response.body.price"), "\(failures)")
    }

    @Test func nothingElseComesToTrustIt() async throws {
        #expect(await get(trusting: authority.certificate).failures == "")
        // The connection of that recording is still open.
        #expect(await get(trusting: nil).answer == "TLS failed")
        let variables = ["CASSETTE_CACERT": authority.certificate]
        #expect(await !get(nil, variables, trusting: nil, source: .liveNetwork).answer.hasPrefix("200"))
        nginx.stop()
        #expect(nginx.log.count == 1)
    }

    @Test func anotherCAOrAnotherHostFails() async throws {
        let other = try TestCA()
        #expect(await get(trusting: other.certificate).answer == "TLS failed")
        let misnamed = try Nginx(signed: (authority, "shop.test"))
        let (answer, failures) = await get(misnamed.secureURL, trusting: authority.certificate)
        #expect(answer == "TLS failed", "\(failures)")
        #expect(!folder.has("c.json"))
        withExtendedLifetime((other, misnamed)) {}
    }

    @Test(
        arguments: [
            (nil, "No such file or directory"), ("hello", "there is no certificate in"),
            ("-----BEGIN CERTIFICATE-----\nAAAA", "is damaged or cut short"),
        ] as [(Bytes?, String)])
    func aBadFileStopsARecordingButNoReplay(content: Bytes?, words: String) async throws {
        if let content { try folder.write("ca.pem", content) }
        let (answer, failures) = await get(trusting: folder["ca.pem"])
        #expect(answer == "")
        #expect(failures.includes(words) && failures.includes(folder["ca.pem"]), "\(failures)")
        try folder.write(answering: [nginx.secureURL + "/a.json": "[]"])
        #expect(await get(nil, [:], trusting: folder["ca.pem"]) == ("200 []", ""))
    }

    @Test func aServedWebSocketTrustsItToo() async throws {
        _ = await errorMessage {
            try await folder.session(.record, cacert: URL(fileURLWithPath: authority.certificate)) { replay in
                let wire = try RawConnection(port: #require(replay.serve(target: nginx.secureURL).port))
                wire.write(
                    "GET /socket HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n")
                wire.write("Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n\r\n")
                // nginx has no WebSocket there, but only a finished handshake of TLS can bring its answer.
                #expect(wire.readMessage(hasBody: false)?.line.includes("404") == true)
            }
        }
    }
}
