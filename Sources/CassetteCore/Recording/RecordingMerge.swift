/// Puts what a run captured into a cassette: redact, pair with the old file, merge, and number the placeholders.
struct RecordingMerge {

    private(set) var cassette: Cassette
    private(set) var addedCount: Int = 0
    private(set) var changedCount: Int = 0
    private(set) var droppedCount: Int = 0
    /// The live failures that were not allowed to replace a good recording. They are redacted.
    private(set) var refused: [(old: Interaction, live: Interaction)] = []
    /// The live failures that are new to the cassette. They are redacted.
    private(set) var newFailures: [Interaction] = []
    /// The placeholders that were written for live values.
    private(set) var redactedNames: [String] = []
    /// Whether the cassette differs from the file, and so has to be written.
    private(set) var didChange: Bool = false

    private let options: RunOptions
    private let onlyAppends: Bool
    private let dropsUnrequested: Bool
    private let rules: Rules
    private let old: [Interaction]

    /// - Parameter onlyAppends: Whether everything captured is new, as with `--missing`.
    /// - Parameter readRequests: These are kept even if they were not requested, because the test read them with
    ///   `recordedBody`.
    init(
        _ captured: [Interaction], into file: CassetteFile, options: RunOptions, onlyAppends: Bool,
        keeping readRequests: [HTTPRequest]
    ) {
        self.onlyAppends = onlyAppends
        dropsUnrequested = options.dropsUnrequested && !onlyAppends
        self.options = options
        rules = file.rules + options.rules
        old = file.cassette.interactions
        cassette = file.cassette
        if options.savesRules { cassette.rules = cassette.rules + options.rules }

        let redactor = Redactor(rules: rules, named: options.secrets)
        // A rule that is new to the file must reach the values that it already holds.
        for interaction in old where !rules[.redact].isEmpty && !interaction.isPinned { redactor.learn(interaction) }
        for interaction in captured { redactor.learn(interaction) }
        let pairing = pair(captured, redactor: redactor)
        let paired = Set(pairing.oldIndices.compactMap { $0 })
        let isComplete = !captured.contains { $0.error != nil || $0.response?.isRefusal == true }
        redactor.number(
            around: old.indices.filter {
                paired.contains($0) || old[$0].isPinned || !(dropsUnrequested && isComplete)
            }.map { old[$0] })
        let live = captured.map(redactor.redact)
        redactedNames = redactor.usedNames.sorted()

        // A value that this run found to be secret may also occur in an old interaction.
        var kept: [Interaction?] = old.map { $0.isPinned ? $0 : redactor.redact($0) }
        let insertions = merge(live, oldIndices: pairing.oldIndices, into: &kept)
        // After an outage the client may have stopped early, so a recording that it did not request may still be
        // needed.
        if dropsUnrequested, refused.isEmpty, newFailures.isEmpty {
            for index in pairing.unpairedOldIndices where !readRequests.contains(old[index].request) {
                kept[index] = nil
                droppedCount += 1
            }
        }
        cassette.interactions = insertions[nil] ?? []
        for (index, interaction) in kept.enumerated() {
            cassette.interactions += [interaction].compactMap { $0 } + (insertions[index] ?? [])
        }
        didChange =
            droppedCount > 0 || cassette.rules != file.cassette.rules
            || cassette.interactions.contains { $0.isModified }
    }

    /// Pairs each captured interaction with its old recording, in the order that the requests were made.
    ///
    /// Each pair passes the old placeholders on to the live values. In a cassette with two logins, that is how the
    /// second user's requests find the second user's recordings.
    private func pair(_ captured: [Interaction], redactor: Redactor) -> InteractionPairing {
        var pairing = InteractionPairing(old: old, newCount: captured.count, rules: rules) {
            !$0.isPinned && !onlyAppends
        }
        func adopt(_ oldIndex: Int, _ index: Int) { redactor.adopt(from: old[oldIndex], for: captured[index]) }
        let request = { (index: Int) in redactor.redact(captured[index].request) }
        pairing.match(
            RequestMatcher.Policy(needsAgreeingHeaders: true, plainValues: false), request: request, didPair: adopt)
        pairing.match(RequestMatcher.Policy(needsAgreeingHeaders: true), request: request, didPair: adopt)
        pairing.match(.unplayed, request: request, didPair: adopt) { oldIndex, index in
            // In a shared cassette, a recording with different headers and a different response belongs to another
            // test, and must not be replaced.
            dropsUnrequested
                || Comparison(old: old[oldIndex], new: redactor.redact(captured[index]), rules: rules).differences
                    .isEmpty
        }
        if dropsUnrequested { pairing.matchRoutes(request: request, didPair: adopt) }
        return pairing
    }

