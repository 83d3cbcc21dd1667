import CassetteCore
import CassetteEngine
import CassetteReview

extension Option {
    fileprivate static let fix: Option = Option(
        name: "--fix",
        help:
            "Redact secrets and reformat, in place. It deletes no recording, and leaves alone a file that does not load or lacks a side file."
    )
    fileprivate static let deleteUnused: Option = Option(
        name: "--delete-unused",
        help:
            "With --usage, delete the cassettes that no run used, and their side files, if git holds them unchanged. It refuses the log of a run that failed or was filtered."
    )
    fileprivate static let lintFormat: Option = Option(
        name: "--format", value: "FORMAT", choices: ["text", "junit"], help: Option.format.help)
    fileprivate static let usage: Option = Option(
        name: "--usage", value: "LOG",
        help:
            "Also report what no run used, by the log that runs write when \(UsageLog.variable) names it. Give it once for each log."
    )
}

extension Command {
    static let lint: Command = Command(
        name: "lint", summary: "Find secrets, broken files and leftovers in cassettes", usage: ["[PATH…] [OPTION…]"],
        details: [
            "PATH is a cassette or a folder of them, 'cassettes' by default. It finds files that do not load, secrets, side files that are missing or unused, partial files, and names that differ only by case. It never prints a secret.",
            "The exit status is 1 for findings, and 2 if a file does not load. In GitHub Actions it also prints annotations.",
        ],
        commonOptions: [
            .fix,
            .staged.saying(
                "Check what git is about to commit. With no PATH, also each cassette that it changes in another folder."
            ),
            .usage, .deleteUnused, .lintFormat,
            .explain.saying("Say why each value is, or would be, hidden or excused. It prints no secret."),
            .secret.saying(
                "Also look for that variable's value. Each CASSETTE_SECRET_<NAME> is looked for without this flag."),
        ],
        examples: [
            "Check every cassette": "cassette lint",
            "In .git/hooks/pre-commit": "cassette lint --staged",
            "Find what the whole test suite never uses":
                "\(UsageLog.variable)=$PWD/usage.log swift test && cassette lint --usage usage.log",
        ],
        run: runLint)
}

private func runLint(_ arguments: Arguments) throws -> ExitStatus {
    guard !arguments.has(.staged) || !arguments.has(.fix) && !arguments.has(.usage) else {
        throw arguments.usageError("--fix and --usage work on the files on disk, so they do not go with --staged")
    }
    guard arguments.has(.usage) || !arguments.has(.deleteUnused) else {
        throw arguments.usageError("--delete-unused needs --usage LOG, from a run of the whole suite")
    }
    let usage = arguments.has(.usage) ? try Usage(logs: arguments.values(.usage)) : nil
    var scope = try arguments.has(.staged) ? LintScope(staged: arguments.words) : LintScope(onDisk: arguments.paths)
    if let usage, arguments.has(.deleteUnused) {
        let unused = try UnusedCassettes(deletingIn: scope, by: usage)
        for line in unused.lines + [unused.summary] {
            // Standard output must hold nothing but the report if that is XML.
            if arguments.value(.lintFormat) == "junit" { Console.note(line) } else { Console.print(line) }
        }
        scope = try LintScope(onDisk: arguments.paths.filter(Paths.exists))
    }
    let findings = Linter.findings(
        in: scope, secrets: try arguments.secrets(), usage: usage, fixes: arguments.has(.fix),
        explains: try arguments.explains())
    if arguments.value(.lintFormat) == "junit" {
        Console.print(JUnitReport(findings, in: scope).text)
    } else {
        printText(findings, cassetteCount: scope.cassettes.count)
    }
    if findings.contains(where: { $0.check == .secret }) {
        Console.note("'cassette lint --fix' redacts secrets. One that was ever pushed must also be revoked")
    }
    return findings.contains { $0.check == .unreadable } ? .badInput : findings.isEmpty ? .success : .findings
}

private func printText(_ findings: [Finding], cassetteCount: Int) {
    for finding in findings {
        Console.print(finding.text)
        if Console.environment["GITHUB_ACTIONS"] == "true" {
            Console.print(finding.annotation(workspace: Console.environment["GITHUB_WORKSPACE"]))
        }
    }
    Console.print("\(counted(cassetteCount, "cassette")), \(counted(findings.count, "finding"))")
}
