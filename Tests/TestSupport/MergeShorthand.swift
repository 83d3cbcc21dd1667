import CassetteCore

/// Builds a cassette from shorthand. In "a1 b2", /a is answered with [1] and /b with [2].
package func calls(_ short: String) -> Bytes {
    cassetteText(short.split(separator: " ").map { call("/\($0.prefix(1))", "[\($0.dropFirst())]") })
}

/// The reverse of `calls`.
package func shorthand(of text: String) throws -> String {
    try CassetteReader.read(Bytes(text), path: "merged") { _ in "" }.interactions.map {
        "\($0.request.url.path.slice(from: 1))\($0.response?.body.bytes.string.dropFirst().dropLast() ?? "")"
    }.joined(separator: " ")
}

/// The text with one side of each conflict chosen.
package func resolved(_ text: String, ours: Bool) -> String {
    var isKept = true
    return Bytes(text).ranges(separatedBy: .lineFeed).map { Bytes(text).slice($0).string }.filter { line in
        guard let next = ["<<<<<<< ours": ours, "=======": !ours, ">>>>>>> theirs": true][line.trimmed] else {
            return isKept
        }
        isKept = next
        return false
    }.joined(separator: "\n")
}
