/// Finds any number of byte strings in one pass over a text.
package struct PatternSet<Value> {
    private var values: [Bytes: Value] = [:]
    /// By their first eight bytes, the lengths of the patterns, longest first.
    private var lengths: [UInt64: [Int]] = [:]
    /// Only every fourth position of a text is tested. The five bytes there lie within the first eight of any pattern
    /// that starts there or at one of the three positions before. The filter has one bit for each hash of such bytes.
    private var filter: [UInt8] = []
    private var hashBits: UInt64 = 11

    package init() {}

    package var isEmpty: Bool { values.isEmpty }

    /// Setting a pattern that is too short, or setting nil, does nothing.
    package subscript(pattern: Bytes) -> Value? {
        get { values[pattern] }
        set {
            guard pattern.count >= Words.shortestDistinctive, let newValue,
                values.updateValue(newValue, forKey: pattern) == nil
            else { return }
            let window = pattern.withPointer { base, _ in word(at: base, count: 8) }
            if lengths[window]?.contains(pattern.count) != true {
                lengths[window] = (lengths[window, default: []] + [pattern.count]).sorted(by: >)
            }
            // A small filter stays in the processor's nearest cache, so it grows only with the number of patterns.
            guard lengths.count * 256 > filter.count, hashBits < 23 else { return addToFilter(window) }
            hashBits += 4
            filter = [UInt8](repeating: 0, count: 1 << (hashBits - 3))
            for window in lengths.keys { addToFilter(window) }
        }
    }

    private mutating func addToFilter(_ window: UInt64) {
        for offset: UInt64 in 0..<4 {
            let bit = filterBit(for: window >> (8 * offset), hashBits: hashBits)
            filter[bit >> 3] |= 1 << UInt8(bit & 7)
        }
    }

    /// The longest pattern at each place where one starts.
    func matches(in text: Bytes) -> [(range: Range<Int>, value: Value)] {
        guard !isEmpty, text.count >= Words.shortestDistinctive else { return [] }
        var found: [(range: Range<Int>, value: Value)] = []
        filter.withUnsafeBufferPointer { bits in
            guard let filter = bits.baseAddress else { return }
            text.withPointer { base, count in
                var at = 0
                while at &+ 5 <= count {
                    let bytes = at &+ 8 <= count ? word(at: base + at, count: 8) : word(at: base + at, count: 5)
                    let bit = filterBit(for: bytes, hashBits: hashBits)
                    if filter[bit &>> 3] & (1 &<< UInt8(truncatingIfNeeded: bit & 7)) != 0 {
                        found += (max(0, at - 3)...at).compactMap { match(in: text, at: $0) }
                    }
                    at &+= 4
                }
            }
        }
        return found
    }

    private func match(in text: Bytes, at start: Int) -> (range: Range<Int>, value: Value)? {
        guard start + Words.shortestDistinctive <= text.count else { return nil }
        let window = text.withPointer { base, _ in word(at: base + start, count: 8) }
        for length in lengths[window] ?? [] where start + length <= text.count {
            if let value = values[text.slice(start..<start + length)] { return (start..<start + length, value) }
        }
        return nil
    }

    /// The matches that are not part of a longer word or number.
    package func wholeMatches(in text: Bytes) -> [(range: Range<Int>, value: Value)] {
        matches(in: text).filter { range, _ in
            let start = range.lowerBound
            // An escape such as `%3D` or `\n` ends in a letter or a digit, but it is no part of a word.
            let followsEscape = start >= 3 && text[start - 3] == .percent || start >= 2 && text[start - 2] == .backslash
            return (start == 0 || !text[start - 1].isAlphanumeric || followsEscape)
                && (range.upperBound == text.count || !text[range.upperBound].isAlphanumeric)
        }
    }
}

extension PatternSet: Sendable where Value: Sendable {}

/// Reads up to eight bytes as one number, in which the first is the lowest.
@inline(__always)
private func word(at base: UnsafePointer<UInt8>, count: Int) -> UInt64 {
    var word: UInt64 = 0
    memcpy(&word, base, count)
    return word
}

/// Hashes the lowest five bytes of a number.
@inline(__always)
private func filterBit(for bytes: UInt64, hashBits: UInt64) -> Int {
    Int(truncatingIfNeeded: ((bytes & 0xFF_FFFF_FFFF) &* 0x9e37_79b9_7f4a_7c15) &>> (64 &- hashBits))
}
