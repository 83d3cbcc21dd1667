/// The name of an element or an attribute.
struct XMLName {
    let whole: Bytes
    /// It is empty if the name has no prefix.
    let prefix: Bytes
    let local: Bytes

    init(_ whole: Bytes) {
        let colon = whole.find(.colon)
        self.whole = whole
        prefix = whole.slice(from: 0, to: colon ?? 0)
        local = whole.slice(from: colon.map { $0 + 1 } ?? 0)
    }

    static func end(in text: Bytes, from start: Int) -> Int {
        text.skip(from: start) { $0.isWord || $0 == .colon || $0 == .dot || $0 >= 0x80 }
    }
}

struct XMLAttribute {
    let name: XMLName
    /// The range of the value, without its quotes.
    let value: Range<Int>
    /// The range of the whole attribute, with the white space before it.
    let range: Range<Int>

    /// The prefix that an `xmlns` attribute declares. It is empty for the default namespace.
    var declaredPrefix: Bytes? { name.whole == "xmlns" ? "" : name.prefix == "xmlns" ? name.local : nil }

    func isWellFormed(in text: Bytes) -> Bool {
        text[range.lowerBound].isSpace && text.slice(value).find(UInt8(ascii: "<")) == nil
            && !XMLText.hasBareAmpersand(text.slice(value))
    }

    /// Reads the attributes of a start tag, and moves `at` past the last.
    static func read(in text: Bytes, from at: inout Int) -> [XMLAttribute] {
        var attributes: [XMLAttribute] = []
        while true {
            let start = text.skip(from: at) { $0.isSpace }
            let end = XMLName.end(in: text, from: start)
            let sign = text.skip(from: end) { $0.isSpace }
            guard end > start, text.hasPrefix("=", at: sign) else { return attributes }
            let open = text.skip(from: sign + 1) { $0.isSpace }
            guard open < text.count, text[open].isOne(of: "\"'"), let close = text.find(text[open], from: open + 1)
            else {
                return attributes
            }
            attributes.append(
                XMLAttribute(name: XMLName(text.slice(start..<end)), value: open + 1..<close, range: at..<close + 1))
            at = close + 1
        }
    }
}
