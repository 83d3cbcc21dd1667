import CassetteCore
import CassetteTesting
import TestSupport

@Suite(.takesTurns) struct SpyingTests {
    @Test(.stubs) func requestsAreKeptInOrderWithTheirBodies() async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .status(200))
        await replay.urlSession.get("https://shop.test/cart")
        await replay.urlSession.post("https://shop.test/orders?ref=a%26b", json: #"{"qty":2}"#)

        #expect(replay.requests.map(\.method) == ["GET", "POST"])
        #expect(replay.requests(matching: .path("/orders")).count == 1)
        let order = try await replay.waitForRequest(matching: .method("POST"))
        #expect(try order.decode([String: Int].self) == ["qty": 2])
        #expect(order.header("content-type") == "application/json")

        #expect(order.query("ref") == "a&b")
        #expect(order.headers == ["Content-Type": "application/json"])
    }

    @Test(.stubs) func noRequestIsForgotten() async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .status(200))
        for number in 0..<1100 { await replay.urlSession.get("https://shop.test/\(number)") }
        #expect(replay.requests.map(\.url.path) == (0..<1100).map { "/\($0)" })
    }

    @Test(.stubs) func aRequestHasItsSecretsButNeverPrintsThem() async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .status(200))
        await replay.urlSession.get("https://shop.test/geo?api_key=live-key-123")
        var dumped = ""
        dump((replay.requests, ReplaySecret.secret("KEY", value: "live-key-123")), to: &dumped)

        let message = await errorMessage { try await replay.waitForRequest(matching: .path("/never"), timeout: .zero) }

        #expect(replay.requests.first?.query("api_key") == "live-key-123")
        #expect(!dumped.contains("live-key"))
        #expect(message.hasPrefix(#"no request matched .path("/never")"#))
        #expect(message.hasSuffix("Sent:\n  GET https://shop.test/geo?api_key=REDACTED_API_KEY"))
    }

    #if os(Linux)
        @Test(.stubs) func timeInWhichTheWaitingTaskCannotRunDoesNotCount() async throws {
            let replay = try ReplaySession.current
            replay.stub(.any, with: .status(200))
            // The task is held up for longer than its timeout after its first slice, and the request follows its second.
            let executor = InterruptingExecutor { turn in
                if turn == 2 { sleep(milliseconds: 500) }
                guard turn == 3 else { return }
                let isAnswered = Locked(false)
                replay.urlSession.dataTask(with: url("https://shop.test/late")) { _, _, _ in
                    isAnswered.signal { $0 = true }
                }.resume()
                isAnswered.wait { $0 }
            }
            let waiting = Task(executorPreference: executor) {
                try await replay.waitForRequest(timeout: .milliseconds(400))
            }
            #expect(try await waiting.value.url.path == "/late")
        }
    #endif

    @Test(.stubs) func waitingCanBeCancelled() async throws {
        let replay = try ReplaySession.current
        let waiting = Task { try await replay.waitForRequest(timeout: .seconds(3600)) }
        waiting.cancel()
        await #expect(throws: CancellationError.self) { try await waiting.value }
    }

    @Test func whatIsNeitherPlayedNorReadIsUnplayed() async throws {
        let folder = try Folder()
        try folder.write(answering: [
            "https://shop.test/a": "[1]", "https://shop.test/b": "[2]", "https://shop.test/c": "[3]",
        ])
        let message = await errorMessage {
            try await folder.session(strict: true) { replay throws in
                await replay.urlSession.get("https://shop.test/a")
                #expect(try replay.decode([Int].self, from: .path("/b")) == [2])
                #expect(try replay.recordedBody() == Data("[1]".utf8))
                #expect(replay.unplayed == ["GET https://shop.test/c"])
                #expect(replay.requests.count == 1)
                #expect(
                    await errorMessage { _ = try replay.recordedBody(for: .path("/d")) }.contains("shop.test/c: 200"))
            }
        }
        #expect(message.hasPrefix("1 interaction of \(folder["c.json"]) never played:\n  GET https://shop.test/c"))
    }

    @Test func recordingKeepsWhatATestOnlyReads() async throws {
        let folder = try Folder()
        let origin = try Origin.site()
        try folder.write(answering: [origin.url + "/read": "[1]", origin.url + "/stale": "[2]"])
        try await folder.session(.record, source: .own("c", test: "test")) { replay in
            _ = try replay.recordedBody(for: .path("/read"))
            await replay.urlSession.get(origin.url + "/hello")
        }
        #expect(try folder.recorded().sorted() == ["GET /hello 200", "GET /read 200"])
    }
}
