import CassetteCore
import CassetteDrift
import CassetteEngine
import Foundation
import TestSupport
import Testing

/// Damaged input gives a value or an error, and never a trap. `scripts/fuzz` runs these for longer.
@Suite struct CoreMutationTests {
    @Test func jsonThatIsAcceptedKeepsItsMeaningInEveryLayout() throws {
        var counts = (accepted: 0, refused: 0)
        for seed in SeededRandom.seeds(1500) {
            var random = SeededRandom(seed: seed)
            let source = random.json { $0.pick(["", " ", "\n"]) }
            let text = Bytes(random.mutate(Array(source.utf8)))
            do throws(JSONError) {
                let value = try JSONValue(parsing: text)
                #expect(
                    try JSONValue(parsing: JSONLayout.standard.render(value.raw)).canonical == value.canonical,
                    "seed \(seed)")
                counts.accepted += 1
            } catch {
                #expect((0...text.count).contains(error.offset), "seed \(seed)")
                counts.refused += 1
            }
        }
        #expect(counts.accepted > 30)
        #expect(counts.refused > 30)
    }

    @Test(arguments: [
        "", "[1,]", "{\"a\":1,}", "01", "1.", "-", "1e", "+1", "tru", "nul1", "\"\\x\"", "\"\\u12\"", "\"a\nb\"",
        "[1 2]", "{\"a\" 1}", "{1:2}", "[}", "{]", "1 1", "[]]", "'a'", "NaN",
    ])
    func whatIsNotJSONIsRefused(text: String) {
        #expect(throws: JSONError.self) { try JSONValue(parsing: Bytes(text)) }
    }

    @Test func aCassetteThatLoadsIsWrittenBackWithTheSameContent() throws {
        var loadedCount = 0
        for seed in SeededRandom.seeds(600) {
            var random = SeededRandom(seed: seed)
            let text = Bytes(random.mutate(Array(FormatTests.sample.utf8)))
            guard let cassette = try? CassetteReader.read(text, path: "c", sideFile: { _ in "" }) else { continue }
            var writer = CassetteWriter(sideFolder: nil)
            let again = try CassetteReader.read(writer.text(of: cassette.reformatted), path: "c") { _ in "" }
            #expect(again.interactions == cassette.interactions, "seed \(seed)")
            #expect(again.rules == cassette.rules, "seed \(seed)")
            loadedCount += 1
        }
        #expect(loadedCount > 10)
    }

    @Test func aRuleThatParsesPrintsAsItself() throws {
        var parsedCount = 0
        for seed in SeededRandom.seeds(3000) {
            var random = SeededRandom(seed: seed)
            let source = random.pick(RuleTests.fields)
            guard let rule = try? Rule(.ignore, parsing: Bytes(random.mutate(Array(source.utf8))).string) else {
                continue
            }
            #expect(try Rule(.ignore, parsing: rule.description) == rule, "seed \(seed)")
            parsedCount += 1
        }
        #expect(parsedCount > 50)
    }

    @Test func damagedMessagesAreRedactedMatchedAndCompared() throws {
        let bodies: [(type: String, text: String)] = [
            (
                "application/json",
                #"{"access_token":"tk_91aa77bc","u":"https://a:pw123456@b/c/1?sig=x&k=%41","n":[{"id":1},{"id":2}]}"#
            ),
            ("application/x-www-form-urlencoded", "password=hunter2hunter2&a=%2F+b&a=2"),
            ("text/xml", "<?xml?><a b=\"1\"><n:Password>hunter2hunter2</n:Password><![CDATA[x]]><c/></a>"),
            (
                "multipart/form-data",
                "--B\r\nContent-Disposition: form-data; name=\"token\"\r\n\r\nabcd12345678\r\n--B--\r\n"
            ),
            ("text/event-stream", "event: a\ndata: {\"token\":\"abcd12345678\"}\n\ndata: YWJjZDEyMzQ1Njc4\n\n"),
            (
                "text/plain",
                "eyJhbGciOiJIUzI1NiJ9.eyJleHAiOjF9.REDACTED_JWT -----BEGIN PRIVATE KEY-----\nAAAAAAAAAAAAAAAAAAAA\n-----END PRIVATE KEY-----"
            ),
            ("application/json", #"{"query":"query A($a: [Int] = [1]) { b(c: \"}\") # d\n }"}"#),
        ]
        // The two further seeds give a damaged JWT, which must still match its own recording.
        for seed in Array(SeededRandom.seeds(150)) + [2014, 2167] {
            var random = SeededRandom(seed: seed)
            let (type, text) = random.pick(bodies)
            func interaction() throws -> Interaction {
                let headers: Headers = ["Content-Type": type, "Date": "Wed, 01 Jan 2020 00:00:00 GMT"]
                let target = Bytes(random.mutate(Array("a/12?api_key=abcd12345678&b=%20".utf8))).string
                let body = Bytes(random.mutate(Array(text.utf8)))
                let response = HTTPResponse(
                    status: 200, headers: headers, body: EventSplitter.body(body, headers: headers))
                return Interaction(request: try request("POST /" + target, headers, body), response: response)
            }
            let first = try interaction()
            let second = try interaction()
            let stored = Redaction(of: [first, second], rules: Rules()).interactions
            #expect(Comparison(old: stored[0], new: stored[0], rules: Rules()).differences.isEmpty, "seed \(seed)")
            let merged = Comparison(old: stored[0], new: stored[1], rules: Rules()).merged
            #expect(Comparison(old: merged, new: stored[1], rules: Rules()).differences.isEmpty, "seed \(seed)")

            let fixture = try CassetteFixture([stored[0]])
            let engine = try fixture.client().engine
            _ = engine.answer(second.request)
            engine.reset()
            if case .failure(let miss) = engine.answer(stored[0].request) { Issue.record("seed \(seed): \(miss)") }
        }
    }
}
