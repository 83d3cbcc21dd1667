/// A property list in XML, with the fields that the same data would have in JSON. Dates are text.
struct XMLPlistCodec: BodyCodec {
    let name: String = "a property list"

    /// The root's tag stands within so many bytes, after the declaration and the document type.
    private static let longestProlog: Int = 512

    private static let number: Spelling = Spelling(
        isLiteral: true, decode: { $0.trimmed },
        encode: { value, raw in
            (try? JSONValue(parsing: value))?.kind == .number ? value : raw
        })
    /// The range of a boolean is its whole element.
    private static let boolean: Spelling = Spelling(
        isLiteral: true, decode: { $0.hasPrefix("<true") ? "true" : "false" }, encode: { _, raw in raw })
    private static let data: Spelling = Spelling(
        isEncoded: true, holdsUnknownBytes: true, decode: { Bytes($0.filter { !$0.isSpace }).base64Decoded ?? $0 },
        encode: { value, _ in value.base64Encoded })

    func tree(of source: BodySource) -> BodyNode? {
        let text = source.bytes
        guard XMLCodec.looksLikeXML(text, mediaType: source.mediaType),
            text.slice(0..<min(text.count, Self.longestProlog)).find("<plist") != nil,
            case let parsed = XMLParser.parse(text, preservesSpace: true), parsed.isWellFormed,
            case .container(let document) = parsed.tree,
            let root = document.children.first(where: { $0.name == "plist" }),
            case let values = Self.elements(in: root, of: text), values.count == 1
        else { return nil }
        return Self.node(of: values[0], in: text)
    }

    /// What an element holds, without its indentation and its comments.
    private static func elements(in element: BodyContainer.Child, of text: Bytes) -> [BodyContainer.Child] {
        content(of: element).filter { $0.name != nil || !XMLText.content.decode(text.slice($0.range)).trimmed.isEmpty }
    }

    /// What an element holds, without its attributes.
    private static func content(of element: BodyContainer.Child) -> [BodyContainer.Child] {
        guard case .container(let container) = element.node else { return [] }
        return container.children.filter { $0.name?.hasPrefix("@") != true }
    }

    /// Returns nil for anything that a property list cannot have. The body then counts as other XML does.
    private static func node(of element: BodyContainer.Child, in text: Bytes) -> BodyNode? {
        let inside = content(of: element)
        if element.name == "dict" || element.name == "array" {
            return container(
                element, holding: elements(in: element, of: text), in: text)
        }
        guard inside.count <= 1, inside.first?.name == nil else { return nil }
        switch (element.name, inside.first?.range) {
        case ("true", nil), ("false", nil): return .value(element.range, boolean)
        case ("string", nil), ("data", nil): return .constant("")
        case ("string", let range?), ("date", let range?): return .value(range, XMLText.content)
        case ("data", let range?): return .value(range, data)
        case ("integer", let range?), ("real", let range?):
            let isJSON = (try? JSONValue(parsing: text.slice(range)))?.kind == .number
            return .value(range, isJSON ? number : XMLText.content)
        default: return nil
        }
    }

    private static func container(
        _ element: BodyContainer.Child, holding elements: [BodyContainer.Child], in text: Bytes
    )
        -> BodyNode?
    {
        let step = element.name == "dict" ? 2 : 1
        guard elements.count.isMultiple(of: step) else { return nil }
        var children: [BodyContainer.Child] = []
        for index in stride(from: 0, to: elements.count, by: step) {
            let (first, last) = (elements[index], elements[index + step - 1])
            guard step == 1 || first.name == "key", let node = node(of: last, in: text) else { return nil }
            let key = content(of: first).first.map { XMLText.content.decode(text.slice($0.range)).string } ?? ""
            children.append(
                BodyContainer.Child(
                    name: step == 2 ? key : nil, node: node, range: first.range.lowerBound..<last.range.upperBound,
                    form: last.name == "date" || last.name == "data" ? last.name : nil))
        }
        let syntax = Syntax(element: element.range, isDictionary: step == 2)
        return .container(BodyContainer(kind: step == 2 ? .map : .list, children: children, syntax: syntax))
    }

    private struct Syntax: ContainerSyntax {
        let element: Range<Int>
        let isDictionary: Bool
        let isBinary: Bool = false

        func replacing(_ child: BodyContainer.Child, with value: JSONValue, in _: Bytes) -> Splice? {
            Self.member(child.name, value).map { Splice(child.range, with: $0) }
        }

        func adding(_ name: String, value: JSONValue, in text: Bytes) -> Splice? {
            guard isDictionary, let member = Self.member(name, value) else { return nil }
            guard let endTag = text.slice(element).lastIndex(of: UInt8(ascii: "<")), endTag > 0 else {
                return Splice(element, with: "<dict>\(member)</dict>")
            }
            return Splice(element.lowerBound + endTag..<element.lowerBound + endTag, with: member)
        }

        /// Returns nil for null, which a property list cannot hold.
        private static func member(_ name: String?, _ value: JSONValue) -> Bytes? {
            func element(_ tag: String, _ content: Bytes?) -> Bytes? { content.map { "<\(tag)>\($0)</\(tag)>" } }
            let key = name.flatMap { element("key", XMLText.escape(Bytes($0))) } ?? ""
            let markup: Bytes? =
                switch value.kind {
                case .null: nil
                case .boolean: "<\(value.raw)/>"
                case .number: element(Int64(value.raw.string) == nil ? "real" : "integer", value.raw)
                case .string: element("string", XMLText.escape(value.content, leavingQuotes: true))
                case .array: element("array", Bytes(joiningAll: value.elements.map { member(nil, $0) }))
                case .object: element("dict", Bytes(joiningAll: value.members.map { member($0.name, $0.value) }))
                }
            return Bytes(joiningAll: [key, markup])
        }
    }
}
