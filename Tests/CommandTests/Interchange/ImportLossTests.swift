import CassetteCore
import TestSupport
import Testing

/// Import keeps what it can, and says what it could not.
@Suite struct ImportLossTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
    }

    func vcrpy(uri: String = "https://api.example.com/a", request: String = "body: null", response: String) -> Bytes {
        """
        interactions:
        - request:
            method: POST
            uri: \(uri)
            \(request)
          response:
            status: {code: 200}
            \(response)
        version: 1

        """
    }

    @Test func aParsedBodyKeepsItsTypes() throws {
        let parsed =
            "parsed_body: {a: 1, b: '1', c: 1e5, d: 1.0e-05, e: [true, null, 'true', ''], f: 2026-01-01, g: 089}"
        try folder.importing(vcrpy(request: "parsed_body: {q: hi}", response: parsed))
        #expect(
            try folder.replaying("/a", "-d", #"{"q": "hi"}"#)
                == #"{"a":1,"b":"1","c":"1e5","d":1.0e-05,"e":[true,null,"true",""],"f":"2026-01-01","g":"089"}"#)
    }

    @Test(arguments: ["json_body: {a: 1}", "body: {string: '', json_body: [1]}"])
    func aBodyUnderAnUnknownKeyGetsAWarning(response: String) throws {
        #expect(
            try folder.importing(vcrpy(response: response)).errors.includes(#""json_body" is not a key that we know"#))
    }

    @Test(arguments: [
        ("https://api.<REGION>.example.com/a", "api.eu.example.com", true),
        ("https://api.<REGION>.example.com/a", "other.example.com", false), ("<<SERVER>>a", "other.example.com", true),
    ])
    func aFilterInAHostMatchesRealHosts(uri: String, host: String, matches: Bool) throws {
        try folder.importing(vcrpy(uri: uri, response: "body: hello"))
        let engine = try Engine(paths: [folder["c.json"]], options: RunOptions())
        _ = engine.answer(HTTPRequest(method: "POST", url: try #require(HTTPURL("https://\(host)/a"))))
        #expect(engine.finish(succeeded: true).missCount == (matches ? 0 : 1))
    }

    @Test func aFilterInPlaceOfANumberLeavesJSON() throws {
        let result = try folder.importing(
            vcrpy(request: #"body: '{"team":<TEAM>}'"#, response: #"body: '{"id":<<ID>>,"n":<ID>05,"a":"\"<B>"}'"#))
        #expect(result.errors.includes("a filter in place of a number became 0"))
        #expect(try folder.replaying("/a", "-d", #"{"team":42}"#) == #"{"id":0,"n":105,"a":"\"<B>"}"#)
    }

    @Test(arguments: [("[1]", false), ("[1,", true), ("<?xml?><a><b></b></a>", false), ("<a><b></b>", true)])
    func onlyABodyWithNoEndMayBeCutShort(body: String, warns: Bool) throws {
        let result = try folder.importing(
            har(response: #""status": 200, "content": {"size": 900, "text": "\#(body)"}"#))
        #expect(result.errors.includes("cut short") == warns)
    }
}
