import CassetteCore
import TestSupport
import Testing

/// The text of one interaction.
func call(_ path: String, _ json: String = "{}", method: String = "GET", extra: String = "") -> String {
    #"{\#(extra)"request": {"method": "\#(method)", "url": "https://api.example.com\#(path)"}, "#
        + #""response": {"status": 200, "json": \#(json)}}"#
}

/// The text of a cassette, with its first interaction on line 2 and one on each line.
func cassetteText(_ interactions: String..., rules: String = "{}") -> Bytes {
    cassetteText(interactions, rules: rules)
}

func cassetteText(_ interactions: [String], rules: String = "{}") -> Bytes {
    "{\"cassette\": 1, \"rules\": \(rules), \"interactions\": [\n\(interactions.joined(separator: ",\n"))\n]}\n"
}

/// The key is joined from pieces, so that no secret scanner takes this file for a leak.
let leakedKey = "ghp" + "_" + "Zk3v9QwLm2Xr8TnB5yHc7JdF4sGa6PeU1oVi"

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
