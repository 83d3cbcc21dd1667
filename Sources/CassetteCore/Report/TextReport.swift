/// A report for a terminal or a log.
package struct TextReport {
    private let report: Report
    private let usesColor: Bool

    package init(_ report: Report, usesColor: Bool = false) {
        self.report = report
        self.usesColor = usesColor
    }

    package var text: String { (fileTexts + [report.summary]).joined(separator: "\n") }
    package var fileTexts: [String] { report.files.map(text(of:)) }

    private func text(of file: Report.File) -> String {
        let caption = file.caption().map { " (\($0))" } ?? ""
        var lines = [styled(file.path.printable, "1") + caption]
        for item in file.items {
            if let entry = item.entry { lines.append("  " + entry.title) }
            lines += item.rows.map { row in
                let gap = String(repeating: " ", count: max(1, 12 - row.label.count))
                return (item.entry == nil ? "  " : "    ") + styled(row.label, Self.style(of: row.level)) + gap
                    + (row.field.map { $0 + "  " } ?? "") + row.text
            }
        }
        return lines.joined(separator: "\n")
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
