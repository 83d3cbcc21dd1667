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
        if case .failure(let cause) = attempt.outcome {
            guard cause.isSilence, watch(at: index) ?? longPoll(at: index) != nil else { return .notVerified(cause) }
            return effects.doubt(aboutWatch: index, live: nil) ?? .notVerified(cause)
        }
        guard let live else { return nil }
        if attempt.earliness == .stated {
            if polls.value.isUnfinished(index) { return .notVerified(.skipped("the live job was at another stage")) }
            let doubt = effects.doubt(about: live, at: index, differences: [])
            if case .onlyShapeCounts(let cause)? = doubt { return .notVerified(.skipped(cause)) }
            return doubt ?? .notVerified(.unverified("the job did not reach its recorded end within the timeout"))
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
