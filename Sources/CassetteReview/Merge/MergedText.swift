import CassetteCore

/// The text of a merge. Conflict markers enclose whole interactions, and either side of each leaves valid JSON.
enum MergedText {
    private struct Block {
        var ours: [Interaction]
        /// It is nil if the sides agree.
        var theirs: [Interaction]?
    }

    /// - Parameter ours: Gives the indentation and line ends.
    static func text(of merge: CassetteMerge, like ours: Cassette) throws -> Bytes {
        let blocks = blocks(of: merge.parts)
        var cassette = ours
        cassette.rules = merge.rules
        cassette.interactions = blocks.flatMap { $0.ours + ($0.theirs ?? []) }
        var writer = CassetteWriter(sideFolder: nil)
        let text = writer.text(of: cassette)
        guard merge.hasConflict else { return text }

        // The text now holds both sides of each conflict on consecutive lines, so only the markers have to be added.
        let root = try JSONValue(parsing: text, depthLimit: 2 * Limits.jsonDepth)
        let newline: Bytes = text.hasSuffix("\r\n") ? "\r\n" : "\n"
        func lines(_ values: some Collection<JSONValue>) -> Range<Int> {
            var start = values.first?.range.lowerBound ?? 0
            while start > 0, text[start - 1] != .lineFeed { start -= 1 }
            let end = values.map(\.range.upperBound).max().flatMap { text.find(.lineFeed, from: $0) }
            return start..<(end.map { $0 + 1 } ?? start)
        }
        func marked(_ ours: Bytes, _ theirs: Bytes) -> Bytes {
            Bytes(joining: ["<<<<<<< ours", newline, ours, "=======", newline, theirs, ">>>>>>> theirs", newline])
        }
        var splices: [Splice] = []
        if let theirs = merge.theirRepeat, let value = root["rules"]?["repeat"] {
            let line = text.slice(lines([value]))
            splices.append(
                Splice(lines([value]), with: marked(line, line.replacingAll(value.content, with: Bytes(theirs)))))
        }
        var waiting = (root["interactions"]?.elements ?? [])[...]
        for block in blocks {
            let values = waiting.prefix(block.ours.count + (block.theirs?.count ?? 0))
            waiting = waiting.dropFirst(values.count)
            guard block.theirs != nil else { continue }
            var mine = text.slice(lines(values.prefix(block.ours.count)))
            if waiting.isEmpty, mine.hasSuffix(",\(newline)") {
                mine = Bytes(joining: [mine.slice(0..<mine.count - newline.count - 1), newline])
            }
            splices.append(
                Splice(lines(values), with: marked(mine, text.slice(lines(values.dropFirst(block.ours.count))))))
        }
        return text.applying(splices)
    }

    /// Groups the parts into blocks. The last interaction has no comma after it, so if one side of the last conflict is
    /// empty, the conflict also takes in the interaction before it. That keeps both sides valid JSON.
    private static func blocks(of parts: [CassetteMerge.Part]) -> [Block] {
        var blocks = parts.map { part in
            switch part {
            case .merged(let interaction): Block(ours: [interaction])
            case .conflict(let ours, let theirs, _):
                Block(ours: ours.map { [$0] } ?? [], theirs: theirs.map { [$0] } ?? [])
            }
        }
        guard let last = blocks.last, last.ours.isEmpty || last.theirs == [] else { return blocks }
        let start = blocks.lastIndex { last.ours.isEmpty ? !$0.ours.isEmpty : $0.theirs != [] } ?? 0
        let tail = blocks[start...]
        blocks.replaceSubrange(
            start..., with: [Block(ours: tail.flatMap(\.ours), theirs: tail.flatMap { $0.theirs ?? $0.ours })])
        return blocks
    }
}
