extension Redactor {
    /// The rules about secrets that hold for one interaction.
    struct FieldRules {
        let redact: FieldSet
        let keep: FieldSet

        init(_ rules: Rules, for request: HTTPRequest) {
            redact = FieldSet(rules[.redact], for: request)
            keep = FieldSet(rules[.keep], for: request)
        }

        /// A rule on the `Cookie` or `Set-Cookie` header holds for each cookie in it.
        static func covers(_ set: FieldSet, _ field: FieldPath) -> Bool {
            set.covers(field)
                || field.part == .cookie
                    && set.covers(
                        FieldPath(field.side, .header, [.key(field.side == .request ? "Cookie" : "Set-Cookie")]))
        }
    }

    package func learn(_ untyped: Interaction) {
        let interaction = rules.typed(untyped)
        let fieldRules = FieldRules(rules, for: interaction.request)
        learn(interaction.request, fieldRules: fieldRules)
        if let response = interaction.response { learn(response, fieldRules: fieldRules) }
        if let note = interaction.note {
            SecretPatterns.forEach(in: Bytes(note)) { remember($0, name: $1, field: nil) }
        }
    }

    /// Whether a field's whole value is secret, by a rule or by its name.
    func isSecret(_ leaf: FieldValue, fieldRules: FieldRules?) -> Bool {
        if let fieldRules, FieldRules.covers(fieldRules.redact, leaf.field) {
            return !leaf.isLiteral || leaf.isNumber
        }
        guard !leaf.isLiteral, let name = Self.name(of: leaf) else { return false }
        return SecretNames.isSecret(leaf, name: name, verdict: verdict(forName: name))
    }

    /// Returns the name to judge a value by. In `"access_token": {"value": …}` that is the outer key.
    private static func name(of leaf: FieldValue) -> String? {
        let name = leaf.field.name
        return name == "value"
            ? leaf.field.keys.dropLast().last ?? name : name
    }

    private func verdict(forName name: String) -> SecretNames.Verdict {
        if let known = verdicts[name] { return known }
        let verdict = SecretNames.verdict(forName: name)
        if verdicts.count < 10_000 { verdicts[name] = verdict }
        return verdict
    }

    private func learn(_ message: some HTTPMessage, fieldRules: FieldRules) {
        func take(_ leaf: FieldValue, at field: FieldPath) {
            guard !(leaf.isNumber && leaf.raw == "0") else { return }
            let name = Self.name(of: leaf) ?? leaf.field.part.rawValue
            let isDoubtful =
                !FieldRules.covers(fieldRules.redact, field)
                && SecretNames.isDoubtful(leaf, name: name, verdict: verdict(forName: name))
            guard remember(leaf.value, name: name, field: field, isDoubtful: isDoubtful) != nil else { return }
            if leaf.raw.find(leaf.value) == nil { needsFieldSearch = true }
        }
        _ = message.rewritingFieldValues(withLiterals: !fieldRules.redact.isEmpty) { leaf in
            if leaf.spelling.holdsUnknownBytes { unknownBytes.append(leaf.value) }
            if FieldRules.covers(fieldRules.keep, leaf.field) {
                keptValues.insert(leaf.value)
            } else if isSecret(leaf, fieldRules: fieldRules) {
                take(leaf, at: leaf.field)
                if leaf.field.part == .header { learnParts(ofCredential: leaf) }
                return leaf.unchanged
            } else if !leaf.isLiteral, !leaf.holdsDocument {
                for range in fieldRules.redact.ranges(in: leaf.value, of: leaf.field)
                where !Placeholder.occurs(in: leaf.value.slice(range)) {
                    remember(
                        leaf.value.slice(range), name: leaf.field.name ?? leaf.field.part.rawValue, field: leaf.field)
                }
                leaf.forEachInner { if isSecret($0, fieldRules: nil) { take($0, at: leaf.field) } }
                if leaf.raw.count >= 15 {
                    SecretPatterns.forEach(in: leaf.value) { remember($0, name: $1, field: leaf.field) }
                }
            }
            return nil
        }
    }

    /// Learns the parts of a credential, because servers echo the password of Basic, or the value in `Token token="…"`.
    /// Some keys are sent as the user name.
    private func learnParts(ofCredential leaf: FieldValue) {
        if let pair = leaf.value.base64Decoded, pair.isUTF8, let colon = pair.find(.colon) {
            let secret = colon + 1 < pair.count ? pair.slice(from: colon + 1) : pair.slice(0..<colon)
            if secret.count >= SecretScanner.shortest { remember(secret, name: "PASSWORD", field: leaf.field) }
        }
        for part in leaf.value.ranges(separatedBy: .comma).map(leaf.value.slice) {
            guard let (name, quoted) = part.trimmed.string.cut(at: .equals), verdict(forName: name) != .plain,
                case let value = Bytes(quoted).replacingAll("\"", with: ""), value.count >= SecretScanner.shortest
            else { continue }
            remember(value, name: name, field: leaf.field)
        }
    }
}
