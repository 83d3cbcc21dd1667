/// A run of letters and digits anywhere in a message: in a value, a JSON key or the name of a form's field.
///
/// Unlike a `Mention`, it needs no name that says what it is, and it cannot be replaced.
package struct MessageToken {
    /// It is in lower case.
    package let text: Bytes
    package let field: FieldPath
    /// The value or the name that it is a part of.
    let whole: Bytes
    /// The words of the value's name. For a segment of the path, they are those of the segment before it.
    package let label: [String]
    package let isInName: Bool

    /// Whether it may be an id even with nothing to compare it with, which a plain word may not.
    package var looksLikeID: Bool { Words.mayBeID(text) }

    /// Whether an equal id would mean the same thing. An amount, or a header such as `Content-Length`, is equal to one only
    /// by chance.
    package var mayStandForID: Bool {
        if text.count >= Words.shortestDistinctive { return true }
        if field.part == .header { return field.name == "location" }
        return NameMeaning.role(ofName: label) != .measure
    }

    /// Whether it stands in a sentence. With `=`, the text may be a statement or a filter.
    var isInProse: Bool { !isInName && whole.contains(where: \.isSpace) && whole.find(.equals) == nil }

    /// A longer run of base64 is a file, in which any short token stands by chance.
    private static let longestBase64Value: Int = 256

    package static func all(in message: some HTTPMessage) -> [MessageToken] {
        var tokens: [MessageToken] = []
        var seen: Set<Bytes> = []
        var names: Set<String> = []
        var previousSegment = ""
        let isJSONRPC = message.body.bytes.find("\"jsonrpc\"") != nil
        func add(_ whole: Bytes, at field: FieldPath, label: String, isInName: Bool = false) {
            let words = NameMeaning.words(of: label)
            tokens += split(whole).map {
                MessageToken(text: $0, field: field, whole: whole, label: words, isInName: isInName)
            }
        }
        message.forEachFieldValue { leaf in
            let field = leaf.field.folded
            if field.part == .cookie { return }
            for key in field.keys where field.part != .header && names.insert(key).inserted {
                add(Bytes(key), at: field, label: "", isInName: true)
            }
            // The id of a JSON-RPC message numbers the call.
            let isCallNumber = isJSONRPC && field.keys == ["id"]
            guard LinkCriteria.isLinkable(leaf), !leaf.holdsDocument, !isCallNumber, !isFile(leaf.value) else {
                if field.part == .body, !leaf.holdsDocument { seen.formUnion(split(leaf.raw)) }
                return
            }
            add(leaf.value, at: field, label: field.name ?? previousSegment)
            previousSegment = field.part == .path ? leaf.value.string : ""
        }

        // No value stands under the key of an empty object.
        guard JSONValue(container: message.body.bytes) != nil else { return tokens }
        seen.formUnion(tokens.filter { $0.field.part == .body }.map(\.text))
        let body = FieldPath(type(of: message).side, .body)
        for text in split(message.body.bytes) where seen.insert(text).inserted {
            tokens.append(MessageToken(text: text, field: body, whole: text, label: [], isInName: true))
        }
        return tokens
    }

    /// Splits a text at every character that is no letter or digit. A UUID, a time and a number such as `1.5` stay whole,
    /// since their pieces are equal to other values by chance. A placeholder gives no token.
    package static func split(_ encoded: Bytes) -> [Bytes] {
        let text = encoded.percentDecoded()
        let placeholders = Set(Placeholder.all(in: text).map(\.range))
        let units = Words.uuids(in: text) + Timestamp.all(in: text).map(\.range) + placeholders
        let unitEnds = Dictionary(units.map { ($0.lowerBound, $0.upperBound) }, uniquingKeysWith: max)
        var tokens: [Bytes] = []
        var end = 0
        while case let start = text.skip(from: end, while: { !$0.isAlphanumeric }), start < text.count {
            end = max(unitEnds[start] ?? 0, endOfRun(in: text, from: start))
            guard !placeholders.contains(start..<end) else { continue }
            // A client may leave out the hyphens of a UUID.
            tokens.append(Bytes(text.slice(start..<end).filter { $0 != .hyphen }.map(\.lowercased)))
        }
        return tokens
    }

    /// The token of an id that comes after any prefix.
    package static func mostTelling(in id: Bytes) -> Bytes? {
        let tokens = split(id)
        return tokens.filter(Words.hasDigit).max { $0.count < $1.count } ?? tokens.last
    }

    private static func endOfRun(in text: Bytes, from start: Int) -> Int {
        var end = text.skip(from: start) { $0.isAlphanumeric }
        while end + 1 < text.count, text[end] == .dot, text[end - 1].isDigit, text[end + 1].isDigit {
            end = text.skip(from: end + 1) { $0.isAlphanumeric }
        }
        return end
    }

    private static func isFile(_ value: Bytes) -> Bool {
        guard value.isText else { return true }
        return value.count > longestBase64Value
            && value.suffix(longestBase64Value).allSatisfy { $0.isBase64 || $0 == .equals }
    }
}
