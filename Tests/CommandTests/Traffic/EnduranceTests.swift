import CassetteCore
import TestSupport
import Testing

/// The counts here are a tenth of those that `scripts/fuzz` runs.
@Suite(.serialized) struct EnduranceTests {
    static let scale = min(SeededRandom.seeds(1).count, 10)
    let folder: Folder

    init() throws {
        folder = try Folder()
    }

    /// Sends a request on every connection before it reads any answer, and counts the wrong answers.
    private func round(_ openConnections: [RawConnection], path: (Int) -> String) -> Int {
        for (index, wire) in openConnections.enumerated() {
            wire.write("GET \(path(index)) HTTP/1.1\r\nHost: localhost\r\n\r\n")
        }
        return openConnections.indices.count { openConnections[$0].readMessage()?.body != "[\"\(path($0))\"]" }
    }

    /// Counts the child's threads and open descriptors, and its resident memory in KiB.
    private func usage(of child: Child) throws -> (handles: [Int], memory: Int) {
        let lines = try Disk.read("/proc/\(child.id)/status").string.split(separator: "\n")
        func number(_ name: String) throws -> Int {
            try #require(lines.first { $0.hasPrefix(name) }.flatMap { Int($0.filter(\.isNumber)) })
        }
        return (try [number("Threads:"), Paths.files(under: "/proc/\(child.id)/fd").count], try number("VmRSS:"))
    }

    private func eventually(_ isTrue: () throws -> Bool) rethrows -> Bool {
        let deadline = uptimeMilliseconds() + 60_000
        while try !isTrue() {
            guard uptimeMilliseconds() < deadline else { return false }
            usleep(20_000)
        }
        return true
    }

    @Test(.enabled(if: Paths.exists("/proc/self/status")))
    func manyConnectionsAndRequestsLeaveNothingBehind() throws {
        try folder.writeEchoes((0..<500).map { "http://a.test/\($0)" })
        let server = try ListeningCommand("replay", "c.json", in: folder)
        let idle = try usage(of: server.child)
        var openConnections = try (0..<100 * Self.scale).map { _ in try RawConnection(port: server.port) }
        var warm = idle
        for number in 0..<100 {
            #expect(round(openConnections) { "/\(($0 * 7 + number) % 500)" } == 0)
            if number == 30 { warm = try usage(of: server.child) }
        }
        let end = try usage(of: server.child)
        // The event loop has a thread and two descriptors until the connections have fallen silent.
        let expected = idle.handles.map { $0 + openConnections.count }
        #expect(try eventually { try usage(of: server.child).handles == expected })
        #expect(end.memory - warm.memory < 2048 + openConnections.count * 8, "from \(warm.memory) to \(end.memory) KiB")
        openConnections = []
        #expect(try eventually { try usage(of: server.child).handles == idle.handles })
        #expect(try server.stop().status == 0)
    }

