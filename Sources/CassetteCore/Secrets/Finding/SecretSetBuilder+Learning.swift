extension SecretSetBuilder {
    /// So many interactions are searched at once. It is limited because what is found keeps their bodies in memory.
    private static let batchSize: Int = 10_000

    package func learn(_ interaction: Interaction) {
        learn(finder.findings(in: interaction))
    }

    /// Learns from many interactions as if one by one, but searches them on all cores.
    package func learn(all interactions: [Interaction]) {
        for start in stride(from: 0, to: interactions.count, by: Self.batchSize) {
            let batch = Array(interactions[start...].prefix(Self.batchSize))
            for findings in SecretFinder.findings(inEach: batch, rules: rules) { learn(findings) }
        }
    }

    /// Learns those of another set's secrets that stand in the requests.
    package func learn(from other: SecretSet, in requests: [HTTPRequest]) {
        guard !other.all.isEmpty else { return }
        let pass = RedactionPass(other)
        for request in requests { _ = pass.redact(request) }
        for hidden in pass.hidden {
            let secret = other.all[hidden.secret]
            remember(
                local: secret.value, name: secret.spelledName, field: hidden.field, reason: secret.reason,
                isDoubtful: false)
        }
    }

    package func learn(_ findings: [SecretFinder.Finding]) {
        for finding in findings {
            switch finding {
            case .secret(let value, let name, let field, let reason):
                remember(value, name: name, field: field, reason: reason)
            case .wholeValue(let leaf, let name, let field, let reason, let isDoubtful):
                let number = remember(leaf.value, name: name, field: field, reason: reason, isDoubtful: isDoubtful)
                if number != nil, leaf.raw.find(leaf.value) == nil { fieldBound.needsFieldSearch = true }
            case .local(let leaf, let name, let reason, let isDoubtful):
                remember(local: leaf.value, name: name, field: leaf.field, reason: reason, isDoubtful: isDoubtful)
            case .acrossEvents(let value, let name, let field):
                // Values that are whole in each event run into each other when they are joined.
                if !scanner.occurs(in: value) { remember(value, name: name, field: field, reason: .pattern(name)) }
            case .passwords(let passwords, let response):
                learnEchoes(of: passwords.filter { numbers[$0] != nil }, in: response)
            case .kept(let value):
                keptValues.insert(value)
            case .unknownBytes(let value):
                unknownBytes.append(value)
            case .doubt(let doubt):
                doubts.add(doubt, isKnown: numbers[doubt.value] != nil)
            case .publicValue(let value, let isID):
                doubts.notePublic(value, isID: isID)
            case .contact(let value, let isPhone, let field):
                learn(contact: value, isPhone: isPhone, in: field)
            case .wrapped(let value):
                fieldBound.wrappedValues.insert(value)
                fieldBound.needsFieldSearch = true
            }
        }
    }

    /// A short password is replaced where its own response repeats it. Unless it is a plain word or number, it is also
    /// replaced wherever else it is a whole value.
    private func learnEchoes(of passwords: [Bytes], in response: HTTPResponse) {
        guard !passwords.isEmpty else { return }
        fieldBound.wholeValues.formUnion(
            passwords.filter {
                !$0.allSatisfy(\.isLetter) && !$0.allSatisfy(\.isDigit) && $0.count >= SecretNames.shortestPassword
            })
        response.forEachFieldValue(withLiterals: false) { leaf in
            for password in passwords
            where leaf.value == password
                || password.count >= SecretNames.shortestPassword && !leaf.value.rangesAsWord(password).isEmpty
            {
                // As a word in a sentence, "password" is no echo.
                guard leaf.value == password || !SecretNames.isCommonWord(password), LinkCriteria.isLinkable(leaf)
                else { continue }
                fieldBound.passwordEchoes[leaf.field.folded, default: []].insert(password)
            }
        }
    }
}
