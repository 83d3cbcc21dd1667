import CassetteCore
import TestSupport
import Testing

@Suite struct HTTPSClientTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
    }

    /// Records the script against nginx, stops nginx, and replays. Both runs must print `expected`.
    private func recordAndReplay(_ nginx: Nginx, _ script: String, printing expected: String, options: [String] = [])
        throws
    {
        let environment = ["GIT_CONFIG_GLOBAL": "/dev/null"]
        let command = ["--", "sh", "-c", script]
        let live = try folder.start(
            ["record", "c.json", "--cacert", nginx.certificate] + options + command, environment: environment
        ).wait()
        #expect(live.status == 0, "\(live.errors)")
        #expect(live.output == expected, "\(live.errors)")
        nginx.stop()
        let replayed = try folder.start(["replay", "c.json", "--strict"] + command, environment: environment).wait()
        #expect(replayed.status == 0, "\(replayed.errors)")
        #expect(replayed.output == expected, "\(replayed.errors)")
    }

    @Test func pythonsUrllib() throws {
        let nginx = try Nginx()
        try nginx.put("a.json", "[1]")
        let program = "import urllib.request as u; print(u.urlopen('\(nginx.secureURL)/a.json').read().decode())"
        try recordAndReplay(nginx, "python3 -c \(program.shellQuoted)", printing: "[1]\n")
    }

    @Test func gitClone() throws {
        let nginx = try Nginx()
        try nginx.folder.write("source/hello.txt", "hello\n")
        let steps = [
            try nginx.folder.git("-C", "source", "init"), try nginx.folder.git("-C", "source", "add", "."),
            try nginx.folder.git("-C", "source", "commit", "-m", "Greet"),
            try nginx.folder.git("clone", "--bare", "source", "www/repo.git"),
            try nginx.folder.git("-C", "www/repo.git", "update-server-info"),
        ]
        try #require(steps.allSatisfy { $0.status == 0 })
        try recordAndReplay(
            nginx, "rm -rf repo && git clone -q \(nginx.secureURL)/repo.git && cat repo/hello.txt", printing: "hello\n")
    }

    /// Older versions of Node ignore the proxy variables, so the base URL is the way that always works.
    @Test func nodesFetchByTheBaseURL() throws {
        let nginx = try Nginx()
        try nginx.put("a.json", "[1]")
        let program = "fetch(process.env.CASSETTE_URL + '/a.json').then(r => r.text()).then(console.log)"
        try recordAndReplay(
            nginx, "node -e \(program.shellQuoted)", printing: "[1]\n", options: ["--target", nginx.secureURL])
    }

    /// The script opens the tunnel itself, as proxy agents and newer versions of Node do.
    @Test func nodeTrustsTheCAThroughATunnel() throws {
        let nginx = try Nginx()
        try nginx.put("a.json", "[1]")
        let program = """
            require('http').request(process.env.https_proxy, {method: 'CONNECT', path: 'localhost:\(nginx.securePort)', agent: false})
              .on('connect', (_, socket) => require('https').get('\(nginx.secureURL)/a.json', {socket, agent: false}, r => r.pipe(process.stdout)))
              .end()
            """
        try recordAndReplay(nginx, "env -u NODE_USE_ENV_PROXY node -e \(program.shellQuoted)", printing: "[1]")
    }

    @Test func aClientThatRejectsTheCertificateGetsAHintAndMissesOnReplay() throws {
        let nginx = try Nginx()
        try folder.writeEchoes([nginx.secureURL + "/a"])
        let command = ["--", "sh", "-c", "curl -s --cacert \(nginx.certificate) \(nginx.secureURL)/a; true"]
        for (name, status): (String, Int32) in [("replay", 1), ("record", 3)] {
            let result = try folder.start([name, "c.json"] + command).wait()
            #expect(result.status == status, "\(result.errors)")
            #expect(result.errors.includes("HTTPS to localhost:\(nginx.securePort)"), "\(result.errors)")
            #expect(result.errors.includes(folder[".home/ca.pem"]))
            #expect(result.errors.includes("--pass-through localhost"))
        }
    }

    @Test func aBlockedHostIsNoMissEvenIfTheClientPinsItsCertificate() throws {
        let nginx = try Nginx()
        try folder.writeEchoes([])
        let script = "curl -s --cacert \(nginx.certificate) \(nginx.secureURL); echo $?"
        let result = try folder.cassette("replay", "c.json", "--block", "localhost", "--", "sh", "-c", script)
        #expect(result.status == 0, "\(result.errors)")
        #expect(result.output == "56\n", "\(result.errors)")
        #expect(result.errors.isEmpty, "\(result.errors)")
    }

    @Test func aHostThatIsPassedThroughIsStillTrustedAndNeverStored() throws {
        let nginx = try Nginx()
        try nginx.put("a.json", "[1]")
        let urls = [nginx.secureURL, "https://127.0.0.1:\(nginx.securePort)"].map { $0 + "/a.json" }
        let options = ["--cacert", nginx.certificate, "--pass-through", "localhost"]
        let result = try folder.start(
            ["record", "c.json"] + options + ["--", "curl", "-fsS", "-w", "%{http_version}"] + urls
        ).wait()
        #expect(result.output == "[1]2[1]2", "\(result.errors)")
        #expect(try CassetteFile.load(folder["c.json"]).cassette.interactions.map(\.request.url.host) == ["127.0.0.1"])
    }

    @Test func racingFirstRunsAgreeOnOneCAWithAPrivateKey() throws {
        let results = try (0..<8).map { _ in try folder.start(["ca"]) }.map { try $0.wait() }
        for result in results {
            #expect(result.status == 0, "\(result.errors)")
            #expect(result.output == folder[".home/ca.pem"] + "\n")
        }
        #expect(results[0].errors.includes("xcrun simctl keychain booted add-root-cert"))
        var status = stat()
        stat(folder[".home/ca-key.pem"], &status)
        #expect(status.st_mode & 0o777 == 0o600)
        let certificate = try folder.read(".home/ca.pem")
        #expect(try folder.cassette("ca").status == 0)
        #expect(try folder.read(".home/ca.pem") == certificate)

        try folder.write(".home/ca-key.pem", "damaged")
        let damaged = try folder.cassette("ca")
        #expect(damaged.status == 3)
        #expect(damaged.errors.includes("to get a new one, delete"))
    }
}
