import CassetteCore
import TestSupport
import Testing

/// Whether this system has user and network namespaces. Many containers forbid them.
private let canIsolate = (try? Child.run(["unshare", "--map-root-user", "--net", "true"]).status) == 0
/// This wrapper makes us a user with no privileges.
private let unprivileged = ["unshare", "--map-user=1234", "--map-group=1234"]

@Suite struct IsolationTests {
    let folder: Folder
    let origin: Origin

    init() throws {
        folder = try Folder()
        origin = try Origin.echoingPaths()
        try folder.writeEchoes([origin.url + "/a", "https://shop.test/b"])
    }

    private func replay(under wrapper: [String] = [], _ options: [String] = [], script: String) throws -> Child.Result {
        let command = [Child.cassette, "replay", "c.json"] + options + ["--", "sh", "-c", script]
        return try Child.run(wrapper + command, in: folder.path, environment: ["CASSETTE_HOME": folder[".home"]])
    }

    @Test(.enabled(if: canIsolate), arguments: [[], unprivileged])
    func theCommandReachesOurServerAndNothingElse(wrapper: [String]) throws {
        let script = """
            curl -s \(origin.url)/a https://shop.test/b
            curl -s --noproxy '*' "$CASSETTE_URL/a"
            curl -s --noproxy '*' \(origin.url)/direct
            echo " $? $(id -u)"
            """
        let user = wrapper.isEmpty ? getuid() : 1234

        let isolated = try replay(under: wrapper, script: script)
        #expect(isolated.output == #"["/a"]["/b"]["/a"] 7 \#(user)"# + "\n", "\(isolated.errors)")
        #expect(isolated.status == 0)
        #expect(origin.connectionCount == 0)

        #expect(isolated.errors == "")

        #expect(try replay(under: wrapper, ["--no-isolate"], script: script).output.includes(#"["/direct"] 0"#))
    }

    @Test(.enabled(if: canIsolate)) func passingThroughStillWorks() throws {
        let result = try replay(["--pass-through", "/live"], script: "curl -s \(origin.url)/live")
        #expect(result.output == #"["/live"]"#, "\(result.errors)")
    }

    @Test(.enabled(if: canIsolate)) func theCommandGetsTheSameSignalsAndDescriptorsAsWithout() throws {
        let script = "grep -E '^Sig(Blk|Ign)' /proc/self/status; ls /proc/self/fd; exit 9"
        // One shell starts both, so that they inherit the same descriptors from the tests that run beside this one.
        let both = #"$0 replay c.json --no-isolate -- sh -c "$1" >plain; $0 replay c.json --isolate -- sh -c "$1""#
        let isolated = try Child.run(
            ["sh", "-c", both, Child.cassette, script], in: folder.path, environment: ["CASSETTE_HOME": folder[".home"]]
        )
        #expect(try isolated.output == Disk.read(folder["plain"]).string)
        #expect(isolated.status == 9)
    }

    @Test(.enabled(if: canIsolate)) func remoteControlWorksFromOutsideAndSignalsArePassedOn() throws {
        let script = "echo \"$CASSETTE_URL\"; exec sleep 300"
        let child = try folder.start(["replay", "c.json", "--isolate", "--", "sh", "-c", script])
        let base = try child.waitFor("\n").trimmed
        #expect(try Child.run(["curl", "-fs", base + "/_cassette/requests"]).status == 0)
        child.send(SIGTERM)
        #expect(try child.wait().status == 128 + SIGTERM)
    }

    @Test(.enabled(if: canIsolate)) func aMissingProgramIsNamed() throws {
        let result = try folder.cassette("replay", "c.json", "--isolate", "--", "./absent")
        #expect(result.status == 2)
        #expect(result.errors.includes("cannot run ./absent: No such file"))
    }

    @Test func whereItCannotIsolateTheCommandIsNotRun() throws {
        // The limit holds only inside the new user namespace.
        let forbid = "echo 0 >/proc/sys/user/max_net_namespaces && exec \"$0\" \"$@\""
        let wrapper = canIsolate ? ["unshare", "--map-root-user", "sh", "-c", forbid] : []
        let result = try replay(under: wrapper, ["--isolate"], script: "touch ran")
        #expect(result.status == 2)
        #expect(result.errors.includes("cannot isolate the command, so it was not run"), "\(result.errors)")
        #expect(!folder.has("ran"))
    }

