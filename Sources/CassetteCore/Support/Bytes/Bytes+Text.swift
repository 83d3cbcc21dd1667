extension Bytes {
    /// Joins the pieces, or fails if one of them is nil.
    package init?(joiningAll pieces: [Bytes?]) {
        guard !pieces.contains(nil) else { return nil }
        self.init(joining: pieces.compactMap { $0 })
    }

    /// Whether these bytes are the pieces joined.
    func consists(of pieces: [Bytes]) -> Bool {
        var offset = 0
        for piece in pieces {
            guard hasPrefix(piece, at: offset) else { return false }
            offset += piece.count
        }
        return offset == count
    }

    package func hasSuffix(_ suffix: Bytes) -> Bool {
        hasPrefix(suffix, at: count - suffix.count)
    }

    package func equals(_ text: String) -> Bool {
        text.utf8.count == count && has(text, at: 0)
    }

    /// Returns the ranges between separators, including empty ones.
    package func ranges(separatedBy separator: UInt8) -> [Range<Int>] {
        var ranges: [Range<Int>] = []
        var lower = 0
        while let upper = find(separator, from: lower) {
            ranges.append(lower..<upper)
            lower = upper + 1
        }
        ranges.append(lower..<count)
        return ranges
    }

    /// Returns `range` without the white space at its ends.
    package func trimming(_ range: Range<Int>) -> Range<Int> {
        var lower = range.lowerBound
        var upper = range.upperBound
        while lower < upper, self[lower].isSpace { lower += 1 }
        while lower < upper, self[upper - 1].isSpace { upper -= 1 }
        return lower..<upper
    }

    /// Returns `range` without the double quotes around it, if it has them.
    func unquoting(_ range: Range<Int>) -> Range<Int> {
        let isQuoted = range.count >= 2 && self[range.lowerBound] == .quote && self[range.upperBound - 1] == .quote
        return isQuoted ? range.dropFirst().dropLast() : range
    }

    /// The range of a parameter's value in a header value such as `form-data; name="a"`, without its quotes.
    func parameterRange(_ name: String) -> Range<Int>? {
        let pair = ranges(separatedBy: .semicolon).map(trimming).first {
            slice($0.prefix(name.utf8.count + 1)).string.equalsIgnoringCase(name + "=")
        }
        return pair.map { unquoting($0.dropFirst(name.utf8.count + 1)) }
    }

    /// The places where a word stands with no letter and no digit beside it.
    func rangesAsWord(_ word: Bytes) -> [Range<Int>] {
        var ranges: [Range<Int>] = []
        var from = 0
        while !word.isEmpty, let start = find(word, from: from) {
            from = start + word.count
            let isWhole =
                (start == 0 || !self[start - 1].isAlphanumeric) && (from == count || !self[from].isAlphanumeric)
            if isWhole { ranges.append(start..<from) }
        }
        return ranges
    }

    /// The ranges between `<` and `>`, where a `Link` header has its URLs.
    package var angleBracketedRanges: [Range<Int>] {
        var ranges: [Range<Int>] = []
        while let open = find("<", from: ranges.last?.upperBound ?? 0), let close = find(">", from: open) {
            ranges.append(open + 1..<close)
        }
        return ranges
    }

    package var trimmed: Bytes { slice(trimming(0..<count)) }
    package var droppingByteOrderMark: Bytes { hasPrefix("\u{FEFF}") ? slice(from: 3) : self }

    /// An FNV-1a hash, which is the same in every run and on every platform. It is for naming, and is not secure.
    package var fingerprint: String {
        var hash: UInt64 = 0xcbf2_9ce4_8422_2325
        withPointer { base, count in
            var at = 0
            while at < count {
                hash = (hash ^ UInt64(base[at])) &* 0x100_0000_01b3
                at += 1
            }
        }
        let digits = String(hash, radix: 16)
        return String(repeating: "0", count: 16 - digits.count) + digits
    }
}

extension [UInt8] {
    package mutating func append(_ bytes: Bytes) {
        bytes.withPointer { append(contentsOf: UnsafeBufferPointer(start: $0, count: $1)) }
    }

    package mutating func append(text: String) {
        var text = text
        text.withUTF8 { append(contentsOf: $0) }
    }
}

extension Bytes {
    package var isText: Bool { find(0) == nil && isUTF8 }

    /// The lines without their line feeds. A final line feed does not add an empty line.
    package var lines: [Bytes] { ranges(separatedBy: .lineFeed).filter { $0.lowerBound < count }.map(slice) }
}
