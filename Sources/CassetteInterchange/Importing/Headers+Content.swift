import CassetteCore

/// What headers say about the body under them.
extension Headers {
    var contentLength: Int? { self["Content-Length"].flatMap { Int($0.trimmed) } }

    /// Whether the body should be text with one byte for each ASCII character.
    var promisesText: Bool {
        guard let type = mediaType, parameter("charset")?.lowercased().hasPrefix("utf-16") != true else { return false }
        return type.hasPrefix("text/") || ["json", "xml", "javascript", "urlencoded"].contains(where: type.hasSuffix)
    }

    /// Returns a parameter of `Content-Type`, without its quotes.
    func parameter(_ name: String) -> String? {
        typeParts.compactMap { $0.cut(at: .equals) }.first { $0.before.equalsIgnoringCase(name) }?.after
            .filter { $0 != "\"" }
    }

    /// Whether a client that goes by the charset would misread these bytes, if they are UTF-8.
    func misreadsUTF8(_ body: Bytes) -> Bool {
        guard let charset = parameter("charset")?.lowercased(), charset != "utf-8", charset != "utf8" else {
            return false
        }
        return charset.hasPrefix("utf-") && !body.isEmpty || !body.isASCII
    }

    /// Whether a HAR reader, which encodes text in the charset that it finds or guesses, gets these bytes back.
    func surelyReadsAsUTF8(_ body: Bytes) -> Bool {
        guard body.find(0) == nil, body.isUTF8, !misreadsUTF8(body) else { return false }
        return parameter("charset") != nil || mediaType?.hasSuffix("json") == true || body.isASCII
    }

    /// Makes the charset agree with a body that a tool has turned into UTF-8.
    mutating func declareUTF8(for body: Bytes) {
        guard misreadsUTF8(body) else { return }
        self["Content-Type"] = typeParts.map { $0.lowercased().hasPrefix("charset=") ? "charset=utf-8" : $0 }
            .joined(separator: "; ")
    }

    private var typeParts: [String] { self["Content-Type"]?.split(separator: ";").map { String($0).trimmed } ?? [] }
}

extension Bytes {
    /// Whether the body is JSON or markup that has its end. A stated size may be from before a tool took secrets out.
    var endsAsWholeDocument: Bool {
        if JSONValue(container: self) != nil { return true }
        let text = trimmed
        guard text.first == UInt8(ascii: "<"), text.last == UInt8(ascii: ">") else { return false }
        var start = 1
        // The root element is the first tag that is not a declaration or a comment.
        while start < text.count, !text[start].isLetter {
            start = (text.find(UInt8(ascii: "<"), from: start) ?? text.count) + 1
        }
        guard start < text.count else { return false }
        let name = text.slice(start..<text.skip(from: start) { $0.isWord || $0.isOne(of: ":.") })
        return text.hasSuffix(Bytes(joining: ["</", name, ">"]))
    }

    fileprivate var isASCII: Bool { skip(from: 0) { $0 < 0x80 } == count }
}
