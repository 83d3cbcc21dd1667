import CassetteCore
import CassetteTesting
import CassetteXCTest
import TestSupport

/// The model that cassettes/shelf.json has saved for its first response.
private struct Shelf: Decodable {
    let title: String, link: URL, kind: Coin.Kind, note: String?, sizes: [Int]

    static let json = #"{"title":"a","link":"https://a.test","kind":"coin","note":"b","sizes":[1],"unread":2}"#
    static let url = URL(string: "https://shop.test/shelves/1") ?? URL(fileURLWithPath: "/")

}

@Suite(.takesTurns) struct VariationTests {
    @Test func runsOnceForEachAnswerThatTheModelAccepts() async throws {
        var bodies: [String: String] = [:]
        try await forEachVariation(over: "shelf") { replay, variation in
            let body = try await replay.urlSession.data(from: Shelf.url).0
            _ = try JSONDecoder().decode(Shelf.self, from: body)
            bodies[variation.description.replacing("GET /shelves/* response.body.", with: "")] = String(
                decoding: body, as: UTF8.self)
            let other = try await replay.urlSession.data(from: #require(URL(string: "https://shop.test/other"))).0
            #expect(other == Data(Shelf.json.utf8))
        }
        let edits = [
            "title is empty": (#":"a""#, #":"""#), #"kind is "token""#: ("coin", "token"),
            "note is null": (#""b""#, "null"),
            "note is absent": (#""note":"b","#, ""), "note is empty": (#""b""#, #""""#),
            "sizes is empty": ("[1]", "[]"),
            "addedByCassette is added": ("2}", #"2,"addedByCassette":1}"#),
        ]
        #expect(bodies == edits.mapValues { Shelf.json.replacing($0, with: $1) })
    }

    @Test func aFailureNamesItsVariation() async throws {
        try await withKnownIssue {
            try await forEachVariation(over: "shelf") { replay, _ in
                let shelf = try await JSONDecoder().decode(Shelf.self, from: replay.urlSession.data(from: Shelf.url).0)
                if shelf.sizes.isEmpty { throw CancellationError() }
            }
        } matching: { issue in
            issue.comments.first?.rawValue.hasPrefix(
                "under GET /shelves/* response.body.sizes is empty: the test threw") == true
        }
    }

    @Test func theRunsAreBounded() async throws {
        var count = 0
        try await forEachVariation(over: "shelf", limit: 2) { replay, _ in
            count += 1
            _ = try await replay.urlSession.data(from: Shelf.url)
        }
        #expect(count == 2)
    }

    @Test func itNeedsASavedModel() async throws {
        let message = await errorMessage {
            try await forEachVariation(of: .path("/other"), over: "shelf") { _, _ in }
        }
        #expect(message.includes("has no saved model") && message.hasSuffix("CASSETTE_LEARN=1"), "\(message)")
    }
}

final class XCTestVariationTests: XCTestCase {
    func testTheVariableRunsOneAlone() async throws {
        let name = "GET /shelves/* response.body.note is null"
        setenv("CASSETTE_VARIATION", name, 1)
        defer { unsetenv("CASSETTE_VARIATION") }
        var notes: [String: String?] = [:]
        try await forEachVariation(over: "shelf") { replay, variation in
            let shelf = try await JSONDecoder().decode(Shelf.self, from: replay.urlSession.data(from: Shelf.url).0)
            notes.updateValue(shelf.note, forKey: variation.description)
        }
        XCTAssertEqual(notes, [name: nil])
    }

    func testItSaysWhatItDoesNotRun() throws {
        let secret = "plain-looking-word"
        setenv("CASSETTE_SECRET_TENANT", secret, 1)
        defer { unsetenv("CASSETTE_SECRET_TENANT") }
        let folder = try Folder()
        let exchange =
            #""request": {"method": "GET", "url": "https://shop.test/a"}, "response": {"status": 200, "text": "\"a\""}"#
        let models = #"{"Kind": {"type": "String", "values": ["a", "\#(secret)"]}}"#
        try folder.write(
            "cassettes/kind.json",
            Bytes(#"{"cassette": 3, "interactions": [{\#(exchange), "readBy": ["Kind"]}], "models": \#(models)}"#))
        try folder.write("Package.swift", "")
        var notes = ""
        let plan = try VariationPlan(
            of: .any, over: "kind", rules: [], limit: 9, file: folder["Test.swift"],
            note: { notes += $0 })
        XCTAssert(plan.runs.isEmpty && notes.includes("body did not run"), "\(notes)")
        XCTAssert(notes.includes("left out 1 variation") && !notes.includes(secret), "\(notes)")
    }
}
