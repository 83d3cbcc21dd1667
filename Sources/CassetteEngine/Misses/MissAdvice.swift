import CassetteCore

/// The one next step for a miss. A rule is advised only if it makes the request match, and no two recordings equal.
struct MissAdvice {
    let cassette: OpenCassette
    /// The nearest recording.
    let recording: Interaction
    /// A message can be recorded only along with its whole conversation.
    var isForMessage: Bool = false

    /// More rules than this would hide what the client does, so recording is advised instead.
    private static let ruleLimit: Int = 3
    /// Each list that is tried for `unordered` reads both requests again, so only those of so many mismatches are.
    private static let triedMismatches: Int = 50
    /// A longer value is content, such as a prompt, and no id or setting.
    private static let longestIgnoredValue: Int = 200

    /// The next step for a request that has a recording's match key.
    func nextStep(for objections: [Objection], hiding secrets: SecretSet) -> NextStep {
        switch objections.first?.kind {
        case .beforeWrite: return .sendWrite
        case .emptySecret: return .sendCredential
        case .repeated(isSecret: true): return .sendTwoKeys
        default: break
        }
        let rules = objections.compactMap { $0.excusingRule?.field }.map { Rule(.ignore, secrets.redact($0)) }
        guard rules.count == objections.count else { return .mendClient }
        let lacksCredential = objections.contains {
            $0.live?.isEmpty != false && Placeholder.occurs(in: $0.recorded ?? "")
        }
        return .excuseHeaders(rules, lacksCredential: lacksCredential, otherwise: .again(path: cassette.file.path))
    }

    /// - Parameter shown: The two requests as they may be printed. Rules are made from these, so that none holds a secret.
    func nextStep(for request: HTTPRequest, shown: (recorded: HTTPRequest, incoming: HTTPRequest)) -> NextStep {
        let path = cassette.file.path
        let record: NextStep.Recording = isForMessage ? .again(path: path) : .missing(path: path)
        let mismatches = mismatches(shown, adding: [])
        if !isForMessage, let step = nextStep(forPlaceOf: request, hasSameKey: mismatches.isEmpty, record: record) {
            return step
        }
        let isOfServer = mismatches.contains { mismatch in
            guard let old = mismatch.old?.text, mismatch.new != nil, !old.contains(.space) else { return false }
            return cassette.flow.holdsValueFromAPI(old) && Timestamp.whole(old) == nil
        }
        if isOfServer { return .returnIssuedValue(record) }
        guard let rules = rules(for: shown) else { return .record(record) }
        if cassette.matcher.wouldConfuse(Rules(rules)) {
            let areGenerated = rules.allSatisfy { $0.part != nil }
            return areGenerated ? .learn(record) : .record(record)
        }
        if rules.allSatisfy({ $0.kind == .unordered }) { return .addRules(rules, if: .orderIsFree, otherwise: record) }
        if rules.allSatisfy({ $0.field?.part == .origin }) { return .addRules(rules, if: .sameAPI, otherwise: record) }
        return .addRules(rules, if: .fieldsChange, otherwise: record)
    }

    /// The next step if the request is the recorded one, but went to another port or base, or came at the wrong time.
    private func nextStep(forPlaceOf request: HTTPRequest, hasSameKey: Bool, record: NextStep.Recording) -> NextStep? {
        let counts = cassette.matcher.counts(for: request)
        let url = recording.request.url
        let isNotModified = recording.response?.status == 304
        if counts.recorded > 0 {
            return .allowRepeats(recorded: counts.recorded, asked: max(counts.incoming, counts.recorded + 1), record)
        }
        if hasSameKey, !isNotModified, url.port != request.url.port, request.url.isLoopback {
            return .checkPort(url.port, record)
        }
        if hasSameKey, isNotModified, !request.isConditional {
            return .makeConditional(recording.request.isConditional ? record : nil)
        }
        let path = request.url.path
        guard cassette.options.advice == .commandLine, url.path != path, path != "/", url.path.hasSuffix(path) else {
            return nil
        }
        return .nameTarget(url.origin + url.path.slice(from: 0, to: url.path.count - path.count).string)
    }

