extension Placeholder {
    /// How many bytes before a placeholder are looked for in a text that has changed, from the most to the fewest.
    private static let anchorLengths: [Int] = [32, 16, 8, 4]
    /// So many placeholders of one changed text are looked for, because each search reads all of it.
    private static let locatedLimit: Int = 100

    /// Finds what stands in `value` where `template` has placeholders, even if the text around them has changed.
    ///
    /// If a placeholder's place is not found, each new word that looks generated is taken for its value.
    static func locate(_ template: Bytes, in value: Bytes) -> [(name: String, value: Bytes)] {
        guard occurs(in: template) else {
            guard let decoded = template.base64Decoded, occurs(in: decoded) else { return [] }
            return locate(decoded, in: value.base64Decoded ?? value)
        }
        if let exact = fillings(of: template, in: value) {
            return zip(all(in: template), exact).map { ($1.name, $0.ownPart(of: $1.value, in: template)) }
        }
        var found: [(name: String, value: Bytes)] = []
        var lostName: String?
        for placeholder in all(in: template).distinct(by: \.name).prefix(locatedLimit) {
            if let word = placeholder.anchoredValue(of: template, in: value) {
                found.append((placeholder.name, word))
            } else {
                lostName = lostName ?? placeholder.name
            }
        }
        guard let lostName else { return found }
        let known = Set(generatedWords(in: template))
        return found + generatedWords(in: value).filter { !known.contains($0) }.map { (lostName, $0) }
    }

    /// The word in `value` that follows the same bytes as this placeholder does in `template`, if there is just one.
    private func anchoredValue(of template: Bytes, in value: Bytes) -> Bytes? {
        let next = range.upperBound < template.count ? template[range.upperBound] : .space
        for length in Self.anchorLengths {
            let anchor = template.slice(max(0, range.lowerBound - length)..<range.lowerBound)
            guard !anchor.isEmpty, let at = value.find(anchor) else { continue }
            guard value.find(anchor, from: at + 1) == nil else { return nil }
            let start = at + anchor.count
            let end = value.skip(from: start) { $0 != next && ($0.isBase64 || $0.isOne(of: "=.~%")) }
            return end - start >= Words.shortestDistinctive ? value.slice(start..<end) : nil
        }
        return nil
    }

    private static func generatedWords(in text: Bytes) -> [Bytes] {
        text.split { !$0.isWord }.map { text.slice($0.startIndex..<$0.endIndex) }.filter {
            $0.count >= Words.shortestDistinctive && Words.looksGenerated($0) && Words.hasRandomPart($0)
        }
    }
}