    /// Updates the paired interactions in place.
    /// - Returns: The new interactions, keyed by the old index that they follow. The key nil puts them at the start.
    private mutating func merge(_ live: [Interaction], oldIndices: [Int?], into kept: inout [Interaction?]) -> [Int?:
        [Interaction]]
    {
        let requests = zip(live, oldIndices).map { live, oldIndex in
            oldIndex.flatMap { kept[$0] }.map { Self.merged($0.request, live.request, rules: rules) } ?? live.request
        }
        let used = oldIndices.contains { $0 != nil } ? UsedValues(requests) : nil
        var insertions: [Int?: [Interaction]] = [:]
        var anchor = dropsUnrequested ? nil : old.indices.last
        for (position, new) in live.enumerated() {
            guard let oldIndex = oldIndices[position], let before = kept[oldIndex] else {
                insertions[anchor, default: []].append(new)
                addedCount += 1
                if new.error != nil { newFailures.append(new) }
                continue
            }
            anchor = max(anchor ?? oldIndex, oldIndex)
            guard !wouldLose(before, to: new) else {
                refused.append((before, new))
                continue
            }
            let context = ComparisonContext(rules, for: before.request, usedValues: used?.after(position))
            var merged = Comparison(old: before, new: new, context: context).merged
            if requests[position] != before.request { merged.request = requests[position] }
            if merged.isModified { changedCount += 1 }
            kept[oldIndex] = merged
        }
        return insertions
    }

    private func wouldLose(_ old: Interaction, to live: Interaction) -> Bool {
        guard let response = old.response else { return false }
        guard live.error == nil else { return old.outcome != live.outcome }
        return !response.isRefusal && !options.acceptsErrors
            && live.response?.refusal(replacing: response, to: live.request) != nil
    }

    /// Returns the old request with only the client's real changes applied, so that the file's diff stays small.
    private static func merged(_ old: HTTPRequest, _ live: HTTPRequest, rules: Rules) -> HTTPRequest {
        guard old != live else { return old }
        var merged = old
        let differences = MatchKey(old, rules: rules).differences(to: MatchKey(live, rules: rules), plainValues: false)
        let headerNames = TieBreakHeaders(old, rules: rules).disagreements(
            with: TieBreakHeaders(live, rules: rules), plainValues: false)
        if differences.contains(where: { [.origin, .path, .query].contains($0.field.part) }) { merged.url = live.url }
        if differences.contains(where: { $0.field.part == .body }) {
            merged.body = BodyComparison(old: old, new: live, context: ComparisonContext(rules, for: old)).merged
            // The body comparison ignores some changes that matching does not, so the live body is taken if it found
            // none. A multipart body also needs the header that names its boundary.
            if merged.body == old.body { merged.body = live.body }
            if live.headers.mediaType?.hasPrefix("multipart/") == true {
                merged.headers["Content-Type"] = live.headers["Content-Type"]
            }
        }
        for name in Set(headerNames + differences.filter { $0.field.part == .header }.compactMap(\.field.name)).sorted()
        {
            let place = merged.headers.all.firstIndex { $0.isNamed(name) } ?? merged.headers.all.count
            merged.headers.all.removeAll { $0.isNamed(name) }
            merged.headers.all.insert(contentsOf: live.headers.all.filter { $0.isNamed(name) }, at: place)
        }
        return merged
    }
}