    @Test func concurrentRequestsAreAllInTheFile() throws {
        let nginx = try Nginx(locations: #"location / { return 200 '["$uri"]'; }"#)
        let recorder = try ListeningCommand("record", "c.json", "--target", nginx.url, in: folder)
        let openConnections = try (0..<50 * Self.scale).map { _ in try RawConnection(port: recorder.port) }
        for number in 0..<10 { #expect(round(openConnections) { "/\(number)-\($0)" } == 0) }
        #expect(try recorder.stop().status == 0)
        let saved = try CassetteFile.load(folder["c.json"]).cassette.interactions
        #expect(Set(saved.map(\.request.url.path)).count == 500 * Self.scale)
        #expect(saved.allSatisfy { $0.response?.body.bytes == "[\"\($0.request.url.path)\"]" })
    }

    @Test(arguments: ["record", "refresh"]) func aKillLeavesTheOldCassetteOrTheNewOne(command: String) throws {
        let version = Locked(1)
        let padding = String(repeating: "x", count: 20_000)
        let origin = try Origin { _ in .json("[\(version.withLock { $0 }),\"\(padding)\"]") }
        let urls = (0..<8).map { "\(origin.url)/\($0)" }
        let record = ["record", "c.json", "--", "curl", "-fs"] + urls
        let arguments = command == "record" ? record : ["refresh", "c.json"]
        try folder.start(record).wait()
        let old = try folder.read("c.json")
        version.withLock { $0 = 2 }
        let start = uptimeMilliseconds()
        try folder.start(arguments).wait()
        let duration = uptimeMilliseconds() - start
        let new = try folder.read("c.json")
        try #require(old != new)

        for seed in 0..<10 * Self.scale {
            var random = SeededRandom(seed: seed)
            try folder.write("c.json", Bytes(old))
            let child = try folder.start(arguments)
            usleep(UInt32(random.int(0...duration * 1100)))
            child.send(SIGKILL)
            try child.wait()
            #expect(try [old, new].contains(folder.read("c.json")), "seed \(seed)")
            if folder.has("c.json.partial") { #expect(try !folder.outcomes(in: "c.json.partial").isEmpty) }
        }
    }

    @Test func aKilledRecorderLeavesARedactedPartialFile() throws {
        let origin = try Origin {
            .json($0.url.path == "/token" ? #"{"access_token":"tk_91aa77bc"}"# : #"["tk_91aa77bc"]"#)
        }
        let recorder = try ListeningCommand("record", "c.json", "--target", origin.url, in: folder)
        for (count, path) in ["/early", "/token", "/late"].enumerated() {
            try recorder.get(path)
            #expect(eventually { (try? folder.outcomes(in: "c.json.partial"))?.count == count + 1 })
        }
        try recorder.stop(SIGKILL)
        #expect(try folder.outcomes(in: "c.json.partial") == ["GET /early 200", "GET /token 200", "GET /late 200"])
        #expect(try !folder.read("c.json.partial").includes("tk_91aa77bc"))
        #expect(!folder.has("c.json"))
    }

    @Test(.enabled(if: Paths.exists("/proc/self/status")))
    func aCompressionBombAndAnOversizedUploadAreRefusedUnderAMemoryCap() throws {
        // The body is 4,096 gzip members of 1 MiB each.
        let member = try Child.run(["sh", "-c", "head -c 1048576 /dev/zero | gzip"]).bytes
        let bomb = HTTPResponse(
            status: 200, headers: ["Content-Encoding": "gzip"],
            body: Body(Bytes(joining: Array(repeating: member, count: 4096))))
        let origin = try Origin { $0.url.path == "/bomb" ? bomb : .json("[1]") }
        let capped = [
            "sh", "-c", "ulimit -d 500000 && exec \"$@\"", "sh", Child.cassette, "record", "c.json", "--target",
            origin.url,
        ]
        let recorder = try ListeningCommand(Child(capped, in: folder.path))
        let download = try Child.run(["curl", "-s", "-o", "/dev/null", recorder.url + "/bomb"])
        #expect(download.status == 18, "curl must see that the body is incomplete")
        let upload = try RawConnection(port: recorder.port)
        upload.write("POST /up HTTP/1.1\r\nHost: localhost\r\nContent-Length: 5000000000\r\n\r\n")
        #expect(upload.readMessage()?.line == "HTTP/1.1 413 Content Too Large")
        #expect(try recorder.get("/ok") == "[1]")
        let result = try recorder.stop()
        #expect(result.status == 3, "\(result.errors)")
        #expect(
            result.errors.includes(
                "/bomb: the body from 127.0.0.1:\(origin.port) is larger than the limit of 256 MiB"), "\(result.errors)"
        )
    }

    @Test func anOpenStreamIsInThePartialFile() throws {
        let isDone = Locked(false)
        defer { isDone.signal { $0 = true } }
        let origin = try Origin(raw: { _, wire in
            _ = wire.write("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: first\n\n")
            return !isDone.wait(milliseconds: 60_000) { $0 }
        })
        let recorder = try folder.start(["record", "c.json", origin.url + "/feed"])
        #expect(eventually { (try? folder.read("c.json.partial"))?.includes("data: first") == true })
        withExtendedLifetime(recorder) {}
    }
}
