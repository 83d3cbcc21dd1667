/// Why a value that might have been taken for a secret is none.
package enum SecretExcuse: Hashable, Sendable {
    /// A `keep` rule names its field.
    case rule(Rule)
    /// Its name ends in `token`, but is that of a cursor or an idempotency token.
    case pagingToken
    /// Its name is that of a header with a key, but of one such as a cache's.
    case plainKey
    /// Its name ends in `pass`, but is that of a ticket or a step.
    case otherPass
    /// It is a word such as `required`.
    case setting
    /// It is a `token` that a language model wrote.
    case modelText
    /// It is a label or a validation error, under the name of the field that it is about.
    case label
    case preferenceCookie

    /// The fields of a redacted interaction whose values a rule or a list has kept from being hidden.
    package static func all(in untyped: Interaction, rules: Rules) -> [(field: FieldPath, excuse: SecretExcuse)] {
        let interaction = rules.typed(untyped)
        let fieldRules = SecretRules(rules, for: interaction.request)
        let finder = SecretFinder(rules: rules)
        var found: [(field: FieldPath, excuse: SecretExcuse)] = []
        func add(_ leaf: FieldValue) {
            guard !leaf.holdsDocument, !leaf.value.isEmpty, !Placeholder.occurs(in: leaf.value) else { return }
            if let rule = fieldRules.rule(.keep, for: leaf.field) {
                if finder.wouldFindSecret(in: leaf, fieldRules: fieldRules) { found.append((leaf.field, .rule(rule))) }
            } else if let excuse = finder.excuse(for: leaf) {
                found.append((leaf.field, excuse))
            }
        }
        interaction.request.forEachFieldValue(withLiterals: false, add)
        interaction.response?.forEachFieldValue(withLiterals: false, add)
        return found
    }
}
