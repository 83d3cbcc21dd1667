import CassetteCore

/// The one next step for a miss. A rule is advised only if it makes the request match, and no two recordings equal.
struct MissAdvice {
    let cassette: OpenCassette
    /// The nearest recording.
    let recording: Interaction
    let style: AdviceStyle
    /// How to record the request, where recording what is missing would not do.
    var recordStep: String?

    private static let ruleLimit: Int = 3

    /// The next step for a request that has a recording's match key.
    func text(for objections: [Objection], hiding secrets: SecretSet) -> String {
        if case .beforeWrite? = objections.first?.kind {
            return "look for the reason why the client does not send that write, or stub it"
        }
        if objections.first?.kind == .emptySecret { return "send a credential; any value will do" }
        if case .repeated(isSecret: true)? = objections.first?.kind {
            return "give each user a key of its own; any value will do"
        }
        let rules = objections.compactMap { $0.excusingRule?.field }.map { Rule(.ignore, secrets.redact($0)) }
        guard rules.count == objections.count else {
            return "the live API would refuse this request, so look for a fault in the client"
        }
        let lacksCredential = objections.contains {
            $0.live?.isEmpty != false && Placeholder.occurs(in: $0.recorded ?? "")
        }
        let start = lacksCredential ? "send a credential; any value will do. If" : "if"
        let condition = rules.count == 1 ? "that does not choose the answer" : "those do not choose the answer"
        let record = style.recordAgain(cassette.file.path)
        return
            "\(start) \(condition), add \(style.rules(rules)), or \(style.learn). Otherwise mend the client, or \(record)"
    }

    /// - Parameter shown: The two requests as they may be printed. Rules are made from these, so that none holds a secret.
    func text(for request: HTTPRequest, shown: (recorded: HTTPRequest, incoming: HTTPRequest)) -> String {
        let record = recordStep ?? style.recordMissing(into: cassette.file.path)
        let counts = cassette.matcher.counts(for: request)
        let port = recording.request.url.port
        if counts.recorded == 0, port != request.url.port, request.url.isLoopback,
            mismatches(shown, adding: []).isEmpty,
            recording.response?.status != 304, recordStep == nil
        {
            return
                "it was recorded for the service on port \(port), and this port is another one's. If that is right, \(record)"
        }
        if counts.recorded > 0, recordStep == nil {
            let allow = style.rules([try? Rule(.repeat, parsing: "always")].compactMap { $0 })
            return
                "recorded \(counts.recorded), asked \(max(counts.incoming, counts.recorded + 1)). If that is right, \(record), or add \(allow)"
        }
        if recording.response?.status == 304, !request.isConditional, mismatches(shown, adding: []).isEmpty {
            let next = recording.request.isConditional ? "To record this one, \(record)" : "Use a stub for it"
            return "the recorded 304 answers only a conditional request. \(next)"
        }
        let recordedURL = recording.request.url
        if style == .commandLine, recordedURL.path != request.url.path, request.url.path != "/",
            recordedURL.path.hasSuffix(request.url.path)
        {
            let base =
                recordedURL.origin
                + recordedURL.path.slice(from: 0, to: recordedURL.path.count - request.url.path.count).string
            return "if the base URL stands for a path, add --target \(base.printable.shellQuoted)"
        }
        let isOfServer = mismatches(shown, adding: []).contains { mismatch in
            guard let old = mismatch.old?.text, mismatch.new != nil, !old.contains(.space) else { return false }
            return cassette.flow.holdsValueFromAPI(old) && Timestamp.whole(old) == nil
        }
        guard !isOfServer else {
            return
                "an earlier response handed out the recorded value, so look for a fault in the client. If there is none, \(record)"
        }
        guard let rules = rules(for: shown) else { return "record it: \(record)" }
        guard !cassette.matcher.wouldConfuse(Rules(rules)) else {
            let isGenerated = rules.allSatisfy { $0.part != nil }
            return isGenerated
                ? "if the client makes these values up, \(style.learn). Otherwise \(record)" : "record it: \(record)"
        }
        let condition =
            rules.allSatisfy { $0.kind == .unordered }
            ? "the order does not matter"
            : rules.allSatisfy { $0.field?.part == .origin }
                ? "that is the same API"
                : rules.count == 1 ? "that field changes on every run" : "those fields change on every run"
        return "if \(condition), add \(style.rules(rules)). Otherwise \(record)"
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
        for list in left.prefix(50).flatMap(Self.lists).distinct(by: { $0 }) {
            let inside = FieldSet([list])
            // Each try reads both requests again.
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
            guard texts.count == 2, texts[0].contains(where: \.isDigit) else { return nil }
            return Rule(.ignore, field, where: RequestPattern(naming: recorded, anySegments: [index]))
        case (.header, .key(let name)?):
            return KnownFields.namesOperation(Header(name, "")) ? nil : Rule(.ignore, field)
        case (.query, .key?), (.body, .key?):
            let namesOperation =
                field.keys.count == 1 && ["method", "operationName", "query", "Action"].contains(field.name)
            return namesOperation || texts.contains { $0.count > 200 || $0.contains(.space) }
                ? nil : Rule(.ignore, field.anyElement)
        default: return nil
        }
    }
}
