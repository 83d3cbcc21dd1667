import CassetteCore
import CassetteTesting
import TestSupport

private enum Backend {
    static let session = URLSession(configuration: .default)
}

@Suite(.takesTurns) struct RoutingTests {
    @Test(.stubs) func anAppKeepsItsOwnConfigurationAndDelegate() async throws {
        let replay = try ReplaySession.current
        let delegate = Observer()
        replay.stub(.path("/old"), with: .status(301, headers: ["Location": "/new"]))
        replay.stub(.path("/new"), with: .status(200))

        let configuration = URLSessionConfiguration.default
        configuration.httpAdditionalHeaders = ["X-App": "shop"]
        let session = URLSession(configuration: replay.configure(configuration), delegate: delegate, delegateQueue: nil)

        #expect(await session.get("https://shop.test/old") == "200")
        #expect(delegate.events == ["redirect 301 to GET /new"])
        #expect(replay.requests.map { $0.header("X-App") } == ["shop", "shop"])
    }

    @Test(.stubs, .needsTaskOfRequest) func aSingletonServesEachTestAndNothingBetweenThem() async throws {
        let origin = try Origin.site()
        for status in [201, 202] {
            try await withStubs { replay in
                replay.stub(.any, with: .status(status))
                #expect(await Backend.session.get(origin.url) == "\(status)")
            }
        }
        let between = await SessionRegistry.$scoped.withValue(nil) { await Backend.session.get("http://127.0.0.1:0") }
        #expect(between == "refused")
        #expect(origin.connectionCount == 0)
    }

    @Test(.stubs, .needsTaskOfRequest) func aTestWithNoSessionNeverGetsAnothers() async throws {
        let origin = try Origin.site()
        await SessionRegistry.$scoped.withValue(nil) {
            #expect(await errorMessage { _ = try ReplaySession.current }.includes("no cassette is in use here"))
            #expect(await URLSession.shared.get(origin.url + "/hello") == "200 hello")
        }
    }

    @Test(.stubs) func aSessionsOwnURLSessionWorksFromAnyThreadWhileSeveralAreLive() async throws {
        try await withStubs { replay in
            replay.stub(.any, with: .status(201))
            #expect(await Task.detached { await replay.urlSession.get("https://shop.test") }.value == "201")
        }
    }

    @Test(.needsTaskOfRequest) func aLateRequestIsRefusedUnlessItMayBeAWorkers() async throws {
        let origin = try Origin.site()
        let gate = AsyncStream.makeStream(of: Void.self)
        let (session, lateTask) = try await withStubs { replay async in
            replay.stub(.any, with: .status(201))
            let lateTask = Task {
                for await _ in gate.stream {}
                return await URLSession.shared.get(origin.url)
            }
            return (replay.urlSession, lateTask)
        }
        try await withStubs { next in
            next.stub(.any, with: .status(202))
            gate.continuation.finish()
            #expect(await [session.get(origin.url), lateTask.value] == ["refused", "202"])
            #expect(next.requests.count == 1)
            #expect(origin.connectionCount == 0)
        }
    }

    @Test func aRequestThatStillWaitsEndsWithItsTest() async throws {
        let loading = try await withStubs { replay in
            replay.stub(.any, with: .status(200).delayed(by: .seconds(3600)))
            let request = URLRequest(url: url("https://shop.test"), timeoutInterval: 7200)
            let loading = Task { await replay.urlSession.send(request) }
            try await replay.waitForRequest()
            return loading
        }
        #expect(await loading.value == "cancelled")
    }

    @Test(arguments: ["/silent", "/half"], [true, false])
    func aLiveRequestThatIsStillOpenIsCancelledWithItsTest(path: String, isRecorded: Bool) async throws {
        let folder = try Folder()
        let isOver = Locked(false)
        let arrived = AsyncStream.makeStream(of: Void.self)
        let origin = try Origin(raw: { _, wire in
            if path == "/half" { wire.write("HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nhalf") }
            arrived.continuation.finish()
            isOver.wait(milliseconds: patientSeconds * 1000) { $0 }
            return false
        })
        defer { isOver.signal { $0 = true } }
        var loading: Task<String, Never>?
        _ = await errorMessage {
            try await folder.session(.record, rules: isRecorded ? [] : [.passThrough(path)]) { replay in
                loading = Task { await replay.urlSession.get(origin.url + path) }
                for await _ in arrived.stream {}
            }
        }
        #expect(await loading?.value == "cancelled")
    }

    @Test(
        .stubs,
        arguments: [
            ("Max-Age=0", nil), ("Expires=Thu, 01 Jan 1970 00:00:00 GMT; Max-Age=0; Path=/", nil),
            ("max-age=-1; expires=Wed, 01 Jan 2098 00:00:00 GMT", nil), ("Max-Age=3600", "theme=new"),
            ("Max-Age=0; Path=/other", "theme=dark"),
        ] as [(String, String?)])
    func maxAgeRemovesACookie(attributes: String, sent: String?) async throws {
        let replay = try ReplaySession.current
        replay.stub(
            .any,
            with: .sequence(
                .status(200, headers: ["Set-Cookie": "theme=dark"]),
                .status(200, headers: ["Set-Cookie": "theme=new; " + attributes])))
        for _ in 1...3 { await replay.urlSession.get("https://shop.test/") }
        #expect(replay.requests.map { $0.header("Cookie") } == [nil, "theme=dark", sent])
    }

    @Test func cookiesDoNotOutliveTheirTest() async throws {
        let address = "https://cookies.test/"
        try await withStubs { replay in
            replay.stub(.any, with: .status(200, headers: ["Set-Cookie": "theme=dark"]))
            for _ in 1...2 { await URLSession.shared.get(address) }
            #expect(replay.requests.map { $0.header("Cookie") } == [nil, "theme=dark"])
        }
        #expect(HTTPCookieStorage.shared.cookies(for: url(address))?.isEmpty != false)
    }

    @Test func overlappingTestsLeaveTheAppsOwnCookieAsItWas() async throws {
        let configuration = URLSessionConfiguration.ephemeral
        let own = HTTPCookie.cookies(
            withResponseHeaderFields: ["Set-Cookie": "theme=own"], for: url("https://shop.test"))
        configuration.httpCookieStorage?.setCookie(try #require(own.first))
        let sessions = try (0..<2).map { _ in try ReplaySession(Settings(.stubsOnly, sourceFile: "")) }
        for (number, replay) in sessions.enumerated() {
            replay.stub(.any, with: .status(200, headers: ["Set-Cookie": "theme=\(number)"]))
            await URLSession(configuration: replay.configure(configuration)).get("https://shop.test/")
            #expect(configuration.httpCookieStorage?.cookies?.map(\.value) == ["\(number)"])
        }
        #expect(sessions.flatMap { $0.finish(succeeded: true) }.isEmpty)
        #expect(configuration.httpCookieStorage?.cookies?.map(\.value) == ["own"])
    }

    @Test func aSessionIsFreedAfterItsTest() throws {
        weak var session: ReplaySession?
        try withStubs { replay in
            session = replay
            replay.stub(.any) { _ in .json(replay.requests.count) }
            _ = (replay.urlSession, try replay.serve(target: "https://shop.test"))
        }
        #expect(session == nil)
    }

    @Test(.stubs) func otherSchemesAreLeftAlone() async throws {
        #expect(try await ReplaySession.current.urlSession.data(from: url("data:,local")).0 == Data("local".utf8))
    }
}
