extension FieldValue {
    private static let longestSetting: Int = 512

    /// Reads `name = value` or `name: value` on a line of settings, or between the semicolons of a connection string.
    ///
    /// The value must look generated, or be in braces, because prose and code have the same form.
    func setting(in text: Bytes, sign: Int) -> FieldValue? {
        func start(before end: Int, of test: (UInt8) -> Bool) -> Int {
            var at = end
            while at > 0, test(text[at - 1]) { at -= 1 }
            return at
        }
        guard text[sign] == .equals || text.hasPrefix(": ", at: sign) else { return nil }
        let nameEnd = start(before: sign) { $0 == .space }
        let nameStart = start(before: nameEnd) { $0.isWord || $0 == .dot }
        let lineStart = start(before: nameStart) { $0 == .space || $0 == .tab }
        guard nameStart < nameEnd, lineStart == 0 || text[lineStart - 1].isOne(of: ";\n") else { return nil }

        let open = text.skip(from: sign + 1) { $0 == .space }
        let rest = text.slice(open..<min(text.count, open + Self.longestSetting))
        let isBraced = rest.hasPrefix("{") && lineStart > 0 && text[lineStart - 1] == .semicolon
        let length = rest.skip(from: 0) { $0 > .space && !$0.isOne(of: isBraced ? "}\"" : ";&\"'<>(){}\\") }
        let range = (isBraced ? open + 1 : open)..<open + length
        let isEnded = open + length == text.count || text[open + length].isOne(of: isBraced ? "}" : ";\r\n")
        // A URL has named values of its own.
        guard isEnded, !range.isEmpty, case let value = text.slice(range), value.find("://") == nil,
            isBraced || Words.looksGenerated(value) && value[0] != UInt8(ascii: "$"),
            // A parameter is read with its escapes, unless it has a character that would end it in a URL.
            isBraced || open > nameEnd + 1 || value.contains(where: { $0.isOne(of: "$#") })
        else { return nil }
        return FieldValue(
            FieldPath(field.side, .body, [.key(text.slice(nameStart..<nameEnd).string)]), in: text, at: range)
    }
}
