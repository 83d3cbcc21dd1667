extension FieldValue {
    /// Returns the value with the inner values changed, or nil if none was changed.
    func rewritingInner(adding others: [Splice] = [], _ change: (FieldValue) -> Splice?) -> Bytes? {
        let splices = others + collectSplices(change) { forEachInner($0) }
        return splices.isEmpty ? nil : value.applying(splices)
    }

    /// Visits the named values inside this one. Their ranges refer to `value`.
    ///
    /// They are the query and user info of URLs, the fields of HTML forms, and the strings of JSON that sits in a
    /// string, a script or a body that does not parse.
    /// - Parameter paths: Whether the path segments of a link are visited too.
    func forEachInner(paths: Bool = false, _ visit: (FieldValue) -> Void) {
        guard !isLiteral, raw.count > 3 else { return }
        let text = value
        guard text.find(0) == nil else { return }
        if field.part == .header, field.name?.equalsIgnoringCase(Subprotocols.header) == true {
            return Subprotocols.forEachCredential(in: text, side: field.side, visit)
        }
        if paths, text.find(.slash) != nil { forEachSegment(in: text, visit) }
        if text.find(.equals) != nil || text.find(.colon) != nil { forEachNamedValue(in: text, visit) }
    }

    private func forEachNamedValue(in text: Bytes, _ visit: (FieldValue) -> Void) {
        forEachHTMLField(in: text, visit)
        var at = 0
        while let sign = text.find(.equals, from: at) {
            at =
                (setting(in: text, sign: sign) ?? parameter(in: text, sign: sign) ?? assignment(in: text, sign: sign))
                .map {
                    visit($0)
                    return $0.range.upperBound
                } ?? sign + 1
        }
        at = 0
        while let colon = text.find(.colon, from: at) {
            at = colon + 1
            if text.hasPrefix("//", at: at) {
                let authority = at + 2..<text.skip(from: at + 2) { !Self.endsURL($0) && !$0.isOne(of: "/?") }
                if let sign = text.slice(authority).lastIndex(of: UInt8(ascii: "@")) {
                    Self.forEachUserInfo(in: text, at: at + 2..<at + 2 + sign, side: field.side, visit)
                }
            } else if at < text.count, text[at].isOne(of: " \"'"),
                let member = member(in: text, colon: colon) ?? assignment(in: text, sign: colon)
                    ?? setting(in: text, sign: colon)
            {
                visit(member)
                at = member.range.upperBound
            }
        }
    }

    /// Visits a URL's `user` and `password`. A user with no password is named `token`, because APIs take keys that way.
    static func forEachUserInfo(
        in text: Bytes, at range: Range<Int>, side: FieldPath.Side, _ visit: (FieldValue) -> Void
    ) {
        func leaf(_ name: String, _ range: Range<Int>) -> FieldValue {
            FieldValue(FieldPath(side, .user, [.key(name)]), in: text, at: range, spelling: .percent)
        }
        let colon = text.slice(range).find(.colon).map { $0 + range.lowerBound } ?? range.upperBound
        visit(leaf(colon + 1 < range.upperBound ? "user" : "token", range.lowerBound..<colon))
        if colon + 1 < range.upperBound { visit(leaf("password", colon + 1..<range.upperBound)) }
    }

    /// Visits the segments of a path, each named by its number.
    static func forEachSegment(in text: Bytes, at path: Range<Int>, side: FieldPath.Side, _ visit: (FieldValue) -> Void)
    {
        let upToEnd = text.slice(from: 0, to: path.upperBound)
        var nextSlash = upToEnd.find(.slash, from: path.lowerBound)
        var index = 0
        while let slash = nextSlash {
            nextSlash = upToEnd.find(.slash, from: slash + 1)
            let range = slash + 1..<(nextSlash ?? path.upperBound)
            visit(FieldValue(FieldPath(side, .path, [.index(index)]), in: text, at: range, spelling: .pathSegment))
            index += 1
        }
    }

    private func forEachSegment(in text: Bytes, _ visit: (FieldValue) -> Void) {
        let linkStarts = field.part == .header ? text.angleBracketedRanges.map(\.lowerBound) : []
        for start in [0] + linkStarts {
            let isAbsolute = text.hasPrefix("http://", at: start) || text.hasPrefix("https://", at: start)
            guard
                let slash = isAbsolute
                    ? text.find(.slash, from: start + 8) : text.hasPrefix("/", at: start) ? start : nil
            else { continue }
            let end = text.skip(from: slash) { !Self.endsURL($0) && $0 != .questionMark }
            Self.forEachSegment(in: text, at: slash..<end, side: field.side, visit)
        }
    }

    private func parameter(in text: Bytes, sign: Int) -> FieldValue? {
        var start = sign
        while start > 0, text[start - 1].isWord || text[start - 1].isOne(of: ".[]%") { start -= 1 }
        // A script may write the ampersand of a URL as an escape.
        let followsEscape = text.hasPrefix("\\u0026", at: start - 1)
        if followsEscape { start += 5 }
        guard start < sign else { return nil }
        let isInList =
            followsEscape || start == 0 || text[start - 1].isOne(of: "?&#;") || text.hasPrefix("; ", at: start - 2)
        guard isInList || text[start - 1].isSpace else { return nil }
        let end = text.skip(from: sign + 1) { !Self.endsURL($0) && !$0.isOne(of: "&{$();") }
        // After a space it may be a line of settings, but also one of code, whose value is a name.
        guard end > sign + 1, text[sign + 1] != .equals,
            isInList || Words.looksGenerated(text.slice(sign + 1..<end))
        else { return nil }
        let isCall = text.hasPrefix("(", at: end) && start > 0 && text[start - 1] == .semicolon
        guard !isCall else { return nil }
        let name = text.slice(start..<sign).percentDecoded().string
        return FieldValue(FieldPath(field.side, .query, [.key(name)]), in: text, at: sign + 1..<end, spelling: .percent)
    }

    /// Reads `"name": "value"` around a colon. In a request the name may lack quotes, as GraphQL arguments do.
    private func member(in text: Bytes, colon: Int) -> FieldValue? {
        let open = text.skip(from: colon + 1) { $0 == .space }
        guard open < text.count, text[open] == .quote else { return nil }
        var nameEnd = colon
        while nameEnd > 0, text[nameEnd - 1] == .space { nameEnd -= 1 }
        if nameEnd > 0, text[nameEnd - 1] == .quote { nameEnd -= 1 } else if field.side == .response { return nil }
        var start = nameEnd
        while start > 0, text[start - 1].isWord { start -= 1 }
        var close = open + 1
        while close < text.count, text[close] != .quote, text[close] != .lineFeed {
            close += text[close] == .backslash ? 2 : 1
        }
        guard start < nameEnd else { return nil }
        let memberField = FieldPath(field.side, .body, [.key(text.slice(start..<nameEnd).string)])
        if close < text.count, text[close] == .quote {
            return FieldValue(memberField, in: text, at: open..<close + 1, spelling: .jsonString)
        }
        // A body may break off inside a string.
        let isCutShort = close >= text.count && open + 1 < text.count && field == FieldPath(field.side, .body)
        return isCutShort ? FieldValue(memberField, in: text, at: open + 1..<text.count) : nil
    }

    /// Reads `name = "value"` or `name: 'value'` in a script, if the value is long and looks generated.
    private func assignment(in text: Bytes, sign: Int) -> FieldValue? {
        let open = text.skip(from: sign + 1) { $0 == .space }
        guard open < text.count, text[open].isOne(of: "\"'") else { return nil }
        let close = text.skip(from: open + 1) { $0.isBase64 || $0 == .equals || $0 == .dot }
        guard close - open > 16, close < text.count, text[close] == text[open],
            Words.looksGenerated(text.slice(open + 1..<close))
        else { return nil }
        var nameEnd = sign
        while nameEnd > 0, text[nameEnd - 1].isOne(of: " \"'") { nameEnd -= 1 }
        var start = nameEnd
        while start > 0, text[start - 1].isWord { start -= 1 }
        guard start < nameEnd else { return nil }
        return FieldValue(
            FieldPath(field.side, .body, [.key(text.slice(start..<nameEnd).string)]), in: text, at: open + 1..<close)
    }

    private static func endsURL(_ byte: UInt8) -> Bool {
        byte <= .space || byte.isOne(of: "\"'<>#\\`")
    }
}
