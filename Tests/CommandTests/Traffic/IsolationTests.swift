import CassetteCore
import TestSupport
import Testing

/// Whether this system has user and network namespaces. Many containers forbid them.
private let canIsolate = (try? Child.run(["unshare", "--map-root-user", "--net", "true"]).status) == 0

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

    /// The second wrapper makes us a user with no privileges.
    @Test(.enabled(if: canIsolate), arguments: [[], ["unshare", "--map-user=1234", "--map-group=1234"]])
    func theCommandReachesOurServerAndNothingElse(wrapper: [String]) throws {
        let script = """
            curl -s \(origin.url)/a https://shop.test/b
            curl -s --noproxy '*' "$CASSETTE_URL/a"
            curl -s --noproxy '*' \(origin.url)/direct
            echo " $? $(id -u)"
            """
        let user = wrapper.isEmpty ? getuid() : 1234

        let isolated = try replay(under: wrapper, ["--isolate"], script: script)
        #expect(isolated.output == #"["/a"]["/b"]["/a"] 7 \#(user)"# + "\n", "\(isolated.errors)")
        #expect(isolated.status == 0)
        #expect(origin.connectionCount == 0)

        #expect(try replay(under: wrapper, script: script).output.includes(#"["/direct"] 0"#))
    }

    @Test(.enabled(if: canIsolate)) func passingThroughStillWorks() throws {
        let result = try replay(["--isolate", "--pass-through", "/live"], script: "curl -s \(origin.url)/live")
        #expect(result.output == #"["/live"]"#, "\(result.errors)")
    }

    @Test(.enabled(if: canIsolate)) func theCommandGetsTheSameSignalsAndDescriptorsAsWithout() throws {
        let script = "grep -E '^Sig(Blk|Ign)' /proc/self/status; ls /proc/self/fd; exit 9"
        // One shell starts both, so that they inherit the same descriptors from the tests that run beside this one.
        let both = #"$0 replay c.json -- sh -c "$1" >plain; $0 replay c.json --isolate -- sh -c "$1""#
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

    @Test func itNeedsACommand() throws {
        let result = try folder.cassette("replay", "c.json", "--isolate")
        #expect(result.status == 2)
        #expect(result.errors.includes("--isolate needs a command after --"))
    }
}
