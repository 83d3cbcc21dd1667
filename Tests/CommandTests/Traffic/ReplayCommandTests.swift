import CassetteCore
import TestSupport
import Testing

@Suite struct ReplayCommandTests {
    let folder: Folder
    let origin: Origin

    init() throws {
        folder = try Folder()
        origin = try Origin { _ in .json(#"["live"]"#) }
        try folder.writeEchoes([origin.url + "/a", origin.url + "/b"])
    }

    private func replay(_ options: String..., running script: String) throws -> Child.Result {
        try folder.start(["replay", "c.json"] + options + ["--", "sh", "-c", script]).wait()
    }

    @Test(arguments: [
        ("curl -s $CASSETTE_URL/a", 0), ("curl -s $CASSETTE_URL/c", 1), ("curl -s $CASSETTE_URL/c; exit 9", 9),
        ("kill -TERM $$", 143),
    ])
    func theCommandsStatusWinsAndThenAMiss(script: String, status: Int32) throws {
        let result = try replay(running: script)
        #expect(result.status == status, "\(result.errors)")
        #expect(result.errors.includes("1 miss") == script.includes("/c"), "\(result.errors)")
        #expect(origin.connectionCount == 0)
    }

    @Test func strictAlsoFailsOnWhatWasNeverPlayed() throws {
        let result = try replay("--strict", running: "curl -s $CASSETTE_URL/a")
        #expect(result.status == 1)
        #expect(result.errors.includes("1 interaction was never played"))
        #expect(result.errors.includes("GET \(origin.url)/b"))
    }

    @Test func theUsersOwnProxyVariablesCannotLeadPastReplay() throws {
        let variables = ["no_proxy": "*", "NO_PROXY": "*", "all_proxy": origin.url, "http_proxy": origin.url]
        let result = try folder.cassette(
            "replay", "c.json", "--", "curl", "-s", origin.url + "/a", environment: variables)
        #expect(result.output == #"["/a"]"#)
        #expect(origin.connectionCount == 0)
    }

    @Test(arguments: [SIGINT, SIGTERM, SIGHUP, SIGUSR1]) func signalsReachTheCommand(signal: Int32) throws {
        let script = "trap 'exit 42' \(signal); echo ready; while :; do sleep 0.1; done"
        let child = try folder.start(["replay", "c.json", "--", "sh", "-c", script])
        try child.waitFor("ready")
        child.send(signal)
        #expect(try child.wait().status == 42)
    }

    @Test func timingKeepsTheRecordedPace() throws {
        let response = #"{"status": 200, "chunks": [{"text": "1\n"}, {"ms": 300, "text": "2\n"}]}"#
        try folder.write(
            "c.json",
            #"{"cassette": 1, "interactions": [{"request": {"method": "GET", "url": "http://a.test/"}, "response": \#(response), "ms": 200}]}"#
        )
        let lines = try replay("--timing", running: "curl -s -w '%{time_total}' $CASSETTE_URL").output.split(
            separator: "\n")
        #expect(lines.dropLast() == ["1", "2"])
        #expect(lines.last.flatMap { Double($0) } ?? 0 >= 0.49)
    }

    @Test func refreshCheckPlaysTheRecordingAndReportsDrift() throws {
        let before = try folder.read("c.json")
        let values = try replay("--refresh=check", running: "curl -s \(origin.url)/a")
        #expect(values.status == 0, "\(values.errors)")
        #expect(values.output == #"["/a"]"#, "\(values.errors)")
        #expect(origin.requests.count == 1, "\(values.errors)")
        #expect(try folder.read("c.json") == before)

        try folder.write("c.json", Bytes(before.replacing("\"/a\"", with: "5")))
        let breaking = try replay("--refresh=check", running: "curl -s \(origin.url)/a")
        #expect(breaking.status == 1, "\(breaking.errors)")
        #expect(breaking.errors.includes("breaking"), "\(breaking.errors)")
        origin.stop()
        #expect(try replay("--refresh=check", running: "curl -s \(origin.url)/a").status == 3)
    }

    @Test func refreshGivesLiveAnswersAndUpdatesOnlyAfterSuccess() throws {
        #expect(try replay("--refresh", running: "curl -s \(origin.url)/a; exit 1").output == #"["live"]"#)
        #expect(try !folder.read("c.json").includes("live"))
        #expect(try replay("--refresh", running: "curl -s \(origin.url)/a").status == 0)
        #expect(try folder.read("c.json").includes("live"))
        #expect(try replay("--refresh", running: "curl -si \(origin.url)/c").output.includes("Cassette-Miss: 1"))
    }

    @Test func aFolderIsServedWholeUntilRemoteControlSwitches() throws {
        try folder.writeEchoes(["https://a.test/one"], to: "cassettes/one.json")
        try folder.writeEchoes(["https://b.test/two"], to: "cassettes/two.json")
        let server = try ListeningCommand("replay", "--strict", in: folder)
        #expect(try server.get("/one") == #"["/one"]"#)
        try Child.run(["curl", "-s", server.url + "/_cassette/cassette", "-d", #"{"name": "two"}"#])
        #expect(try server.get("/two") == #"["/two"]"#)
        try server.get("/one")
        try Child.run(["curl", "-s", server.url + "/_cassette/cassette", "-d", #"{"name": "one"}"#])
        try server.get("/one")
        let result = try server.stop()
        #expect(result.status == 1, "\(result.errors)")
        #expect(result.errors.includes("1 miss"), "\(result.errors)")
        #expect(!result.errors.includes("never played"), "\(result.errors)")
    }

    @Test func theCommandIsGivenTheToken() throws {
        let script = """
            curl -s -o /dev/null -w '%{http_code} ' $CASSETTE_URL/_cassette/health
            curl -s -o /dev/null -w '%{http_code} ' -H "Authorization: Bearer $CASSETTE_TOKEN" $CASSETTE_URL/_cassette/health
            curl -s -o /dev/null -w '%{http_code}' http://unrecorded.test/
            """
        #expect(try replay("--token", "s3same/+@", running: script).output == "401 200 501")
    }

    @Test(.enabled(if: (try? Disk.read("/proc/net/if_inet6").find(" lo\n")) != nil))
    func ipv6WorksOnBothSides() throws {
        let server = try ListeningCommand("replay", "c.json", "--host", "::1", in: folder)
        #expect(server.url == "http://[::1]:\(server.port)")
        let result = try folder.cassette("record", "six.json", "--", "curl", "-gs", server.url + "/a")
        #expect(result.output == #"["/a"]"#)
        #expect(try folder.read("six.json").includes(server.url + "/a"))
    }
}
