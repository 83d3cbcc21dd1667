import CassetteCore

/// A three-way merge of the interactions and rules of a cassette.
struct CassetteMerge {
    enum Part {
        case merged(Interaction)
        /// A side is nil if it removed the interaction.
        case conflict(ours: Interaction?, theirs: Interaction?, reason: String)
    }

    private(set) var parts: [Part] = []
    private(set) var rules: Rules = Rules()
    /// Their `repeat` rule, if the sides changed it in different ways. `rules` then holds ours.
    private(set) var theirRepeat: String?

    var hasConflict: Bool {
        theirRepeat != nil || parts.contains { if case .conflict = $0 { true } else { false } }
    }

    /// - Parameter baseRules: The base's own and inherited rules. They decide which interactions count as the same.
    init(base: Cassette, ours: Cassette, theirs: Cassette, rules baseRules: Rules) {
        let original = base.interactions
        let mine = ours.interactions
        let other = theirs.interactions
        let merger = InteractionMerge(rules: baseRules)
        let ourSide = MergeSide(mine, base: original, merger: merger)
        let theirSide = MergeSide(other, base: original, merger: merger)
        // An interaction's id is its index in the base. Additions are numbered on from there.
        let ourIDs = ourSide.baseIndices(against: theirSide).enumerated().map { $1 ?? original.count + $0 }
        var theirIDs = theirSide.baseIndices(against: ourSide).enumerated().map {
            $1 ?? original.count + mine.count + $0
        }
        let ourAdded = mine.indices.filter { ourIDs[$0] >= original.count }
        let theirAdded = other.indices.filter { theirIDs[$0] >= original.count }
        let shared = merger.sameRequests(as: theirAdded.map { other[$0] }, among: ourAdded.map { mine[$0] })
        for case (let index, let otherIndex?) in zip(theirAdded, shared) {
            theirIDs[index] = ourIDs[ourAdded[otherIndex]]
        }

        let ourVersions = Dictionary(zip(ourIDs, mine)) { first, _ in first }
        let theirVersions = Dictionary(zip(theirIDs, other)) { first, _ in first }
        func isReordered(_ ids: [Int]) -> Bool {
            ids.filter(original.indices.contains) != ids.filter(original.indices.contains).sorted()
        }
        let takesTheirOrder = isReordered(theirIDs) && !isReordered(ourIDs)
        let order = takesTheirOrder ? Self.interleave(ourIDs, into: theirIDs) : Self.interleave(theirIDs, into: ourIDs)
        parts = order.compactMap { id in
            merger.part(
                base: id < original.count ? original[id] : nil, ours: ourVersions[id], theirs: theirVersions[id])
        }
        mergeRules(base: base.rules, ours: ours.rules, theirs: theirs.rules)
    }

    /// Inserts into `main` the ids that only `other` has. Each goes after the shared id that precedes it in `other`,
    /// and after any ids that only `main` has there.
    private static func interleave(_ other: [Int], into main: [Int]) -> [Int] {
        let shared = Set(main).intersection(other)
        var followers: [Int?: [Int]] = [:]
        for side in [main, other] {
            var anchor: Int?
            for id in side {
                if shared.contains(id) { anchor = id } else { followers[anchor, default: []].append(id) }
            }
        }
        return (followers[nil] ?? []) + main.filter(shared.contains).flatMap { [$0] + (followers[$0] ?? []) }
    }

    /// Merges the rules. A rule of the base stays unless one side removed it.
    private mutating func mergeRules(base: Rules, ours: Rules, theirs: Rules) {
        rules = Rules(
            (ours + theirs).all.filter { rule in
                rule.kind != .repeat
                    && (!base.all.contains(rule) || ours.all.contains(rule) && theirs.all.contains(rule))
            })
        let agreed = threeWay(base[.repeat], ours[.repeat], theirs[.repeat])
        rules = rules + Rules(agreed ?? ours[.repeat])
        guard agreed == nil else { return }
        // The conflict markers need a line to enclose, so the default is written out.
        if ours[.repeat].isEmpty { try? rules.add(.repeat, "safe") }
        theirRepeat = theirs[.repeat].first?.choice ?? "safe"
    }
}

/// Returns the value of the side that changed it, or nil if both did so in different ways.
func threeWay<Value: Equatable>(_ base: Value, _ ours: Value, _ theirs: Value) -> Value? {
    ours == base ? theirs : theirs == base || theirs == ours ? ours : nil
}
