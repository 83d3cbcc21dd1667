import CassetteCore
import CassetteTesting
import TestSupport

@testable import CassetteKit

@Suite(.takesTurns) struct ScenarioTests {
    @Test(arguments: Scenario.all) func theAppCannotTellWhoAnswers(scenario: Scenario) async throws {
        let folder = try Folder()
        let gotFirstEvent = Locked(false)
        let origin = try Origin.site(gotFirstEvent: gotFirstEvent)
        defer { gotFirstEvent.signal { $0 = true } }
        func check(_ way: Comment, _ configuration: URLSessionConfiguration, base: String? = nil) async throws {
            gotFirstEvent.withLock { $0 = false }
            let app = App(base: base ?? origin.url, configuration: configuration, gotFirstEvent: gotFirstEvent)
            let observed = try await scenario.run(app)
            #expect(observed == scenario.expected, way)
        }

        if scenario.foundationBug == nil { try await check("live", .ephemeral) }

        let report = await errorMessage {
            try await folder.session(.record) { try await check("recording", $0.configure(.ephemeral)) }
        }
        #expect(scenario.report.isEmpty ? report.isEmpty : report.includes(scenario.report), "\(report)")

        let connections = origin.connectionCount
        let requests = origin.requests.count
        try await folder.session(strict: true) { try await check("on replay", $0.configure(.ephemeral)) }
        try await folder.session(strict: true) { _ in try await check("on replay, with no preparation", .ephemeral) }

        if scenario.foundationBug == nil, scenario.unservable == nil {
            try await folder.session(strict: true) {
                try await check("served", .uncaught, base: $0.serve(target: origin.url).absoluteString)
            }
        }
        // A busy origin may count a timed-out request late, so the counts of such a scenario are not compared.
        guard scenario.report.isEmpty else { return }
        #expect(origin.connectionCount == connections)
        #expect(origin.requests.count == requests)
    }

    @Test func aStreamThatNeverEndsIsSavedWhenTheAppHangsUpAndReplaysInPieces() async throws {
        let folder = try Folder()
        let gotFirstEvent = Locked(false)
        let origin = try Origin.site(gotFirstEvent: gotFirstEvent)
        for variables in [Variables.record, [:]] {
            gotFirstEvent.withLock { $0 = false }
            let observer = Observer(
                .init(onPiece: { task in
                    if gotFirstEvent.withLock({ $0 }) { task.cancel() }
                    gotFirstEvent.signal { $0 = true }
                }))
            try await folder.session(variables) {
                await observer.watch($0.configure(.ephemeral)) { $0.dataTask(with: url(origin.url + "/endless")) }
            }
            #expect(observer.pieces == ["data: 1\n\n", "data: 2\n\n"])
            #expect(observer.events.last == "end cancelled")
        }
    }

    @Test func replayOpensNoConnectionAfterAChallengeOrARedirect() async throws {
        let listener = try Origin { _ in .json("{}") }
        let challenge = StubReply.status(401, headers: ["WWW-Authenticate": "Basic realm=\"shop\""])
        let message = await errorMessage {
            try await withStubs { replay in
                replay.stub(.path("/private") && !.header("Authorization"), with: challenge)
                replay.stub(.path("/old"), with: .status(302, headers: ["Location": listener.url + "/new"]))
                for path in ["/private", "/old"] {
                    let events = await Observer(.init(passwords: ["open"])).watch(replay.configure(.ephemeral)) {
                        $0.dataTask(with: url(listener.url + path))
                    }
                    #expect(events.last == "end refused")
                }
                #expect(await URLSession.shared.get(listener.url + "/old") == "refused")
                #expect(await URLSession.shared.get(listener.url + "/private") == "401")
            }
        }
        #expect(message.includes("GET \(listener.url)/private"))
        #expect(message.includes("GET \(listener.url)/new"))
        // The listener accepts in order, so any earlier connection has been counted by the time this one is answered.
        #expect(await URLSession(configuration: .ephemeral).get(listener.url) == "200 {}")
        #expect(listener.connectionCount == 1)
    }

    @Test(.stubs) func aRedirectToAnotherOriginLeavesCredentialsBehind() async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .status(200))
        replay.stub(.path("/old"), with: .status(302, headers: ["Location": "/away"]))
        replay.stub(.path("/away"), with: .status(302, headers: ["Location": "https://cdn.test/new"]))
        await replay.urlSession.send(URLRequest("GET", "https://shop.test/old", headers: ["Authorization": "Bearer a"]))
        #expect(replay.requests.map { $0.header("Authorization") } == ["Bearer a", "Bearer a", nil])
    }

    @Test(.stubs) func aStoredCredentialAnswersAChallenge() async throws {
        let replay = try ReplaySession.current
        replay.stub(
            .any, with: .status(401, headers: ["WWW-Authenticate": "Basic realm=\"shop\"", "Set-Cookie": "try=1"]))
        replay.stub(
            .header("Authorization", "Basic YW5uOm9wZW4=") && .header("Cookie", "try=1"), with: .text("welcome"))
        let space = URLProtectionSpace(
            host: "shop.test", port: 443, protocol: "https", realm: "shop",
            authenticationMethod: NSURLAuthenticationMethodHTTPBasic)
        replay.urlSession.configuration.urlCredentialStorage?.set(
            URLCredential(user: "ann", password: "open", persistence: .forSession), for: space)
        #expect(await replay.urlSession.get("https://shop.test/private") == "200 welcome")
    }
}
