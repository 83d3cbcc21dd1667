extension RequestMatcher {
    /// Whether two recordings with different answers, which can be told apart now, would be equal under further rules.
    /// - Parameter isAtStake: Only a pair with a recording at such an index counts.
    package func wouldConfuse(_ extra: Rules, where isAtStake: (Int) -> Bool = { _ in true }) -> Bool {
        let wider = rules + extra
        let affected = interactions.indices.filter { index in
            extra.all.contains { $0.applies(to: interactions[index].request) }
        }
        return Dictionary(grouping: affected) { MatchKey(interactions[$0].request, rules: wider).bytes() }.values
            .contains { group in
                guard group.count > 1, group.contains(where: isAtStake) else { return false }
                let first = interactions[group[0]]
                let firstKey = MatchKey(first.request, rules: rules).bytes()
                return group.contains { MatchKey(interactions[$0].request, rules: rules).bytes() != firstKey }
                    && group.contains { !interactions[$0].hasSameAnswer(as: first) }
            }
    }
}
