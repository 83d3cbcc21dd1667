import CassetteCore

/// Compares two strings that both hold JSON, or both hold XML.
struct DocumentComparison {
    let differences: [Change]
    /// The text for the new string, with its ignored values taken from the old, or nil to leave it as it is.
    let merged: Bytes?

    init?(_ old: JSONValue, _ new: JSONValue, at field: FieldPath, context outer: ComparisonContext) {
        func parsed(_ string: JSONValue) -> ParsedBody? {
            let value = FieldValue(field, in: string.raw, at: 0..<string.raw.count, spelling: .jsonString)
            return value.document(depth: outer.stringDepth).map { _ in
                ParsedBody(value.value, headers: [:], side: field.side)
            }
        }
        guard new.kind == .string, !Self.holdsProse(field), let before = parsed(old),
            let after = parsed(new),
            before.codec.name == after.codec.name, let trees = TreeComparison(before, after, root: field)
        else { return nil }
        var context = outer
        context.stringDepth += 1
        let comparison = JSONComparison(old: trees.old, new: trees.new, root: trees.root, context: context)
        differences = trees.graded(comparison.differences).map { difference in
            // A model makes up the arguments of a tool call, also where a string quotes the whole call.
            guard difference.field.keys.dropFirst(field.keys.count).dropLast().contains("arguments") else {
                return difference
            }
            var free = difference
            free.evidence = .toolArguments
            return free
        }
        let isEdited = after.codec is JSONCodec && comparison.merged != trees.new.raw
        merged =
            isEdited ? JSONString.quote(after.bytes.applying([Splice(trees.new.range, with: comparison.merged)])) : nil
    }

    private static func holdsProse(_ field: FieldPath) -> Bool {
        guard let name = field.name, name != BodyOutline.ownValueKey else { return false }
        return DriftWords.prose.contains(name)
    }
}
