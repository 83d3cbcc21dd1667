/// Reads XML into a tree with byte ranges. It reads on after a fault, so that a damaged document is still searched.
///
/// It never reads a DTD, and so never fetches or expands an entity.
struct XMLParser {
    private typealias Child = BodyContainer.Child

    private let text: Bytes
    private var at: Int
    private var isWellFormed: Bool = true
    private var isTooDeep: Bool = false
    /// How many elements have been begun.
    private var elementCount: Int = 0
    /// Whether `xml:space="preserve"` is in force, so that no white space is indentation.
    private var preservesSpace: Bool = false
    /// The declarations that are in scope for each prefix, innermost last. The default namespace has no prefix.
    private var namespaces: [Bytes: [Bytes]] = [:]

    private static let schemaInstance: Bytes = "http://www.w3.org/2001/XMLSchema-instance"

    static func parse(_ text: Bytes, preservesSpace: Bool = false) -> (
        tree: BodyNode, isWellFormed: Bool, problem: String?
    ) {
        let unread = BodyNode.value(0..<text.count, .plain)
        guard text.count <= Limits.decodedBody else {
            return (unread, false, "of XML that is larger than \(byteCount(Limits.decodedBody))")
        }
        var parser = XMLParser(text: text, at: text.count - text.droppingByteOrderMark.count)
        parser.preservesSpace = preservesSpace
        var children: [Child] = []
        while parser.at < text.count {
            children += parser.content(namespace: "", depth: 0)
            // Here an end tag has no start tag.
            if parser.at < text.count { parser.skipEndTag(of: nil) }
        }
        guard !parser.hasTooManyElements else { return (unread, false, BodySource.Reading.tooManyValues) }
        let hasOneRoot =
            children.count { $0.name?.hasPrefix("?") != true } == 1 && children.allSatisfy { $0.name != nil }
        let tree = BodyNode.container(BodyContainer(kind: .elements, children: children, syntax: XMLSyntax(tag: nil)))
        let problem = parser.isTooDeep ? "of XML that is deeper than \(Limits.bodyDepth)" : nil
        return (tree, parser.isWellFormed && hasOneRoot, problem)
    }

    private var hasTooManyElements: Bool {
        elementCount * BodySource.Reading.weights.element > Limits.values(inBodyOf: text.count)
    }

    /// Reads children up to the next end tag of their parent.
    private mutating func content(namespace: Bytes, depth: Int) -> [Child] {
        var children: [Child] = []
        while at < text.count {
            let range = characterData()
            if !XMLText.content.decode(text.slice(range)).allSatisfy(\.isSpace)
                || depth > 0 && isSpaceOnly(range, after: children) || depth > 0 && preservesSpace && !range.isEmpty
            {
                children.append(Child(name: nil, node: .value(range, XMLText.content), range: range))
            }
            guard at < text.count, !text.hasPrefix("</", at: at) else { break }
            if text.hasPrefix("<?", at: at) || text.hasPrefix("<!", at: at) {
                children += declaration()
            } else if let element = element(in: namespace, depth: depth) {
                children.append(element)
            }
        }
        return children
    }

    /// Whether white space is all that an element holds. Unless it is indentation, it is the element's value.
    private func isSpaceOnly(_ range: Range<Int>, after children: [Child]) -> Bool {
        children.isEmpty && text.hasPrefix("</", at: at) && !XMLText.content.decode(text.slice(range)).isEmpty
    }

    /// Reads text, CDATA sections and comments up to the next tag, and returns their range without its indentation.
    private mutating func characterData() -> Range<Int> {
        let start = at
        while true {
            let end = text.find(UInt8(ascii: "<"), from: at) ?? text.count
            if XMLText.hasBareAmpersand(text.slice(at..<end)) { isWellFormed = false }
            at = end
            guard text.hasPrefix("<!", at: at) else { break }
            if text.hasPrefix("<![CDATA[", at: at) {
                skip(past: "]]>", from: at + 9)
            } else if text.hasPrefix("<!--", at: at) {
                skip(past: "-->", from: at + 4)
            } else {
                break
            }
        }
        let inner = text.trimming(start..<at)
        let isIndented = text.slice(start..<inner.lowerBound).find(.lineFeed) != nil
        return isIndented && !preservesSpace ? inner : start..<at
    }

    /// Reads a processing instruction or a document type. Both count as they are written, but `<?xml … ?>` does not.
    private mutating func declaration() -> [Child] {
        let start = at
        let name = text.slice(start + 2..<nameEnd(from: start + 2)).string
        if text.hasPrefix("<?", at: start) { skip(past: "?>", from: start + 2) } else { skipDocumentType() }
        return name == "xml"
            ? [] : [Child(name: "?" + name, node: .constant(text.slice(start..<at)), range: start..<at)]
    }

