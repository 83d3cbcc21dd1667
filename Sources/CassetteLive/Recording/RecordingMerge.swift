import CassetteCore
import CassetteDrift
import CassetteEngine

/// Puts what a run captured into a cassette: redact, pair with the old file, merge, and number the placeholders.
struct RecordingMerge {
    private(set) var cassette: Cassette
    private(set) var addedCount: Int = 0
    private(set) var changedCount: Int = 0
    private(set) var droppedCount: Int = 0
    /// Live failures that were not allowed to replace a good recording, redacted.
    private(set) var refused: [(old: Interaction, live: Interaction)] = []
    /// Live failures that are new to the cassette, redacted.
    private(set) var newFailures: [Interaction] = []
    /// The live interactions, what was hidden in them, and every secret of the run.
    let redaction: Redaction

    /// The requests whose responses took their live values in spite of `--keep-values`.
    private(set) var takenForFlow: [String] = []
    private(set) var warnings: [RunWarning] = []
    /// False if the file should be left as it is.
    private(set) var didChange: Bool = false

    private let options: RunOptions
    private let dropsUnrequested: Bool
    private let rules: Rules
    private let old: [Interaction]

    /// - Parameters:
    ///   - onlyAppends: Whether everything captured is new, as with `--missing`.
    ///   - readRequests: Kept even if they were not requested, as when the test read them with `recordedBody`.
    ///   - savedMeanwhile: The indices of the interactions that another run has saved since this one began.
    ///   - replayedSecrets: What the client has sent for the placeholders of the recordings that were played.
    init(
        _ captured: [CapturedExchange], into file: CassetteFile, options: RunOptions, onlyAppends: Bool,
        keeping readRequests: [HTTPRequest], savedMeanwhile: Set<Int>, replayedSecrets: [(name: String, value: Bytes)]
    ) {
        self.options = options
        dropsUnrequested = options.dropsUnrequested && !onlyAppends && savedMeanwhile.isEmpty
        rules = file.rules + options.rules
        old = file.cassette.interactions
        cassette = file.cassette

        let builder = SecretSetBuilder(rules: rules, named: options.secrets)
        for (name, value) in replayedSecrets { builder.adopt(name, for: value) }
        // A rule that is new to the file must reach the values that the file already holds.
        if !rules[.redact].isEmpty { builder.learn(all: old.filter { !$0.isPinned }) }
        builder.learn(all: captured.map(\.interaction))
        let sent = captured.notingClockValues(under: rules, secrets: builder.draft)
        cassette.rules = cassette.rules + (options.savesRules ? options.rules : options.rules.aboutSecrets)
        let pairing = LivePairing(
            sent, sentAt: captured.map(\.time), with: onlyAppends ? [] : old, rules: rules, secrets: builder,
            replacesChanged: dropsUnrequested, protected: savedMeanwhile, keepsValues: options.keepsValues)
        let places = PlaceholderPlaces([file])
        for (exchange, oldIndex) in zip(captured, pairing.oldIndices) where oldIndex == nil {
            builder.adopt(from: places, for: exchange.interaction)
        }
        let paired = Set(pairing.oldIndices.compactMap { $0 })
        let isComplete = !captured.contains {
            $0.interaction.error != nil || $0.interaction.response?.isRefusal == true
        }
        let staying = old.enumerated().filter { [dropsUnrequested] index, interaction in
            paired.contains(index) || interaction.isPinned || !(dropsUnrequested && isComplete)
        }
        builder.learnPublicValues(from: staying.map(\.element))
        let secrets = builder.build(around: staying.map(\.element))
        redaction = Redaction(of: pairing.live, hiding: secrets)
        let live = redaction.interactions.map { $0.droppingHeaders(by: rules) }
        warnings += redaction.warnings.map(RunWarning.secrets)
        if !options.acceptsErrors { warnings += FirstOutages.warnings(for: live, oldIndices: pairing.oldIndices) }
        // A value that this run has shown to be secret may stand in an old interaction too.
        var kept: [Interaction?] = old.map { $0.isPinned ? $0 : secrets.redact($0).droppingHeaders(by: rules) }
        let flow = ValueFlow(live)
        let cached = cachedResponses(behind: live).union(cachedLogins(behind: flow))
        let unrequested = old.indices.filter {
            dropsUnrequested && !paired.contains($0) && !old[$0].isPinned && !cached.contains($0)
                && !readRequests.contains(old[$0].request)
        }
        let keptValues =
            options.keepsValues
            ? KeptValues(flow, oldIndices: pairing.oldIndices, old: kept, lastDropped: unrequested.last, rules: rules)
            : nil
        var stored = merge(flow, oldIndices: pairing.oldIndices, with: kept, keptValues: keptValues)
        if pairing.hasOtherRepeats, refused.isEmpty {
            // The old made-up values would hold the client to repeating what it no longer repeats.
            stored = Redaction(of: sent, hiding: secrets).interactions.map { [rules] in $0.droppingHeaders(by: rules) }
        }
        PKCEPairs.mend(&stored, captured: captured.map(\.interaction))
        captured.markAwaitedRequests(in: &stored)
        let insertions = place(stored, oldIndices: pairing.oldIndices, among: &kept)
        // After an outage the client may have stopped early, so what it did not ask for is no sign of anything.
        if refused.isEmpty, newFailures.isEmpty {
            for index in unrequested { kept[index] = nil }
            droppedCount = unrequested.count
        }
        cassette.interactions = insertions[nil] ?? []
        for (index, interaction) in kept.enumerated() {
            cassette.interactions += [interaction].compactMap { $0 } + (insertions[index] ?? [])
        }
        warnings += SecretAudit.warnings(for: cassette, rules: rules).map(RunWarning.secrets)
        didChange =
            droppedCount > 0 || cassette.rules != file.cassette.rules
            || cassette.interactions.contains(where: \.isModified)
    }

