/// One way in which two requests or responses differ. A miss reports it as it is. Refresh and diff grade it first.
package struct Difference: Equatable, Sendable {
    package enum Kind: String, CaseIterable, Sendable {
        /// The field has another value.
        case changed
        /// A field, element or entry is new, or gone.
        case added, removed
        /// `new` is the new key.
        case renamed
        /// `old` and `new` are the types.
        case retyped
        /// A field that was always there is missing in some places, but not in all.
        case missing
        /// The field is null, and never was before.
        case nulled
        /// The field has a value, and was always null before.
        case filled
        case reordered
    }

    /// A value is shown in this many characters, which fit one line of a terminal.
    private static let excerptWidth: Int = 80
    /// An excerpt that leaves out the start shows this much of what the two sides have in common.
    private static let excerptLead: Int = 20

    /// The field that differs. It has wildcards if the change repeats, or concerns the shape of all elements.
    package var field: FieldPath
    package var kind: Kind
    /// Short spellings of the two sides, for the first place where it occurs. They are recorded text, not escaped.
    package var old: String?
    package var new: String?
    /// The part of the value that has changed, if it is the same wherever the difference occurs.
    package var replacement: Replacement?

    package init(_ field: FieldPath, _ kind: Kind, old: String? = nil, new: String? = nil) {
        self.field = field
        self.kind = kind
        self.old = old.map { Self.excerpt(of: $0, differingFrom: new) }
        self.new = new.map { Self.excerpt(of: $0, differingFrom: old) }
        if kind == .changed, let old, let new { replacement = Replacement(from: old, to: new) }
    }

    /// What happened, in words that follow the field. It is one line, and safe for a terminal.
    package var summary: String {
        let old = old ?? ""
        let new = new ?? ""
        let text =
            switch kind {
            case .changed where self.old == nil && self.new == nil: "changed"
            case .changed, .retyped: "\(old) → \(new)"
            case .added: "added: \(new)"
            case .removed: "removed, was \(old)"
            case .renamed: "renamed to \(new)"
            case .missing: "missing"
            case .nulled: "null, was always \(old)"
            case .filled: "\(new), was always null"
            case .reordered: "reordered"
            }
        return text.printable
    }

    /// Two long texts are cut around the first place where they differ.
    private static func excerpt(of text: String, differingFrom other: String?) -> String {
        let width = excerptWidth
        guard let other, max(text.utf8.count, other.utf8.count) > width else { return text.shortened(to: width) }
        let common = zip(text.unicodeScalars, other.unicodeScalars).prefix { $0 == $1 }.count
        guard common > width / 2 else { return text.shortened(to: width) }
        let rest = text.unicodeScalars.dropFirst(common - excerptLead).prefix(width + 1)
        return ("…" + String(rest)).shortened(to: width)
    }
}
