import CassetteCore

/// The polls of a cassette. A poll is a read that the client repeated, with no write between, until its answer changed.
///
/// How often a client has to ask depends on the speed of the job, so the number of polls says nothing about the API.
package struct Polls {
    /// Why a live answer is taken to have come before the job reached its recorded stage.
    package enum Earliness {
        /// Its status, or a field such as `state`, says so.
        case stated
        /// It only looks like an earlier poll.
        case guessed
    }

    private struct Series {
        let indices: [Int]
        /// The fields that tell the stages apart.
        let fields: Set<FieldPath>
        let stages: [JobStage]
        /// How many groups of equal reads on the same route came before it.
        let number: Int
    }

    private let interactions: [Interaction]
    private var places: [Int: (series: Series, position: Int)] = [:]

    package init(_ interactions: [Interaction], rules: Rules) {
        self.interactions = interactions
        var counts: [Route: Int] = [:]
        for indices in Self.equalReads(in: interactions, rules: rules) {
            // A job that had ended at its first read counts too, since it may need several in another recording.
            let route = Route(of: interactions[indices[0]].request).general(.ids)
            let number = counts[route, default: 0]
            counts[route] = number + 1
            guard indices.count > 1 else { continue }
            let stages = indices.compactMap { interactions[$0].response }.map(JobStage.init)
            guard let end = stages.last else { continue }
            let varying = Set(stages.flatMap(end.fields(differingFrom:)))
            guard !varying.isEmpty else { continue }
            let named = varying.filter { $0 == JobStage.statusField || JobStage.isNamedAsStage($0) }
            let fields = named.isEmpty ? varying : named
            let series = Series(
                indices: indices, fields: fields, stages: stages.map { $0.limited(to: fields) },
                number: number)
            for (position, index) in indices.enumerated() { places[index] = (series, position) }
        }
    }

    package func isPoll(_ index: Int) -> Bool { places[index] != nil }

    /// Whether it is a poll after which the client had to ask again.
    package func isUnfinished(_ index: Int) -> Bool {
        guard let (series, position) = places[index] else { return false }
        return series.stages[position] != series.stages.last
    }

    /// The polls that came before the job's end, if the read at `index` is the first to show that end.
    package func unfinished(before index: Int) -> [Int] {
        guard let (series, _) = places[index], series.indices.first(where: { !isUnfinished($0) }) == index else {
            return []
        }
        return series.indices.filter { $0 < index }
    }

    /// Whether it is a poll whose stages a field such as `state` tells apart.
    func hasNamedStage(_ index: Int) -> Bool {
        places[index]?.series.fields.contains(where: JobStage.isNamedAsStage) == true
    }

    /// Whether a live answer is at the same stage as the poll at `index`, by a field that names the stage.
    package func isAtStatedStage(_ live: HTTPResponse, of index: Int) -> Bool {
        guard let (series, position) = places[index], hasNamedStage(index) else { return false }
        return JobStage(live).limited(to: series.fields) == series.stages[position]
    }

    /// Returns nil if the live answer is as far as the recorded read at `index`, or further.
    ///
    /// A job that was quick while recording has only one read, so a read that is no poll may be early too.
    /// - Parameter followsAcceptedWrite: Whether the read asks about a write that got a 202. Then it is known to show a
    ///   job, and any stage that is neither recorded nor a failure is early.
    package func earliness(of live: HTTPResponse, at index: Int, followsAcceptedWrite: @autoclosure () -> Bool)
        -> Earliness?
    {
        guard let recorded = interactions[index].response else { return nil }
        guard live.status != recorded.status || live.body != recorded.body else { return nil }
        let whole = JobStage(live)
        guard let (series, position) = places[index] else {
            let end = JobStage(recorded)
            if whole.isUnfinished(comparedWith: end) { return .stated }
            // A client that left before the end recorded no stage to wait for.
            guard !end.isUnfinished(comparedWith: whole) else { return nil }
            return whole.namesOtherStage(than: end) && followsAcceptedWrite() ? .stated : nil
        }
        let stage = whole.limited(to: series.fields)
        if series.stages[position...].contains(stage) { return nil }
        if whole.isUnfinished(comparedWith: JobStage(recorded)) { return .stated }
        guard series.stages.contains(stage) else {
            guard let end = series.stages.last, !end.isUnfinished(comparedWith: stage) else { return nil }
            return whole.namesOtherStage(than: end) && followsAcceptedWrite() ? .stated : nil
        }
        let isStated = series.fields.contains { $0 == JobStage.statusField || JobStage.isNamedAsStage($0) }
        return isStated ? .stated : .guessed
    }

    /// The interactions without the polls that only the speed of a job explains: those that repeat a stage, and those at
    /// a stage that the other version's job had passed before it was asked.
    package func dropping(pollsThatDifferFrom other: Polls) -> [Interaction] {
        guard !places.isEmpty else { return interactions }
        let otherRoutes = Set(other.interactions.map { Route(of: $0.request).general(.ids) })
        let otherSteps = Set(other.places.keys.compactMap(other.step))
        return interactions.indices.filter { index in
            guard let (series, position) = places[index], let step = step(at: index), otherRoutes.contains(step.route)
            else { return true }
            if series.stages[..<position].contains(step.stage) { return false }
            return !isUnfinished(index) || otherSteps.contains(step)
        }.map { interactions[$0] }
    }

    private struct Step: Hashable {
        let route: Route
        let seriesNumber: Int
        let stage: JobStage
    }

    private func step(at index: Int) -> Step? {
        guard let (series, position) = places[index] else { return nil }
        let route = Route(of: interactions[index].request).general(.ids)
        return Step(route: route, seriesNumber: series.number, stage: series.stages[position])
    }

    /// The groups of equal reads that no write separates, in the order that they began. It is empty if no path repeats.
    private static func equalReads(in interactions: [Interaction], rules: Rules) -> [[Int]] {
        guard Set(interactions.map(\.request.url.path)).count < interactions.count else { return [] }
        var groups: [[Int]] = []
        var open: [RequestIdentity: Int] = [:]
        for (index, interaction) in interactions.enumerated() {
            guard interaction.isRead else {
                open = [:]
                continue
            }
            // A retry after an outage and a revalidation repeat a request too, but wait for no job.
            guard interaction.isBaseline,
                !interaction.request.isConditional, !interaction.isPinned
            else { continue }
            let identity = RequestIdentity(interaction.request, rules: rules)
            if let group = open[identity] {
                groups[group].append(index)
            } else {
                open[identity] = groups.count
                groups.append([index])
            }
        }
        return groups
    }
}
