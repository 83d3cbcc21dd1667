import CassetteCore
import CassetteTesting
import TestSupport

@Suite(.takesTurns) struct ErrorKindTests {
    let folder: Folder
    let address = "https://shop.test/cart"

    init() throws {
        folder = try Folder()
        try folder.write(answering: [address: #"{"price":5}"#])
    }

    private func kind<Value>(of body: () async throws -> Value) async -> ReplayError.Kind? {
        do {
            _ = try await body()
            return nil
        } catch {
            return ReplayError.Kind(of: error)
        }
    }

    @Test func aSessionThatCannotStart() async throws {
        try folder.write("broken.json", "{")
        #expect(await kind { try await folder.session(source: .named("gone")) { _ in } } == .missingCassette)
        #expect(await kind { try await folder.session(source: .named("broken")) { _ in } } == .unreadableCassette)
        #expect(await kind { try await folder.session(source: .named("../c")) { _ in } } == .invalidUse)
        #expect(await kind { try await folder.session(rules: [.ignore("nonsense")]) { _ in } } == .invalidUse)
        #expect(await kind { try await folder.session(["CASSETTE_RECORD": "yes"]) { _ in } } == .invalidUse)
        #expect(await kind { try await folder.session(.record, source: .named("c.json/a")) { _ in } } == .couldNotRun)
        #expect(await kind { _ = try ReplaySession.current } == .noSession)
    }

    @Test func aSessionThatFails() async throws {
        #expect(await kind { try await folder.session { await $0.urlSession.get(address + "/1") } } == .miss)
        #expect(await kind { try await folder.session(strict: true) { _ in } } == .unplayed)
        #expect(await kind { try await folder.session { $0.expect([String].self) } } == .modelMismatch)
        #expect(await kind { try await folder.session { $0.stub(.path("cart"), with: .offline) } } == .invalidUse)
        let own = Settings.Source.own("gone", test: "test")
        #expect(
            await kind { try await folder.session(source: own) { await $0.urlSession.get(address) } }
                == .missingCassette)

        let origin = try Origin { _ in .json("{}") }
        try folder.write(answering: [origin.url: #"{"price":5}"#])
        #expect(await kind { try await folder.session(.check) { await $0.urlSession.get(origin.url) } } == .drift)
    }

    @Test func aCallOnASession() async throws {
        try await folder.session { replay in
            #expect(await kind { _ = try replay.recordedBody(for: .path("/other")) } == .notFound)
            #expect(await kind { try await replay.waitForRequest(timeout: .zero) } == .notFound)
            #expect(await kind { _ = try replay.serve(target: "shop.test") } == .invalidUse)
            #expect(await kind { try replay.end() } == .invalidUse)
            #expect(await kind { _ = try replay.decode([String].self) } == nil)
        }
    }

    @Test func theErrorThatARequestGets() async throws {
        let closed = try RawConnection.bound()
        var kinds: [ReplayError.Kind?] = []
        var ended: URLSession?
        _ = try? await folder.session(rules: [.passThrough("127.0.0.1")]) { replay in
            replay.stub(.path("/offline"), with: .offline)
            replay.stub(.path("/own"), with: .error(URLError(.badURL)))
            let addresses = ["/miss", "/offline", "/own"].map { "https://shop.test" + $0 }
            for address in addresses + ["http://127.0.0.1:\(closed.port)"] {
                kinds.append(await kind { _ = try await replay.urlSession.data(from: url(address)) })
            }
            ended = replay.urlSession
        }
        kinds.append(await kind { _ = try await ended?.data(from: url(address)) })
        #expect(kinds == [.miss, .simulatedFailure, nil, .liveFailure, .refused])
        withExtendedLifetime(closed) {}
    }

    @Test func anErrorThatALibraryHasWrapped() async {
        let found = await kind {
            do {
                try await folder.session(strict: true) { _ in }
            } catch {
                throw NSError(domain: "Shop", code: 1, userInfo: [NSUnderlyingErrorKey: error])
            }
        }
        #expect(found == .unplayed)
    }
}
