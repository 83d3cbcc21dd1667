/// Searches interactions for secrets. What it finds in one never depends on another, so each thread can have a finder.
package final class SecretFinder {
    package enum Finding {
        /// A secret that is a part of a value. It has no field if it is in a note.
        case secret(Bytes, name: String, field: FieldPath?, reason: SecretReason)
        /// A value that is secret as a whole, with the field that is or holds it.
        case wholeValue(FieldValue, name: String, field: FieldPath, reason: SecretReason, isDoubtful: Bool)
        /// A value that is secret in its field, although the field's own name does not say so.
        case local(FieldValue, name: String, reason: SecretReason, isDoubtful: Bool)
        /// A secret in the joined events of a stream.
        case acrossEvents(Bytes, name: String, field: FieldPath)
        /// The passwords of a request that are too short or too plain to be searched for, and its response.
        case passwords([Bytes], HTTPResponse)
        /// A value under a `keep` rule.
        case kept(Bytes)
        case unknownBytes(Bytes)
        case doubt(Doubt)
        /// A random value that stands under the name of an id, or in the path of a link.
        case publicValue(Bytes, isID: Bool)
        /// An e-mail address or a phone number.
        case contact(Bytes, isPhone: Bool, field: FieldPath)
        /// Base64 with something to hide inside.
        case wrapped(Bytes)

        var isWholeSecret: Bool {
            if case .wholeValue = self { return true }
            return false
        }
    }

    /// What is known about the message that is being searched.
    struct Context {
        let rules: SecretRules
        var route: RouteHints = RouteHints()
        var kind: ContentKind = .data
        var isTable: Bool = false
        /// How many times the text has been unwrapped.
        var depth: Int = 0

        /// The kind of content that a value stands in. The head of any message is data.
        func kind(of leaf: FieldValue) -> ContentKind {
            leaf.field.part == .body || leaf.field.part == .events ? kind : .data
        }
    }

    /// The verdicts on so many names are kept. A body whose keys are ids has new names without end.
    static let rememberedNames: Int = 10_000

    private let rules: Rules
    private let plainInRequests: PlainValues = PlainValues()
    private let plainInResponses: PlainValues = PlainValues()
    private var verdicts: [String: SecretNames.Verdict] = [:]
    /// What each name says about doubtful and personal values.
    var hints: [String: (hint: NameHint, personal: PersonalData.NameKind)] = [:]
    /// The same for the names of headers.
    var headerHints: [FieldPath: NameHint] = [:]
    var found: [Finding] = []

    package init(rules: Rules) {
        self.rules = rules
    }

    /// The findings of each interaction, which are searched on all cores.
    static func findings(inEach interactions: [Interaction], rules: Rules) -> [[Finding]] {
        interactions.inParallel { $0.map(SecretFinder(rules: rules).findings) }.flatMap { $0 }
    }

    package func findings(in untyped: Interaction) -> [Finding] {
        defer { found = [] }
        let interaction = rules.typed(untyped)
        var context = Context(
            rules: SecretRules(rules, for: interaction.request), route: RouteHints(interaction.request))
        let url = interaction.request.url
        context.kind = ContentKind(of: interaction.request, url: url)
        let passwords = search(interaction.request, context: context)
        SecretPatterns.forEachWebhookSecret(in: url.path) {
            found.append(.secret($0, name: $1, field: FieldPath(.request, .path), reason: .pattern($1)))
        }
        searchPath(of: url, context: context)
        if let response = interaction.response {
            context.kind = ContentKind(of: response, url: url)
            search(response, context: context)
            if !passwords.isEmpty { found.append(.passwords(passwords, response)) }
            for joined in JoinedEvents.all(in: response) where !context.rules.keep.covers(joined.field) {
                search(joined, context: context)
            }
        }
        if let note = interaction.note {
            SecretPatterns.forEach(in: Bytes(note)) {
                found.append(.secret($0, name: $1, field: nil, reason: .pattern($1)))
            }
        }
        return found
    }

    /// Whether a field's whole value is secret, by a rule or by its name.
    func isSecret(_ leaf: FieldValue, fieldRules: SecretRules?) -> Bool {
        if let fieldRules, fieldRules.redact.coversWithCookies(leaf.field) {
            return !leaf.isLiteral || leaf.isNumber
        }
        guard let name = Self.name(of: leaf) else { return false }
        guard !leaf.isLiteral else { return leaf.isNumber && SecretNames.isSentPassword(leaf.field) }
        return SecretNames.isSecret(leaf, name: name, verdict: verdict(forName: name))
    }

    /// Whether a value is or holds a secret, if no `keep` rule is heeded.
    func wouldFindSecret(in leaf: FieldValue, fieldRules: SecretRules) -> Bool {
        if isSecret(leaf, fieldRules: fieldRules) { return true }
        defer { found = [] }
        let context = Context(rules: fieldRules)
        search(inside: leaf, context: context)
        guess(at: leaf, context: context)
        return found.contains { finding in
            if case .doubt(let doubt) = finding { return doubt.cause != .field }
            if case .publicValue = finding { return false }
            return true
        }
    }

    /// The list that has excused a value which was not hidden, if one has.
    func excuse(for leaf: FieldValue) -> SecretExcuse? {
        guard let name = Self.name(of: leaf) else { return nil }
        return SecretNames.excuse(for: leaf, name: name, verdict: verdict(forName: name))
    }

    /// Returns the name to judge a value by. In `"access_token": {"value": …}` that is the outer key.
    static func name(of leaf: FieldValue) -> String? {
        let name = leaf.field.name
        let isWrapped = leaf.field.steps.count > 1 && name.map(SecretWords.wrappers.contains) == true
        return isWrapped || SecretNames.isPartOfSentPassword(leaf.field)
            ? leaf.field.keys.dropLast().last ?? name : name
    }

    func verdict(forName name: String) -> SecretNames.Verdict {
        if let known = verdicts[name] { return known }
        let verdict = SecretNames.verdict(forName: name)
        if verdicts.count < Self.rememberedNames { verdicts[name] = verdict }
        return verdict
    }

    /// - Returns: The passwords that the message sends, if they are too short or too plain to be searched for.
    @discardableResult
    func search<Message: HTTPMessage>(_ message: Message, context: Context) -> [Bytes] {
        var context = context
        context.isTable = message.headers.mediaType?.hasSuffix("csv") == true
        let fieldRules = context.rules
        var neighbours = Neighbours()
        var pairs = SecretPairs()
        var passwords: [Bytes] = []
        /// The field of a string that is secret by its name and holds a document. Each text in it is replaced, so
        /// that a client can still parse it.
        var secretDocument: FieldPath?
        let plain = plainValues(of: Message.side, in: context)
        plain?.beginMessage(in: context)
        _ = message.rewritingFieldValues(withLiterals: Message.side == .request || !fieldRules.redact.isEmpty) { leaf in
            if leaf.spelling.holdsUnknownBytes { found.append(.unknownBytes(leaf.value)) }
            let isKnownAsPlain = plain?.advance(to: leaf) ?? false
            let countBefore = found.count
            if fieldRules.keep.coversWithCookies(leaf.field) {
                found.append(.kept(leaf.value))
            } else if !isKnownAsPlain, isSecret(leaf, fieldRules: fieldRules),
                isLiteralSecret(leaf, in: leaf, context: context)
            {
                guard !leaf.holdsDocument || fieldRules.redact.covers(leaf.field) else {
                    secretDocument = secretDocument.flatMap { $0.holds(leaf.field) ? $0 : nil } ?? leaf.field
                    return nil
                }
                take(leaf, at: leaf.field, fieldRules: fieldRules)
                if leaf.field.part == .header {
                    passwords += takeParts(ofCredential: leaf, reason: Self.reason(for: leaf, fieldRules: fieldRules))
                }
                if SecretNames.isSentPassword(leaf.field) { passwords.append(leaf.value) }
                searchClaims(of: leaf.value, in: leaf.field)
                return leaf.unchanged
            } else if leaf.isLiteral {
                if leaf.isNumber { searchForIdentifyingNumber(leaf, neighbours: &neighbours) }
            } else if !leaf.holdsDocument {
                if let secretDocument, secretDocument.holds(leaf.field) {
                    let reason = SecretReason.fieldName(secretDocument.name ?? "")
                    let isDoubtful = !Words.hasRandomPart(leaf.value)
                    found.append(.local(leaf, name: leaf.field.name ?? "", reason: reason, isDoubtful: isDoubtful))
                }
                if !isKnownAsPlain { search(inside: leaf, context: context) }
                guard context.kind(of: leaf).allowsGuesses else { return nil }
                pairs.add(leaf)
                neighbours.add(leaf)
                guard !isKnownAsPlain else { return nil }
                searchForIdentifyingNumber(leaf, neighbours: &neighbours)
                guess(at: leaf, context: context)
                // A card's code is secret or not by its neighbours, so it must be noted in each message.
                if found.count == countBefore, !neighbours.hasCard { plain?.add(leaf) }
            }
            return nil
        }
        take(neighbours, of: message, context: context)
        for (leaf, name) in pairs.labelledValues
        where SecretNames.isSecret(leaf, name: name, verdict: verdict(forName: name)) {
            let isDoubtful = SecretNames.isDoubtful(leaf, name: name, verdict: verdict(forName: name))
            found.append(.local(leaf, name: name, reason: .neighbour(label: name), isDoubtful: isDoubtful))
        }
        return passwords.filter { !SecretSetBuilder.isSearchable($0) || Words.isOrdinaryWord($0) }
    }

    /// It is nil inside a value, and under rules, which may hold for one request and not for the next.
    private func plainValues(of side: FieldPath.Side, in context: Context) -> PlainValues? {
        guard context.depth == 0, context.rules.redact.isEmpty, context.rules.keep.isEmpty else { return nil }
        return side == .request ? plainInRequests : plainInResponses
    }

    private func take(_ leaf: FieldValue, at field: FieldPath, fieldRules: SecretRules) {
        guard !(leaf.isNumber && leaf.raw == "0") else { return }
        let name = Self.name(of: leaf) ?? leaf.field.part.rawValue
        let isDoubtful =
            !fieldRules.redact.coversWithCookies(field)
            && SecretNames.isDoubtful(leaf, name: name, verdict: verdict(forName: name))
        let reason = Self.reason(for: leaf, fieldRules: fieldRules)
        found.append(.wholeValue(leaf, name: name, field: field, reason: reason, isDoubtful: isDoubtful))
    }

    /// Says why `isSecret` holds for a value.
    private static func reason(for leaf: FieldValue, fieldRules: SecretRules) -> SecretReason {
        if let rule = fieldRules.rule(.redact, for: leaf.field) { return .rule(rule) }
        guard let name = name(of: leaf), leaf.field.part != .cookie, leaf.field.part != .user else {
            return .place(leaf.field.part)
        }
        return .fieldName(name)
    }

    /// Finds the secrets that are only a part of a value.
    func search(inside leaf: FieldValue, context: Context) {
        let fieldRules = context.rules
        if !fieldRules.redact.isEmpty { takeRuledParts(of: leaf, fieldRules: fieldRules) }
        let innerRules = fieldRules.forInnerValues(of: leaf)
        leaf.forEachInner { inner in
            guard isSecret(inner, fieldRules: innerRules), isLiteralSecret(inner, in: leaf, context: context) else {
                return
            }
            take(inner, at: leaf.field, fieldRules: fieldRules)
        }
        guard leaf.raw.count >= SecretPatterns.shortestMatch else { return }
        SecretPatterns.forEach(in: leaf.value) {
            found.append(.secret($0, name: $1, field: leaf.field, reason: .pattern($1)))
        }
    }

    /// In code, most of what stands after a secret's name is more code, or a word such as the class of a token.
    private func isLiteralSecret(_ inner: FieldValue, in leaf: FieldValue, context: Context) -> Bool {
        let kind = context.kind(of: leaf)
        guard kind != .data, !context.rules.redact.covers(inner.field) else { return true }
        let value = inner.value
        if Words.isToken(value) || Words.kind(of: value) == .uuid { return true }
        let isQuoted = inner.spelling !== Spelling.percent
        let isInLink = inner.field.part == .user || !isQuoted && value.allSatisfy { $0.isWord || $0 == .percent }
        guard isQuoted || isInLink else { return false }
        if kind == .page, isQuoted { return true }
        let isGenerated =
            value.count >= Words.shortestDistinctive - 1 && Words.looksGenerated(value) && !value.contains(.dot)
        return isGenerated && (kind == .page || isQuoted && verdict(forName: inner.field.name ?? "") == .secret)
    }

    private func takeRuledParts(of leaf: FieldValue, fieldRules: SecretRules) {
        let value = leaf.value
        let name = leaf.field.name ?? leaf.field.part.rawValue
        for part in fieldRules.redact.ranges(in: value, of: leaf.field).map(value.slice)
        where !Placeholder.occurs(in: part) {
            let rule = fieldRules.rule(.redact, for: leaf.field, isPart: true)
            let reason = rule.map(SecretReason.rule) ?? .fieldName(name)
            found.append(.secret(part, name: name, field: leaf.field, reason: reason))
        }
    }

    /// Takes the parts of a credential, because servers echo the password of Basic, or the value in `Token token="…"`.
    /// Some keys are sent as the user name.
    /// - Returns: The password, if there is one.
    private func takeParts(ofCredential leaf: FieldValue, reason: SecretReason) -> [Bytes] {
        var passwords: [Bytes] = []
        if let pair = leaf.value.base64Decoded, pair.isUTF8, let colon = pair.find(.colon) {
            searchForContacts(in: FieldValue(leaf.field, in: pair, at: 0..<colon), name: "")
            let secret = colon + 1 < pair.count ? pair.slice(from: colon + 1) : pair.slice(0..<colon)
            if secret.count >= SecretNames.shortestPassword {
                found.append(.secret(secret, name: "PASSWORD", field: leaf.field, reason: reason))
                passwords.append(secret)
            }
        }
        for part in leaf.value.ranges(separatedBy: .comma).map(leaf.value.slice) {
            guard let (name, quoted) = part.trimmed.string.cut(at: .equals), verdict(forName: name) != .plain,
                case let value = Bytes(quoted).replacingAll("\"", with: ""), value.count >= Words.shortestDistinctive
            else { continue }
            found.append(.secret(value, name: name, field: leaf.field, reason: reason))
        }
        if let header = BinaryHeader(leaf), header.holdsText {
            found.append(.secret(header.decoded, name: header.baseName, field: leaf.field, reason: reason))
        }
        return passwords
    }
}
