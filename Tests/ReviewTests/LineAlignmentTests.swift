import CassetteCore
import TestSupport
import Testing

@testable import CassetteReview

@Suite struct LineAlignmentTests {
    /// The larger size is past the limit of an exact alignment.
    @Test(arguments: [12, 600]) func theRunsCoverBothTextsInOrderAndEqualRunsAreEqual(size: Int) {
        for seed in SeededRandom.seeds(20) {
            var random = SeededRandom(seed: seed)
            let old = (0..<size).map { _ in Bytes(String(random.int(0...size))) }
            let new = old.flatMap { line -> [Bytes] in random.pick([[line], [line], [], [line, "new"]]) }
            let runs = LineAlignment(old: old, new: new).runs
            #expect(runs.flatMap(\.old) == Array(old.indices), "seed \(seed)")
            #expect(runs.flatMap(\.new) == Array(new.indices), "seed \(seed)")
            for run in runs where run.isSame { #expect(old[run.old] == new[run.new], "seed \(seed)") }
        }
    }

    @Test func twoEditsFarApartLeaveTheRestOfALongTextEqual() {
        let old = (0..<2000).map { Bytes(String($0)) }
        var new = old
        new[1900] = "changed"
        new.remove(at: 100)
        let changed = LineAlignment(old: old, new: new).runs.filter { !$0.isSame }
        #expect(changed.map(\.old) == [100..<101, 1900..<1901])
        #expect(changed.map(\.new) == [100..<100, 1899..<1900])
    }
}
