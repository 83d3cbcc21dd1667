import CassetteCore

/// Lines up two texts for showing side by side, in close to linear time whatever they hold.
///
/// Lines that occur once on each side are anchors, as in patience diff. Only small gaps get an exact alignment.
struct LineAlignment {
    struct Run {
        var old: Range<Int>
        var new: Range<Int>
        let isSame: Bool
    }

    /// Runs of equal lines and of differing ones take turns.
    private(set) var runs: [Run] = []
    private let old: [Bytes]
    private let new: [Bytes]

    /// An exact alignment takes quadratic time, so it is made only of a gap with at most this many lines.
    private static let exactLimit: Int = 400
    /// Each search for anchors inside a gap is another pass over it, so only this many are nested.
    private static let depthLimit: Int = 4

    init(old: [Bytes], new: [Bytes]) {
        self.old = old
        self.new = new
        align(old.indices, new.indices, depth: 0)
    }

    private mutating func align(_ left: Range<Int>, _ right: Range<Int>, depth: Int) {
        let (head, tail) = old[left].commonEnds(with: new[right], by: ==)
        let before = left.dropFirst(head).dropLast(tail)
        let after = right.dropFirst(head).dropLast(tail)
        add(left.prefix(head), right.prefix(head), isSame: true)

        let isSmall = before.count + after.count <= Self.exactLimit
        let isOver = before.isEmpty || after.isEmpty || depth >= Self.depthLimit
        let pairs = isOver ? [] : isSmall ? exactPairs(before, after) : anchors(before, after)
        var done = (old: before.lowerBound, new: after.lowerBound)
        for pair in pairs + [(before.upperBound, after.upperBound)] {
            if isSmall || pairs.isEmpty {
                add(done.old..<pair.old, done.new..<pair.new, isSame: false)
            } else {
                align(done.old..<pair.old, done.new..<pair.new, depth: depth + 1)
            }
            done = (pair.old + 1, pair.new + 1)
            if pair.old < before.upperBound { add(pair.old..<done.old, pair.new..<done.new, isSame: true) }
        }
        add(left.suffix(tail), right.suffix(tail), isSame: true)
    }

    private mutating func add(_ left: Range<Int>, _ right: Range<Int>, isSame: Bool) {
        guard !left.isEmpty || !right.isEmpty else { return }
        guard let last = runs.last, last.isSame == isSame else {
            return runs.append(Run(old: left, new: right, isSame: isSame))
        }
        runs[runs.count - 1].old = last.old.lowerBound..<left.upperBound
        runs[runs.count - 1].new = last.new.lowerBound..<right.upperBound
    }

    private func exactPairs(_ left: Range<Int>, _ right: Range<Int>) -> [(old: Int, new: Int)] {
        var removed: Set<Int> = []
        var inserted: Set<Int> = []
        for change in new[right].difference(from: old[left]) {
            switch change {
            case .remove(let offset, _, _): removed.insert(left.lowerBound + offset)
            case .insert(let offset, _, _): inserted.insert(right.lowerBound + offset)
            }
        }
        return zip(left.filter { !removed.contains($0) }, right.filter { !inserted.contains($0) }).map { ($0, $1) }
    }

    /// Returns the longest series of lines that occur once on each side and are in the same order on both.
    private func anchors(_ left: Range<Int>, _ right: Range<Int>) -> [(old: Int, new: Int)] {
        func places(_ lines: ArraySlice<Bytes>) -> [Bytes: Int?] {
            Dictionary(zip(lines, lines.indices.lazy.map(Optional.some))) { _, _ in nil }
        }
        let oldPlaces = places(old[left])
        let newPlaces = places(new[right])
        var links: [(old: Int, new: Int, previous: Int?)] = []
        var ends: [Int] = []
        for index in left {
            guard case _?? = oldPlaces[old[index]], case let newIndex?? = newPlaces[old[index]] else { continue }
            var low = 0
            var high = ends.count
            while low < high {
                let middle = (low + high) / 2
                if links[ends[middle]].new < newIndex { low = middle + 1 } else { high = middle }
            }
            if low == ends.count { ends.append(links.count) } else { ends[low] = links.count }
            links.append((index, newIndex, low == 0 ? nil : ends[low - 1]))
        }
        guard let last = ends.last else { return [] }
        return sequence(first: last) { links[$0].previous }.reversed().map { (links[$0].old, links[$0].new) }
    }
}
