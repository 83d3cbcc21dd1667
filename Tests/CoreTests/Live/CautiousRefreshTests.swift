import CassetteCore
import CassetteDrift
import CassetteEngine
import TestSupport
import Testing

/// A refresh leaves strangers' records alone, and stores nothing that it may have caused itself.
@Suite struct CautiousRefreshTests {
    typealias Flows = UnattendedRefreshTests
    /// This is 2026-03-02T10:00:00Z.
    static let then = 1_772_445_600

    @Test(arguments: [
        ("PUT /docs/demo", "412 {}", "DELETE /docs/demo", false), ("PUT /demo", "400 {}", "POST /demo/rows", false),
        (#"POST /repos {"title":"demo"}"#, "422 {}", #"POST /repos/delete {"repo":"demo"}"#, false),
        ("PUT /docs/demo", "412 {}", "DELETE /docs/other", true),
        ("PUT /docs/demo", "201 {}", "DELETE /docs/demo", true),
        (#"POST /repos {"name":"demo"}"#, "409 {}", #"POST /repos {"name":"other"}"#, true),
    ])
    func noWriteGoesToWhatARefusedCreateNamed(create: String, live: String, later: String, isSent: Bool) throws {
        let api = Flows.api([live, "200 {}"])
        try Flows.fixture([(create, "201 {}"), (later, "200 {}")]).refresh(api, ResentWriteTests.allowAll)
        #expect(api.requests.count == (isSent ? 2 : 1))
    }

    @Test(arguments: [("failed", 2), ("succeeded", 3)])
    func aCreateMayBeRefusedInItsJob(stage: String, sentCount: Int) throws {
        let accepted = #"202 {"taskUid":1,"indexUid":"movies"}"#
        let fixture = try Flows.fixture([
            (#"POST /indexes {"uid":"movies"}"#, accepted), ("GET /tasks/1", #"200 {"status":"succeeded"}"#),
            ("DELETE /indexes/movies", "200 {}"),
        ])
        let api = Flows.api([accepted, #"200 {"status":"\#(stage)"}"#, "200 {}"])
        try fixture.refresh(api, ResentWriteTests.allowAll)
        #expect(api.requests.count == sentCount)
    }

    @Test(arguments: [
        ("DELETE /notes?before=", false), ("DELETE /notes?since=", false), ("POST /archive?before=", true),
    ])
    func aTimeThatSelectsWhatAWriteHitsIsNotMoved(line: String, isSent: Bool) throws {
        let fixture = try CassetteFixture()
        try fixture.run(.record, Flows.api(["200 {}"]), options: { $0.clock = { Self.then } }) { client in
            try client.send("/notes?before=\(Self.then)")
            try client.send(line + "\(Self.then)")
        }
        let api = Flows.api(["200 {}"])
        try fixture.refresh(api) { options in
            try ResentWriteTests.allowAll(&options)
            options.clock = { Self.then + 86_400 }
        }
        #expect(api.lines == ["GET /notes?before=\(Self.then + 86_400)"] + (isSent ? [line + "\(Self.then)"] : []))
    }

    @Test func aReadThatFailsWithANewTimeIsUnverified() throws {
        let fixture = try CassetteFixture()
        try fixture.run(.record, Flows.api(["200 {}"]), options: { $0.clock = { Self.then } }) { client in
            try client.send("/a?ts=\(Self.then)&check=ab")
        }
        let result = try fixture.refresh(Flows.api(["400 {}"])) { $0.clock = { Self.then + 86_400 } }
        #expect(result.entries.map(\.verdict) == [.unverified] && !result.wasRewritten)
    }

    @Test func aWriteThatFailsWithANewValueIsUnverified() throws {
        let fixture = try Flows.fixture(
            [(#"POST /notes {"project":"\#(ResentWriteTests.uuid)"}"#, "201 {}")],
            rules: rules([.ignore: "request.body ~ uuid"]))
        let result = try fixture.refresh(Flows.api(["422 {}"]), ResentWriteTests.allowAll)
        #expect(result.entries.map(\.verdict) == [.unverified] && !result.wasRewritten)
    }

    @Test func aReadThatFailsAfterItWasOvertakenIsUnverified() throws {
        let message = #"{"text":"hello"}"#
        let fixture = try Flows.fixture([("GET /next", "200 " + message), ("POST /say " + message, "200 {}")])
        let wasSaid = Locked(false)
        let api = FakeAPI { asked in
            if asked.method == "POST" {
                wasSaid.signal { $0 = true }
                return .json("{}")
            }
            return HTTPResponse(status: wasSaid.wait(milliseconds: 60_000) { $0 } ? 404 : 200)
        }
        let result = try fixture.refresh(api, ResentWriteTests.allowAll)
        #expect(result.entries.map(\.verdict) == [.unverified, .unchanged] && !result.wasRewritten)
    }

    @Test func aSlowReadOfWhatItNamedIsNotOvertaken() throws {
        let record = #"200 {"name":"report"}"#
        let fixture = try Flows.fixture([("GET /files/report", record), ("DELETE /files/report", "200 {}")])
        let wasDeleted = Locked(false)
        let api = FakeAPI { asked in
            if asked.method == "DELETE" {
                wasDeleted.signal { $0 = true }
                return .json("{}")
            }
            // This is longer than a long poll is given before the next write.
            return ResentWriteTests.response(wasDeleted.wait(milliseconds: 2200) { $0 } ? "404 {}" : record)
        }
        #expect(try fixture.refresh(api, ResentWriteTests.allowAll).count(.unchanged) == 2)
    }

    @Test(arguments: [("/home", "200 <h1>Welcome</h1>"), ("/users/1", #"200 {"name":"Ann"}"#)])
    func onePageForDifferingRecordingsIsAnOutage(path: String, recorded: String) throws {
        let fixture = try Flows.fixture([("GET " + path, recorded), ("GET /users/2", #"200 {"name":"Bob"}"#)])
        let report = try fixture.run(.check, Flows.api(["200 <h1>Back soon</h1>"])) { client in
            try client.send(path)
            try client.send("/users/2")
        }
        #expect(report.refreshes.map { $0.count(.unverified) } == [2])
    }

    @Test func aListNeverGetsOneIDTwice() throws {
        let (old, new) = (#"{"id":1,"t":"tea"}"#, #"{"id":2,"t":"tea"}"#)
        let fixture = try Flows.fixture([
            (#"POST /notes {"t":"tea"}"#, "201 " + old), ("GET /notes", "200 [\(old)]"), ("GET /notes/1", "200 " + old),
        ])
        let api = Flows.api(["201 " + new, "200 [\(old),\(new)]", "200 " + new])
        let result = try fixture.refresh(api, ResentWriteTests.allowAll)
        #expect(result.count(.unchanged) == 3 && !result.wasRewritten, "\(result.text)")
    }

    @Test(arguments: [
        ("DELETE /boxes/REDACTED_EMAIL", true), (#"POST /boxes/remove {"email":"REDACTED_EMAIL"}"#, true),
        ("DELETE /users/REDACTED_EMAIL", false),
    ])
    func aHiddenValueOfTheFlowsOwnCreateIsFollowed(later: String, isSent: Bool) throws {
        let fixture = try Flows.fixture([
            ("POST /boxes", #"201 {"id":1,"email":"REDACTED_EMAIL"}"#), (later, "200 {}"),
        ])
        let api = Flows.api([#"201 {"id":2,"email":"kq7box@acme-corp.io"}"#, "200 {}"])
        let result = try fixture.refresh(api, ResentWriteTests.allowAll)
        let sent = api.requests.dropFirst().map { $0.url.path.string + $0.text }
        #expect(sent.map { $0.includes("kq7box") } == (isSent ? [true] : []), "\(result.text)")
        #expect(!fixture.text.includes("kq7box") && !result.text.includes("kq7box"))
    }

    @Test func aHiddenValueFromAReadNamesItsRuleAndNoFlag() throws {
        let fixture = try Flows.fixture([
            ("GET /me", #"200 {"email":"REDACTED_EMAIL"}"#), ("DELETE /members/REDACTED_EMAIL", "200 {}"),
        ])
        let text = try fixture.refresh(Flows.api([#"200 {"email":"kq7box@acme-corp.io"}"#])).text
        #expect(text.includes("is hidden") && text.includes("'keep response.body.email'") && !text.includes("--resend"))
    }
}
