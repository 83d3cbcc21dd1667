import CassetteCore
import CassetteTesting
import TestSupport

@Suite(.takesTurns) struct CatchingTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
    }

    @Test(arguments: AppClient.allCases) func replayOpensNoConnection(client: AppClient) async throws {
        let origin = try Origin { _ in .json(#"["live"]"#) }
        try folder.write(answering: [origin.url + "/a": #"["recorded"]"#])
        let get = client.make()

        #expect(try await folder.session { _ in await get(origin.url + "/a") } == #"200 ["recorded"]"#)
        let miss = await errorMessage { _ = try await folder.session { _ in await get(origin.url + "/b") } }

        #expect(miss.hasPrefix("No recording answers GET \(origin.url)/b"))
        #expect(try origin.settledConnectionCount() == 0)
    }

    @Test(arguments: AppClient.allCases) func recordsAndRefreshes(client: AppClient) async throws {
        let price = Locked(5)
        let origin = try Origin { _ in .json("[\(price.withLock { $0 })]") }
        let get = client.make()
        func ask(_ variables: Variables) async throws -> String {
            try await folder.session(variables) { _ in await get(origin.url + "/price") }
        }

        #expect(try await ask(.record) == "200 [5]")
        price.withLock { $0 = 6 }
        #expect(try await ask(.check) == "200 [5]")
        #expect(try await ask(.refresh) == "200 [6]")
        #expect(origin.requests.count == 3)
        origin.stop()
        #expect(try await ask([:]) == "200 [6]")
    }

    @Test(arguments: AppClient.allCases) func outsideACassetteItReachesThePortsOfThisProcess(client: AppClient)
        async throws
    {
        let origin = try Origin { _ in .json(#"["live"]"#) }
        let get = try withStubs { _ in client.make() }
        #expect(await get(origin.url + "/a") == #"200 ["live"]"#)
    }

    @Test func aStubbedDeleteStaysOffTheServer() async throws {
        let origin = try Origin { _ in .json("{}") }
        try await withStubs { replay in
            replay.stub(.method("DELETE"), with: .status(204))
            #expect(await URLSession(configuration: .default).send(URLRequest("DELETE", origin.url)) == "204")
        }
        #expect(try origin.settledConnectionCount() == 0)
    }

    #if os(Linux)
        /// No test sends a request before all forty are live, and all use the same clients and the same URL.
        @Test(.needsTaskOfRequest) func fortyParallelTestsShareEachKindOfClient() async throws {
            let origin = try Origin { _ in .json(#"["live"]"#) }
            let clients = AppClient.allCases.map { $0.make() }
            let barrier = Barrier(count: 40)
            try await withThrowingTaskGroup { group in
                for number in 0..<40 {
                    try folder.write("\(number).json", answering: [origin.url + "/me": "[\(number)]"])
                    group.addTask {
                        try await withCassette("\(number)", in: folder.url) { replay in
                            await barrier.arrive()
                            for get in clients { #expect(await get(origin.url + "/me") == "200 [\(number)]") }
                            #expect(replay.requests.count == clients.count)
                        }
                    }
                }
                try await group.waitForAll()
            }
            #expect(try origin.settledConnectionCount() == 0)
        }
    #endif
}