    @Test func byDefaultItSaysThatItCannotIsolateAndGoesOn() throws {
        let forbid = "echo 0 >/proc/sys/user/max_net_namespaces && exec \"$0\" \"$@\""
        let wrapper = canIsolate ? ["unshare", "--map-root-user", "sh", "-c", forbid] : []
        let result = try replay(under: wrapper, script: "curl -s \(origin.url)/a; exit 4")
        #expect(result.output == #"["/a"]"#)
        #expect(result.status == 4)
        #expect(result.errors.hasPrefix("cassette: warning: the command is not isolated"))
        #expect(result.errors.split(separator: "\n").count == 1)
    }

    @Test(.enabled(if: canIsolate)) func oneLineNamesTheWaysOutWhenTheCommandFails() throws {
        let result = try replay(script: "curl -s --noproxy '*' \(origin.url)/a")
        #expect(result.status == 7)
        #expect(result.errors.includes("--pass-through HOST:PORT, or use --no-isolate"))
        #expect(result.errors.split(separator: "\n").count == 1)
        #expect(try replay(["--no-isolate"], script: "exit 7").errors == "")
    }

    @Test(.enabled(if: canIsolate), arguments: [[], unprivileged], ["127.0.0.1", "localhost"])
    func aServerThatIsPassedThroughIsReachedWithoutTheProxy(wrapper: [String], host: String) throws {
        // It answers only after the client has ended its writing.
        let database = try Origin(raw: { _, wire in
            wire.write(Bytes(joining: ["got ", wire.readToEnd()]))
            return false
        })
        try folder.write(
            "client.py",
            """
            import socket
            wire = socket.create_connection(("\(host)", \(database.port)))
            wire.sendall(b"GET / HTTP/1.1\\r\\nHost: a\\r\\n\\r\\nSELECT 1")
            wire.shutdown(socket.SHUT_WR)
            print(wire.makefile().read())
            """)
        let script = "python3 client.py; curl -s \(origin.url)/a; curl -s --noproxy '*' \(origin.url)/a; echo \" $?\""
        let result = try replay(under: wrapper, ["--pass-through", "\(host):\(database.port)"], script: script)
        #expect(result.output == "got SELECT 1\n[\"/a\"] 7\n", "\(result.errors)")
        #expect(database.connectionCount == 1)
        #expect(origin.connectionCount == 0)
    }

    @Test(.enabled(if: canIsolate), arguments: ["127.0.0.1", "127.0.0.1:PORT/live", "GET 127.0.0.1:PORT"])
    func aRuleThatNamesLessThanAServerOpensNoPort(pattern: String) throws {
        let options = ["--pass-through", pattern.replacing("PORT", with: "\(origin.port)")]
        #expect(try replay(options, script: "curl -s --noproxy '*' \(origin.url)/live").status == 7)
    }

    @Test(.enabled(if: canIsolate), arguments: ["DELETE 127.0.0.1:PORT/*", "DELETE"])
    func aServerThatABlockRuleMayConcernIsReachedOnlyThroughTheProxy(pattern: String) throws {
        let live = try Origin.echoingPaths()
        let rule = pattern.replacing("PORT", with: "\(live.port)")
        let script = "curl -s \(live.url)/read; curl -s --noproxy '*' -X DELETE \(live.url)/a"
        let result = try replay(["--pass-through", "127.0.0.1:\(live.port)", "--block", rule], script: script)
        #expect(live.requests.map(\.method) == ["GET"])
        #expect(result.errors.includes("only through the proxy, so that the block rule '\(rule)' holds"))
    }

    @Test(.enabled(if: canIsolate)) func aFailureThatAMissExplainsGetsNoAdviceOnIsolation() throws {
        let result = try replay(script: "curl -fs \(origin.url)/unknown")
        #expect(result.errors.includes("1 miss"))
        #expect(!result.errors.includes("--no-isolate"))
    }

