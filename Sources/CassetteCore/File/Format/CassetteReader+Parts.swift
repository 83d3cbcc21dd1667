/// Reads a large cassette on all cores.
///
/// The text is cut where the usual layout has one interaction end and the next begin. A cut is only a guess, but a wrong
/// one leaves a part that is not valid JSON. The file is then read whole, which also words any error.
extension CassetteReader {
    private static let listStart: Bytes = "\n  \"interactions\": ["
    private static let interactionEnd: Bytes = "\n    },"
    private static let listEnd: Bytes = "\n  ]"
    /// A part of this size is still in the processor's cache when its interactions are built.
    private static let partSize: Int = 256 << 10

    /// Returns nil if the file is small, is laid out otherwise, or has a fault.
    func readInParts() -> Cassette? {
        let text = file.text
        guard text.count > 4 * Self.partSize, let key = text.find(Self.listStart),
            let end = text.indices.last(where: { text.hasPrefix(Self.listEnd, at: $0) }),
            case let start = key + Self.listStart.count, start < end,
            let frame = try? parse(Bytes(joining: [text.slice(0..<start), text.slice(from: end)])),
            frame["interactions"]?.range.lowerBound == start - 1, let (rules, models) = try? rulesAndModels(frame)
        else { return nil }

        let found = parts(of: start..<end).inParallel(smallestPart: 2) { parts in
            try? forAnotherThread.interactions(in: parts, models: models)
        }
        var cassette = Cassette(rules: rules, interactions: [])
        for interactions in found {
            guard let interactions else { return nil }
            cassette.interactions += interactions
        }
        return cassette
    }

    /// The comma between two parts belongs to neither.
    private func parts(of list: Range<Int>) -> [Range<Int>] {
        var parts: [Range<Int>] = []
        var start = list.lowerBound
        while let end = file.text.find(Self.interactionEnd, from: start + Self.partSize), end < list.upperBound {
            let comma = end + Self.interactionEnd.count - 1
            parts.append(start..<comma)
            start = comma + 1
        }
        return parts + [start..<list.upperBound]
    }

    private func interactions(in parts: ArraySlice<Range<Int>>, models given: ModelTable) throws -> [Interaction] {
        var models = given
        return try parts.flatMap { part in
            try parse(file.text, interactions: part).elements.map { try interaction($0, models: &models) }
        }
    }
}
