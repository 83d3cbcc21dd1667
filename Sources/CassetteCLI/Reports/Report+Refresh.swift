import CassetteCore

extension Report {
    init(_ results: [RefreshResult]) {
        self.init(
            command: "refresh", sides: ("recorded", "live"), verdicts: [.unchanged, .changed, .skipped, .unverified],
            files: results.map(File.init))
    }
}

extension Report.File {
    fileprivate init(_ result: RefreshResult) {
        self.init(
            path: result.path, status: result.wasRewritten ? .updated : .compared, error: result.error?.description)
        ruleChanges = result.learnedRules.map { Report.RuleChange(name: .ignore, rule: $0.description, isAdded: true) }
        warning = result.warning
        unchangedCount = result.count(.unchanged)
        entries = result.entries.filter { $0.verdict != .unchanged }.map {
            Report.Entry(
                verdict: $0.verdict == .changed ? .changed : $0.verdict == .skipped ? .skipped : .unverified,
                title: $0.title, old: $0.old, new: $0.new, differences: $0.differences, reason: $0.reason)
        }
    }
}
