import CassetteCore
import TestSupport
import Testing

extension Folder {
    static func newRepository() throws -> Folder {
        let folder = try Folder()
        try folder.git("init", "-q")
        return folder
    }

    func commit(_ files: [String: Bytes] = [:]) throws {
        for (name, text) in files { try write(name, text) }
        try git("add", "-A")
        try #require(try git("commit", "-q", "-m", "Change").status == 0)
    }

    func diff(_ old: Bytes, _ new: Bytes, _ flags: String...) throws -> Child.Result {
        try write("old.json", old)
        try write("new.json", new)
        return try start(["diff", "old.json", "new.json"] + flags).wait()
    }

    /// Runs `cassette` with a terminal as its standard output.
    func onTerminal(_ arguments: String..., environment: [String: String] = [:]) throws -> String {
        let variables = environment.merging(["TERM": "xterm", "NO_COLOR": ""]) { given, _ in given }
        let script = "import pty, sys; pty.spawn(sys.argv[1:])"
        return try Child.run(["python3", "-c", script, Child.cassette] + arguments, in: path, environment: variables)
            .output
    }
}

extension String {
    var lines: [String] { split(separator: "\n").map(String.init) }
}
