// `ChildTests.runAll` runs these suites, each in a process where the API is another process's. Elsewhere they are skipped.

import CassetteCore
import CassetteTesting
import CassetteXCTest
import TestSupport

private let api = ChildTests.api ?? ""

extension Trait where Self == ConditionTrait {
    fileprivate static var inChild: Self { .enabled(if: ChildTests.api != nil, "it runs only as a child") }
}

class XCTestInChild: XCTestCase {
    override func setUpWithError() throws {
        try XCTSkipIf(ChildTests.api == nil, "it runs only as a child")
    }
}

// MARK: The seal

@Suite(.inChild) struct SealSubject {
    @Test func refused() async {
        for _ in 1...3 { #expect(await URLSession.shared.get(api + "/price") == "refused") }
        #expect(await Singleton.shared.get(api + "/price") == "refused")
        let message = await errorMessage { _ = try await URLSession(configuration: .default).data(from: url(api)) }
        #expect(message.includes("useCassette()") && message.includes(".live"), "\(message)")
    }

    @Test func open() async throws {
        let folder = try Folder()
        let file = URL(fileURLWithPath: try folder.write("a.txt", "file"))
        #expect(try Data(contentsOf: file) == Data("file".utf8))
        #expect(try await URLSession.shared.data(from: url("data:,inline")).0 == Data("inline".utf8))

        let own = try Origin { _ in .json("[1]") }
        #expect(await URLSession.shared.get(own.url) == "200 [1]")
        #expect(await URLSession.shared.get("http://localhost:\(own.port)") == "200 [1]")
        #expect(await URLSession.shared.get(api + "/_cassette/health") == "200 {}")
        #expect(await URLSession.shared.get(api + "/passed") == "200 {}")
        #expect(await URLSession.shared.send(URLRequest("DELETE", api + "/passed")) == "refused")
        for path in ["/_cassette/origin/price", "/_cassette/../price", "/price/_cassette/health"] {
            #expect(await URLSession.shared.get(api + path) == "refused")
        }
    }

    @Test func redirectedByOwnServer() async throws {
        let own = try Origin { _ in HTTPResponse(status: 302, headers: ["Location": api + "/price"]) }
        #expect(await !URLSession.shared.get(own.url).hasPrefix("200"))
        #expect(own.requests.count == 1)
    }

    @Test(.live) func live() async {
        #expect(await [URLSession.shared.get(api + "/a"), Singleton.shared.get(api + "/b")] == ["200 {}", "200 {}"])
    }

    @Test(.stubs, .live) func liveWithStubs() async throws {
        try ReplaySession.current.stub(.method("DELETE"), with: .status(204))
        #expect(await URLSession.shared.send(URLRequest("DELETE", api + "/a")) == "204")
        #expect(await Singleton.shared.get(api + "/b") == "200 {}")
    }

    @Test(.stubs(rules: [.block("/blocked")]), .live) func rulesBesideLive() async throws {
        #expect(await URLSession.shared.get(api + "/blocked") == "offline")
        #expect(await URLSession.shared.get(api + "/open") == "200 {}")
        #expect(try ReplaySession.current.requests.count == 2)
    }
}

final class XCTestSealSubject: XCTestInChild {
    func test1Live() async {
        useLiveNetwork()
        let answer = await Singleton.shared.get(api + "/live")
        XCTAssertEqual(answer, "200 {}")
    }

    func test2SealedAgain() async {
        let answer = await Singleton.shared.get(api + "/sealed")
        XCTAssertEqual(answer, "refused")
    }

    func test3LiveKeepsStubs() async throws {
        try useStubs().stub(.method("DELETE"), with: .status(204))
        useLiveNetwork()
        let answers = await [
            URLSession.shared.send(URLRequest("DELETE", api + "/stubbed")), URLSession.shared.get(api + "/unstubbed"),
        ]
        XCTAssertEqual(answers, ["204", "200 {}"])
    }
}

// MARK: Clients with their own sockets

/// Sends a GET through a socket of its own, on a thread of its own, as AsyncHTTPClient does.
private func getBySocket(_ address: String) async -> Bool {
    await blocking {
        guard let target = HTTPURL(address), let wire = try? RawConnection(port: target.port) else { return false }
        wire.write(Bytes("GET \(target.target.string) HTTP/1.1\r\nHost: \(target.authority)\r\n\r\n"))
        return wire.readMessage() != nil
    }
}

@Suite(.inChild) struct SocketSubject {
    @Test(.cassette("shared")) func swallowed() async {
        _ = await getBySocket(api + "/socket")
    }

    @Test(.cassette("shared", rules: [.passThrough("127.0.0.1")])) func passedThrough() async {
        #expect(await getBySocket(api + "/socket"))
    }

