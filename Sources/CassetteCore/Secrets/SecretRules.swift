/// The rules about secrets that hold for one interaction.
///
/// It never changes. It is a class because it is passed along with every value that is searched.
package final class SecretRules {
    package let redact: FieldSet
    let keep: FieldSet
    private let all: Rules
    private let request: HTTPRequest

    package init(_ rules: Rules, for request: HTTPRequest) {
        redact = FieldSet(rules[.redact], for: request)
        keep = FieldSet(rules[.keep], for: request)
        all = rules
        self.request = request
    }

    /// The rules for the named values inside one. They hold only in a body that is nearly JSON, or is a page.
    func forInnerValues(of leaf: FieldValue) -> SecretRules? {
        leaf.field.part == .body && leaf.field.steps.isEmpty ? self : nil
    }

    /// The first rule of a kind that names the whole of a field, or with `isPart` a part of its value.
    func rule(_ kind: RuleKind, for field: FieldPath, isPart: Bool = false) -> Rule? {
        all[kind].first { rule in
            guard let named = rule.field, (rule.part != nil) == isPart else { return false }
            return FieldSet([named]).coversWithCookies(field) && rule.applies(to: request)
        }
    }
}

extension FieldSet {
    /// As `covers`, but a rule on the `Cookie` or `Set-Cookie` header also holds for each cookie in it.
    func coversWithCookies(_ field: FieldPath) -> Bool {
        if covers(field) { return true }
        guard field.part == .cookie else { return false }
        let header = field.side == .request ? "Cookie" : "Set-Cookie"
        return covers(FieldPath(field.side, .header, [.key(header)]))
    }
}
