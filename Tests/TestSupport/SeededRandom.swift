import Foundation

/// The SplitMix64 generator. It is seeded, so that a property test that fails once fails again.
package struct SeededRandom: RandomNumberGenerator {
    private var state: UInt64

    package init(seed: Int) {
        state = UInt64(truncatingIfNeeded: seed)
    }

    /// The seeds of a property test. `scripts/fuzz` multiplies their number through `CASSETTE_TEST_SCALE`.
    package static func seeds(_ count: Int) -> Range<Int> {
        0..<count * (ProcessInfo.processInfo.environment["CASSETTE_TEST_SCALE"].flatMap(Int.init) ?? 1)
    }

    package mutating func next() -> UInt64 {
        state &+= 0x9e37_79b9_7f4a_7c15
        var mixed = (state ^ state >> 30) &* 0xbf58_476d_1ce4_e5b9
        mixed = (mixed ^ mixed >> 27) &* 0x94d0_49bb_1331_11eb
        return mixed ^ mixed >> 31
    }

    package mutating func int(_ range: ClosedRange<Int>) -> Int { Int.random(in: range, using: &self) }
    package mutating func oneIn(_ odds: Int) -> Bool { int(1...odds) == 1 }
    package mutating func pick<Item>(_ items: [Item]) -> Item { items[int(0...items.count - 1)] }
    package mutating func bytes(_ count: Int) -> [UInt8] { (0..<count).map { _ in UInt8(int(0...255)) } }

    package mutating func text(_ count: Int, from alphabet: String = "abcdefghijklmnopqrstuvwxyz0123456789") -> String {
        let characters = Array(alphabet)
        return String((0..<count).map { _ in pick(characters) })
    }

    /// Returns `input` with a few bytes changed, dropped, doubled or cut off.
    package mutating func mutate(_ input: [UInt8]) -> [UInt8] {
        var output = input
        for _ in 0..<int(1...4) where !output.isEmpty {
            let at = int(0...output.count - 1)
            let end = min(output.count, at + int(1...12))
            switch int(0...9) {
            case 0...2: output[at] = UInt8(int(0...255))
            case 3...5: output.insert(pick(Array("\"\\{}[]:,.*%&=?/-+0e \r\n".utf8)), at: at)
            case 6...7: output.removeSubrange(at..<end)
            case 8: output.insert(contentsOf: output[at..<end], at: at)
            default: output.removeSubrange(at...)
            }
        }
        return output
    }
}
