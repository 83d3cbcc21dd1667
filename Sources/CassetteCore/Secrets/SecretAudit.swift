/// A place where redaction could not look, or has left something.
package enum SecretWarning: Hashable, Sendable {
    case unmatchedRule(Rule)
    /// The problem is in words that follow "a body".
    case unscannedBody(FieldPath.Side, problem: String)
    case nameOrStreet(FieldPath)
    case replacedInUnknownBytes(name: String)
}

/// Says where redaction could not look, or may have missed something. Recording, import and `lint` give its warnings.
package struct SecretAudit {
    private var found: [SecretWarning] = []
    private var unmatched: [Rule]

    /// - Parameters:
    ///   - cassette: Its interactions are redacted already.
    ///   - rules: All that hold for it. Only a `redact` rule of its own is expected to match something in it.
    package static func warnings(for cassette: Cassette, rules: Rules) -> [SecretWarning] {
        let audits = cassette.interactions.inParallel { interactions in
            var audit = SecretAudit(unmatched: cassette.rules[.redact])
            for interaction in interactions.lazy.map(rules.typed) {
                let fieldRules = SecretRules(rules, for: interaction.request)
                audit.add(interaction.request, of: interaction.request, fieldRules: fieldRules)
                if let response = interaction.response {
                    audit.add(response, of: interaction.request, fieldRules: fieldRules)
                }
            }
            return audit
        }
        let unmatched = cassette.rules[.redact].filter { rule in audits.allSatisfy { $0.unmatched.contains(rule) } }
        return unmatched.map(SecretWarning.unmatchedRule) + audits.flatMap(\.found).distinct(by: \.self)
    }

    private mutating func add<Message: HTTPMessage>(
        _ message: Message, of request: HTTPRequest, fieldRules: SecretRules
    ) {
        let body = FieldPath(Message.side, .body)
        if let problem = message.bodyProblem, !fieldRules.keep.covers(body), !fieldRules.redact.covers(body) {
            found.append(.unscannedBody(Message.side, problem: problem))
        }
        guard !unmatched.isEmpty else { return }
        message.forEachFieldValue { leaf in
            unmatched.removeAll { Self.matches($0, leaf, in: request) }
        }
    }

    /// The fields of responses that may hold a person's name or street, which the test did not send itself.
    package static func namesAndStreets(in cassette: Cassette, rules: Rules) -> [SecretWarning] {
        var sent: Set<Bytes> = []
        var fields: [FieldPath] = []
        for interaction in cassette.interactions.map(rules.typed) {
            interaction.request.forEachFieldValue(withLiterals: false) { sent.insert($0.value) }
            let keep = SecretRules(rules, for: interaction.request).keep
            interaction.response?.forEachFieldValue(withLiterals: false) { leaf in
                guard let name = leaf.field.name, PersonalWords.namesAndStreets.contains(name), !leaf.value.isEmpty,
                    !sent.contains(leaf.value), !Placeholder.occurs(in: leaf.value), !keep.covers(leaf.field)
                else { return }
                fields.append(leaf.field.anyElement)
            }
        }
        return fields.distinct(by: \.self).map(SecretWarning.nameOrStreet)
    }

    private static func matches(_ rule: Rule, _ leaf: FieldValue, in request: HTTPRequest) -> Bool {
        let fields = FieldSet([rule.field].compactMap { $0 })
        var isCovered = fields.coversWithCookies(leaf.field)
        if !isCovered, leaf.field.part == .body, leaf.field.steps.isEmpty {
            leaf.forEachInner { isCovered = isCovered || fields.covers($0.field) }
        }
        return isCovered && rule.applies(to: request) && (rule.part == nil || Placeholder.occurs(in: leaf.value))
    }
}

extension HTTPMessage {
    /// Why redaction could see only the raw bytes of the body, in words that follow "a body".
    package var bodyProblem: String? {
        if case .json = body.storage { return nil }
        let bytes = body.bytes
        guard !bytes.isEmpty, !bytes.hasPrefix("{\"") || headers.isStream && bytes.count > Limits.fewestValues else {
            return nil
        }
        let parsed = ParsedBody(of: self)
        return parsed.problem
            ?? (ContentKind.archiveMarks.contains { parsed.content.hasPrefix($0) } ? "that is an archive" : nil)
    }
}
