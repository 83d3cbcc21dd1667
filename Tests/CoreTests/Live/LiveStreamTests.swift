import CassetteCore
import CassetteDrift
import CassetteEngine
import TestSupport
import Testing

/// Under `replay --refresh` the client reads the live response as it arrives, and may act or leave at any point.
@Suite struct LiveStreamTests {
    /// Sends one event at a time and stops when it is cancelled, as the real upstreams do.
    struct StreamingAPI: Upstream {
        let events: [Bytes]
        var staysOpen = false

        func send(_ request: HTTPRequest, to stream: any PartStream) throws(RequestFailure) {
            let parts = [.head(LiveStreamTests.response([]))] + events.map(MessagePart.data)
            for part in parts where !stream.isCancelled { stream.send(part) }
            let deadline = uptimeMilliseconds() + 60_000
            while staysOpen, !stream.isCancelled {
                guard uptimeMilliseconds() < deadline else { throw .refused("the stream was never left") }
                sleep(milliseconds: 20)
            }
            if !stream.isCancelled { stream.send(.end(trailers: [:])) }
        }
    }

    final class ScriptedClient: PartStream {
        var isCancelled = false
        var onData: (Bytes) -> Void = { _ in }

        func send(_ part: MessagePart) {
            if case .data(let bytes) = part { onData(bytes) }
        }
    }

    static func response(_ events: [Bytes]) -> HTTPResponse {
        let body = Body(chunks: events.map { Body.Chunk(milliseconds: 0, bytes: $0) })
        return HTTPResponse(status: 200, headers: ["Content-Type": "text/event-stream"], body: body)
    }

    @Test(arguments: ["data: 1\n\n", "data: [DONE]\n\n"] as [Bytes])
    func aClientThatLeavesDoesNotShortenTheRecording(lastRead: Bytes) throws {
        let live: [Bytes] = ["data: 1\n\n", "data: 2\n\n", "data: [DONE]\n\n"]
        let recorded = Self.response(["data: 1\n\n", "data: [DONE]\n\n"])
        let fixture = try CassetteFixture([Interaction(request: request("/events"), response: recorded)])
        let engine = try fixture.client(.refresh) { $0.upstream = StreamingAPI(events: live) }.engine
        let client = ScriptedClient()
        client.onData = { [unowned client] in if $0 == lastRead { client.isCancelled = true } }
        try engine.answer(request("/events")).send(to: client)
        #expect(engine.finish(succeeded: true).problems == [])
        #expect(fixture.interactions.map(\.response?.body) == [Self.response(live).body])
    }

    @Test func driftIsFoundThoughTheClientGaveUpDuringADelay() throws {
        let fixture = try CassetteFixture([Interaction(request: request("/events"), response: .json("{}"))])
        let engine = try fixture.client(.refresh) { $0.upstream = StreamingAPI(events: []) }.engine
        let client = ScriptedClient()
        client.isCancelled = true
        try engine.answer(request("/events")).delayed(milliseconds: 1).send(to: client)
        #expect(engine.finish(succeeded: true).refreshes.map(\.severity) == [.breaking])
    }

    @Test func aStreamThatStaysOpenEndsAsItDoesOnReplay() throws {
        let events: [Bytes] = ["data: 1\n\n"]
        let fixture = try CassetteFixture([Interaction(request: request("/events"), response: Self.response(events))])
        let client = try fixture.client(.refresh) { $0.upstream = StreamingAPI(events: events, staysOpen: true) }
        #expect(try client.send("/events").text == "data: 1\n\n")
        #expect(client.engine.finish(succeeded: true).refreshes.map { $0.count(.unchanged) } == [1])
    }

    @Test func aStreamThatWasLeftEarlyDoesNotReplaceOneThatEnded() throws {
        let recorded = Self.response(["data: {\"n\":1}\n\n", "data: [DONE]\n\n"])
        let fixture = try CassetteFixture([Interaction(request: request("/events"), response: recorded)])
        let live = StreamingAPI(events: ["data: {\"n\":2}\n\n", "data: {\"n\":3}\n\n"], staysOpen: true)
        let result = try fixture.refresh(FakeAPI([:])) { $0.upstream = live }
        #expect(result.text.includes("the live stream was left before its end"))
        #expect(fixture.interactions.map(\.response?.body) == [recorded.body])
    }

    @Test func aValueFromLateInALongStreamCanBeUsedBeforeItEnds() throws {
        func events(id: String) -> [Bytes] {
            ["data: \(String(repeating: "x", count: 100_000))\n\n", "data: {\"id\":\"\(id)\"}\n\n"]
        }
        let fixture = try CassetteFixture([
            Interaction(request: request("/events"), response: Self.response(events(id: "id-00000001"))),
            Interaction(request: request("/items/id-00000001"), response: Self.response(events(id: "other"))),
        ])
        let second = try fixture.client(.refresh) { $0.upstream = StreamingAPI(events: events(id: "id-00000002")) }
        let client = ScriptedClient()
        var outcome: String?
        client.onData = { if $0.find("id-00000002") != nil { outcome = second.failure("/items/id-00000002") } }
        try second.engine.answer(request("/events")).send(to: client)
        #expect(outcome == "answered")
    }
}
