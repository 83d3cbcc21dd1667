/// One value in a message, with its field and its place in the URL, header value or body that holds it.
///
/// Redaction, matching, kept values and linked values all see messages this way, so they agree on what a field is.
///
/// It never changes. It is a class because it is passed to many functions, and a struct of this size is copied each time.
package final class FieldValue {
    /// A function that is shown a value, and returns the splice that changes it, if any.
    package typealias Change = (FieldValue) -> Splice?

    package let field: FieldPath
    package let raw: Bytes
    package let range: Range<Int>
    package let spelling: Spelling
    /// Whether it is a string that holds JSON or XML, whose own values are shown after it.
    package let holdsDocument: Bool

    package init(
        _ field: FieldPath, in text: Bytes, at range: Range<Int>, spelling: Spelling = .plain,
        holdsDocument: Bool = false
    ) {
        self.field = field
        self.raw = text.slice(range)
        self.range = range
        self.spelling = spelling
        self.holdsDocument = holdsDocument
    }

    package var value: Bytes { spelling.decode(raw) }
    /// Whether it is a number, a boolean or null.
    var isLiteral: Bool { spelling.isLiteral }
    package var isNumber: Bool { isLiteral && !value[0].isLetter }
    /// Whether it is a parameter of a query or a form.
    var isParameter: Bool { spelling === Spelling.form }

    /// The splice that changes nothing. It keeps the values of a document in this string from being shown.
    var unchanged: Splice { Splice(range, with: raw) }

    /// Returns the splice that puts a new value in its place, with the escapes that this place needs.
    package func splice(_ value: Bytes) -> Splice { Splice(range, with: spelling.encode(value, raw)) }
}

/// Collects the splices that a function asks for while it is shown values.
func collectSplices(_ change: FieldValue.Change, over walk: ((FieldValue) -> Void) -> Void) -> [Splice] {
    var splices: [Splice] = []
    withoutActuallyEscaping(change) { change in
        walk { if let splice = change($0), splice.replacement != $0.raw { splices.append(splice) } }
    }
    return splices
}
