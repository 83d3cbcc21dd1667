import CassetteCore
import CassetteEngine

/// Replays, and also answers a request that differs from a recording only in generated values or headers. If the run passes, it
/// saves the rules under which those requests match.
final class RuleLearner: ModeHandler {
    private struct Progress {
        /// The recordings by their general route.
        var candidates: [Route: ArraySlice<Int>]
        var proposal: RuleProposal = RuleProposal()
        var headerRules: [Rule] = []
        /// The recordings whose values the client has sent unchanged, and those for which it made up new ones.
        var fixed: Set<Int> = []
        var generated: Set<Int> = []
    }

    /// What it takes for a request to match one recording.
    private struct Lesson {
        let index: Int
        let proposal: RuleProposal
        let headerRules: [Rule]
        /// The number of fields that differ.
        let count: Int

        var rules: Rules { Rules(proposal.rules(among: [], namesRequests: false) + headerRules) }
    }

    /// Only the next recordings of a route are tried, so that a run with many misses takes linear time.
    private static let candidateLimit: Int = 64

    private let progress: Locked<[ObjectIdentifier: Progress]>

    init(_ cassettes: CassetteSet) {
        let all = cassettes.all.map { cassette in
            let groups = Dictionary(grouping: cassette.matcher.interactions.indices) {
                cassette.matcher.interactions[$0].route.general(.generated)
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
                guard let lesson = learn(request, from: cassette, in: &all) else { continue }
                all[ObjectIdentifier(cassette)]?.generated.insert(lesson.index)
                all[ObjectIdentifier(cassette)]?.proposal.add(lesson.proposal)
                all[ObjectIdentifier(cassette)]?.headerRules += lesson.headerRules
                return cassette.answer(playing: lesson.index, to: request, learned: lesson.rules)
            }
            return nil
        }
        return answer ?? engine.miss(request)
    }

    func finish(succeeded: Bool, in engine: Engine, willVerify _: () -> Void, report: inout RunReport) {
        for cassette in engine.cassettes.all {
            guard var done = progress.withLock({ $0[ObjectIdentifier(cassette)] }) else { continue }
            done.proposal.add(cassette.state.withLock { $0.learnedFromMessages })
            guard !done.proposal.isEmpty || !done.headerRules.isEmpty else { continue }
            let path = cassette.file.path
            guard succeeded, report.missCount == 0 else {
                report.add(note: .noRuleSavedAfterFailure(path: path))
                continue
            }
            let rules = Rules(
                done.proposal.rules(among: cassette.matcher.interactions.map(\.request)) + done.headerRules
            ).all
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
        -> Lesson?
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
            var best: Lesson?
            for index in indices where best?.count != 1 {
                guard let lesson = lesson(for: original, key: key, toMatch: index, of: cassette) else { continue }
                if lesson.count < best?.count ?? .max { best = lesson }
            }
            guard let best else { continue }
            let check = cassette.check(original, against: best.index, rules: cassette.matcher.rules + best.rules)
            var policy = RequestMatcher.Policy.replay
            policy.fit = { index, _ in index == best.index ? .fits() : .refused }
            guard cassette.matcher.take(cassette.matcher.interactions[best.index].request, policy: policy) != nil else {
                continue
            }
            cassette.bindValues(of: check)
            return best
        }
        return nil
    }

    private func lesson(for request: HTTPRequest, key: MatchKey, toMatch index: Int, of cassette: OpenCassette)
        -> Lesson?
    {
        let rules = cassette.matcher.rules
        guard
            let (proposal, count) = cassette.proposal(
                for: key, toMatch: cassette.matcher.interactions[index], rules: rules)
        else { return nil }
        let learned = rules + Rules(proposal.rules(among: [], namesRequests: false))
        guard let headerRules = cassette.rulesExcusingHeaders(of: request, toMatch: index, rules: learned),
            count + headerRules.count > 0
        else { return nil }
        return Lesson(index: index, proposal: proposal, headerRules: headerRules, count: count + headerRules.count)
    }
}
