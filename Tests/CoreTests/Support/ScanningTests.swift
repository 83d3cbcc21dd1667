import TestSupport
import Testing

@testable import CassetteCore

/// The scanners read several bytes at a time. These tests compare them with the plain way at every alignment.
@Suite struct ScanningTests {
    @Test func aRunEndsAtTheFirstByteThatDoesNotBelong() {
        for byte in UInt8.min...UInt8.max {
            let isPlain = (0x20..<0x80).contains(byte) && byte != .quote && byte != .backslash
            for (offset, rest) in (0..<18).flatMap({ [($0, 0), ($0, 9)] }) {
                let text = Bytes(
                    [UInt8](repeating: .space, count: offset) + [byte] + [UInt8](repeating: .space, count: rest))
                text.withPointer { base, count in
                    #expect(JSONScanning.skipPlainText(base, from: 0, end: count) == (isPlain ? count : offset))
                    #expect(JSONScanning.skipSpaces(base, from: 0, end: count) == (byte == .space ? count : offset))
                }
            }
        }
    }

    @Test(arguments: SeededRandom.seeds(4))
    func aPatternSetFindsTheLongestPatternAtEachPlace(seed: Int) {
        var random = SeededRandom(seed: seed)
        let patterns = (0..<random.pick([3, 60])).map { _ in Bytes(random.text(random.int(8...11), from: "abc")) }
        var set = PatternSet<Int>()
        for pattern in patterns { set[pattern] = pattern.count }
        for _ in 0..<100 {
            let pieces = (0..<random.int(1...3)).flatMap { _ in
                [Bytes(random.text(random.int(0...5), from: "abcx")), random.pick(patterns)]
            }
            let text = Bytes(joining: pieces + [Bytes(random.text(random.int(0...3)))])
            let expected = text.indices.compactMap { start in
                patterns.filter { text.hasPrefix($0, at: start) }.map(\.count).max().map { start..<start + $0 }
            }
            #expect(set.matches(in: text).map(\.range) == expected, "\(text)")
        }
    }
}
