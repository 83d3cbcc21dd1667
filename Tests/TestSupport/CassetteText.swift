import CassetteCore

/// The text of one interaction.
package func call(_ path: String, _ json: String = "{}", method: String = "GET", extra: String = "") -> String {
    #"{\#(extra)"request": {"method": "\#(method)", "url": "https://api.example.com\#(path)"}, "#
        + #""response": {"status": 200, "json": \#(json)}}"#
}

/// The text of a cassette, with its first interaction on line 2 and one on each line.
package func cassetteText(_ interactions: String..., rules: String = "{}") -> Bytes {
    cassetteText(interactions, rules: rules)
}

package func cassetteText(_ interactions: [String], rules: String = "{}") -> Bytes {
    "{\"cassette\": 1, \"rules\": \(rules), \"interactions\": [\n\(interactions.joined(separator: ",\n"))\n]}\n"
}

/// The key is joined from pieces, so that no secret scanner takes this file for a leak.
package let leakedKey = "ghp" + "_" + "Zk3v9QwLm2Xr8TnB5yHc7JdF4sGa6PeU1oVi"

/// A HAR file with one entry, from the members of its request and its response.
package func har(request: String = #""method": "GET""#, response: String = #""status": 204"#, creator: String = "")
    -> Bytes
{
    """
    {"log": {"creator": {"name": "\(creator)"}, "entries": [
    {"request": {"url": "https://api.example.com/a", \(request)}, "response": {\(response)}}]}}
    """
}

extension Folder {
    /// A file that another tool has recorded.
    package static func fixture(_ name: String) throws -> Bytes {
        try Disk.read(repository + "/Tests/CommandTests/Fixtures/Import/" + name)
    }
}
