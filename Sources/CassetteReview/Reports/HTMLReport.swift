import CassetteCore
import CassetteDrift

/// A report as one page that has no script and loads nothing. The filter and the folds are CSS and `details`.
struct HTMLReport {
    /// Past this many bytes, changes are listed without their side-by-side view.
    private static let viewLimit: Int = 16 << 20

    let report: Report

    var text: String {
        let sides = "\(report.sides.old) → \(report.sides.new)".escapedForHTML
        let files = report.files.map { (file: $0, items: $0.items) }
        let counts = Dictionary(files.flatMap(\.items).map { ($0.level, 1) }, uniquingKeysWith: +)
        let filters = counts.sorted { $0.key < $1.key }.map { level, count in
            "<label class=\"\(level.name)\"><input type=\"checkbox\" id=\"\(level.name)\" checked> "
                + "\(level.name) <b>\(grouped(count))</b></label>\n"
        }
        var sections = ""
        for (file, items) in files {
            let caption = file.caption(quote: \.escapedForHTML).map { " <small>\($0)</small>" }
            sections += "<section>\n<h2>\(file.path.escapedForHTML)\(caption ?? "")</h2>\n"
            for item in items { sections += article(item, hasRoom: sections.utf8.count < Self.viewLimit) }
            sections += "</section>\n"
        }
        for (heading, lines) in report.remedies.sections {
            sections += "<p>\(heading)</p>\n" + lines.map { "<p><code>\($0.escapedForHTML)</code></p>\n" }.joined()
        }
        return """
            <!doctype html>
            <html lang="en">
            <meta charset="utf-8">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <title>cassette \(report.command): \(sides)</title>
            <style>
            \(Self.style)
            </style>
            <header>
            <h1>cassette \(report.command) <small>\(sides)</small></h1>
            <p>\(report.summary)</p>
            <form aria-label="Show">
            \(filters.joined())</form>
            </header>
            <main>
            \(sections.isEmpty ? "<p>Nothing has changed.</p>\n" : sections)</main>
            </html>
            """
    }

    private func article(_ item: Report.Item, hasRoom: Bool) -> String {
        let rows = item.rows.map { row in
            "<li class=\"\(row.level.name)\"><b>\(row.label)</b> <span>"
                + (row.field.map { "<code>\($0.escapedForHTML)</code> " } ?? "")
                + "\(row.text.escapedForHTML)</span></li>\n"
        }
        return "<article class=\"\(item.level.name)\">\n"
            + (item.entry.map { "<h3>\($0.title.escapedForHTML)</h3>\n" } ?? "")
            + (rows.isEmpty ? "<p>No interaction has changed.</p>\n" : "<ul>\n\(rows.joined())</ul>\n")
            + (item.entry.map { view(of: $0, hasRoom: hasRoom) } ?? "") + "</article>\n"
    }

    private func view(of entry: Report.Entry, hasRoom: Bool) -> String {
        guard entry.severity != nil, entry.old != entry.new else { return "" }
        guard entry.verdict != .changed || !entry.differences.isEmpty else { return "" }
        guard hasRoom else {
            return "<p class=\"gap\">Not shown side by side: the page has passed \(byteCount(Self.viewLimit)).</p>\n"
        }
        return """
            <details class="sides"\(entry.verdict == .changed ? " open" : "")><summary>Side by side</summary>
            <div class="row head"><span>\(report.sides.old.escapedForHTML)</span><span>\(report.sides.new.escapedForHTML)</span></div>
            \(SideBySide(old: entry.old, new: entry.new).html)</details>

            """
    }
}
