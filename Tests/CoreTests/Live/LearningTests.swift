import CassetteCore
import CassetteEngine
import TestSupport
import Testing

@Suite struct LearningTests {
    static let now = 1_766_000_000

    @Test(
        arguments: [
            ("3f2b8c1e-9d4a-4e7b-8a55-0c6f1d2e3a4b", "a81c5e02-77b3-4f19-b6d0-5e9f8c7a6b21", "uuid"),
            ("order_9f8e7d6c5b4a", "order_0a1b2c3d4e5f", "/[0-9a-fA-F]{12}/"),
            ("due 2026-01-01", "due 2026-01-02", "time"),
            ("milk", "eggs", nil), ("41", "42", nil), ("10000001", "10000002", nil),
            ("getUserProfile", "setUserAddress", nil),
            ("gpt-4o-2024-08-06", "gpt-4o-2024-11-20", nil),
            ("3f2b8c1e-9d4a-4e7b-8a55-0c6f1d2e3a4b", "2026-01-02", nil),
        ] as [(String, String, String?)])
    func onlyGeneratedValuesThatKeepTheirShapeAreLearned(recorded: String, sent: String, kind: String?) throws {
        let fixture = try CassetteFixture([exchange("POST /a", jsonType, #"{"v":"\#(recorded)"}"#, gives: .json("{}"))])
        let report = try fixture.run(.learn) { _ = $0.failure("POST /a", jsonType, #"{"v":"\#(sent)"}"#) }
        #expect(report.missCount == (kind == nil ? 1 : 0))
        #expect(
            try CassetteFile.load(fixture.path).rules.all.map(\.description) == kind.map {
                ["POST /a request.body.v ~ \($0)"]
            } ?? [])
    }

    @Test func aValueThatTheAPIHandedOutIsNotLearned() throws {
        let fixture = try CassetteFixture([
            exchange("POST /a", gives: .json(#"{"id":"\#(CountingTests.uuid)"}"#)),
            exchange("GET /a/\(CountingTests.uuid)", gives: .json("{}")),
        ])
        let report = try fixture.run(.learn) { client in
            try client.send("POST /a")
            _ = client.failure("GET /a/\(CountingTests.other)")
        }
        #expect(report.missCount == 1)
    }

    @Test func aFailedRunSavesNoRule() throws {
        let fixture = try CassetteFixture([exchange("GET /a/\(CountingTests.uuid)", gives: .json("{}"))])
        let before = fixture.text
        try fixture.run(.learn, succeeds: false) { try $0.send("GET /a/\(CountingTests.other)") }
        #expect(fixture.text == before)
    }

    @Test func recordingRecognisesTheClockButNoFixedOrIssuedTime() throws {
        let fixture = try CassetteFixture()
        func flow(at now: Int, day: String = "2026-03-04T10:00:00Z") -> (Client) throws -> Void {
            { client in
                let issued = try client.send("GET /time?ts=\(now)")["now"]
                try client.send("POST /chat", jsonType, #"{"since":\#(issued),"p":"It is \#(now)000. Book \#(day)"}"#)
            }
        }
        let api = FakeAPI { _ in .json(#"{"now":\#(Self.now + 7)}"#) }
        let report = try fixture.run(.record, api, options: { $0.clock = { Self.now } }, flow: flow(at: Self.now))
        #expect(
            report.notes.contains("request.query.ts is read from the clock, so replay takes the recorded time or: now"))
        #expect(
            fixture.interactions.map { $0.request.clock.keys.map(\.string) } == [["\(Self.now)"], ["\(Self.now)000"]])
        let later: (inout RunOptions) -> Void = { $0.clock = { Self.now + 9999 } }
        #expect(try fixture.run(.replay, options: later, flow: flow(at: Self.now + 9999)).missCount == 0)
        #expect(throws: Client.Failure.self) {
            try fixture.run(.replay, options: later, flow: flow(at: Self.now + 9999, day: "2026-03-05T10:00:00Z"))
        }
    }

    /// A client and an API that exchange ids, tokens and times in places that a seed chooses.
    struct Flow {
        enum Change: CaseIterable { case title, fixedID, fixedDate, token, createdID }

        let seed: Int

        static func uuid(_ random: inout SeededRandom) -> String {
            [8, 4, 4, 4, 12].map { random.text($0, from: "0123456789abcdef") }.joined(separator: "-")
        }

        var api: FakeAPI {
            FakeAPI { request in
                guard request.url.path != "/login" else {
                    return .json(#"{"access_token":"t0k3n\#(seed)abcdef0123456789"}"#)
                }
                let url = JSONString.quote(request.url.target.percentDecoded())
                return .json(#"{"url":\#(url),"body":\#(request.body.isEmpty ? "null" : request.text)}"#)
            }
        }

        /// Throws where the real client would fail: on a miss, or on an answer that does not echo what was sent.
        func run(number: Int, changing change: Change? = nil, on client: Client) throws {
            var shape = SeededRandom(seed: seed)
            var values = SeededRandom(seed: seed * 1000 + number)
            let token = try client.send("POST /login")["access_token"]
            let headers: Headers = ["Authorization": "Bearer " + (change == .token ? "stale0123456789abcdef" : token)]
            let fixedID = Self.uuid(&shape)
            for item in 0..<shape.int(1...3) {
                let isUUID = shape.oneIn(2)
                func newID() -> String {
                    isUUID ? Self.uuid(&values) : "id_" + values.text(24, from: "0123456789abcdef")
                }
                let id = newID()
                let time = LearningTests.now + (number - 1) * 100_000 + item
                let clock = shape.pick(["\(time)", "\(time)123", "\"sent at \(HTTPDate.format(time))\""])
                let owner = change == .fixedID ? Self.uuid(&values) : fixedID
                let body =
                    #"{"title":"\#(change == .title ? "other" : "item") \#(item)","owner":"\#(owner)","due":"2031-01-0\#(change == .fixedDate ? 2 : 1)","at":\#(clock)"#
                let creation = shape.pick([
                    ("POST /items\(item)", body + #","id":"\#(id)"}"#), ("PUT /items\(item)/\(id)", body + "}"),
                    ("POST /items\(item)?id=\(id)", body + "}"),
                ])
                let made = try client.send(creation.0, headers, Bytes(creation.1))
                guard made.text.includes(id), made.text.includes(clock) else {
                    throw Client.Failure(description: "no echo in \(made.text)")
                }
                let asked = change == .createdID ? newID() : id
                let read = try client.send(
                    shape.pick(["GET /read/\(asked)", "GET /read?filter=id%20eq%20\(asked)"]), headers)
                guard read.text.includes(asked) else { throw Client.Failure(description: "no echo in \(read.text)") }
            }
        }
    }

    @Test(arguments: SeededRandom.seeds(25))
    func theSameClientPassesAndAChangedOneFails(seed: Int) throws {
        let flow = Flow(seed: seed)
        let fixture = try CassetteFixture()
        try fixture.run(.record, flow.api, options: { $0.clock = { Self.now } }) { try flow.run(number: 1, on: $0) }
        #expect(throws: Client.Failure.self) { try flow.run(number: 2, on: fixture.client()) }
        #expect(try fixture.run(.learn) { try flow.run(number: 2, on: $0) }.problems == [])
        try flow.run(number: 3, on: fixture.client())
        for change in Flow.Change.allCases {
            #expect(throws: Client.Failure.self, "\(change)") {
                try flow.run(number: 4, changing: change, on: fixture.client())
            }
        }
    }
}
