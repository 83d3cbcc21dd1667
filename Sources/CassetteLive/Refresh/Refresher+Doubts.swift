import CassetteCore
import CassetteDrift
import CassetteEngine

/// Decides whether a live answer may be compared with its recording, or shows only what this run did otherwise.
extension Refresher {
    func missingEffects(among attempts: [(key: Int, value: VerificationAttempt)]) -> MissingEffects {
        var effects = MissingEffects(writes, attempts: Dictionary(uniqueKeysWithValues: attempts))
        guard !writes.indices.isEmpty || attempts.contains(where: { $0.value.earliness != nil }) else { return effects }
        for (index, attempt) in attempts where file.cassette.interactions[index].isRead {
            var isUnfinished = attempt.earliness != nil
            if case .failure(let cause) = attempt.outcome { isUnfinished = !cause.isSkip && polls.value.isPoll(index) }
            if isUnfinished, !polls.value.isUnfinished(index) { effects.addUnfinishedJob(at: index) }
        }
        return effects
    }

    /// Returns nil if the answer counts in full.
    /// - Parameter live: The answer of the attempt, redacted and in the terms of the recording.
    func doubt(
        about attempt: VerificationAttempt, at index: Int, old: Interaction, live: Interaction?, rules: Rules,
        effects: MissingEffects
    ) -> MissingEffects.Doubt? {
        let doubt = doubtFromState(about: attempt, at: index, old: old, live: live, rules: rules, effects: effects)
        if case .notVerified? = doubt { return doubt }
        guard let live, let response = attempt.live?.response else { return doubt }
        let (departure, liveValues) = state.withLock { ($0.departures[index], $0.liveValues) }
        if let departure, isUnacceptedError(live, replacing: old) {
            return .notVerified(.unverified(.errorAfterDeparture(outcome: live.outcome, departure)))
        }
        if doubt == nil, liveValues.wouldRepeatID(in: response, like: file.cassette.interactions[index]) {
            return .onlyShapeCounts(cause: .repeatedID)
        }
        return doubt
    }

    /// Whether the request fails in a new way, and the user has not said that failures are the truth.
    func isUnacceptedError(_ live: Interaction, replacing old: Interaction) -> Bool {
        live.hasFailed && (!old.hasFailed || live.outcome != old.outcome) && !options.acceptsErrors
    }

    /// The doubt that comes from the writes and jobs which this run lacks.
    private func doubtFromState(
        about attempt: VerificationAttempt, at index: Int, old: Interaction, live: Interaction?, rules: Rules,
        effects: MissingEffects
    ) -> MissingEffects.Doubt? {
        if case .failure(let cause) = attempt.outcome {
            guard cause.isSilence, watch(at: index) ?? longPoll(at: index) != nil else { return .notVerified(cause) }
            return effects.doubt(aboutWatch: index, live: nil) ?? .notVerified(cause)
        }
        guard let live else { return nil }
        if attempt.earliness == .stated {
            if polls.value.isUnfinished(index) { return .notVerified(.skipped(.jobAtOtherStage)) }
            let doubt = effects.doubt(about: live, at: index, differences: [])
            if case .onlyShapeCounts(let cause)? = doubt { return .notVerified(.skipped(cause)) }
            return doubt ?? .notVerified(.unverified(.jobUnfinished))
        }
        guard !writes.indices.isEmpty || effects.hasAny, !options.acceptsErrors || !live.hasFailed else { return nil }
        let differences = Comparison(old: old, new: live, rules: rules).differences
        guard !differences.isEmpty else { return nil }
        if watch(at: index) != nil, !live.hasFailed, let doubt = effects.doubt(aboutWatch: index, live: live) {
            return doubt
        }
        return effects.doubt(about: live, at: index, differences: differences)
    }
}
