import CassetteCore
import CassetteDrift

/// A report that fits a pull request comment, with one folded section for each level.
///
/// Recorded text stands only in code spans, where markup, mentions and links do nothing. There are no tables, since
/// a bar ends a cell even inside a code span.
struct MarkdownReport {
    /// GitHub allows 65,536 characters in a comment, and this leaves some for the caller's own text. It counts bytes,
    /// which are never fewer than characters.
    private static let limit: Int = 60_000
    /// The room that a section leaves for each later one, so that many findings of one kind cannot crowd out the
    /// others.
    private static let reserve: Int = 4000
    /// Breaking findings leave only enough for the heading of each later section.
    private static let headingSize: Int = 300
    /// A longer line, such as a signed URL, is cut so that it cannot take the room of many findings.
    private static let longestSpan: Int = 400
    /// One interaction lists this many lesser changes, so that others get room too.
    private static let rowLimit: Int = 25
    /// More rows than this would not fit a comment.
    private static let breakingRowLimit: Int = 500

    let report: Report

    var text: String {
        let sides = "\(Self.code(report.sides.old.printable)) → \(Self.code(report.sides.new.printable))"
        var text = "### cassette \(report.command)\n\n\(sides): \(report.summary)\n"
        let remedies = remedies
        let sections = Dictionary(grouping: report.digest, by: \.item.level).sorted { $0.key < $1.key }
        for (place, (level, items)) in sections.enumerated() {
            let reserve = level == .breaking ? Self.headingSize : Self.reserve
            let room = Self.limit - text.utf8.count - remedies.utf8.count - reserve * (sections.count - 1 - place)
            text += """

                <details\(level <= .rules ? " open" : "")>
                <summary><b>\(level.name)</b> (\(grouped(items.count)))</summary>

                \(Self.list(items, room: room))
                </details>

                """
        }
        return String((text + remedies).dropLast())
    }

    /// What would check the rest, with one flag or variable in each span.
    private var remedies: String {
        let remedies = report.remedies
        let lists = [
            (Report.Remedies.variablesHeading, remedies.variables),
            (Report.Remedies.flagsHeading, remedies.writes + remedies.hosts),
        ]
        var text = ""
        for (heading, all) in lists where !all.isEmpty {
            text += "\n\(heading)\n\n" + all.prefix(Self.rowLimit).map { "- \(Self.code($0))\n" }.joined()
            if all.count > Self.rowLimit {
                text += "- Cut: \(grouped(all.count - Self.rowLimit)) more. `--format json` has them all.\n"
            }
        }
        return text
    }

    private static func list(_ items: [Report.FileItem], room: Int) -> String {
        var text = ""
        for (place, (file, item)) in items.enumerated() {
            let caption = file.caption(quote: code).map { " (\($0))" } ?? ""
            let isFirstOfFile = place == 0 || items[place - 1].file.path != file.path
            let next = (isFirstOfFile ? "- \(code(file.path.printable))\(caption)\n" : "") + lines(of: item)
            guard text.utf8.count + next.utf8.count <= room else {
                return text + "\n**Cut to fit a comment: \(grouped(items.count - place)) more of these.** "
                    + "`--format html` and `--format json` have them all.\n"
            }
            text += next
        }
        return text
    }

    private static func lines(of item: Report.Item) -> String {
        let rowLimit = item.level == .breaking ? breakingRowLimit : rowLimit
        var rows = item.rows.prefix(rowLimit).map {
            "**\($0.label)** \($0.field.map { code($0) + " " } ?? "")\(code($0.text))"
        }
        if item.rows.count > rowLimit { rows.append("Cut: \(counted(item.rows.count - rowLimit, "more change")).") }
        guard let entry = item.entry else { return rows.map { "  - \($0)\n" }.joined() }
        return "  - \(code(entry.title))\n" + rows.map { "    - \($0)\n" }.joined()
    }

    /// A code span whose fence is longer than any run of backticks inside.
    private static func code(_ line: String) -> String {
        let text = line.shortened(to: longestSpan)
        let longest = text.utf8.split { $0 != UInt8(ascii: "`") }.map(\.count).max() ?? 0
        let fence = String(repeating: "`", count: longest + 1)
        let pad = longest > 0 ? " " : ""
        return fence + pad + text + pad + fence
    }
}
