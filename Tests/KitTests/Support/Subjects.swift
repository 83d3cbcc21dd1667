// `ChildTests` runs these tests and checks their results. In any other process they are skipped.

import CassetteTesting
import CassetteXCTest
import TestSupport

private let api = ChildTests.api ?? ""
private let tenant = "plain-looking-word"
private let bothLive = Barrier(count: 2)
private let bothDone = Barrier(count: 2)

private func signIn(_ replay: ReplaySession) async {
    await replay.urlSession.post("\(api)/\(tenant)/login", json: #"{"nonce":"\#(UUID())"}"#)
}

/// Starts a session as a preview does. It would take the requests of other tests, so it needs a process of its own.
private func preview() async throws {
    let replay = try ReplaySession.start("shared")
    print("answers:", await [URLSession.shared.get(api + "/price"), Singleton.shared.get(api + "/price")])
    try replay.end()
    try replay.end()
    print("has ended:", (try? ReplaySession.current) == nil)
}

/// Starts a session that is never ended, as an app's demo mode does, while the test has a session of its own.
private func demo(beside replay: ReplaySession) async throws {
    replay.stub(.any, with: .status(201))
    try ReplaySession.start("shared")
    print("answer:", await Singleton.shared.get(api + "/price"))
}

private func retry() async {
    for _ in 1...3 { await URLSession.shared.get(api + "/price?attempt=\(UUID())") }
}

final class XCTestSubject: XCTestCase {
    override func setUpWithError() throws {
        try XCTSkipIf(ChildTests.api == nil, "it runs only as the child of another test")
    }

    func testSwallowing() async throws {
        try useCassette()  // A miss is shown here.
        await URLSession.shared.get(api + "/price")
    }

    func testRecordingFromCode() async throws {
        try await useCassette(record: true, file: "Source.swift").urlSession.get(api + "/price")
    }

    func testAsserting() async throws {
        let answer = try await useCassette().urlSession.get(api + "/price")
        XCTAssertTrue(answer.hasSuffix(#"{"price":5}"#))
    }

    func testThrowing() async throws {
        try await useCassette().urlSession.get(api + "/price")
        throw CancellationError()
    }

    func testSkipping() async throws {
        try await useCassette().urlSession.get(api + "/price")
        throw XCTSkip("half done")
    }

    func testSharing() async throws {
        try await useCassette("shared").urlSession.get(api)
    }

    func testSigningIn() async throws {
        let replay = try useCassette(
            rules: [.ignore("request.body.nonce")],
            secrets: [.secret("TENANT", value: tenant, hosts: ["api.shop.test"])],
            resend: ["POST /*/login"]
        )
        await signIn(replay)
    }

    func testUncaught() throws {
        try useCassette()
        try Child.run(["curl", "-s", api])
    }

    func testWithoutCassette() async {
        await URLSession(configuration: .default).get(api + "/price")
    }

    func testAfterCassette() async throws {
        try withStubs { _ in }
        await URLSession.shared.get(api + "/price")
    }

    func testServing() async throws {
        let replay = try useCassette(rules: [.passThrough("/live")])
        let base = try replay.serve(target: api)
        let answers = await [Singleton.shared.get("\(base)/price"), Singleton.shared.get(api + "/live")]
        XCTAssertEqual(answers, ["200 {}", "200 {}"])
    }

    func testWebSocket() async throws {
        try useStubs()
        let socket = URLSession.shared.webSocketTask(with: url(api))
        socket.resume()
        _ = try? await socket.receive()
    }

    func testPreview() async throws {
        try await preview()
    }

    func testDemo() async throws {
        try await demo(beside: useStubs())
    }

    func testRetrying() async throws {
        try useCassette("shared")
        await retry()
    }

    func testSilent() throws {
        try useCassette(strict: true)
    }

    func testSeveral() async throws {
        for name in ["same", "grown", "broken", "order"] {
            try? await withCassette(name) {
                await $0.urlSession.send(URLRequest(name == "order" ? "POST" : "GET", "\(api)/\(name)"))
                return
            }
        }
    }

    func testStrict() throws {
        try useCassette("shared", strict: true)
    }

    func testFailures() async throws {
        try await forEachFailure { replay, _ in
            let answer = await replay.urlSession.get(api)
            XCTAssertNotEqual(answer, "403")
            if answer == "offline" { throw CancellationError() }
        }
    }

    func testFailuresOfNothing() throws {
        try forEachFailure([.timeout], of: .path("/never")) { _, _ in }
    }
}

@Suite(.enabled(if: ChildTests.api != nil, "it runs only as the child of another test")) struct TestingSubject {
    @Test(.cassette) func runSwallowing() async {  // A miss is shown here.
        await URLSession.shared.get(api + "/price")
    }

    @Test(.cassette(record: true, file: "Source.swift")) func runRecordingFromCode() async throws {
        try await ReplaySession.current.urlSession.get(api + "/price")
    }

    @Test(.cassette) func runAsserting() async throws {
        #expect(try await ReplaySession.current.urlSession.get(api + "/price").hasSuffix(#"{"price":5}"#))
    }

    @Test(.cassette) func runThrowing() async throws {
        try await ReplaySession.current.urlSession.get(api + "/price")
        throw URLError(.unknown)
    }

    @Test(.cassette) func runSkipping() async throws {
        try await ReplaySession.current.urlSession.get(api + "/price")
        #if compiler(>=6.3)
            try Test.cancel("half done")
        #endif
    }

    @Test(.cassette("shared")) func runSharing() async throws {
        try await ReplaySession.current.urlSession.get(api)
    }

    @Test(
        .cassette(
            rules: [.ignore("request.body.nonce")], secrets: [.secret("TENANT", value: tenant)],
            resend: ["POST /*/login"]))
    func runSigningIn() async throws {
        try await signIn(.current)
    }

    @Test(.cassette) func runUncaught() throws {
        try Child.run(["curl", "-s", api])
    }

    @Test func runWithoutCassette() async {
        await URLSession(configuration: .default).get(api + "/price")
    }

    @Test func runAfterCassette() async throws {
        try withStubs { _ in }
        await URLSession.shared.get(api + "/price")
    }

    @Test(.cassette(rules: [.passThrough("/live")])) func runServing() async throws {
        let base = try ReplaySession.current.serve(target: api)
        #expect(await Singleton.shared.get("\(base)/price") == "200 {}")
        #expect(await Singleton.shared.get(api + "/live") == "200 {}")
    }

    @Test(.stubs) func runWebSocket() async {
        let socket = URLSession.shared.webSocketTask(with: url(api))
        socket.resume()
        _ = try? await socket.receive()
    }

    @Test(.stubs.concurrent, arguments: 1...2) func runAmbiguous(number: Int) async {
        await bothLive.arrive()
        if number == 1 { await Singleton.shared.get(api) }
        await bothDone.arrive()
    }

    @Test func runPreview() async throws {
        try await preview()
    }

    /// The second case gets its turn while the session that the first has started is still live.
    @Test(.stubs, .timeLimit(.minutes(1)), arguments: 1...2) func runDemo(number: Int) async throws {
        try await demo(beside: .current)
    }

    @Test(.cassette("shared")) func runRetrying() async throws {
        await retry()
        _ = try await URLSession.shared.data(from: url(api + "/price?attempt=\(UUID())"))
    }

    @Test(.cassette(strict: true)) func runSilent() {}

    @Test(.cassette("shared", strict: true)) func runStrict() {}

    @Test(.cassette(strict: true), arguments: ["a/b", "a_b", "../c", String(repeating: "x", count: 300)])
    func runCases(name: String) async throws {
        #expect(try await ReplaySession.current.urlSession.get(api + "/?" + name) == "200 [\"\(name)\"]")
    }

    @Test func runFailures() async throws {
        try await forEachFailure { replay, _ in
            let answer = await replay.urlSession.get(api)
            #expect(answer != "403")
            if answer == "offline" { throw CancellationError() }
        }
    }

    @Test func runFailuresOfNothing() async throws {
        try await forEachFailure([.timeout], of: .path("/never")) { _, _ in }
    }
}
