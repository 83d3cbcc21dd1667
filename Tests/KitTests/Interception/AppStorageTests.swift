import CassetteCore
import CassetteTesting
import TestSupport

@testable import CassetteKit

/// The app's own protocol, cache and cookies.
@Suite(.takesTurns) struct AppStorageTests {
    private final class LocalAnswer: URLProtocol {
        override class func canInit(with request: URLRequest) -> Bool { request.url?.path == "/local" }
        override class func canonicalRequest(for request: URLRequest) -> URLRequest { request }
        override func stopLoading() {}

        override func startLoading() {
            guard let address = request.url,
                let head = HTTPURLResponse(url: address, statusCode: 299, httpVersion: nil, headerFields: nil)
            else { return }
            client?.urlProtocol(self, didReceive: head, cacheStoragePolicy: .notAllowed)
            client?.urlProtocolDidFinishLoading(self)
        }
    }

    let folder: Folder
    let origin: Origin
    let cache = URLCache(memoryCapacity: 1 << 20, diskCapacity: 0, diskPath: nil)
    let session: URLSession

    init() throws {
        folder = try Folder()
        origin = try Origin { _ in .json("[1]") }
        let configuration = URLSessionConfiguration.ephemeral
        configuration.urlCache = cache
        session = URLSession(configuration: configuration)
    }

    private func store(_ headers: [String: String] = [:]) throws {
        let head = HTTPURLResponse(
            url: url(origin.url + "/a"), statusCode: 200, httpVersion: nil, headerFields: headers)
        let entry = CachedURLResponse(response: try #require(head), data: Data("cached".utf8))
        cache.storeCachedResponse(entry, for: URLRequest("GET", origin.url + "/a"))
    }

    @Test(arguments: [true, false]) func theAppsOwnProtocolIsAskedFirst(isConfigured: Bool) async throws {
        try await folder.session(.record) { replay in
            let configuration = URLSessionConfiguration.ephemeral
            configuration.protocolClasses = [LocalAnswer.self] + (configuration.protocolClasses ?? [])
            let own = URLSession(configuration: isConfigured ? replay.configure(configuration) : configuration)
            #expect(await [own.get(origin.url + "/local"), own.get(origin.url + "/other")] == ["299", "200 [1]"])
        }
        #expect(try folder.recorded() == ["GET /other 200"])
    }

    #if os(Linux)
        @Test(arguments: [
            [:], ["Cache-Control": "max-age=600"], ["Cache-Control": "max-age=0"], ["Cache-Control": "no-cache"],
            ["Vary": "Accept"], ["Expires": "0"], ["Expires": "Wed, 01 Jan 2098 00:00:00 GMT"],
            ["Cache-Control": "max-age=600", "Date": "Wed, 01 Jan 2020 00:00:00 GMT"],
        ])
        func theCacheAnswersWhenItDoesLive(headers: [String: String]) async throws {
            try store(headers)
            let live = await session.get(origin.url + "/a")
            cache.removeAllCachedResponses()
            try folder.write(answering: [origin.url + "/a": "[1]"])
            try await folder.session { replay in
                try store(headers)
                #expect(await session.get(origin.url + "/a") == live)
                #expect(replay.requests.count == origin.requests.count)
            }
        }
    #endif

    @Test func aStubWinsOverTheCache() async throws {
        try await withStubs { replay in
            try store(["Cache-Control": "max-age=600"])
            replay.stub(.path("/other"), with: .text("other"))
            #expect(await session.get(origin.url + "/a") == "200 cached")
            replay.stub(.path("/a"), with: .text("stubbed"))
            #expect(await session.get(origin.url + "/a") == "200 stubbed")
            #expect(replay.requests.count == 1)
        }
    }

    @Test func noEntryReachesALaterTest() async throws {
        try folder.write(answering: [origin.url + "/a": "[1]"])
        try store(["Cache-Control": "max-age=600"])
        try await folder.session { _ in
            #expect(await session.get(origin.url + "/a") == "200 [1]")
            try store(["Cache-Control": "max-age=600"])
        }
        #expect(cache.cachedResponse(for: URLRequest("GET", origin.url + "/a")) == nil)
    }

    @Test func onApplePlatformsAnEntrysAgeCountsFromWhenItWasReplayed() throws {
        let reader = CacheReader(dialect: .apple)
        func isAnswered(after seconds: Double, _ policy: URLRequest.CachePolicy = .useProtocolCachePolicy) -> Bool {
            let request = URLRequest(url: url(origin.url + "/a"), cachePolicy: policy)
            return reader.answer(to: request, configuration: session.configuration, at: .now + seconds) != nil
        }
        try store(["Cache-Control": "max-age=6000", "Date": "Wed, 01 Jan 2020 00:00:00 GMT"])
        #expect(!isAnswered(after: 0))
        reader.noteAnswer(to: url(origin.url + "/a"))
        #expect([isAnswered(after: 0), isAnswered(after: 6001)] == [true, false])
        #expect(isAnswered(after: 6001, .returnCacheDataElseLoad))
        #expect(!isAnswered(after: 0, .reloadIgnoringLocalCacheData))
        try store()
        #expect(!isAnswered(after: 0))
    }

    @Test func aCookieThatAParallelTestMayNeedStaysButIsNotSent() async throws {
        let site = try Origin { _ in .json("{}", headers: ["Set-Cookie": "user=ann"]) }
        await session.get(site.url)
        try await withStubs { replay in
            replay.stub(.any, with: .status(200))
            await session.get(site.url)
            #expect(replay.requests.map { $0.header("Cookie") } == [nil])
            #expect(session.configuration.httpCookieStorage?.cookies?.map(\.name) == ["user"])
        }
    }

    @Test(.enabled(if: ChildTests.canRun)) func anXCTestSeesTheCookiesOfItsSetUpAndNoEarlierOnes() throws {
        let (passed, log) = try ChildTests.runAll(xctest: "StorageSubject", api: "https://shop.test", in: folder)
        #expect(passed && log.includes("Executed 5 tests"), "\(log)")
    }
}