    @Test(.cassette("shared", rules: [.block("127.0.0.1")])) func blocked() async {
        #expect(await !getBySocket(api + "/socket"))
    }

    @Test(.cassette("shared")) func served() async throws {
        #expect(await getBySocket(try ReplaySession.current.serve(target: api).absoluteString + "/price"))
    }

    @Test(.live) func live() async {
        #expect(await getBySocket(api + "/socket"))
    }

    @Test func outside() async {
        print("connected:", await getBySocket(api + "/socket"))
    }

    /// The label is too long for DNS, so the C library would send no question even if it were asked.
    @Test(.stubs) func resolved() async {
        await blocking {
            var addresses: UnsafeMutablePointer<addrinfo>?
            _ = getaddrinfo(String(repeating: "a", count: 70) + ".test", "443", nil, &addresses)
        }
    }
}

// MARK: The end of a test

private func price() async -> String { await URLSession.shared.get(api + "/price") }

final class TearDownSubject: XCTestInChild {
    var seen = ""

    override func setUpWithError() throws {
        try super.setUpWithError()
        try useCassette()
    }

    func testPrice() async {
        seen = await price()
    }

    override func tearDown() async throws {
        guard ChildTests.api != nil else { return }
        await URLSession.shared.send(URLRequest("DELETE", api + (Settings.variables["CLEAN_UP"] ?? "/project")))
        XCTAssertEqual(seen, "200 [5]")
    }
}

final class XCTestClosureSubject: XCTestInChild {
    func testAsynchronous() async throws {
        try await withCassette("asynchronous") { _ in
            let answer = await price()
            XCTAssertEqual(answer, "200 [5]")
        }
    }

    func testSynchronous() throws {
        try withCassette("synchronous") { _ in XCTAssertEqual(try Data(contentsOf: url(api)), Data("[5]".utf8)) }
    }
}

@Suite(.inChild) struct TestingClosureSubject {
    @Test func asynchronous() async throws {
        try await withCassette("asynchronous") { _ in #expect(await price() == "200 [5]") }
    }

    @Test func synchronous() throws {
        try withCassette("synchronous") { _ in
            let body = try Data(contentsOf: url(api))
            #expect(body == Data("[5]".utf8))
        }
    }
}

/// A time limit cancels the test's task in the same way.
@Suite(.inChild) struct CancelledSubject {
    @Test(.cassette("trait")) func trait() async {
        _ = await price()
        withUnsafeCurrentTask { $0?.cancel() }
    }

    @Test func closure() async throws {
        try await withCassette("closure") { _ in
            _ = await price()
            withUnsafeCurrentTask { $0?.cancel() }
        }
    }
}

final class StubMistakeSubject: XCTestInChild {
    func testPrice() async throws {
        try useStubs().stub(.path("/unused"), with: .file(URL(fileURLWithPath: "/no/such/file")))
        try useCassette("mistake")
        _ = await price()
    }
}

// MARK: Workers and late requests

/// A singleton that does all its work in one task, which belongs to the test that first uses it.
private final class Outbox: Sendable {
    static let shared = Outbox()
    private let jobs: AsyncStream<(String, CheckedContinuation<String, Never>)>.Continuation

    private init() {
        let (stream, jobs) = AsyncStream<(String, CheckedContinuation<String, Never>)>.makeStream()
        self.jobs = jobs
        Task {
            for await (path, done) in stream { done.resume(returning: await URLSession.shared.get(api + path)) }
        }
    }

    func send(_ path: String) async -> String { await withCheckedContinuation { jobs.yield((path, $0)) } }
}

@Suite(.inChild, .cassette(strict: true)) struct WorkerSubject {
    @Test(arguments: ["a", "b", "c"]) func sends(path: String) async {
        #expect(await Outbox.shared.send("/" + path) == "200 {}")
        #expect(await Singleton.shared.get(api + "/queue/" + path) == "200 {}")
    }
}

@Suite(.inChild, .serialized) struct WorkerThenLiveSubject {
    @Test(.stubs) func startsTheWorker() { _ = Outbox.shared }
    @Test(.live) func getsNothingFromIt() async { #expect(await Outbox.shared.send("/late") == "refused") }
}

@Suite(.inChild, .serialized) struct StubsThenRecordingSubject {
    @Test(.stubs) func startsTheWorker() { _ = Outbox.shared }
    @Test(.cassette) func getsNothingFromIt() async { #expect(await Outbox.shared.send("/late") == "refused") }
}

/// Sessions that cannot wait, and so begin while a live test has the turn.
@Suite(.inChild) struct BesideLiveSubject {
    private static let turnIsTaken = Barrier(count: 2)
    private static let requestIsOver = Barrier(count: 2)

