import CassetteCore

/// What `diff` or `refresh` found. All of it is redacted, and none of it is escaped.
struct Report {
    enum Verdict: String {
        case unchanged, changed, added, removed, skipped, unverified
    }

    /// One interaction that needs attention.
    struct Entry {
        let verdict: Verdict
        /// As `HTTPRequest.title` gives it.
        let title: String
        var old: Interaction?
        /// The new side, with the old spelling of all that does not count as a change.
        var new: Interaction?
        var differences: [Difference] = []
        /// Changes to `pinned` and `note`, in words.
        var remarks: [String] = []
        /// Why it was skipped, unverified or not rewritten.
        var reason: String?

        var severity: Severity? {
            switch verdict {
            case .added: .additive
            case .removed: .breaking
            case .changed: differences.severity ?? .values
            case .unchanged, .skipped, .unverified: nil
            }
        }
    }

    struct RuleChange {
        let name: Rules.Name
        let rule: String
        let isAdded: Bool
    }

    /// A cassette, or a `.cassette.json`.
    struct File {
        enum Status: String {
            case compared, added, deleted, renamed, updated
        }

        let path: String
        var status: Status = .compared
        /// The path of the old side, if that is another.
        var oldPath: String?
        var error: String?
        var warning: String?
        var ruleChanges: [RuleChange] = []
        var entries: [Entry] = []
        var unchangedCount: Int = 0

        var needsAttention: Bool {
            status != .compared || error != nil || warning != nil || !ruleChanges.isEmpty || !entries.isEmpty
        }
    }

    let command: String
    /// What was compared with what.
    let sides: (old: String, new: String)
    /// Those that need attention, the worst first.
    let files: [File]
    /// The number of interactions for each verdict that the command can give.
    let counts: [(verdict: Verdict, count: Int)]

    init(command: String, sides: (old: String, new: String), verdicts: [Verdict], files all: [File]) {
        func count(_ verdict: Verdict, in file: File) -> Int {
            verdict == .unchanged ? file.unchangedCount : file.entries.count { $0.verdict == verdict }
        }
        self.command = command
        self.sides = sides
        counts = verdicts.map { verdict in (verdict, all.reduce(0) { $0 + count(verdict, in: $1) }) }
        files = all.filter(\.needsAttention).map { file in
            var sorted = file
            sorted.entries.sort { $0.level < $1.level }
            return (file: sorted, level: sorted.level)
        }.sorted { $0.level < $1.level }.map(\.file)
    }

    /// The worst of all. A changed rule or a new secret counts as `values`.
    var severity: Severity? {
        files.flatMap {
            $0.entries.compactMap(\.severity) + ($0.ruleChanges.isEmpty && $0.warning == nil ? [] : [.values])
        }
        .max()
    }

    /// The number of interactions whose worst change is of that severity.
    func count(_ severity: Severity) -> Int {
        files.reduce(0) { $0 + $1.entries.count { $0.severity == severity } }
    }

    /// "3 unchanged, 1 changed (1 breaking), 2 skipped, 0 unverified"
    var summary: String {
        let severities = Severity.allCases.reversed().map { (name: $0.rawValue, count: count($0)) }
            .filter { $0.count > 0 }.map { "\(grouped($0.count)) \($0.name)" }
        let last = counts.last { $0.verdict == .changed || $0.verdict == .removed }?.verdict
        let verdicts = counts.map { verdict, count in
            "\(grouped(count)) \(verdict.rawValue)"
                + (verdict == last && !severities.isEmpty ? " (\(severities.joined(separator: ", ")))" : "")
        }
        let others = [
            (files.reduce(0) { $0 + $1.ruleChanges.count }, "rule change"), (files.count { $0.error != nil }, "error"),
        ]
        return (verdicts + others.filter { $0.0 > 0 }.map { counted($0.0, $0.1) }).joined(separator: ", ")
    }

    /// Prints it in the `--format` that was asked for.
    func print(as format: String?) {
        switch format {
        case "markdown"?: Console.print(MarkdownReport(self).text)
        case "json"?: Console.print(JSONReport(self).text)
        case "html"?: Console.print(HTMLReport(self).text)
        default: Console.print(TextReport(self, usesColor: Console.usesColor).text)
        }
    }
}
