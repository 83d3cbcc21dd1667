/// Finds any number of byte strings in one pass over a text.
struct PatternSet<Value> {
    /// A shorter pattern would be found by chance.
    static var shortest: Int { 8 }

    private var values: [Bytes: Value] = [:]
    /// By their first eight bytes, the lengths of the patterns, longest first.
    private var lengths: [UInt64: [Int]] = [:]
    /// One bit for each hash of those eight bytes, so that most positions cost no look-up.
    private var filter: [UInt8] = []
    private var hashBits: UInt64 = 11

    var isEmpty: Bool { values.isEmpty }

    /// Setting a pattern that is too short, or setting nil, does nothing.
    subscript(pattern: Bytes) -> Value? {
        get { values[pattern] }
        set {
            guard pattern.count >= Self.shortest, let newValue, values.updateValue(newValue, forKey: pattern) == nil
            else { return }
            let window = pattern.prefix(8).reduce(UInt64(0)) { $0 << 8 | UInt64($1) }
            if lengths[window]?.contains(pattern.count) != true {
                lengths[window] = (lengths[window, default: []] + [pattern.count]).sorted(by: >)
            }
            // A small filter stays in the processor's nearest cache, so it grows only with the number of patterns.
            guard lengths.count * 64 > filter.count, hashBits < 23 else { return addToFilter(window) }
            hashBits += 4
            filter = [UInt8](repeating: 0, count: 1 << (hashBits - 3))
            for window in lengths.keys { addToFilter(window) }
        }
    }

    private mutating func addToFilter(_ window: UInt64) {
        let bit = Int(truncatingIfNeeded: (window &* 0x9e37_79b9_7f4a_7c15) &>> (64 - hashBits))
        filter[bit >> 3] |= 1 << UInt8(bit & 7)
    }

    /// The longest pattern at each place where one starts.
    func matches(in text: Bytes) -> [(range: Range<Int>, value: Value)] {
        guard !isEmpty else { return [] }
        var found: [(range: Range<Int>, value: Value)] = []
        filter.withUnsafeBufferPointer { bits in
            guard let filter = bits.baseAddress else { return }
            text.withPointer { base, count in
                let shift = 64 - hashBits
                var window: UInt64 = 0
                var at = 0
                while at < count {
                    window = window &<< 8 | UInt64(truncatingIfNeeded: base[at])
                    at &+= 1
                    let bit = Int(truncatingIfNeeded: (window &* 0x9e37_79b9_7f4a_7c15) &>> shift)
                    guard filter[bit &>> 3] & (1 &<< UInt8(truncatingIfNeeded: bit & 7)) != 0, at >= 8 else { continue }
                    let start = at - 8
                    for length in lengths[window] ?? [] where start + length <= count {
                        guard let value = values[text.slice(start..<start + length)] else { continue }
                        found.append((start..<start + length, value))
                        break
                    }
                }
            }
        }
        return found
    }

    /// The matches that are not part of a longer word or number.
    func wholeMatches(in text: Bytes) -> [(range: Range<Int>, value: Value)] {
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
