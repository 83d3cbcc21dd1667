import CassetteCore
import CassetteEngine
import CassetteServer
import TestSupport
import Testing

/// The event loop answers a repeated request from its bytes alone. That must never show in the answer.
@Suite struct RepeatedRequestTests {
    let now = Locked(1_800_000_000)

    func fixture(_ interactions: [Interaction], observer: (@Sendable (RunMessage) -> Void)? = nil) throws
        -> ServerFixture
    {
        let folder = try Folder()
        try CassetteFile.overwrite(folder["c.json"], with: Cassette(interactions: interactions))
        var options = RunOptions()
        options.requestLogLimit = 1000
        options.clock = { [now] in now.withLock { $0 } }
        options.observer = observer
        return try ServerFixture(in: folder, options) { _ in }
    }

    /// Asks often enough that the last answer is a ready one, and wants the same answer each time.
    @discardableResult
    func repeating(_ line: String, _ headers: [String] = [], on wire: RawConnection) throws -> (
        line: String, headers: Headers, body: Bytes
    ) {
        let answers = try (0..<5).map { _ in
            wire.request(line, ["Host: localhost"] + headers)
            return try #require(wire.readMessage(hasBody: !line.hasPrefix("HEAD")))
        }
        #expect(answers.dropFirst().allSatisfy { $0 == answers[1] })
        return answers[4]
    }

    @Test(arguments: [["date": "Sun, 01 Mar 2026 10:00:00 GMT"], [:]], [true, false])
    func theTimesOfAnAnswerMove(dated: [String: String], expires: Bool) throws {
        var response = HTTPResponse.json("[1]", headers: Headers(dated.map { Header($0.key, $0.value) }))
        if expires { response.headers["Expires"] = "Sun, 01 Mar 2026 10:01:00 GMT" }
        let served = try fixture([.of("GET http://a.test/a", response)])
        let wire = try RawConnection(port: served.server.port)
        let before = try repeating("GET /a", on: wire)
        now.withLock { $0 += 3600 }
        let after = try repeating("GET /a", on: wire)
        #expect(after.body == "[1]")
        #expect(after.headers["Date"] == (dated.isEmpty ? nil : HTTPDate.format(1_800_003_600)))
        if expires, !dated.isEmpty { #expect(after.headers["Expires"] == HTTPDate.format(1_800_003_660)) }
        #expect(after.headers.all.map(\.name) == before.headers.all.map(\.name))
        #expect(served.engine.requests.count == 10)
    }

    @Test func aWriteAStubAndAResetEachChangeTheAnswer() throws {
        let served = try fixture([
            .of("GET http://a.test/a", .json("[1]")), .of("POST http://a.test/a", .json("{}")),
            .of("GET http://a.test/a", .json("[2]")),
        ])
        let wire = try RawConnection(port: served.server.port)
        #expect(try repeating("GET /a", on: wire).body == "[1]")
        #expect(try served.ask("POST /a").body == "{}")
        #expect(try repeating("GET /a", on: wire).body == "[2]")

        let stub = served.engine.stubs.add(Stub { _, _ in .reply(Reply(.json("[3]"))) })
        #expect(try repeating("GET /a", on: wire).body == "[3]")
        served.engine.stubs.remove(id: stub)
        #expect(try repeating("GET /a", on: wire).body == "[2]")

        served.engine.reset()
        #expect(try repeating("GET /a", on: wire).body == "[1]")
    }

    @Test(arguments: [
        ("GET /alone", true), ("GET /job", false), ("POST /order", false), ("GET /a?_method=DELETE", false),
    ])
    func onlyTheFirstPlayOfALoneReadKeepsTheReadyAnswers(line: String, keeps: Bool) throws {
        let served = try fixture([
            .of("GET http://a.test/alone", .json("[1]")), .of("POST http://a.test/order", .json("{}")),
            .of("GET http://a.test/job", .json("[1]")), .of("GET http://a.test/job", .json("[2]")),
            .of("GET http://a.test/a?_method=DELETE", .json("{}")),
        ])
        let before = try #require(served.engine.revision)
        #expect(try served.ask(line).line.includes("200"))
        #expect((served.engine.revision == before) == keeps)
    }

    @Test func aKeyThatAnotherRequestHasReplacedIsBoundAgain() throws {
        let interactions = try ["a", "b"].map { path in
            var interaction = try Interaction.of("GET http://a.test/\(path)", .json("[1]"))
            interaction.request.headers["Authorization"] = "Bearer REDACTED_KEY"
            return interaction
        }
        let served = try fixture(interactions)
        let wire = try RawConnection(port: served.server.port)
        try repeating("GET /a", ["Authorization: Bearer one"], on: wire)
        try repeating("GET /a", ["Authorization: Bearer two"], on: wire)
        try repeating("GET /a", ["Authorization: Bearer one"], on: wire)
        #expect(try served.ask("GET /b", ["Authorization: Bearer two"]).headers["Cassette-Miss"] == "1")
        #expect(try served.ask("GET /b", ["Authorization: Bearer one"]).body == "[1]")
        #expect(try served.ask("GET /a").headers["Cassette-Miss"] == "1")
    }

    @Test func aClockValueGetsOld() throws {
        var interaction = try Interaction.of("GET http://a.test/a?until=1700000000", .json("[1]"))
        interaction.request.clock = ["1700000000": .seconds(0)]
        let served = try fixture([interaction])
        let wire = try RawConnection(port: served.server.port)
        #expect(try repeating("GET /a?until=1800000000", on: wire).body == "[1]")
        now.withLock { $0 += 3600 }
        wire.request("GET /a?until=1800000000")
        #expect(wire.readMessage()?.headers["Cassette-Miss"] == "1")
    }

    @Test func nothingIsAnsweredOnceTheRunHasEnded() throws {
        let served = try fixture([.of("GET http://a.test/a", .json("[1]"))])
        let wire = try RawConnection(port: served.server.port)
        try repeating("GET /a", on: wire)
        _ = served.engine.finish(succeeded: true)
        wire.request("GET /a")
        #expect(wire.readMessage()?.headers["Cassette-Miss"] == "1")
    }

    @Test func explainingAMissHoldsUpNoOtherClient() throws {
        let steps = Locked((isExplaining: false, mayFinish: false))
        defer { steps.signal { $0.mayFinish = true } }
        let served = try fixture([.of("GET http://a.test/a", .json("[1]"))]) { _ in
            steps.signal { $0.isExplaining = true }
            steps.wait { $0.mayFinish }
        }
        let wrong = try RawConnection(port: served.server.port)
        let right = try RawConnection(port: served.server.port)
        try repeating("GET /a", on: wrong)
        try repeating("GET /a", on: right)
        wrong.request("GET /missing")
        try #require(steps.wait(milliseconds: 60_000) { $0.isExplaining })
        #expect(try repeating("GET /a", on: right).body == "[1]")
        steps.signal { $0.mayFinish = true }
        #expect(wrong.readMessage()?.headers["Cassette-Miss"] == "1")
        #expect(served.engine.misses.count == 1)
    }
}
