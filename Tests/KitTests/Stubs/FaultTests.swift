import CassetteCore
import CassetteTesting
import TestSupport

@Suite(.stubs) struct FaultTests {
    let cart = "https://shop.test/cart"

    @Test(arguments: [
        (StubReply.offline, "offline"), (.timeout, "timed out"), (.connectionLost, "connection lost"),
        (.tlsFailure, "TLS failed"), (.text("abcdef").disconnected(afterBytes: 3), "connection lost"),
        (.offline.delayed(by: .milliseconds(1)), "offline"), (.status(999), "999"),
    ])
    func failsAsTheNetworkWould(reply: StubReply, answer: String) async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: reply)
        #expect(await replay.urlSession.get(cart) == answer)
    }

    @Test(arguments: [URLError.Code.cannotFindHost, .dataNotAllowed, .serverCertificateUntrusted, .cancelled])
    func failsWithAnyCode(code: URLError.Code) async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .error(code).delayed(by: .milliseconds(1)))
        let error = await #expect(throws: URLError.self) { try await replay.urlSession.data(from: url(cart)) }
        #expect(error?.code == code)
    }

    @Test func aMalformedBodyDoesNotParse() async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .malformedBody)
        let (body, response) = try await replay.urlSession.data(from: url(cart))
        #expect(response.mimeType == "application/json")
        #expect((try? JSONSerialization.jsonObject(with: body)) == nil)
    }

    @Test func aConnectionIsLostInsideTheBody() async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .stream(["ab", "cd", "ef"]).disconnected(afterBytes: 3))
        let observer = Observer()
        await observer.watch(replay.configure(.ephemeral)) { $0.dataTask(with: url(cart)) }
        #expect(observer.events == ["head 200 /cart", "data abc", "end connection lost"])
        #expect(observer.pieces == ["ab", "c"])
    }

    /// Load can only make it slower, so only the least time is checked.
    @Test func aSlowReplyComesLateAndInPieces() async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .text("abcdef").throttled(bytesPerSecond: 40).delayed(by: .milliseconds(100)))
        let observer = Observer()
        let time = await ContinuousClock().measure {
            await observer.watch(replay.configure(.ephemeral)) { $0.dataTask(with: url(cart)) }
        }
        #expect(time >= .milliseconds(250))
        #expect(observer.pieces == ["ab", "cd", "ef"])
    }

    @Test func aDelayPastTheTimeoutTimesOut() async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .status(200).delayed(by: .seconds(3600)))
        let shortTimeout = URLSessionConfiguration.ephemeral
        shortTimeout.timeoutIntervalForRequest = 0.01
        #expect(await replay.urlSession.send(URLRequest(url: url(cart), timeoutInterval: 0.01)) == "timed out")
        let session = URLSession(configuration: replay.configure(shortTimeout))
        #expect(await session.send(URLRequest(url: url(cart))) == "timed out")
    }

    @Test func aWaitingRequestCanBeCancelled() async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .status(200).delayed(by: .seconds(3600)))
        let request = URLRequest(url: url(cart), timeoutInterval: .infinity)

        let loading = Task { await replay.urlSession.send(request) }
        try await replay.waitForRequest(matching: .path("/cart"))
        loading.cancel()

        #expect(await loading.value == "cancelled")
    }

    @Test func cancellingAtAnyMomentEndsEachTaskOnce() async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .stream(["a", "b"], interval: .milliseconds(1)))
        replay.stub(.path("/old"), with: .status(302, headers: ["Location": "/cart"]))
        let answers = await withTaskGroup { group in
            for number in 0..<200 {
                group.addTask {
                    let loading = Task { await replay.urlSession.get("https://shop.test/old") }
                    for _ in 0..<number % 20 { await Task.yield() }
                    loading.cancel()
                    return await loading.value
                }
            }
            return await group.reduce(into: Set<String>()) { $0.insert($1) }
        }
        #expect(answers.isSubset(of: ["cancelled", "200 ab"]))
    }

    /// Foundation on Linux deadlocks if a task is cancelled just as it completes on the work queue.
    @Test func cancellingAsTheAnswerArrivesDoesNotHang() async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .status(200))
        await withTaskGroup { group in
            for _ in 0..<4 {
                group.addTask {
                    for number in 0..<500 {
                        let loading = Task { await replay.urlSession.get("https://shop.test") }
                        for _ in 0..<number % 40 { await Task.yield() }
                        loading.cancel()
                        #expect(["cancelled", "200"].contains(await loading.value))
                    }
                }
            }
        }
    }

    @Test func timingKeepsTheRecordedPace() async throws {
        let folder = try Folder()
        try folder.write(
            "c.json",
            #"{"cassette":1,"interactions":[{"request":{"method":"GET","url":"\#(cart)"},"response":{"status":200},"ms":3600000}]}"#
        )
        let request = URLRequest(url: url(cart), timeoutInterval: 0.01)
        #expect(try await withCassette("c", in: folder.url) { await $0.urlSession.send(request) } == "200")
        #expect(
            try await withCassette("c", in: folder.url, timing: true) { await $0.urlSession.send(request) }
                == "timed out")
    }

    @Test func eachFailureHasAFreshSessionOverTheCassette() async throws {
        var answers: [String] = []
        let busy = StubFailure("busy", .status(429, headers: ["Retry-After": "1"]))
        try await forEachFailure(.common + [busy], of: .path("/cart"), over: "trivia") { replay, _ in
            answers.append(await URLSession.shared.get(cart))
            #expect(await replay.urlSession.get("http://127.0.0.1:8745/questions").hasPrefix("200"))
            #expect(replay.requests.count == 2)
        }
        #expect(answers == ["400", "401", "403", "404", "500", "504", "timed out", "offline", "429"])
    }
}
