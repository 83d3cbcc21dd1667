import CassetteCore
import TestSupport
import Testing

/// What a client sees on the wire, while recording and on replay.
@Suite struct ExactAnswerTests {
    static let eventHead: Bytes = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n"
    let folder: Folder

    init() throws {
        folder = try Folder()
    }

    /// Runs a client against a recording proxy, and then against replay with the origin stopped.
    func recordAndReplay(_ origin: Origin, flags: [String] = [], client: (ListeningCommand) throws -> Void) throws {
        for arguments in [["record", "c.json", "--target", origin.url], ["replay", "c.json"] + flags] {
            let server = try ListeningCommand(folder.start(arguments))
            try client(server)
            let result = try server.stop()
            #expect(result.status == 0, "\(result.errors)")
            origin.stop()
        }
    }

    func open(_ line: String, on server: ListeningCommand, headers: Bytes = "", body: Bytes = "") throws
        -> RawConnection
    {
        let connection = try RawConnection(port: server.port)
        connection.write(
            Bytes(joining: [
                "\(line) HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: \(body.count)\r\n", headers, "\r\n", body,
            ]))
        return connection
    }

    @Test func theReasonPhraseAndHeaderBytesArrive() throws {
        let header = Bytes(joining: ["X-Name: caf", Bytes([0xE9]), "\r\n"])
        let origin = try Origin(raw: {
            $1.write(Bytes(joining: ["HTTP/1.1 400 Quota Spent\r\n", header, "Content-Length: 0\r\n\r\n"]))
        })
        try recordAndReplay(origin) { server in
            let head = try #require(open("GET /", on: server, headers: header).read(through: "\r\n\r\n"))
            #expect(head.hasPrefix("HTTP/1.1 400 Quota Spent\r\n"))
            #expect(head.find(header) != nil)
        }
        #expect(origin.requests.first?.headers.all.contains(where: \.isLatin1) == true)
        #expect(try folder.read("c.json").includes(#"{"latin1": "X-Name: café"}"#))
        try folder.cassette("export", "c.json", "c.har")
        try folder.cassette("import", "c.har", "again.json")
        #expect(try folder.read("again.json") == folder.read("c.json"))
    }

    @Test func aGzipObjectKeepsItsBytesForAClientThatAsksForIdentity() throws {
        let object = try Child.run(["gzip", "-nc", folder.write("a", "[1]")]).bytes
        let origin = try Origin { _ in
            HTTPResponse(status: 200, headers: ["Content-Encoding": "gzip"], body: Body(object))
        }
        try recordAndReplay(origin) { server throws in
            #expect(
                try open("GET /a.gz", on: server, headers: "Accept-Encoding: identity\r\n").readMessage()?.body
                    == object)
        }
    }

    @Test func anOpenStreamStaysOpenAndACancelledRequestUnanswered() throws {
        let origin = try Origin(raw: { request, connection in
            if request.url.path == "/done" { return connection.write(HTTPResponse.json("{}").wire()) }
            if request.url.path == "/events" { connection.write(Bytes(joining: [Self.eventHead, "data: 1\n\n"])) }
            _ = connection.readToEnd()
            return false
        })
        var isRecording = true
        try recordAndReplay(origin) { server in
            let stream = try open("GET /events", on: server)
            let search = try open("GET /search", on: server)
            #expect(stream.read(through: "data: 1\n\n\r\n") != nil)
            if isRecording { #expect(origin.waitForRequests(2)) }
            #expect(try server.get("/done") == "{}")
            for connection in [stream, search] {
                var entry = pollfd(fd: connection.descriptor, events: Int16(POLLIN), revents: 0)
                #expect(poll(&entry, 1, 200) == 0)
                connection.hangUp()
            }
            isRecording = false
        }
        #expect(try Set(folder.outcomes()) == ["GET /events 200", "GET /search cancelled", "GET /done 200"])
    }

    @Test func anEventWaitsForItsRequestAndEchoesItsID() throws {
        let posted = Locked<Bytes?>(nil)
        let origin = try Origin(raw: { request, connection in
            guard request.method == "GET" else {
                posted.signal { $0 = JSONValue(container: request.body.bytes)?["id"]?.raw }
                return connection.write(HTTPResponse(status: 202).wire())
            }
            connection.write(Bytes(joining: [Self.eventHead, "data: ready\n\n"]))
            posted.wait(milliseconds: 120_000) { $0 != nil }
            connection.write("data: {\"jsonrpc\":\"2.0\",\"id\":\(posted.withLock { $0 } ?? ""),\"result\":7}\n\n")
            return false
        })
        var id = 0
        try recordAndReplay(origin) { server in
            id += 1
            let stream = try open("GET /sse", on: server)
            #expect(stream.read(through: "ready\n\n") != nil)
            #expect(
                try open("POST /messages", on: server, body: #"{"jsonrpc":"2.0","id":\#(id),"method":"sum"}"#)
                    .readMessage() != nil)
            #expect(stream.read(through: "0\r\n\r\n")?.find("\"id\":\(id),") != nil)
        }
        #expect(try folder.read("c.json").includes(#""after": "POST /messages#sum""#))
    }

    @Test func aSlowBodyKeepsItsPieces() throws {
        let hasFirstPiece = Locked(false)
        let origin = try Origin(raw: { _, connection in
            connection.write("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 5\r\n\r\n[1")
            hasFirstPiece.wait(milliseconds: 120_000) { $0 }
            sleep(milliseconds: 1500)
            return connection.write(",2]")
        })
        try recordAndReplay(origin, flags: ["--timing"]) { server in
            let connection = try open("GET /a", on: server)
            // While recording, a link may still come, so the body is sent in chunks.
            #expect(connection.read(through: "\r\n[1") != nil)
            hasFirstPiece.signal { $0 = true }
            #expect(connection.read(through: "]")?.hasSuffix(",2]") == true)
        }
        let stored = try #require(CassetteFile.load(folder["c.json"]).cassette.interactions.first)
        #expect(stored.pace.map(\.byteCount) == [2, 3])
        #expect(try folder.read("c.json").includes(#""json": ["#))
    }

    @Test func aClientCertificateIsShownAndAKeyThatDoesNotFitIsRefused() throws {
        for name in ["a", "b"] {
            let words =
                "req -x509 -newkey rsa:2048 -nodes -subj /CN=t -addext subjectAltName=IP:127.0.0.1 -keyout \(name).key -out \(name).pem"
            try #require(
                Child.run(["openssl"] + words.split(separator: " ").map(String.init), in: folder.path).status == 0)
        }
        let words =
            "s_server -accept 127.0.0.1:0 -www -cert a.pem -key a.key -Verify 1 -verify_return_error -CAfile a.pem"
        let server = try Child(["openssl"] + words.split(separator: " ").map(String.init), in: folder.path)
        _ = try server.waitFor("ACCEPT 127")
        let address = try #require(server.waitFor("\n").split(separator: "ACCEPT ").last?.split(separator: "\n").first)
        func record(_ flags: String...) throws -> Child.Result {
            try folder.start(["record", "c.json", "https://\(address)/", "--cacert", "a.pem"] + flags).wait()
        }
        #expect(try record().errors.includes("give one with --cert and --key"))
        let unfit = try record("--cert", "a.pem", "--key", "b.key")
        #expect(unfit.status == 2)
        #expect(unfit.errors.includes("the key in b.key does not belong to the certificate in a.pem"))
        #expect(try record("--cert", "a.pem", "--key", "a.key").output.hasPrefix("200 "))
    }
}
