/// What refreshing one cassette found. All of its text is redacted.
package struct RefreshResult: Sendable {
    package enum Verdict: String, CaseIterable, Sendable {
        case unchanged, changed, skipped, unverified
    }

    package struct Entry: Sendable {
        /// The recording.
        package let old: Interaction
        /// The recording with the live answer merged in, if one came.
        package var new: Interaction?
        package var verdict: Verdict
        package var differences: [Difference] = []
        /// Why it was skipped, unverified or not rewritten. One line, safe for a terminal.
        package var reason: String?

        package var title: String { old.request.title }
    }

    package let path: String
    package var entries: [Entry] = []
    package var wasRewritten: Bool = false
    var holdsSecret: Bool = false
    /// The `ignore` rules that `--learn` found.
    package var learnedRules: [FieldRule] = []
    /// Why the cassette could not be read or saved.
    package var error: CassetteError?

    package init(path: String, error: CassetteError? = nil) {
        self.path = path
        self.error = error
    }

    package var warning: String? { holdsSecret ? "it holds a secret; 'cassette lint --fix' redacts it" : nil }
    package var severity: Severity? { entries.compactMap(\.differences.severity).max() }

    package func count(_ verdict: Verdict) -> Int {
        entries.count { $0.verdict == verdict }
    }

    /// The path, and under it each interaction that needs attention, breaking changes first.
    package var text: String {
        var lines = [path.printable + (wasRewritten ? " (updated)" : "")] + (error.map { ["  error: \($0)"] } ?? [])
        if let warning { lines.append("  warning: \(warning)") }
        for entry in worstFirst where entry.verdict != .unchanged {
            lines.append("  " + entry.title)
            lines += entry.differences.map { "    \(Self.padded($0.severity.rawValue))\($0.field)  \($0.summary)" }
            lines +=
                entry.reason.map {
                    ["    \(Self.padded(entry.verdict == .changed ? "kept" : entry.verdict.rawValue))\($0)"]
                } ?? []
        }
        return (lines + learnedRules.map { "  learned: ignore \($0.description.printable)" }).joined(separator: "\n")
    }

    package var worstFirst: [Entry] {
        func rank(_ entry: Entry) -> Int {
            entry.differences.severity == .breaking
                ? 0 : entry.verdict == .unverified ? 1 : entry.verdict == .changed ? 2 : 3
        }
        return entries.sorted { rank($0) < rank($1) }
    }

    private static func padded(_ word: String) -> String {
        word + String(repeating: " ", count: max(1, 12 - word.count))
    }
}

extension [RefreshResult] {
    package var severity: Severity? { compactMap(\.severity).max() }

    package func total(_ verdict: RefreshResult.Verdict) -> Int {
        reduce(0) { $0 + $1.count(verdict) }
    }

    /// Whether something was verified, and nothing is unverified.
    package var isVerified: Bool { total(.unverified) == 0 && total(.unchanged) + total(.changed) > 0 }

    /// "3 unchanged, 1 changed (1 breaking), 2 skipped, 0 unverified"
    package var counts: String {
        let severities = flatMap(\.entries).compactMap(\.differences.severity)
        let parts = Severity.allCases.reversed().filter(severities.contains).map { severity in
            "\(grouped(severities.count { $0 == severity })) \(severity.rawValue)"
        }
        return RefreshResult.Verdict.allCases.map { verdict in
            "\(grouped(total(verdict))) \(verdict.rawValue)"
                + (verdict == .changed && !parts.isEmpty ? " (\(parts.joined(separator: ", ")))" : "")
        }.joined(separator: ", ")
    }
}
