import CassetteCore

/// How the interactions of one side of a merge stand to those of the base.
struct MergeSide {
    private let interactions: [Interaction]
    private let twins: Twins
    private let judge: InteractionMerge
    /// The interactions that ask something else than their twins in the base do.
    private let edited: [(index: Int, base: Int)]

    init(_ interactions: [Interaction], base: [Interaction], judge: InteractionMerge) {
        let twins = Twins(old: base, new: interactions, rules: judge.rules)
        (self.interactions, self.twins, self.judge) = (interactions, twins, judge)
        edited = twins.oldIndices.enumerated().compactMap { index, twin -> (index: Int, base: Int)? in
            guard let twin, !base[twin].isSpelled(as: interactions[index]) else { return nil }
            return judge.isSameRequest(base[twin].request, interactions[index].request) ? nil : (index, twin)
        }
    }

    /// For each interaction, the index of its version in the base.
    ///
    /// A request that was edited into one that the rival added counts as added too, or the merge would hold it twice.
    func baseIndices(against rival: MergeSide) -> [Int?] {
        let editedByRival = Set(rival.edited.map(\.base))
        let own = edited.filter { !editedByRival.contains($0.base) }.map(\.index)
        let added = rival.twins.unpairedNewIndices.map { rival.interactions[$0] }
        var indices = twins.oldIndices
        for (index, twin) in zip(own, judge.sameRequests(as: own.map { interactions[$0] }, among: added))
        where twin != nil {
            indices[index] = nil
        }
        return indices
    }
}
