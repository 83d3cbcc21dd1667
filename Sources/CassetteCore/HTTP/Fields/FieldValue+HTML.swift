extension FieldValue {
    /// Visits the value of each `<input>` and the content of each `<meta>`, under the name that the tag gives.
    func forEachHTMLField(in text: Bytes, _ visit: (FieldValue) -> Void) {
        var at = 0
        while let open = text.find(UInt8(ascii: "<"), from: at) {
            at = text.skip(from: open + 1) { $0.isLetter }
            guard at - open == 5 || at - open == 6,
                ["input", "meta"].contains(text.slice(open + 1..<at).string.lowercased())
            else { continue }
            let attributes = Self.htmlAttributes(in: text, from: &at)
            guard let name = attributes["name"] ?? attributes["id"],
                let value = attributes["value"] ?? attributes["content"]
            else { continue }
            let isPassword = attributes["type"].map { text.slice($0).string.equalsIgnoringCase("password") } == true
            let key = isPassword ? "password" : text.slice(name).string
            visit(FieldValue(FieldPath(field.side, .body, [.key(key)]), in: text, at: value, spelling: .xml))
        }
    }

    /// Reads the attributes of a tag, with any quotes or none, and moves `at` to the end of the tag.
    private static func htmlAttributes(in text: Bytes, from at: inout Int) -> [String: Range<Int>] {
        var attributes: [String: Range<Int>] = [:]
        while true {
            let start = text.skip(from: at) { $0.isSpace || $0 == .slash }
            let end = text.skip(from: start) { !$0.isSpace && !$0.isOne(of: "=<>/") }
            at = text.skip(from: end) { $0.isSpace }
            guard end > start else { return attributes }
            guard text.hasPrefix("=", at: at) else { continue }
            let open = text.skip(from: at + 1) { $0.isSpace }
            let isQuoted = open < text.count && text[open].isOne(of: "\"'")
            let close =
                isQuoted
                ? text.find(text[open], from: open + 1) ?? text.count
                : text.skip(from: open) { !$0.isSpace && !$0.isOne(of: "<>") }
            attributes[text.slice(start..<end).string.lowercased()] = (isQuoted ? open + 1 : open)..<close
            at = min(isQuoted ? close + 1 : close, text.count)
        }
    }
}
