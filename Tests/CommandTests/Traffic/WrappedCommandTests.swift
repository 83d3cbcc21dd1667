import CassetteCore
import TestSupport
import Testing

@Suite struct WrappedCommandTests {
    let folder: Folder

    init() throws {
        folder = try Folder()
        try folder.writeEchoes([])
    }

    @Test(arguments: [("kill -INT $$", "-2\n"), ("exit 130", "130\n")])
    func theCallerSeesWhetherAnInterruptEndedTheCommand(ending: String, seen: String) throws {
        let origin = try Origin.echoingPaths()
        let caller = ["python3", "-c", "import subprocess, sys; print(subprocess.run(sys.argv[1:]).returncode)"]
        let record = [Child.cassette, "record", "c.json", "--", "sh", "-c", "curl -so a \(origin.url)/a; \(ending)"]
        let result = try Child.run(caller + record, in: folder.path, environment: ["CASSETTE_HOME": folder[".home"]])
        #expect(result.output == seen)
        #expect(try folder.outcomes(in: "c.json.partial") == ["GET /a 200"])
    }

    @Test func aScriptWithNoInterpreterLineRuns() throws {
        try folder.writeScript("run", "echo \"$1\"\n")
        #expect(try folder.cassette("replay", "c.json", "--", "./run", "a b").output == "a b\n")
    }

    @Test func theBundleTakesCertificatesAndNoKey() throws {
        let nginx = try Nginx()
        let key = try nginx.folder.read("key.pem")
        let certificate = try nginx.folder.read("certificate.pem")
        try folder.write("both.pem", Bytes(key + certificate + key))
        let bundle = try folder.cassette(
            "replay", "c.json", "--cacert", "both.pem", "--", "sh", "-c", "cat \"$SSL_CERT_FILE\"",
            environment: ["AWS_CA_BUNDLE": nginx.folder["key.pem"]]
        ).output
        #expect(bundle.includes(certificate))
        #expect(try bundle.includes(folder.read(".home/ca.pem")))
        #expect(!bundle.includes("PRIVATE KEY"))
    }
}
