/// Finds the text and attribute values of XML. It checks nothing, so that a damaged document is still searched.
enum XMLScanner {
    private static let entities: [(plain: Bytes, escaped: Bytes)] = [
        ("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&apos;"),
    ]

    static func escape(_ text: Bytes) -> Bytes {
        entities.reduce(text) { $0.replacingAll($1.plain, with: $1.escaped) }
    }

    static func unescape(_ text: Bytes) -> Bytes {
        text.find(.ampersand) == nil
            ? text : entities.reversed().reduce(text) { $0.replacingAll($1.escaped, with: $1.plain) }
    }

    /// Elements are named without their namespace prefix, and attributes as `@name`.
    static func forEach(in text: Bytes, under root: FieldPath, _ visit: (FieldValue) -> Void) {
        var field = root
        var at = 0
        while at < text.count {
            let open = text.find(UInt8(ascii: "<"), from: at) ?? text.count
            let content = text.trimming(at..<open)
            if !content.isEmpty { visit(FieldValue(field, in: text, at: content, spelling: .xml)) }
            guard open < text.count else { return }

            if text.hasPrefix("<![CDATA[", at: open) {
                let end = text.find("]]>", from: open) ?? text.count
                visit(FieldValue(field, in: text, at: open + 9..<end))
                at = end + 3
                continue
            }
            let close = text.find(UInt8(ascii: ">"), from: open) ?? text.count
            at = close + 1
            if text.hasPrefix("</", at: open) {
                _ = field.steps.popLast()
            } else if let (name, nameEnd) = name(in: text, from: open + 1), field.steps.count < Limits.jsonDepth {
                field.steps.append(.key(name))
                forEachAttribute(in: text, at: nameEnd..<close, of: field, visit)
                if text[close - 1] == .slash { field.steps.removeLast() }
            }
        }
    }

    private static func name(in text: Bytes, from start: Int) -> (name: String, end: Int)? {
        let end = text.skip(from: start) { $0.isWord || $0 == .colon || $0 == .dot || $0 >= 0x80 }
        let whole = text.slice(start..<end).string
        return end > start ? (whole.cut(at: .colon)?.after ?? whole, end) : nil
    }

    private static func forEachAttribute(
        in text: Bytes, at tag: Range<Int>, of element: FieldPath, _ visit: (FieldValue) -> Void
    ) {
        let text = text.slice(from: 0, to: tag.upperBound)
        var at = tag.lowerBound
        while let (name, end) = name(in: text, from: text.skip(from: at) { $0.isSpace }), end + 1 < text.count,
            text[end] == .equals, text[end + 1].isOne(of: "\"'"), let close = text.find(text[end + 1], from: end + 2)
        {
            visit(FieldValue(element.appending(.key("@" + name)), in: text, at: end + 2..<close, spelling: .xml))
            at = close + 1
        }
    }
}
