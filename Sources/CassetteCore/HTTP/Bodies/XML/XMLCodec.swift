/// Well-formed XML that holds data. Elements are named without their namespace prefix, and attributes as `@name`.
struct XMLCodec: BodyCodec {
    let name: String = "XML"

    static func looksLikeXML(_ bytes: Bytes, mediaType: String?) -> Bool {
        let text = bytes.droppingByteOrderMark
        let start = text.skip(from: 0) { $0.isSpace }
        return text.hasPrefix("<?xml", at: start)
            || text.hasPrefix("<", at: start) && mediaType?.includes("html") != true
    }

    func tree(of source: BodySource) -> BodyNode? {
        // A page or a picture is content. Its markup may change without breaking a client.
        let isContent = source.mediaType.map { $0.includes("html") || $0.hasPrefix("image/") } ?? false
        guard !isContent, Self.looksLikeXML(source.bytes, mediaType: source.mediaType) else { return nil }
        let parsed = XMLParser.parse(source.bytes)
        if let problem = parsed.problem { source.note(problem: problem) }
        return parsed.isWellFormed ? parsed.tree : nil
    }
}

/// Markup that is damaged, or is not data. It counts as text, but its values are still found by name.
struct LooseXMLCodec: BodyCodec {
    let name: String = "text"
    let hasFields: Bool = false

    func tree(of source: BodySource) -> BodyNode? {
        guard XMLCodec.looksLikeXML(source.bytes, mediaType: source.mediaType) else { return nil }
        let tree = XMLParser.parse(source.bytes).tree
        // The tree may leave things out, so all that lies between its values counts too.
        let emptied = BodyCursor(tree, in: source.bytes, at: FieldPath(source.side, .body)).splices {
            Splice($0.range, with: "")
        }
        return .object([(nil, tree), (nil, .constant(source.bytes.applying(emptied)))])
    }
}

extension Bytes {
    /// A longer line of XML does not fit a review.
    private static let longestXMLLine: Int = 120

    /// A long line of XML in pieces of about one element each. Joined, they are the line again.
    var xmlPieces: [Bytes] {
        var pieces: [Bytes] = []
        var start = 0
        var from = 0
        while let seam = find("><", from: from) {
            from = seam + 1
            let isEmptyElement =
                hasPrefix("</", at: from) && find("</", from: start) == from && !hasPrefix("/", at: seam - 1)
            guard !isEmptyElement, !hasPrefix("<![CDATA[", at: from), !hasPrefix("]]></", at: seam - 2) else {
                continue
            }
            pieces.append(slice(start..<from))
            start = from
        }
        return pieces + [slice(from: start)]
    }

    /// The lines of a text with their line feeds. Those of XML are cut further where they are long.
    func readablePieces(mediaType: String?) -> [Bytes] {
        var lines: [Bytes] = []
        var start = 0
        while start < count {
            let end = (find(.lineFeed, from: start) ?? count - 1) + 1
            lines.append(slice(start..<end))
            start = end
        }
        guard XMLCodec.looksLikeXML(self, mediaType: mediaType) else { return lines }
        // A document that is not laid out has one line, after that of its declaration.
        let isLaidOut = lines.count > 2
        return lines.flatMap { !isLaidOut || $0.count > Self.longestXMLLine ? $0.xmlPieces : [$0] }
    }
}
