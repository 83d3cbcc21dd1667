import CassetteCore
import CassetteDrift

/// A report as JUnit XML, which CI systems show as test results. Each file is a suite, and each interaction a test.
package struct JUnitReport {
    private enum Outcome: String {
        case failure, error, skipped
        /// The test has passed, and its lines are only information.
        case passed = "system-out"
    }

    private struct TestCase {
        let name: String
        let outcome: Outcome
        let lines: [String]
    }

    private let name: String
    private let suites: [(path: String, tests: [TestCase])]

    init(_ report: Report) {
        name = "cassette " + report.command
        suites = report.allFiles.map { file in
            let ownRows = file.items.filter { $0.entry == nil }.flatMap(\.rows)
            let own = TestCase(
                name: "the file", outcome: file.error == nil ? .passed : .error, lines: ownRows.map(Self.line))
            let tests = file.entries.map { entry in
                TestCase(
                    name: entry.title, outcome: Self.outcome(of: entry, in: report), lines: entry.rows.map(Self.line))
            }
            return (file.path, (ownRows.isEmpty && !tests.isEmpty ? [] : [own]) + tests)
        }
    }

    /// Makes the report of `lint`, with one test for each finding, and one that passes for each file that has none.
    package init(_ findings: [Finding], in scope: LintScope) {
        name = "cassette lint"
        let byPath = Dictionary(grouping: findings, by: \.path)
        suites = Set(scope.cassettes + byPath.keys).sorted().map { path in
            let tests = byPath[path]?.map {
                TestCase(
                    name: $0.check.rawValue, outcome: $0.check == .unreadable ? .error : .failure, lines: [$0.text])
            }
            return (path, tests ?? [TestCase(name: "lint", outcome: .passed, lines: [])])
        }
    }

    package var text: String {
        var lines = ["<?xml version=\"1.0\" encoding=\"UTF-8\"?>"]
        lines.append("<testsuites name=\"\(name)\" \(Self.counts(suites.flatMap(\.tests)))>")
        for (path, tests) in suites {
            lines.append("  <testsuite name=\"\(Self.escaped(path))\" \(Self.counts(tests))>")
            // CI systems take tests of one name for reruns of one test, so a repeated request is numbered.
            var seen: [String: Int] = [:]
            for test in tests {
                let number = seen[test.name, default: 0] + 1
                seen[test.name] = number
                let name = Self.escaped(test.name) + (number > 1 ? " (\(number))" : "")
                lines.append(
                    "    <testcase classname=\"\(Self.escaped(path))\" name=\"\(name)\">\(Self.content(of: test))</testcase>"
                )
            }
            lines.append("  </testsuite>")
        }
        return (lines + ["</testsuites>"]).joined(separator: "\n")
    }

    private static func outcome(of entry: Report.Entry, in report: Report) -> Outcome {
        if entry.severity?.reaches(report.failOn) == true { return .failure }
        return entry.verdict == .unverified ? .error : entry.verdict == .skipped ? .skipped : .passed
    }

    private static func line(_ row: Report.Row) -> String {
        [row.label, row.field, row.text].compactMap { $0 }.joined(separator: " ")
    }

    private static func content(of test: TestCase) -> String {
        guard let first = test.lines.first else { return "" }
        let message = test.outcome == .passed ? "" : " message=\"\(escaped(first))\""
        let element = test.outcome.rawValue
        return "<\(element)\(message)>\(test.lines.map(escaped).joined(separator: "\n"))</\(element)>"
    }

    private static func counts(_ tests: [TestCase]) -> String {
        func count(_ outcome: Outcome) -> Int { tests.count { $0.outcome == outcome } }
        return
            "tests=\"\(tests.count)\" failures=\"\(count(.failure))\" errors=\"\(count(.error))\" skipped=\"\(count(.skipped))\""
    }

    /// XML allows neither control characters nor U+FFFE and U+FFFF, even as references.
    private static func escaped(_ text: String) -> String {
        let scalars = text.printable.unicodeScalars.map { (0xFFFE...0xFFFF).contains($0.value) ? "\u{FFFD}" : $0 }
        return String(String.UnicodeScalarView(scalars)).escapedForHTML
    }
}
