extension Redactor {
    /// The rules about secrets that hold for one interaction.
    struct FieldRules {
        let redact: FieldSet
        let keep: FieldSet

        init(_ rules: Rules, for request: HTTPRequest) {
            redact = FieldSet(rules[.redact], for: request)
            keep = FieldSet(rules[.keep], for: request)
        }

        /// The rules for the named values inside one. They hold only in a body that is nearly JSON, or is a page.
        func forInnerValues(of leaf: FieldValue) -> FieldRules? {
            leaf.field.part == .body && leaf.field.steps.isEmpty ? self : nil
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
        let passwords = learn(interaction.request, fieldRules: fieldRules)
        SecretPatterns.forEachWebhookSecret(in: interaction.request.url.path) {
            remember($0, name: $1, field: FieldPath(.request, .path))
        }
        if let response = interaction.response {
            learn(response, fieldRules: fieldRules)
            learnEchoes(of: passwords, in: response)
            for joined in JoinedEvents.all(in: response) where !fieldRules.keep.covers(joined.field) {
                SecretPatterns.forEach(in: joined.text) { value, name in
                    // Values that are whole in each event run into each other when they are joined.
                    if !scanner.occurs(in: value) { remember(value, name: name, field: joined.field) }
                }
            }
        }
        if let note = interaction.note {
            SecretPatterns.forEach(in: Bytes(note)) { remember($0, name: $1, field: nil) }
        }
    }

    /// Whether a field's whole value is secret, by a rule or by its name.
    func isSecret(_ leaf: FieldValue, fieldRules: FieldRules?) -> Bool {
        if let fieldRules, FieldRules.covers(fieldRules.redact, leaf.field) {
            return !leaf.isLiteral || leaf.isNumber
        }
        guard let name = Self.name(of: leaf) else { return false }
        guard !leaf.isLiteral else { return leaf.isNumber && SecretNames.isSentPassword(leaf.field) }
        return SecretNames.isSecret(leaf, name: name, verdict: verdict(forName: name))
    }

    /// Returns the name to judge a value by. In `"access_token": {"value": …}` that is the outer key.
    private static func name(of leaf: FieldValue) -> String? {
        let name = leaf.field.name
        let isWrapped = leaf.field.steps.count > 1 && name.map(SecretNames.wrappers.contains) == true
        return isWrapped || SecretNames.isPartOfSentPassword(leaf.field)
            ? leaf.field.keys.dropLast().last ?? name : name
    }

    func verdict(forName name: String) -> SecretNames.Verdict {
        if let known = verdicts[name] { return known }
        let verdict = SecretNames.verdict(forName: name)
        if verdicts.count < 10_000 { verdicts[name] = verdict }
        return verdict
    }

    /// - Returns: The passwords that the message sends, if they are too short or too plain to be searched for.
    @discardableResult
    private func learn<Message: HTTPMessage>(_ message: Message, fieldRules: FieldRules) -> [Bytes] {
        var pairs = SecretPairs()
        var passwords: [Bytes] = []
        /// The field of a string that is secret by its name and holds a document. Each text in it is replaced, so
        /// that a client can still parse it.
        var secretDocument: FieldPath?
        _ = message.rewritingFieldValues(withLiterals: Message.side == .request || !fieldRules.redact.isEmpty) { leaf in
            if leaf.spelling.holdsUnknownBytes { unknownBytes.append(leaf.value) }
            if FieldRules.covers(fieldRules.keep, leaf.field) {
                keptValues.insert(leaf.value)
            } else if isSecret(leaf, fieldRules: fieldRules) {
                guard !leaf.holdsDocument || fieldRules.redact.covers(leaf.field) else {
                    secretDocument = secretDocument.flatMap { $0.holds(leaf.field) ? $0 : nil } ?? leaf.field
                    return nil
                }
                take(leaf, at: leaf.field, fieldRules: fieldRules)
                if leaf.field.part == .header { passwords += learnParts(ofCredential: leaf) }
                learn(binaryHeader: leaf)
                if SecretNames.isSentPassword(leaf.field) { passwords.append(leaf.value) }
                return leaf.unchanged
            } else if !leaf.isLiteral, !leaf.holdsDocument {
                if secretDocument?.holds(leaf.field) == true {
                    remember(
                        local: leaf.value, name: leaf.field.name ?? "", field: leaf.field,
                        isDoubtful: !SecretNames.hasRandomPart(leaf.value))
                }
                pairs.add(leaf)
                learn(inside: leaf, fieldRules: fieldRules)
            }
            return nil
        }
        for (leaf, name) in pairs.labelledValues
        where SecretNames.isSecret(leaf, name: name, verdict: verdict(forName: name)) {
            let isDoubtful = SecretNames.isDoubtful(leaf, name: name, verdict: verdict(forName: name))
            remember(local: leaf.value, name: name, field: leaf.field, isDoubtful: isDoubtful)
        }
        return passwords.filter {
            numbers[$0] != nil && ($0.count < SecretScanner.shortest || SecretNames.isCommonWord($0))
        }
    }

