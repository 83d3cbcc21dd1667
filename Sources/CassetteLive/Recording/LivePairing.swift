import CassetteCore
import CassetteDrift

/// Finds the old recording of each live interaction, and puts the live one into the terms of the old file.
///
/// Requests are paired in the order they were made. Each pair passes the old placeholders and the old ignored values
/// on to the live ones, which is how the second user's requests find the second user's recordings.
struct LivePairing {
    private(set) var oldIndices: [Int?]
    /// The live interactions, not redacted. Values that do not count, and their echoes, are those of the old file.
    private(set) var live: [Interaction]
    /// Whether the client repeats other made-up values than the recorded one did.
    private(set) var hasOtherRepeats: Bool = false

    /// - Parameters:
    ///   - replacesChanged: Whether a request that has changed takes the place of an old one on its route.
    ///   - protected: The old interactions that no other answer may replace.
    init(
        _ captured: [Interaction], sentAt seconds: [Int], with old: [Interaction], rules: Rules,
        secrets: SecretSetBuilder,
        replacesChanged: Bool, protected: Set<Int>,
        keepsValues: Bool
    ) {
        oldIndices = captured.map { _ in nil }
        live = captured
        guard !old.isEmpty else { return }
        // The polls of a job are paired by its end. Where nothing is dropped, a new one could only be appended after that.
        let oldPolls = Polls(replacesChanged ? old : [], rules: rules)
        let livePolls = Polls(replacesChanged ? captured : [], rules: rules)
        var aligner = SeriesAligner(old: old, new: captured, rules: rules) {
            !old[$0].isPinned && !oldPolls.isUnfinished($0)
        }
        var bindings = Bindings()
        let oldFlow = ValueFlow(old)
        let liveFlow = ValueFlow(captured)
        var keptIDs = KeptIDs(recorded: oldFlow, live: liveFlow, rules: rules, keepsAll: keepsValues)
        func isMadeUp(_ recorded: Header, _ live: String) -> Bool {
            !Placeholder.occurs(in: Bytes(recorded.value))
                && oldFlow.origin(ofHeader: recorded.name, value: recorded.value) != .fixed
                && liveFlow.origin(ofHeader: recorded.name, value: live) != .fixed
        }
        func request(_ index: Int) -> HTTPRequest {
            let request = captured[index].request
            return secrets.draft.redact(
                bindings.translate(request, to: .recorded, url: request.url) { $0.cause != .clock } ?? request)
        }
        func didPair(_ oldIndex: Int, _ index: Int) {
            secrets.adopt(from: old[oldIndex], for: captured[index])
            let echoes = Echoes(
                of: old[oldIndex], in: captured[index].request, rules: rules, run: bindings, madeUpHeaders: isMadeUp)
            var local = LocalBindings.forExchange
            local.bind(echoes.bindings, run: &bindings)
            keptIDs.bind(oldIndex, to: index, keepsMade: true, in: &bindings)
        }

        func fits(_ oldIndex: Int, _ index: Int) -> Bool {
            if protected.contains(oldIndex), !old[oldIndex].hasSameAnswer(as: secrets.draft.redact(captured[index])) {
                return false
            }
            // A 304 has no body, so it never stands for a whole response.
            guard (old[oldIndex].response?.status == 304) == (captured[index].response?.status == 304) else {
                return false
            }
            return !livePolls.isUnfinished(index)
        }
        aligner.fits = fits
        aligner.didPair = didPair
        aligner.pairMatches(
            RequestMatcher.Policy(needsAgreeingHeaders: true, plainValues: false), request: request)
        aligner.pairMatches(RequestMatcher.Policy(needsAgreeingHeaders: true), request: request)
        aligner.pairMatches(.unplayed, request: request) { oldIndex, index in
            // In a shared cassette, other headers and another answer mean another test's interaction.
            guard !replacesChanged else { return true }
            let headers = TieBreakHeaders(old[oldIndex].request, rules: rules)
            let changed = headers.disagreements(with: TieBreakHeaders(request(index), rules: rules))
            // A new version of the same client is not another test.
            let isSameClient = changed.allSatisfy { name in
                let words = [old[oldIndex], captured[index]].map {
                    $0.request.headers[name]?.filter(\.isLetter).sorted()
                }
                return HeaderExcuse(forName: name) == .client && words[0] == words[1]
            }
            return isSameClient
                || Comparison(old: old[oldIndex], new: secrets.draft.redact(captured[index]), rules: rules).differences
                    .isEmpty
        }
        if replacesChanged { aligner.pairNearestOnRoute(request: request) }
        for case (let index, let oldIndex?) in aligner.oldIndices.enumerated() {
            for (oldPoll, poll) in zip(oldPolls.unfinished(before: oldIndex), livePolls.unfinished(before: index)) {
                aligner.pair(oldPoll, poll)
            }
        }
        oldIndices = aligner.oldIndices
        compareRepeats(with: oldFlow, rules: rules)
        translate(
            captured, sentAt: seconds, into: old, rules: rules, keptIDs: keptIDs, madeUpHeaders: isMadeUp,
            keepingMadeFrom: 0)
        // A request that has changed may hold a new id or time in a form that was not found, and must still follow.
        let firstWrite = captured.firstIndex { !$0.isRead }
        guard let firstSource = keptIDs.keepsAny ? 0 : firstWrite else { return }
        let changed = live.indices.dropFirst(firstSource + 1).filter { index in
            !livePolls.isUnfinished(index) && hasChanged(index, from: old, rules: rules, secrets: secrets.draft)
        }
        guard let lastChanged = changed.last else { return }
        if keptIDs.keepsAny {
            keptIDs.tokensOfChangedRequests = Set(changed.flatMap { tokens(inRequestAt: $0, unlike: old) })
        }
        translate(
            captured, sentAt: seconds, into: old, rules: rules, keptIDs: keptIDs, madeUpHeaders: isMadeUp,
            keepingMadeFrom: lastChanged + 1)
    }

