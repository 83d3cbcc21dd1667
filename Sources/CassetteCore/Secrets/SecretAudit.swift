/// A place where redaction could not look, or may have missed something.
package enum SecretWarning: Hashable, Sendable {
    case unmatchedRule(Rule)
    /// The problem is in words that follow "a body".
    case unscannedBody(FieldPath.Side, problem: String)
    case possibleCredential(FieldPath)
    case replacedInUnknownBytes(name: String)
}

/// Says where redaction could not look, or may have missed something. Recording, import and `lint` give its warnings.
package struct SecretAudit {
    private var found: [SecretWarning] = []
    private var unmatched: [Rule]
    private var suspiciousNames: [String: Bool] = [:]

    /// A shorter value under a vague name is more often an id than a credential, and is not worth a warning.
    private static let shortestSuspect: Int = 20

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
        message.forEachFieldValue(withLiterals: !unmatched.isEmpty) { leaf in
            if !unmatched.isEmpty { unmatched.removeAll { Self.matches($0, leaf, in: request) } }
            guard !leaf.isLiteral, leaf.raw.count >= Self.shortestSuspect, isSuspicious(leaf),
                !fieldRules.keep.coversWithCookies(leaf.field)
            else { return }
            found.append(.possibleCredential(leaf.field.anyElement))
        }
    }

    private static func matches(_ rule: Rule, _ leaf: FieldValue, in request: HTTPRequest) -> Bool {
        let fields = FieldSet([rule.field].compactMap { $0 })
        var isCovered = fields.coversWithCookies(leaf.field)
        if !isCovered, leaf.field.part == .body, leaf.field.steps.isEmpty {
            leaf.forEachInner { isCovered = isCovered || fields.covers($0.field) }
        }
        return isCovered && rule.applies(to: request) && (rule.part == nil || Placeholder.occurs(in: leaf.value))
    }

    private mutating func isSuspicious(_ leaf: FieldValue) -> Bool {
        guard let name = leaf.field.name else { return false }
        let soundsSecret = suspiciousNames[name] ?? Self.soundsSecret(name)
        if suspiciousNames.count < SecretFinder.rememberedNames { suspiciousNames[name] = soundsSecret }
        guard soundsSecret, case let value = leaf.value, value.count >= Self.shortestSuspect,
            !Placeholder.occurs(in: value)
        else {
            return false
        }
        let isPath = value.contains(.slash) && value.contains(.dot)
        return !isPath && value.allSatisfy { $0.isBase64 || $0.isOne(of: "=.:~|") } && Words.looksGenerated(value)
            && Words.hasRandomPart(value)
    }

    private static func soundsSecret(_ name: String) -> Bool {
        guard Words.split(name).contains(where: SecretWords.credentials.contains) else { return false }
        return !SecretWords.notCredentials.occurs(in: name) && !SecretWords.notCredentialEndings.ends(name)
    }
}

extension HTTPMessage {
    /// The bytes that start zip, gzip, bzip2, xz, Zstandard and 7z files.
    private static var archiveMarks: [Bytes] {
        [
            [0x50, 0x4B, 3, 4], [0x1F, 0x8B, 8], [0x42, 0x5A, 0x68, 0x39], [0xFD, 0x37, 0x7A, 0x58],
            [0x28, 0xB5, 0x2F, 0xFD], [0x37, 0x7A, 0xBC, 0xAF],
        ].map { Bytes($0) }
    }

    /// Why redaction could see only the raw bytes of the body, in words that follow "a body".
    fileprivate var bodyProblem: String? {
        if case .json = body.storage { return nil }
        let bytes = body.bytes
        guard !bytes.isEmpty, !bytes.hasPrefix("{\"") else { return nil }
        let parsed = ParsedBody(of: self)
        return parsed.problem
            ?? (Self.archiveMarks.contains { parsed.content.hasPrefix($0) } ? "that is an archive" : nil)
    }
}
