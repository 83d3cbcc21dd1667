import CassetteCore
import CassetteTesting
import TestSupport

@testable import CassetteKit

/// Plays the part of Apple's URLSession: it loads on a thread with a run loop, and follows a redirect by stopping.
private final class LoadingClient: NSObject, URLProtocolClient, @unchecked Sendable {
    private final class Loader: URLProtocol {}

    private var events: [String] = []

    /// Runs a request until its response has ended, or until it has been stopped.
    /// - Parameter stopsAfterRedirect: How many turns of the run loop after a redirect the load is stopped.
    static func load(
        _ address: String, in replay: ReplaySession, mode: RunLoop.Mode = .default, stopsAfterRedirect: Int? = nil
    ) async -> [String] {
        await blocking {
            let client = LoadingClient()
            let request = URLRequest("GET", address)
            let loader = Loader(request: request, cachedResponse: nil, client: client)
            let task = Locked<InterceptedTask?>(nil)
            let runLoop = RunLoop.current
            // A run loop with no source returns at once.
            runLoop.add(Timer(timeInterval: 0.005, repeats: true) { _ in }, forMode: mode)
            nonisolated(unsafe) let started = loader
            runLoop.perform(inModes: [mode]) {
                guard let driver = DarwinTaskDriver(started, configuration: .ephemeral) else { return }
                let made = InterceptedTask(request, session: replay, driver: driver)
                task.withLock { $0 = made }
                made.start()
            }
            var deadline = Date(timeIntervalSinceNow: Double(patientSeconds))
            var turnsSinceRedirect = 0
            while client.events.last != "end", Date() < deadline {
                _ = runLoop.run(mode: mode, before: Date(timeIntervalSinceNow: 0.005))
                if !client.events.isEmpty { turnsSinceRedirect += 1 }
                guard turnsSinceRedirect == stopsAfterRedirect else { continue }
                task.withLock { $0 }?.stop()
                // A stopped load has no last event to wait for, so it is watched until well after the redirect's delay.
                deadline = Date(timeIntervalSinceNow: 2)
            }
            return withExtendedLifetime(loader) { client.events }
        }
    }

    func urlProtocol(_ loader: URLProtocol, wasRedirectedTo request: URLRequest, redirectResponse: URLResponse) {
        events.append("redirect to \(request.url?.path ?? "")")
    }

    func urlProtocol(
        _ loader: URLProtocol, didReceive response: URLResponse, cacheStoragePolicy: URLCache.StoragePolicy
    ) {
        events.append("head " + outcome(nil, response, nil))
    }

    func urlProtocol(_ loader: URLProtocol, didLoad data: Data) {
        events.append("data " + String(decoding: data, as: UTF8.self))
    }

    func urlProtocol(_ loader: URLProtocol, didFailWithError error: any Error) {
        events += [outcome(nil, nil, error), "end"]
    }

    func urlProtocolDidFinishLoading(_ loader: URLProtocol) {
        events.append("end")
    }

    func urlProtocol(_ loader: URLProtocol, cachedResponseIsValid cachedResponse: CachedURLResponse) {}
    func urlProtocol(_ loader: URLProtocol, didReceive challenge: URLAuthenticationChallenge) {}
    func urlProtocol(_ loader: URLProtocol, didCancel challenge: URLAuthenticationChallenge) {}
}

/// The logic that only Apple platforms use, run on every platform.
@Suite(.stubs) struct AppleLogicTests {
    @Test func aRedirectThatIsFollowedALittleLaterDeliversNoResponse() async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .status(302, headers: ["Location": "/new"]))
        let events = await LoadingClient.load("https://shop.test/old", in: replay, stopsAfterRedirect: 3)
        #expect(events == ["redirect to /new"])
    }

    @Test func aRedirectThatIsDeclinedIsDelivered() async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .status(302, headers: ["Location": "/new"]))
        #expect(
            await LoadingClient.load("https://shop.test/old", in: replay) == ["redirect to /new", "head 302", "end"])
    }

    @Test func aClientInARunLoopModeOfItsOwnGetsALateReply() async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .text("late").delayed(by: .milliseconds(1)))
        let events = await LoadingClient.load("https://shop.test", in: replay, mode: RunLoop.Mode("app.loading"))
        #expect(events == ["head 200", "data late", "end"])
    }

    @Test func eachCaughtConfigurationKeepsItsOwnCookies() throws {
        func cookies(of configuration: URLSessionConfiguration) throws -> HTTPCookieStorage? {
            let type = try #require(configuration.protocolClasses?.lazy.compactMap { $0 as? Interceptor.Type }.first)
            let route = SessionRegistry.route(of: URLRequest("GET", "https://shop.test"), through: type)
            return route?.configuration?.httpCookieStorage
        }
        let ephemeral = URLSessionConfiguration.ephemeral
        ephemeral.protocolClasses = []
        #expect(try cookies(of: ephemeral.caught) === ephemeral.httpCookieStorage)

        let derived = ephemeral.caught
        derived.httpCookieStorage = .shared
        let derivedAgain = try #require(derived.copy() as? URLSessionConfiguration)
        derived.httpCookieStorage = nil
        #expect(try cookies(of: derivedAgain.caught) === HTTPCookieStorage.shared)
    }

    @Test func catchingKeepsAPreparedClassAndLeavesTheUpstreamAlone() throws {
        let prepared = try ReplaySession.current.configure(.ephemeral)
        #expect(prepared.protocolClasses?.first is Interceptor.Type)
        #expect(prepared.caught.protocolClasses?.first == prepared.protocolClasses?.first)
        #expect(URLSessionConfiguration.uncaught.caught.protocolClasses?.contains { $0 is Interceptor.Type } == false)
    }

    @Test func theTestBundleIsSearchedWhenOurCodeIsInAFramework() throws {
        let folder = try Folder()
        let bundles = try ["Kit.framework", "Shop.app", "ShopTests.xctest"].map { name in
            try Disk.makeFolder(folder[name])
            return try #require(Bundle(path: folder[name]))
        }
        let folders = CassetteLocator.resourceFolders(own: bundles[0], loaded: bundles)
        let names = ["ShopTests.xctest/cassettes", "ShopTests.xctest", "Kit.framework/cassettes", "Kit.framework"]
        #expect(folders == names.map { folder[$0] })
    }
}
