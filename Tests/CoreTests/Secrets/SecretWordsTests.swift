import CassetteCore
import TestSupport
import Testing

@Suite struct SecretWordsTests {
    func isHidden(header: String, value: String) throws -> Bool {
        let live = try exchange("GET /a", [header: value], gives: .json("{}"))
        return Redaction(of: [live], rules: Rules()).interactions[0].request.headers[header] != value
    }

    @Test(arguments: [
        ("PHPSESSID", true), ("JSESSIONID", true), ("sessionid", true), ("ASP.NET_SessionId", true),
        ("connect.sid", true), (".ASPXAUTH", true), ("auth0", true), ("csrftoken", true), ("rememberme", true),
        ("sidebar", false), ("theme", false),
    ])
    func aShortCookieIsHiddenOnlyIfItsNameIsASessions(name: String, expected: Bool) throws {
        #expect(try isHidden(header: "Cookie", value: name + "=ab12") == expected)
    }

    @Test(arguments: [
        ("X-Forwarded-Access-Token", true), ("X-Async-Token", true), ("X-Homepage-Token", true),
        ("X-Continuation-Token", false), ("X-Nextpagetoken", false), ("X-RateLimit-Key", false),
    ])
    func onlyAWholeWordExcusesAName(name: String, expected: Bool) throws {
        #expect(try isHidden(header: name, value: "Zq81mXw4Lp07RtYb3Kd9") == expected)
    }
}
