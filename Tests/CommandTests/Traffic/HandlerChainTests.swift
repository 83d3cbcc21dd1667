import CassetteCore
import TestSupport
import Testing

@Suite struct HandlerChainTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
    }

    func order(_ kind: String, _ json: String, on server: ListeningCommand) throws {
        try #require(Child.run(["curl", "-sf", server.url + "/_cassette/" + kind, "-d", json]).status == 0)
    }

    @Test(arguments: [#"{"delayMs":1}"#, #"{"bytesPerSecond":100000}"#])
    func aFaultWrapsTheRestOfTheChain(fault: String) throws {
        let origin = try Origin.echoingPaths()
        try folder.writeEchoes([origin.url + "/a"])
        let server = try ListeningCommand(
            "replay", "c.json", "--refresh", "--pass-through", "GET /live", "--block", "GET /ads", in: folder)
        try order("stubs", #"{"match":"/stubbed","response":{"status":200,"text":"stub"}}"#, on: server)
        try order("faults", fault, on: server)
        #expect(try server.get("/stubbed") == "stub")
        #expect(try server.get("/live") == #"["/live"]"#)
        #expect(try server.get("/ads") == nil)
        #expect(try server.get("/a") == #"["/a"]"#)
        let result = try server.stop()
        #expect(result.status == 0, "\(result.errors)")
        #expect(result.errors.includes("1 unchanged"))
        #expect(origin.requests.map(\.url.path) == ["/live", "/a"])
    }

    @Test func refreshPassesEventsOnAndHoldsUpNoOtherRequest() throws {
        let fastRequests = Locked(0)
        let origin = try Origin(raw: { request, wire in
            guard request.url.path == "/events" else {
                fastRequests.signal { $0 += 1 }
                return wire.write(HTTPResponse.json("{}").wire())
            }
            wire.write("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\ndata: 1\n\n")
            fastRequests.wait(milliseconds: 120_000) { $0 > 0 }
            fastRequests.withLock { $0 = 0 }
            wire.write("data: 2\n\n")
            return false
        })
        for arguments in [["record", "c.json", "--target", origin.url], ["replay", "c.json", "--refresh"]] {
            let server = try ListeningCommand(folder.start(arguments))
            let stream = try RawConnection(port: server.port)
            stream.write("GET /events HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
            #expect(stream.read(through: "data: 1") != nil)
            #expect(try server.get("/fast") == "{}")
            #expect(stream.read(through: "data: 2\n\n\r\n0\r\n\r\n") != nil)
            #expect(try server.stop().status == 0)
        }
        #expect(origin.requests.count == 4)
    }

    @Test(arguments: [#"{"afterBytes":3}"#, #"{"delayMs":3600000}"#, #"{"bytesPerSecond":1}"#])
    func aFaultDoesNotChangeWhatIsRecorded(fault: String) throws {
        let events = HTTPResponse(
            status: 200, headers: ["Content-Type": "text/event-stream"], body: Body("data: 1\n\ndata: 2\n\n"))
        let origin = try Origin(raw: { _, wire in
            let text = events.wire()
            wire.write(text.slice(from: 0, to: text.count - 9))
            // The second event must come in a later read, when the fault has already acted on the first.
            sleep(milliseconds: 200)
            return wire.write(text.slice(from: text.count - 9))
        })
        let server = try ListeningCommand("record", "c.json", "--target", origin.url, in: folder)
        try order("faults", fault, on: server)
        let client = try RawConnection(port: server.port)
        client.write("GET /events HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
        #expect(origin.waitForRequests(1))
        #expect(try server.stop().status == 0)
        #expect(try CassetteFile.load(folder["c.json"]).cassette.interactions.map(\.response?.body) == [events.body])
    }

    @Test func aFaultDoesNotDelayAMiss() throws {
        try folder.writeEchoes(["https://api.example.com/a"])
        let server = try ListeningCommand("replay", "c.json", in: folder)
        try order("faults", #"{"delayMs":3600000}"#, on: server)
        #expect(try server.get("/b")?.hasPrefix("No recording answers") == true)
        #expect(try server.stop().status == 1)
    }

    @Test func resetDoesNotForgetARequestThatCouldNotBeRecorded() throws {
        let origin = try Origin.echoingPaths()
        let server = try ListeningCommand("record", "c.json", "--target", origin.url, "--max-body", "10", in: folder)
        try server.get("/a")
        try server.get("/longer-than-the-limit")
        try order("reset", "", on: server)
        #expect(try server.stop().status == 3)
        #expect(!Paths.exists(folder["c.json"]))
    }

    @Test(arguments: [#"{"delayMs":1}"#, #"{"afterBytes":3}"#])
    func headKeepsItsLengthUnderAFault(fault: String) throws {
        let request = HTTPRequest(method: "HEAD", url: try #require(HTTPURL("https://api.example.com/a")))
        let interaction = Interaction(
            request: request, response: HTTPResponse(status: 200, headers: ["Content-Length": "77"]))
        try CassetteFile.overwrite(folder["c.json"], with: Cassette(interactions: [interaction]))
        let server = try ListeningCommand("replay", "c.json", in: folder)
        try order("faults", fault, on: server)
        #expect(try Child.run(["curl", "-sI", server.url + "/a"]).output.includes("Content-Length: 77"))
        #expect(try server.stop().status == 0)
    }

    @Test func aSlowBodyArrivesInPiecesWhenItsURLsAreRewritten() throws {
        try folder.writeEchoes(["https://api.example.com/" + String(repeating: "a", count: 5000)])
        let server = try ListeningCommand("replay", "c.json", in: folder)
        try order("faults", #"{"bytesPerSecond":2}"#, on: server)
        let client = try RawConnection(port: server.port)
        client.write("GET /\(String(repeating: "a", count: 5000)) HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
        #expect(client.read(through: "[\"") != nil)
        #expect(try server.stop().status == 0)
    }

    @Test(arguments: ["passThrough", "block"], ["a.json", "z.json"])
    func oneCassettesRuleDoesNotTakeARequestThatAnotherAnswers(kind: String, name: String) throws {
        let origin = try Origin { _ in .json(#"["live"]"#) }
        try folder.writeEchoes([origin.url + "/recorded"], to: "cassettes/m.json")
        try folder.write("cassettes/" + name, cassetteText([], rules: #"{"\#(kind)": ["127.0.0.1"]}"#))
        let server = try ListeningCommand("replay", in: folder)
        #expect(try server.get("/recorded") == #"["/recorded"]"#)
        #expect(
            try Child.run(["curl", "-s", "-p", "-x", server.url, origin.url + "/recorded"]).output == #"["/recorded"]"#)
        #expect(origin.connectionCount == 0)
        #expect(try server.get("/other") == (kind == "block" ? nil : #"["live"]"#))
        #expect(try server.stop().status == 0)
    }
}
