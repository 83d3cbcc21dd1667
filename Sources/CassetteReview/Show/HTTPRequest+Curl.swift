import CassetteCore

extension HTTPRequest {
    /// Linux refuses an argument of 128 KiB.
    private static let argumentLimit: Int = 100_000

    /// A POSIX shell command that sends this request. It holds only printable characters, and runs only curl.
    var curlCommand: String {
        let bytes = body.bytes
        var start = "curl"
        if url.text.contains(where: { $0.isOne(of: "[]{}") }) { start += " --globoff" }
        if url.path.find("/.") != nil { start += " --path-as-is" }
        if method == "HEAD", bytes.isEmpty {
            start += " --head"
        } else if method != (bytes.isEmpty ? "GET" : "POST") {
            start += " -X " + method.shellQuoted
        }
        // To curl, "Name;" is an empty header, and "Name:" takes away one that it would add.
        var lines = stored.headers.all.map { $0.value.isEmpty ? $0.name + ";" : $0.line }
        if !bytes.isEmpty, headers["Content-Type"] == nil { lines.append("Content-Type:") }
        var parts = [start + " " + Self.word(url.description)] + lines.map { "-H " + Self.word($0) }

        if bytes.count > Self.argumentLimit || !bytes.isText || bytes.string.printable != bytes.string {
            // printf is built into the shell, so the limit on the size of arguments does not apply to it.
            let source =
                bytes.isText ? "printf \(Self.format(bytes.string))" : "printf %s \(bytes.base64Encoded) | base64 -d"
            parts = [source + " |"] + parts + ["--data-binary @-"]
        } else if !bytes.isEmpty {
            parts.append("--data-raw " + bytes.string.shellQuoted)
        }
        return parts.joined(separator: " \\\n  ")
    }

    private static func word(_ text: String) -> String {
        text.printable == text ? text.shellQuoted : "\"$(printf \(format(text)))\""
    }

    /// The arguments that make printf print the text.
    private static func format(_ text: String) -> String {
        let spelled = text.unicodeScalars.map { scalar -> String in
            let character = String(scalar)
            if let escape = ["%": "%%", "\\": "\\\\", "\n": "\\n", "\r": "\\r"][character] { return escape }
            return character.printable == character
                ? character : character.utf8.map { "\\" + String(512 + Int($0), radix: 8).dropFirst() }.joined()
        }
        return "-- " + spelled.joined().shellQuoted
    }
}
