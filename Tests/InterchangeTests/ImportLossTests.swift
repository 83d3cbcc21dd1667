import CassetteCore
import CassetteInterchange
import TestSupport
import Testing

/// Import keeps what it can, and says what it could not.
@Suite struct ImportLossTests {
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
        let result = try importing(vcrpy(request: "parsed_body: {q: hi}", response: parsed))
        #expect(
            try result.replaying("https://api.example.com/a", json: #"{"q": "hi"}"#)
                == #"{"a":1,"b":"1","c":"1e5","d":1.0e-05,"e":[true,null,"true",""],"f":"2026-01-01","g":"089"}"#)
    }

    @Test(arguments: ["json_body: {a: 1}", "body: {string: '', json_body: [1]}"])
    func aBodyUnderAnUnknownKeyGetsAWarning(response: String) throws {
        #expect(
            try importing(vcrpy(response: response)).warns(#""json_body" is not a key that we know"#))
    }

    @Test(arguments: [
        ("https://api.<REGION>.example.com/a", "api.eu.example.com", true),
        ("https://api.<REGION>.example.com/a", "other.example.com", false), ("<<SERVER>>a", "other.example.com", true),
    ])
    func aFilterInAHostMatchesRealHosts(uri: String, host: String, matches: Bool) throws {
        let result = try importing(vcrpy(uri: uri, response: "body: hello"))
        #expect(try result.replaying("https://\(host)/a") == (matches ? "hello" : nil))
    }

    @Test func aFilterInPlaceOfANumberLeavesJSON() throws {
        let result = try importing(
            vcrpy(request: #"body: '{"team":<TEAM>}'"#, response: #"body: '{"id":<<ID>>,"n":<ID>05,"a":"\"<B>"}'"#))
        #expect(result.warns("a filter in place of a number became 0"))
        #expect(
            try result.replaying("https://api.example.com/a", json: #"{"team":42}"#) == #"{"id":0,"n":105,"a":"\"<B>"}"#
        )
    }

    @Test(arguments: [("[1]", false), ("[1,", true), ("<?xml?><a><b></b></a>", false), ("<a><b></b>", true)])
    func onlyABodyWithNoEndMayBeCutShort(body: String, warns: Bool) throws {
        let result = try importing(
            har(response: #""status": 200, "content": {"size": 900, "text": "\#(body)"}"#))
        #expect(result.warns("cut short") == warns)
    }
}
