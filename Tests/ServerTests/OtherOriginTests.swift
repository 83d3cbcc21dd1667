import CassetteCore
import CassetteEngine
import CassetteNetwork
import CassetteServer
import TestSupport
import Testing

extension HTTPResponse {
    fileprivate static func redirect(to location: String, cookie: String? = nil) -> HTTPResponse {
        var response = HTTPResponse(status: 302, headers: ["Location": location])
        response.headers["Set-Cookie"] = cookie
        return response
    }
}

@Suite struct OtherOriginTests {
    @Test func aRedirectIsFollowedWithNoCredentialsAndEachOriginKeepsItsCookies() throws {
        let back = Locked("")
        let files = try Origin { request in
            request.url.path == "/f"
                ? .redirect(to: "/g", cookie: "id=files; Path=/") : .redirect(to: back.withLock { $0 })
        }
        let api = try Origin { request in
            request.url.path == "/done" ? .json("[1]") : .redirect(to: files.url + "/f", cookie: "id=api; Path=/")
        }
        back.withLock { $0 = api.url + "/done" }
        let credentials = ["-H", "Authorization: Bearer b7Kq20xZ", "-H", "X-Shop-Pass: 31", "-H", "Range: bytes=0-"]
        func download(from served: ServerFixture) throws -> String {
            try Child.run(["curl", "-fsSL", "-b", ""] + credentials + [served.server.url + "/download"]).output
        }

        let recording = try ServerFixture(recording: api.url)
        #expect(try download(from: recording) == "[1]")
        #expect(files.requests.map { $0.headers["Cookie"] } == [nil, "id=files"])
        #expect(api.requests.map { $0.headers["Cookie"] } == [nil, "id=api"])
        for request in files.requests {
            #expect(!request.headers.contains(anyOf: ["Authorization", "X-Shop-Pass"]))
            #expect(request.headers["Range"] == "bytes=0-")
            #expect(request.headers["Host"] == "127.0.0.1:\(files.port)")
        }
        let interactions = try recording.finish()
        let urls = [api.url + "/download", files.url + "/f", files.url + "/g", api.url + "/done"]
        #expect(interactions.map(\.request.url.description) == urls)
        #expect(try !recording.folder.read("c.json").includes("_cassette"))

        for target in [nil, HTTPURL(api.url)] {
            #expect(try download(from: ServerFixture(interactions) { $0.target = target }) == "[1]")
        }
        #expect(api.requests.count + files.requests.count == 4)
    }

    @Test func aClientThatIgnoresCookiePathsDoesNotGiveTheTargetAnothersCookie() throws {
        let files = try Origin { _ in .json("[]", headers: ["Set-Cookie": "id=files"]) }
        let api = try Origin { _ in .redirect(to: files.url) }
        let served = try ServerFixture(recording: api.url)
        let next = try #require(try served.ask("GET /a").headers["Location"].flatMap { HTTPURL($0) })
        let cookie = try #require(try served.ask("GET \(next.target)").headers["Set-Cookie"])
        _ = try served.ask("GET /a", ["Cookie: \(cookie); own=1"])
        #expect(api.requests.last?.headers["Cookie"] == "own=1")
    }

    @Test func anOriginThatNoResponseNamedIsRefused() throws {
        let stranger = try Origin { _ in .json("[]") }
        let api = try Origin { _ in .json("[\"\(stranger.url)/a\"]") }
        let served = try ServerFixture(recording: api.url)
        #expect(try served.ask("GET /a").body == "[\"\(stranger.url)/a\"]")
        let answer = try served.ask("GET /_cassette/other/http/127.0.0.1:\(stranger.port)/a")
        #expect(answer.body.string.includes("only to origins that a response of this run has named"))
        #expect(stranger.connectionCount == 0)
    }

