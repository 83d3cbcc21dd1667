/// Finds the text and attribute values of XML. It checks nothing, so that a damaged document is still searched.
///
/// Elements are named without their namespace prefix, and attributes as `@name`.
struct XMLCodec: BodyCodec {
    let name: String = "text"
    let hasFields: Bool = false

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

    func tree(of text: Bytes, headers: Headers) -> BodyNode? {
        guard text.hasPrefix("<?xml") || text.trimmed.hasPrefix("<") && headers.mediaType?.includes("html") != true
        else { return nil }
        var at = 0
        var members: [BodyNode.Member] = []
        while at < text.count { members += content(of: text, from: &at, depth: 0) }
        return .object(members)
    }

    /// Reads the members of an element up to its end tag, and moves `at` past that tag.
    private func content(of text: Bytes, from at: inout Int, depth: Int) -> [BodyNode.Member] {
        var members: [BodyNode.Member] = []
        while at < text.count {
            let open = text.find(UInt8(ascii: "<"), from: at) ?? text.count
            if case let range = text.trimming(at..<open), !range.isEmpty { members.append((nil, .value(range, .xml))) }
            let isCharacterData = text.hasPrefix("<![CDATA[", at: open)
            let close = text.find(isCharacterData ? "]]>" : ">", from: open) ?? text.count
            at = close + (isCharacterData ? 3 : 1)
            if isCharacterData {
                members.append((nil, .value(open + 9..<close, .plain)))
            } else if text.hasPrefix("</", at: open) {
                break
            } else if open < text.count, let (name, nameEnd) = name(in: text, from: open + 1), depth < Limits.jsonDepth
            {
                let children = text[close - 1] == .slash ? [] : content(of: text, from: &at, depth: depth + 1)
                members.append(
                    (name, .object(attributes(in: text.slice(from: 0, to: close), from: nameEnd) + children)))
            }
        }
        return members
    }

    private func name(in text: Bytes, from start: Int) -> (name: String, end: Int)? {
        let end = text.skip(from: start) { $0.isWord || $0 == .colon || $0 == .dot || $0 >= 0x80 }
        let whole = text.slice(start..<end).string
        return end > start ? (whole.cut(at: .colon)?.after ?? whole, end) : nil
    }

    private func attributes(in tag: Bytes, from start: Int) -> [BodyNode.Member] {
        var attributes: [BodyNode.Member] = []
        var at = start
        while let (name, end) = name(in: tag, from: tag.skip(from: at) { $0.isSpace }), end + 1 < tag.count,
            tag[end] == .equals, tag[end + 1].isOne(of: "\"'"), let close = tag.find(tag[end + 1], from: end + 2)
        {
            attributes.append(("@" + name, .value(end + 2..<close, .xml)))
            at = close + 1
        }
        return attributes
    }
}
