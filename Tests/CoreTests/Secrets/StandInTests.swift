import CassetteCore
import CassetteEngine
import Foundation
import TestSupport
import Testing

@Suite struct StandInTests {
    struct Account: Decodable {
        let id: UUID
        let key: Data
        let link: URL
        let born: Date
        let pin: String
    }

    static let hidden = "response.body"

    func account(_ digit: Int) -> HTTPResponse {
        let key = Data(repeating: UInt8(digit), count: 20).base64EncodedString()
        return .json(
            #"{"id":"3f2b8c1e-9d4a-4e7b-8a55-0c6f1d2e3a4\#(digit)","key":"\#(key)","link":"https://a.test/p \#(digit)","born":"198\#(digit)-03-04T05:06:07+02:00","pin":"482\#(digit)"}"#
                .replacing("p ", with: "p"))
    }

    func recorded(_ digit: Int, flow: (Client) throws -> Void = { try $0.send("GET /a") }) throws -> CassetteFixture {
        let fixture = try CassetteFixture()
        let api = FakeAPI { $0.url.path == "/a" ? account(digit) : .json("{}") }
        try fixture.run(.record, api, options: { $0.rules = try rules([.redact: Self.hidden]) }, flow: flow)
        return fixture
    }

    func decode(_ response: HTTPResponse) throws -> Account {
        let decoder = JSONDecoder()
        decoder.dateDecodingStrategy = .iso8601
        return try decoder.decode(Account.self, from: response.body.bytes.data)
    }

    @Test func aTypedModelDecodesWhatWasRedacted() throws {
        let fixture = try recorded(1)
        #expect(fixture.text.includes(#""id": "REDACTED_ID""#))
        #expect(fixture.text.includes(#""REDACTED_KEY": "base64 20""#))
        let account = try decode(fixture.client().send("GET /a"))
        #expect(account.key.count == 20)
        #expect(account.link.host == "redacted.invalid")
        #expect(Int(account.pin).map { (1000...9999).contains($0) } == true)
    }

    @Test func aStandInDoesNotDependOnItsSecret() throws {
        #expect(try recorded(1).client().send("GET /a").text == recorded(2).client().send("GET /a").text)
    }

    @Test func aStandInIsRecognisedWhenItComesBackAndAnotherValueIsNot() throws {
        func use(_ id: String, _ key: Data) -> String {
            "GET /b/\(id)?k=\(Bytes(key.base64EncodedString()).percentEncoded())"
        }
        let fixture = try recorded(1) { client in
            let account = try decode(client.send("GET /a"))
            try client.send(use(account.id.uuidString.lowercased(), account.key))
        }
        let client = try fixture.client()
        let account = try decode(client.send("GET /a"))
        #expect(client.failure(use(UUID().uuidString, account.key)).includes("it must carry REDACTED_ID"))
        #expect(client.failure(use(account.id.uuidString, account.key)) == "answered")
    }

    @Test(arguments: [32, 64, 256]) func theSignatureOfAJWTStillDecodes(byteCount: Int) throws {
        let token = SecretTests.jwt + Bytes([UInt8](repeating: 77, count: byteCount)).base64URLEncoded.string
        let fixture = try CassetteFixture()
        func flow(_ client: Client) throws {
            let served = try client.send("POST /login")["access_token"]
            #expect(Bytes(served).slice(from: SecretTests.jwt.utf8.count).base64Decoded?.count == byteCount)
            try client.send("GET /me", ["Authorization": "Bearer \(served)"])
        }
        try fixture.run(.record, FakeAPI { _ in .json(#"{"access_token":"\#(token)"}"#) }, flow: flow)
        try fixture.run(.replay, flow: flow)
    }

    @Test func anUnknownShapeIsRefusedWithTheKnownOnes() {
        let text: Bytes =
            #"{"interactions":[{"request":{"method":"GET","url":"http://a/"},"response":{"status":200,"shapes":{"REDACTED_A":"base64 0"}}}]}"#
        let error = #expect(throws: CassetteError.self) { try CassetteReader.read(text, path: "c") { _ in "" } }
        #expect(error?.description.includes("uuid, url, base64 BYTES") == true)
    }
}
