/// Writes the attributes and the child elements of one element.
struct XMLSyntax: ContainerSyntax {
    struct Tag {
        /// The name with its prefix. A document may have millions of tags, so the name's parts are not kept.
        let wholeName: Bytes
        /// The offset after the last attribute.
        let attributesEnd: Int
        /// The offset of the end tag. It is nil for an element such as `<a/>`.
        var contentEnd: Int?

        var name: XMLName { XMLName(wholeName) }
    }

    /// It is nil for the document, which has one element and no attributes.
    let tag: Tag?
    let isBinary: Bool = false

    func replacing(_ child: BodyContainer.Child, with value: JSONValue, in text: Bytes) -> Splice? {
        guard case .container(let element) = child.node, let tag = (element.syntax as? XMLSyntax)?.tag else {
            guard case .value(let range, let spelling) = child.node, let plain = Self.plainText(of: value) else {
                return nil
            }
            return Splice(range, with: spelling.encode(plain, text.slice(range)))
        }
        let start = text.slice(child.range.lowerBound..<tag.attributesEnd)
        return Self.elements(tag.name, start: start, value: value).map { Splice(child.range, with: $0) }
    }

    func adding(_ name: String, value: JSONValue, in text: Bytes) -> Splice? {
        guard let tag, let markup = Self.member(name, value: value, prefix: tag.name.prefix) else { return nil }
        let end = tag.attributesEnd
        if name.hasPrefix("@") { return Splice(end..<end, with: markup) }
        if let contentEnd = tag.contentEnd { return Splice(contentEnd..<contentEnd, with: markup) }
        return text.find("/>", from: end).map { Splice($0..<$0 + 2, with: ">\(markup)</\(tag.name.whole)>") }
    }

    private static func plainText(of value: JSONValue) -> Bytes? {
        value.isContainer || value.kind == .null ? nil : value.content
    }

    private static func member(_ name: String, value: JSONValue, prefix: Bytes) -> Bytes? {
        let local = Bytes(name).slice(from: name.hasPrefix("@") ? 1 : 0)
        guard !local.isEmpty, XMLName.end(in: local, from: 0) == local.count else { return nil }
        if name.hasPrefix("@") {
            return plainText(of: value).map { " \(local)=\"\(XMLText.attribute.encode($0, ""))\"" }
        }
        let whole = XMLName(prefix.isEmpty ? local : "\(prefix):\(local)")
        return elements(whole, start: "<\(whole.whole)", value: value)
    }

    /// An array is written as one element for each of its values, and null as `xsi:nil`.
    /// - Parameter start: The start tag up to the end of its attributes.
    private static func elements(_ name: XMLName, start: Bytes, value: JSONValue) -> Bytes? {

        func members(areAttributes: Bool) -> Bytes? {
            Bytes(
                joiningAll:
                    value.members.filter { $0.name.hasPrefix("@") == areAttributes }.map {
                        member($0.name, value: $0.value, prefix: name.prefix)
                    })
        }
        switch value.kind {
        case .array: return Bytes(joiningAll: value.elements.map { elements(name, start: start, value: $0) })
        case .null: return "<\(name.whole) xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\" xsi:nil=\"true\"/>"
        case .object:
            return Bytes(joiningAll: [
                start, members(areAttributes: true), ">", members(areAttributes: false), "</\(name.whole)>",
            ])
        default:
            return Bytes(joiningAll: [
                start, ">", XMLText.escape(value.content, leavingQuotes: true), "</\(name.whole)>",
            ])
        }
    }
}