    /// The test makes a network of its own, with a name server and a database that starts after the command.
    @Test(.enabled(if: canIsolate)) func aServerIsReachedByANameThatOnlyANameServerKnows() throws {
        try folder.write("resolv.conf", "nameserver 127.0.0.1\n")
        try folder.write(
            "network.py",
            #"""
            import fcntl, socket, struct, subprocess, sys, threading
            fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 0x49))
            names = socket.socket(type=socket.SOCK_DGRAM)
            names.bind(("127.0.0.1", 53))
            def resolve():
                while True:
                    query, client = names.recvfrom(512)
                    question = query[12:query.index(0, 12) + 5]
                    found = question[-3] == 1
                    record = b"\xc0\x0c\0\1\0\1\0\0\0\1\0\4\x7f\0\0\x09" * found
                    names.sendto(query[:2] + struct.pack("!5H", 0x8180, 1, found, 0, 0) + question + record, client)
            threading.Thread(target=resolve, daemon=True).start()
            command = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, text=True)
            command.stdout.readline()
            def serve():
                socket.create_server(("127.0.0.9", 5432)).accept()[0].sendall(b"ready")
            threading.Thread(target=serve, daemon=True).start()
            print(command.stdout.read(), end="")
            """#)
        let network = #"mount --bind resolv.conf /etc/resolv.conf && exec python3 network.py "$0" "$@""#
        let result = try replay(
            under: ["unshare", "--map-root-user", "--net", "--mount", "sh", "-c", network],
            ["--isolate", "--pass-through", "db.shop.test:5432"],
            script: "echo; curl -sS --noproxy '*' --retry 5 --retry-connrefused telnet://db.shop.test:5432 </dev/null")
        #expect(result.output == "ready", "\(result.errors)")
    }

    @Test(.enabled(if: canIsolate), arguments: [[], unprivileged])
    func theCommandsOwnServerIsReachedDirectlyAndThroughTheProxy(wrapper: [String]) throws {
        let held = try RawConnection.bound()
        try folder.write("page", "own ")
        try folder.write(
            "own.py",
            """
            import http.server as h, subprocess, threading
            server = h.HTTPServer(("127.0.0.1", \(held.port)), h.SimpleHTTPRequestHandler)
            threading.Thread(target=server.serve_forever, daemon=True).start()
            for way in [[], ["--proxytunnel"], ["--noproxy", "*"]]:
                subprocess.run(["curl", "-s", *way, "http://localhost:\(held.port)/page"])
            """)
        let result = try replay(
            under: wrapper, ["--pass-through", "localhost:\(held.port)"],
            script: "python3 own.py; curl -s \(origin.url)/a")
        #expect(result.output == #"own own own ["/a"]"#, "\(result.errors)")
        #expect(result.status == 0)
        withExtendedLifetime(held) {}
    }

    @Test(.enabled(if: canIsolate), arguments: [("--refresh", 1), ("--refresh=check", 1), ("--learn", 0)])
    func refreshingAndLearningWorkFromInside(flag: String, liveCount: Int) throws {
        let result = try replay([flag, "--isolate"], script: "curl -s \(origin.url)/a")
        #expect(result.output == #"["/a"]"#)
        #expect(result.status == 0, "\(result.errors)")
        #expect(origin.requests.count == liveCount)
    }

    /// Root in a container often lacks the privilege for a network namespace alone.
    @Test(.enabled(if: canIsolate && getuid() == 0)) func rootKeepsItsRightsToOtherUsersFiles() throws {
        let path = try folder.write("theirs", "private ")
        try #require(chown(path, 1234, 1234) == 0 && chmod(path, 0o600) == 0)
        let result = try replay(
            under: ["setpriv", "--bounding-set=-sys_admin"], ["--isolate"], script: "cat theirs; stat -c %u theirs")
        #expect(result.output == "private 1234\n", "\(result.errors)")
    }

    @Test func oppositeFlagsAreRefused() throws {
        let result = try replay(["--isolate", "--no-isolate"], script: "touch ran")
        #expect(result.status == 2)
        #expect(result.errors.includes("--isolate does not go with --no-isolate"))
    }

    @Test func itNeedsACommand() throws {
        let result = try folder.cassette("replay", "c.json", "--isolate")
        #expect(result.status == 2)
        #expect(result.errors.includes("--isolate needs a command after --"))
    }
}
