import CassetteCore
import CassetteTesting
import TestSupport

/// Checks replies that wait: for a gate, or for a closure.
@Suite(.stubs) struct StubOrderTests {
    let slow = "https://shop.test/slow"
    let fast = "https://shop.test/fast"

    @Test func aGateLetsALaterRequestOvertake() async throws {
        let replay = try ReplaySession.current
        let gate = StubGate()
        let order = Locked([String]())
        @Sendable func get(_ address: String) async {
            let answer = await replay.urlSession.get(address)
            order.withLock { $0.append(answer) }
        }
        replay.stub(.path("/slow"), with: .text("first").held(until: gate))
        replay.stub(.path("/fast"), with: .text("second").delayed(by: .milliseconds(50)))

        let held = Task { await get(slow) }
        try await replay.waitForRequest(matching: .path("/slow"))
        await get(fast)
        gate.open()
        await held.value
        await get(slow)

        #expect(order.withLock { $0 } == ["200 second", "200 first", "200 first"])
    }

    @Test func aGateThatStaysClosedEndsInTheTimeout() async throws {
        let replay = try ReplaySession.current
        replay.stub(.any, with: .status(200).held(until: StubGate()))
        #expect(await replay.urlSession.send(URLRequest(url: url(slow), timeoutInterval: 0.05)) == "timed out")
    }

    @Test func aHeldRecordingIsStoredAndPlayed() async throws {
        let folder = try Folder()
        let origin = try Origin { _ in .json("[1]") }
        for variables in [Variables.record, [:], .refresh] {
            try await folder.session(variables) { replay in
                let gate = StubGate()
                replay.stub(.any, with: .recorded.held(until: gate))
                async let answer = replay.urlSession.get(origin.url)
                try await replay.waitForRequest()
                gate.open()
                #expect(await answer == "200 [1]")
            }
        }
        #expect(try folder.recorded() == ["GET / 200"])
    }

    @Test func aBlockedClosureHoldsUpNoOtherRequest() async throws {
        let replay = try ReplaySession.current
        let isReleased = Locked(false)
        replay.stub(.any) { request in
            let waits = request.url.path == "/slow"
            return .text("\(!waits || isReleased.wait(milliseconds: patientSeconds * 1000) { $0 })")
        }
        async let blocked = replay.urlSession.get(slow)
        try await replay.waitForRequest()
        #expect(await replay.urlSession.get(fast) == "200 true")
        isReleased.signal { $0 = true }
        #expect(await blocked == "200 true")
    }

    @Test func asynchronousClosuresRunTogether() async throws {
        let replay = try ReplaySession.current
        let barrier = Barrier(count: 2)
        replay.stub(.any) { request in
            await barrier.arrive()
            return .text(request.url.path)
        }
        async let first = replay.urlSession.get(slow)
        async let second = replay.urlSession.get(fast)
        #expect(await [first, second] == ["200 /slow", "200 /fast"])
    }

    @Test func anAsynchronousClosureThatThrowsFailsTheTest() async {
        let message = await errorMessage {
            try await withStubs { replay in
                replay.stub(.any) { _ in
                    await Task.yield()
                    throw CancellationError()
                }
                #expect(await replay.urlSession.get(slow) == "refused")
            }
        }
        #expect(message.includes("CancellationError"), "\(message)")
    }
}
