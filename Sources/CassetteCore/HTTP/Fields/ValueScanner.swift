/// Finds any number of known values in one pass over a text, in every encoding that they travel in.
package struct ValueScanner {
    struct Hit {
        let range: Range<Int>
        let secret: Int
        let spelling: HitSpelling
    }

    enum HitSpelling: Equatable {
        case plain, utf16
        /// `lead` is the number of characters before the hit in the group of four that holds the value's first byte.
        case base64(lead: Int)
    }

    private static let escapes: [DecodedLayer.Escape] = DecodedLayer.Escape.allCases

    private var patterns: PatternSet<(secret: Int, spelling: HitSpelling)> = PatternSet()

    package init() {}

    package var isEmpty: Bool { patterns.isEmpty }

    package mutating func add(_ value: Bytes, as secret: Int) {
        guard value.count >= Words.shortestDistinctive else { return }
        for pattern in [value, value.replacingAll(" ", with: "+")] {
            add(pattern: pattern, secret: secret, spelling: .plain)
        }
        add(pattern: value.spacedWithZeros, secret: secret, spelling: .utf16)
        // Inside longer base64 a value has three spellings, by its offset. Characters that share bits with its
        // neighbours are left out.
        for offset in 0..<3 {
            let padded = Bytes(joining: [Bytes([UInt8](repeating: 0, count: offset)), value])
            let core = (offset == 0 ? 0 : offset + 1)..<padded.count * 4 / 3
            for encoded in [padded.base64Encoded, padded.base64URLEncoded] {
                add(pattern: encoded.slice(core), secret: secret, spelling: .base64(lead: core.lowerBound))
            }
        }
    }

    package func occurs(in text: Bytes) -> Bool {
        !splices(in: text) { _, hit in Splice(hit.range, with: "") }.isEmpty
    }

    /// Searches the text, and what it decodes to, up to three layers of escapes deep.
    /// - Parameter replace: Gives any splice for a hit, in the layer where it was found.
    func splices(in text: Bytes, depth: Int = 3, replace: (Bytes, Hit) -> Splice?) -> [Splice] {
        guard !isEmpty, text.count >= Words.shortestDistinctive else { return [] }
        var found: [Splice] = []
        // One splice on a run of base64 takes care of every hit in that run.
        for hit in hits(in: text) where found.last.map({ $0.range.upperBound < hit.range.upperBound }) ?? true {
            if let splice = replace(text, hit) { found.append(splice) }
        }
        guard depth > 0 else { return found }
        for escape in Self.escapes where text.find(escape.rawValue) != nil {
            guard let layer = DecodedLayer(text, escape: escape) else { continue }
            found += splices(in: layer.text, depth: depth - 1, replace: replace).map(layer.outer)
        }
        return found
    }

    private mutating func add(pattern: Bytes, secret: Int, spelling: HitSpelling) {
        if patterns[pattern] == nil { patterns[pattern] = (secret, spelling) }
    }

    private func hits(in text: Bytes) -> [Hit] {
        patterns.matches(in: text).map { range, found in
            Hit(range: range, secret: found.secret, spelling: found.spelling)
        }
    }
}

extension Bytes {
    /// ASCII text as it stands in UTF-16 of either byte order, from its first character to its last.
    var spacedWithZeros: Bytes {
        Bytes(capacity: 2 * count) { target in
            memset(target, 0, 2 * count)
            for offset in 0..<count { target[2 * offset] = self[offset] }
            return 2 * count - 1
        }
    }
}
