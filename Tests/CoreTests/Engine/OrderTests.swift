import CassetteCore
import CassetteEngine
import CassetteLive
import TestSupport
import Testing

/// Which of several recordings answers.
@Suite struct OrderTests {
    func notes(write: String, body: Bytes = "") throws -> Client {
        try CassetteFixture([
            exchange("GET /notes/7", gives: .json("1")), exchange(write, jsonType, body, gives: .json("{}")),
            exchange("GET /notes/7", gives: .json("2")), exchange("GET /notes/7", gives: .json("3")),
        ]).client()
    }

    @Test(
        arguments: [
            ("PUT /notes/7", "", "1"), ("POST /notes", "", "1"), ("POST /notes/7/likes", "", "1"),
            ("POST /archive", #"{"note_id":7}"#, "1"), ("POST /metrics", #"{"count":7}"#, "2"),
            ("PUT /notes/8", "", "2"),
        ] as [(String, Bytes, String)])
    func aChangedAnswerWaitsForItsWrite(write: String, body: Bytes, secondAnswer: String) throws {
        let client = try notes(write: write, body: body)
        #expect(try [client.send("/notes/7").text, client.send("/notes/7").text] == ["1", secondAnswer])
        try client.send(write, jsonType, body)
        #expect(try client.send("/notes/7").text == (secondAnswer == "1" ? "2" : "3"))
    }

    @Test func aClientThatKeepsPollingMissesWithTheNameOfTheWrite() throws {
        let client = try notes(write: "PUT /notes/7")
        let failure = (0..<40).lazy.map { _ in client.failure("/notes/7") }.first { $0 != "answered" }
        #expect(
            failure?.includes("recorded after PUT https://api.example.com/notes/7, which the client has not sent")
                == true)
    }

    @Test func aStubbedWriteCounts() throws {
        let client = try notes(write: "PUT /notes/7")
        client.engine.stubs.add(Stub { request, _ in request.method == "PUT" ? .reply(Reply(.json("{}"))) : nil })
        try client.send("/notes/7")
        try client.send("PUT /notes/7")
        #expect(try client.send("/notes/7").text == "2")
    }

    @Test func inAFolderTheBestCassetteAnswers() throws {
        let fixtures = try [
            CassetteFixture([exchange("GET /cart", gives: .json("0"))]),
            CassetteFixture([exchange("POST /cart", gives: .json("{}")), exchange("GET /cart", gives: .json("1"))]),
            CassetteFixture([exchange("GET /cart", ["X-Shop": "b"], gives: .json("2"))]),
        ]
        let client = Client(try Engine(paths: fixtures.map(\.path), options: RunOptions()))
        #expect(try client.send("/cart", ["X-Shop": "b"]).text == "2")
        try client.send("POST /cart")
        #expect(try [client.send("/cart").text, client.send("/cart").text] == ["1", "0"])
    }

    @Test func twoLocalServicesAreToldApartByTheirPorts() throws {
        let client = try CassetteFixture([
            exchange("http://localhost:1/users", gives: .json("1")),
            exchange("http://localhost:2/bills", gives: .json("2")),
        ]).client()
        #expect(client.failure("http://localhost:2/users").includes("recorded for the service on port 1"))
        #expect(try client.send("http://localhost:3/users").text == "1")
    }

    @Test func aHashTellsWhichOfTwoHiddenValuesIsAskedFor() throws {
        let keys = ["Zq7f3a9c1e5b7d2f4a6c8e0b1", "Zq7b8d0f2a4c6e1b3d5f7a9c2"]
        let fixture = try CassetteFixture()
        let api = FakeAPI { .json($0.headers["X-Api-Key"] == keys[0] ? "1" : "2") }
        try fixture.run(.record, api) { client in for key in keys { try client.send("/me", ["X-Api-Key": key]) } }
        #expect(!keys.contains(where: fixture.text.includes))
        for (sent, answers) in [(keys.reversed(), ["2", "1"]), (["a", "b", "a"], ["1", "2", "1"])] {
            let client = try fixture.client()
            #expect(try sent.map { try client.send("/me", ["X-Api-Key": $0]).text } == answers)
        }
        let client = try fixture.client()
        try client.send("/me", ["X-Api-Key": "dummy"])
        #expect(client.failure("/me", ["X-Api-Key": "dummy"]).includes("give them two"))
    }

    @Test func recordingWhatIsMissingGivesAnotherUsersKeyAnotherPlaceholder() throws {
        let fixture = try CassetteFixture()
        let api = FakeAPI { _ in .json("{}") }
        func flow(_ users: [String]) -> (Client) throws -> Void {
            { client in for user in users { try client.send("/" + user, ["X-Api-Key": "key-of-\(user)-123"]) } }
        }
        try fixture.run(.record, api, flow: flow(["ann"]))
        try fixture.run(.recordMissing, api, flow: flow(["ann", "bob"]))
        #expect(try fixture.run(.replay, flow: flow(["ann", "bob"])).missCount == 0)
    }

    @Test func aClientThatPollsLessGetsTheLaterAnswerAfterItsWrite() throws {
        let client = try CassetteFixture([
            exchange("/n", gives: .json("0")), exchange("/n", gives: .json("0")),
            exchange("PUT /n", gives: .json("{}")), exchange("/n", gives: .json("1")),
        ]).client()
        #expect(try ["/n", "PUT /n", "/n", "/n"].map { try client.send($0).text } == ["0", "{}", "1", "1"])
    }
}