    @Test(arguments: [
        ("GET /authorize?redirect_uri=https%3A%2F%2Fapp.test%2Fdone", "", true),
        ("POST /login", "return=https%3A%2F%2Fapp.test%2Fdone&a=1", true),
        ("POST /login", #"{"return":"https:\/\/app.test\/done"}"#, true),
        ("GET /authorize?redirect_uri=https%3A%2F%2Fapp.test%2Fother", "", false),
        ("GET /authorize", "", false),
    ])
    func aLocationThatTheRequestSuppliedIsLeft(line: String, body: String, isLeft: Bool) throws {
        let api = try Origin { _ in .redirect(to: "https://app.test/done?code=1") }
        let served = try ServerFixture(recording: api.url)
        let answer = try served.ask(line, ["Referer: https://app.test/done"], body: Bytes(body))
        let local = served.server.url + "/_cassette/other/https/app.test/done?code=1"
        #expect(answer.headers["Location"] == (isLeft ? "https://app.test/done?code=1" : local))
    }

    @Test(arguments: [("/start?redirect_uri=https://app.test/done", true), ("/start", false)])
    func aLoginOfSeveralStepsRemembersWhoChoseItsEnd(start: String, isLeft: Bool) throws {
        let api = try Origin { request in
            .redirect(to: request.url.path == "/start" ? "/login?next=https://app.test/done" : "https://app.test/done")
        }
        let served = try ServerFixture(recording: api.url)
        let next = try #require(try served.ask("GET \(start)").headers["Location"])
        #expect(try (served.ask("GET \(next)").headers["Location"] == "https://app.test/done") == isLeft)
    }

    @Test func withNoTargetALinkToAnotherRecordedOriginReplaysWithItsHeaders() throws {
        var upload = try Interaction.of("GET https://uploads.test/b", .json("[2]"))
        upload.request.headers["X-Tenant"] = "7"
        let served = try ServerFixture([.of("GET https://api.test/a", .json("https://uploads.test/b")), upload])
        let link = try #require(HTTPURL(try served.ask("GET /a").body))
        #expect(link.origin == served.server.url)
        #expect(try served.ask("GET \(link.target)", ["X-Tenant: 7"]).body == "[2]")
    }

    @Test(arguments: [
        HTTPResponse.redirect(to: "https://cdn.test/a"), .json(#"{"url":"https:\/\/cdn.test\/a"}"#),
        .json("{}", headers: ["Link": "<//cdn.test/a>; rel=next"]),
    ])
    func anOriginThatWasReachedByARedirectOrALinkIsNeverTheTarget(pointer: HTTPResponse) throws {
        let served = try ServerFixture([
            .of("GET https://api.test/a", pointer), .of("GET https://cdn.test/a", .json("[1]", status: 203)),
            .of("GET https://cdn.test/b", .json("[2]")), .of("GET https://auth.test/c", .json("[3]")),
        ])
        for _ in 1...2 { #expect(try served.ask("GET /a").line.includes(String(pointer.status))) }
        #expect(try served.ask("GET /b").headers["Cassette-Miss"] == "1")
        #expect(try served.ask("GET /c").body == "[3]")
    }

    @Test(arguments: [Mode.check, .refresh])
    func aRefreshWithNoTargetGivesAnotherOriginNoCredentials(mode: Mode) throws {
        let files = try Origin(host: Origin.otherHost) { _ in .json("[]") }
        let api = try Origin { .redirect(to: files.url + $0.url.path.string) }
        // These are not taken for secrets, which a refresh would not send at all without their variables.
        let credentials = ["Cookie: theme=dark", "X-Shop: 31"]
        func download(from served: ServerFixture) throws {
            let next = try #require(try served.ask("GET /a", credentials).headers["Location"].flatMap { HTTPURL($0) })
            #expect(try served.ask("GET \(next.target)", credentials).body == "[]")
        }
        let recording = try ServerFixture(recording: api.url)
        try download(from: recording)
        _ = try recording.finish()

        var options = RunOptions()
        options.mode = mode
        options.upstream = CurlUpstream.plain()
        let refreshing = try ServerFixture(in: recording.folder, options) { _ in }
        #expect(try refreshing.ask("GET /a", credentials).line.includes("302"))
        try download(from: refreshing)
        // A check sends its requests when the run ends.
        _ = try refreshing.finish()
        #expect(files.requests.count == 2)
        for request in files.requests {
            #expect(!request.headers.contains(anyOf: ["Cookie", "X-Shop"]))
        }
    }
}
