import CassetteCore
import CassetteDrift
import CassetteEngine

/// What the recorded client brought about and this refresh did not: the writes that were not sent or failed, and the
/// jobs that did not finish. An answer that one of these may explain is no drift, and is never stored.
struct MissingEffects {
    /// What an answer that differs from its recording is worth.
    enum Doubt {
        case notVerified(NotVerified)
        /// Its values may lack what a write would have put there.
        case onlyShapeCounts(cause: RefreshReason)
    }

    private let writes: RecordedWrites
    private var fates: [Int: RefreshReason.MissingEffect.Fate] = [:]

    /// - Parameter stillOpen: The requests that were sent and have not ended.
    init(_ writes: RecordedWrites, attempts: [Int: VerificationAttempt], stillOpen: Set<Int> = []) {
        self.writes = writes
        for index in writes.indices where !stillOpen.contains(index) {
            switch attempts[index]?.outcome {
            case .success(let live):
                if live.hasFailed, !writes.interactions[index].hasFailed { fates[index] = .failed }
            case .failure(let cause): fates[index] = cause.isSkip ? .notSent : .unverified
            case nil: fates[index] = .notSent
            }
        }
    }

    var hasAny: Bool { !fates.isEmpty }

    /// Notes a poll whose job did not end as it was recorded.
    mutating func addUnfinishedJob(at index: Int) {
        fates[index] = .unfinished
    }

    func firstWrite(after index: Int) -> Int? {
        writes.indices.first { $0 > index && fates[$0] != nil }
    }

    /// Judges a watch, whose events may have followed a later write.
    /// - Parameter live: It is nil if the server stayed silent.
    func doubt(aboutWatch index: Int, live: Interaction?) -> Doubt? {
        guard let write = firstWrite(after: index) else { return nil }
        let cause = RefreshReason.eventsFollowed(effect(at: write))
        guard let live, live.streamLength >= writes.interactions[index].streamLength else {
            return .notVerified(.skipped(cause))
        }
        return .onlyShapeCounts(cause: cause)
    }

    /// Judges an answer that differs from its recording. It returns nil if nothing that is missing can explain that.
    func doubt(about live: Interaction, at index: Int, differences: [Change]) -> Doubt? {
        let recording = writes.interactions[index]
        guard let recorded = recording.response, let response = live.response else { return nil }
        if let leftover = doubt(aboutFound: response, at: index) { return leftover }
        let missing = Set(fates.keys.filter { $0 < index })
        guard let latest = missing.max() else { return nil }
        let related = missing.intersection(
            writes.writes(sharingValueWithRequestAt: index).union(writes.writes(sharingDistinctiveIDWith: recorded)))
        let breaks = differences.filter { $0.severity == .breaking }
        let newlyFails =
            live.hasFailed && !recording.hasFailed || JobStage(response).hasFailed && !JobStage(recorded).hasFailed
        let isEmptied = response.isBlank && !recorded.isBlank || breaks.isEmpty && response.lacksList(of: recorded)
        let onlyLoses = !breaks.isEmpty && breaks.allSatisfy { [.removed, .missing, .nulled].contains($0.kind) }
        guard let write = related.max() else {
            // A word that the answer shares with a write may be chance. It keeps the recording, and hides no break.
            let alike = missing.intersection(writes.writes(sharingValueWith: recorded))
            let alikeEffect = alike.max().map(effect)
            if let alikeEffect, isEmptied, breaks.isEmpty { return .notVerified(.skipped(.recordedAfter(alikeEffect))) }
            if newlyFails {
                return .notVerified(.unverified(.error(outcome: live.outcome, recordedAfter: effect(at: latest))))
            }
            if isEmptied { return .notVerified(.unverified(.empty(recordedAfter: effect(at: latest)))) }
            guard let alikeEffect else { return nil }
            if onlyLoses, alike.contains(where: { writes.isFieldLost(of: $0, from: recorded, to: response) }) {
                return .notVerified(.unverified(.lostField(recordedAfter: alikeEffect)))
            }
            return .onlyShapeCounts(cause: .recordedAfter(alikeEffect))
        }
        let cause = RefreshReason.recordedAfter(effect(at: write))
        let lacksWhatWasWritten = onlyLoses && writes.isValueLost(of: related, from: recorded, to: response)
        if live.outcome != recording.outcome || newlyFails || isEmptied || lacksWhatWasWritten {
            return .notVerified(.skipped(cause))
        }
        return .onlyShapeCounts(cause: cause)
    }

    /// A client may ask whether something exists before it makes it. On a used server, it does.
    private func doubt(aboutFound response: HTTPResponse, at index: Int) -> Doubt? {
        guard writes.interactions[index].response?.status == 404, response.status < 300,
            let write = writes.writes(sharingValueWithRequestAt: index).filter({ $0 > index }).min()
        else { return nil }
        return .notVerified(.skipped(.foundBeforeCreate(writes.interactions[write].route)))
    }

    private func effect(at index: Int) -> RefreshReason.MissingEffect {
        RefreshReason.MissingEffect(writes.interactions[index].route, fate: fates[index] ?? .notSent)
    }
}

extension HTTPResponse {
    /// Whether the body has no value but null, zero, false or an empty text.
    fileprivate var isBlank: Bool {
        var hasValue = !messages.isEmpty
        forEachFieldValue { leaf in
            guard leaf.field.part == .body || leaf.field.part == .events else { return }
            if !["", "null", "0", "false"].contains(leaf.value.trimmed) { hasValue = true }
        }
        return !hasValue
    }

    /// Whether an outermost list that had elements in the recording has none.
    fileprivate func lacksList(of recorded: HTTPResponse) -> Bool {
        !recorded.filledLists.isSubset(of: filledLists)
    }

    private var filledLists: Set<[FieldPath.Step]> {
        var lists: Set<[FieldPath.Step]> = []
        forEachFieldValue { leaf in
            let steps = leaf.field.anyElement.steps
            guard leaf.field.part == .body, let first = steps.firstIndex(of: .anyIndex) else { return }
            lists.insert(Array(steps[..<first]))
        }
        return lists
    }
}
