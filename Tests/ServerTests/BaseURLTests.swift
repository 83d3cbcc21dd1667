import CassetteCore
import CassetteServer
import TestSupport
import Testing

@Suite struct BaseURLTests {
    @Test(arguments: [
        ("", "Location: https://API.test:443/new?a=1#top", "http://own.localhost:1/new?a=1#top"),
        ("", "Location: //api.test/new", "http://own.localhost:1/new"),
        ("", "Location: /new", "/new"),
        (
            "", "Location: https://api.test.example/new",
            "http://own.localhost:1/_cassette/other/https/api.test.example/new"
        ),
        ("", "Location: //[::1]:8/a?b#c", "http://own.localhost:1/_cassette/other/https/%5B::1%5D:8/a?b#c"),
        ("", "Location: wss://api.test/ws", "ws://own.localhost:1/ws"),
        ("", "Location: shop://done", "shop://done"),
        ("", "Refresh: 0; url=http://b.test/a", "0; url=http://own.localhost:1/_cassette/other/http/b.test/a"),
        ("", "Content-Location: https://b.test/a", "https://b.test/a"),
        ("", "Operation-Location: https://api.test/jobs/1", "http://own.localhost:1/jobs/1"),
        ("/v1", "Location: https://api.test/v1/new", "http://own.localhost:1/new"),
        ("/v1/", "Location: /v1?a=1", "/?a=1"),
        ("/v1", "Location: /v12/new", "/_cassette/origin/v12/new"),
        ("/v1", "Location: ../new", "../new"),
        (
            "", "Link: <https://api.test/?p=2>; rel=next, <https://b.test/>",
            "<http://own.localhost:1/?p=2>; rel=next, <https://b.test/>"
        ),
        ("", "Set-Cookie: a=1; Domain=.api.test; secure; HttpOnly; SameSite=None", "a=1; HttpOnly; SameSite=Lax"),
        ("", "Set-Cookie: __Host-a=1; Secure; Path=/", "__Host-a=1; Secure; Path=/"),
        ("/v1", "Set-Cookie: a=1; Path=/v1/me", "a=1; Path=/me"),
        ("/v1", "Set-Cookie: a=1; Path=/", "a=1; Path=/"),
    ])
    func headersKeepTheClientOnTheBaseURL(path: String, line: String, expected: String) throws {
        let header = try #require(Header(line: Bytes(line)))
        let target = try #require(HTTPURL("https://api.test" + path))
        let served = try ServerFixture([
            .of("GET \(target.base)/a", HTTPResponse(status: 302, headers: Headers([header])))
        ]) {
            $0.target = target
        }
        #expect(try served.ask("GET /a", ["Host: own.localhost:1"]).headers[header.name] == expected)
        #expect(try served.ask("GET \(target.base)/a").headers[header.name] == header.value)
    }

    @Test func aPathOutsideTheTargetsOwnIsStillServed() throws {
        let served = try ServerFixture([.of("GET https://api.test/login", .json("[1]"))]) {
            $0.target = HTTPURL("https://api.test/v1")
        }
        #expect(try served.ask("GET /_cassette/origin/login").body == "[1]")
    }

    @Test(arguments: [false, true]) func theRewritingOfBodiesCanBeTurnedOff(rewrites: Bool) throws {
        let text = #"["https://api.test/a","https:\/\/api.test\/b","https://api.test.example","https://api.test:8/"]"#
        let rewritten =
            #"["http://own.localhost:1/a","http:\/\/own.localhost:1\/b","https://api.test.example","https://api.test:8/"]"#
        let served = try ServerFixture([.of("GET https://api.test/a", .json(text))]) { $0.rewritesBodies = rewrites }
        #expect(try served.ask("GET /a", ["Host: own.localhost:1"]).body.string == (rewrites ? rewritten : text))
    }

    @Test func theOriginAndTheFileSeeOnlyRealURLs() throws {
        let origin = try Origin {
            .json("{\n\"next\": \"\($0.url.origin)/b\"}", headers: ["Location": "\($0.url.origin)/b"])
        }
        let served = try ServerFixture(recording: origin.url)
        let headers = [
            "Host: own.localhost:1", "Origin: http://own.localhost:1", "Referer: http://own.localhost:1/page",
            "Content-Type: text/plain",
        ]
        let answer = try served.ask("POST /a", headers, body: "see http://own.localhost:1/c")
        #expect(answer.body == "{\n\"next\": \"http://own.localhost:1/b\"}")
        #expect(answer.headers["Location"] == "http://own.localhost:1/b")
        let seen = try #require(origin.requests.first)
        #expect(seen.headers["Host"] == "127.0.0.1:\(origin.port)")
        #expect(seen.headers["Origin"] == origin.url)
        #expect(seen.headers["Referer"] == origin.url + "/page")
        #expect(seen.body.bytes == "see \(origin.url)/c")
        #expect(try served.finish().count == 1)
        #expect(try !served.folder.read("c.json").includes("own.localhost:1"))
    }
}
