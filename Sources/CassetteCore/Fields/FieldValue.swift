/// One value in a message, with its field and its place in the URL, header value or body that holds it.
///
/// Redaction, matching, kept values and carried values all see messages as slots, so they agree on what a field is.
struct FieldValue {
    enum Spelling: Equatable {
        case plain, percent, form, xml
        /// The range includes the quotes.
        case jsonString
        /// A number, a boolean or null.
        case jsonLiteral
    }

    let field: FieldPath
    let raw: Bytes
    let range: Range<Int>
    let spelling: Spelling

    init(_ field: FieldPath, in text: Bytes, at range: Range<Int>, spelling: Spelling = .plain) {
        self.field = field
        self.raw = text.slice(range)
        self.range = range
        self.spelling = spelling
    }

    var value: Bytes {
        switch spelling {
        case .plain, .jsonLiteral: return raw
        case .percent: return raw.percentDecoded()
        case .form: return raw.percentDecoded(plusIsSpace: true)
        case .xml: return XMLScanner.unescape(raw)
        case .jsonString:
            let inner = raw.slice(from: 1, to: raw.count - 1)
            return inner.find(.backslash) == nil ? inner : JSONString.unescape(inner)
        }
    }

    var isNumber: Bool { spelling == .jsonLiteral && !raw[0].isLetter }

    /// The splice that gives the slot a new value. A JSON number stays one if the value allows it.
    func splice(_ value: Bytes) -> Splice {
        switch spelling {
        case .plain: Splice(range, with: value)
        case .percent where field.part == .path:
            Splice(range, with: value.percentEncoded { $0.isWord || $0.isOne(of: ".~;=,:@") })
        case .percent, .form: Splice(range, with: value.percentEncoded())
        case .xml: Splice(range, with: XMLScanner.escape(value))
        case .jsonLiteral where (try? JSONValue(parsing: value))?.kind == .number: Splice(range, with: value)
        case .jsonString, .jsonLiteral: Splice(range, with: JSONString.quote(value))
        }
    }
}

/// Collects the splices that a function asks for while it is shown slots.
func collectSplices(_ change: (FieldValue) -> Splice?, over walk: ((FieldValue) -> Void) -> Void) -> [Splice] {
    var splices: [Splice] = []
    withoutActuallyEscaping(change) { change in
        walk { if let splice = change($0), splice.replacement != $0.raw { splices.append(splice) } }
    }
    return splices
}
