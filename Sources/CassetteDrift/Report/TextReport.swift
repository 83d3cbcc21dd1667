import CassetteCore

/// A report for a terminal or a log.
package struct TextReport {
    /// A report is cut to this many lines, unless the rows that are never cut need more.
    private static let lineLimit: Int = 100

    private let report: Report
    private let usesColor: Bool

    package init(_ report: Report, usesColor: Bool = false) {
        self.report = report
        self.usesColor = usesColor
    }

    package var text: String { (fileTexts + [report.summary] + report.remedies.lines).joined(separator: "\n") }

    /// One text for each run of findings in one file. A file is named again if it has breaking and other findings, and
    /// another file's breaking findings stand between them.
    package var fileTexts: [String] {
        let all = report.digest
        let shown = Self.fitting(all, into: Self.lineLimit - report.remedies.lines.count)
        var texts: [[String]] = []
        var last: Report.FileItem?
        for (file, item) in shown {
            let isSameFile = last?.file.path == file.path
            if !isSameFile {
                texts.append([styled(file.path.printable, "1") + (file.caption().map { " (\($0))" } ?? "")])
            }
            let continuesEntry =
                isSameFile && last?.item.level == .breaking && item.level != .breaking
                && last?.item.entry?.heading == item.entry?.heading && last?.item.entry?.old == item.entry?.old
                && last?.item.entry?.new == item.entry?.new
            if let entry = item.entry, !continuesEntry { texts[texts.count - 1].append("  " + entry.title) }
            texts[texts.count - 1] += item.rows.map { line(of: $0, indent: item.entry == nil ? "  " : "    ") }
            last = (file, item)
        }
        let cutCount = Self.findingCount(all) - Self.findingCount(shown)
        if cutCount > 0, !texts.isEmpty {
            let cut = counted(cutCount, "lesser finding")
            texts[texts.count - 1].append("not shown: \(cut); --format html and --format json have them all")
        }
        return texts.map { $0.joined(separator: "\n") }
    }

    private static func findingCount(_ items: [Report.FileItem]) -> Int {
        items.reduce(0) { $0 + max(1, $1.item.rows.count) }
    }

    /// Leaves out the least urgent rows, starting with the items that have the most, until the rest fits the limit.
    private static func fitting(_ items: [Report.FileItem], into lineCount: Int) -> [Report.FileItem] {
        let places = items.indices.flatMap { index in
            let item = items[index].item
            let levels = item.rows.isEmpty ? [item.level] : item.rows.map(\.level)
            return levels.enumerated().map { (level: $1, row: $0, item: index) }
        }
        // The summary and the line about the cut take two lines.
        var room = lineCount - 2
        var shownRows: [Int: Set<Int>] = [:]
        var headings: Set<String> = []
        for place in places.sorted(by: { ($0.level, $0.row, $0.item) < ($1.level, $1.row, $1.item) }) {
            let (file, item) = items[place.item]
            let heading = "\(item.level == .breaking) \(file.path)"
            room -=
                1 + (shownRows[place.item] == nil && item.entry != nil ? 1 : 0)
                + (headings.insert(heading).inserted ? 1 : 0)
            guard room >= 0 || place.level <= .rules else { break }
            shownRows[place.item, default: []].insert(place.row)
        }
        return items.indices.compactMap { index in
            guard let rows = shownRows[index] else { return nil }
            var item = items[index].item
            item.rows = item.rows.enumerated().filter { rows.contains($0.offset) }.map(\.element)
            return (items[index].file, item)
        }
    }

    private func line(of row: Report.Row, indent: String) -> String {
        let gap = String(repeating: " ", count: max(1, 12 - row.label.count))
        return indent + styled(row.label, Self.style(of: row.level)) + gap + (row.field.map { $0 + "  " } ?? "")
            + row.text
    }

    private func styled(_ text: String, _ style: String) -> String {
        usesColor ? "\u{1B}[\(style)m\(text)\u{1B}[0m" : text
    }

    /// Returns the parameters of the ANSI escape sequence that colours a level.
    private static func style(of level: Report.Level) -> String {
        switch level {
        case .breaking, .error: "1;31"
        case .warning, .unverified: "33"
        case .rules: "35"
        case .additive: "32"
        case .values: "36"
        case .skipped: "2"
        }
    }
}
