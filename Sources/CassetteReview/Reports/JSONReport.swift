import CassetteCore
import CassetteDrift

/// A report for programs. docs/reports.md has the schema: every key is always there, and null where it does not apply.
struct JSONReport {
    let report: Report

    var text: String {
        let counts =
            report.counts.map { ($0.verdict.rawValue, $0.count) }
            + Severity.allCases.reversed().map { ($0.rawValue, report.count($0)) }
        let output = JSONOutput.object([
            "report": .integer(1), "command": .string(report.command), "old": .string(report.sides.old),
            "new": .string(report.sides.new), "severity": .nullable(report.severity?.rawValue),
            "counts": .members(counts.map { ($0, .integer($1)) }), "files": .array(report.files.map(Self.output)),
            "coverage": report.isRefresh ? coverage : .null,
        ])
        // JSON allows C1 controls and direction marks unescaped, but they could affect a terminal. `printable` writes
        // them as JSON escapes.
        return output.rendered().trimmed.lines.map(\.string.printable).joined(separator: "\n")
    }

    private var coverage: JSONOutput {
        let remedies = report.remedies
        return .object([
            "checked": .integer(report.checkedCount), "of": .integer(report.interactionCount),
            "uncheckedFiles": .strings(report.uncheckedFiles.map(\.path)), "variables": .strings(remedies.variables),
            "writes": .strings(remedies.writes), "hosts": .strings(remedies.hosts),
        ])
    }

    private static func output(_ file: Report.File) -> JSONOutput {
        .object([
            "path": .string(file.path), "oldPath": .nullable(file.oldPath), "status": .string(file.status.rawValue),
            "error": .nullable(file.error?.description), "warning": .nullable(file.warning),
            "rules": .array(file.ruleChanges.map(output)), "interactions": .array(file.entries.map(output)),
        ])
    }

    private static func output(_ change: Report.RuleChange) -> JSONOutput {
        .object([
            "change": .string(change.isAdded ? "added" : "removed"), "name": .string(change.kind.key),
            "rule": .string(change.rule),
        ])
    }

    private static func output(_ entry: Report.Entry) -> JSONOutput {
        let request = (entry.new ?? entry.old)?.request
        return .object([
            "method": .nullable(request?.method), "url": .nullable(request?.url.description),
            "title": .string(entry.title), "verdict": .string(entry.verdict.rawValue),
            "severity": .nullable(entry.severity?.rawValue), "reason": .nullable(entry.reason),
            "remarks": .strings(entry.remarks), "differences": .array(entry.differences.map(output)),
        ])
    }

    private static func output(_ difference: Change) -> JSONOutput {
        .object([
            "field": .string(difference.field.description), "kind": .string(difference.kind.rawValue),
            "severity": .string(difference.severity.rawValue), "old": .nullable(difference.old),
            "new": .nullable(difference.new), "count": .integer(difference.count),
            "example": .nullable(difference.example?.description), "summary": .string(difference.summary),
            "otherFields": .strings(difference.otherFields.map(\.description)),
            "evidence": .string(difference.evidence.rawValue), "reason": .string(difference.evidence.reason),
        ])
    }
}

extension JSONOutput {
    fileprivate static func nullable(_ text: String?) -> JSONOutput { text.map(string) ?? .null }
}