    @Test(.live) func holdsTheTurn() async {
        await Self.turnIsTaken.arrive()
        await Self.requestIsOver.arrive()
    }

    @Test func synchronous() async {
        await Self.turnIsTaken.arrive()
        print("synchronous:", await errorMessage { try Self.sendFromAThread() })
        await Self.requestIsOver.arrive()
    }

    @Test func detached() async {
        await Self.turnIsTaken.arrive()
        let task = Task.detached { try await withStubs { _ in await URLSession.shared.get(api + "/unstubbed") } }
        #expect(await errorMessage { _ = try await task.value }.includes("No recording answers"))
        await Self.requestIsOver.arrive()
    }

    private static func sendFromAThread() throws {
        try withStubs { replay in
            replay.stub(.any, with: .status(204))
            let done = DispatchSemaphore(value: 0)
            Thread.detachNewThread { URLSession.shared.dataTask(with: url(api)) { _, _, _ in done.signal() }.resume() }
            done.wait()
        }
    }
}

@Suite(.inChild) struct CancellingSubject {
    private static let turnIsTaken = Barrier(count: 2)
    private static let waitIsOver = Barrier(count: 2)

    @Test(.stubs) func holdsTheTurn() async {
        await Self.turnIsTaken.arrive()
        await Self.waitIsOver.arrive()
    }

    @Test func stopsWaiting() async {
        await Self.turnIsTaken.arrive()
        let waiting = Task { try await withStubs { _ in await Task.yield() } }
        await Task.yield()
        waiting.cancel()
        await #expect(throws: CancellationError.self) { try await waiting.value }
        await Self.waitIsOver.arrive()
    }
}

// MARK: Logins

/// An app that logs in once and keeps its token.
private actor Account {
    static let shared = Account()
    private var token: String?

    func get(_ path: String) async -> String {
        if token == nil || Settings.variables["FORGET_TOKEN"] != nil {
            let answer = await URLSession.shared.post(api + "/token")
            token = answer.components(separatedBy: "\"").dropLast().last
        }
        let headers = ["Authorization": "Bearer \(token ?? "")"]
        return await URLSession.shared.send(URLRequest("GET", api + path, headers: headers))
    }
}

@Suite(.inChild, .cassette(strict: true)) struct LoginSubject {
    @Test func orders() async {
        for _ in 1...2 { #expect(await Account.shared.get("/orders") == "200 {}") }
    }

    @Test func profile() async {
        for _ in 1...2 { #expect(await Account.shared.get("/profile") == "200 {}") }
    }
}

final class XCTestLoginSubject: XCTestInChild {
    func testOrders() async throws {
        try useCassette("orders", strict: true)
        let answer = await Account.shared.get("/orders")
        XCTAssertEqual(answer, "200 {}")
    }

    func testProfile() async throws {
        try useCassette("profile", strict: true)
        let answer = await Account.shared.get("/profile")
        XCTAssertEqual(answer, "200 {}")
    }
}

// MARK: Cookies and caches

final class StorageSubject: XCTestInChild {
    private static let own = URLSession(configuration: .ephemeral)
    private static let fixture = HTTPCookie.cookies(withResponseHeaderFields: ["Set-Cookie": "seed=1"], for: url(api))

    override func setUpWithError() throws {
        try super.setUpWithError()
        guard name.includes("Seeded") else { return }
        for storage in [HTTPCookieStorage.shared, Self.own.configuration.httpCookieStorage] {
            storage?.setCookie(Self.fixture[0])
        }
    }

    private func cookiesSent() async throws -> [String?] {
        let replay = try useStubs()
        replay.stub(.any, with: .status(200))
        for session in [URLSession.shared, Self.own] { await session.get(api) }
        return replay.requests.map { $0.header("Cookie") }
    }

    func test1Seeded() async throws {
        let sent = try await cookiesSent()
        XCTAssertEqual(sent, ["seed=1", "seed=1"])
    }

    func test2SeededAgain() async throws {
        try await test1Seeded()
    }

    func test3LeavesCookiesBehind() {
        let left = HTTPCookie.cookies(withResponseHeaderFields: ["Set-Cookie": "left=1"], for: url(api))
        for storage in [HTTPCookieStorage.shared, Self.own.configuration.httpCookieStorage] {
            storage?.setCookie(left[0])
        }
    }

    func test4SeesNone() async throws {
        let sent = try await cookiesSent()
        XCTAssertEqual(sent, [nil, nil])
        XCTAssertEqual(HTTPCookieStorage.shared.cookies, [])
    }

    func test5HasThemBack() {
        XCTAssertEqual(HTTPCookieStorage.shared.cookies?.map(\.name), ["left"])
        XCTAssertEqual(Self.own.configuration.httpCookieStorage?.cookies?.map(\.name), ["left"])
    }
}
