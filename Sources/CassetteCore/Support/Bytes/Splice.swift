/// A replacement of one range of bytes. All other bytes stay exactly as they are.
package struct Splice: Sendable {
    package let range: Range<Int>
    package let replacement: Bytes

    package init(_ range: Range<Int>, with replacement: Bytes) {
        self.range = range
        self.replacement = replacement
    }

    var keepsLength: Bool { range.count == replacement.count }

    func shifted(by offset: Int) -> Splice { Splice(range.shifted(by: offset), with: replacement) }
}

extension Bytes {
    /// Applies splices given in any order. Of two that overlap, the earlier wins, and then the longer.
    package func applying(_ splices: [Splice]) -> Bytes {
        guard !splices.isEmpty else { return self }
        let ordered = splices.sorted {
            ($0.range.lowerBound, $1.range.upperBound) < ($1.range.lowerBound, $0.range.upperBound)
        }
        var result: [UInt8] = []
        result.reserveCapacity(count)
        var done = 0
        for splice in ordered where splice.range.lowerBound >= done {
            result.append(slice(done..<splice.range.lowerBound))
            result.append(splice.replacement)
            done = splice.range.upperBound
        }
        result.append(slice(from: done))
        return Bytes(result)
    }

    package func replacingAll(_ old: Bytes, with new: Bytes) -> Bytes {
        var splices: [Splice] = []
        while !old.isEmpty, let at = find(old, from: splices.last?.range.upperBound ?? 0) {
            splices.append(Splice(at..<at + old.count, with: new))
        }
        return applying(splices)
    }
}

extension Range<Int> {
    package func shifted(by offset: Int) -> Range<Int> {
        lowerBound + offset..<upperBound + offset
    }
}
