import CassetteCore

/// The rules that hold for one comparison.
package struct ComparisonContext {
    let rules: Rules
    /// How many strings the documents that are compared are inside of.
    var stringDepth: Int = 0
    /// Whether both responses ended by themselves, so that a stream cannot have lost its end by being cut.
    var streamsAreWhole: Bool = false
    var ignore: FieldSet
    let watch: FieldSet
    let maps: FieldSet
    let unordered: FieldSet
    let optional: FieldSet
    /// The values that later requests send. They must be taken from the new side, or the cassette would not replay.
    let usedValues: UsedValues?

    package init(_ rules: Rules, for request: HTTPRequest, usedValues: UsedValues? = nil) {
        self.rules = rules
        ignore = FieldSet(rules[.ignore] + rules[.drop], for: request)
        unordered = FieldSet(rules[.unordered], for: request)
        watch = FieldSet(rules[.watch], for: request)
        maps = FieldSet(rules[.maps], for: request)
        optional = FieldSet(rules[.optional], for: request)
        self.usedValues = usedValues
    }

    func isUsed(_ leaf: FieldValue) -> Bool {
        usedValues?.contains(leaf.value, name: leaf.field.name) ?? false
    }

    /// All placeholders and redacted JWTs count as equal, unless a later request needs the new one.
    func isSameText(_ old: Bytes, _ new: Bytes, at field: FieldPath) -> Bool {
        if case let ignored = ignore.ranges(in: new, of: field), !ignored.isEmpty,
            ignore.masking(old, of: field) == ignore.masking(new, of: field),
            !ignored.contains(where: { usedValues?.contains(new.slice($0), name: field.name) == true })
        {
            return true
        }
        guard old != new, Placeholder.occurs(in: old) else { return old == new }
        return Placeholder.withoutClaims(old) == Placeholder.withoutClaims(new)
            || Placeholder.anonymous(old) == Placeholder.anonymous(new) && usedValues?.contains(new, name: nil) != true
    }
}
