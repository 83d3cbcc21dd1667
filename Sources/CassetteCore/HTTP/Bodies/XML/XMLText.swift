/// Character data as XML writes it. Only the five predefined entities and character references are ever expanded.
enum XMLText {
    private static let entities: [(plain: Bytes, escaped: Bytes)] = [
        ("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&apos;"),
    ]

    /// The text of an element. It may be made of plain text, CDATA sections and comments.
    static let content: Spelling = Spelling(decode: decodeContent) { value, raw in
        let isOneSection = raw.hasPrefix("<![CDATA[") && raw.find("]]>") == raw.count - 3
        guard isOneSection else {
            return respell(value, was: raw) {
                escape($0, leavingQuotes: raw.find("&quot;") == nil).replacingAll("\r", with: "&#13;")
            }
        }
        return Bytes(joining: ["<![CDATA[", value.replacingAll("]]>", with: "]]]]><![CDATA[>"), "]]>"])
    }

    /// A parser turns a line break or a tab in an attribute into a space, unless it is written as a reference.
    static let attribute: Spelling = Spelling(decode: unescape) { value, raw in
        respell(value, was: raw) {
            escape($0).replacingAll("\r", with: "&#13;").replacingAll("\n", with: "&#10;").replacingAll(
                "\t", with: "&#9;")
        }
    }

    static func escape(_ text: Bytes, leavingQuotes: Bool = false) -> Bytes {
        entities.prefix(leavingQuotes ? 3 : 5).reduce(text) { $0.replacingAll($1.plain, with: $1.escaped) }
    }

    static func unescape(_ text: Bytes) -> Bytes {
        var splices: [Splice] = []
        var from = 0
        while let at = text.find(.ampersand, from: from) {
            from = at + 1
            if let (plain, length) = reference(in: text, at: at) {
                splices.append(Splice(at..<at + length, with: plain))
            }
        }
        return text.applying(splices)
    }

    /// Whether some ampersand starts neither an entity nor a character reference.
    static func hasBareAmpersand(_ text: Bytes) -> Bool {
        var from = 0
        while let at = text.find(.ampersand, from: from) {
            from = XMLName.end(in: text, from: text.hasPrefix("&#", at: at) ? at + 2 : at + 1)
            if from == at + 1 || !text.hasPrefix(";", at: from) { return true }
        }
        return false
    }

    /// Escapes only the part of a value that has changed. The rest keeps its references, which the document's
    /// encoding or its DTD may need.
    private static func respell(_ value: Bytes, was raw: Bytes, escape: (Bytes) -> Bytes) -> Bytes {
        guard raw.find(.ampersand) != nil, raw.find("<!") == nil else { return escape(value) }
        let layer = DecodedLayer(raw, escape: .characterReference)
        let old = layer?.text ?? raw
        var (head, tail) = old.commonEnds(with: value, by: ==)
        func continuesCharacter(_ at: Int) -> Bool { at < old.count && old[at] & 0xC0 == 0x80 }
        while head > 0, continuesCharacter(head) { head -= 1 }
        while tail > 0, continuesCharacter(old.count - tail) { tail -= 1 }
        let splice = Splice(head..<old.count - tail, with: escape(value.slice(head..<value.count - tail)))
        return raw.applying([layer?.outer(splice) ?? splice])
    }

    /// Reads the entity or the character reference at an offset.
    static func reference(in text: Bytes, at start: Int) -> (plain: Bytes, length: Int)? {
        guard text.hasPrefix("&#", at: start) else {
            return entities.first { text.hasPrefix($0.escaped, at: start) }.map { ($0.plain, $0.escaped.count) }
        }
        let isHexadecimal = text.hasPrefix("x", at: start + 2) || text.hasPrefix("X", at: start + 2)
        let digitsStart = start + (isHexadecimal ? 3 : 2)
        let end = text.skip(from: digitsStart) { $0.hexValue != nil }
        guard text.hasPrefix(";", at: end),
            let number = UInt32(text.slice(digitsStart..<end).string, radix: isHexadecimal ? 16 : 10),
            let scalar = Unicode.Scalar(number)
        else { return nil }
        return (Bytes(String(scalar)), end + 1 - start)
    }

    private static func decodeContent(_ written: Bytes) -> Bytes {
        // A parser reads each line end as a line feed (XML 1.0, section 2.11).
        let raw =
            written.find(.carriageReturn) == nil
            ? written : written.replacingAll("\r\n", with: "\n").replacingAll("\r", with: "\n")
        var pieces: [Bytes] = []
        var at = 0
        while let open = raw.find("<!", from: at) {
            let isSection = raw.hasPrefix("<![CDATA[", at: open)
            guard let close = raw.find(isSection ? "]]>" : "-->", from: open + (isSection ? 9 : 4)) else { break }
            pieces += [unescape(raw.slice(at..<open)), isSection ? raw.slice(open + 9..<close) : ""]
            at = close + 3
        }
        return Bytes(joining: pieces + [unescape(raw.slice(from: at))])
    }
}
