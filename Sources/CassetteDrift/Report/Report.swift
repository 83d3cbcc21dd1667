import CassetteCore

/// What `diff` or `refresh` found. All of it is redacted, and none of it is escaped.
package struct Report: Sendable {
    package enum Verdict: String, Sendable {
        case unchanged, changed, added, removed, skipped, unverified
    }

    /// What became of one interaction.
    package struct Entry: Sendable {
        package var verdict: Verdict
        package let old: Interaction?
        /// The new version. Whatever does not count as a change keeps its old spelling.
        package var new: Interaction?
        package var differences: [Change] = []
        /// Changes to `pinned` and `note`, in words.
        package var remarks: [String] = []
        /// Why it was skipped, unverified or not rewritten. It is one line, and safe for a terminal.
        package var reason: String?
        /// Whether it was skipped on purpose: it is pinned, a recorded error, or named by a `skip` rule.
        package var isExcused: Bool = false

        package init(_ verdict: Verdict, old: Interaction? = nil, new: Interaction? = nil) {
            self.verdict = verdict
            self.old = old
            self.new = new
        }

        /// The title of an entry that is about an operation, and no one interaction.
        package var heading: String?

        package var title: String { heading ?? (new ?? old)?.request.title ?? "" }

        package var severity: Severity? {
            switch verdict {
            case .added: .of(.interactionAdded)
            case .removed: .of(.interactionRemoved)
            case .changed: differences.severity ?? .of(.fileChanged)
            case .unchanged, .skipped, .unverified: nil
            }
        }
    }

    package typealias RuleChange = (kind: RuleKind, rule: String, isAdded: Bool)

    /// The findings for one cassette or one `.cassette.json`.
    package struct File: Sendable {
        package enum Status: String, Sendable {
            case compared, added, deleted, renamed, updated
        }

        package let path: String
        package var status: Status
        /// The path of the old version, if it differs from `path`.
        package var oldPath: String?
        /// Why the file could not be read or saved.
        package var error: CassetteError?
        package var warning: String?
        package var ruleChanges: [RuleChange] = []
        package var entries: [Entry] = []
        /// What would check the interactions that a refresh did not.
        package var remedies: Remedies = Remedies()

        package init(path: String, status: Status = .compared, error: (any Error)? = nil) {
            self.path = path
            self.status = status
            self.error = error.map { $0 as? CassetteError ?? CassetteError(.badInput, "\($0)") }
        }

        /// The worst change of an interaction.
        package var severity: Severity? { entries.compactMap(\.severity).max() }
        package func count(_ verdict: Verdict) -> Int { entries.count { $0.verdict == verdict } }
    }

    package let command: String
    /// The names of the two things that were compared.
    package let sides: (old: String, new: String)
    /// The files and interactions that need attention, the worst first.
    package let files: [File]
    /// Every file that was looked at, with the unchanged interactions too.
    package let allFiles: [File]
    /// The severity from which a change is a failure, in a format that has failures. Nil stands for `never`.
    package var failOn: Severity? = .breaking
    /// It replaces the totals of the verdicts.
    package var statedSummary: String?
    /// The number of interactions for each verdict that the command can give.
    package let counts: [(verdict: Verdict, count: Int)]

    package init(command: String, sides: (old: String, new: String), verdicts: [Verdict], files all: [File]) {
        self.command = command
        self.sides = sides
        counts = verdicts.map { verdict in (verdict, all.reduce(0) { $0 + $1.count(verdict) }) }
        allFiles = all.map { file in
            var combined = file
            for index in file.entries.indices {
                combined.entries[index].differences = file.entries[index].differences.combiningEqualChanges
            }
            return combined
        }
        files = allFiles.compactMap { file -> (file: File, level: Level)? in
            var shown = file
            shown.entries = file.entries.filter { $0.verdict != .unchanged }.sorted { $0.level < $1.level }
            let isQuiet =
                file.status == .compared && file.error == nil && file.warning == nil && file.ruleChanges.isEmpty
            return isQuiet && shown.entries.isEmpty ? nil : (shown, shown.level)
        }.sorted { $0.level < $1.level }.map(\.file)
    }

    package init(refreshing files: [File]) {
        self.init(
            command: "refresh", sides: ("recorded", "live"), verdicts: [.unchanged, .changed, .skipped, .unverified],
            files: files)
    }

    /// The worst severity in the report. A changed rule or a new secret counts as `values`.
    package var severity: Severity? {
        files.compactMap { $0.severity ?? ($0.ruleChanges.isEmpty && $0.warning == nil ? nil : .of(.fileChanged)) }
            .max()
    }

    package func total(_ verdict: Verdict) -> Int { counts.first { $0.verdict == verdict }?.count ?? 0 }

    /// The number of interactions whose worst change is of that severity.
    package func count(_ severity: Severity) -> Int {
        files.reduce(0) { $0 + $1.entries.count { $0.severity == severity } }
    }

    /// One line of totals, such as "3 unchanged, 1 changed (1 breaking), 2 skipped, 0 unverified; checked 4 of 6".
    package var summary: String {
        if let statedSummary { return statedSummary }
        let severities = Severity.allCases.reversed().map { (name: $0.rawValue, count: count($0)) }
            .filter { $0.count > 0 }.map { "\(grouped($0.count)) \($0.name)" }
        let last = counts.last { $0.verdict == .changed || $0.verdict == .removed }?.verdict
        let verdicts = counts.map { verdict, count in
            "\(grouped(count)) \(verdict.rawValue)"
                + (verdict == last && !severities.isEmpty ? " (\(severities.joined(separator: ", ")))" : "")
        }
        let others = [
            (count: files.reduce(0) { $0 + $1.ruleChanges.count }, noun: "rule change"),
            (count: files.count { $0.error != nil }, noun: "error"),
        ]
        let totals = (verdicts + others.filter { $0.count > 0 }.map { counted($0.count, $0.noun) }).joined(
            separator: ", ")
        guard isRefresh else { return totals }
        return totals + "; checked \(grouped(checkedCount)) of \(grouped(interactionCount))"
    }
}
