import CassetteCore
import CassetteDrift
import CassetteReview

extension Option {
    fileprivate static let driver: Option = Option(
        name: "--driver", help: "Take the arguments that git gives a diff driver. git-setup sets this up.")
}

extension Command {
    static let diff: Command = Command(
        name: "diff", summary: "Show what changed in cassettes, breaking changes first",
        usage: ["[REVISION | RANGE] [OPTION…] [-- PATH…]", "OLD NEW [OPTION…]"],
        details: [
            "With no argument it compares the working tree, new files too, with HEAD. RANGE is A..B, or A...B for what B has changed since it left A. OLD and NEW are two files or two revisions. With no PATH it looks at every cassette in the repository.",
            "Interactions are paired by meaning, so order and formatting do not count. They are compared under the old side's rules, and changes to rules are listed.",
        ],
        commonOptions: [
            .staged, .format, .failOn.saying("Exit with 1 on a change of this severity or worse. Default: never."),
        ],
        otherOptions: ["For git": [.driver]],
        notes: [
            "With --fail-on values, a changed rule and a warning also fail. With any --fail-on, the exit status is 3 if a saved model cannot tell whether it reads a new response."
        ],
        examples: [
            "What did recording again change?": "cassette diff",
            "In .git/hooks/pre-commit": "cassette diff --staged --fail-on breaking",
            "Write a pull request comment, and fail on a breaking change":
                "cassette diff origin/main...HEAD --format markdown --fail-on breaking",
            "Compare two files on one page": "cassette diff old.json new.json --format html > diff.html",
        ],
        run: runDiff)
}

private func runDiff(_ arguments: Arguments) throws -> ExitStatus {
    guard !arguments.has(.driver) else {
        guard [1, 7, 8, 9].contains(arguments.words.count) else {
            throw arguments.usageError("--driver takes the 1, or 7 to 9, arguments of git")
        }
        try DiffDriver.print(arguments.words, secrets: arguments.secrets())
        return .success
    }
    guard arguments.operands.count <= 2 else {
        throw arguments.usageError("give two files, or a revision or range with paths after --")
    }
    var report = try Report(
        diffOf: arguments.operands, paths: arguments.rest, isStaged: arguments.has(.staged),
        secrets: arguments.secrets())
    report.failOn = arguments.failOn(default: .breaking)
    if report.files.isEmpty, arguments.format.name == "text" {
        Console.note("no changes")
    } else {
        Console.print(arguments.format.render(report))
    }
    let isFailing = report.severity?.reaches(arguments.failOn(default: nil)) == true
    if report.files.contains(where: { $0.error != nil }) { return .badInput }
    if isFailing { return .findings }
    let needsTest = report.files.contains { $0.entries.contains(where: \.needsTest) }
    return needsTest && arguments.failOn(default: nil) != nil ? .couldNotRun : .success
}