    private func take(_ leaf: FieldValue, at field: FieldPath, fieldRules: FieldRules) {
        guard !(leaf.isNumber && leaf.raw == "0") else { return }
        let name = Self.name(of: leaf) ?? leaf.field.part.rawValue
        let isDoubtful =
            !FieldRules.covers(fieldRules.redact, field)
            && SecretNames.isDoubtful(leaf, name: name, verdict: verdict(forName: name))
        guard remember(leaf.value, name: name, field: field, isDoubtful: isDoubtful) != nil else { return }
        if leaf.raw.find(leaf.value) == nil { needsFieldSearch = true }
    }

    /// Learns the secrets that are only a part of a value.
    private func learn(inside leaf: FieldValue, fieldRules: FieldRules) {
        for range in fieldRules.redact.ranges(in: leaf.value, of: leaf.field)
        where !Placeholder.occurs(in: leaf.value.slice(range)) {
            remember(leaf.value.slice(range), name: leaf.field.name ?? leaf.field.part.rawValue, field: leaf.field)
        }
        leaf.forEachInner { inner in
            if isSecret(inner, fieldRules: fieldRules.forInnerValues(of: leaf)) {
                take(inner, at: leaf.field, fieldRules: fieldRules)
            }
        }
        if leaf.raw.count >= 15 { SecretPatterns.forEach(in: leaf.value) { remember($0, name: $1, field: leaf.field) } }
    }

    /// A short password is replaced where its own response repeats it. Unless it is a plain word or number, it is also
    /// replaced wherever else it is a whole value.
    private func learnEchoes(of passwords: [Bytes], in response: HTTPResponse) {
        guard !passwords.isEmpty else { return }
        wholeValueSecrets.formUnion(
            passwords.filter { !$0.allSatisfy(\.isLetter) && !$0.allSatisfy(\.isDigit) && $0.count >= 4 })
        response.forEachFieldValue(withLiterals: false) { leaf in
            for password in passwords
            where leaf.value == password || password.count >= 4 && !leaf.value.rangesAsWord(password).isEmpty {
                // As a word in a sentence, "password" is no echo.
                guard leaf.value == password || !SecretNames.isCommonWord(password), LinkCriteria.isLinkable(leaf)
                else { continue }
                passwordEchoes[leaf.field.folded, default: []].insert(password)
            }
        }
    }

    /// Learns the parts of a credential, because servers echo the password of Basic, or the value in `Token token="…"`.
    /// Some keys are sent as the user name.
    /// - Returns: The password, if there is one.
    private func learnParts(ofCredential leaf: FieldValue) -> [Bytes] {
        var passwords: [Bytes] = []
        if let pair = leaf.value.base64Decoded, pair.isUTF8, let colon = pair.find(.colon) {
            let secret = colon + 1 < pair.count ? pair.slice(from: colon + 1) : pair.slice(0..<colon)
            if secret.count >= 4, remember(secret, name: "PASSWORD", field: leaf.field) != nil {
                passwords.append(secret)
            }
        }
        for part in leaf.value.ranges(separatedBy: .comma).map(leaf.value.slice) {
            guard let (name, quoted) = part.trimmed.string.cut(at: .equals), verdict(forName: name) != .plain,
                case let value = Bytes(quoted).replacingAll("\"", with: ""), value.count >= SecretScanner.shortest
            else { continue }
            remember(value, name: name, field: leaf.field)
        }
        return passwords
    }
}
