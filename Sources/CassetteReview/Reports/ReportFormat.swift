import CassetteCore
import CassetteDrift

/// One value of `--format`, and its renderer.
package struct ReportFormat: Sendable {
    package static let text: ReportFormat = ReportFormat(name: "text") {
        TextReport($0, usesColor: Console.usesColor).text
    }
    package static let all: [ReportFormat] = [
        text,
        ReportFormat(name: "markdown") { MarkdownReport(report: $0).text },
        ReportFormat(name: "json") { JSONReport(report: $0).text },
        ReportFormat(name: "html") { HTMLReport(report: $0).text },
        ReportFormat(name: "junit") { JUnitReport($0).text },
    ]

    package let name: String
    package let render: @Sendable (Report) -> String
}
