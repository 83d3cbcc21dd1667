import CassetteCore
import TestSupport
import Testing

extension Folder {
    /// Imports `text`, saved under `name`, into `c.json`.
    @discardableResult
    func importing(_ text: Bytes, as name: String = "input", _ options: String...) throws -> Child.Result {
        try write(name, text)
        return try start(["import", name, "c.json"] + options).wait()
    }

    func imported(_ name: String = "c.json") throws -> [Interaction] {
        try CassetteFile.load(self[name]).cassette.interactions
    }

    /// Describes each interaction in the form "GET /path 200 body".
    func exchanges() throws -> [String] {
        try zip(outcomes(), imported()).map { "\($0) \($1.response?.body.bytes ?? "")".trimmed }
    }

    /// What `cassette replay` gives curl for a path of the recorded origin.
    func replaying(_ path: String, _ options: String...) throws -> String {
        let curl = ["sh", "-c", #"curl -s "$CASSETTE_URL$0" "$@""#, path] + options
        return try start(["replay", "c.json", "--"] + curl).wait().output
    }
}