    private func mismatches(_ pair: (recorded: HTTPRequest, incoming: HTTPRequest), adding extra: [Rule]) -> [MatchKey
        .Mismatch]
    {
        let rules = cassette.matcher.rules + Rules(extra)
        return MatchKey(pair.recorded, rules: rules).mismatches(with: MatchKey(pair.incoming, rules: rules))
    }

    /// The narrowest rules under which the two requests match, or nil if there are none that make sense.
    private func rules(for pair: (recorded: HTTPRequest, incoming: HTTPRequest)) -> [Rule]? {
        var rules: [Rule] = []
        var left = mismatches(pair, adding: [])
        // Each list that holds a mismatch is tried, from the outermost in, to see whether only its order differs.
        for list in left.prefix(Self.triedMismatches).flatMap(Self.lists).distinct(by: { $0 }) {
            let inside = FieldSet([list])
            guard Self.mayBeReordered(left.filter { inside.covers($0.field) }) else { continue }
            let rule = Rule(.unordered, list)
            let rest = mismatches(pair, adding: rules + [rule])
            guard rest.count < left.count, !rest.contains(where: { inside.covers($0.field) }) else { continue }
            rules.append(rule)
            left = rest
            if rules.count > Self.ruleLimit { return nil }
        }
        var generated = RuleProposal()
        for mismatch in generated.add(left, of: pair.recorded) {
            guard let rule = wholeFieldRule(for: mismatch, in: pair.recorded) else { return nil }
            if !rules.contains(rule) { rules.append(rule) }
            if rules.count > Self.ruleLimit { return nil }
        }
        rules = Rules(rules + generated.rules(among: [pair.recorded], namesRequests: false)).all
        return (1...Self.ruleLimit).contains(rules.count) && mismatches(pair, adding: rules).isEmpty ? rules : nil
    }

    /// Whether some recorded value stands in another of these fields now, or the order of elements is what differs.
    private static func mayBeReordered(_ mismatches: [MatchKey.Mismatch]) -> Bool {
        let recorded = Set(mismatches.compactMap(\.old?.text))
        return mismatches.contains { mismatch in
            guard let new = mismatch.new else { return false }
            return new.isSecondary || recorded.contains(new.text)
        }
    }

    private static func lists(holding mismatch: MatchKey.Mismatch) -> [FieldPath] {
        let field = mismatch.field
        guard field.part == .body || field.part == .query else { return [] }
        let arrays = field.steps.indices.filter { if case .index = field.steps[$0] { true } else { false } }
        // A parameter that is repeated is a list too.
        return (arrays + [field.steps.count]).map {
            FieldPath(field.side, field.part, Array(field.steps.prefix($0))).anyElement
        }
    }

    /// Ignoring makes no sense for the method, an operation, a whole body, a word of the path, the elements of a list,
    /// or a sentence such as a prompt.
    private func wholeFieldRule(for mismatch: MatchKey.Mismatch, in recorded: HTTPRequest) -> Rule? {
        let field = mismatch.field
        let texts = [mismatch.old?.text, mismatch.new?.text].compactMap { $0 }
        switch (field.part, field.steps.last) {
        case (.origin, _): return Rule(.ignore, field)
        case (.path, .index(let index)?):
            guard texts.count == 2, Words.hasDigit(texts[0]) else { return nil }
            return Rule(.ignore, field, where: RequestPattern(naming: recorded, anySegments: [index]))
        case (.header, .key(let name)?):
            return KnownFields.namesOperation(Header(name, "")) ? nil : Rule(.ignore, field)
        case (.query, .key?), (.body, .key?):
            let name = field.name ?? ""
            let isTag = isForMessage && Message.isTagKey(name)
            let namesOperation = field.keys.count == 1 && (isTag || RequestFields.operation.contains(name))
            let isContent = texts.contains { $0.count > Self.longestIgnoredValue || $0.contains(.space) }
            return namesOperation || isContent ? nil : Rule(.ignore, field.anyElement)
        default: return nil
        }
    }
}
