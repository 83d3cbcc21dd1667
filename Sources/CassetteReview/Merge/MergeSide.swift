import CassetteCore

/// Relates the interactions of one side of a merge to those of the base.
struct MergeSide {
    private let interactions: [Interaction]
    private let pairing: SeriesAligner
    private let merger: InteractionMerge
    /// The interactions whose request differs from that of their version in the base.
    private let edited: [(index: Int, base: Int)]

    init(_ interactions: [Interaction], base: [Interaction], merger: InteractionMerge) {
        let pairing = SeriesAligner(old: base, new: interactions, rules: merger.rules)
        self.interactions = interactions
        self.pairing = pairing
        self.merger = merger
        edited = pairing.oldIndices.enumerated().compactMap { index, baseIndex -> (index: Int, base: Int)? in
            guard let baseIndex, !base[baseIndex].isSpelled(as: interactions[index]) else { return nil }
            return merger.isSameRequest(base[baseIndex].request, interactions[index].request) ? nil : (index, baseIndex)
        }
    }

    /// Returns, for each interaction, the index of its version in the base.
    ///
    /// If a request was edited into one that the other side added, it counts as added too. Otherwise the merge would
    /// hold it twice.
    func baseIndices(against otherSide: MergeSide) -> [Int?] {
        let editedByOtherSide = Set(otherSide.edited.map(\.base))
        let own = edited.filter { !editedByOtherSide.contains($0.base) }.map(\.index)
        let added = otherSide.pairing.unpairedNewIndices.map { otherSide.interactions[$0] }
        var indices = pairing.oldIndices
        for (index, baseIndex) in zip(own, merger.sameRequests(as: own.map { interactions[$0] }, among: added))
        where baseIndex != nil {
            indices[index] = nil
        }
        return indices
    }
}