    /// The tokens of a translated request that its recording does not have in the same field.
    private func tokens(inRequestAt index: Int, unlike old: [Interaction]) -> [Bytes] {
        var recorded: [FieldPath: Set<Bytes>] = [:]
        if let oldIndex = oldIndices[index] {
            for token in MessageToken.all(in: old[oldIndex].request) {
                recorded[token.field, default: []].insert(token.text)
            }
        }
        let new = MessageToken.all(in: live[index].request).filter { token in
            token.mayStandForID && recorded[token.field]?.contains(token.text) != true
        }
        return new.map(\.text)
    }

    private mutating func compareRepeats(with old: ValueFlow, rules: Rules) {
        var sent = Bindings()
        for case (let new, let oldIndex?) in zip(live, oldIndices) where !hasOtherRepeats {
            let expected = ExpectedRequest(
                old.interactions[oldIndex].request.opening, selecting: [], flow: old, rules: rules)
            let values = expected.check(new.request.opening, restored: nil, now: HTTPDate.now).values.filter {
                $0.kind != .secret
            }
            hasOtherRepeats = sent.firstConflict(among: values, isRepeat: false) != nil
            for value in values { sent.hold(value) }
        }
    }

    private func hasChanged(_ index: Int, from old: [Interaction], rules: Rules, secrets: SecretSet) -> Bool {
        guard let oldIndex = oldIndices[index] else { return true }
        let recorded = old[oldIndex].request
        let request = secrets.redact(live[index].request)
        if !MatchKey(recorded, rules: rules).mismatches(with: MatchKey(request, rules: rules)).isEmpty { return true }
        return !MessageMatcher(recorded, and: request, rules: rules).differences(
            from: recorded.messages, to: request.messages
        ).isEmpty
    }

    /// - Parameter start: The index of the first answer whose new ids and times give way to the recorded ones.
    private mutating func translate(
        _ captured: [Interaction], sentAt seconds: [Int], into old: [Interaction], rules: Rules, keptIDs: KeptIDs,
        madeUpHeaders: (Header, String) -> Bool, keepingMadeFrom start: Int
    ) {
        var bindings = Bindings()
        var times = MadeTimes(captured, sentAt: seconds)
        let polls = Polls(captured, rules: rules)
        func restoreTimes(at index: Int) {
            guard let response = live[index].response else { return }
            var recorded: HTTPResponse?
            if index >= start, let oldIndex = oldIndices[index] { recorded = old[oldIndex].response }
            let restored = times.restore(response, at: index, like: recorded)
            live[index].response = restored.response
            for binding in restored.bindings where keptIDs.live.isSent(binding.live, after: index) {
                bindings.bind(binding)
            }
        }
        for index in live.indices {
            let recording = oldIndices[index].map { old[$0] }
            if let oldIndex = oldIndices[index] {
                keptIDs.bind(oldIndex, to: index, keepsMade: index >= start, in: &bindings)
            }
            live[index] = bindings.restore(captured[index], like: recording, rules: rules, madeUpHeaders: madeUpHeaders)
            if !polls.isUnfinished(index) { restoreTimes(at: index) }
        }
        // The recorded job may not have been asked at such a stage, so its end says which times stand for these.
        for index in live.indices where polls.isUnfinished(index) { restoreTimes(at: index) }
        // An event may answer a call that was made after its stream began, so the ids of all calls are needed for it.
        for index in live.indices where live[index].request.hasSafeMethod {
            guard let response = live[index].response, response.body.chunks != nil else { continue }
            if let restored = bindings.translate(response, to: .recorded, where: { $0.scope == .jsonRPCID }) {
                live[index].response = restored
            }
        }
    }
}
