import CassetteCore
import CassetteEngine
import Foundation
import TestSupport
import Testing

/// Recording again keeps the ids and times that a run makes, as long as the cassette still replays with them.
@Suite struct RecordingMadeValuesTests {
    static func shop(id: String, secondsAgo: Int = 0, price: Int = 3, note: String = "") -> FakeAPI {
        let time = Int(Date().timeIntervalSince1970) - secondsAgo
        let order = #"{"id":"\#(id)","created":\#(time),"price":\#(price),"note":"\#(note.replacing("@", with: id))"}"#
        return FakeAPI { .json(order, status: $0.method == "POST" ? 201 : 200) }
    }

    static func buy(_ client: Client) throws {
        let made = try client.send("POST /orders")
        let read = try client.send("/orders/\(made["id"])?since=\(made["created"])")
        #expect(read.text == made.text)
    }

    @Test(arguments: [
        ("7", "41"), (ResentWriteTests.uuid, ResentWriteTests.otherUUID), ("ord_a8Xk29Lm", "ord_Zq71bN0c"),
    ])
    func newIDsAndTimesChangeNoLineAndARealChangeIsTaken(first: String, second: String) throws {
        let fixture = try CassetteFixture()
        try fixture.run(.record, Self.shop(id: first, secondsAgo: 20), flow: Self.buy)
        let before = fixture.text
        try fixture.run(.record, Self.shop(id: second), flow: Self.buy)
        #expect(fixture.text == before)
        try fixture.run(.record, Self.shop(id: second, price: 4), flow: Self.buy)
        let changed = fixture.interactions.compactMap(\.response)
        #expect(changed.map { $0["price"] } == ["4", "4"] && changed.map { $0["id"] } == [first, first])
        try fixture.run(.replay, flow: Self.buy)
    }

    @Test(arguments: [("ord_a8Xk29Lm", "order_Zq71bN0c", ""), ("7", "41", "Order @ is placed")])
    func anIDOfANewFormOrThatCannotBeFollowedIsTaken(first: String, second: String, note: String) throws {
        let fixture = try CassetteFixture()
        for id in [first, second] { try fixture.run(.record, Self.shop(id: id, note: note), flow: Self.buy) }
        #expect(fixture.interactions.map { $0.response?["id"] } == [second, second])
    }

    @Test func anIDThatTheClientEncodesIsTakenSoThatItsRequestStillFollows() throws {
        func flow(_ client: Client) throws {
            let id = try client.send("POST /orders")["id"]
            try client.send("/receipts/\(String(id.reversed()))x")
        }
        let fixture = try CassetteFixture()
        for id in ["123", "456"] { try fixture.run(.record, Self.shop(id: id), flow: flow) }
        #expect(try fixture.run(.replay, flow: flow).missCount == 0)
    }

    @Test func aTimeFromBeforeTheRunIsARealChange() throws {
        let fixture = try CassetteFixture()
        try fixture.run(.record, Self.shop(id: "7", secondsAgo: 90_000), flow: Self.buy)
        let before = fixture.text
        try fixture.run(.record, Self.shop(id: "7", secondsAgo: 9000), flow: Self.buy)
        #expect(fixture.text != before)
    }

    @Test func oneMorePollIsOneAddition() throws {
        let (running, done) = (UnattendedRefreshTests.running, UnattendedRefreshTests.done)
        func wait(_ client: Client) throws {
            while try client.send("/jobs/7")["state"] != "done" {}
        }
        let fixture = try CassetteFixture()
        try fixture.run(.record, UnattendedRefreshTests.api([running, done]), flow: wait)
        let report = try fixture.run(.record, UnattendedRefreshTests.api([running, running, done]), flow: wait)
        #expect(fixture.interactions.map { $0.response?["state"] } == ["running", "running", "done"])
        #expect(!report.notes.joined().includes("1 changed"))
    }

