import CassetteCore
import CassetteEngine

/// Decides which object a request goes to in a refresh, from the origins of its values and this run's answers.
///
/// An id that a write made becomes what that write made in this run. Any other id from the API stays as recorded, and a
/// write that holds one is sent only if the API has given it again. So is a write that holds an unfollowed token.
struct LiveIDs {
    /// What came of a request whose answer a later one depends on.
    private enum Outcome {
        case answered(status: Int, values: [Mention], url: HTTPURL)
        case notVerified(NotVerified)
    }

    private let flow: ValueFlow
    /// The live answers to the requests that gave unfollowed tokens.
    private let liveTokens: Locked<[Int: [MessageToken]]> = Locked([:])
    private let outcomes: Locked<[Int: Outcome]> = Locked([:])
    /// The ids that this run's writes have made, in the places where later requests will carry them.
    private let made: Locked<Bindings> = Locked(Bindings())

    init(_ flow: ValueFlow) {
        self.flow = flow
    }

    private var interactions: [Interaction] { flow.interactions }

    func note(_ response: HTTPResponse, from url: HTTPURL, at index: Int) {
        guard flow.isSourceOfID(index) else { return }
        if flow.isSourceOfSuspect(index) {
            let tokens = MessageToken.all(in: response)
            liveTokens.withLock { $0[index] = tokens }
        }
        let values = flow.mentions(in: response, answering: index)
        outcomes.withLock { $0[index] = .answered(status: response.status, values: values, url: url) }
        for use in flow.usesOfWhatWasMade(at: index) {
            guard let target = try? target(of: use) else { continue }
            let binding = Binding(
                recorded: use.mention.value, live: target.live, scope: .place(of: use.mention), cause: .issued)
            made.withLock { $0.bind(binding) }
        }
    }

    func note(_ cause: NotVerified, at index: Int) {
        if flow.isSourceOfID(index) { outcomes.withLock { $0[index] = .notVerified(cause) } }
    }

    /// The ids that the request at `index` must carry. It throws if the request could reach another object.
    func addressing(at index: Int) throws(NotVerified) -> Addressing {
        let uses = flow.uses(at: index)
        var targets: [Addressing.Target] = []
        for use in uses {
            if let target = try target(of: use) { targets.append(target) }
        }
        for suspect in flow.suspects(at: index) { try check(suspect) }
        let request = interactions[index].request
        return Addressing(recorded: request, isWrite: !interactions[index].isRead, uses: uses, targets: targets)
    }

    /// The reason to skip a write whose id the API only showed, if the cassette hides that id. No live answer can then
    /// prove that it is the same.
    func hiddenID(at index: Int) -> NotVerified? {
        for use in flow.uses(at: index) where use.mention.isSecret && !use.origin.isMade {
            guard let source = use.origin.sightings.first(where: { !$0.isImplied }) else { continue }
            return .skipped(
                .hiddenID(use.mention.field, from: source.mention.field, of: interactions[source.index].route))
        }
        return nil
    }

    /// Puts the recorded ids back into a client's request, in place of those that this run's writes made.
    /// - Parameter restored: The same request with other recorded values put back. Those stay, unless they took the place of such an id.
    func restoring(_ request: HTTPRequest, after restored: HTTPRequest) -> HTTPRequest {
        guard !flow.writes.indices.isEmpty else { return restored }
        let made = made.withLock { $0 }
        let reader = MentionReader(subject: RequestSubject(request))
        let sentByPosition = Dictionary(grouping: reader.all(in: request), by: \.position)
        let result = reader.rewriting(restored) { mention in
            let candidates = sentByPosition[mention.position] ?? []
            // A repeated parameter has several values in one position.
            guard let sent = candidates.first(where: { candidates.count == 1 || $0.value == mention.value }) else {
                return nil
            }
            return made.binding(of: sent.value, on: .live, in: .place(of: sent))?.recorded
        }
        return result ?? restored
    }

    private func target(of use: ValueUse) throws(NotVerified) -> Addressing.Target? {
        let field = use.mention.field
        switch use.origin {
        case .constant, .credential:
            return nil
        case .made(let sightings):
            let index = sightings[0].index
            let (status, values, url) = try answer(at: index, for: field)
            guard isAsRecorded(status, at: index) else {
                let recordedStatus = interactions[index].response?.status ?? 0
                throw lacking(field, from: index, .otherStatus(status, recorded: recordedStatus))
            }
            let ids = Set(sightings.flatMap { $0.counterparts(among: values) })
            guard let id = ids.first else { throw lacking(field, from: index, .gone) }
            guard ids.count == 1 else { throw lacking(field, from: index, .ambiguous) }
            return Addressing.Target(recorded: use.mention, live: id, issuer: url)
        case .shown(let sightings), .unclear(let sightings):
            var issuer: HTTPURL?
            for sighting in sightings {
                let (status, values, url) = try answer(at: sighting.index, for: field)
                let hasFailed = status >= 400 && status != interactions[sighting.index].response?.status
                guard !hasFailed, sighting.isShownAgain(among: values) else { throw changed(use, at: sighting) }
                if let create = sighting.unidentifiedCreate {
                    throw unproven(field, madeBy: create, shownBy: sighting.index)
                }
                issuer = url
            }
            return issuer.map { Addressing.Target(recorded: use.mention, live: use.mention.value, issuer: $0) }
        }
    }

    private func check(_ suspect: UnfollowedTokens.Suspect) throws(NotVerified) {
        let (field, given, index) = (suspect.sent.field, suspect.source.token, suspect.source.index)
        if let create = suspect.source.unidentifiedCreate { throw unproven(field, madeBy: create, shownBy: index) }
        if !given.looksLikeID {
            // Only an answer like the recorded one, with another word in it, shows that a plain word is an id.
            guard case .answered(let status, _, _)? = outcomes.withLock({ $0[index] }), isAsRecorded(status, at: index)
            else { return }
        }
        let (status, _, _) = try answer(at: index, for: field)
        let live = liveTokens.withLock { $0[index] } ?? []
        if isAsRecorded(status, at: index), suspect.isGivenAgain(among: live) { return }
        throw .skipped(.changedID(field, from: given.field, of: interactions[index].route, .suspected))
    }

    private func unproven(_ field: FieldPath, madeBy create: Int, shownBy read: Int) -> NotVerified {
        .skipped(.unprovenID(field, madeBy: interactions[create].route, shownBy: interactions[read].route))
    }

    /// An API that answered 201 for a new thing may answer 200 for one that it already has.
    private func isAsRecorded(_ status: Int, at index: Int) -> Bool {
        status == interactions[index].response?.status || status == 201
    }

    private func changed(_ use: ValueUse, at sighting: Sighting) -> NotVerified {
        var certainty = RefreshReason.Certainty.sure
        if case .unclear = use.origin { certainty = .likely }
        return .skipped(
            .changedID(
                use.mention.field, from: sighting.mention.field, of: interactions[sighting.index].route, certainty))
    }

    private func answer(at index: Int, for field: FieldPath) throws(NotVerified) -> (Int, [Mention], HTTPURL) {
        switch outcomes.withLock({ $0[index] }) {
        case .answered(let status, let values, let url): return (status, values, url)
        case .notVerified(let cause): throw lacking(field, from: index, cause.lack)
        case nil: throw lacking(field, from: index, .notSent)
        }
    }

    private func lacking(_ field: FieldPath, from index: Int, _ lack: RefreshReason.Lack) -> NotVerified {
        .skipped(.lacks(.field(field), from: interactions[index].route, lack))
    }
}
