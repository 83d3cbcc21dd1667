import CassetteCore

/// Turns tests and their arguments into paths that are short, stable, distinct and safe on every file system.
package enum CassetteName {
    /// Returns a name such as `Suite/test`, from the names of the suites around a test and its own.
    package static func of(test components: [String]) -> String {
        components.map { component(showing: $0, identity: $0, allowsCapitals: true) }.joined(separator: "/")
    }

    /// The name of one case of a parameterised test.
    /// - Parameter repetition: How many earlier cases have arguments that look the same.
    package static func of(arguments: [Any], repetition: Int = 0) -> String {
        let texts = arguments.map(text) + (repetition > 0 ? [String(repetition + 1)] : [])
        let shown = texts.joined(separator: "-")
        let isAmbiguous = repetition > 0 || texts.count > 1 && texts.contains { $0.includes("-") }
        let identity = isAmbiguous ? texts.joined(separator: "\0") : shown
        return component(showing: shown, identity: identity, allowsCapitals: false)
    }

    /// A plain word is used as it is. Any other text is simplified, and gets a hash to keep it distinct.
    private static func component(showing text: String, identity: String, allowsCapitals: Bool) -> String {
        let isPlain = text.utf8.allSatisfy { $0.isWord && (allowsCapitals || !$0.isUppercase) }
        if isPlain, text == identity, (1...(allowsCapitals ? 120 : 48)).contains(text.utf8.count) { return text }
        let words = text.utf8.split { !$0.isAlphanumeric }.map { String(decoding: $0, as: UTF8.self) }
        let stem = words.joined(separator: "-").prefix(39)
        let hash = Bytes(identity).fingerprint
        return (stem.isEmpty ? "" : stem + "-") + hash.prefix(4) + hash.suffix(4)
    }

    /// Describes a value in a way that is the same in every run, whatever order its sets and dictionaries have.
    private static func text(of value: Any) -> String {
        let mirror = Mirror(reflecting: value)
        let parts: () -> [String] = { mirror.children.map { text(of: $0.value) } }
        switch mirror.displayStyle {
        case .set, .dictionary: return "[\(parts().sorted().joined(separator: ", "))]"
        case .collection, .tuple: return "[\(parts().joined(separator: ", "))]"
        case .optional: return parts().first.map { $0 == "nil" ? "\"nil\"" : $0 } ?? "nil"
        case .struct where !(value is any CustomStringConvertible): return "(\(parts().joined(separator: ", ")))"
        case .enum where !(value is any CustomStringConvertible) && !mirror.children.isEmpty:
            return "\(mirror.children.first?.label ?? "")(\(parts().joined()))"
        default: return String(describing: value)
        }
    }
}
