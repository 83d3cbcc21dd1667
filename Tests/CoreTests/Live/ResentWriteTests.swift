import CassetteCore
import CassetteDrift
import CassetteEngine
import TestSupport
import Testing

/// Where a resent write goes, for each origin that its id may have.
@Suite struct ResentWriteTests {
    /// Earlier exchanges, a write that follows them, and what the API must get for that write.
    struct Flow: CustomTestStringConvertible {
        /// A request is a line and then any body. An answer is a status, and then a body or a `Location`.
        let steps: [(request: String, recorded: String, live: String)]
        let write: String
        /// It is nil if the write must be skipped.
        let sent: String?

        init(_ steps: (String, String, String)..., write: String, sent: String?) {
            self.steps = steps
            self.write = write
            self.sent = sent
        }

        var testDescription: String { steps.map { "\($0.request) → \($0.live), " }.joined() + write }
    }

    static let create = ("POST /users", #"201 {"id":7}"#, #"201 {"id":41}"#)
    static let uuid = "3f2b8c1e-5d4a-4b6f-9a7c-0e1d2c3b4a59"
    static let otherUUID = "9c8d7e6f-1a2b-4c3d-8e9f-5a6b7c8d9e0f"

    static func ids(_ line: String, _ template: String, _ recorded: String = "7", _ live: String = "41")
        -> (String, String, String)
    {
        (line, template.replacing("@", with: recorded), template.replacing("@", with: live))
    }

    static let madeByAWrite: [Flow] = [
        Flow(
            ids("POST /users", #"201 {"id":@,"url":"/users/@/","tag":"U-00000@"}"#),
            write: #"PUT /users/7/ {"id":7,"url":"/users/7/","tag":"U-000007"}"#,
            sent: #"PUT /users/41/ {"id":41,"url":"/users/41/","tag":"U-0000041"}"#),
        Flow(
            ids("POST /versions", #"201 {"id":@}"#), write: #"POST /deploy {"version":7}"#,
            sent: #"POST /deploy {"version":41}"#),
        Flow((#"POST /repos {"name":"hi"}"#, "201 {}", "201 {}"), write: "DELETE /repos/hi", sent: "DELETE /repos/hi"),
        Flow(create, write: "DELETE /users/7.json", sent: "DELETE /users/41.json"),
        Flow(create, write: "DELETE /users(7)", sent: "DELETE /users(41)"),
        Flow(create, write: "POST /users/7:archive", sent: "POST /users/41:archive"),
        Flow(create, write: "DELETE /users?ids=3,7", sent: "DELETE /users?ids=3,41"),
        Flow(create, write: "DELETE /users?id=eq.7", sent: "DELETE /users?id=eq.41"),
        Flow(create, write: #"POST /users/delete {"ids":[7]}"#, sent: #"POST /users/delete {"ids":[41]}"#),
        Flow(create, write: #"POST /bans {"user":"/users/7"}"#, sent: #"POST /bans {"user":"/users/41"}"#),
        Flow(create, write: #"POST /bans {"user":7,"days":7}"#, sent: #"POST /bans {"user":41,"days":7}"#),
        Flow(create, write: #"PUT /users/7 {"hue":7,"t":"No 7"}"#, sent: #"PUT /users/41 {"hue":7,"t":"No 7"}"#),
        Flow(
            create, ids("GET /users", #"200 [{"id":@}]"#, "7", "40"), write: "DELETE /users/7", sent: "DELETE /users/41"
        ),
        Flow(
            create, ids("POST /orders", #"201 {"id":@}"#, "7", "9"), write: "PUT /users/7/orders/7",
            sent: "PUT /users/41/orders/9"),
        Flow(ids("POST /users", "303 /users/@"), write: "DELETE /users/7", sent: "DELETE /users/41"),
        Flow(ids("POST /user", #"200 {"id":@}"#), write: "DELETE /user/7", sent: "DELETE /user/41"),
        Flow(ids("POST /users", #"201 {"name":"users/@"}"#), write: "DELETE /users/7", sent: "DELETE /users/41"),
        Flow(ids("POST /users", "201 @"), write: "DELETE /users/7", sent: "DELETE /users/41"),
        Flow(ids("POST /issues", #"201 {"id":900,"number":@}"#), write: "PUT /issues/7", sent: "PUT /issues/41"),
        Flow(ids(#"POST /users {"age":7}"#, #"201 {"id":@,"age":7}"#), write: "PUT /users/7", sent: "PUT /users/41"),
        Flow(
            ids(#"POST /posts {"slug":"hi"}"#, #"201 {"slug":"@"}"#, "hi", "hi-2"), write: "DELETE /posts/hi",
            sent: "DELETE /posts/hi-2"),
        Flow(
            ids(#"POST /users {"n":"a"}"#, #"200 {"id":"@","n":"a"}"#, uuid, otherUUID), write: "POST /ban?who=\(uuid)",
            sent: "POST /ban?who=\(otherUUID)"),
        Flow(
            (
                #"POST /users {"name":"a"}"#, #"201 [{"id":7,"name":"a"}]"#,
                #"201 [{"id":7,"name":"b"},{"id":8,"name":"a"}]"#
            ),
            write: "DELETE /users/7", sent: "DELETE /users/8"),
        Flow(
            ids(#"POST /gql {"query":"mutation{createUser{id}}"}"#, #"200 {"data":{"createUser":{"id":@}}}"#),
            write: #"POST /gql {"query":"mutation{deleteUser(id:7)}"}"#,
            sent: #"POST /gql {"query":"mutation{deleteUser(id:41)}"}"#),
    ]

    static let notMadeInThisRun: [Flow] = [
        #"409 {"id":7}"#, #"200 {"id":7}"#, "201 {}", #"500 {"id":7}"#,
    ].map { answer in
        Flow((create.0, create.1, answer), ids("GET /users", #"200 [{"id":7}]"#), write: "DELETE /users/7", sent: nil)
    }

    static let takenByAStranger: [Flow] = [
        Flow((#"POST /repos {"name":"hi"}"#, "201 {}", "409 {}"), write: "DELETE /repos/hi", sent: nil),
        Flow(
            ids("GET /oldest", #"200 {"token":"@"}"#, "REDACTED_TOKEN", uuid), write: "DELETE /keys/REDACTED_TOKEN",
            sent: nil),
    ]

    static let shownByARead: [Flow] = [
        Flow(
            ("GET /users", #"200 [{"id":7}]"#, #"200 [{"id":3},{"id":7}]"#), write: "DELETE /users/7",
            sent: "DELETE /users/7"),
        Flow(ids("GET /users", #"200 [{"id":@}]"#), write: "DELETE /users/7", sent: nil),
        Flow(
            ids("GET /users", #"200 [{"id":@}]"#), ids("GET /users/7", #"200 {"id":7}"#), write: "PUT /users/7",
            sent: nil),
        Flow(ids("GET /users", #"200 [{"login":"@"}]"#, "ann", "bob"), write: "DELETE /users/ann", sent: nil),
        Flow(ids("GET /oldest", #"200 {"x":"@"}"#, uuid, otherUUID), write: "POST /ban?who=\(uuid)", sent: nil),
        Flow(ids("GET /page", #"200 <a href="/users/@">"#), write: "POST /users/7/delete", sent: nil),
        Flow(ids("POST /users/search", #"201 {"id":@}"#), write: "DELETE /users/7", sent: nil),
        Flow(ids("POST /users/search", #"200 {"id":7}"#), write: "DELETE /users/7", sent: "DELETE /users/7"),
        Flow(ids("POST /oldest", #"200 {"id":"@"}"#, uuid, otherUUID), write: "DELETE /users/\(uuid)", sent: nil),
        Flow(ids("POST /users", #"200 {"results":[{"id":@}]}"#), write: "DELETE /users/7", sent: nil),
        Flow(ids("POST /orders", #"201 {"id":1,"user":{"id":@}}"#), write: "DELETE /users/7", sent: nil),
        Flow(ids("POST /orders", #"201 {"id":1,"user_id":@}"#), write: "DELETE /users/7", sent: nil),
        Flow(
            ids("GET /keys", #"200 [{"token":"@"}]"#, "REDACTED_TOKEN", uuid), write: "DELETE /keys/REDACTED_TOKEN",
            sent: nil),
        Flow(
            (#"POST /users {"name":"a"}"#, "201 {}", "201 {}"),
            ids("GET /users", #"200 [{"id":7,"name":"@"}]"#, "a", "b"),
            write: "DELETE /users/7", sent: nil),
    ]

    static let unclear: [Flow] = [
        Flow(create, write: "DELETE /people/7", sent: nil), Flow(create, write: #"POST /ban {"who":7}"#, sent: nil),
        Flow(ids("POST /users", #"201 {"id":7}"#), write: "DELETE /people/7", sent: "DELETE /people/7"),
        Flow(ids("POST /teams/2/users", #"201 {"id":@}"#), write: "DELETE /teams/1/users/7", sent: nil),
        Flow(ids("POST /issues", #"201 {"id":@,"number":7}"#), write: "DELETE /issues/7", sent: nil),
    ]

    static let constants: [Flow] = [
        Flow(create, write: "DELETE /users/5", sent: "DELETE /users/5"),
        Flow(ids("GET /orders/7", #"200 {"id":7}"#), create, write: "PUT /orders/7", sent: "PUT /orders/7"),
        Flow(ids("GET /users", #"200 {"total":@}"#), write: "PUT /users/7", sent: "PUT /users/7"),
        Flow(
            ids("GET /users", #"200 [{"s":"@"}]"#, "on", "off"), write: #"POST /users {"s":"on"}"#,
            sent: #"POST /users {"s":"on"}"#),
    ]

    static let validators: [Flow] = ["csrf", "version", "_rev"].map { name in
        Flow(
            ids("GET /doc", #"200 {"\#(name)":"@"}"#, "1-abcdef01", "2-abcdef02"),
            write: #"PUT /doc {"\#(name)":"1-abcdef01"}"#, sent: #"PUT /doc {"\#(name)":"2-abcdef02"}"#)
    }

    /// Ids that look like a time or a credential.
    static let disguised: [Flow] = [
        ("ts", "1700000007.000100", "1700000041.000100"), ("at", "2024-03-01T10:07:00Z", "2024-03-01T10:41:00Z"),
        ("sid", "ca07f3b2c1d4", "ca41e9d8a7b6"), ("token", "REDACTED_TOKEN", "tok9f8e7d6c5b4a"),
    ].flatMap { (name: String, recorded: String, live: String) -> [Flow] in
        let record = #"{"\#(name)":"@"}"#
        let write = "POST /calls/cancel " + record.replacing("@", with: recorded)
        return [
            Flow(
                ids("POST /calls", "201 " + record, recorded, live),
                ids("GET /calls/oldest", "200 " + record, recorded, "1600000000.000100"), write: write,
                sent: write.replacing(recorded, with: live)),
            Flow(ids("GET /calls/oldest", "200 " + record, recorded, live), write: write, sent: nil),
        ]
    }

    static let credentials: [Flow] = [
        ("GET /form", "authenticity_token", "POST /notes"), ("GET /form", "_token", "POST /notes"),
        ("POST /login", "sid", "POST /notes"), ("POST /device", "device_code", "POST /oauth/token"),
    ].map { (source: String, name: String, write: String) -> Flow in
        Flow(
            ids(source, #"200 {"\#(name)":"@"}"#, "a1b2c3d4e5", "f6e5d4c3b2"),
            write: #"\#(write) {"\#(name)":"a1b2c3d4e5"}"#, sent: #"\#(write) {"\#(name)":"f6e5d4c3b2"}"#)
    }

    /// An answer and a write with an id that cannot be followed. The write is sent only if the id is the same again.
    static let unfollowed: [Flow] = [
        (#"{"id":@}"#, "DELETE /pages/OPS-7"), (#"{"id":@}"#, "DELETE /graph/page_7"),
        (#"{"id":@}"#, #"PUT /pages {"7":{"t":"a"}}"#), (#"{"id":@}"#, #"PUT /pages {"7":{}}"#),
        (#"{"id":@}"#, "POST /bulk?pages%5B7%5D=on"), (#"{"id":@}"#, #"POST /move {"page":7}"#),
        (#"{"id":@}"#, #"POST /run {"do":"drop page 7"}"#), (#"{"id":@}"#, #"POST /wiki/delete {"position":7}"#),
        (#"{"pages":{"@":{"t":"a"}}}"#, "DELETE /pages/7"), (#"{"position":@}"#, "DELETE /pages/7"),
        (#"{"message":"Created page @"}"#, "DELETE /pages/7"), (#"{"pageids":["@"]}"#, #"POST /rpc {"params":["7"]}"#),
        (#"{"rowid":@}"#, #"POST /statements {"sql":"DELETE FROM t WHERE rowid = 7"}"#),
    ].flatMap { (answer: String, write: String) -> [Flow] in
        [
            Flow(ids("POST /pages", "201 " + answer), write: write, sent: nil),
            Flow(("POST /pages", "201 " + answer.replacing("@", with: "7"), "409 {}"), write: write, sent: nil),
            Flow(ids("POST /pages", "201 " + answer, "7", "7"), write: write, sent: write),
        ]
    }

    /// Writes that hold a 1 or a 2 by chance, after a create whose id, time and duration all differ in this run.
    static let ordinary: [Flow] = [
        #"POST /api/1/orders {"sku":"tea","quantity":1}"#, #"PUT /settings {"limit":1}"#,
        #"POST /api/1/users {"status":1}"#, #"POST /v1/apps {"release":"1.2.1","host":"10.0.0.1"}"#,
        #"POST /events {"on":"2024-03-01","at":"2024-03-01T01:01:01Z"}"#, #"POST /tags {"weight":2,"color":2}"#,
        #"POST /rpc {"jsonrpc":"2.0","method":"ping","params":{"text":"ok"}}"#,
    ].map { write in
        Flow(
            (
                #"POST /api/1/users {"status":1}"#, #"201 {"id":1,"at":"2024-03-01T10:01:02Z","duration":2,"s":"ok"}"#,
                #"201 {"id":41,"at":"2025-04-05T11:12:13Z","duration":9,"s":"ok"}"#
            ), write: write, sent: write)
    }

    static let madeNothing: [Flow] = [
        (#"POST /jobs/status {"queue":"a"}"#, #"200 {"id":"@"}"#), ("POST /stats", #"200 {"job_id":"@"}"#),
        (#"POST /job/add {"step":"a"}"#, #"200 {"id":"@"}"#),
        (#"POST /jobs/add {"step":"a"}"#, #"200 {"id":"@","steps":["a"]}"#),
        (#"POST /jobs/search {"n":"a"}"#, #"201 {"id":"@","n":"a"}"#),
        (#"POST /jobs/details {"n":"a"}"#, #"201 {"id":"@","n":"a"}"#),
    ].map { (line: String, answer: String) -> Flow in
        Flow(ids(line, answer, uuid, otherUUID), write: "DELETE /jobs/\(uuid)", sent: nil)
    }

    static let createWithNoID = (#"POST /notes {"title":"a"}"#, "202 {}", "202 {}")
    static let nestedList = #"200 {"data":[{"id":"7","attributes":{"title":"@"}}]}"#

    static let foundInAList: [Flow] = [
        Flow(createWithNoID, ids("GET /notes", nestedList, "a", "b"), write: "DELETE /notes/7", sent: nil),
        Flow(
            createWithNoID, ids("GET /notes", nestedList, "a", "a"), write: "DELETE /notes/7", sent: "DELETE /notes/7"),
        Flow(
            createWithNoID, ids("GET /notes", #"200 <a href="/notes/7">@</a>"#, "a", "b"), write: "DELETE /notes/7",
            sent: nil),
        Flow(createWithNoID, ids("GET /notes", nestedList, "a", "b"), write: "DELETE /notes/OPS-7", sent: nil),
        Flow(create, ids("GET /notes", #"200 [{"id":3}]"#), write: "DELETE /notes/3", sent: "DELETE /notes/3"),
    ]

    static let spelledAnotherWay: [Flow] = [
        Flow(
            ids("POST /users", #"201 {"id":"@"}"#, uuid, otherUUID), write: "DELETE /users/\(uuid.uppercased())",
            sent: "DELETE /users/\(otherUUID.uppercased())"),
        Flow(
            ids("POST /users", #"201 {"id":"@"}"#, uuid.uppercased(), otherUUID.uppercased()),
            write: "DELETE /users/\(uuid)", sent: "DELETE /users/\(otherUUID)"),
        Flow(
            ids(#"POST /filters {"n":"a"}"#, #"201 {"id":@,"n":"a"}"#), write: "DELETE /filters/7",
            sent: "DELETE /filters/41"),
        Flow(ids("POST /db", #"201 {"version":@}"#), write: "DELETE /db?version=7", sent: "DELETE /db?version=41"),
        Flow(
            ids(
                #"POST /gql {"query":"mutation{insert_notes_one{id}}"}"#, #"200 {"data":{"insert_notes_one":{"id":@}}}"#
            ),
            write: #"POST /gql {"query":"mutation{delete_notes_by_pk(id:7)}"}"#,
            sent: #"POST /gql {"query":"mutation{delete_notes_by_pk(id:41)}"}"#),
        Flow(
            ids("GET /users", #"200 [{"id":@}]"#, "2", "3"), create, write: #"PUT /users/7 {"status":2}"#,
            sent: #"PUT /users/41 {"status":2}"#),
    ]

    static let all: [[Flow]] = [
        madeByAWrite, notMadeInThisRun, takenByAStranger, shownByARead, unclear, constants, validators, disguised,
        credentials, unfollowed, ordinary, madeNothing, foundInAList, spelledAnotherWay,
    ]

    @Test(arguments: all.flatMap { $0 })
    func aWriteReachesOnlyItsOwnObject(flow: Flow) throws {
        let (api, result) = try refresh(flow)
        let last = api.requests.dropFirst(flow.steps.count).first
        #expect(last.map { "\($0.method) \($0.url.target) \($0.text)".trimmed } == flow.sent, "\(result.text)")
        #expect((result.entries.last?.verdict == .skipped) == (flow.sent == nil))
    }

    @Test func aSkippedWriteNamesWhereItsIDCameFrom() throws {
        #expect(
            try refresh(Self.shownByARead[1]).result.entries.last?.reason
                == "request.path[1] came from response.body[0].id of GET /users, which no longer gives the same id, "
                + "so it may change another object")
        #expect(
            try refresh(Self.notMadeInThisRun[0]).result.entries.last?.reason
                == "request.path[1] comes from POST /users, which is unverified")
        #expect(
            try refresh(Self.notMadeInThisRun[1]).result.entries.last?.reason
                == "request.path[1] comes from POST /users, which now answers 200, not 201")
        #expect(
            try refresh(Self.unfollowed[0]).result.entries.last?.reason
                == "request.path[1] may hold an id from response.body.id of POST /pages, which no longer gives the same "
                + "id, so it may change another object")
        #expect(
            try refresh(Self.foundInAList[2]).result.entries.last?.reason
                == "request.path[1] may be the id of what POST /notes made, and nothing in GET /notes shows whose it is "
                + "now, so it may change another object")
    }

    @Test func aReadAfterAListStillGoesToWhatTheWriteMade() throws {
        let flow = Flow(
            Self.create, Self.ids("GET /users", #"200 [{"id":@}]"#, "7", "40"), write: "GET /users/7", sent: nil)
        #expect(try refresh(flow).api.lines.last == "GET /users/41")
    }

    @Test(arguments: [Mode.check, .refresh]) func aClientCannotSendAnotherIDThatARuleIgnores(mode: Mode) throws {
        let fixture = try CassetteFixture(
            [
                Interaction(request: request("POST /users"), response: Self.response(Self.create.1)),
                Interaction(request: request("DELETE /users/7"), response: .json("{}")),
            ], rules: rules([.ignore: "request.path[1]"]))
        let api = FakeAPI(["POST /users": Self.response(Self.create.2)])
        try fixture.run(mode, api, options: Self.allowAll) { client in
            try client.send("POST /users")
            try client.send("DELETE /users/8")
        }
        #expect(api.lines == ["POST /users"])
    }

    func refresh(_ flow: Flow) throws -> (api: FakeAPI, result: Report.File) {
        let interactions = try (flow.steps + [(flow.write, "200 {}", "")]).map { step in
            let words = step.request.split(separator: " ", maxSplits: 2).map(String.init)
            let asked = try request("\(words[0]) \(words[1])", [:], Bytes(words.dropFirst(2).joined()))
            return Interaction(request: asked, response: Self.response(step.recorded))
        }
        let answers = Locked(flow.steps.map(\.live)[...])
        let api = FakeAPI { _ in Self.response(answers.withLock { $0.popFirst() } ?? "200 {}") }
        return (api, try CassetteFixture(interactions).refresh(api, Self.allowAll))
    }

    static func allowAll(_ options: inout RunOptions) throws {
        options.resend = try ["POST", "PUT", "DELETE"].map(RequestPattern.init(parsing:))
    }

    static func response(_ text: String) -> HTTPResponse {
        let status = Int(text.prefix(3)) ?? 0
        let rest = String(text.dropFirst(4))
        if rest.hasPrefix("/") { return HTTPResponse(status: status, headers: ["Location": rest]) }
        guard rest.hasPrefix("<") else { return .json(rest, status: status) }
        return HTTPResponse(status: status, headers: ["Content-Type": "text/html"], body: Body(Bytes(rest)))
    }
}