    /// What the file is to hold for each live interaction.
    private mutating func merge(
        _ flow: ValueFlow, oldIndices: [Int?], with kept: [Interaction?], keptValues: KeptValues?
    ) -> [Interaction] {
        let live = flow.interactions
        let befores = oldIndices.map { $0.flatMap { kept[$0] } }
        let policy = RequestHeaderPolicy(old: befores.compactMap { $0 }, live: live, rules: rules)
        let requests = zip(live, befores).map { new, before -> HTTPRequest in
            guard let before else { return new.request }
            return .merged(before.request, new.request, rules: rules) { name in
                policy.needsRewriting(name, from: before.request, to: new)
            }
        }
        let storedFlow = ValueFlow(requests.map { Interaction(request: $0, response: nil) })
        let reconciler = Reconciler(rules: rules, keepsValues: options.keepsValues, requests: .live)
        return live.enumerated().map { position, new in
            guard let before = befores[position] else {
                if new.error != nil { newFailures.append(new) }
                return new
            }
            guard !wouldLose(before, to: new) else {
                refused.append((before, new))
                return before
            }
            let result = reconciler.reconcile(
                before, with: new, usedValues: UsedValues(flow: storedFlow, index: position)
            ) {
                keptValues?.allows($0, at: position) ?? false
            }
            if result.choice == .liveForLaterRequests { takenForFlow.append(before.request.title) }
            var merged = result.stored
            if merged.response == before.response, !result.comparison.addedHeaders.isEmpty {
                merged.response?.headers.all += result.comparison.addedHeaders
            }
            // A header that does not count may still be why something else has changed, so it is taken along with that.
            if merged.response != before.response || requests[position] != before.request {
                merged.request = .merged(requests[position], new.request, rules: rules) { name in
                    HeaderExcuse(forName: name) != .client && !HeaderKinds.isVolatileInRequest(name)
                }
            }
            if !merged.hasHashes(like: new) { merged.hashes = new.hashes }
            if merged.isOpen != new.isOpen { merged.isOpen = new.isOpen }
            if merged.isModified { merged.pace = before.pace.isEmpty || new.pace.isEmpty ? new.pace : before.pace }
            return merged
        }
    }

    /// Puts each paired interaction in the place of its old one.
    /// - Returns: The new interactions, by the old index that they follow. Those under nil come first.
    private mutating func place(_ stored: [Interaction], oldIndices: [Int?], among kept: inout [Interaction?]) -> [Int?:
        [Interaction]]
    {
        var insertions: [Int?: [Interaction]] = [:]
        var anchor = dropsUnrequested ? nil : old.indices.last
        for (interaction, oldIndex) in zip(stored, oldIndices) {
            guard let oldIndex else {
                insertions[anchor, default: []].append(interaction)
                addedCount += 1
                continue
            }
            anchor = max(anchor ?? oldIndex, oldIndex)
            if interaction.isModified { changedCount += 1 }
            kept[oldIndex] = interaction
        }
        return insertions
    }

    /// The old interactions that the client had in its cache, and so only got a 304 for. A cold client needs them.
    private mutating func cachedResponses(behind live: [Interaction]) -> Set<Int> {
        func key(_ interaction: Interaction) -> Bytes { MatchKey(interaction.request, rules: rules).bytes() }
        let revalidated = live.filter { $0.response?.status == 304 }
        guard !revalidated.isEmpty else { return [] }
        let answered = Set(live.filter { $0.response?.status != 304 }.map(key))
        let whole = Dictionary(grouping: old.indices.filter { old[$0].response?.status != 304 }) { key(old[$0]) }
        var cached: Set<Int> = []
        for interaction in revalidated where !answered.contains(key(interaction)) {
            guard let indices = whole[key(interaction)] else {
                warnings.append(.onlyNotModified(title: interaction.request.title))
                continue
            }
            cached.formUnion(indices)
        }
        return cached
    }

    /// The old logins whose tokens the client still sent, having got them during another test. A cold client needs them.
    private func cachedLogins(behind live: ValueFlow) -> [Int] {
        guard options.findSuitePaths != nil, dropsUnrequested else { return [] }
        let logins = ValueFlow(old).logins
        guard !logins.isEmpty else { return [] }
        let sent = Set(live.interactions.flatMap(\.request.placeholderNames))
        let cachedTokens = sent.subtracting(live.logins.flatMap(\.tokens))
        return logins.filter { !$0.tokens.isDisjoint(with: cachedTokens) }.map(\.index)
    }

    private func wouldLose(_ old: Interaction, to live: Interaction) -> Bool {
        guard let response = old.response else { return false }
        guard live.error == nil, live.response != nil else { return old.outcome != live.outcome }
        return !response.isRefusal && !options.acceptsErrors
            && live.response?.refusal(replacing: response, to: live.request) != nil
    }
}

extension Interaction {
    /// Another key or a new token is no reason to change a line, so the hashes are renewed only along with a change.
    fileprivate func hasHashes(like live: Interaction) -> Bool {
        guard Set(hashes.keys) == Set(live.hashes.keys) else { return false }
        return !isModified || hashes == live.hashes
    }
}