    @Test func aTimeThatAnExtraPollShowsFirstIsKeptToo() throws {
        func job(_ states: [String], secondsAgo: Int) -> FakeAPI {
            let time = Int(Date().timeIntervalSince1970) - secondsAgo
            return UnattendedRefreshTests.api(["202 {}"] + states.map { #"200 {"state":"\#($0)","started":\#(time)}"# })
        }
        func flow(_ client: Client) throws {
            try client.send("POST /jobs")
            while try client.send("/jobs/7")["state"] != "done" {}
        }
        let fixture = try CassetteFixture()
        try fixture.run(.record, job(["done"], secondsAgo: 20), flow: flow)
        let started = fixture.interactions.last?.response?["started"]
        try fixture.run(.record, job(["running", "done"], secondsAgo: 0), flow: flow)
        #expect(fixture.interactions.dropFirst().map { $0.response?["started"] } == [started, started])
    }

    @Test(arguments: [
        ("number", "7", "41"), ("key", #""OPS-7""#, #""OPS-41""#), ("key", #""OPS-10007""#, #""OPS-10041""#),
    ])
    func anIDUnderAnotherNameChangesNoLine(name: String, first: String, second: String) throws {
        func flow(_ client: Client) throws {
            let handle = try client.send("POST /tickets")[name]
            #expect(try client.send("/tickets/\(handle)")[name] == handle)
        }
        func tracker(_ value: String) -> FakeAPI {
            FakeAPI { .json(#"{"\#(name)":\#(value)}"#, status: $0.method == "POST" ? 201 : 200) }
        }
        let fixture = try CassetteFixture()
        try fixture.run(.record, tracker(first), flow: flow)
        let before = fixture.text
        try fixture.run(.record, tracker(second), flow: flow)
        #expect(fixture.text == before)
    }

    @Test(arguments: [
        ("code", #""R01""#, #""R29""#), ("code", "100", "205"), ("sku", #""TEA-10000""#, #""TEA-25000""#),
    ])
    func aHandleThatNoRequestSendsIsARealChange(name: String, first: String, second: String) throws {
        let fixture = try CassetteFixture()
        for (id, value) in [(7, first), (41, second)] {
            let api = FakeAPI { _ in .json(#"{"id":\#(id),"\#(name)":\#(value)}"#, status: 201) }
            try fixture.run(.record, api) { try $0.send("POST /orders") }
        }
        #expect(fixture.interactions.first?.response?.text == #"{"id":7,"\#(name)":\#(second)}"#)
    }

    @Test(arguments: [("id", "7", "8"), ("key", "OPS-7", "OPS-8")], ["POST /issues", "GET /issues"])
    func aKeptIDThatARequestHoldsInAnUnknownPlaceIsTaken(
        id: (name: String, first: String, second: String), source: String
    ) throws {
        func flow(_ client: Client) throws {
            let value = try client.send(source)[id.name]
            try client.send("/issues/\(value)")
            try client.send("/search?q=\(value)")
        }
        let fixture = try CassetteFixture()
        for value in [id.first, id.second] {
            let api = FakeAPI { _ in .json(#"{"\#(id.name)":"\#(value)"}"#) }
            try fixture.run(.record, api, options: { $0.keepsValues = true }, flow: flow)
        }
        #expect(try fixture.run(.replay, flow: flow).missCount == 0)
    }

    @Test(arguments: [false, true]) func aUUIDThatTheClientSendsInCapitalsChangesNoLine(keepsValues: Bool) throws {
        func flow(_ client: Client) throws {
            try client.send("/orders/\(try client.send("POST /orders")["id"].uppercased())")
        }
        let fixture = try CassetteFixture()
        try fixture.run(.record, Self.shop(id: ResentWriteTests.uuid), flow: flow)
        let before = fixture.text
        try fixture.run(
            .record, Self.shop(id: ResentWriteTests.otherUUID), options: { $0.keepsValues = keepsValues }, flow: flow)
        #expect(fixture.text == before)
    }
}
