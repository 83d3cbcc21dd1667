/// Finds any number of known values in one pass over a text, in every encoding that they travel in.
struct SecretScanner {
    struct Hit {
        let range: Range<Int>
        let secret: Int
        /// If the value is inside base64, this is the offset of the group of four characters that holds its first byte.
        let base64Start: Int?
    }

    /// Shorter values would be found by chance.
    static let shortest: Int = 8

    private var patterns: PatternSet<(secret: Int, base64Lead: Int?)> = PatternSet()

    var isEmpty: Bool { patterns.isEmpty }

    mutating func add(_ value: Bytes, as secret: Int) {
        guard value.count >= Self.shortest else { return }
        for spelling in [value, value.replacingAll(" ", with: "+"), XMLText.escape(value)] {
            add(pattern: spelling, secret: secret, base64Lead: nil)
        }
        // Inside longer base64 a value has three spellings, by its offset. Characters that share bits with its
        // neighbours are left out.
        for offset in 0..<3 {
            let padded = Bytes(joining: [Bytes([UInt8](repeating: 0, count: offset)), value])
            let core = (offset == 0 ? 0 : offset + 1)..<padded.count * 4 / 3
            for encoded in [padded.base64Encoded, padded.base64URLEncoded] {
                add(pattern: encoded.slice(core), secret: secret, base64Lead: core.lowerBound)
            }
        }
    }

    func occurs(in text: Bytes) -> Bool {
        !splices(in: text) { _, hit in Splice(hit.range, with: "") }.isEmpty
    }

    /// Searches the text, and what it decodes to, up to three layers of percent-encoding and JSON escapes deep.
    /// - Parameter replace: Gives any splice for a hit, in the layer where it was found.
    func splices(in text: Bytes, depth: Int = 3, replace: (Bytes, Hit) -> Splice?) -> [Splice] {
        guard !isEmpty, text.count >= Self.shortest else { return [] }
        var found = hits(in: text).compactMap { replace(text, $0) }
        guard depth > 0, text.find(.percent) != nil || text.find(.backslash) != nil else { return found }
        for marker in [UInt8.percent, .backslash] {
            guard let layer = DecodedLayer(text, marker: marker) else { continue }
            found += splices(in: layer.text, depth: depth - 1, replace: replace).map(layer.outer)
        }
        return found
    }

    private mutating func add(pattern: Bytes, secret: Int, base64Lead: Int?) {
        if patterns[pattern] == nil { patterns[pattern] = (secret, base64Lead) }
    }

    private func hits(in text: Bytes) -> [Hit] {
        patterns.matches(in: text).map { range, found in
            Hit(range: range, secret: found.secret, base64Start: found.base64Lead.map { range.lowerBound - $0 })
        }
    }

}

/// A text with one kind of escape undone, which can map a splice back onto the original.
private struct DecodedLayer {
    let text: Bytes
    private let marker: UInt8
    /// For the end of each escape, the offset in `text` and the offset in the original.
    private var marks: [(inner: Int, outer: Int)] = []

    init?(_ original: Bytes, marker: UInt8) {
        var decoded: [UInt8] = []
        var done = 0
        var from = 0
        while let at = original.find(marker, from: from) {
            from = at + 1
            if marker == .percent, let byte = original.percentEscape(at: at) {
                decoded.append(original.slice(done..<at))
                decoded.append(byte)
                from = at + 3
            } else if marker == .backslash, let (scalar, length) = JSONString.escape(in: original, at: at) {
                decoded.append(original.slice(done..<at))
                decoded.append(text: String(scalar))
                from = at + length
            } else {
                continue
            }
            done = from
            marks.append((decoded.count, done))
        }
        guard !marks.isEmpty else { return nil }
        decoded.append(original.slice(from: done))
        self.text = Bytes(decoded)
        self.marker = marker
    }

    func outer(_ splice: Splice) -> Splice {
        let lower = outer(splice.range.lowerBound)
        let upper = outer(splice.range.upperBound)
        return Splice(
            lower..<max(lower, upper),
            with: marker == .percent ? splice.replacement.percentEncoded() : splice.replacement)
    }

    private func outer(_ offset: Int) -> Int {
        var low = 0
        var high = marks.count
        while low < high {
            let middle = (low + high) / 2
            if marks[middle].inner <= offset { low = middle + 1 } else { high = middle }
        }
        return low == 0 ? offset : marks[low - 1].outer + offset - marks[low - 1].inner
    }
}
