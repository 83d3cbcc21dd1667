/// A function that is shown a text and returns splices on it. Where `keepsLength` is true, the text is in bytes of an
/// unknown format, and a splice that would change its length is dropped.
package typealias TextChange = (_ text: Bytes, _ keepsLength: Bool) -> [Splice]

extension BodyCursor {
    private typealias EncodedPart = (value: FieldValue, cursor: BodyCursor)

    /// Shows `change` all the text of a body, with what stands between its values, and returns the splices on `text`.
    ///
    /// A part that is compressed or has a length before it is shown decoded, and is encoded again after an edit.
    /// - Parameter acrossParts: Whether binary data is also shown whole. Damaged bytes may still parse, with one secret
    ///   spread over several parts.
    func textSplices(isBinary: Bool = false, acrossParts: Bool, _ change: TextChange) -> [Splice] {
        var keepsLength = isBinary
        var parts: [EncodedPart] = []
        collectEncodedParts(into: &parts, isBinary: &keepsLength)
        parts.sort { $0.value.range.lowerBound < $1.value.range.lowerBound }
        var found: [Splice] = []
        var done = 0
        func searchGap(upTo end: Int) {
            guard end > done else { return }
            let edits = change(text.slice(done..<end), keepsLength).filter { !keepsLength || $0.keepsLength }
            found += edits.map { $0.shifted(by: done) }
        }
        for (value, part) in parts {
            searchGap(upTo: value.range.lowerBound)
            done = value.range.upperBound
            found += part.textSplices(inside: value, acrossParts: acrossParts, change)
        }
        searchGap(upTo: text.count)
        guard acrossParts, keepsLength, !parts.isEmpty else { return found }
        let edited = text.applying(found)
        let further = change(edited, true).filter(\.keepsLength)
        return further.isEmpty ? found : [Splice(0..<text.count, with: edited.applying(further))]
    }

    func containsText(acrossParts: Bool, where test: (Bytes) -> Bool) -> Bool {
        var isFound = false
        _ = textSplices(acrossParts: acrossParts) { text, _ in
            isFound = isFound || test(text)
            return []
        }
        return isFound
    }

    private func collectEncodedParts(into parts: inout [EncodedPart], isBinary: inout Bool) {
        switch node {
        case .json:
            // JSON is text throughout, so its values need no visit.
            return
        case .value(_, let spelling), .embedded(_, let spelling, _):
            // Only binary formats have wire types, and their values may stand in no container.
            if spelling.mayLeaveBytesOut || spelling.wireType != nil { isBinary = true }
            if spelling.isEncoded, let value { parts.append((value, self)) }
        default:
            if container?.syntax.isBinary == true { isBinary = true }
            forEachChild { _, child in child.collectEncodedParts(into: &parts, isBinary: &isBinary) }
        }
    }

    private func textSplices(inside value: FieldValue, acrossParts: Bool, _ change: TextChange) -> [Splice] {
        let inner = embedded ?? BodyCursor(.constant(""), in: value.value, at: field)
        let hasWireType = value.spelling.wireType != nil
        // A part with a wire type stands in `text` as it is, so it need not be shown whole by itself.
        var edits = inner.textSplices(
            isBinary: value.spelling.holdsUnknownBytes, acrossParts: acrossParts && !hasWireType, change)
        // With no schema, some text reads as a protobuf message by chance. So it is searched whole as well.
        if edits.isEmpty, hasWireType, case .container = inner.node, !inner.text.hasControlBytes {
            edits = change(inner.text, false)
        }
        return writingBack(edits, madeIn: inner)
    }
}
