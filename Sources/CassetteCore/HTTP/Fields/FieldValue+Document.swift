extension FieldValue {
    /// The JSON or XML that a string in a body holds. Its ranges refer to `value`.
    /// - Parameter depth: How many strings this one is inside of.
    package func document(depth: Int) -> BodyNode? {
        guard raw.count >= 7, !isLiteral, depth < Limits.stringDepth, !field.steps.isEmpty else { return nil }
        // Most strings are ruled out by their first character, with no decoding.
        guard spelling !== Spelling.jsonString || raw[1].isOne(of: "{[<\\ ") else { return nil }
        return spelling.holdsUnknownBytes ? nil : BodyNode(documentIn: value)
    }
}

extension BodyNode {
    /// Markup that starts with one of these is a piece of a page, and so is content and not data.
    private static let htmlNames: Set<String> = [
        "a", "article", "b", "blockquote", "body", "br", "code", "div", "em", "figure", "h1", "h2", "h3", "h4", "h5",
        "h6", "html", "i", "iframe", "img", "li", "ol", "p", "pre", "script", "section", "span", "strong", "svg",
        "table", "u", "ul",
    ]

    /// Reads a text that is a JSON object, a JSON array or an XML document, and is not empty.
    init?(documentIn text: Bytes) {
        let start = text.skip(from: 0) { $0.isSpace }
        guard start < text.count else { return nil }
        if text[start] != UInt8(ascii: "<") {
            guard let json = JSONValue(container: text) else { return nil }
            self = .json(json, offset: 0)
            return
        }
        let name = text.slice(start + 1..<text.skip(from: start + 1) { $0.isWord }).string
        guard !Self.htmlNames.contains(name.lowercased()), case let parsed = XMLParser.parse(text), parsed.isWellFormed
        else { return nil }
        self = parsed.tree
    }
}
