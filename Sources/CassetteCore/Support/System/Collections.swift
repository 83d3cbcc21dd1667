extension Sequence {
    /// Returns the elements in order, without those whose key has occurred before.
    package func distinct<Key: Hashable>(by key: (Element) -> Key) -> [Element] {
        var seen: Set<Key> = []
        return filter { seen.insert(key($0)).inserted }
    }
}

extension RandomAccessCollection where Index == Int {
    /// The index of the first element that fails the test. All that pass it must come before all that fail it.
    func partitionPoint(_ isBefore: (Element) -> Bool) -> Int {
        var low = startIndex
        var high = endIndex
        while low < high {
            let middle = (low + high) / 2
            if isBefore(self[middle]) { low = middle + 1 } else { high = middle }
        }
        return low
    }

    /// How many elements agree at the start, and how many of the rest at the end.
    package func commonEnds(with other: Self, by agree: (Element, Element) -> Bool) -> (head: Int, tail: Int) {
        let most = Swift.min(count, other.count)
        var head = 0
        var tail = 0
        while head < most, agree(self[startIndex + head], other[other.startIndex + head]) { head += 1 }
        while head + tail < most, agree(self[endIndex - 1 - tail], other[other.endIndex - 1 - tail]) { tail += 1 }
        return (head, tail)
    }
}
