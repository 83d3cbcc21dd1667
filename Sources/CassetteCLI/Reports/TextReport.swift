import CassetteCore

/// A report for a terminal or a log.
struct TextReport {
    private let report: Report
    private let usesColor: Bool

    init(_ report: Report, usesColor: Bool) {
        self.report = report
        self.usesColor = usesColor
    }

    var text: String { (report.files.map(text(of:)) + [report.summary]).joined(separator: "\n") }

    func text(of file: Report.File) -> String {
        let caption = file.caption.map { " (\($0.words)\($0.path.map { " " + $0 } ?? ""))" } ?? ""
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

    /// The parameters of an SGR sequence.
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
