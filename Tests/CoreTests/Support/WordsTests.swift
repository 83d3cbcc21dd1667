import Testing

@testable import CassetteCore

@Suite struct WordsTests {
    @Test(arguments: ["accessToken", "access-token", "ACCESS_TOKEN", "access.token"])
    func everySpellingOfANameHasTheSameWords(name: String) {
        #expect(Words.split(name) == ["access", "token"])
        #expect(Words.placeholderName(name) == "ACCESS_TOKEN")
    }

    static let kinds: [(Bytes, Words.Kind)] = [
        ("in progress", .words), ("20481", .number), ("2026-01-02T03:04:05Z", .time), ("gpt-4o", .code),
        ("3f2b8c1e-9d4a-4e7b-8a55-0c6f1d2e3a4b", .uuid), ("q7Xv2LmZ9rTb", .random), ("12 High Street", .text),
    ]

    @Test(arguments: kinds) func aValueHasOneKind(value: Bytes, kind: Words.Kind) {
        #expect(Words.kind(of: value) == kind)
    }

    @Test func aListThatExcusesNeedsAWholeWordAndOneThatAccusesDoesNot() {
        let names = ["apiKey", "APIKEY", "myapikey", "apiKeyring"]
        #expect(names.map(WordList.excusing(["api key"]).occurs) == [true, true, false, false])
        #expect(names.map(WordList.accusing(["api key"]).occurs) == [true, true, true, false])
    }
}
