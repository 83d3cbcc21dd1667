/// Replays, and also answers a request that differs from a recording only in generated values. If the run passes, it
/// saves the rules under which those requests match.
final class RuleLearner: ModeHandler {
    private struct Progress {
        /// The recordings by their general route.
        var candidates: [Route: ArraySlice<Int>]
        var proposal: RuleProposal = RuleProposal()
        /// The recordings whose values the client has sent unchanged, and those for which it made up new ones.
        var fixed: Set<Int> = []
        var generated: Set<Int> = []
    }

    /// Only the next recordings of a route are tried, so that a run with many misses takes linear time.
    private static let candidateLimit: Int = 64

    private let progress: Locked<[ObjectIdentifier: Progress]>

    init(_ cassettes: CassetteSet) {
        let all = cassettes.all.map { cassette in
            let groups = Dictionary(grouping: cassette.matcher.interactions.indices) {
                Route(withOperationOf: cassette.matcher.interactions[$0].request).general(.generated)
            }
            return (ObjectIdentifier(cassette), Progress(candidates: groups.mapValues { $0[...] }))
        }
        progress = Locked(Dictionary(uniqueKeysWithValues: all))
    }

    func answer(_ request: HTTPRequest, sequence _: Int, in engine: Engine) -> Answer {
        let answer: Answer? = progress.withLock { all in
            if let found = engine.cassettes.take(request) {
                all[ObjectIdentifier(found.cassette)]?.fixed.insert(found.index)

                return engine.play(found)
            }
            for cassette in engine.cassettes.all where !cassette.excludes(request) {
                guard let (index, proposal) = learn(request, from: cassette, in: &all) else { continue }
                all[ObjectIdentifier(cassette)]?.generated.insert(index)
                all[ObjectIdentifier(cassette)]?.proposal.add(proposal)

                return cassette.answer(
                    playing: index, to: request, learned: Rules(proposal.rules(among: [], namesRequests: false)))
            }
            return nil
        }
        return answer ?? engine.miss(request)
    }

    func finish(succeeded: Bool, in engine: Engine, willVerify _: () -> Void, report: inout RunReport) {
        for cassette in engine.cassettes.all {
            guard var done = progress.withLock({ $0[ObjectIdentifier(cassette)] }) else { continue }
            done.proposal.add(cassette.state.withLock { $0.learnedFromMessages })
            guard !done.proposal.isEmpty else { continue }
            let path = cassette.file.path
            guard succeeded, report.missCount == 0 else {
                report.add(note: .noRuleSavedAfterFailure(path: path))
                continue
            }
            let rules = done.proposal.rules(among: cassette.matcher.interactions.map(\.request))
            if let unsafe = rules.first(where: {
                cassette.matcher.wouldConfuse(Rules([$0]), where: done.fixed.subtracting(done.generated).contains)
            }) {
                report.add(problem: .ruleTooWide(unsafe, path: path))
                continue
            }
            do {
                try CassetteFile.update(path) { current in
                    var updated = current.cassette
                    updated.rules = updated.rules + Rules(rules)
                    return updated
                }
                for rule in rules { report.add(note: .learnedRule(rule, path: path)) }
            } catch {
                report.add(problem: .failed(error))
            }
        }
    }

    /// Takes the recording that differs from the request in the fewest generated values, and in nothing else.
    private func learn(_ original: HTTPRequest, from cassette: OpenCassette, in all: inout [ObjectIdentifier: Progress])
        -> (Int, RuleProposal)?
    {
        var linkedValues: [Bytes] = []
        let request = cassette.restoring(original, linkedValues: &linkedValues) ?? original
        let id = ObjectIdentifier(cassette)
        let route = Route(withOperationOf: request).general(.generated)
        let key = MatchKey(request, rules: cassette.matcher.rules)
        let waiting = (all[id]?.candidates[route] ?? []).drop(while: cassette.matcher.isPlayed(_:))
        // A recording that has been played is tried again only if its values have already turned out to be generated.
        let last = all[id]?.candidates[route]?.last.flatMap { all[id]?.generated.contains($0) == true ? $0 : nil }
        if !waiting.isEmpty { all[id]?.candidates[route] = waiting }
        let unplayed = waiting.prefix(Self.candidateLimit).filter { !cassette.matcher.isPlayed($0) }
        for indices in [unplayed, [last].compactMap { $0 }] {
            let fitting = indices.lazy.map { index -> (index: Int, count: Int, proposal: RuleProposal)? in
                let recording = cassette.matcher.interactions[index]
                guard let found = cassette.proposal(for: key, toMatch: recording, rules: cassette.matcher.rules),
                    cassette.objection(to: request, for: recording) == nil
                else { return nil }
                return (index, found.count, found.proposal)
            }
            var fewest: (index: Int, count: Int, proposal: RuleProposal)?
            for case let found? in fitting where found.count < fewest?.count ?? .max {
                fewest = found
                if found.count == 1 { break }
            }
            guard let best = fewest,
                let index = cassette.matcher.take(cassette.matcher.interactions[best.index].request, policy: .replay)
            else { continue }
            return (index, best.proposal)
        }
        return nil
    }
}
