import CassetteCore
import TestSupport
import Testing

/// Recording again, diff, refresh and learning, for WebSockets and trailers.
@Suite struct ConversationCommandTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
    }

    /// Runs a command, sends each message and reads one answer to it, and stops the command.
    @discardableResult
    func converse(_ arguments: String..., saying messages: [String]) throws -> (
        answers: [String?], result: Child.Result
    ) {
        let command = try ListeningCommand(folder.start(arguments))
        let peer = try WebSocketPeer(port: command.port)
        let answers = messages.map(peer.ask)
        peer.leave()
        return (answers, try command.stop())
    }

    @Test func recordingAgainWithOtherIDsChangesNoLine() throws {
        let origin = try Origin.webSocket { [$0.replacing(#""method":"add""#, with: #""result":3"#)] }
        func record(id: Int) throws -> String {
            let calls = [id, id + 1].map { #"{"jsonrpc":"2.0","id":\#($0),"method":"add"}"# }
            try converse("record", "c.json", "--target", origin.url.replacing("http", with: "ws"), saying: calls)
            return try folder.read("c.json")
        }
        #expect(try record(id: 1) == record(id: 2))
    }

    @Test func aChangedConversationIsRecordedAgainAndReplays() throws {
        let origin = try Origin.webSocket { [$0.uppercased()] }
        for words in [["a", "b"], ["a", "c", "d"], ["d"]] {
            try converse("record", "c.json", "--target", origin.url, saying: words)
            #expect(try converse("replay", "c.json", saying: words).answers == words.map { $0.uppercased() })
        }
    }

    @Test func secretsAreRedactedInBothDirectionsAndInAMiss() throws {
        let origin = try Origin.webSocket { [#"{"pin":"4711","seen":\#($0)}"#] }
        let login = #"{"token":"tk_3f9a1c77e2b04d58"}"#
        try converse("record", "c.json", "--target", origin.url, "--redact", "response.events[*].pin", saying: [login])
        #expect(try !folder.read("c.json").includes("tk_3f9a"))
        #expect(try !folder.read("c.json").includes("\"4711\""))
        #expect(try converse("replay", "c.json", saying: [#"{"token":"dummy"}"#]).result.status == 0)
        let wrong = try converse("replay", "c.json", saying: [#"{"token":"tk_3f9a1c77e2b04d58","x":1}"#]).result
        #expect(wrong.status == 1)
        #expect(!wrong.errors.includes("tk_3f9a"))
    }

    @Test(arguments: [
        (#""price": 10"#, #""price": 11"#, "response.events[1].price"),
        (#""qty": 2"#, #""qty": 3"#, "request.body.qty"),
    ])
    func diffShowsOneChangedFieldAsOneFinding(old: String, new: String, field: String) throws {
        let origin = try Origin.webSocket { [$0 == "hi" ? #"{"type":"hello"}"# : #"{"type":"quote","price":10}"#] }
        try converse("record", "c.json", "--target", origin.url, saying: ["hi", #"{"qty":2}"#])
        try folder.write("d.json", Bytes(folder.read("c.json").replacing(old, with: new)))
        let lines = try folder.cassette("diff", "c.json", "d.json").output.split(separator: "\n").filter {
            $0.contains("→")
        }
        #expect(lines.count == 1)
        #expect(lines.first?.contains(field) == true)
    }

    @Test func refreshNeedsResendAndGoesByTypeOfMessage() throws {
        let quote = Locked(#"{"type":"quote","price":10}"#)
        let origin = try Origin.webSocket { [$0 == "hi" ? #"{"type":"hello","price":1}"# : quote.withLock { $0 }] }
        try converse("record", "c.json", "--target", origin.url, saying: ["hi", "quote"])
        #expect(try folder.cassette("refresh", "c.json").output.includes("--resend 'GET /ws'"))
        #expect(origin.requests.count == 1)
        let recorded = try folder.read("c.json")
        #expect(try folder.cassette("refresh", "c.json", "--resend", "GET /ws").status == 0)
        #expect(try folder.read("c.json") == recorded)

        quote.withLock { $0 = #"{"type":"quote","price":12}"# }
        try folder.cassette("refresh", "c.json", "--resend", "GET /ws")
        #expect(try folder.read("c.json") == recorded.replacing(#""price": 10"#, with: #""price": 12"#))
        quote.withLock { $0 = #"{"type":"quote"}"# }
        let broken = try folder.cassette("refresh", "c.json", "--resend", "GET /ws")
        #expect(broken.status == 1)
        #expect(broken.output.includes("breaking"))
    }

    @Test func refreshSendsBackTheSessionThatTheLiveServerGave() throws {
        let count = Locked(41_000_000)
        let origin = try Origin.webSocket { text in
            count.withLock { count in
                if text == "hi" { count += 1 }
                return [text == "hi" ? #"{"room":"r\#(count)"}"# : #"{"joined":\#(text.includes("r\(count)"))}"#]
            }
        }
        try converse("record", "c.json", "--target", origin.url, saying: ["hi", #"{"room":"r41000001"}"#])
        #expect(try !folder.cassette("refresh", "c.json", "--resend", "GET /ws").output.includes("joined"))
        #expect(try converse("replay", "c.json", saying: ["hi"]).answers == [#"{"room":"r41000001"}"#])
    }

    @Test(arguments: [["--ignore", "response.events[*].room_id"], ["--keep-values"]], [true, false])
    func anIDThatTheClientSendsBackKeepsItsRecordedValue(flags: [String], isSameClient: Bool) throws {
        let count = Locked(41_000_000)
        let origin = try Origin.webSocket { text in
            count.withLock { count in
                count += 1
                return [text == "hi" ? #"{"room_id":"r\#(count)"}"# : "joined"]
            }
        }
        func join(_ arguments: [String], as name: String) throws -> String? {
            let command = try ListeningCommand(folder.start(arguments))
            let peer = try WebSocketPeer(port: command.port)
            let answer = peer.ask((peer.ask("hi") ?? "").replacing("}", with: #","name":"\#(name)"}"#))
            peer.leave()
            #expect(try command.stop().status == 0)
            return answer
        }
        let record = ["record", "c.json", "--target", origin.url] + flags
        _ = try join(record, as: "a")
        let first = try folder.read("c.json")
        let name = isSameClient ? "a" : "b"
        _ = try join(record, as: name)
        #expect(try (folder.read("c.json") == first) == isSameClient)
        #expect(try folder.read("c.json").ranges(of: "r41000001").count == 2)
        #expect(try join(["replay", "c.json"], as: name) == "joined")
    }

    @Test(arguments: [true, false]) func anIDFromAResponseHasTheSameValueInMessages(connectsFirst: Bool) throws {
        let count = Locked(41_000_000)
        let origin = try Origin(raw: { request, wire in
            guard request.url.path == "/room" else {
                let peer = WebSocketPeer(accepting: request, on: wire)
                peer.send(Bytes(peer.read() ?? ""))
                _ = peer.read()
                peer.close(1000)
                return false
            }
            let number = count.withLock { count in
                count += 1
                return count
            }
            return wire.write("HTTP/1.1 200 OK\r\nContent-Length: 23\r\n\r\n{\"room_id\":\"r\(number)\"}")
        })
        func run(_ arguments: String...) throws -> String {
            let command = try ListeningCommand(folder.start(arguments))
            let early = connectsFirst ? try WebSocketPeer(port: command.port) : nil
            let wire = try RawConnection(port: command.port)
            wire.write("GET /room HTTP/1.1\r\nHost: 127.0.0.1:\(command.port)\r\n\r\n")
            let room = try #require(wire.readMessage(hasBody: true)).body.string
            let peer = try early ?? WebSocketPeer(port: command.port)
            #expect(peer.ask(room) == room)
            peer.leave()
            #expect(try command.stop().status == 0)
            return try folder.read("c.json")
        }
        let first = try run("record", "c.json", "--target", origin.url, "--ignore", "response.body.room_id")
        let second = try run("record", "c.json", "--target", origin.url)
        // The file does not say whether a message came before a later response, so both then take the live id.
        #expect(second.ranges(of: connectsFirst ? "r41000002" : "r41000001").count == 3)
        #expect(connectsFirst || second == first)
        _ = try run("replay", "c.json")
    }

    @Test(arguments: [1013, 4401]) func aCloseForAnOutageKeepsTheRecording(code: Int) throws {
        let isDown = Locked(false)
        let origin = try Origin(raw: { request, wire in
            let peer = WebSocketPeer(accepting: request, on: wire)
            _ = peer.read()
            if isDown.withLock({ $0 }) {
                peer.close(code)
                _ = peer.read()
            } else {
                peer.send("ok")
                _ = peer.read()
                peer.close(1000)
            }
            return false
        })
        try converse("record", "c.json", "--target", origin.url, saying: ["a"])
        let recorded = try folder.read("c.json")
        isDown.withLock { $0 = true }
        let refreshed = try folder.cassette("refresh", "c.json", "--resend", "GET /ws").output
        #expect(refreshed.includes("1 unverified") && refreshed.includes("a close with code \(code)"))
        let again = try converse("record", "c.json", "--target", origin.url, saying: ["a"]).result
        #expect(again.errors.includes("a close with code \(code)"))
        #expect(try folder.read("c.json") == recorded)
    }

    @Test func aCallThatIsAnsweredOnlyAfterTheNextIsBreaking() throws {
        let isLate = Locked(false)
        let origin = try Origin.webSocket { text in
            isLate.withLock { $0 } ? ["a": ["A"], "c": ["B", "C"]][text] ?? [] : [text.uppercased()]
        }
        try converse("record", "c.json", "--target", origin.url, saying: ["a", "b", "c"])
        isLate.withLock { $0 = true }
        let result = try folder.cassette("refresh", "c.json", "--resend", "GET /ws", "--check")
        #expect(result.status == 1)
        #expect(result.output.includes("removed, was the answer to message 2"))
    }

    @Test func generatedValuesInMessagesAreLearned() throws {
        let origin = try Origin.webSocket { [$0] }
        let ids = ["0b9c6f1e-7a52-4c3d-9e18-2f6a4d8b7c10", "5e2d8a47-1c9b-4f60-8a35-7d1e0c6b9f42"].map {
            #"{"event":"\#($0)"}"#
        }
        try converse("record", "c.json", "--target", origin.url, saying: [ids[0]])
        #expect(
            try converse("replay", "c.json", saying: [ids[1]]).result.errors.includes(
                "--ignore 'request.body.event ~ uuid'"))
        #expect(try converse("replay", "c.json", "--learn", saying: [ids[1]]).result.status == 0)
        #expect(try converse("replay", "c.json", saying: [ids[1]]).answers == [ids[1]])
    }

    @Test func aChangedTrailerIsDrift() throws {
        let outcome = Locked("done")
        let origin = try Origin(raw: { request, wire in
            let trailer = request.headers["TE"] == "trailers" ? "X-Outcome: \(outcome.withLock { $0 })\r\n" : ""
            return wire.write("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\(trailer)\r\n")
        })
        try folder.cassette("record", "c.json", origin.url + "/a", "-H", "TE: trailers")
        outcome.withLock { $0 = "failed" }
        #expect(try folder.cassette("refresh", "c.json").output.includes("done → failed"))
        #expect(try folder.read("c.json").includes("X-Outcome: failed"))
    }

    @Test(arguments: [
        (#"{"from": "me"}"#, "\"from\" must be"), (#"{"from": "client", "type": "head"}"#, "\"type\" must be one of"),
        (#"{"from": "client", "code": 1000}"#, "only a close has"), (#"{"from": "client"}"#, "belong to a WebSocket"),
    ])
    func aWrongMessageInAFileIsNamed(message: String, error: String) throws {
        let start = #""request": {"method": "GET", "url": "http://a.test/"}, "response": {"status": 200}"#
        try folder.write("c.json", Bytes(#"{"interactions": [{\#(start), "messages": [\#(message)]}]}"#))
        #expect(try folder.cassette("show", "c.json").errors.includes(error))
    }
}
