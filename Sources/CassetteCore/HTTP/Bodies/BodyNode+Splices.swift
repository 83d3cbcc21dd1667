extension BodyNode {
    /// Shows each value to `change`, and returns the splices on `text` that it asks for.
    ///
    /// A string that holds a document is shown whole first. Its values follow, unless `change` returned a splice.
    func splices(
        in text: Bytes, under root: FieldPath, withLiterals: Bool = true, stringDepth: Int = 0,
        _ change: FieldValue.Change
    ) -> [Splice] {
        var walk = ValueWalk(text: text, field: root, withLiterals: withLiterals, stringDepth: stringDepth)
        walk.visit(self, change)
        return walk.splices
    }

    /// Shows `change` all the text of a body, with what stands between its values, and returns the splices on `text`.
    ///
    /// A part that is compressed or has a length before it is shown decoded, and is encoded again after an edit.
    /// - Parameter acrossParts: Whether binary data is also shown whole. Damaged bytes may still parse, with one secret
    ///   spread over several parts.
    func textSplices(in text: Bytes, isBinary: Bool = false, acrossParts: Bool, _ change: TextChange) -> [Splice] {
        var keepsLength = isBinary
        var parts: [(range: Range<Int>, spelling: Spelling, inner: BodyNode?)] = []
        func collect(_ node: BodyNode) {
            switch node {
            case .value(let range, let spelling) where spelling.isEncoded: parts.append((range, spelling, nil))
            case .embedded(let range, let spelling, let inner) where spelling.isEncoded:
                parts.append((range, spelling, inner))
            case .container(let container):
                keepsLength = keepsLength || container.syntax.isBinary
                for child in container.children { collect(child.node) }
            default: for child in node.children { collect(child.node) }
            }
        }
        collect(self)
        parts.sort { $0.range.lowerBound < $1.range.lowerBound }
        var found: [Splice] = []
        var done = 0
        func searchGap(upTo end: Int) {
            guard end > done else { return }
            let edits = change(text.slice(done..<end), keepsLength).filter { !keepsLength || $0.keepsLength }
            found += edits.map { $0.shifted(by: done) }
        }
        for (range, spelling, inner) in parts {
            searchGap(upTo: range.lowerBound)
            done = range.upperBound
            let raw = text.slice(range)
            let decoded = spelling.decode(raw)
            // A part with a wire type stands in `text` as it is, so it need not be shown whole by itself.
            var edits = (inner ?? .constant("")).textSplices(
                in: decoded, isBinary: spelling.holdsUnknownBytes, acrossParts: acrossParts && spelling.wireType == nil,
                change)
            // With no schema, some text reads as a protobuf message by chance. So it is searched whole as well.
            if edits.isEmpty, case .container? = inner, spelling.wireType != nil, !decoded.hasControlBytes {
                edits = change(decoded, false)
            }
            if !edits.isEmpty { found.append(Splice(range, with: spelling.encode(decoded.applying(edits), raw))) }
        }
        searchGap(upTo: text.count)
        guard acrossParts, keepsLength, !parts.isEmpty else { return found }
        let edited = text.applying(found)
        let further = change(edited, true).filter(\.keepsLength)
        return further.isEmpty ? found : [Splice(0..<text.count, with: edited.applying(further))]
    }
}

/// A function that is shown a text and returns splices on it. Where `keepsLength` is true, the text is in bytes of an
/// unknown format, and a splice that would change its length is dropped.
typealias TextChange = (_ text: Bytes, _ keepsLength: Bool) -> [Splice]
