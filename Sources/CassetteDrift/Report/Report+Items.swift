import CassetteCore

/// The report as people read it: the wording and the order that text, Markdown and HTML share.
extension Report {
    /// How urgently something needs reading, the most urgent first.
    package enum Level: CaseIterable, Comparable, Sendable {
        case breaking, error, warning, unverified, rules, additive, values, skipped

        init(_ severity: Severity) {
            self = severity == .breaking ? .breaking : severity == .additive ? .additive : .values
        }

        package var name: String { String(describing: self) }
    }

    /// One statement. `field` and `text` hold recorded text, each as one printable line.
    package struct Row {
        package let level: Level
        package let label: String
        package let field: String?
        package var text: String
        /// It is equal for rows that state the same change of different interactions, and nil if a row stands alone.
        let change: String?

        init(_ level: Level, label: String? = nil, field: String? = nil, _ text: String, change: String? = nil) {
            self.change = change
            self.level = level
            self.label = label ?? level.name
            self.field = field
            self.text = text.printable
        }
    }

    /// The rows that describe one interaction, or the file itself.
    package struct Item {
        package let level: Level
        package var rows: [Row]
        package var entry: Entry?
    }
}

extension Report.Entry {
    package var level: Report.Level {
        if heading != nil, let worst = differences.map(\.level).min() { return worst }
        return severity.map(Report.Level.init) ?? (verdict == .unverified ? .unverified : .skipped)
    }

    package var rows: [Report.Row] {
        if verdict == .added { return [Report.Row(level, "new interaction: \(new?.outcome ?? "")")] }
        if verdict == .removed { return [Report.Row(level, "interaction removed, was \(old?.outcome ?? "")")] }
        let reasons = reason.map {
            [
                verdict == .changed
                    ? Report.Row(.skipped, label: "kept", $0, change: $0) : Report.Row(level, $0, change: $0)
            ]
        }
        return differences.map(\.row)
            + remarks.map { Report.Row(.values, $0) } + (reasons ?? [])
    }
}

extension Change {
    fileprivate var level: Report.Level {
        switch evidence {
        case .modelUnsure, .specUnreadable: .unverified
        case .specDisagrees, .specUntested, .specRequiresNothing, .specOmitsError, .modelTentative: .warning
        default: Report.Level(severity)
        }
    }

    fileprivate var row: Report.Row {
        if statement != nil { return Report.Row(level, field: difference.field.description, summary) }
        let (field, kind) = (difference.field, difference.kind)
        // Each interaction has its own values, so they do not tell changes apart. Types, names and statuses do.
        let hasTypes = [.retyped, .renamed].contains(kind) || kind == .changed && severity > .values
        let isOfType =
            field.steps.isEmpty && field.part == .events || field.steps.last == .anyIndex && severity > .values
        let detail = hasTypes || isOfType ? "\(difference.old ?? "") \(difference.new ?? "")" : ""
        return Report.Row(
            level, field: field.description, explanation,
            change: "\(severity) \(kind) \(field.anyElement) \(detail) \(models?.text ?? "")")
    }
}

extension Report.File {
    package var level: Report.Level { (ownItems.map(\.level) + entries.map(\.level)).min() ?? .values }

    /// The items, most urgent first. There is always one, so that a file that was only renamed is listed too.
    package var items: [Report.Item] {
        let all = ownItems + entries.map { Report.Item(level: $0.level, rows: $0.rows, entry: $0) }
        return all.isEmpty ? [Report.Item(level: .values, rows: [])] : all.sorted { $0.level < $1.level }
    }

    /// Returns what follows the path, such as "updated", or "renamed from" and the old path.
    /// - Parameter quote: Writes a path in the report's format.
    package func caption(quote: (String) -> String = { $0 }) -> String? {
        guard let oldPath else { return status == .compared ? nil : status.rawValue }
        return (status == .renamed ? "renamed from " : "compared with ") + quote(oldPath.printable)
    }

    private var ownItems: [Report.Item] {
        let rules = ruleChanges.map {
            Report.Row(.rules, "\($0.isAdded ? "added" : "removed"): \($0.kind.key) \($0.rule)")
        }
        let rows = [error.map { Report.Row(.error, $0.description) }, warning.map { Report.Row(.warning, $0) }]
            .compactMap { $0 }
        return (rows + rules).map { Report.Item(level: $0.level, rows: [$0]) }
    }
}