    private mutating func skipDocumentType() {
        var isInSubset = false
        while at < text.count, isInSubset || text[at] != UInt8(ascii: ">") {
            if text.hasPrefix("<!--", at: at) {
                skip(past: "-->", from: at + 4)
            } else if text[at].isOne(of: "\"'") {
                skip(past: text.slice(at..<at + 1), from: at + 1)
            } else {
                if text[at].isOne(of: "[]") { isInSubset = text[at] == UInt8(ascii: "[") }
                at += 1
            }
        }
        skip(past: ">", from: at)
    }

    private mutating func element(in parentNamespace: Bytes, depth: Int) -> Child? {
        elementCount += 1
        guard !hasTooManyElements else {
            at = text.count
            return nil
        }
        let start = at
        at = nameEnd(from: start + 1)
        isTooDeep = isTooDeep || depth >= Limits.bodyDepth
        guard at > start + 1, depth < Limits.bodyDepth else {
            isWellFormed = false
            return nil
        }
        let name = XMLName(text.slice(start + 1..<at))
        let attributes = XMLAttribute.read(in: text, from: &at)
        for attribute in attributes {
            if !attribute.isWellFormed(in: text) { isWellFormed = false }
            attribute.declaredPrefix.map { namespaces[$0, default: []].append(value(of: attribute)) }
        }
        defer { for attribute in attributes { attribute.declaredPrefix.map { _ = namespaces[$0]?.popLast() } } }
        let namespace = namespace(of: name.prefix)
        var children = attributes.filter { $0.declaredPrefix == nil }.flatMap {
            [child(for: $0)] + namespaceChild(of: $0)
        }
        if namespace != parentNamespace {
            children.append(Child(name: "@xmlns", node: .constant(namespace), range: at..<at))
        }
        var tag = XMLSyntax.Tag(wholeName: name.whole, attributesEnd: at, contentEnd: nil)
        at = text.skip(from: at) { $0.isSpace }
        let isEmpty = text.hasPrefix("/>", at: at)
        if !isEmpty, !text.hasPrefix(">", at: at) { isWellFormed = false }
        skip(past: ">", from: at)
        if !isEmpty {
            let inherited = preservesSpace
            if let space = attributes.first(where: { $0.name.whole == "xml:space" }) {
                preservesSpace = value(of: space) == "preserve"
            }
            children += content(namespace: namespace, depth: depth + 1)
            preservesSpace = inherited
            tag.contentEnd = at
            skipEndTag(of: name)
        }
        let container = BodyContainer(kind: .elements, children: children, syntax: XMLSyntax(tag: tag))
        return Child(name: name.local.string, node: .container(container), range: start..<at)
    }

    private func child(for attribute: XMLAttribute) -> Child {
        let name = "@" + attribute.name.local.string
        guard name == "@type", !attribute.name.prefix.isEmpty,
            namespace(of: attribute.name.prefix) == Self.schemaInstance
        else {
            return Child(name: name, node: .value(attribute.value, XMLText.attribute), range: attribute.range)
        }
        // The value of xsi:type has a prefix of its own.
        let type = XMLName(value(of: attribute))
        return Child(
            name: name, node: .constant("{\(namespace(of: type.prefix))}\(type.local)"), range: attribute.range)
    }

    /// Names leave out their prefix, so the namespace of an attribute that has one is a child beside it.
    private func namespaceChild(of attribute: XMLAttribute) -> [Child] {
        let namespace = namespace(of: attribute.name.prefix)
        guard !attribute.name.prefix.isEmpty, namespace != Self.schemaInstance else { return [] }
        let end = attribute.range.upperBound
        return [Child(name: "@xmlns:\(attribute.name.local)", node: .constant(namespace), range: end..<end)]
    }

    private func value(of attribute: XMLAttribute) -> Bytes { XMLText.unescape(text.slice(attribute.value)) }

    /// A prefix that was never declared stands for itself.
    private func namespace(of prefix: Bytes) -> Bytes { namespaces[prefix]?.last ?? prefix }

    private mutating func skipEndTag(of name: XMLName?) {
        let isThere = text.hasPrefix("</", at: at)
        if !isThere || text.slice(at + 2..<nameEnd(from: at + 2)) != name?.whole { isWellFormed = false }
        skip(past: ">", from: at)
    }

    private mutating func skip(past end: Bytes, from start: Int) {
        let found = text.find(end, from: start)
        if found == nil { isWellFormed = false }
        at = found.map { $0 + end.count } ?? text.count
    }

    private func nameEnd(from start: Int) -> Int { XMLName.end(in: text, from: start) }
}
