import CassetteCore
import CassetteDrift

/// If the API refuses a create, then whatever has that path or name is not this run's. No later write may go to it.
extension Refresher {
    /// Notes whether a live answer refuses a create: the request's own, or the one whose job it shows.
    func noteRefusal(by live: Interaction, at index: Int) {
        let recording = file.cassette.interactions[index]
        guard let recorded = recording.response, let response = live.response, !recording.hasFailed else { return }
        let hasFailedJob = JobStage(response).hasFailed && !JobStage(recorded).hasFailed
        if recording.isRead {
            guard hasFailedJob else { return }
            let creates = writesThatMayHaveStartedJob(at: index).filter(isCreate)
            state.withLock { $0.refusedCreates.formUnion(creates) }
        } else if live.hasFailed || hasFailedJob || response.namesError && !recorded.namesError {
            if isCreate(index) { state.withLock { _ = $0.refusedCreates.insert(index) } }
        } else {
            // A create that was asked to wait may succeed when it is sent again.
            state.withLock { _ = $0.refusedCreates.remove(index) }
        }
    }

    /// Throws if the request at `index` is a write to the path or the name of a refused create.
    func checkRefusedCreates(before index: Int) throws(NotVerified) {
        let interactions = file.cassette.interactions
        let refused = state.withLock { $0.refusedCreates }.filter { $0 < index }
        guard !refused.isEmpty, !interactions[index].isRead, !RequestSubject(interactions[index].request).isLogin,
            let create = refused.sorted().first(where: { write(at: index, goesToThingOf: $0) })
        else { return }
        throw .skipped(.refusedCreate(file.cassette.interactions[create].route))
    }

    private func writesThatMayHaveStartedJob(at index: Int) -> [Int] {
        let related = writes.writes(sharingValueWithRequestAt: index).filter { $0 < index }
        if !related.isEmpty { return Array(related) }
        return writes.indices.filter { $0 < index && file.cassette.interactions[$0].response?.status == 202 }
    }

    private func isCreate(_ index: Int) -> Bool {
        let recording = file.cassette.interactions[index]
        let subject = RequestSubject(recording.request)
        if subject.creation(answeredWith: recording.response?.status ?? 0) != .none { return true }
        // Many APIs answer the first PUT to a path with 200.
        let isToOwnRecord = ownValues(at: index, notFrom: index).contains(where: \.endsPath)
        return subject.isPut && !isToOwnRecord && !hasPut(before: index)
    }

    private func write(at index: Int, goesToThingOf create: Int) -> Bool {
        let made = file.cassette.interactions[create].request
        let later = file.cassette.interactions[index].request
        let madePath = Route.segments(of: made.url.path)
        let laterPath = Route.segments(of: later.url.path)
        let own = ownValues(at: index, notFrom: create)

        // At a collection, a second POST makes another thing, and an id of the flow's own picks another.
        let picksOtherThing = later.method == "POST" || made.method == "POST" && !own.isEmpty
        if laterPath == madePath, !picksOtherThing { return true }
        let sent = MentionReader(subject: RequestSubject(made)).all(in: made).filter { !$0.isInHeader }
        let hasNameInField = sent.contains { $0.role == .id || $0.role == .handle }
        let isNamedByPath = made.method != "POST" || !hasNameInField
        let isInside = !madePath.isEmpty && laterPath.count > madePath.count && laterPath.starts(with: madePath)
        if isNamedByPath, isInside, !own.contains(where: { $0.field.part == .path }) { return true }

        let candidates = sent.filter { $0.field.part != .path || made.method != "POST" && $0.endsPath }
        let names = Set(candidates.map(\.value)).subtracting(own.map(\.value))
        let subject = RequestSubject(later)
        let picksByAnyField = subject.isDelete || subject.hasChangingVerb
        return MentionReader(subject: subject).all(in: later).contains { mention in
            let mayPick = mention.isNamedAsID || mention.role == .handle || picksByAnyField && !mention.isInHeader
            return mayPick && names.contains(mention.value)
        }
    }

    /// The values of a request that stand for what the flow's other writes made.
    private func ownValues(at index: Int, notFrom create: Int) -> [Mention] {
        let uses = flow.uses(at: index)
        return uses.filter { $0.origin.isMade && $0.origin.sightings[0].index != create }.map(\.mention)
    }
}
